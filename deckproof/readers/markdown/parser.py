"""The types that dialects share: the `Document` they read, their `Score` and `ParseResult`."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import NamedTuple

from deckproof.core.diagnostics import InputError
from deckproof.core.model import Data
from deckproof.readers.columns import ColumnSelection
from deckproof.readers.markdown.card_builder import CardBuilder, TextConverter
from deckproof.readers.markdown.lines import Line
from deckproof.readers.source import Record, SourceFile, TextRange


class Score(IntEnum):
    """The evidence that a file is in a dialect, from the weakest to the strongest."""

    NONE = 0
    # Any file can be read as a heading for each card.
    DEFAULT = auto()
    # Ordinary Markdown structure: a table, a horizontal rule or collapsible sections.
    LAYOUT = auto()
    # `::` or `?` between the sides, without a plugin's tag.
    SEPARATORS = auto()
    # `Q:` and `A:`, or `# Front` and `# Back`.
    SIDE_LABELS = auto()
    # `Problem 1` and `Solution`.
    EXERCISE_LABELS = auto()
    # Syntax that only a flashcard plugin uses.
    PLUGIN_MARKERS = auto()


class Document(NamedTuple):
    """A Markdown file: its front matter in `header`, and its body as lines."""

    source: SourceFile
    header: Record
    selected_columns: ColumnSelection
    all_lines: list[Line]
    # `all_lines` without those that contain only hidden text.
    lines: list[Line]


@dataclass
class ParseResult:
    """Collects the cards that a dialect finds in `source`. It reports nothing to `source`."""

    source: SourceFile
    cards: list[CardBuilder] = field(default_factory=list)
    # The spans that the dialect defines as no card, such as markers. See `accounting`.
    markup: list[Line] = field(default_factory=list)
    errors: list[tuple[TextRange, InputError]] = field(default_factory=list)
    # The side of the last card that receives lines, or None between cards.
    current_side: str | None = None

    def add_card(
        self,
        front: Sequence[Line],
        back: Sequence[Line] = (),
        keys: Mapping[str, Data] = frozendict(),
        convert_clozes: TextConverter | None = None,
    ) -> None:
        """Add a card, and make it the current card. `front` must have at least one line."""
        start = self._get_line_start(front[0])
        self.cards.append(CardBuilder(start, keys=dict(keys), convert_clozes=convert_clozes))
        for side, lines in (("front", front), ("back", back)):
            for line in lines:
                self.current_side = side
                self.add_line(line)

    def add_line(self, line: Line, new_side: str | None = None) -> None:
        """Add `line` to `new_side` or the current side. Between cards, it stays unused."""
        if not self.current_side:
            return
        if new_side == "back" and "back" in self.cards[-1].sides:
            hint = "start each card with its question"
            self.add_error(line, InputError("syntax", "this card already has an answer", hint))
        self.current_side = new_side or self.current_side
        self.cards[-1].add_line(self.current_side, line)

    def end_card(self) -> None:
        """End the current card, if there is one."""
        self.current_side = None

    def skip_markup(self, *lines: Line) -> None:
        """Record that the dialect defines `lines`, which may be parts of lines, as no card."""
        self.markup += lines

    def add_error(self, line: Line, error: InputError) -> None:
        """Record `error` for the source line of `line`, up to the end of `line`."""
        self.errors.append(((self._get_line_start(line), line.end), error))

    def iter_used_lines(self) -> Iterator[Line]:
        """Yield the markup, and the lines of every card."""
        yield from self.markup
        for card in self.cards:
            yield from card.metadata_lines
            for lines in card.sides.values():
                yield from lines

    def _get_line_start(self, line: Line) -> int:
        return self.source.text.rfind("\n", 0, line.start) + 1


class Dialect(NamedTuple):
    """A syntax for writing cards in Markdown. `name` is shown to the user."""

    name: str
    score_document: Callable[[Document], Score]
    collect_cards: Callable[[Document, ParseResult], None]
    # Finds the dialect's own markers in a line that is not part of any card.
    find_card_syntax: Callable[[Line], re.Match[str] | None] = lambda _: None
    # How to write a card, for a diagnostic about text that is not one.
    hint: str = "start a card with Q: or a heading, or make this a <!-- comment -->"
    # A plugin's cards are mixed with ordinary notes, and its front matter has foreign keys.
    is_plugin: bool = False
    # It has no markers of its own, so an ordinary note can match it.
    is_implicit: bool = False
    is_one_card: bool = False

    def parse(self, document: Document) -> ParseResult:
        """Return the cards of `document` in this dialect."""
        result = ParseResult(document.source)
        self.collect_cards(document, result)
        return result
