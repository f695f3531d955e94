"""Compares a value in an answer with the values that a notation computes from the question."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from deckproof.claims.bind.labeled.labels import LabeledValue
from deckproof.claims.compare.comparison import Comparison
from deckproof.claims.compare.operands import OperandIndex
from deckproof.claims.notations.schema import Symbol
from deckproof.claims.notations.solver import Solution
from deckproof.expr.evaluate import Evaluation, evaluate_constant
from deckproof.expr.intervals import find_printed_number, perturb_literal, propagate_uncertainty
from deckproof.expr.numbers import FLOAT_ERROR
from deckproof.expr.syntax.tokens import Relation
from deckproof.expr.values import (
    Array,
    Value,
    get_max_magnitude,
    has_same_shape,
    to_floats,
    to_value,
)

# What rounding in steps that the card does not show may add, as a share of the result.
_HIDDEN_ROUNDING = 0.004
# The margin of a decimal, in units of its last digit, and that of a whole number, as its share.
_DECIMAL_MARGIN, _INTEGER_MARGIN = 0.99, 0.02
_EXACT_TOLERANCE = 1e-9


class Candidate(NamedTuple):
    """A value that a label may refer to."""

    value: Value
    solution: Solution
    # The case and the element that it belongs to. The forms of one formula share these.
    position: tuple[int, int]


def find_candidates(
    solutions: Sequence[Solution], symbol: Symbol, element_index: int | None, stated: Value | None
) -> Iterator[Candidate]:
    """Yield each of `solutions`, or each of its elements, that has the shape of `stated`."""
    for solution in solutions:
        elements = _split_value(solution.value, symbol, stated if element_index is None else None)
        for number, element in enumerate(elements, 1):
            # A negative index counts from the end.
            is_selected = element_index in (None, number, number - len(elements) - 1)
            if is_selected and (stated is None or has_same_shape(element, stated)):
                scaled = _scale_like(element, stated) if symbol.is_direction else element
                yield Candidate(scaled, solution, (solution.case_index, number))


def _split_value(value: Value, symbol: Symbol, stated: Value | None) -> list[Value]:
    """Return the parts of `value` that a label of `symbol` may refer to."""
    if not isinstance(value, np.ndarray):
        return [] if symbol.shape == "vector" else [value]
    if symbol.shape == "vector":
        return [*np.atleast_2d(value)]
    if isinstance(stated, np.ndarray):
        # A list may be stated in any order.
        order = np.argsort(np.argsort(stated.ravel()))
        return [np.sort(value)[order] if value.shape == order.shape else value]
    cells = value.ravel().tolist()
    # Only the elements of a list have an index, so only they may repeat.
    distinct = {f"{cell:.9g}": cell for cell in cells}.values()
    return [*map(to_value, cells if symbol.shape == "list" else distinct)]


def _scale_like(direction: Value, stated: Value | None) -> Value:
    if not (isinstance(direction, np.ndarray) and isinstance(stated, np.ndarray)):
        return direction
    return direction * float((direction @ stated.ravel() or 1) / (direction @ direction))


def is_exact_match(expected: Value, item: LabeledValue, operands: OperandIndex) -> bool:
    """Return whether `expected` rounds to `item` as it is printed."""
    left = evaluate_constant(expected, item.evaluation.scope)
    comparison = Comparison(left, Relation.EQUAL, item.evaluation, operands, ignores_units=True)
    # The 0.3 of `0.12 + 0.18 = 0.3` is not a rounded 0.35.
    is_plausible = not _is_unrounded(item) or is_near_match(expected, item, operands)
    return comparison.is_satisfied() and is_plausible


def is_near_match(expected: Value, item: LabeledValue, operands: OperandIndex) -> bool:
    """Return whether rounding or a missing percent sign would explain `item`."""
    target, stated = _to_array(expected), _to_array(item.evaluation.value)
    if len(target) != len(stated):
        return False
    literals = item.steps[0].literals if item.steps else []
    is_derived = any(
        n.numeral.is_decimal and not operands.is_in_question(n.numeral.value) for n in literals
    )
    may_be_rounded = not literals or (is_derived and not _is_exact_working(target, item, operands))
    share = _HIDDEN_ROUNDING if may_be_rounded else FLOAT_ERROR
    margin = 0 if _is_unrounded(item) else _get_margin(item.evaluation)
    may_be_percentage = not literals or any(n.text == "100" for n in literals)
    lacks_percent_sign = may_be_percentage and target.max() < 1 < stated.max()
    for scaled in (target, 100 * target) if lacks_percent_sign else (target,):
        if (abs(scaled - stated) <= np.maximum(margin, share * abs(scaled) + FLOAT_ERROR)).all():
            return True
    if not is_derived or not has_same_shape(expected, item.steps[0].value):
        return False
    rounded = (n for n in literals if operands.may_be_rounded(n.numeral))
    intervals = propagate_uncertainty(item.steps[0], map(perturb_literal, rounded))
    low, high = np.array(intervals, dtype=float).T
    return bool(((low <= target) & (target <= high)).all())


def _is_exact_working(target: Array, item: LabeledValue, operands: OperandIndex) -> bool:
    """Return whether short, exact operands lead to a short `target`, such as an AIC of 635.2."""
    others = (result for result in operands.results if not result.range.overlaps(item.range))
    return (
        np.allclose(target, target.round(1), 1e-9, 0)
        and all(literal.numeral.step >= 0.1 for literal in item.steps[0].literals)
        and all(result.is_exact for result in others)
    )


def _to_array(value: Value) -> Array:
    return np.ravel(to_floats(value))


def _is_unrounded(item: LabeledValue) -> bool:
    """Return whether `item` is exactly the value of a calculation."""
    if not item.steps or not has_same_shape(item.steps[0].value, item.evaluation.value):
        return False
    computed, stated = _to_array(item.steps[0].value), _to_array(item.evaluation.value)
    is_equal = np.allclose(computed, stated, rtol=_EXACT_TOLERANCE, atol=0)
    return is_equal and len(item.steps[0].literals) > 1


def _get_margin(stated: Evaluation) -> float:
    """Return almost a unit in the last decimal of `stated`, and less for a whole number."""
    steps = [n.numeral.step for n in stated.literals if n.numeral.is_decimal]
    printed = find_printed_number(stated)
    if printed and (steps or printed.is_percent):
        return _DECIMAL_MARGIN * float(printed.step)
    if steps:
        return _DECIMAL_MARGIN * min(steps)
    return min(0.5, _INTEGER_MARGIN * get_max_magnitude(to_floats(stated.value)))
