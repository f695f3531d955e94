"""Whether an answer that equals its question also has the form that the question asks for."""

import math
import re

from deckproof.expr.syntax.tree import (
    Application,
    Call,
    Literal,
    Node,
    Operator,
    contains_calculus,
    get_children,
    get_symbol,
    get_variable_names,
    is_call,
    strip_negation,
    walk_tree,
)

_EXPAND = re.compile(r"\bexpand|multiply out", re.I)
_FACTOR = re.compile(r"\bfactor(?:i[sz]e)?\b", re.I)
_SIMPLIFY = re.compile(r"\bsimplify", re.I)


def is_finished(answer: Node, question: Node, prompt: str) -> bool:
    """Return whether `answer` carries out what `prompt` asks to do with the formula `question`."""
    if _FACTOR.search(prompt):
        return bool(_get_factors(strip_negation(answer)))
    nodes = walk_tree(answer)
    if _EXPAND.search(prompt):
        return not any(is_call(f, Operator.ADD) for node in nodes for f in _get_factors(node))
    if _list_tokens(answer) == _list_tokens(question) or contains_calculus(answer):
        return False
    if _SIMPLIFY.search(prompt) and any(map(_is_reducible, nodes)):
        return False
    if get_variable_names(answer) or contains_calculus(question):
        return True
    return not any(map(_is_arithmetic, nodes))


def _get_factors(node: Node) -> tuple[Node, ...]:
    """Return the factors of a product, or the base of a power."""
    if is_call(node, Operator.POWER):
        return get_children(node)[:1]
    is_product = is_call(node, Operator.MULTIPLY, Operator.CROSS) or isinstance(node, Application)
    return get_children(node) if is_product else ()


def _list_tokens(tree: Node) -> list[object]:
    """Return the nodes of `tree` without their positions in the text."""
    return [
        n.function if isinstance(n, Call) else n.text if isinstance(n, Literal) else get_symbol(n)
        for n in walk_tree(tree)
    ]


def _is_arithmetic(node: Node) -> bool:
    """Return whether `node` adds or multiplies printed numbers."""
    operands = map(strip_negation, get_children(node))
    is_operation = is_call(node, Operator.ADD, Operator.MULTIPLY, Operator.CROSS)
    return is_operation and all(isinstance(operand, Literal) for operand in operands)


def _is_reducible(node: Node) -> bool:
    match node:
        case Call(Operator.DIVIDE, (Literal(numerator), Literal(denominator))):
            if not (numerator.is_decimal or denominator.is_decimal):
                return math.gcd(numerator.ratio[0], denominator.ratio[0]) > 1
    return False
