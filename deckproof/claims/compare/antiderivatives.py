"""Antiderivatives have no single value, so they are compared by their derivatives."""

from deckproof.expr.errors import EvaluationError
from deckproof.expr.syntax.tree import (
    AmbiguousNode,
    Call,
    Derivative,
    Integral,
    Node,
    Operator,
    get_variable_names,
    walk_tree,
)


def find_integration_variable(*trees: Node) -> str:
    """Return the variable of the indefinite integrals in `trees`, or "" if they have none."""
    integrals = (node for node in walk_tree(*trees) if type(node) is Integral)
    variables = {integral.variable for integral in integrals if not integral.bounds}
    if len(variables) > 1:
        raise EvaluationError("the variable of integration changes")
    return variables.pop() if variables else ""


def differentiate_tree(node: Node, variable: str) -> Node:
    """Return the derivative of `node`, in which each indefinite integral becomes its integrand."""
    if not find_integration_variable(node):
        return Derivative(variable, node)
    match node:
        case Integral(_, body, ()):
            return body
        case AmbiguousNode(interpretation, default, alternative):
            derivatives = (differentiate_tree(tree, variable) for tree in (default, alternative))
            return AmbiguousNode(interpretation, *derivatives)
        case Call(Operator.ADD | Operator.NEGATE as operator, terms):
            return Call(operator, tuple(differentiate_tree(term, variable) for term in terms))
        case Call(Operator.MULTIPLY | Operator.CROSS, (factor, rest)):
            if variable not in get_variable_names(factor):
                return Call(Operator.MULTIPLY, (factor, differentiate_tree(rest, variable)))
    raise EvaluationError("an antiderivative has no single value")
