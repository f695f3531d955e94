"""Impurity of tree nodes. `counts` has a column for each class and a row for each node."""

import numpy as np

from deckproof.expr.errors import EvaluationError
from deckproof.expr.library.function import VECTOR, Function, Parameter
from deckproof.expr.values import Array, Value, to_floats


def _as_counts(value: Value) -> Array:
    counts = np.atleast_2d(to_floats(value))
    if counts.shape[1] < 2 or (counts < 0).any() or not counts.sum(axis=1).all():
        raise EvaluationError("each node needs non-negative counts of at least two classes")
    return counts


def _compute_shares(counts: Array) -> Array:
    return np.asarray(counts / counts.sum(axis=1, keepdims=True))


def _compute_entropy(counts: Array) -> Array:
    shares = _compute_shares(counts)
    return np.asarray(-(shares * np.log(np.where(shares > 0, shares, 1))).sum(axis=1))


def _drop_parent(counts: Array) -> Array:
    children = counts[~np.isclose(2 * counts, counts.sum(axis=0)).all(axis=1)]
    return children if len(children) > 1 else counts


@np.errstate(all="ignore")
def _compute_weighted_mean(x: Array, weights: Array) -> float:
    if x.shape != weights.shape:
        raise EvaluationError("the shapes do not match")
    return float(x @ weights / weights.sum())


_COUNTS = Parameter(_as_counts)
FUNCTIONS = (
    Function(
        "gini_index",
        "Σ p(1 − p) of each node",
        lambda counts: 1 - (_compute_shares(counts) ** 2).sum(axis=1),
        counts=_COUNTS,
    ),
    Function("cross_entropy", "−Σ p ln p of each node", _compute_entropy, counts=_COUNTS),
    Function(
        "classification_error",
        "1 − max p of each node",
        lambda counts: 1 - _compute_shares(counts).max(axis=1),
        counts=_COUNTS,
    ),
    Function(
        "weighted_mean", "The mean of x, weighted by w", _compute_weighted_mean, x=VECTOR, w=VECTOR
    ),
    Function("node_sizes", "The total of each row", lambda c: c.sum(axis=1), counts=_COUNTS),
    Function("parent_node", "The total of each column", lambda c: c.sum(axis=0), counts=_COUNTS),
    Function(
        "child_nodes", "The rows, without one that totals the rest", _drop_parent, counts=_COUNTS
    ),
)
