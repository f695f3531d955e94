"""Tells conditions from numbers. A condition evaluates to 1 or 0, or to a vector of them."""

from deckproof.expr.errors import MAX_DEPTH, EvaluationError
from deckproof.expr.scope import Scope, SymbolKind
from deckproof.expr.syntax.tokens import Relation
from deckproof.expr.syntax.tree import (
    Application,
    Call,
    Indexed,
    Node,
    Operator,
    get_symbol,
    make_call,
)

_CONNECTIVES = frozenset((Operator.AND, Operator.OR, Operator.NOT))
_CONDITION_FUNCTIONS = _CONNECTIVES | {*Relation, "all", "any"}


def is_condition(tree: Node, scope: Scope) -> bool:
    """Return whether `tree` is a condition, or a symbol that `scope` defines as one."""
    for _ in range(MAX_DEPTH):
        if isinstance(tree, Call):
            if tree.function != "if":
                return tree.function in _CONDITION_FUNCTIONS
            tree = tree.arguments[-1]
            continue
        if (symbol := get_symbol(tree)) in scope.bindings:
            break
        definition = scope.get_definition(symbol)
        if not definition and isinstance(tree, Application):
            definition = scope.get_definition(get_symbol(tree.head), SymbolKind.FUNCTION)
        elif not definition and isinstance(tree, Indexed):
            definition = scope.get_definition(get_symbol(tree.base), SymbolKind.SEQUENCE)
        if not definition:
            break
        tree = definition.tree
    return False


def make_scalar_condition(tree: Node, scope: Scope) -> Node:
    """Return the condition `tree` as one that evaluates to a single 1 or 0.

    Each comparison of vectors in it must hold for every element. Raise unless it is a condition.
    """
    if isinstance(tree, Call) and tree.function in _CONNECTIVES:
        return make_call(tree.function, *(make_scalar_condition(n, scope) for n in tree.arguments))
    if not is_condition(tree, scope):
        raise EvaluationError("it compares nothing")
    return make_call("all", tree)
