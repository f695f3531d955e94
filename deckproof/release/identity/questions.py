"""The questions that a build asks about ambiguous identity, and the author's answers."""

import json
import shlex
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from deckproof.core.diagnostics import Diagnostic, InputError, Location
from deckproof.markup.plain_text import to_plain_text, truncate_text
from deckproof.release.lockfile.model import Lock, NoteEntry

ALL_QUESTIONS = "all"
# The name of the question whether the lock belongs to this deck.
DECK_QUESTION = "deck"
_EXCERPT_WIDTH = 110


class Question(NamedTuple):
    """Asks whether the card or deck described by `new` is the one described by `old`."""

    # The argument for `--same` or `--new`.
    name: str
    location: Location
    old: str
    new: str
    card: str | None = None
    # Of the questions about one note, only one can be answered "same".
    note_guid: str = ""
    # A description of the cloze numbers that now hide different text.
    moved_clozes: str = ""
    # The note is known, but its cards now ask other things: a cloze or a side has moved.
    is_note_known: bool = False

    def to_diagnostic(self) -> Diagnostic:
        """Return the `uncertain-identity` error that reports this question."""
        same, new = (_format_option(option, self.name) for option in ("--same", "--new"))
        if self.name == DECK_QUESTION:
            message = f"is this {self.old}, or a copy of it that became {self.new}?"
            hint = f"`--new all` starts a new deck; {same} updates the one that learners have"
        elif self.is_note_known and self.moved_clozes:
            message = f"{self.moved_clozes}; should the existing reviews apply to the new text?"
            hint = f"reviews follow the cloze number: restore the old numbers, pass {same} to"
            hint += f" transfer the reviews, or pass {new} to create a new note"
        elif self.is_note_known:
            message = f"{self.old} became {self.new}; should the two directions exchange reviews?"
            hint = f"reviews follow the side: swap the sides back, pass {same} to exchange the"
            hint += f" reviews, or pass {new} to create a new note"
        else:
            guid = self.note_guid
            yaml_guid = guid if guid.isascii() and guid.isalnum() else json.dumps(guid)
            message = f"is this card, {self.new}, an edit of the note {self.old}?"
            hint = f"{same} keeps its reviews and {new} creates a new note;"
            hint += f" or give the card `id: {yaml_guid}`"
            if self.moved_clozes:
                hint += f"; {self.moved_clozes}, and reviews follow the cloze number"
        return Diagnostic("error", "uncertain-identity", self.location, message, hint, self.card)


@dataclass(frozen=True, slots=True)
class Answers:
    """The question names given to `--same` and `--new`. A specific name overrides `all`."""

    same: frozenset[str] = frozenset()
    new: frozenset[str] = frozenset()

    @classmethod
    def from_names(cls, same: str | Iterable[str], new: str | Iterable[str]) -> Answers:
        """Create answers from `same` and `new`, each one name or an iterable of names."""
        return cls(*(frozenset([arg] if isinstance(arg, str) else arg) for arg in (same, new)))

    def get_answer(self, *names: str | None) -> bool | None:
        """Return True if one of `names` is answered "same", False if "new", and otherwise None."""
        if not self.same.isdisjoint(names):
            return True
        return None if self.new.isdisjoint(names) else False

    @property
    def starts_new_deck(self) -> bool:
        """Whether the deck question is answered "new", by name or by `all`."""
        is_default_new = ALL_QUESTIONS in self.new and DECK_QUESTION not in self.same
        return DECK_QUESTION in self.new or is_default_new

    def validate(self, lock: Lock) -> None:
        """Raise `InputError` for a name that has both answers or is not a note in `lock`."""
        if both := self.same & self.new:
            message = f"`{min(both)}` is given to both --same and --new"
            raise InputError("bad-answer", message, "remove one of them")
        names = (self.same | self.new) - {ALL_QUESTIONS, DECK_QUESTION}
        known = {key for note in lock.entries for key in (note.guid, note.id)} if names else set()
        for name in sorted(names):
            if name not in known and name.rpartition(":")[0] not in known:
                hint = "copy the name from the `uncertain-identity` message"
                raise InputError("bad-answer", f"the lock has no note `{name}`", hint)


def _format_option(option: str, value: str) -> str:
    """Return `option` with `value`, quoted for a shell. Anki's GUIDs contain punctuation."""
    # As a separate argument, a value that starts with `-` would be parsed as an option.
    return f"`{option}{'=' if value.startswith('-') else ' '}{shlex.quote(value)}`"


def format_note_pair(old: NoteEntry, new: NoteEntry) -> tuple[str, str]:
    """Return `old` and `new` as `"front" / "back"`, with long sides cut to where they differ."""
    old_front, new_front = _trim_to_difference(old.front, new.front)
    old_back, new_back = _trim_to_difference(old.back, new.back)
    old_text, new_text = f'"{old_front}" / "{old_back}"', f'"{new_front}" / "{new_back}"'
    if old.id and new.id and old.id != new.id:
        return f"{old_text} (id {old.id})", f"{new_text} (id {new.id})"
    return old_text, new_text


def _trim_to_difference(old_source: str, new_source: str) -> tuple[str, str]:
    old, new = to_plain_text(old_source), to_plain_text(new_source)
    offset = next((index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), 0)
    if max(len(old), len(new)) > _EXCERPT_WIDTH and offset > _EXCERPT_WIDTH // 2:
        start = old.rfind(" ", 0, offset - _EXCERPT_WIDTH // 4) + 1
        old, new = "…" + old[start:], "…" + new[start:]
    return truncate_text(old, _EXCERPT_WIDTH), truncate_text(new, _EXCERPT_WIDTH)
