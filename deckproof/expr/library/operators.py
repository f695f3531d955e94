"""The arithmetic operators. The parser fixes how many arguments each one gets."""

from collections.abc import Callable
from functools import partial, reduce

import numpy as np
from flint import arb, fmpq

from deckproof.expr.errors import EvaluationError, LimitExceededError
from deckproof.expr.library import linear_algebra
from deckproof.expr.library.function import Result
from deckproof.expr.numbers import (
    MAX_BIT_LENGTH,
    ONE,
    ZERO,
    Number,
    absolute,
    find_integer,
    get_sign,
    is_precise,
    require_finite,
)
from deckproof.expr.syntax.tree import Operator
from deckproof.expr.values import (
    Array,
    Value,
    as_float,
    as_number,
    as_vector,
    expand_to_arrays,
    get_max_magnitude,
    has_same_shape,
    is_matrix,
    remove_roundoff,
    round_cancellation,
    stack_values,
    to_floats,
    to_value,
)


def add_values(*terms: Value) -> Value:
    """Return the sum of `terms`."""
    total: Number = ZERO
    for term in terms:
        if isinstance(term, np.ndarray):
            return reduce(_add_arrays, terms)
        total = require_finite(total + term)
    return total


def _add_arrays(left: Value, right: Value) -> Array:
    first, second = to_floats(left), to_floats(right)
    # A number is added to each element of a list of data.
    if not has_same_shape(left, right) and np.ndim(first) + np.ndim(second) != 1:
        raise EvaluationError("the shapes do not match")
    if np.ndim(first) != np.ndim(second):
        first, second = np.squeeze(first), np.squeeze(second)
    total = round_cancellation(first + second, np.maximum(np.abs(first), np.abs(second)))
    return remove_roundoff(total, max(map(get_max_magnitude, (first, second))))


def multiply_values(
    left: Value,
    right: Value,
    array_product: Callable[[Array, Array], Array] = linear_algebra.multiply_arrays,
) -> Value:
    """Return `left` times `right`, using `array_product` if both are arrays."""
    if isinstance(left, np.ndarray):
        if isinstance(right, np.ndarray):
            return to_value(array_product(left, right))
        return left * as_float(right)
    return as_float(left) * right if isinstance(right, np.ndarray) else require_finite(left * right)


def _divide_values(left: Value, right: Value) -> Result:
    if not isinstance(right, np.ndarray):
        if not get_sign(right):
            raise ZeroDivisionError
        return left / as_float(right) if isinstance(left, np.ndarray) else left / right
    if right.ndim == 2:
        raise EvaluationError("nothing can be divided by a matrix")
    if isinstance(left, np.ndarray) and left.shape[-1] != right.size:
        raise EvaluationError("the shapes do not match")
    return to_floats(left) / right


def compute_power(base: Number, exponent: Number) -> Number:
    """Return the real power, which is exact if it is a rational of moderate length."""
    if (integer := find_integer(exponent)) is not None:
        if integer < 0 and not get_sign(base):
            raise ZeroDivisionError
        if isinstance(base, fmpq) and isinstance(exponent, fmpq):
            if (base.height_bits() - 1) * abs(integer) <= MAX_BIT_LENGTH:
                if base.height_bits() <= 1 and integer:
                    # For 0 and ±1 only the parity matters, and the exponent may be huge.
                    integer = 2 + integer % 2
                return base**integer
            if base.q == 1 and integer > 0:
                raise LimitExceededError(f"a power has more than {MAX_BIT_LENGTH:,} bits")
        return arb(base) ** integer
    if not get_sign(base) and exponent > 0 and is_precise(base):
        return ZERO if base == 0 else arb(0, (arb(base).abs_upper() ** exponent).abs_upper())
    if isinstance(exponent, fmpq):
        if base < 0 and exponent.q % 2:
            return compute_power(-base, exponent) * (-1 if exponent.p % 2 else 1)
        if isinstance(base, fmpq) and base > 0 and exponent.q <= base.height_bits():
            root = fmpq(base.p.root(int(exponent.q)), base.q.root(int(exponent.q)))
            if root ** int(exponent.q) == base:
                return compute_power(root, fmpq(exponent.p))
    return arb(base) ** exponent


def _raise_value(base: Value, exponent: Value) -> Result:
    if isinstance(exponent, np.ndarray):
        if is_matrix(base):
            raise EvaluationError("a matrix needs one number as its exponent")
        return np.power(*expand_to_arrays(as_vector(exponent), base)[::-1])
    if isinstance(base, np.ndarray):
        return linear_algebra.compute_array_power(base, as_float(exponent))
    return compute_power(base, exponent)


def _apply_elementwise(
    array_function: np.ufunc, number_function: Callable[..., Result], left: Value, right: Value
) -> Result:
    if isinstance(left, np.ndarray) or isinstance(right, np.ndarray):
        return np.asarray(array_function(*expand_to_arrays(left, right)))
    return number_function(left, right)


def _compute_root(radicand: Value, degree: Value) -> Result:
    is_array = isinstance(radicand, np.ndarray)
    return _raise_value(as_vector(radicand) if is_array else radicand, 1 / as_number(degree))


def _evaluate_bars(value: Value) -> Result:
    if not isinstance(value, np.ndarray):
        return absolute(value)
    if is_matrix(value):
        return linear_algebra.compute_determinant(value)
    return float(np.linalg.norm(value))


def _guard_domain(point: Number, low: Number, high: Number) -> Number:
    if point < low or point > high:
        raise EvaluationError("a function is used outside the range on which the card defines it")
    return ONE


def _reject_incomplete_list(*_: Value) -> Value:
    raise EvaluationError("the list is not complete")


OPERATORS: dict[str, Callable[..., Result]] = {
    Operator.ADD: add_values,
    Operator.NEGATE: lambda value: -value,
    Operator.MULTIPLY: multiply_values,
    Operator.CROSS: partial(multiply_values, array_product=linear_algebra.compute_cross_product),
    Operator.OUTER_PRODUCT: partial(
        multiply_values, array_product=linear_algebra.compute_outer_product
    ),
    Operator.PRODUCT: lambda *factors: reduce(multiply_values, (ONE, *factors)),
    Operator.DIVIDE: _divide_values,
    Operator.POWER: _raise_value,
    Operator.ELEMENTWISE_MULTIPLY: partial(_apply_elementwise, np.multiply, multiply_values),
    Operator.ELEMENTWISE_DIVIDE: partial(_apply_elementwise, np.divide, _divide_values),
    Operator.ELEMENTWISE_POWER: partial(_apply_elementwise, np.power, _raise_value),
    Operator.ROOT: _compute_root,
    Operator.PLUS_MINUS: lambda a, b: stack_values(add_values(a, -b), add_values(a, b)),
    Operator.REVERSE: lambda pair: pair[::-1],
    Operator.BARS: _evaluate_bars,
    Operator.TRANSPOSE: linear_algebra.transpose_array,
    Operator.VECTOR: stack_values,
    Operator.INCOMPLETE_LIST: _reject_incomplete_list,
    Operator.DOMAIN_GUARD: lambda *arguments: _guard_domain(*map(as_number, arguments)),
    Operator.PARTS_PER: _divide_values,
    Operator.SCALE: multiply_values,
    Operator.TRUNCATED_DECIMAL: lambda value: value,
}
