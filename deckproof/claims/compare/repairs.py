"""Finds the single edit of a calculation that would make a failed comparison hold."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product

from flint import fmpq

from deckproof.claims.compare.comparison import Comparison
from deckproof.expr.errors import EvaluationError
from deckproof.expr.evaluate import try_evaluate
from deckproof.expr.numbers import from_ratio, to_rational
from deckproof.expr.syntax.numerals import Numeral
from deckproof.expr.syntax.tree import Call, Node, Operator, make_call, strip_negation

_MAX_TREE_COUNT, _MAX_OPERAND_COUNT, _MAX_DIGIT_COUNT = 24, 8, 4
_BASIC_OPERATORS = Operator.ADD, Operator.MULTIPLY, Operator.DIVIDE
_POINT_SHIFTS = -3, -2, -1, 1, 2, 3


def can_repair_operator(comparison: Comparison) -> bool:
    """Return whether `comparison` holds if one of its four basic operators is another."""
    left = comparison.left
    trees = islice(_vary_operators(left.tree), _MAX_TREE_COUNT)
    others = filter(None, (try_evaluate(tree, left.scope) for tree in trees))
    return any(comparison._replace(left=other, carried=None).is_satisfied() for other in others)


def can_repair_operand(comparison: Comparison) -> bool:
    """Return whether `comparison` holds if one operand has another leading digit or point."""
    for literal in comparison.left.literals[:_MAX_OPERAND_COUNT]:
        for value in _vary_numeral(literal.numeral):
            with suppress(EvaluationError):
                other = comparison.left.override({literal.start: value})
                if comparison._replace(left=other, carried=None).is_satisfied():
                    return True
    return False


def _vary_numeral(numeral: Numeral) -> Iterator[fmpq]:
    value, digits = from_ratio(numeral.ratio), numeral.digits
    yield from (value * fmpq(10) ** shift for shift in _POINT_SHIFTS)
    for (index, digit), other in product(enumerate(digits[:_MAX_DIGIT_COUNT], 1), range(10)):
        weight = to_rational(numeral.step) * 10 ** (len(digits) - index)
        yield value + (other - int(digit)) * weight


def _vary_operators(node: Node) -> Iterator[Node]:
    """Yield each tree that differs from `node` in one of the four basic operators."""
    if not isinstance(node, Call):
        return
    function, arguments = node.function, node.arguments
    if function in (*_BASIC_OPERATORS, Operator.CROSS) and len(arguments) == 2:
        left, right = arguments[0], strip_negation(arguments[1])
        yield from (make_call(operator, left, right) for operator in _BASIC_OPERATORS)
        yield make_call(Operator.ADD, left, make_call(Operator.NEGATE, right))
    for index, argument in enumerate(arguments):
        variants = [*islice(_vary_operators(argument), _MAX_TREE_COUNT)]
        if function is Operator.ADD and len(arguments) > 2 and index:
            variants.append(make_call(Operator.NEGATE, argument))
        for variant in variants:
            yield make_call(function, *arguments[:index], variant, *arguments[index + 1 :])
