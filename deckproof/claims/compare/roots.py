"""Finds the solution of a system of equations that is near a stated one."""

from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from deckproof.expr.errors import EvaluationError
from deckproof.expr.numbers import ZERO, Number, to_ball

_MAX_ITERATION_COUNT = 40
# Each is relative to the size of a coordinate.
_START_OFFSET, _DIFFERENCE_STEP, _RELATIVE_ERROR, _CONVERGED_CORRECTION = 1e-3, 1e-7, 1e-10, 1e-13


def find_solution_near(
    get_residuals: Callable[[list[float]], list[float]], start: Sequence[float]
) -> list[Number] | None:
    """Return where `get_residuals` is zero, by Newton's method from `start`, or None."""
    scale = np.array([abs(x) or 1.0 for x in start])
    offset = _START_OFFSET * scale
    point = start + offset  # The derivative may be zero at `start`, between two roots.
    with suppress(EvaluationError, np.linalg.LinAlgError):
        for _ in range(_MAX_ITERATION_COUNT):
            residuals = np.array(get_residuals(point.tolist()))
            steps = _DIFFERENCE_STEP * np.maximum(np.abs(point), offset)
            shifted = np.array([get_residuals(row) for row in (point + np.diag(steps)).tolist()])
            correction = np.linalg.solve((shifted - residuals).T / steps, residuals)
            point = point - correction
            is_zero = np.abs(point) < _RELATIVE_ERROR * scale
            if np.all(is_zero | (np.abs(correction) <= _CONVERGED_CORRECTION * np.abs(point))):
                values = np.where(is_zero, 0, point).tolist()
                return [to_ball(x, _RELATIVE_ERROR * abs(x)) if x else ZERO for x in values]
    return None
