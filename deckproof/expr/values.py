"""The values of expressions: numbers, vectors and matrices, and conversions between them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from deckproof.expr.errors import EvaluationError, LimitExceededError
from deckproof.expr.numbers import (
    FLOAT_ERROR,
    Number,
    find_integer,
    is_exact_integer,
    require_finite,
    to_ball,
    to_float,
)

# A vector or a matrix.
type Array = NDArray[np.float64]
type Value = Number | Array
# A value in built-in and numpy types, as figures and formatting use it.
type PlainValue = int | float | Array

MAX_CELL_COUNT = 1_000_000
# For algorithms that are cubic in the dimension.
MAX_MATRIX_DIMENSION = 200
# A larger float is not accurate to its units digit.
MAX_EXACT_FLOAT = 1e15
FLOAT_DIGIT_COUNT = 15


class Table(NamedTuple):
    """Data with named columns. In arithmetic it is the matrix `values`."""

    values: Array
    columns: tuple[str, ...]
    # The first column of text, if there is one.
    labels: tuple[str, ...]


def to_value(result: Value | PlainValue) -> Value:
    """Return the finite `result` of a function. A float or a single cell becomes a ball."""
    if isinstance(result, (fmpq, arb)):
        return require_finite(result)
    if isinstance(result, int):
        return require_finite(fmpq(result))
    if not np.size(result) or not np.isfinite(result).all():
        raise EvaluationError("the result has no finite value")
    return to_ball(np.asarray(result, float).item()) if np.size(result) == 1 else np.asarray(result)


def to_plain(value: Value) -> PlainValue:
    """Return `value` as an int if it is an exact integer, else as a float or an array."""
    if isinstance(value, np.ndarray):
        return value
    return int(value.p) if is_exact_integer(value) else to_float(value)


def to_floats(value: Value) -> float | Array:
    """Return `value` in floating point, for use with numpy."""
    return value if isinstance(value, np.ndarray) else to_float(value)


def to_cells(value: Value) -> list[Number]:
    """Return the numbers in `value`, row by row."""
    if not isinstance(value, np.ndarray):
        return [value]
    return [to_ball(cell) for cell in value.ravel().tolist()]


def expand_to_arrays(*operands: Value) -> tuple[Array, ...]:
    """Return `operands` as arrays of one shape. A number is repeated; arrays must agree."""
    arrays = [operand for operand in operands if isinstance(operand, np.ndarray)]
    if not all(has_same_shape(arrays[0], array) for array in arrays):
        raise EvaluationError("the shapes do not match")
    shape = arrays[0].shape
    return tuple(
        item.reshape(shape) if isinstance(item, np.ndarray) else np.full(shape, to_float(item))
        for item in operands
    )


def map_cells(function: Callable[..., Number], *operands: Value) -> Value:
    """Return `function` of the numbers at each position of `operands`."""
    if not any(isinstance(operand, np.ndarray) for operand in operands):
        return function(*operands)
    arrays = expand_to_arrays(*operands)
    results = map(function, *map(to_cells, arrays), strict=True)
    return np.array([*map(to_float, results)]).reshape(arrays[0].shape)


def as_number(value: Value) -> Number:
    """Return `value`, or raise if it is a vector or a matrix."""
    if isinstance(value, np.ndarray):
        raise EvaluationError("one number is needed here, not a vector or a matrix")
    return value


def as_float(value: Value) -> float:
    """Return `value` as a float, or raise if it is not one number."""
    return to_float(as_number(value))


def as_integer(value: Value) -> int:
    """Return `value` as an int, or raise if it is not a whole number."""
    if (integer := find_integer(as_number(value))) is None:
        raise EvaluationError("a whole number is needed here")
    return integer


def stack_values(*items: Value) -> Array:
    """Return numbers as a vector, or vectors as the rows of a matrix."""
    rows = [*map(to_floats, items)]
    if len({np.shape(row) for row in rows}) != 1:
        raise EvaluationError("the shapes do not match")
    if len(rows) * np.size(rows[0]) > MAX_CELL_COUNT:
        raise LimitExceededError(f"a matrix has more than {MAX_CELL_COUNT:,} cells")
    if np.ndim(rows[0]) > 1:
        raise EvaluationError("an array has more than two dimensions")
    return np.array(rows)


def as_vector(*items: Value) -> Array:
    """Return one vector, or several numbers, as a one-dimensional array."""
    array = to_floats(items[0]) if len(items) == 1 else stack_values(*items)
    if (vector := np.atleast_1d(np.squeeze(array))).ndim != 1:
        raise EvaluationError("a vector is needed here, not a matrix")
    return vector


def as_numbers(*items: Value) -> list[Number]:
    """Return the elements of one vector, or several numbers, which stay exact."""
    return to_cells(as_vector(*items)) if len(items) == 1 else [*map(as_number, items)]


def as_matrix(value: Value) -> Array:
    """Return `value`, or raise if it is not two-dimensional."""
    if not isinstance(value, np.ndarray) or value.ndim != 2:
        raise EvaluationError("a matrix is needed here")
    if min(value.shape) > MAX_MATRIX_DIMENSION:
        raise LimitExceededError(f"a matrix has more than {MAX_MATRIX_DIMENSION} rows and columns")
    return value


def as_square_matrix(value: Value) -> Array:
    """Return `value`, or raise if it is not a square matrix."""
    if (matrix := as_matrix(value)).shape[0] != matrix.shape[1]:
        raise EvaluationError("a square matrix is needed here")
    return matrix


def is_matrix(value: Value) -> bool:
    """Return whether `value` has several rows and several columns."""
    return isinstance(value, np.ndarray) and value.squeeze().ndim == 2


def has_same_shape(first: Value, second: Value) -> bool:
    """Return whether the shapes agree. A list such as (1, 2) matches a row or a column."""
    if not (isinstance(first, np.ndarray) and isinstance(second, np.ndarray)):
        return not (isinstance(first, np.ndarray) or isinstance(second, np.ndarray))
    if first.ndim == second.ndim:
        return first.shape == second.shape
    return first.squeeze().shape == second.squeeze().shape


def get_max_magnitude(value: float | Array) -> float:
    """Return the largest absolute value in `value`."""
    return float(np.abs(value).max())


def remove_roundoff(result: float | Array, scale: float | Array) -> Array:
    """Return `result` with zeros where it is only rounding error from inputs of size `scale`."""
    return np.where(np.abs(result) < FLOAT_ERROR * scale, 0.0, result)


def round_cancellation(result: float | Array, scale: float | Array) -> Array:
    """Return the sum `result` rounded to the digits that terms of size `scale` determine.

    In floating point 2500.35 − 2500 is 0.34999999999990905, which would print as 0.3.
    """
    with np.errstate(all="ignore"):
        factor = 10 ** (FLOAT_DIGIT_COUNT - 1 - np.floor(np.log10(scale)))
        rounded = np.rint(result * factor) / factor
    return np.where(np.isfinite(rounded) & (10 * np.abs(result) < scale), rounded, result)
