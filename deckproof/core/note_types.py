"""The data model of Anki note types: fields, templates and options."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

# Anki's other options, under Anki's names. Only values that differ from the defaults are listed.
type AnkiOptions = tuple[tuple[str, str | int | bool], ...]
TYPE_DEFAULTS: dict[str, str | int | bool] = {
    "sortf": 0,
    "latexPre": "",
    "latexPost": "",
    "latexsvg": False,
    "originalStockKind": 0,
    "originalId": 0,
}
FIELD_DEFAULTS: dict[str, str | int | bool] = {
    "sticky": False,
    "rtl": False,
    "font": "Arial",
    "size": 20,
    "description": "",
    "plainText": False,
    "collapsed": False,
    "excludeFromSearch": False,
    "tag": -1,
    "preventDeletion": False,
}
TEMPLATE_DEFAULTS: dict[str, str | int | bool] = {"bqfmt": "", "bafmt": "", "bfont": "", "bsize": 0}


class NoteField(NamedTuple):
    """The definition of one field of a note type."""

    name: str
    # The part of a card that it shows, such as "front" or "extra"; "" if it is not checked.
    part: str = ""
    id: int | None = None
    settings: AnkiOptions = ()


class Template(NamedTuple):
    """A card template: the HTML of its `question` and `answer` sides."""

    name: str
    question: str
    answer: str
    id: int | None = None
    settings: AnkiOptions = ()


@dataclass(frozen=True)
class NoteType:
    """An Anki note type, either built in or defined by the deck."""

    name: str
    fields: tuple[NoteField, ...]
    templates: tuple[Template, ...]
    css: str = ""
    is_cloze: bool = False
    id: int = 0
    modified: int = 0
    settings: AnkiOptions = ()
    # True if its notes' fields are HTML that is packaged byte for byte, not Markdown.
    is_verbatim: bool = False

    @cached_property
    def kind(self) -> str:
        """The key that cards and the lock use for this type: its id, or its name if it has none."""
        return f"type {self.id or self.name}"

    @cached_property
    def field_names(self) -> tuple[str, ...]:
        """The names of `fields`, in order."""
        return tuple(field.name for field in self.fields)

    @cached_property
    def answer_parts(self) -> frozenset[str]:
        """The parts of a card that contain the answer, including a cloze card's front."""
        parts = {"front", "back", "extra"} if self.is_cloze else {"back", "extra"}
        return frozenset(parts & {field.part for field in self.fields})
