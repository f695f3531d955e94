"""Finds the symbols that an expression needs values for."""

from deckproof.expr.errors import MAX_DEPTH, LimitExceededError, UnboundSymbolError
from deckproof.expr.scope import Scope, SymbolKind
from deckproof.expr.syntax.tree import (
    CONSTANTS,
    INFINITY,
    Application,
    CalculusNode,
    Call,
    Derivative,
    Indexed,
    Integral,
    Literal,
    Name,
    Node,
    Operator,
    Series,
    get_children,
    get_symbol,
    get_variable_names,
    is_call,
)

_FUNCTION_LETTERS = frozenset("fghFGHPE")
_ARITHMETIC = Operator.ADD, Operator.MULTIPLY, Operator.DIVIDE, Operator.POWER


def find_free_symbols(node: Node, scope: Scope, depth: int = 0) -> set[str]:
    """Return the symbols in `node` and in its definitions. `x_1` and `f(a)` are one symbol each."""
    if depth > 4 * MAX_DEPTH:
        raise LimitExceededError("the definitions are nested too deeply")
    scope.budget.consume_steps(1)
    if type(node) is Literal:
        return set()

    def collect_symbols(*nodes: Node) -> set[str]:
        return set().union(*[find_free_symbols(child, scope, depth + 1) for child in nodes])

    if type(node) is Call:
        return collect_symbols(*node.arguments)
    name = get_symbol(node)
    if definition := scope.get_definition(name):
        return collect_symbols(definition.tree)
    match node:
        case Name():
            is_constant = name in CONSTANTS and name not in scope.shadowed
            return set() if is_constant or name == INFINITY or name in scope.tables else {name}
        case Application(_, head, arguments):
            if function := scope.get_definition(get_symbol(head), SymbolKind.FUNCTION):
                in_body = collect_symbols(function.tree) - set(function.parameters)
                return collect_symbols(*arguments) | in_body
            return collect_symbols(head, *arguments) if _is_product(node) else {name}
        case Indexed(Name()):
            return {name}
        case Series(_, index, first, last, term):
            in_term = _remove_bound_variable(collect_symbols(term), get_symbol(index))
            return collect_symbols(*filter(None, (first, last))) | in_term
        case Derivative(variable, body) | Integral(variable, body, ()):
            return _remove_bound_variable(collect_symbols(body), variable) | {variable}
        case CalculusNode(variable, body, bounds):
            in_body = _remove_bound_variable(collect_symbols(body), variable)
            return in_body | collect_symbols(*bounds)
    return collect_symbols(*get_children(node))


def _is_product(node: Application) -> bool:
    """`x(x + 1)` and `π(2)` are products; `u(x)` and `f(x + 1)` are not."""
    head, argument = get_symbol(node.head), node.arguments[0]
    if len(node.arguments) != 1 or head in _FUNCTION_LETTERS or len(head) != 1:
        return False
    return (
        head in CONSTANTS or head in get_variable_names(argument) or is_call(argument, *_ARITHMETIC)
    )


def _remove_bound_variable(names: set[str], variable: str) -> set[str]:
    """Return `names` without `variable`, or raise if one of them may depend on it."""
    for name in sorted(names - {variable}):
        if variable in name[1:] or "'" in name or "/" in name or name.startswith("\\frac"):
            raise UnboundSymbolError(name)
    return names - {variable}
