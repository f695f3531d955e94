"""Functions of vectors and matrices, in floating point."""

import numpy as np
from flint import arb

from deckproof.expr.errors import EvaluationError, LimitExceededError
from deckproof.expr.library.function import (
    FLOAT,
    INTEGER,
    MATRIX,
    SQUARE_MATRIX,
    VALUE,
    VECTOR,
    Function,
    make_optional,
    make_variadic,
)
from deckproof.expr.numbers import FLOAT_ERROR, to_ball
from deckproof.expr.values import (
    MAX_CELL_COUNT,
    MAX_MATRIX_DIMENSION,
    Array,
    Value,
    as_square_matrix,
    as_vector,
    get_max_magnitude,
    is_matrix,
    remove_roundoff,
    round_cancellation,
    to_floats,
)

_MAX_EXPONENT = 1_000
# Inverting a worse-conditioned matrix loses more than `FLOAT_ERROR` allows.
_MAX_CONDITION_NUMBER = 1e8


def multiply_arrays(left: Array, right: Array) -> Array:
    """Return the matrix product, or the dot product of two vectors whose shapes allow no other."""
    if left.shape[-1] != right.shape[0]:
        left, right = as_vector(left), as_vector(right)
    if left.shape[-1] != right.shape[0]:
        raise EvaluationError("the shapes do not match")
    cell_count = left.size // left.shape[-1] * (right.size // right.shape[0])
    if cell_count > MAX_CELL_COUNT or cell_count * left.shape[-1] > 100 * MAX_CELL_COUNT:
        raise LimitExceededError("the matrix product is too large")
    scale = np.abs(left) @ np.abs(right)
    return remove_roundoff(round_cancellation(left @ right, scale), scale)


def compute_outer_product(left: Array, right: Array) -> Array:
    """Return `left` times the transposed `right`. A list is a column unless it is transposed."""
    if left.ndim == right.ndim == 1:
        left, right = left[:, None], right[None, :]
    return multiply_arrays(left, right)


def compute_cross_product(left: Array, right: Array) -> Array:
    """Return the cross product of two 3-vectors, or else the matrix product."""
    if left.size == right.size == 3 and left.shape == right.shape:
        return np.cross(as_vector(left), as_vector(right)).astype(float).reshape(left.shape)
    return multiply_arrays(left, right)


def compute_array_power(base: Array, exponent: float) -> Array:
    """Return the power of a matrix `base`, or of each element of a vector."""
    if not is_matrix(base):
        return base**exponent
    if not exponent.is_integer() or abs(exponent) > _MAX_EXPONENT:
        raise EvaluationError(f"a matrix needs a whole exponent of at most {_MAX_EXPONENT:,}")
    matrix = as_square_matrix(base)
    if exponent < 0 and not np.linalg.cond(matrix) < _MAX_CONDITION_NUMBER:
        raise EvaluationError("the matrix is singular, or nearly so")
    power = np.linalg.matrix_power(matrix, int(exponent))
    return remove_roundoff(power, get_max_magnitude(power))


def transpose_array(value: Value) -> Array:
    """Return the transpose of the vector or matrix `value`."""
    if not isinstance(value, np.ndarray):
        raise EvaluationError("only a vector or a matrix has a transpose")
    return value.T


def get_element(value: Value, *indices: int) -> float:
    """Return the element of `value` at `indices`, which count from 1."""
    if not isinstance(value, np.ndarray) or (array := value.squeeze()).ndim != len(indices):
        raise EvaluationError("the number of subscripts does not match the dimensions")
    if not all(1 <= index <= size for index, size in zip(indices, array.shape, strict=True)):
        raise EvaluationError("the subscript is out of range")
    return float(array[*(index - 1 for index in indices)])


def _get_row(matrix: Array, number: int) -> Array:
    if not 1 <= number <= len(matrix):
        raise EvaluationError(f"{number} is not between 1 and {len(matrix)}")
    return matrix[number - 1, :]


def compute_determinant(value: Value) -> arb:
    """Return the determinant of `value`, with an error bound that allows for cancellation."""
    matrix = as_square_matrix(value)
    hadamard_bound = float(np.prod(np.linalg.norm(matrix, axis=1)))
    return to_ball(float(np.linalg.det(matrix)), FLOAT_ERROR / 100 * hadamard_bound)


def _convert_diagonal(*items: Value) -> Array:
    if len(items) == 1 and np.ndim(to_floats(items[0])) == 2:
        return np.diag(as_square_matrix(items[0]))
    if (entries := as_vector(*items)).size > MAX_MATRIX_DIMENSION:
        raise LimitExceededError(f"a diagonal has more than {MAX_MATRIX_DIMENSION} entries")
    return np.diag(entries)


def _repeat_number(value: float, count: int) -> Array:
    if count > MAX_CELL_COUNT:
        raise LimitExceededError(f"a vector has more than {MAX_CELL_COUNT:,} elements")
    return np.full(max(count, 0), value)


def _get_length(value: Value) -> int:
    if not isinstance(value, np.ndarray):
        raise EvaluationError("only a vector or a matrix has a length")
    return len(value)


@np.errstate(all="ignore")
def _compute_norm(value: Value) -> float:
    return float(np.linalg.norm(to_floats(value)))


def compute_eigenpairs(value: Value) -> tuple[Array, Array]:
    """Return the eigenvalues of `value` in descending order, and unit eigenvectors as columns."""
    matrix = as_square_matrix(value)
    is_symmetric = np.allclose(matrix, matrix.T, rtol=FLOAT_ERROR, atol=0)
    eigenvalues, eigenvectors = np.linalg.eigh(matrix) if is_symmetric else np.linalg.eig(matrix)
    if np.iscomplex(eigenvalues).any():
        raise EvaluationError("the eigenvalues are not real")
    order = np.argsort(-eigenvalues.real, kind="stable")
    values, vectors = eigenvalues.real[order], eigenvectors.real[:, order]
    # The first large entry is made positive, so that the sign does not depend on LAPACK's build.
    leading = np.argmax(np.abs(vectors) > np.abs(vectors).max(axis=0) - 1e-9, axis=0)
    vectors = vectors * np.sign(vectors[leading, np.arange(len(order))])
    return remove_roundoff(values, get_max_magnitude(values)), vectors


def compute_eigenvector(matrix: Array, number: int = 1) -> Array:
    """Return the unit eigenvector of the eigenvalue of `matrix` that ranks `number`, from 1."""
    values, vectors = compute_eigenpairs(matrix)
    vector = _get_row(vectors.T, number)
    if np.sum(np.abs(values - values[number - 1]) <= 1e-9 * get_max_magnitude(values)) > 1:
        raise EvaluationError("the eigenvalue is repeated, so its eigenvector is not unique")
    return remove_roundoff(vector, 1)


def _compute_singular_values(matrix: Array) -> Array:
    values = np.linalg.svd(matrix, compute_uv=False).astype(float)
    return remove_roundoff(values, get_max_magnitude(values))


FUNCTIONS = (
    Function("len", "How many elements, or rows", _get_length, v=VALUE),
    Function("repeat", "A vector of n times x", _repeat_number, x=FLOAT, n=INTEGER),
    Function(
        "concat",
        "Vectors end to end",
        lambda *parts: np.concatenate(parts),
        v=make_variadic(VECTOR),
    ),
    Function("row", "Row k, counted from 1", _get_row, A=MATRIX, k=INTEGER),
    Function("column", "Column k", lambda matrix, k: _get_row(matrix.T, k), A=MATRIX, k=INTEGER),
    Function("norm", "Euclidean length", _compute_norm, v=VALUE),
    Function("det", "Determinant", compute_determinant, A=SQUARE_MATRIX),
    Function("trace tr", "Trace", np.trace, A=SQUARE_MATRIX),
    Function(
        "diag",
        "A diagonal matrix, or a matrix's diagonal",
        _convert_diagonal,
        x=make_variadic(VALUE),
    ),
    Function(
        "eigenvalues",
        "In descending order",
        lambda matrix: compute_eigenpairs(matrix)[0],
        A=SQUARE_MATRIX,
    ),
    Function(
        "eigenvector",
        "Of length 1, up to sign",
        compute_eigenvector,
        A=SQUARE_MATRIX,
        k=make_optional(INTEGER),
    ),
    Function("singular_values", "In descending order", _compute_singular_values, A=MATRIX),
)
