"""Derivatives, limits and infinite sums. Each is a ball that includes its estimated error."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate, cycle, pairwise

from flint import arb

from deckproof.expr.errors import EvaluationError, LimitExceededError
from deckproof.expr.numbers import ZERO, Number, absolute, get_sign, is_infinite, is_precise

type RealFunction = Callable[[Number], Number]

# The long step is for functions that are accurate only to floating point, such as integrals.
_RELATIVE_STEPS = 2.0**-36, 2.0**-8
# The distances at which a limit is sampled. They share no digits, so no period divides them.
_LIMIT_DISTANCES = [math.sqrt(n + 0.3) * 10.0 ** (-10 * n) for n in range(1, 9)]
_MIN_DIRECT_TERMS, _MAX_DIRECT_TERMS, _EXTRAPOLATED_TERM_COUNT = 13, 400, 40
# A direct sum ends after this many consecutive terms that do not change it.
_NEGLIGIBLE_TERM_COUNT = 8


def estimate_derivative(function: RealFunction, point: Number, order: int) -> Number:
    """Return the derivative of that `order` at `point`, by extrapolated central differences."""
    weights = [(-1) ** k * math.comb(order, k) for k in range(order + 1)]
    centre = arb(function(point))
    for relative_step in _RELATIVE_STEPS:
        long_step = relative_step * (abs(arb(point).mid()) if get_sign(point) else arb(1))
        differences, bends = [], []
        for step in (long_step, long_step / 2):
            values = [function(point + (order / 2 - k) * step) for k in range(order + 1)]
            total = sum((w * y for w, y in zip(weights, values, strict=True)), arb(0))
            differences.append(total / step**order)
            bends.append(abs(values[0] + values[-1] - 2 * centre))
        coarse, fine = differences
        # At a corner the bend halves with the step. On a smooth curve it falls to a quarter.
        if bends[1] > 0.4 * bends[0]:
            break
        estimate = _add_error((4 * fine - coarse) / 3, fine - coarse)
        if is_precise(estimate) or estimate.rel_accuracy_bits() > 40:
            return estimate
    raise EvaluationError("the function has no derivative there")


def estimate_limit(function: RealFunction, point: Number, side: int) -> Number:
    """Return the limit at `point`, from the left (`side` -1), the right (1) or both (0)."""
    if is_infinite(point):
        return _extrapolate_limit(_sample_far_values(function, get_sign(point)))
    limits = []
    for sign in (side,) if side else (1, -1):
        try:
            values = [function(arb(point) + sign * distance) for distance in _LIMIT_DISTANCES]
        except LimitExceededError:
            raise
        except EvaluationError:
            continue  # the function is defined on one side only
        limits.append(_extrapolate_limit(values))
    if not limits or not arb(limits[0]).overlaps(arb(limits[-1])):
        raise EvaluationError("the limit does not exist")
    return limits[0]


def _sample_far_values(function: RealFunction, sign: int) -> list[Number]:
    """Sample at even, odd and fractional points in turn, so that no period looks like a limit."""
    values = []
    for distance, offset in zip(_LIMIT_DISTANCES, cycle((0, 1, math.sqrt(0.3)))):
        even = arb(2 * round(0.5 / distance))
        try:
            values.append(function(sign * (even + offset)))
        except EvaluationError:
            values.append(function(sign * even))  # (-1)ⁿ needs whole numbers
    return values


def _extrapolate_limit(numbers: Sequence[Number]) -> Number:
    values = [*map(arb, numbers)]
    middle, last, tail = values[len(values) // 2], values[-1], values[-3:]
    if abs(last) <= 1e-9 * min(arb(1), abs(middle)) and all(abs(value) < 1e-6 for value in tail):
        return ZERO
    if all(abs(value - last) <= 1e-10 * abs(last) for value in tail):
        return _add_error(last, tail[0] - last)
    is_growing = all(a * b > 0 and abs(b) > abs(a) for a, b in pairwise(values))
    if is_growing and abs(last) > 1.5 * abs(middle):
        return arb.pos_inf() if last > 0 else arb.neg_inf()
    raise EvaluationError("the limit does not converge")


def estimate_infinite_sum(term: RealFunction, first: int) -> Number:
    """Return the sum of `term` from the index `first` on, directly or by Levin's transform."""
    terms: list[arb] = []
    total = arb(0)
    for index in range(first, first + _MAX_DIRECT_TERMS):
        terms.append(arb(term(arb(index))))
        total += terms[-1]
        negligible = 1e-16 * abs(total)
        latest = reversed(terms[-_NEGLIGIBLE_TERM_COUNT:])
        if len(terms) >= _MIN_DIRECT_TERMS and all(abs(value) < negligible for value in latest):
            return _add_error(total, 1e-14 * total)
        # A transform is quicker than summing terms that decay slowly.
        if len(terms) == _EXTRAPOLATED_TERM_COUNT:
            if (estimate := _accelerate_series(term, first, terms)) is not None:
                return estimate
    raise EvaluationError("the series diverges, or converges too slowly to be summed")


def _accelerate_series(term: RealFunction, first: int, terms: list[arb]) -> arb | None:
    try:
        far, farther = (absolute(term(arb(first + offset))) for offset in (10**6, 10**7))
    except EvaluationError:
        return None
    alternates = all(a * b < 0 for a, b in pairwise(terms[-10:]))
    # The transform also assigns values to divergent series, such as 1 + 2 + 4 + …
    if farther > far / arb(1.1 if alternates else 11):
        raise EvaluationError("the series does not converge")
    nonzero = [value for value in terms if get_sign(value)]
    if 2 * len(nonzero) < len(terms):
        return None
    rough, estimate = _apply_levin_transform(nonzero[:-8]), _apply_levin_transform(nonzero)
    is_settled = abs(estimate - rough) < 1e-10 * abs(estimate)
    return _add_error(estimate, 10 * (estimate - rough)) if is_settled else None


@cache
def _get_levin_coefficients(order: int) -> list[arb]:
    return [arb((-1) ** k * math.comb(order, k) * (k + 1) ** (order - 2)) for k in range(order + 1)]


def _apply_levin_transform(terms: Sequence[arb]) -> arb:
    coefficients = _get_levin_coefficients(len(terms) - 1)
    weights = [coefficient / term for coefficient, term in zip(coefficients, terms, strict=True)]
    weighted = (w * total for w, total in zip(weights, accumulate(terms), strict=True))
    return sum(weighted, arb(0)) / sum(weights, arb(0))


def _add_error(value: arb, error: arb) -> arb:
    return value + arb(0, error.abs_upper())
