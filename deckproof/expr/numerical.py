"""Evaluates the nodes that need a numerical method: integrals, derivatives, limits and series."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import ClassVar

from flint import arb, ctx

from deckproof.expr.errors import EvaluationError
from deckproof.expr.library import calculus, integration
from deckproof.expr.numbers import ZERO, Number, is_infinite
from deckproof.expr.quantities import Operand, Quantity
from deckproof.expr.scope import BindingSource
from deckproof.expr.selection import SelectionEvaluator
from deckproof.expr.syntax.tree import (
    INFINITY,
    Call,
    Derivative,
    EvaluationAtBounds,
    Integral,
    Limit,
    Name,
    Node,
    Operator,
    Series,
    get_symbol,
    get_variable_names,
    walk_tree,
)
from deckproof.expr.values import as_integer, as_number

# Enough for a difference that vanishes like the sixth power of 1e-80.
_LIMIT_PRECISION_BITS = 1_700


class NumericalEvaluator(SelectionEvaluator):
    """An `Evaluator` for every kind of node."""

    def evaluate_extended_real(self, node: Node) -> Operand:
        """Return the value of `node`, which may be infinite."""
        match node:
            case Limit():
                return self._evaluate_limit(node)
            case Call(Operator.NEGATE, (inner,)) if _may_be_infinite(inner):
                return -self._evaluate_bound(inner)
        name = get_symbol(node)
        return arb.pos_inf() if name == INFINITY else self.evaluate_node(node)

    def _evaluate_bound(self, node: Node) -> Number:
        return _as_pure_number(self.evaluate_extended_real(node))

    def _make_function(self, variable: str, body: Node) -> calculus.RealFunction:
        outer_variables = self.local_variables

        def evaluate_body(point: Number) -> Number:
            self.scope.budget.consume_steps(1)
            try:
                value = self.evaluate_with_variables(body, {**outer_variables, variable: point})
            except ZeroDivisionError:
                raise EvaluationError("it divides by zero") from None
            return _as_pure_number(value)

        return evaluate_body

    @contextmanager
    def _use_limit_precision(self) -> Iterator[None]:
        outer_cache, self.value_cache = self.value_cache, {}
        try:
            with ctx.workprec(_LIMIT_PRECISION_BITS):
                yield
        finally:
            self.value_cache = outer_cache

    def _evaluate_series(self, node: Series) -> Operand:
        is_infinite_sum = get_symbol(node.last) == INFINITY and node.function == Operator.ADD
        if not (node.index and node.first and is_infinite_sum):
            return self.evaluate_finite_series(node)
        # Letters count too, since `x_i` and `AB` contain variables.
        names = {part for n in walk_tree(node) for part in (get_symbol(n), *get_symbol(n))}
        # An inner series is evaluated once for each value of the outer indices that it uses.
        key = id(node), *(str(self.local_variables.get(name)) for name in sorted(names))
        if key not in self.value_cache:
            term = self._make_function(node.index.symbol, node.term)
            first = as_integer(self.evaluate_value(node.first))
            self.value_cache[key] = calculus.estimate_infinite_sum(term, first)
        return self.value_cache[key]

    def _evaluate_integral(self, node: Integral) -> Operand:
        if not node.bounds:
            raise EvaluationError("an antiderivative has no single value")
        low, high = map(self._evaluate_bound, node.bounds)
        integrand = self._make_function(node.variable, node.body)
        if (estimate := integration.estimate_integral(integrand, low, high)) is not None:
            return estimate
        # Far from the origin, the inner integral of a double integral really is zero.
        if self.local_variables or not get_variable_names(node.body):
            return ZERO
        raise EvaluationError("the integrand is zero at every sample, and may have a narrow peak")

    def _evaluate_derivative(self, node: Derivative) -> Operand:
        name = node.variable
        if name not in self.local_variables and name not in self.global_variables:
            self.source = BindingSource.AMBIGUOUS  # its value may be meant for a later step
        point = as_number(self.evaluate_value(Name(name, 0, 0)))
        return calculus.estimate_derivative(self._make_function(name, node.body), point, node.order)

    def _evaluate_limit(self, node: Limit) -> Operand:
        body = node.body
        if isinstance(body, Integral) and node.variable not in get_variable_names(body.body):
            # An improper integral, written as a limit.
            bound = {node.variable: self._evaluate_bound(node.bounds[0])}
            return self.evaluate_with_variables(body, {**self.local_variables, **bound})
        with self._use_limit_precision():
            function = self._make_function(node.variable, body)
            point = self._evaluate_bound(node.bounds[0])
            return calculus.estimate_limit(function, point, node.side)

    def _evaluate_finite_limit(self, node: Limit) -> Operand:
        if is_infinite(limit := _as_pure_number(self._evaluate_limit(node))):
            raise EvaluationError("the limit is infinite")
        return limit

    def _evaluate_at_bounds(self, node: EvaluationAtBounds) -> Operand:
        function, values = self._make_function(node.variable, node.body), []
        for bound, side in zip(reversed(node.bounds), (-1, 1), strict=False):
            try:
                values.append(function(as_number(self.evaluate_value(bound))))
            except EvaluationError:
                limit = Limit(node.variable, node.body, (bound,), side)
                values.append(as_number(self.evaluate_value(limit)))
        return values[0] - values[1] if values[1:] else values[0]

    HANDLERS: ClassVar[Mapping[type, Callable[..., Operand]]] = {
        **SelectionEvaluator.HANDLERS,
        Series: _evaluate_series,
        Integral: _evaluate_integral,
        Derivative: _evaluate_derivative,
        Limit: _evaluate_finite_limit,
        EvaluationAtBounds: _evaluate_at_bounds,
    }


def _may_be_infinite(node: Node) -> bool:
    return isinstance(node, Name | Limit)


def _as_pure_number(operand: Operand) -> Number:
    return as_number(operand.convert_to(()) if isinstance(operand, Quantity) else operand)
