"""Evaluates a tree in a scope, and reports what its value depends on."""

from collections.abc import Mapping

import numpy as np
from msgspec import Struct

from deckproof.expr.errors import EvaluationError, LimitExceededError
from deckproof.expr.evaluator import Overrides
from deckproof.expr.numbers import Number
from deckproof.expr.numerical import NumericalEvaluator
from deckproof.expr.quantities import Operand, Quantity, get_magnitude
from deckproof.expr.scope import BindingSource, Scope
from deckproof.expr.syntax.tree import Literal, Name, Node, Unit, UnitNode
from deckproof.expr.values import Value


class Evaluation(Struct, frozen=True):
    """The value of `tree`, with the inputs that reproduce it and everything that it used."""

    tree: Node
    scope: Scope
    # The interpretations that differ from the scope's.
    toggled: frozenset[str]
    variables: Mapping[str, Value]
    overrides: Overrides
    operand: Operand
    # The interpretations that were consulted, and that the scope does not fix.
    open_interpretations: set[str]
    # Those printed in the tree itself, and not in a definition.
    literals: list[Literal]
    symbols: list[str]
    printed_units: list[Unit]
    # That of its least certain symbol.
    source: BindingSource

    @property
    def value(self) -> Value:
        """The magnitude, in the unit of `quantity` if there is one."""
        return get_magnitude(self.operand)

    @property
    def number(self) -> Number | None:
        """The magnitude, or None if it is a vector or a matrix."""
        value = get_magnitude(self.operand)
        return None if isinstance(value, np.ndarray) else value

    @property
    def has_decimals(self) -> bool:
        """Whether any of its `literals` has a decimal separator."""
        return any(literal.numeral.is_decimal for literal in self.literals)

    @property
    def unit_names(self) -> set[str]:
        """The name of each factor of its `printed_units`."""
        return {name for unit in self.printed_units for name, _ in unit}

    @property
    def quantity(self) -> Quantity | None:
        """The value with its unit, or None for a bare value."""
        return self.operand if isinstance(self.operand, Quantity) else None

    def uses_interpretation(self, interpretation: str) -> bool:
        """Return whether `interpretation` was in effect."""
        is_adopted = interpretation in self.scope.adopted_interpretations
        is_used = is_adopted != (interpretation in self.toggled)
        return self.scope.fixed_interpretations.get(interpretation, is_used)

    def toggle(self, *interpretations: str) -> Evaluation:
        """Return the evaluation with each of `interpretations` switched on or off."""
        toggled = self.toggled.symmetric_difference(interpretations)
        return evaluate_tree(self.tree, self.scope, toggled, self.variables, self.overrides)

    def override(self, overrides: Overrides) -> Evaluation:
        """Return the evaluation with the literals and symbols in `overrides` replaced."""
        merged = {**self.overrides, **overrides}
        return evaluate_tree(self.tree, self.scope, self.toggled, self.variables, merged)


def evaluate_tree(
    tree: Node,
    scope: Scope,
    toggled: frozenset[str] = frozenset(),
    variables: Mapping[str, Value] = frozendict(),
    overrides: Overrides = frozendict(),
    *,
    allow_infinite: bool = False,
) -> Evaluation:
    """Evaluate `tree` in `scope`, or raise `EvaluationError`. `Evaluation` describes the rest."""
    evaluator = NumericalEvaluator(scope, toggled, variables, overrides)
    evaluate_root = evaluator.evaluate_extended_real if allow_infinite else evaluator.evaluate_node
    try:
        operand = evaluate_root(tree)
    except OverflowError, MemoryError, RecursionError:
        raise LimitExceededError("a number or an expression is too large") from None
    except ZeroDivisionError:
        raise EvaluationError("it divides by zero") from None
    except np.linalg.LinAlgError:
        raise EvaluationError("the matrix is singular") from None
    return Evaluation(
        tree,
        scope,
        toggled,
        variables,
        overrides,
        operand,
        evaluator.open_interpretations,
        [*evaluator.literals.values()],
        [*evaluator.symbols],
        evaluator.printed_units,
        evaluator.source,
    )


def evaluate_constant(operand: Operand, scope: Scope) -> Evaluation:
    """Return an evaluation whose value is `operand`, and which has no literals or symbols."""
    tree: Node = Name("constant", 0, 0)
    if isinstance(operand, Quantity):
        tree = UnitNode(tree, operand.unit, operand.is_informal)
    return evaluate_tree(tree, scope, variables={"constant": get_magnitude(operand)})


def try_evaluate(tree: Node | None, scope: Scope) -> Evaluation | None:
    """Evaluate `tree` in `scope`. Return None if it is None or has no value."""
    try:
        return None if tree is None else evaluate_tree(tree, scope)
    except EvaluationError:
        return None
