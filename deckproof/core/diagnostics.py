"""Diagnostics, their spans and fixes, and the exceptions that carry them."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal, NamedTuple, Protocol

lazy from rapidfuzz.distance import OSA

from deckproof.core.codes import Code
from deckproof.core.source_map import Edit

type Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True, slots=True)
class Location:
    """A range of a file. Lines and character columns are 1-based, and the end is exclusive."""

    file: str
    line: int = 1
    column: int = 1
    end_line: int = 1
    end_column: int = 1
    # The range's first source lines, cropped if they are long, and the excerpt's first column.
    excerpt: str | None = None
    excerpt_column: int = 1

    @classmethod
    def from_point(cls, file: str, line: int, column: int = 1) -> Location:
        """Return the empty range at `line` and `column` of `file`."""
        return cls(file, line, column, line, column)

    @property
    def text(self) -> str:
        """The source text of the range, up to the end of its first line."""
        line = (self.excerpt or "").partition("\n")[0]
        end = self.end_column - self.excerpt_column if self.end_line == self.line else None
        return line[self.column - self.excerpt_column : end]


class FieldSpan(NamedTuple):
    """A range of a card, independent of the card's location in a file.

    `path` leads to a value, such as `("back",)` or `("checks", "62%")`; `()` is the card itself.
    `start` and `end` are offsets into that value's decoded text, and default to all of it.
    """

    path: tuple[str | int, ...] = ()
    start: int = 0
    end: int | None = None
    is_key: bool = False

    @classmethod
    def from_field(cls, name: str, start: int, end: int) -> FieldSpan:
        """Return the range from `start` to `end` of field `name`, such as `back` or `options.2`."""
        key, _, item = name.partition(".")
        index = int(item) if key == "options" else item
        return cls((key, index) if item else (key,), start, end)

    @property
    def field_name(self) -> str:
        """`path` as a dotted name, in the form that `from_field` takes."""
        return ".".join(map(str, self.path))

    @classmethod
    def from_key(cls, *path: str | int) -> FieldSpan:
        """Return the span of the last key in `path`, as opposed to its value."""
        return cls(path, is_key=True)


class Origin(Protocol):
    """The source of a card or of the settings. Spans are resolved on demand, as few ever are."""

    @property
    def file(self) -> str:
        """The source file's name, as diagnostics show it."""

    def resolve_span(self, span: FieldSpan) -> Location:
        """Return the location of `span` or, if its path is absent, of the nearest ancestor."""


class Applicability(Enum):
    """Whether a fix may be applied without the author's confirmation."""

    SAFE = auto()
    UNSAFE = auto()


@dataclass(frozen=True, slots=True)
class Fix:
    """Edits that correct a diagnostic, as offsets into the field that its `FieldSpan` names."""

    edits: tuple[Edit, ...]
    # Why the edits may not be what the author intends; None for a safe fix.
    unsafe_reason: str | None = None

    @property
    def applicability(self) -> Applicability:
        """`UNSAFE` if the fix has an `unsafe_reason`, otherwise `SAFE`."""
        return Applicability.UNSAFE if self.unsafe_reason else Applicability.SAFE


@dataclass(frozen=True, slots=True)
class Diagnostic[SpanT: (FieldSpan, Location) = Location]:
    """An error, warning or note about a span of the input.

    The compiler reports a `FieldSpan`, so that a cached result stays valid when its card moves.
    `resolve` converts that to a `Location` in a file.
    """

    severity: Severity
    code: Code
    span: SpanT
    message: str
    hint: str | None = None
    # The card's `id`, if it has one.
    card: str | None = None
    fix: Fix | None = None

    @property
    def location(self: Diagnostic[Location]) -> Location:
        """The span of a resolved diagnostic, under the name that claims and questions use."""
        return self.span

    def resolve(self: FieldDiagnostic, origin: Origin, card: str | None = None) -> Diagnostic:
        """Return this diagnostic at its location in `origin`, for the card whose id is `card`.

        The result has no `fix`, because the offsets of the edits are relative to the field.
        """
        location = origin.resolve_span(self.span)
        return Diagnostic(self.severity, self.code, location, self.message, self.hint, card)


type FieldDiagnostic = Diagnostic[FieldSpan]


class InputError(Exception):
    """Raised for invalid input by code that does not know its span; the caller supplies that."""

    def __init__(self, code: Code, message: str, hint: str | None = None) -> None:
        super().__init__(code, message, hint)
        self.code: Code = code
        self.message, self.hint = message, hint

    def to_diagnostic[SpanT: (FieldSpan, Location)](self, span: SpanT) -> Diagnostic[SpanT]:
        """Return this error as a diagnostic of severity `error` at `span`."""
        return Diagnostic("error", self.code, span, self.message, self.hint)


class DiagnosticError(Exception):
    """Raised to abort a command with a `diagnostic` that already has a location."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic.message)
        self.diagnostic = diagnostic


def find_closest_match(word: str, candidates: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Return the candidate most similar to `word`, or None if its similarity is below `cutoff`."""
    # An anagram wins a tie: `frca` is `frac`.
    scored = (
        (OSA.normalized_similarity(word, candidate), sorted(word) == sorted(candidate), candidate)
        for candidate in candidates
    )
    score, _, best = max(scored, default=(0, False, ""))
    return best if score >= cutoff else None
