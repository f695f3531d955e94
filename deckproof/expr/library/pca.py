"""Principal components. Each function takes the eigenvalues in any order, or their matrix."""

import numpy as np

from deckproof.expr.errors import EvaluationError
from deckproof.expr.library.function import FLOAT, SQUARE_MATRIX, VALUE, Function
from deckproof.expr.library.linear_algebra import compute_eigenpairs, compute_eigenvector
from deckproof.expr.values import Array, Value, as_vector, is_matrix


def get_sorted_eigenvalues(value: Value) -> Array:
    """Return the eigenvalues in the vector or of the matrix `value`, largest first."""
    return compute_eigenpairs(value)[0] if is_matrix(value) else np.sort(as_vector(value))[::-1]


def count_components_for_share(eigenvalues: Value, share: float) -> int:
    """Return how many components explain at least `share` of the variance."""
    if not 0 < share <= 1:
        raise EvaluationError("the share must be above 0 and at most 1, as in 0.9 or 90%")
    values = get_sorted_eigenvalues(eigenvalues)
    # Reaching the share exactly counts, despite rounding error.
    return int(np.argmax(np.cumsum(values) / values.sum() >= share - 1e-9)) + 1


def count_kaiser_components(eigenvalues: Value) -> int:
    """Return how many of `eigenvalues` exceed 1."""
    return int(np.sum(get_sorted_eigenvalues(eigenvalues) > 1 + 1e-9))


def _compute_loadings(matrix: Array) -> Array:
    return np.array([compute_eigenvector(matrix, index + 1) for index in range(len(matrix))])


FUNCTIONS = (
    Function(
        "loading_vectors",
        "The unit eigenvectors as rows, largest eigenvalue first",
        _compute_loadings,
        A=SQUARE_MATRIX,
    ),
    Function(
        "components_for",
        "How many components reach that share of the variance; exactly reaching it counts",
        count_components_for_share,
        λ=VALUE,
        share=FLOAT,
    ),
    Function("descending", "The eigenvalues, largest first", get_sorted_eigenvalues, λ=VALUE),
    Function("kaiser", "How many eigenvalues exceed 1", count_kaiser_components, λ=VALUE),
)
