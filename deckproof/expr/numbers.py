"""Real numbers, as exact rationals or as balls: a midpoint with an error bound.

Rational operations on rationals stay exact. Every other result is a ball that contains the true
value, and its exponent is unbounded, so it neither overflows nor underflows.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import TypeGuard, cast

from flint import arb, ctx, fmpq

from deckproof.expr.errors import EvaluationError, LimitExceededError

type Number = fmpq | arb

PRECISION_BITS = 256
# Python refuses to format an integer much longer than this.
MAX_BIT_LENGTH = 13_000
# A ratio of shorter integers is within the range of a float.
_MAX_FLOAT_BIT_LENGTH = 1_000
# The relative error that is assumed for a result of numpy or scipy.
FLOAT_ERROR = 1e-12
ZERO, ONE, HALF = fmpq(0), fmpq(1), fmpq(1, 2)
IMPRECISE_MESSAGE = "too much precision is lost to decide the comparison"

# A wider ball than these allow is too imprecise to be called equal to anything.
_MAX_RELATIVE_ERROR, _MAX_ERROR_AT_ZERO, _MAX_ABSOLUTE_ERROR = 1e-5, 1e-9, 1e-2

ctx.prec = PRECISION_BITS
_MAX_INTEGER = arb(2) ** MAX_BIT_LENGTH

# The built-in `abs`. Its own annotation would lose the type `Number`.
absolute = cast("Callable[[Number], Number]", abs)


@lru_cache(maxsize=4096, typed=True)
def to_rational(value: float | Fraction) -> fmpq:
    """Return `value` as a rational. A float is the decimal that it prints as: 0.1 is 1/10."""
    if isinstance(value, float):
        if not math.isfinite(value):
            raise LimitExceededError(f"{value} is out of range")
        value = Fraction(str(value))
    return fmpq(value.numerator, value.denominator)


@lru_cache(maxsize=4096)
def from_ratio(ratio: tuple[int, int]) -> fmpq:
    """Return the rational whose numerator and denominator are `ratio`."""
    return fmpq(*ratio)


def to_ball(value: float, error_bound: float = 0.0) -> arb:
    """Return the floating-point result `value` with `error_bound` added to its rounding error."""
    return arb(value, error_bound + FLOAT_ERROR * abs(value))


def to_float(number: Number) -> float:
    """Return the float nearest to `number`, or raise if it is out of range or too imprecise."""
    if isinstance(number, fmpq) and number.height_bits() < _MAX_FLOAT_BIT_LENGTH:  # fast path
        return float(number)
    ball = arb(number)
    size, has_zero = abs(float(ball)), ball.contains(0)
    if not has_zero and not 0 < size < math.inf:
        raise LimitExceededError("a number is outside the floating-point range")
    if float(ball.rad()) > max(_MAX_RELATIVE_ERROR * size, _MAX_ERROR_AT_ZERO):
        raise EvaluationError("too much precision is lost to cancellation")
    return 0.0 if has_zero else float(number)


def require_finite(number: Number) -> Number:
    """Return `number`, as a ball if it is a rational that is too long to keep exact."""
    if isinstance(number, arb):
        if not number.is_finite():
            raise EvaluationError("an operation is given a value outside its domain")
    elif number.height_bits() > MAX_BIT_LENGTH:
        if number.q == 1:
            raise LimitExceededError(f"an integer has more than {MAX_BIT_LENGTH:,} bits")
        return arb(number)
    return number


def is_infinite(number: Number) -> bool:
    """Return whether `number` is ±∞, which only a limit or a bound can be."""
    return isinstance(number, arb) and not number.is_finite()


def is_exact_integer(value: object) -> TypeGuard[fmpq]:
    """Return whether `value` is a whole number with no error bound."""
    return isinstance(value, fmpq) and value.q == 1


def get_sign(number: Number) -> int:
    """Return 1 or -1, or 0 if `number` cannot be distinguished from zero."""
    # Comparing the numerator is several times faster than comparing a rational.
    value = number.p if isinstance(number, fmpq) else number
    return 1 if value > 0 else -1 if value < 0 else 0


def is_near(value: Number, reference: Number, share: Number) -> bool:
    """Return whether `value` differs from `reference` by less than `share` of the latter."""
    return absolute(value - reference) < share * absolute(reference)


def may_be_within(value: Number, reference: Number, margin: Number) -> bool:
    """Return whether `value` is at most `margin` from `reference`, or its error bound may be."""
    return not absolute(value - reference) > margin


def is_precise(number: Number, tolerance: Number = ZERO) -> bool:
    """Return whether the error bound of `number` is negligible, beside `tolerance` if it is set."""
    if isinstance(number, fmpq):
        return True
    radius = number.rad()
    if tolerance > 0:
        return 10 * radius < tolerance
    if number.contains(0):
        return radius < _MAX_ERROR_AT_ZERO
    return radius < _MAX_RELATIVE_ERROR * abs(number) and radius < _MAX_ABSOLUTE_ERROR


def compare_numbers(left: Number, right: Number) -> int:
    """Return the sign of `left - right`, or raise if their error bounds are too wide to tell."""
    if sign := get_sign(left - right):
        return sign
    if not (is_precise(left) and is_precise(right)) or get_sign(left) != get_sign(right):
        raise EvaluationError(IMPRECISE_MESSAGE)
    return 0


def find_integer(number: Number) -> int | None:
    """Return the integer that `number` equals within its error bound, or None."""
    if isinstance(number, fmpq):
        return int(number.p) if number.q == 1 else None
    if number.rad() > _MAX_ERROR_AT_ZERO or abs(number) > _MAX_INTEGER:
        return None
    # FLINT aborts the process on a ball with a huge negative exponent.
    if abs(number) < HALF:
        return 0 if number.contains(0) else None
    integer = number.unique_fmpz()
    return None if integer is None else int(integer)


def round_down(number: Number) -> fmpq:
    """Return the floor of `number`. A precise ball that contains an integer counts as it."""
    if isinstance(number, fmpq):
        return fmpq(number.floor())
    if (integer := find_integer(number)) is None:
        integer = find_integer(number.floor())
    if integer is None:
        raise LimitExceededError("a number is too large or too imprecise to be rounded")
    return fmpq(integer)
