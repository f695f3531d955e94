"""Summaries of data: of some numbers, or of each column of a table."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from deckproof.expr.errors import EvaluationError, LimitExceededError
from deckproof.expr.library.function import (
    VALUE,
    VECTOR,
    Function,
    Result,
    make_optional,
    make_variadic,
)
from deckproof.expr.values import (
    MAX_MATRIX_DIMENSION,
    Array,
    Value,
    as_matrix,
    as_vector,
    is_matrix,
    round_cancellation,
    to_floats,
)


def _define_summary(name: str, help: str, function: Callable[..., ArrayLike]) -> Function:
    @np.errstate(all="ignore")
    def compute_summary(*items: Value) -> Array:
        if len(items) == 1 and not isinstance(items[0], np.ndarray):
            raise EvaluationError("several numbers are needed here")
        is_table = len(items) == 1 and is_matrix(items[0])
        data = to_floats(items[0]) if is_table else as_vector(*items)
        return np.asarray(function(data, axis=0), dtype=float)

    return Function(name, help, compute_summary, x=make_variadic(VALUE))


def _add_terms(function: Callable[..., Array], terms: Array, axis: int) -> Array:
    return round_cancellation(function(terms, axis=axis), function(np.abs(terms), axis=axis))


def _compute_association(
    function: Callable[..., Array], x: Value, y: Array | None = None
) -> Result:
    """Return `function`'s matrix for the columns of `x`, or its one number for `x` and `y`."""
    if not isinstance(x, np.ndarray) or len(x) < 2:
        raise EvaluationError("several rows are needed here")
    if y is not None:
        if as_vector(x).size != y.size:
            raise EvaluationError("the shapes do not match")
        return float(function(as_vector(x), y)[0, 1])
    if as_matrix(x).shape[1] > MAX_MATRIX_DIMENSION:
        raise LimitExceededError(f"a table has more than {MAX_MATRIX_DIMENSION} columns")
    return function(x, rowvar=False)


def _define_association(name: str, help: str, function: Callable[..., Array]) -> Function:
    implementation = partial(_compute_association, function)
    return Function(name, help, implementation, x=VALUE, y=make_optional(VECTOR))


FUNCTIONS = (
    _define_summary(
        "sum", "Total, of numbers, a vector or each column", partial(_add_terms, np.sum)
    ),
    _define_summary("cumsum", "Running totals", partial(_add_terms, np.cumsum)),
    _define_summary("mean", "Arithmetic mean", partial(_add_terms, np.mean)),
    _define_summary("median", "Median", np.median),
    _define_summary("var", "Variance, over n − 1", partial(np.var, ddof=1)),
    _define_summary("std", "Standard deviation, over n − 1", partial(np.std, ddof=1)),
    _define_summary("pvar", "Variance of a population, over n", np.var),
    _define_summary("pstd", "Standard deviation of a population, over n", np.std),
    _define_association("cov", "Covariance of two vectors, or the matrix for a table", np.cov),
    _define_association("corr", "Correlation, likewise", np.corrcoef),
)
