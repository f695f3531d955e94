"""The equations with unknowns on a card, and the values that its answers give those unknowns."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise, product
from typing import NamedTuple

from flint import fmpq

from deckproof.claims.bind.assignments import get_rounding_uncertainty
from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.bind.scopes import Statement
from deckproof.claims.compare.comparison import Comparison
from deckproof.claims.compare.conversion import has_convertible_pair
from deckproof.claims.compare.operands import EXACT_OPERANDS
from deckproof.claims.compare.relations import satisfies_exactly
from deckproof.claims.compare.roots import find_solution_near
from deckproof.claims.extract.chains import Chain
from deckproof.claims.extract.field_text import TextRange
from deckproof.claims.log import ClaimLog
from deckproof.expr.errors import EvaluationError
from deckproof.expr.evaluate import Evaluation, evaluate_tree
from deckproof.expr.intervals import find_printed_number, perturb_symbols, propagate_uncertainty
from deckproof.expr.numbers import (
    HALF,
    ZERO,
    Number,
    absolute,
    compare_numbers,
    may_be_within,
    to_rational,
)
from deckproof.expr.quantities import Quantity, get_magnitude
from deckproof.expr.scope import Binding, BindingSource
from deckproof.expr.symbols import find_free_symbols
from deckproof.expr.syntax.interpretations import DEGREE, Interpretation
from deckproof.expr.syntax.tokens import EQUALITIES, Relation
from deckproof.expr.syntax.tree import (
    Application,
    Call,
    Node,
    Operator,
    UnitNode,
    get_symbol,
    make_call,
    walk_tree,
)
from deckproof.expr.values import as_float, as_number, to_cells

# Evenly spaced. Each further unknown has them scaled by one more `_PROBE_SPREAD`.
_PROBE_COORDINATES, _PROBE_SPREAD = (1.37, 2.48, 3.59), 1 / 7
_PROBE_TOLERANCE = 1e-9
# Newton's method reaches the outermost roots of a polynomial from far away.
_SEARCH_STARTS = 0.29, 2.48, -1.37, 97.3, -97.3
# A whole number with more significant digits may be a rounded root.
_MAX_EXACT_DIGIT_COUNT = 3
# The relative error that is allowed in a root that is printed as a whole number.
_INTEGER_TOLERANCE = fmpq(1, 500)


class Root(NamedTuple):
    """A value that an answer gives to `symbol`."""

    # The index of `statement` on the card.
    order: int
    statement: Statement
    symbol: str
    # Its first side that is a number, and the index of that side.
    evaluation: Evaluation
    side_index: int
    # Two, if it has a ±.
    bindings: list[Binding]

    @property
    def key(self) -> tuple[int, str]:
        """Its identity among the roots of the card."""
        return self.order, self.symbol

    @property
    def chain(self) -> Chain:
        """The chain that states it."""
        return self.statement.chain

    @property
    def range(self) -> TextRange:
        """The range of the value."""
        return self.chain.get_side_range(self.side_index)

    @property
    def claim_range(self) -> TextRange:
        """The range of the link that states the value."""
        return self.chain.get_range(max(0, self.side_index - 1), max(1, self.side_index))


class Equation(NamedTuple):
    """A link with free `symbols`: an equation, or a condition such as `x > 0`."""

    order: int
    statement: Statement
    range: TextRange
    left: Node
    relation: Relation
    right: Node
    symbols: set[str]
    # Its symbols, except those that the question gives.
    unknowns: set[str]

    @property
    def chain(self) -> Chain:
        """The chain that contains it."""
        return self.statement.chain

    def evaluate_residual(self, values: Mapping[str, Binding]) -> Evaluation:
        """Return the left side minus the right side, with `values` for its unknowns."""
        difference = make_call(Operator.ADD, self.left, make_call(Operator.NEGATE, self.right))
        return evaluate_tree(difference, self.statement.scope.add_bindings(values))

    def has_other_unit(self, root: Root) -> bool:
        """Return whether `root` is in another unit than the equation uses for its dimension."""
        nodes = walk_tree(self.left, self.right)
        names = {name for node in nodes if isinstance(node, UnitNode) for name, _ in node.unit}
        pairs = product(root.evaluation.unit_names - names, names)
        return any(has_convertible_pair({*pair}) for pair in pairs)

    def is_ambiguous_at(self, values: Mapping[str, Binding]) -> bool:
        """Return whether a symbol in it, other than those in `values`, has several meanings."""
        with suppress(EvaluationError):
            return self.evaluate_residual(values).source is BindingSource.AMBIGUOUS
        return True

    def is_exact_at(self, values: Mapping[str, Binding]) -> bool:
        """Return whether the residual is zero at `values`."""
        with suppress(EvaluationError):
            cells = to_cells(self.evaluate_residual(values).value)
            return all(compare_numbers(cell, ZERO) == 0 for cell in cells)
        return False

    def is_satisfied_by(self, values: Mapping[str, Binding]) -> bool:
        """Return whether it holds at `values`, or somewhere within their rounding."""
        scope = self.statement.scope.add_bindings(values)
        with suppress(EvaluationError):
            left, right = evaluate_tree(self.left, scope), evaluate_tree(self.right, scope)
            if self.relation not in EQUALITIES:
                return satisfies_exactly(left.value, self.relation, right.value)
            # A printed decimal on the right may be rounded. A whole number is exact.
            if right.has_decimals and find_printed_number(right):
                if Comparison(left, self.relation, right, EXACT_OPERANDS).is_satisfied():
                    return True
            residual = self.evaluate_residual(values)
            ranges = propagate_uncertainty(residual, perturb_symbols(residual))
            return all(low < 0 < high for low, high in ranges) or self.is_exact_at(values)
        return False

    def probe_residuals(self) -> list[float]:
        """Return the residual at three evenly spaced points."""
        scales = {name: 1 + i * _PROBE_SPREAD for i, name in enumerate(sorted(self.unknowns))}
        points = (
            {name: Binding(to_rational(coordinate * scale)) for name, scale in scales.items()}
            for coordinate in _PROBE_COORDINATES
        )
        return [as_float(self.evaluate_residual(point).value) for point in points]

    def is_equivalent_to_any(self, others: Sequence[Equation]) -> bool:
        """Return whether it is linear, with one solution, or a multiple of one of `others`."""
        with suppress(EvaluationError):
            first, second, third = residuals = self.probe_residuals()
            if math.isclose(second - first, third - second, rel_tol=_PROBE_TOLERANCE):
                return True
            comparable = (other for other in others if other.unknowns == self.unknowns)
            return any(_is_proportional(residuals, other.probe_residuals()) for other in comparable)
        return False


def _is_proportional(first: Sequence[float], second: Sequence[float]) -> bool:
    pairs = zip(first, second, strict=True)
    return all(
        math.isclose(x * second[0], first[0] * y, rel_tol=_PROBE_TOLERANCE) for x, y in pairs
    )


def get_unknowns(system: Sequence[Equation]) -> set[str]:
    """Return the unknowns of all the equations in `system`."""
    return {name for equation in system for name in equation.unknowns}


def find_roots(statements: Sequence[Statement]) -> Iterator[Root]:
    """Yield each `x = value` and `value = x` in the answers among `statements`."""
    for order, statement in enumerate(statements):
        chain, last_index = statement.chain, statement.chain.last_equal_index
        if not (chain.field.is_answer and last_index):
            continue
        is_reversed = last_index == 1 and not chain.sides[0].has_names
        head = chain.sides[1 if is_reversed else 0].tree
        for index in [0] if is_reversed else range(1, last_index + 1):
            if head and (value := statement.values[index]) and not value.symbols:
                for name, evaluation, bindings in _bind_symbols(statement, head, value):
                    yield Root(order, statement, name, evaluation, index, bindings)
                break


def _bind_symbols(
    statement: Statement, head: Node, whole: Evaluation
) -> Iterator[tuple[str, Evaluation, list[Binding]]]:
    """Yield each symbol that `head = whole` assigns in `statement`, its value and its bindings."""
    for name, tree in _pair_symbols(head, whole.tree):
        if tree is whole.tree:
            value, final = whole, statement.values[statement.chain.last_equal_index] or whole
        else:
            value = final = evaluate_tree(tree, whole.scope)
        cells = to_cells(value.value)
        has_plus_minus = Interpretation.UPPER_FIRST in value.open_interpretations
        if len(cells) != (2 if has_plus_minus else 1) or statement.scope.get_definition(name):
            continue
        # An equation omits the unit of its unknown, except that of an angle.
        is_angle = value.quantity and value.quantity.unit == DEGREE and not has_plus_minus
        operands = [value.operand] if is_angle else cells
        uncertainty = _get_root_uncertainty(final, value)
        yield name, value, [Binding(operand, uncertainty=uncertainty) for operand in operands]


def _pair_symbols(head: Node, value: Node) -> Iterator[tuple[str, Node]]:
    """Yield each symbol that `head = value` assigns, as in `x = 6` or `(x, y) = (6, 4)`."""
    match head, value:
        case Call(Operator.VECTOR, heads), Call(Operator.VECTOR, items) if len(heads) == len(items):
            for pair in zip(heads, items, strict=True):
                yield from _pair_symbols(*pair)
        case _ if get_symbol(head) and not isinstance(head, Application):
            yield get_symbol(head), value


def _get_root_uncertainty(final: Evaluation, first: Evaluation) -> Number:
    """Return the rounding of a root, whose `first` and `final` values may be the same side."""
    is_rounded = first is final or first.has_decimals
    if not (is_rounded and (printed := find_printed_number(final))):
        return get_rounding_uncertainty(first)
    numeral = printed.numeral
    is_exact = not numeral.is_decimal and numeral.significant_count <= _MAX_EXACT_DIGIT_COUNT
    return ZERO if is_exact else printed.step * HALF


def find_equations(card: BoundCard, log: ClaimLog) -> Iterator[Equation]:
    """Yield each link of `card` that has free symbols, is not yet checked, and is no assignment."""
    for order, statement in enumerate(card.statements):
        for index in range(len(statement.chain.relations)):
            with suppress(EvaluationError):
                equation = _make_equation(order, statement, index)
                if equation and not log.is_checked(equation.range):
                    yield equation


def _make_equation(order: int, statement: Statement, index: int) -> Equation | None:
    chain, scope = statement.chain, statement.scope
    first, second = chain.get_link_sides(index)
    left, relation, right = first.tree, chain.relations[index], second.tree
    if not (left and right and (first.has_names or second.has_names)):
        return None
    left_symbols, right_symbols = find_free_symbols(left, scope), find_free_symbols(right, scope)
    is_named = get_symbol(left) or any(_pair_symbols(left, right))
    is_assignment = (is_named and not right_symbols) or (get_symbol(right) and not left_symbols)
    if not (symbols := left_symbols | right_symbols) or (is_assignment and relation in EQUALITIES):
        return None
    unknowns = {name for name in symbols if not _is_given(scope.bindings.get(name))}
    text_range = chain.get_range(index, index + 1)
    return Equation(order, statement, text_range, left, relation, right, symbols, unknowns)


def _is_given(binding: Binding | None) -> bool:
    if binding is None:
        return False
    return not binding.is_provisional and binding.source is not BindingSource.AMBIGUOUS


def solve_near(
    system: Sequence[Equation], start: Mapping[str, Binding]
) -> dict[str, Number] | None:
    """Return the solution of `system` that is reached from `start`, in the units of `start`."""

    def get_residuals(point: list[float]) -> list[float]:
        values = {}
        for (name, binding), x in zip(start.items(), map(to_rational, point), strict=True):
            is_angle = isinstance(binding.value, Quantity)
            values[name] = Binding(Quantity(x, DEGREE) if is_angle else x)
        return [as_float(equation.evaluate_residual(values).value) for equation in system]

    with suppress(EvaluationError):
        point = [as_float(get_magnitude(binding.value)) for binding in start.values()]
        if solution := find_solution_near(get_residuals, point):
            return dict(zip(start, solution, strict=True))
    return None


def find_other_roots(
    equation: Equation, symbol: str, stated: Sequence[Binding]
) -> Iterator[Number]:
    """Yield the solutions of `equation` for `symbol` that are found and are not among `stated`."""
    values = [as_number(get_magnitude(binding.value)) for binding in stated]
    midpoints = ((a + b) / 2 for a, b in pairwise(values))
    for start in (*(-value for value in values), *midpoints, *map(to_rational, _SEARCH_STARTS)):
        solution = solve_near([equation], {symbol: Binding(start)})
        if solution and not any(_matches_root(solution[symbol], binding) for binding in stated):
            yield solution[symbol]


def is_solution(
    system: Sequence[Equation], values: Mapping[str, Binding], unknowns: Collection[str]
) -> bool:
    """Return whether `values` satisfy `system`, up to the rounding of those of `unknowns`."""
    if not all(link.is_satisfied_by(values) for link in system):
        return False
    equations = [link for link in system if link.relation in EQUALITIES]
    if len(equations) != len(unknowns) or all(link.is_exact_at(values) for link in equations):
        return True
    # A residual that rounding can make zero is not enough: it also changes sign at a pole.
    solution = solve_near(equations, {name: values[name] for name in unknowns})
    return solution is not None and all(
        _matches_root(x, values[name]) for name, x in solution.items()
    )


def _matches_root(solution: Number, stated: Binding) -> bool:
    margin = stated.uncertainty or absolute(solution) * _INTEGER_TOLERANCE
    return may_be_within(solution, as_number(get_magnitude(stated.value)), margin)


def find_system(symbol: str, links: Sequence[Equation]) -> list[Equation]:
    """Return those of `links` that constrain `symbol`, directly or through other unknowns."""
    names = {symbol}
    system: list[Equation] = []
    while len(connected := [link for link in links if link.unknowns & names]) > len(system):
        system = connected
        names |= get_unknowns(system)
    return system
