"""Evaluates the algebraic nodes of a tree: numbers, symbols, calls and finite sums."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import ClassVar, cast

import numpy as np
from flint import arb, fmpq
from msgspec.structs import replace

from deckproof.expr.errors import MAX_DEPTH, EvaluationError, LimitExceededError, UnboundSymbolError
from deckproof.expr.library import CALLABLES, distributions, linear_algebra
from deckproof.expr.numbers import from_ratio, to_rational
from deckproof.expr.quantities import (
    Operand,
    Quantity,
    apply_to_quantities,
    attach_unit,
    get_magnitude,
)
from deckproof.expr.scope import Binding, BindingSource, Definition, Scope, SymbolKind
from deckproof.expr.syntax.interpretations import Interpretation
from deckproof.expr.syntax.numerals import parse_numeral
from deckproof.expr.syntax.tree import (
    CONSTANTS,
    INFINITY,
    AmbiguousNode,
    Application,
    Call,
    Constant,
    Indexed,
    Literal,
    Name,
    Node,
    Operator,
    Series,
    Unit,
    UnitNode,
    get_power_symbol,
    get_symbol,
    strip_negation,
    walk_tree,
)
from deckproof.expr.values import (
    Value,
    as_integer,
    as_vector,
    is_matrix,
    stack_values,
    to_cells,
    to_value,
)

MAX_TERM_COUNT = 10_000
# In steps of the budget: what a call into numpy costs, and how many cells cost one more.
_ARRAY_CALL_COST, CELLS_PER_STEP = 11, 50
# As the upper bound of a sum, these mean all the elements if they have no value.
_LENGTH_SYMBOLS = ("p", "d", "n", "N")
# A call into scipy.stats takes as long as many arithmetic operations.
_STEP_COSTS = {
    prefix + name: 100
    for name in distributions.DISTRIBUTION_FAMILIES
    for prefix in "dpq"
    if name != "norm"
}

# Replacement values: for a literal by its offset, and for a bound symbol by its name.
type Overrides = Mapping[int | str, Value]


class Evaluator:
    """Evaluates one tree, and records the literals, symbols and interpretations that it uses."""

    def __init__(
        self,
        scope: Scope,
        toggled: frozenset[str],
        variables: Mapping[str, Value],
        overrides: Overrides,
    ) -> None:
        self.scope, self.overrides = scope, overrides
        self.interpretations = scope.adopted_interpretations ^ toggled
        self.has_decimal_comma = scope.fixed_interpretations.get(
            Interpretation.DECIMAL_COMMA, Interpretation.DECIMAL_COMMA in toggled
        )
        # Global variables hold everywhere. Indices and parameters are hidden from definitions.
        self.global_variables = variables
        self.local_variables: Mapping[str, Operand] = {}
        self.open_interpretations: set[str] = set()
        self.literals: dict[int, Literal] = {}
        self.symbols: dict[str, None] = {}
        self.printed_units: list[Unit] = []
        self.source = BindingSource.STATED
        self.definition_depth = 0
        self.value_cache: dict[object, Operand] = {}

    def evaluate_node(self, node: Node) -> Operand:
        """Return the value of `node`, with its unit if it has one."""
        return self.HANDLERS[type(node)](self, node)

    def evaluate_value(self, node: Node) -> Value:
        """Return the value of `node`, which must be dimensionless."""
        operand = self.evaluate_node(node)
        return operand.convert_to(()) if isinstance(operand, Quantity) else operand

    def evaluate_with_variables(self, node: Node, variables: Mapping[str, Operand]) -> Operand:
        """Return the value of `node` with `variables` as its only local variables."""
        outer, self.local_variables = self.local_variables, variables
        try:
            return self.evaluate_node(node)
        finally:
            self.local_variables = outer

    def apply_function(self, name: str, arguments: Sequence[Operand]) -> Operand:
        """Return the library function or operator `name` applied to `arguments`."""
        for argument in arguments:
            if type(argument) is Quantity:
                return apply_to_quantities(name, arguments, self._apply_to_values)
        return self._apply_to_values(name, cast("Sequence[Value]", arguments))

    def _apply_to_values(self, name: str, arguments: Sequence[Value]) -> Value:
        if not (function := CALLABLES.get(name)):
            raise EvaluationError(f"there is no function `{name}`")
        cost = _STEP_COSTS.get(name, 1)
        for argument in arguments:
            if type(argument) is np.ndarray:
                cell_count = sum(getattr(item, "size", 1) for item in arguments)
                self.scope.budget.consume_steps(
                    _ARRAY_CALL_COST + cost * cell_count // CELLS_PER_STEP
                )
                # to_value rejects a result that is not finite.
                with np.errstate(all="ignore"):
                    return to_value(function(*arguments))
        self.scope.budget.consume_steps(cost)
        return to_value(function(*arguments))

    def _uses_interpretation(self, interpretation: str) -> bool:
        if interpretation in self.scope.fixed_interpretations:
            return self.scope.fixed_interpretations[interpretation]
        self.open_interpretations.add(interpretation)
        return interpretation in self.interpretations

    def _evaluate_literal(self, node: Literal) -> Value:
        if not self.definition_depth:
            if self.has_decimal_comma:
                node = replace(node, numeral=parse_numeral(node.text, True))
            self.literals[node.start] = node
            if node.start in self.overrides:
                return self.overrides[node.start]
        return from_ratio(node.numeral.ratio)

    def _evaluate_constant(self, node: Constant) -> Value:
        return to_rational(node.value)

    def _evaluate_unit_node(self, node: UnitNode) -> Operand:
        amount = self.evaluate_node(node.amount)
        self.printed_units.append(node.unit)
        if Interpretation.WITHOUT_UNITS in self.interpretations:
            return amount
        return attach_unit(amount, node.unit, is_informal=node.is_spelled_out)

    def _evaluate_ambiguous_node(self, node: AmbiguousNode) -> Operand:
        is_alternative = self._uses_interpretation(node.interpretation)
        return self.evaluate_node(node.alternative if is_alternative else node.default)

    def evaluate_call(self, node: Call) -> Operand:
        """Return the function of `node` applied to the values of all its arguments."""
        function, bindings = node.function, self.scope.bindings
        if function is Operator.POWER and bindings and (name := get_power_symbol(node)) in bindings:
            if self._resolve_symbol(get_symbol(node.arguments[0])) is None:
                return self._evaluate_binding(name, bindings[name])
        arguments = [self.HANDLERS[type(child)](self, child) for child in node.arguments]
        if function is Operator.VECTOR and len(arguments) == 1:
            # A row of one cell keeps its dimension, so that a column vector is a matrix.
            row = stack_values(get_magnitude(arguments[0]))
            return row if row.shape == (1,) else to_value(row)
        if function is Operator.ADD:
            arguments = _prepare_terms(node.arguments, arguments)
        return self.apply_function(function, arguments)

    def evaluate_name(self, node: Name) -> Operand:
        """Return the value of the variable, symbol or constant that `node` names."""
        name = node.symbol
        if (value := self._resolve_symbol(name)) is not None:
            return value
        if name in CONSTANTS and name not in self.scope.shadowed:
            stated = self.scope.approximations.get(name)
            if stated is not None and self._uses_interpretation(Interpretation.STATED_CONSTANT):
                return stated
            if name == "e":
                return arb.const_e()
            is_short = stated is None and self._uses_interpretation(Interpretation.SHORT_PI)
            return to_rational(3.14) if is_short else arb.pi()
        if name.isupper() and 1 < len(name) <= 3:
            factors = [self._resolve_symbol(letter) for letter in name]
            if all(factor is not None for factor in factors):
                self.source = BindingSource.AMBIGUOUS  # AB may also be a length
                return self.apply_function(Operator.PRODUCT, cast("list[Operand]", factors))
        raise EvaluationError("it is infinite") if name == INFINITY else UnboundSymbolError(name)

    def _resolve_symbol(self, name: str) -> Operand | None:
        if name in self.local_variables:
            return self.local_variables[name]
        if name in self.global_variables:
            return self.global_variables[name]
        if binding := self.scope.bindings.get(name):
            return self._evaluate_binding(name, binding)
        if definition := self.scope.get_definition(name):
            if name not in self.value_cache:
                self.value_cache[name] = self._evaluate_definition(name, definition, [])
            return self.value_cache[name]
        if table := self.scope.tables.get(name):
            self.symbols[name] = None
            return to_value(table.values.squeeze())
        return None

    def _evaluate_binding(self, name: str, binding: Binding) -> Operand:
        self.symbols[name] = None
        self.source = max(self.source, binding.source)
        value = self.overrides.get(name, get_magnitude(binding.value))
        if binding.alternative and self._uses_interpretation(binding.alternative[0]):
            value = binding.alternative[1]
        if not isinstance(binding.value, Quantity):
            return value
        self.printed_units.append(binding.value.unit)
        if Interpretation.WITHOUT_UNITS in self.interpretations:
            return value
        return replace(binding.value, value=value)

    def _evaluate_definition(
        self, name: str, definition: Definition, arguments: Sequence[Operand]
    ) -> Operand:
        if self.definition_depth > MAX_DEPTH:
            raise EvaluationError(f"the definition of `{name}` refers to itself")
        if len(arguments) != len(definition.parameters):
            raise EvaluationError(f"`{name}` takes {len(definition.parameters)} arguments")
        self.scope.budget.consume_steps(1)
        self.symbols[name] = None
        self.source = max(self.source, definition.source)
        depth_increment = 0 if definition.is_printed else 1
        self.definition_depth += depth_increment
        try:
            variables = dict(zip(definition.parameters, arguments, strict=True))
            return self.evaluate_with_variables(definition.tree, variables)
        finally:
            self.definition_depth -= depth_increment

    def _resolve_full_name(self, full_name: Name | None) -> Operand | None:
        """Return the value of `x_i` or `P(A)` as one symbol, unless `i` is a local variable."""
        if not full_name or any(name in full_name.symbol[1:] for name in self.local_variables):
            return None
        return self._resolve_symbol(full_name.symbol)

    def _evaluate_indexed(self, node: Indexed) -> Operand:
        if (value := self._resolve_full_name(node.full_name)) is not None:
            return value
        if not (indices := self._evaluate_indices(node)):
            if node.full_name:
                return self.evaluate_name(node.full_name)
            raise EvaluationError("the subscript is not a whole number")
        base, scope = node.base.symbol if isinstance(node.base, Name) else "", self.scope
        element_name = f"{base}_{','.join(map(str, indices))}"
        if base and (value := self._resolve_symbol(element_name)) is not None:
            return value
        if not (base in scope.bindings or scope.get_definition(base) or base in scope.tables):
            if sequence := scope.get_definition(base, SymbolKind.SEQUENCE):
                return self._evaluate_definition(base, sequence, [*map(fmpq, indices)])
            if node.full_name and base and self._resolve_symbol(base) is None:
                raise UnboundSymbolError(node.full_name.symbol)
        operand = self.evaluate_node(node.base)
        array = get_magnitude(operand)
        if len(indices) == 1 and 10 < indices[0] < 100 and is_matrix(array):
            indices = [*divmod(indices[0], 10)]  # A_{12}
        element = to_value(linear_algebra.get_element(array, *indices))
        return replace(operand, value=element) if isinstance(operand, Quantity) else element

    def _evaluate_indices(self, node: Indexed) -> list[int]:
        try:
            return [as_integer(self.evaluate_value(index)) for index in node.indices]
        except LimitExceededError:
            raise
        except EvaluationError:
            return []

    def _evaluate_application(self, node: Application) -> Operand:
        if (value := self._resolve_full_name(node.full_name)) is not None:
            return value
        head, arguments = node.head.symbol if isinstance(node.head, Name) else "", node.arguments
        if function := self.scope.get_definition(head, SymbolKind.FUNCTION):
            return self._evaluate_definition(head, function, [*map(self.evaluate_node, arguments)])
        if len(arguments) > 1 or not isinstance(arguments[0], Call):
            # P(3) may be a function or a product, and C(5, 2) a count or a point.
            self.source = BindingSource.AMBIGUOUS
        if head == "C" and len(arguments) == 2 and head not in self.scope.bindings:
            return self.evaluate_call(Call("binom", arguments))
        factor = arguments[0] if len(arguments) == 1 else Call(Operator.VECTOR, arguments)
        return self.evaluate_call(Call(Operator.MULTIPLY, (node.head, factor)))

    def evaluate_finite_series(self, node: Series) -> Operand:
        """Return the sum or product `node`. Without bounds it runs over a vector's elements."""
        elements = list(_find_elements(node.term))
        if node.index is None and not elements:
            cells = to_cells(as_vector(self.evaluate_value(node.term)))
            return self.apply_function(node.function, cells)
        if not isinstance(index := node.index or elements[0].indices[0], Name):
            raise EvaluationError("the sum has no index")
        first = as_integer(self.evaluate_value(node.first)) if node.first else 1
        bound = get_symbol(node.last)
        if node.last is None or (bound in _LENGTH_SYMBOLS and self._resolve_symbol(bound) is None):
            indexed = (item for item in elements if get_symbol(item.indices[0]) == index.symbol)
            last = self._count_elements(next(indexed, None))
        else:
            last = as_integer(self.evaluate_value(node.last))
        if last - first >= MAX_TERM_COUNT:
            raise LimitExceededError(f"a sum has more than {MAX_TERM_COUNT:,} terms")
        self.scope.budget.consume_steps(max(last - first, 0))
        terms = [
            self.evaluate_with_variables(node.term, {**self.local_variables, index.symbol: fmpq(k)})
            for k in range(first, last + 1)
        ]
        return self.apply_function(node.function, terms)

    def _count_elements(self, element: Indexed | None) -> int:
        if element and isinstance(vector := self.evaluate_value(element.base), np.ndarray):
            return len(as_vector(vector))
        raise EvaluationError("the number of terms in the sum is not stated")

    HANDLERS: ClassVar[Mapping[type, Callable[..., Operand]]] = {
        Literal: _evaluate_literal,
        Constant: _evaluate_constant,
        Name: evaluate_name,
        Call: evaluate_call,
        Indexed: _evaluate_indexed,
        Application: _evaluate_application,
        UnitNode: _evaluate_unit_node,
        AmbiguousNode: _evaluate_ambiguous_node,
    }


def _prepare_terms(terms: Sequence[Node], values: list[Operand]) -> list[Operand]:
    """Return the `values` of `terms` as they are to be added, or raise if they cannot be."""
    for term in terms:
        # A number may be added to a named list of data, but not to a written vector.
        if type(term) is Call and term.function is Operator.VECTOR:
            if not all(isinstance(get_magnitude(value), np.ndarray) for value in values):
                raise EvaluationError("a number cannot be added to a vector or a matrix")
            break
    if Quantity not in map(type, values):
        return values
    # A bare term takes the unit of the others, but the 25% of `$80 − 25%` is a pure ratio.
    return [
        attach_unit(value, (), is_informal=True) if _is_percentage_term(term) else value
        for term, value in zip(terms, values, strict=True)
    ]


def _is_percentage_term(term: Node) -> bool:
    node = strip_negation(term)
    return isinstance(node, AmbiguousNode) and node.interpretation == Interpretation.MARKUP


def _find_elements(term: Node) -> Iterator[Indexed]:
    nodes = walk_tree(term)
    return (node for node in nodes if isinstance(node, Indexed) and len(node.indices) == 1)
