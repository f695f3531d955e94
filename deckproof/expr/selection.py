"""Evaluates the nodes that choose among values: `and`, `or`, `if` and slices."""

from collections.abc import Callable, Mapping
from typing import ClassVar

import numpy as np
from msgspec.structs import replace

from deckproof.expr.conditions import is_condition
from deckproof.expr.errors import EvaluationError, UnboundSymbolError
from deckproof.expr.evaluator import CELLS_PER_STEP, Evaluator
from deckproof.expr.library.conditions import as_boolean
from deckproof.expr.quantities import Operand, Quantity, get_magnitude
from deckproof.expr.syntax.tree import Call, ElementOrProduct, Node, Operator, get_symbol
from deckproof.expr.values import Value, as_integer, is_matrix, to_cells, to_value

_LAZY_FUNCTIONS = frozenset((Operator.AND, Operator.OR, Operator.SELECT, "if"))


class SelectionEvaluator(Evaluator):
    """An `Evaluator` that also has the calls whose arguments are not all evaluated."""

    def _evaluate_lazy_call(self, node: Call) -> Operand:
        if node.function not in _LAZY_FUNCTIONS:
            return self.evaluate_call(node)
        match node:
            case Call(Operator.AND | Operator.OR):
                return self._evaluate_connective(node)
            case Call("if", (condition, if_true, if_false)):
                return self._evaluate_if(condition, if_true, if_false)
            case Call(Operator.SELECT, (base, *selectors)):
                return self._evaluate_selection(base, selectors)
        return self.evaluate_call(node)

    def _evaluate_connective(self, node: Call) -> Operand:
        """Evaluate operands until one decides the result, so `a != 0 and 1/a > 2` is safe."""
        values: list[Value] = []
        for operand in node.arguments:
            values.append(value := self.evaluate_value(operand))
            is_scalar = not isinstance(value, np.ndarray)
            if is_scalar and as_boolean(*to_cells(value)) == (node.function is Operator.OR):
                break
        return self.apply_function(node.function, values)

    def _evaluate_if(self, condition: Node, if_true: Node, if_false: Node) -> Operand:
        if not isinstance(value := self.evaluate_value(condition), np.ndarray):
            return self.evaluate_node(if_true if as_boolean(value) else if_false)
        return self.apply_function("if", [value, *map(self.evaluate_node, (if_true, if_false))])

    def _evaluate_selection(self, base: Node, selectors: list[Node]) -> Operand:
        operand = self.evaluate_node(base)
        array = get_magnitude(operand)
        if not isinstance(array, np.ndarray):
            raise EvaluationError("only a vector or a matrix has elements")
        if len(selectors) != array.ndim and len(selectors) != (array := array.squeeze()).ndim:
            raise EvaluationError(f"{len(selectors)} indices do not fit {array.ndim} dimensions")
        indices = map(self._evaluate_selector, selectors, array.shape, strict=True)
        selection = to_value(array[np.ix_(*indices)].squeeze())
        self.scope.budget.consume_steps(1 + array.size // CELLS_PER_STEP)
        return replace(operand, value=selection) if isinstance(operand, Quantity) else selection

    def _evaluate_selector(self, selector: Node, size: int) -> list[int]:
        """Return the zero-based indices that `selector` picks from `size` elements."""
        if isinstance(selector, Call) and selector.function is Operator.RANGE:
            bounds = [as_integer(self.evaluate_value(bound)) for bound in selector.arguments]
            first, last = bounds if len(bounds) == 2 else (bounds[0], size)
            if not 1 <= first <= last <= size:
                raise EvaluationError(f"the slice {first}:{last} is not within 1:{size}")
            return [*range(first - 1, last)]
        cells = to_cells(self.evaluate_value(selector))
        if not is_condition(selector, self.scope):
            indices = [*map(as_integer, cells)]
            if len(indices) > size or not all(1 <= index <= size for index in indices):
                raise EvaluationError(f"an index is not between 1 and {size}")
            return [index - 1 for index in indices]
        if len(cells) != size:
            raise EvaluationError(f"the condition has {len(cells)} elements, not {size}")
        if not (indices := [index for index, cell in enumerate(cells) if as_boolean(cell)]):
            raise EvaluationError("the condition selects no element")
        return indices

    def _evaluate_element_or_product(self, node: ElementOrProduct) -> Operand:
        try:
            base = get_magnitude(self.evaluate_node(node.base))
        except UnboundSymbolError:
            if not get_symbol(node.product):
                raise
            return self.evaluate_node(node.product)  # `g[x]` may be a symbol or a function.
        is_vector = isinstance(base, np.ndarray) and not is_matrix(base)
        return self.evaluate_node(node.element if is_vector else node.product)

    HANDLERS: ClassVar[Mapping[type, Callable[..., Operand]]] = {
        **Evaluator.HANDLERS,
        Call: _evaluate_lazy_call,
        ElementOrProduct: _evaluate_element_or_product,
    }
