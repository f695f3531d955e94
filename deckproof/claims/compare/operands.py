"""What a card says about the operands of a calculation: which are exact, and which are rounded."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from deckproof.claims.bind.assignments import is_rounded_given
from deckproof.claims.extract import words
from deckproof.claims.extract.field_text import FieldText, TextRange
from deckproof.claims.verdict import Evidence
from deckproof.expr.evaluate import Evaluation
from deckproof.expr.intervals import PrintedNumber
from deckproof.expr.numbers import Number, absolute, from_ratio, get_sign
from deckproof.expr.syntax.numerals import NUMERAL_PATTERN, Numeral, parse_numeral
from deckproof.expr.values import Value, as_number

_QUESTION_NUMBER = re.compile(
    rf"(?=[\d.])({NUMERAL_PATTERN})(\x03? ?(?:\\,)?\\?%| {words.PERCENT})?"
)
_MAX_RESULT_COUNT, _MAX_NUMBER_LENGTH = 50, 29
# The question's numbers are compared at this many decimals, which hides floating-point error.
_DECIMAL_COUNT = 12
_MAX_GROWTH_FACTOR = 1.25


class Result(NamedTuple):
    """The number that a calculation ends in."""

    range: TextRange
    evaluation: Evaluation
    printed: PrintedNumber | None
    # Its value with nothing rounded, here or in an earlier result.
    unrounded: Number
    evidence: Evidence
    # No rounded number contributes to it.
    is_exact: bool

    @property
    def stated(self) -> Number:
        """Its value as it is printed."""
        return as_number(self.evaluation.value)


class OperandIndex:
    """The numbers in `questions` and the results so far. With `is_exact`, nothing is rounded."""

    def __init__(self, questions: Sequence[FieldText] = (), *, is_exact: bool = False) -> None:
        self.questions, self._is_exact = questions, is_exact
        self.results: list[Result] = []

    def add_result(self, result: Result) -> None:
        """Insert `result`, keeping the results of each field in the order of its text."""
        field, start, _ = result.range
        count = len(self.results)
        for index in range(max(0, count - _MAX_RESULT_COUNT), count):
            other = self.results[index].range
            if other.field is field and other.start > start:
                self.results.insert(index, result)
                return
        self.results.append(result)

    @cached_property
    def _question_numbers(self) -> set[float]:
        numbers: set[float] = set()
        for field in self.questions:
            for text, percent in _QUESTION_NUMBER.findall(field.text):
                is_plain = len(text) <= _MAX_NUMBER_LENGTH and "e" not in text.lower()
                value = parse_numeral(text).value if is_plain else 0
                shares = (value / 100, 1 + value / 100, 1 - value / 100) if percent else ()
                numbers.update(round(number, _DECIMAL_COUNT) for number in (value, *shares))
        return numbers

    def is_in_question(self, value: Number | float) -> bool:
        """Return whether the question states `value`. 5% also states 0.05, 1.05 and 0.95."""
        with suppress(OverflowError):
            return round(float(value), _DECIMAL_COUNT) in self._question_numbers
        return False

    def find_unrounded_values(self, evaluation: Evaluation) -> dict[int | str, Value]:
        """Return overrides that undo the rounding of the earlier results in `evaluation`."""
        overrides: dict[int | str, Value] = {}
        for literal in evaluation.literals if self.results else ():
            result = self._find_result(literal.numeral)
            if result and get_sign(result.unrounded - result.stated):
                ratio = result.unrounded / result.stated
                overrides[literal.start] = from_ratio(literal.numeral.ratio) * ratio
        for name in evaluation.symbols:
            if (binding := evaluation.scope.bindings.get(name)) and binding.unrounded is not None:
                overrides[name] = binding.unrounded
        return overrides

    def is_exact_result(self, operand: Numeral) -> bool:
        """Return whether `operand` repeats an earlier result that needed no rounding."""
        result = self._find_result(operand)
        return result is not None and result.is_exact

    def is_derived(self, operand: Numeral) -> bool:
        """Return whether `operand` is neither one of the question's numbers nor an exact result."""
        if not self._question_numbers or operand.digits.endswith("0") or len(operand.digits) < 2:
            return False
        return not (self.is_in_question(operand.value) or self.is_exact_result(operand))

    def may_be_rounded(self, operand: Numeral) -> bool:
        """Return whether `operand` may stand for a number that has more digits."""
        if result := self._find_result(operand):
            return not result.is_exact
        digits = operand.digits
        # 0.3, 1.5 and a growth factor of 1.05 are exact; as rounded they would excuse too much.
        is_short = len(digits) < 2 or (len(digits) == 2 and digits[1] == "5")
        if self._is_exact or is_short:
            return False
        if 1 < operand.value < _MAX_GROWTH_FACTOR and len(digits) <= 3:
            return len(digits) == 3 and digits[2] != "5" and self.is_derived(operand)
        # An amount such as 1,235 has often been rounded to whole units, and 1,200 seldom has.
        if not (operand.is_decimal or (operand.is_grouped and not digits.endswith("0"))):
            return len(digits) > 3 and self.is_derived(operand)
        return is_rounded_given(operand) or not self.is_in_question(operand.value)

    def _find_result(self, operand: Numeral) -> Result | None:
        """Return the latest result that `operand` repeats, with or without its percent sign."""
        for result in reversed(self.results[-_MAX_RESULT_COUNT:]):
            printed = result.printed
            if printed and operand.digits and printed.numeral.digits == operand.digits:
                value = from_ratio(operand.ratio)
                is_same = operand.ratio == printed.numeral.ratio or absolute(result.stated) == value
                if is_same and absolute(result.unrounded - result.stated) < printed.step:
                    return result
        return None


# For a check or a drill, whose operands are the author's own.
EXACT_OPERANDS = OperandIndex(is_exact=True)
