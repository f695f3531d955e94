"""Functions of a time series, whose elements are in the order of time."""

from itertools import accumulate

import numpy as np

from deckproof.expr.errors import EvaluationError, LimitExceededError
from deckproof.expr.library.function import FLOAT, INTEGER, VECTOR, Function
from deckproof.expr.values import Array

_MAX_LENGTH = 10_000


@np.errstate(all="ignore")
def compute_autocorrelations(series: Array, last_lag: int | None = None) -> Array:
    """Return the autocorrelations of `series` from lag 1 to `last_lag`, by default all."""
    if last_lag is None and len(series) > _MAX_LENGTH:
        raise LimitExceededError(f"a series has more than {_MAX_LENGTH:,} elements")
    deviations = series - series.mean()
    products = [deviations[lag:] @ deviations[:-lag] for lag in range(1, len(series))[:last_lag]]
    return np.asarray(np.array(products) / (deviations @ deviations))


@np.errstate(all="ignore")
def _compute_smoothed_levels(series: Array, alpha: float, start: float) -> Array:
    levels = accumulate(series, lambda level, y: alpha * y + (1 - alpha) * level, initial=start)
    return np.array([*levels][1:])


def _compute_moving_averages(series: Array, length: int) -> Array:
    if not 1 <= length <= len(series):
        raise EvaluationError(f"the length {length} is not between 1 and {len(series)}")
    totals = np.cumsum([0, *series])
    return np.asarray((totals[length:] - totals[:-length]) / length)


def _count_to(count: int) -> Array:
    if count > _MAX_LENGTH:
        raise LimitExceededError(f"a series has more than {_MAX_LENGTH:,} elements")
    return np.arange(1.0, count + 1)


FUNCTIONS = (
    Function("acf", "Autocorrelations at lags 1 to n − 1", compute_autocorrelations, y=VECTOR),
    Function("first_differences", "Each element minus the one before it", np.diff, y=VECTOR),
    Function(
        "exponential_smoothing",
        "The level after each element, which has the weight α",
        _compute_smoothed_levels,
        y=VECTOR,
        α=FLOAT,
        start=FLOAT,
    ),
    Function(
        "moving_averages",
        "The mean of each run of k elements",
        _compute_moving_averages,
        y=VECTOR,
        k=INTEGER,
    ),
    Function("integers_until", "The vector 1, 2, …, n", _count_to, n=INTEGER),
    Function("last_element", "The last element", lambda series: float(series[-1]), y=VECTOR),
)
