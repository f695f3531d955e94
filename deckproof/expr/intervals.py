"""Printed numbers as intervals, and the propagation of those intervals through an expression."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from deckproof.expr.errors import EvaluationError
from deckproof.expr.evaluate import Evaluation
from deckproof.expr.numbers import (
    HALF,
    IMPRECISE_MESSAGE,
    ONE,
    ZERO,
    Number,
    absolute,
    compare_numbers,
    from_ratio,
    is_precise,
    to_rational,
)
from deckproof.expr.quantities import get_magnitude
from deckproof.expr.syntax.interpretations import Interpretation
from deckproof.expr.syntax.numerals import Numeral
from deckproof.expr.syntax.tokens import Relation
from deckproof.expr.syntax.tree import (
    AmbiguousNode,
    Call,
    Literal,
    Operator,
    UnitNode,
    is_scientific_notation,
)
from deckproof.expr.values import Value, as_float, to_cells

# An operand, by its key in `Overrides`, with its lowest and its highest value.
type Perturbation = tuple[int | str, Value, Value]

_MAX_PERTURBATION_COUNT = 40
_WRAPPERS = Operator.NEGATE, Operator.TRUNCATED_DECIMAL, Operator.PARTS_PER, Operator.SCALE


class Interval(NamedTuple):
    """The closed interval from `low` to `high`."""

    low: Number
    high: Number

    @classmethod
    def from_radius(cls, centre: Number, radius: Number) -> Interval:
        """Return the numbers that are at most `radius` from `centre`."""
        return cls(centre - radius, centre + radius)

    def contains(self, number: Number) -> bool:
        """Return whether `number` is in the interval, or raise if its error bound is too wide."""
        if not (width := self.high - self.low) > 0:
            return compare_numbers(number, self.low) == 0
        if not self.may_contain(number):
            return False
        if not is_precise(number, width):
            raise EvaluationError(IMPRECISE_MESSAGE)
        return True

    def may_contain(self, number: Number) -> bool:
        """Return whether `number`, or any value within its error bound, is in the interval."""
        return not (number < self.low or number > self.high)

    def overlaps(self, other: Interval) -> bool:
        """Return whether the interval may have a point in common with `other`."""
        return not (self.high < other.low or other.high < self.low)


class PrintedNumber(NamedTuple):
    """An expression that is one printed number, such as `-62.5%`, `£3m` or `3 × 10^8`."""

    literal: Literal
    # The value of the expression is `scale` times that of `literal`.
    scale: Number = ONE
    is_percent: bool = False
    # It ends in an ellipsis.
    is_truncated: bool = False

    @property
    def numeral(self) -> Numeral:
        """The digits as they are printed."""
        return self.literal.numeral

    @property
    def step(self) -> Number:
        """One unit in the last printed digit, after scaling."""
        return absolute(self.scale) * to_rational(self.numeral.step)

    def get_interval(self, relation: Relation = Relation.EQUAL) -> Interval:
        """Return the values that this number stands for after `relation`."""
        interval = get_printed_interval(self.numeral, relation, is_truncated=self.is_truncated)
        if self.scale is ONE:  # fast path
            return interval
        ends = interval.low * self.scale, interval.high * self.scale
        return Interval(*(ends if self.scale > 0 else ends[::-1]))


@lru_cache(maxsize=4096)
def get_printed_interval(
    numeral: Numeral, relation: Relation = Relation.EQUAL, *, is_truncated: bool = False
) -> Interval:
    """Return the values that round to `numeral`, when it is the result after `relation`."""
    value, step = from_ratio(numeral.ratio), to_rational(numeral.step)
    significant_count = numeral.significant_count
    radius = step * HALF
    if relation is Relation.APPROXIMATELY_EQUAL:
        if not numeral.is_decimal and significant_count:
            # Trailing zeros are not significant: 2,991 ≈ 3,000, but 56 is not about 100.
            coarse_radius = radius * 10 ** (len(numeral.digits) - significant_count)
            radius = max(radius, min(coarse_radius, value / 4))
    elif not numeral.is_decimal:
        # A whole number is usually meant exactly: 100/3 = 33, but not 7/2 = 4 or 99.75 = 100.
        divisor = 50 if significant_count > 1 else 1000
        radius = min(radius, value / divisor) if len(numeral.digits) > 1 else ZERO
    elif not significant_count and 10 * step >= 1:
        radius = ZERO
    return Interval(value - radius, value + (step if is_truncated else radius))


def find_printed_number(evaluation: Evaluation) -> PrintedNumber | None:
    """Return the expression of `evaluation` as one printed number, or None if it is not one."""
    node, is_percent, is_truncated = evaluation.tree, False, False
    if type(node) is Literal:  # fast path
        return PrintedNumber(evaluation.literals[0])
    while type(node) is not Literal:
        if isinstance(node, UnitNode):
            node = node.amount
        elif isinstance(node, AmbiguousNode):
            is_alternative = evaluation.uses_interpretation(node.interpretation)
            if not is_alternative:
                is_percent |= node.interpretation == Interpretation.PERCENT_AS_UNIT
            node = node.alternative if is_alternative else node.default
        elif type(node) is Call and (node.function in _WRAPPERS or is_scientific_notation(node)):
            is_truncated |= node.function is Operator.TRUNCATED_DECIMAL
            node = node.arguments[0]
        else:
            return None
    literal = evaluation.literals[0]
    scale = evaluation.override({literal.start: ONE}).number
    return None if scale is None else PrintedNumber(literal, scale, is_percent, is_truncated)


def perturb_literal(literal: Literal, *, may_be_truncated: bool = False) -> Perturbation:
    """Return the perturbation of `literal` to the values that round, or truncate, to it."""
    value, step = from_ratio(literal.numeral.ratio), to_rational(literal.numeral.step)
    return literal.start, value - step * HALF, value + (step if may_be_truncated else step * HALF)


def perturb_symbols(evaluation: Evaluation) -> Iterator[Perturbation]:
    """Yield a perturbation for each number of each rounded symbol that `evaluation` uses."""
    for name in evaluation.symbols:
        binding = evaluation.scope.bindings.get(name)
        if not binding or not binding.uncertainty > 0:
            continue
        value = get_magnitude(binding.value)
        if not isinstance(value, np.ndarray):
            yield name, value - binding.uncertainty, value + binding.uncertainty
            continue
        for index in range(value.size):
            shift = np.zeros(value.shape)
            shift.flat[index] = as_float(binding.uncertainty)
            yield name, value - shift, value + shift


def propagate_uncertainty(
    evaluation: Evaluation, perturbations: Iterable[Perturbation]
) -> list[Interval]:
    """Return the range of each cell of `evaluation` under `perturbations`, to first order."""
    centres = to_cells(evaluation.value)
    intervals = [Interval(centre, centre) for centre in centres]
    for key, *ends in islice(perturbations, _MAX_PERTURBATION_COUNT):
        samples = [centres]
        for end in ends:
            with suppress(EvaluationError):
                samples.append(to_cells(evaluation.override({key: end}).value))
        intervals = [
            Interval(low + min(cells) - cells[0], high + max(cells) - cells[0])
            for (low, high), *cells in zip(intervals, *samples, strict=False)
        ]
    return intervals
