"""Decides whether a relation holds as it is printed. Nothing else can prove a comparison."""

from collections.abc import Iterator
from contextlib import suppress

from flint import fmpq

from deckproof.expr.errors import EvaluationError
from deckproof.expr.evaluate import Evaluation, evaluate_tree
from deckproof.expr.intervals import (
    Interval,
    find_printed_number,
    get_printed_interval,
    propagate_uncertainty,
)
from deckproof.expr.library.conditions import SIGN_TESTS
from deckproof.expr.numbers import (
    IMPRECISE_MESSAGE,
    ONE,
    Number,
    absolute,
    compare_numbers,
    from_ratio,
    get_sign,
)
from deckproof.expr.syntax.interpretations import Interpretation
from deckproof.expr.syntax.tokens import EQUALITIES, Relation
from deckproof.expr.syntax.tree import AmbiguousNode, Call, Literal, Node, Operator, walk_tree
from deckproof.expr.values import Value, as_number, has_same_shape, to_cells

_LIST_OPERATORS = Operator.VECTOR, Operator.TRANSPOSE, Operator.NEGATE, Operator.PARTS_PER
# For an estimate that has no decimals to show its precision, as in π ≈ 22/7.
_ESTIMATE_TOLERANCE = fmpq(1, 50)
_MAX_SUBEXPRESSION_COUNT = 60


def satisfies_exactly(left: Value, relation: Relation, right: Value) -> bool:
    """Return whether `relation` holds between the values, with no allowance for rounding."""
    if not has_same_shape(left, right):
        raise EvaluationError("the shapes do not match")
    pairs = [*zip(to_cells(left), to_cells(right), strict=True)]
    signs = [compare_numbers(*pair) for pair in pairs]
    # Overlapping error bounds are evidence for an equality, but do not refute `<`.
    if not SIGN_TESTS[relation](0, 0) and not any(signs) and not all(a == b for a, b in pairs):
        raise EvaluationError(IMPRECISE_MESSAGE)
    quantifier = any if relation is Relation.NOT_EQUAL else all
    return quantifier(SIGN_TESTS[relation](sign, 0) for sign in signs)


def satisfies_relation(
    value: Value, relation: Relation, result: Evaluation, calculation: Evaluation | None = None
) -> bool:
    """Return whether `relation` holds from `value`, which `calculation` gives, to `result`."""
    if relation not in EQUALITIES:
        return satisfies_exactly(value, relation, result.value)
    if not has_same_shape(value, result.value):
        raise EvaluationError("the shapes do not match")
    # The error bound of `value` may cover a wrong last digit, which only the interval rejects.
    if result.has_decimals and (printed := find_printed_number(result)):
        return printed.get_interval(relation).contains(as_number(value))
    with suppress(EvaluationError):
        if satisfies_exactly(value, relation, result.value):
            return True
    intervals = _get_result_intervals(result, relation, calculation)
    return all(map(Interval.contains, intervals, to_cells(value), strict=True))


def _get_result_intervals(
    result: Evaluation, relation: Relation, calculation: Evaluation | None
) -> list[Interval]:
    """Return the values that each cell of `result` stands for."""
    if printed := find_printed_number(result):
        return [printed.get_interval(relation)]
    rounded = result.literals
    if not _is_list_of_numbers(result):
        if relation is Relation.APPROXIMATELY_EQUAL and not result.has_decimals:
            cells = to_cells(result.value)
            return [
                Interval.from_radius(cell, absolute(cell) * _ESTIMATE_TOLERANCE) for cell in cells
            ]
        result, rounded = _undo_step_rounding(result, calculation)
    perturbations = ((n.start, *get_printed_interval(n.numeral, relation)) for n in rounded)
    return propagate_uncertainty(result, perturbations)


def _is_list_of_numbers(result: Evaluation) -> bool:
    if result.number is not None:
        return False
    calls = (node for node in walk_tree(result.tree) if isinstance(node, Call))
    return all(call.function in _LIST_OPERATORS for call in calls)


def _undo_step_rounding(
    step: Evaluation, calculation: Evaluation | None
) -> tuple[Evaluation, list[Literal]]:
    """Undo the rounding in `200 × 0.9512`, the `step` after the `calculation` `200 e^{-0.05}`.

    A new number is replaced by the part of the calculation that rounds to it. If exactly one long
    decimal is left, it is returned as well, since the equation then determines its value.
    """
    old_numbers = {n.numeral.ratio for n in calculation.literals} if calculation else set()
    new = [n for n in step.literals if n.numeral.ratio not in old_numbers and len(n.text) > 1]
    parts = [*_evaluate_subexpressions(calculation)] if calculation and new else []
    overrides: dict[int | str, Value] = {}
    for literal in new:
        if matches := [*filter(get_printed_interval(literal.numeral).may_contain, parts)]:
            printed = from_ratio(literal.numeral.ratio)
            overrides[literal.start] = min(matches, key=lambda part: absolute(part - printed))
    long = (n for n in new if n.numeral.is_decimal and len(n.numeral.digits) > 2)
    unmatched = [n for n in long if n.start not in overrides]
    return step.override(overrides), unmatched if len(unmatched) == 1 else []


def _evaluate_subexpressions(calculation: Evaluation) -> Iterator[Number]:
    """Yield the magnitude of each part of `calculation`, as it is and as a percentage."""
    inputs = calculation.scope, calculation.toggled, calculation.variables, calculation.overrides
    for node in walk_tree(calculation.tree)[:_MAX_SUBEXPRESSION_COUNT]:
        with suppress(EvaluationError):
            value = evaluate_tree(node, *inputs).number
            if value is not None and get_sign(value):
                yield from (absolute(value), 100 * absolute(value))


def apply_percentage_rule(calculation: Evaluation, result: Evaluation) -> Evaluation:
    """Return `calculation` with its factor 100 read as 100%, as in `3/20 × 100 = 15%`."""
    if Interpretation.PERCENT_AS_UNIT not in result.open_interpretations:
        return calculation
    factors = [*_find_factors(calculation.tree, 1)]
    hundreds = [n for n, power in factors if power > 0 and type(n) is Literal and n.text == "100"]
    if not hundreds or len(factors) < 2:
        return calculation
    # The other factors must be a pure ratio: 20% × 100 is 2000%.
    percent_power = sum(power for node, power in factors if _contains_percent(node))
    printed = find_printed_number(result)
    if percent_power or not (printed and printed.is_percent):
        return calculation
    return calculation.override({hundreds[-1].start: ONE})


def _find_factors(node: Node, power: int) -> Iterator[tuple[Node, int]]:
    match node:
        case Call(Operator.MULTIPLY | Operator.CROSS | Operator.DIVIDE as operator, (left, right)):
            yield from _find_factors(left, power)
            yield from _find_factors(right, -power if operator is Operator.DIVIDE else power)
        case Call(Operator.NEGATE, (inner,)) | AmbiguousNode(Interpretation.GROUPING, inner):
            yield from _find_factors(inner, power)
        case _:
            yield node, power


def _contains_percent(node: Node) -> bool:
    return any(
        isinstance(inner, AmbiguousNode) and inner.interpretation == Interpretation.PERCENT_AS_UNIT
        for inner in walk_tree(node)
    )
