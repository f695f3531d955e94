"""Compares two expressions that have symbols, by evaluating both at seeded points."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

from msgspec.structs import replace

from deckproof.claims.compare.antiderivatives import differentiate_tree, find_integration_variable
from deckproof.claims.compare.comparison import Comparison
from deckproof.claims.compare.evidence import explain_interpretations, gather_evidence
from deckproof.claims.compare.operands import OperandIndex
from deckproof.claims.compare.relations import satisfies_exactly, satisfies_relation
from deckproof.claims.compare.sampling import Domain, Point, find_integer_symbols, generate_points
from deckproof.claims.verdict import Evidence, Explanation, Outcome
from deckproof.expr.errors import EvaluationError, LimitExceededError
from deckproof.expr.evaluate import Evaluation, evaluate_tree
from deckproof.expr.formatting import format_value
from deckproof.expr.intervals import (
    Interval,
    find_printed_number,
    perturb_literal,
    propagate_uncertainty,
)
from deckproof.expr.numbers import is_infinite, to_rational
from deckproof.expr.scope import Binding, Scope
from deckproof.expr.symbols import find_free_symbols
from deckproof.expr.syntax.interpretations import Interpretation
from deckproof.expr.syntax.tokens import Relation
from deckproof.expr.syntax.tree import (
    Application,
    Call,
    Literal,
    Node,
    Operator,
    Series,
    get_variable_names,
    strip_negation,
    walk_tree,
)

_MIN_POINT_COUNT, _MAX_UNDEFINED_COUNT = 5, 4
# An identity in integers that fails at a smaller share of its points may have a condition.
_MIN_FAILURE_SHARE = 0.75
_INTEGRATION_CONSTANTS = frozenset(("C", "c", "C_1", "C_2"))
# Neither 0 nor 1, at which `Cx` would pass for a constant or for `x`.
_CONSTANT_VALUE = to_rational(1.319)
# Formulas made of these alone agree everywhere if they agree at a few random points.
_ANALYTIC_FUNCTIONS = frozenset(
    (Operator.ADD, Operator.NEGATE, Operator.MULTIPLY, Operator.CROSS, Operator.DIVIDE)
) | frozenset("exp sin cos tan cot sec csc sinh cosh tanh radians".split())
_ALTERNATIVE_NOTATIONS = frozenset(
    (
        Interpretation.COMMON_LOG,
        Interpretation.DEGREES,
        Interpretation.GROUPING,
        Interpretation.POWER_INSIDE,
        Interpretation.PRODUCT,
    )
)


class Identity(NamedTuple):
    """The claim that `left` and `right` are equal for all values of their symbols."""

    left: Node
    relation: Relation
    right: Node
    scope: Scope
    # The symbols that vary on each side.
    left_symbols: set[str]
    right_symbols: set[str]

    @property
    def symbols(self) -> list[str]:
        """The symbols that vary on either side."""
        return sorted(self.left_symbols | self.right_symbols)

    @property
    def trees(self) -> tuple[Node, Node]:
        """The left and the right side."""
        return self.left, self.right


class _Sample(NamedTuple):
    point: Point
    left: Evaluation
    right: Evaluation
    is_equal: bool


def make_identity(
    left: Node, relation: Relation, right: Node, scope: Scope, integration_variable: str = ""
) -> Identity:
    """Return the identity between `left` and `right`, or between antiderivatives' derivatives."""
    if variable := find_integration_variable(left, right) or integration_variable:
        if any(variable not in find_free_symbols(tree, scope) for tree in (left, right)):
            raise EvaluationError("the bounds or the variable of the integral are omitted")
        left, right = differentiate_tree(left, variable), differentiate_tree(right, variable)
    first, second = find_free_symbols(left, scope), find_free_symbols(right, scope)
    # A symbol that the question gives keeps its value, unless both sides have it.
    given = {name for name, binding in scope.bindings.items() if not binding.is_provisional}
    fixed = ((first ^ second) & given) - {variable}
    if variable and (constants := (first | second) & _INTEGRATION_CONSTANTS):
        scope = scope.add_bindings(dict.fromkeys(constants, Binding(_CONSTANT_VALUE)))
        fixed |= constants
    return Identity(left, relation, right, scope, first - fixed, second - fixed)


def compare_identity(
    identity: Identity, domain: Domain, operands: OperandIndex, *, is_asserted: bool
) -> Evidence:
    """Return the evidence on `identity` over `domain`. Only one that `is_asserted` can fail."""
    if not identity.symbols:
        return _compare_constants(identity, operands)
    samples = _collect_samples(identity, domain, stops_at_failure=not is_asserted)
    failures = [sample for sample in samples if not sample.is_equal]
    is_constant = all(_is_equal(sample.left, samples[0].left) for sample in samples)
    # A printed decimal may be a rounded constant, but not a function that stays near it.
    if not failures and (is_constant or not find_printed_number(samples[0].right)):
        return Evidence(Outcome.HOLDS)
    if not (is_asserted and failures):
        return Evidence.from_caveat("it does not hold everywhere")
    point, left, right, _ = failures[0]
    location = ", ".join(f"{name} = {format_value(value)}" for name, value in point.items())
    discrepancy = f"at {location} it is {format_value(left.value)}, not {format_value(right.value)}"
    computed = left.value if is_constant else None
    evidence = Evidence(Outcome.FAILS, computed, discrepancy, source=max(left.source, right.source))
    for interpretations in _find_other_notations(left, right):
        with suppress(EvaluationError):
            toggled = frozenset(interpretations)
            others = _collect_samples(identity, domain, toggled, stops_at_failure=True)
            if all(sample.is_equal for sample in others):
                return explain_interpretations(evidence, interpretations)
    if all(_overlaps_when_rounded(sample.left, sample.right) for sample in failures):
        explanation = Explanation("a coefficient in it is rounded", is_minor=True)
        return replace(evidence, explanation=explanation)
    if _is_partly_true(identity, samples):
        return evidence.add_caveat("it holds for some values and not for others")
    return evidence


def _is_partly_true(identity: Identity, samples: Sequence[_Sample]) -> bool:
    points = [sample.point for sample in samples if sample.is_equal]
    # A wrong formula can still be right at an integer, as x² and 2x are at 2.
    if any(all(coordinate.q > 1 for coordinate in point.values()) for point in points):
        return True
    is_often_right = len(samples) - len(points) < _MIN_FAILURE_SHARE * len(samples)
    return is_often_right and bool(find_integer_symbols(identity.trees))


def _compare_constants(identity: Identity, operands: OperandIndex) -> Evidence:
    scope = identity.scope
    left, right = (evaluate_tree(tree, scope, allow_infinite=True) for tree in identity.trees)
    values = [value for value in (left.number, right.number) if value is not None]
    if not any(map(is_infinite, values)):
        return gather_evidence(Comparison(left, identity.relation, right, operands))
    is_equal = len(values) == 2 and values[0] == values[1]
    return Evidence(Outcome.HOLDS if is_equal else Outcome.FAILS, left.value)


def _collect_samples(
    identity: Identity,
    domain: Domain,
    toggled: frozenset[str] = frozenset(),
    *,
    stops_at_failure: bool,
) -> list[_Sample]:
    """Evaluate `identity` at enough points, or raise if it has a value at too few."""
    is_analytic = not domain.is_universal and all(map(_is_analytic, walk_tree(*identity.trees)))
    must_be_defined = domain.is_universal or bool(domain.conditions)
    if is_analytic and not must_be_defined:
        domain = Domain()
    may_give_up = stops_at_failure and not must_be_defined
    is_approximate = identity.relation is not Relation.EQUAL
    samples: list[_Sample] = []
    cause = EvaluationError("there are too few points where both sides have a value")
    points = generate_points(identity.symbols, identity.trees, domain, identity.scope)
    for index, point in enumerate(points):
        sides, error = _evaluate_sides(identity, point, toggled, must_be_defined=must_be_defined)
        if error and not samples:
            cause = error
        match sides:
            case [_] if not is_analytic:
                raise EvaluationError("only one side has a value in part of the stated domain")
            case [left, right]:
                with suppress(EvaluationError):
                    is_equal = _is_equal(left, right, is_approximate=is_approximate)
                    samples.append(_Sample(point, left, right, is_equal))
                    if stops_at_failure and not is_equal:
                        return samples
        if is_analytic and len(samples) >= _MIN_POINT_COUNT:
            break
        if may_give_up and not samples and index >= _MAX_UNDEFINED_COUNT:
            break
    if len(samples) < _MIN_POINT_COUNT:
        raise cause
    return samples


def _evaluate_sides(
    identity: Identity, point: Point, toggled: frozenset[str], *, must_be_defined: bool
) -> tuple[list[Evaluation], EvaluationError | None]:
    """Return the sides that have a value at `point`, or none if it is to be skipped, and why."""
    sides, cause = [], None
    for tree in identity.trees:
        try:
            sides.append(evaluate_tree(tree, identity.scope, toggled, point))
        except EvaluationError as error:
            identity.scope.budget.raise_if_exhausted()
            if isinstance(error, LimitExceededError) or not must_be_defined:
                return [], error
            cause = error
    return sides, cause


def _is_analytic(node: Node) -> bool:
    match node:
        case Call(Operator.POWER, (base, exponent)):
            power = strip_negation(exponent)
            is_integer = isinstance(power, Literal) and isinstance(power.numeral.value, int)
            return is_integer or not get_variable_names(base)
        case Call(function):
            return function in _ANALYTIC_FUNCTIONS or not get_variable_names(node)
    return not isinstance(node, Series | Application)


def _is_equal(left: Evaluation, right: Evaluation, *, is_approximate: bool = False) -> bool:
    """Coefficients are exact, unless the identity `is_approximate`."""
    quantity, target = left.quantity, right.quantity
    value = quantity.convert_to(target.unit) if quantity and target else left.value
    if (printed := find_printed_number(right)) and printed.numeral.is_decimal:
        return satisfies_relation(value, Relation.EQUAL, right)
    if satisfies_exactly(value, Relation.EQUAL, right.value):
        return True
    return is_approximate and _overlaps_when_rounded(left, right)


def _overlaps_when_rounded(left: Evaluation, right: Evaluation) -> bool:
    """Return whether the sides agree if each decimal that only one of them has is rounded."""
    shared = {n.text for n in left.literals} & {n.text for n in right.literals}

    def get_ranges(side: Evaluation) -> list[Interval]:
        decimals = (n for n in side.literals if n.numeral.is_decimal and n.text not in shared)
        rounded = (literal for literal in decimals if len(literal.numeral.digits) > 1)
        return propagate_uncertainty(side, map(perturb_literal, rounded))

    return all(map(Interval.overlaps, get_ranges(left), get_ranges(right), strict=True))


def _find_other_notations(*sides: Evaluation) -> Iterator[tuple[str, ...]]:
    names = sorted(_ALTERNATIVE_NOTATIONS & set().union(*(s.open_interpretations for s in sides)))
    return (chosen for count in (1, 2) for chosen in combinations(names, count))
