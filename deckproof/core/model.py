"""The deck model, which the readers produce and every later phase consumes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from deckproof.core.diagnostics import Location, Origin
from deckproof.core.note_types import NoteType

# Parsed JSON or YAML. Every scalar is kept as its source text: "1.10", "true", "no".
type Data = str | list[Data] | dict[str, Data]

# The attributes of `CardContent` that are rendered and checked.
type AnswerStatus = Literal["unproved", "consistent", "proved"]
# From the lowest to the highest.
ANSWER_STATUSES: tuple[AnswerStatus, ...] = ("unproved", "consistent", "proved")
TEXT_FIELDS = ("front", "back", "extra", "context", "back_context", "reminder")


class CardContent(NamedTuple):
    """The inputs that determine how a card is checked and rendered, and so also its cache key.

    In every source format, text is in NFC, has LF line endings and is stripped of whitespace.
    """

    front: str
    back: str = ""
    extra: str = ""
    # The statements of the exercises that this one references; it inherits their givens.
    context: str = ""
    # Like `context`, for exercises that only the solution references.
    back_context: str = ""
    # An exercise sheet's preamble, collapsed on the card; its formulas are definitions.
    reminder: str = ""
    citation: str = ""
    level: str = ""
    # In Anki's syntax: no whitespace, and `::` for nesting. The first is the card's topic.
    tags: tuple[str, ...] = ()
    reverse: bool = False
    # True if the text is Anki's HTML, not Markdown.
    html: bool = False
    given: tuple[tuple[str, Data], ...] = ()
    checks: tuple[tuple[str, str], ...] = ()
    unchecked: tuple[str, ...] = ()
    # Built-in notations and .toml files whose symbols have their stated meaning on this card.
    notation: tuple[str, ...] = ()
    # Each symbol's possible values, conditions on them, and the number of variants to sample.
    vary: tuple[tuple[str, Data], ...] = ()
    where: tuple[str, ...] = ()
    variants: str = ""
    # A figure specification, or a list of them.
    figure: Data | None = None
    # The choices of a multiple-choice card, whose back names the correct one.
    options: tuple[str, ...] = ()
    # The deck's name, set only if Anki would parse it as HTML where the template shows it.
    topic: str = ""
    # For a custom note type: its key in `Settings.types`, and the field values in order.
    # `front`, `back` and `extra` then hold the joined values of the fields with that `part`.
    kind: str = ""
    fields: tuple[str, ...] = ()
    # The 0-based ordinals of the note's cards, if they differ from those that Anki generates.
    ordinals: tuple[int, ...] = ()
    # Relative to `Deck.root`. It is searched first for the files that the card references.
    source_directory: str = ""
    # In a variant: the field name, start, end and expression of each value of a `\val`.
    computed_ranges: tuple[tuple[str, int, int, str], ...] = ()

    def replace_fields(self, note_type: NoteType, values: Sequence[str]) -> CardContent:
        """Return a copy that is a note of `note_type`, with one of `values` for each field."""
        parts: dict[str, list[str]] = {"front": [], "back": [], "extra": []}
        for note_field, value in zip(note_type.fields, values, strict=True):
            if value and note_field.part in parts:
                parts[note_field.part].append(value)
        front, back, extra = ("\n".join(texts) for texts in parts.values())
        return self._replace(
            front=front, back=back, extra=extra, kind=note_type.kind, fields=tuple(values)
        )


@dataclass(frozen=True, slots=True)
class Card:
    """A card's content, with its origin and the metadata that does not affect compilation."""

    content: CardContent
    origin: Origin
    id: str | None = None
    # The components of the deck name below the top deck.
    subdeck: tuple[str, ...] = ()
    # For the release notes: a description of the error that this card used to have.
    erratum: str = ""


class CardFile(NamedTuple):
    """A summary of one source file that contains cards."""

    # Relative to the lock's directory.
    name: str
    location: Location
    card_count: int
    # True for an Anki export whose notes already have GUIDs.
    has_guids: bool
    # The dialect or the front and back columns, if they were detected and not declared.
    detected_format: str = ""
    first_card: tuple[str, str] = ("", "")


@dataclass(frozen=True, slots=True)
class Settings:
    """The deck-wide settings, from `deck.yaml` and `_types/`."""

    css: str = ""
    # Name without its backslash → TeX, with #1…#9 for arguments.
    macros: dict[str, str] = field(default_factory=dict)
    # Equations in TeX, such as `R^2 = 1 - \frac{RSS}{TSS}`, each paired with its index or key.
    definitions: tuple[tuple[int | str, str], ...] = ()
    # Keys of `CONVENTION_CHOICES`, each with the choice for cards that do not state one.
    conventions: tuple[tuple[str, str], ...] = ()
    # Each name under `notation`, with its content if it names a file.
    notations: tuple[tuple[str, bytes], ...] = ()
    # The minimum fraction, from 0 to 1, of the answers' numbers that must be verified.
    min_coverage: float = 0.0
    # An answer with a lower status is an error.
    require_answers: AnswerStatus = "unproved"
    # The custom note types in `_types/`, by `NoteType.kind`.
    types: dict[str, NoteType] = field(default_factory=dict)
    # False for a package whose decks have no common parent deck.
    has_top_deck: bool = True

    @property
    def equations(self) -> tuple[str, ...]:
        """The equations of `definitions`, without their keys."""
        return tuple(equation for _, equation in self.definitions)


@dataclass(frozen=True, slots=True)
class Deck:
    """The cards and settings that were read from a project, a single file or a package."""

    # None if no source names the deck; the lock's name or `directory_name` is then the default.
    name: str | None
    # In study order.
    cards: tuple[Card, ...]
    settings: Settings
    # Locates `("macros", name)`, `("definitions", index)` and the other settings.
    origin: Origin
    # No card may read outside this directory, which also contains `media/` and `dist/`.
    root: Path
    lock_path: Path
    # By subdeck; `()` is the top deck.
    descriptions: dict[tuple[str, ...], str] = field(default_factory=dict)
    exam_code: str = ""
    files: tuple[CardFile, ...] = ()
    # Where each of `settings.types` is defined.
    type_locations: dict[str, Location] = field(default_factory=dict)
    # The name and source directory of each file that the settings reference.
    referenced_files: tuple[tuple[str, str], ...] = ()
    # In a directory of notes: the files in which no cards were detected.
    skipped_files: tuple[str, ...] = ()
    # True for a directory, False for a single file.
    is_project: bool = False
    # True for one file of a project. It can be checked, but building it would duplicate notes.
    is_partial: bool = False
    # Set for a package that is only being checked: the names of its media files.
    packaged_media: frozenset[str] | None = None

    @property
    def has_variants(self) -> bool:
        """Whether any card has `vary`."""
        return any(card.content.vary for card in self.cards)

    @property
    def directory_name(self) -> str:
        """The name of `root`, which is the default name of a new deck."""
        return self.root.resolve().name or "Deck"
