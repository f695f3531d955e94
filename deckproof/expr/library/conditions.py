"""Comparisons and logic. True is 1 and false is 0, so that `sum(x > 0)` counts."""

import operator
from collections.abc import Callable
from functools import partial

from flint import fmpq

from deckproof.expr.errors import EvaluationError
from deckproof.expr.library.function import VALUE, Function, Result, make_variadic
from deckproof.expr.numbers import Number, compare_numbers, find_integer
from deckproof.expr.syntax.tokens import Relation
from deckproof.expr.syntax.tree import Operator
from deckproof.expr.values import Value, as_numbers, map_cells, to_cells

# Each is applied to the sign of left − right, and zero.
SIGN_TESTS: dict[Relation, Callable[[int, int], bool]] = {
    Relation.EQUAL: operator.eq,
    Relation.APPROXIMATELY_EQUAL: operator.eq,
    Relation.NOT_EQUAL: operator.ne,
    Relation.LESS: operator.lt,
    Relation.GREATER: operator.gt,
    Relation.LESS_EQUAL: operator.le,
    Relation.GREATER_EQUAL: operator.ge,
}


def as_boolean(number: Number) -> bool:
    """Return whether `number` is 1, or raise unless it is 0 or 1."""
    if (integer := find_integer(number)) not in (0, 1):
        raise EvaluationError("a condition such as `x > 0` is needed here, not a number")
    return bool(integer)


def _compare_values(relation: Relation, left: Value, right: Value) -> Value:
    def compare_cells(first: Number, second: Number) -> Number:
        return fmpq(SIGN_TESTS[relation](compare_numbers(first, second), 0))

    return map_cells(compare_cells, left, right)


def _combine_conditions(combine: Callable[[list[bool]], bool], *conditions: Value) -> Value:
    return map_cells(lambda *cells: fmpq(combine([*map(as_boolean, cells)])), *conditions)


def _reduce_condition(combine: Callable[[list[bool]], bool], condition: Value) -> int:
    return int(combine([*map(as_boolean, to_cells(condition))]))


def _select_cells(condition: Value, if_true: Value, if_false: Value) -> Value:
    return map_cells(lambda c, a, b: a if as_boolean(c) else b, condition, if_true, if_false)


def _find_extreme_index(direction: int, *items: Value) -> int:
    cells = as_numbers(*items)
    extreme = max(cells, key=lambda cell: direction * cell)
    first, *others = (i for i, cell in enumerate(cells, 1) if not compare_numbers(cell, extreme))
    if others:
        raise EvaluationError(f"elements {first} and {others[0]} tie, so the index is not unique")
    return first


OPERATORS: dict[str, Callable[..., Result]] = {
    **{relation: partial(_compare_values, relation) for relation in Relation},
    Operator.AND: partial(_combine_conditions, all),
    Operator.OR: partial(_combine_conditions, any),
    Operator.NOT: partial(_combine_conditions, lambda operands: not operands[0]),
}
FUNCTIONS = (
    Function("if", "a where c is true, otherwise b", _select_cells, c=VALUE, a=VALUE, b=VALUE),
    Function("all", "Whether every element is true", partial(_reduce_condition, all), c=VALUE),
    Function("any", "Whether some element is true", partial(_reduce_condition, any), c=VALUE),
    *(
        Function(name, help, partial(_find_extreme_index, direction), x=make_variadic(VALUE))
        for name, help, direction in (
            ("argmin", "Index of the least, from 1; a tie is an error", -1),
            ("argmax", "Index of the greatest, likewise", 1),
        )
    ),
)
