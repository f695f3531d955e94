"""A field flattened to one string for the checker, with a mapping back to the field's source."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from deckproof.claims.extract import words
from deckproof.core.diagnostics import FieldSpan
from deckproof.expr.syntax.lexer import MATH_END, MATH_START
from deckproof.expr.syntax.spellings import build_relation_pattern
from deckproof.expr.syntax.tokens import EQUALITIES
from deckproof.markup.segments import Segment

# Replaces a code span or an image.
PLACEHOLDER = "\x1a"
RELATION, EQUALITY = build_relation_pattern(), build_relation_pattern(EQUALITIES)
RELATION_REGEX = re.compile(RELATION)
_CONTEXT_LENGTH = 40
# The layout that may precede a formula's first symbol.
_LEADING_LAYOUT = r"(?:[\s&]|\\begin\{align\w*\*?\}|\\q?quad)*"
# A chain that crosses a math delimiter, in either direction, as in `$1+2$ $=3$`.
_CROSSING_CHAIN = re.compile(
    rf"""{MATH_START} (?<![^\d)%{MATH_END}\n\ ].) (?<![^\d)%{MATH_END}\n]\ .) {_LEADING_LAYOUT}
    {RELATION} | {EQUALITY} \s* {MATH_END}""",
    re.X,
)
_FORMULA = re.compile(
    rf"{MATH_START}[^{MATH_END}]*{MATH_END}"
    rf"(?: ?(?:%|{words.PERCENTAGE_POINTS.pattern}|(?:{words.SCALE})\b))?"
)
_SENTENCE = re.compile(
    rf"""(?: [^\n.;?{MATH_START}]++ | {MATH_START}[^{MATH_END}]*{MATH_END}
           | [.;?](?!\s) | (?<=Rs)\.
           | \n (?= \s*{MATH_START}?{_LEADING_LAYOUT}{EQUALITY} ) | (?<=[=≈])\n+  # a wrapped chain
         )++""",
    re.X,
)
_COMPUTABLE = re.compile(r"[\d¼-¾⅓-⅞²³∫]|\\(?:int|lim|sin|cos|tan|ln|log)|\^|[a-z']\(")


def _has_relation(text: str) -> bool:
    return "=" in text or f" {words.EQUALS} " in text or RELATION_REGEX.search(text) is not None


class FieldText:
    """The `segments` of the field `name`, joined as `text`.

    Each formula in `text` is delimited by `MATH_START` and `MATH_END`.
    """

    __slots__ = "_has_prose_relation", "_offsets", "_segments", "is_answer", "name", "text"

    def __init__(self, name: str, segments: Sequence[Segment], *, is_answer: bool) -> None:
        self.name, self.is_answer, self._segments = name, is_answer, segments
        parts, prose = [], ""
        for kind, source in segments:
            if kind == "math":
                parts.append(f"{MATH_START}{source.text}{MATH_END}")
            else:
                parts.append(source.text if kind == "prose" else PLACEHOLDER)
                prose += source.text
        self.text = "".join(parts)
        self._has_prose_relation = _has_relation(prose)
        self._offsets = [0, *accumulate(map(len, parts))]

    def get_source_range(self, start: int, end: int) -> tuple[int, int]:
        """Return the range of the field's source that `text[start:end]` came from."""
        return self._locate_character(start)[0], self._locate_character(max(start, end - 1))[1]

    def find_text_range(self, start: int, end: int) -> TextRange | None:
        """Return the range of `text` that `start:end` of the field's source became, if any."""
        positions = range(len(self.text))
        first = bisect_right(positions, start, key=lambda i: self._locate_character(i)[1])
        last = bisect_left(positions, end, key=lambda i: self._locate_character(i)[0])
        return TextRange(self, first, last) if first < last else None

    def _locate_character(self, position: int) -> tuple[int, int]:
        index = min(bisect_right(self._offsets, position), len(self._segments)) - 1
        kind, source = self._segments[index]
        offset = position - self._offsets[index] - (kind == "math")
        # A math delimiter maps to an empty range.
        return source.get_source_range(max(offset, 0), min(offset + 1, len(source.text)))

    def is_in_math(self, position: int) -> bool:
        """Return whether `text[position]` belongs to a formula or to its delimiters."""
        return self._segments[bisect_right(self._offsets, position) - 1].kind == "math"

    def get_text_before(self, position: int) -> str:
        """Return the few words of `text` that end at `position`."""
        return self.text[max(0, position - _CONTEXT_LENGTH) : position]

    def get_line_range(self, start: int, end: int) -> tuple[int, int]:
        """Return the range of the whole lines of `text` that contain `start:end`."""
        line_end = self.text.find("\n", end)
        return self.text.rfind("\n", 0, start) + 1, len(self.text) if line_end < 0 else line_end

    def get_excerpt(self, start: int, end: int) -> str:
        """Return `text[start:end]` on one line and without math delimiters, for a message."""
        text = self.text[start:end]
        return text.replace(MATH_START, "").replace(MATH_END, "").replace("\n", " ")

    def find_passages(self) -> Iterator[tuple[int, int]]:
        """Yield each range of `text` that may contain a chain.

        The ranges are sentences if a chain may extend into prose, and otherwise formulas.
        """
        if not _has_relation(self.text):
            return
        by_sentence = self._has_prose_relation or _CROSSING_CHAIN.search(self.text)
        for passage in (_SENTENCE if by_sentence else _FORMULA).finditer(self.text):
            if _has_relation(passage[0]) and _COMPUTABLE.search(passage[0]):
                yield passage.span()


class TextRange(NamedTuple):
    """The range `field.text[start:end]`."""

    field: FieldText
    start: int
    end: int

    @property
    def excerpt(self) -> str:
        """The text of the range, on one line and without math delimiters."""
        return self.field.get_excerpt(self.start, self.end)

    def overlaps(self, other: TextRange) -> bool:
        """Return whether the range has a character in common with `other`."""
        return self.field is other.field and self.start < other.end and other.start < self.end

    @property
    def field_span(self) -> FieldSpan:
        """The corresponding span of the field's source, for a diagnostic."""
        return FieldSpan((self.field.name,), *self.field.get_source_range(self.start, self.end))
