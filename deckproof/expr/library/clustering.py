"""Distances and clusters. `X` has a row for each point; `groups` numbers each point's cluster."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations

import numpy as np
lazy from scipy.cluster import hierarchy

from deckproof.expr.errors import EvaluationError, LimitExceededError
from deckproof.expr.library.function import (
    FLOAT,
    SQUARE_MATRIX,
    VECTOR,
    Function,
    Parameter,
    make_optional,
)
from deckproof.expr.values import MAX_MATRIX_DIMENSION, Array, Value, to_floats

type _Linkage = Callable[[Array], np.floating]


def _as_points(value: Value) -> Array:
    """A vector is a list of points on a line."""
    points = np.atleast_1d(to_floats(value))
    if max(points.shape) > MAX_MATRIX_DIMENSION:
        raise LimitExceededError(f"there are more than {MAX_MATRIX_DIMENSION} points or columns")
    return points.reshape(len(points), -1)


def _compute_distances(points: Array, order: float = 2) -> Array:
    if order < 1:
        raise EvaluationError(f"the order {order:g} of a distance is less than 1")
    return np.array([np.linalg.norm(points - point, order, axis=1) for point in points])


def _find_members(groups: Array, point_count: int) -> list[list[int]]:
    """Return the indices of the points in each cluster. Those in group 0 are in none."""
    if len(groups) != point_count or not groups.any():
        raise EvaluationError(f"`groups` needs a cluster number for each of {point_count} points")
    return [np.flatnonzero(groups == group).tolist() for group in np.unique(groups[groups != 0])]


def _compute_centroids(points: Array, groups: Array) -> Array:
    return np.array([points[rows].mean(axis=0) for rows in _find_members(groups, len(points))])


@np.errstate(all="ignore")
def _compute_within_squares(points: Array, groups: Array) -> Array:
    members = _find_members(groups, len(points))
    return np.array([len(rows) * points[rows].var(axis=0).sum() for rows in members])


def _iter_linkages(link: _Linkage, distances: Array, members: list[list[int]]) -> Iterator[float]:
    return (float(link(distances[np.ix_(*pair)])) for pair in combinations(members, 2))


def _compute_linkages(link: _Linkage, distances: Array, groups: Array) -> Array:
    return np.array([*_iter_linkages(link, distances, _find_members(groups, len(distances)))])


def _compute_fusion_heights(method: str, distances: Array) -> Array:
    if len(distances) < 2 or distances.min() < 0:
        raise EvaluationError("`D` needs at least two points and no negative distance")
    condensed = distances[np.triu_indices(len(distances), 1)]
    return np.asarray(hierarchy.linkage(condensed, method)[:, 2])


_LINKAGES = (
    ("single", "least", np.min),
    ("complete", "greatest", np.max),
    ("average", "mean", np.mean),
)
_POINTS = Parameter(_as_points)
FUNCTIONS = (
    Function(
        "distance_matrix",
        "Between the rows: Euclidean, or Manhattan for order 1",
        _compute_distances,
        X=_POINTS,
        order=make_optional(FLOAT),
    ),
    Function(
        "above_diagonal",
        "The elements above the diagonal, row by row",
        lambda matrix: matrix[np.triu_indices(len(matrix), 1)],
        D=SQUARE_MATRIX,
    ),
    Function(
        "cluster_means", "The centroids, as rows", _compute_centroids, X=_POINTS, groups=VECTOR
    ),
    Function(
        "within_squares",
        "Each cluster's sum of squared distances to its centroid",
        _compute_within_squares,
        X=_POINTS,
        groups=VECTOR,
    ),
    *(
        Function(
            f"{name}_linkage",
            f"The {word} distance between each pair of clusters",
            partial(_compute_linkages, link),
            D=SQUARE_MATRIX,
            groups=VECTOR,
        )
        for name, word, link in _LINKAGES
    ),
    *(
        Function(
            f"{name}_heights",
            f"The height of each fusion under {name} linkage",
            partial(_compute_fusion_heights, name),
            D=SQUARE_MATRIX,
        )
        for name, _, _ in _LINKAGES
    ),
)
