"""The functions that a question defines, with their domains and their derivatives."""

import re
from collections.abc import Iterator
from contextlib import suppress

from deckproof.claims.bind.implied.context import (
    CardContext,
    InferredSymbols,
    drop_duplicate_names,
    get_source,
)
from deckproof.claims.extract import words
from deckproof.claims.extract.chains import Chain
from deckproof.claims.extract.field_text import TextRange
from deckproof.claims.extract.inequalities import parse_inequality
from deckproof.expr.errors import EvaluationError
from deckproof.expr.scope import Definition, make_definition
from deckproof.expr.syntax.notation import LEIBNIZ_PATTERN, parse_leibniz
from deckproof.expr.syntax.spellings import normalize_symbol
from deckproof.expr.syntax.tokens import Relation
from deckproof.expr.syntax.tree import (
    INFINITY,
    Application,
    Constant,
    Derivative,
    Name,
    Node,
    Operator,
    get_symbol,
    get_variable_names,
    make_call,
    strip_negation,
)

_LEIBNIZ = re.compile(LEIBNIZ_PATTERN)
_DOMAIN = re.compile(r"[^\x03\n,;]*?[<>≤≥\\][^\x03\n,;]*?(?=\.(?!\d)|[\x03\n,;]| and |$)")
_MAX_ORDER = 3
_UNBOUNDED = 1e300


def infer_symbols(context: CardContext) -> InferredSymbols:
    """Yield each function that the question in `context` defines, and its derivatives."""
    for name, (head, body, chain) in drop_duplicate_names([*_find_equations(context)]):
        if isinstance(head, Application):
            yield from _define_function(context, head, body, chain)
        elif isinstance(head, Name):
            yield from _define_derivatives(context, name, body)


def _find_equations(context: CardContext) -> Iterator[tuple[str, tuple[Node, Node, Chain]]]:
    """Yield each equation in the question that defines a name, with that name."""
    for chain in context.chains:
        head, body = chain.sides[:2]
        is_equation = chain.relations[0] is Relation.EQUAL and not chain.field.is_answer
        if is_equation and head.tree and get_symbol(head.tree) and body.tree and body.has_names:
            name = get_symbol(head.tree.head if isinstance(head.tree, Application) else head.tree)
            yield name, (head.tree, body.tree, chain)


def _define_function(
    context: CardContext, head: Application, body: Node, chain: Chain
) -> InferredSymbols:
    (_, name), function = make_definition(head, body)
    if get_variable_names(body).isdisjoint(function.parameters):
        return
    restricted = _restrict_to_domain(function, chain)
    source = get_source(len(chain.sides) > 2 or restricted is None)
    function = (restricted or function)._replace(source=source)
    yield name, function
    if len(function.parameters) == 1:
        variable = function.parameters[0]
        yield from _define_derivatives(context, name, function.tree, variable)
        for order in range(1, _MAX_ORDER + 1):
            tree = Derivative(variable, function.tree, (), order)
            yield name + "'" * order, function._replace(tree=tree, is_implied=True)


def _restrict_to_domain(function: Definition, chain: Chain) -> Definition | None:
    """Restrict `function` to the range after `chain`. Return None if that cannot be parsed."""
    field, end = chain.field, chain.sides[-1].end
    introducer = words.DOMAIN_INTRODUCER.match(field.text, end)
    inequality = None
    if match := _DOMAIN.match(field.text, introducer.end() if introducer else end):
        with suppress(EvaluationError):
            inequality = parse_inequality(TextRange(field, *match.span()), {*function.parameters})
    if not inequality or inequality.is_complement or len(function.parameters) > 1:
        return None if inequality or words.CONDITION.match(field.text, end) else function
    low: Node = Constant(-_UNBOUNDED)
    high: Node = Constant(_UNBOUNDED)
    for relation, bound in inequality.conditions:
        if get_symbol(strip_negation(bound)) == INFINITY:
            continue
        if relation in (Relation.LESS, Relation.LESS_EQUAL):
            high = bound
        elif relation in (Relation.GREATER, Relation.GREATER_EQUAL):
            low = bound
        else:
            return function
    guard = make_call(Operator.DOMAIN_GUARD, Name(inequality.variable, 0, 0), low, high)
    return function._replace(tree=make_call(Operator.MULTIPLY, guard, function.tree))


def _define_derivatives(
    context: CardContext, name: str, body: Node, variable: str = ""
) -> InferredSymbols:
    """Define `dy/dx` and `y'`, where `name` is y and `body` is its formula."""
    variables = {variable} if variable else get_variable_names(body)
    if len(variables) != 1 or name in variables:
        return
    (variable,) = variables
    for _, match in context.find_matches(_LEIBNIZ) if "d" in context.text else ():
        dependent, independent, order = parse_leibniz(match[0]) or ("", "", 0)
        if (dependent, independent) == (name, variable):
            tree = Derivative(variable, body, (), order)
            yield normalize_symbol(match[0]), Definition(tree, is_implied=True)
    # In a product rule, the answer reuses the name for one of the factors.
    answer_heads = (chain.sides[0].tree for chain in context.chains if chain.field.is_answer)
    is_reused = name in map(get_symbol, answer_heads)
    # "Find $y'$" only asks for it. In any other formula of the question it has its own meaning.
    is_in_question = f"{name}'" in context.question_text.replace(f"{name}'\x03", "")
    if not is_reused and not is_in_question and f"{name}'" in context.text:
        for order in range(1, _MAX_ORDER + 1):
            tree = Derivative(variable, body, (), order)
            yield name + "'" * order, Definition(tree, is_implied=True)
