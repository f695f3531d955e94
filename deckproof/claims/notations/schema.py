"""The format of a notation file. docs/notations.md describes it for users."""

from typing import Literal

from msgspec import Struct

# A `list` is stated whole or by element; a `vector` only whole.
type Shape = Literal["number", "list", "vector", "matrix"]
type Source = Literal[
    "list",
    "matrix",
    "points",
    "groups",
    "counts",
    "coefficients",
    "rest",
    "confusion",
    "prediction",
]
type Domain = Literal["real", "positive", "count", "proportion"]


class _Record(Struct, frozen=True, forbid_unknown_fields=True):
    """A TOML table whose keys are all known."""


class Formula(_Record, frozen=True):
    """One way to compute a symbol, in each of the `forms` that textbooks use."""

    forms: tuple[str, ...]
    # Other readings of the question. A value that matches one is neither verified nor flagged.
    tolerated: tuple[str, ...] = ()
    # Patterns that the question must, and must not, contain.
    when: str = ""
    unless: str = ""

    @property
    def all_forms(self) -> tuple[str, ...]:
        """`forms`, then `tolerated`."""
        return self.forms + self.tolerated


class Symbol(_Record, frozen=True):
    """A quantity: how cards write it, and how it follows from the others."""

    meaning: str
    # Space-separated TeX. In these and in `names`, `#` is the index of an element.
    spellings: str = ""
    # Patterns for its names in words.
    names: tuple[str, ...] = ()
    # Patterns in which `@` is its value.
    phrases: tuple[str, ...] = ()
    # Word stems that suggest it if one sentence has them all. The last stands for the symbol.
    cues: tuple[str, ...] = ()
    # The numbers that a cue may assign to it.
    domain: Domain = "real"
    # The first whose inputs are known applies.
    definitions: tuple[str | Formula, ...] = ()
    # A pattern in the question that rules out all of `phrases` and `definitions`.
    unless: str = ""
    shape: Shape = "number"
    # The unnamed data in the question that it stands for, if the question does not name it.
    source: Source | None = None
    # Any nonzero multiple of the vector is also right.
    is_direction: bool = False
    # A question may list it among other values, as a table of critical values does.
    is_tabulated: bool = False

    @property
    def formulas(self) -> list[Formula]:
        """Its `definitions`, all in the long form."""
        return [Formula((item,)) if isinstance(item, str) else item for item in self.definitions]


class TableLayout(_Record, frozen=True):
    """A standard table. The cell in column `SS` and row `error` is spelled `SS_error`."""

    title: str
    # The pattern for the heading of each column, and of each row that has its own meaning.
    columns: dict[str, str]
    # Of cells, or of columns for every row.
    equations: dict[str, str] = {}
    rows: dict[str, str] = {}


class Notation(_Record, frozen=True, eq=False):
    """The symbols of one subject. It is hashed by identity, so that it can key a cache."""

    title: str
    # Built-in notations whose symbols this one uses. Its own take precedence.
    includes: tuple[str, ...] = ()
    # A pattern in the question that shows that the definitions do not apply.
    unless: str = ""
    # In TeX. They are like the deck's `definitions`, on each card that has the notation.
    equations: tuple[str, ...] = ()
    # Words, and the symbol of a list after each. Its elements may be numbered from the largest.
    ranked_lists: dict[str, str] = {}
    symbols: dict[str, Symbol] = {}
    tables: tuple[TableLayout, ...] = ()
