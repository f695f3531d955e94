"""Find the numbers in a field, excluding subscripts, exponents, list markers and labels."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from deckproof.claims.extract import units, words
from deckproof.claims.extract.chains import parse_expression
from deckproof.claims.extract.field_text import RELATION, FieldText, TextRange
from deckproof.expr.errors import EvaluationError
from deckproof.expr.evaluate import Evaluation, evaluate_tree
from deckproof.expr.scope import Scope
from deckproof.expr.syntax.numerals import NUMERAL_PATTERN

type _Span = tuple[int, int]

# Only one alternative captures. The others consume digits that are not mentions. Consuming the
# text before a candidate is several times faster than failing to match at each of its positions.
_MENTION = re.compile(
    rf"""[^\d.−_^-]*+ (?:
      [_^] (?: \{{[^{{}}]*(?:\{{[^{{}}]*\}}[^{{}}]*)*\}} | \d+ )                 # x_1
    | ^\d+\.[ ]                                                                  # a list marker
    | (?<=[^\W\d]) (?<!\\approx) (?<!\\times) (?<!\\cdot) (?<!\\[lg]e) \d+(?:[-–]\d+)?   # PC1
    | ( (?: (?<![\w)}}\]%\x03]) [-−] )? {NUMERAL_PATTERN}
        (?: \x03?[ ]?(?:\\,)?\\?% | [ ]per[ ]?cent\b )? )
    | .? )""",
    re.M | re.X,
)
_SCALE = re.compile(rf"(?:\x03|\\text\{{)? ({words.SCALE})\b")
_PERCENT_WORD = re.compile(f" {words.PERCENT}")
_SIDE_START = re.compile(rf"(?:\x02|{RELATION})\s*$")


class Mention(NamedTuple):
    """A number in `field`; `text` includes its sign and its percent suffix."""

    field: FieldText
    start: int
    end: int
    text: str

    @property
    def range(self) -> TextRange:
        """The range of the number in the field's text."""
        return TextRange(self.field, self.start, self.end)

    @property
    def is_percent(self) -> bool:
        """Whether the number is followed by `%` or "per cent"."""
        return self.text[-1] in "%t"

    @property
    def previous_character(self) -> str:
        """The character before the number, or "" at the start of the field."""
        return self.field.text[self.start - 1 : self.start]

    @property
    def expression_text(self) -> str:
        """The number in the syntax that `parse_expression` accepts."""
        return _PERCENT_WORD.sub("%", self.text.replace("\x03", ""))

    @property
    def quantity_text(self) -> str:
        """`expression_text` with the scale word and the unit that follow the number."""
        text, end = self.field.text, self.end
        parts = [self.expression_text]
        if scale := _SCALE.match(text, end):
            parts.append(rf"\text{{ {scale[1]}}}")
            end = scale.end()
        if unit := units.find_following_unit(text, end):
            parts.append(unit)
        return "".join(parts)

    @property
    def is_integer(self) -> bool:
        """Whether the text is only digits, with an optional minus sign."""
        return self.text.lstrip("-−").isdigit()

    @property
    def is_part_of_formula(self) -> bool:
        """Whether this is an integer operand, like the 1 of `1 - p`, and so not a claim."""
        if not self.is_integer or not self.field.is_in_math(self.start):
            return False
        starts_side = _SIDE_START.search(self.field.text, max(0, self.start - 10), self.start)
        return not (starts_side and self.field.text[self.end : self.end + 1] in "\x03.,")

    def try_evaluate(self, scope: Scope, *, with_suffix: bool = False) -> Evaluation | None:
        """Return its value in `scope`, or None. `with_suffix` includes its scale and unit."""
        try:
            text = self.quantity_text if with_suffix else self.expression_text
            return evaluate_tree(parse_expression(text), scope)
        except EvaluationError:
            return None


def find_mentions(field: FieldText, start: int = 0, end: int | None = None) -> Iterator[Mention]:
    """Yield the numbers that are inside `field.text[start:end]`."""
    mentions, ends = _scan_field(field)
    first = bisect_right(ends, start)
    if first < len(mentions) and mentions[first].start < start:
        first += 1
    return iter(mentions[first : None if end is None else bisect_right(ends, end)])


@lru_cache(maxsize=32)
def _scan_field(field: FieldText) -> tuple[list[Mention], list[int]]:
    """Return every number in `field`, and the end of each."""
    matches = (match for match in _MENTION.finditer(field.text) if match[1])
    mentions = [Mention(field, *match.span(1), match[1]) for match in matches]
    return mentions, [mention.end for mention in mentions]


def count_mentions(field: FieldText) -> int:
    """Return how many numbers `field` has."""
    return len(_scan_field(field)[0])


def find_mentions_outside(field: FieldText, ranges: list[_Span]) -> list[Mention]:
    """Return the numbers in `field` that overlap none of `ranges`."""
    mentions: list[Mention] = []
    position = 0
    for start, end in sorted(ranges):
        mentions += find_mentions(field, position, start)
        position = max(position, end)
    return [*mentions, *find_mentions(field, position)]
