"""Dendrograms of hierarchical clustering, from observations or from their distances."""

from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure
lazy from scipy.cluster import hierarchy
lazy from scipy.spatial.distance import pdist, squareform

from deckproof.core.options import OptionKey
from deckproof.expr.values import Array
from deckproof.figures import style
from deckproof.figures.formatting import format_label, format_number, format_numbers, wrap_labels
from deckproof.figures.options import FigureSpec, OptionError, make_schema
from deckproof.figures.plot import PlotData

_LINKAGES = ("complete", "single", "average", "centroid", "ward")
OPTIONS = make_schema(
    OptionKey("data", "matrix", "A row or a number for each observation; or use `distances`."),
    OptionKey("distances", "matrix", "A symmetric matrix of dissimilarities; or use `data`."),
    OptionKey("linkage", "text", f"One of {', '.join(_LINKAGES)}; complete by default."),
    OptionKey("labels", "texts", "A name for each observation; by default, from the CSV file."),
    OptionKey("cut", "number", "Draw a line at this height; on the back, color its clusters."),
    OptionKey("clusters", "number", "Cut the tree into this number of clusters."),
)
_MAX_LEAF_COUNT = 200
# With more leaves than these, the leaves have no labels, or the merges no printed heights.
_MAX_LABEL_COUNT, _MAX_ANNOTATED_LEAF_COUNT = 30, 8
_MAX_LABEL_LENGTH = 16
# The number of characters of leaf labels that fit under the plot.
_AXIS_WIDTH = 36
# Heights that agree to this many digits are tied on every platform.
_DIGIT_COUNT = 11


def plan_plot(spec: FigureSpec) -> tuple[PlotData, str]:
    """Return the plot data and alt text of the dendrogram that `spec` describes."""
    option = spec.get_single_option("data", "distances")
    leaf_count, linkage = len(spec.values[option]), spec.get_choice("linkage", _LINKAGES)
    if not 2 <= leaf_count <= _MAX_LEAF_COUNT:
        message = f"expected 2 to {_MAX_LEAF_COUNT} observations, got {leaf_count}"
        raise OptionError(option, message)
    table = spec.scope.get_table(spec.raw_values[option])
    names = table.labels if table and table.labels else map(str, range(1, leaf_count + 1))
    labels = spec.get_items("labels", leaf_count, [*map(format_label, names)])
    tree = hierarchy.linkage(_round_heights(_get_distances(spec, option)), linkage)
    tree[:, 2] = _round_heights(tree[:, 2])
    data: PlotData = {
        "merges": tree[:, :2].astype(int).tolist(),
        "heights": tree[:, 2],
        "order": (order := hierarchy.leaves_list(tree).tolist()),
        "labels": labels,
        "cut": (cut := _find_cut(spec, tree)),
        # On the front, the heights and the clusters could reveal the answer.
        "has_heights": not spec.is_on_front,
    }
    alt_text = f"Dendrogram of {leaf_count} observations"
    if not spec.is_on_front:
        alt_text += f" with {linkage} linkage, merging at the heights {format_numbers(tree[:, 2])}"
    if cut is not None:
        alt_text += f", cut at {format_number(cut)}"
    if cut is not None and ("clusters" in spec.values or not spec.is_on_front):
        numbers = hierarchy.fcluster(tree, cut, "distance")
        clusters = [[i for i in order if numbers[i] == n] for n in dict.fromkeys(numbers[order])]
        data["clusters"] = clusters
        alt_text += f" into {len(clusters)} clusters"
        if leaf_count <= _MAX_LABEL_COUNT:
            alt_text += ": " + "; ".join(", ".join(labels[i] for i in c) for c in clusters)
    return data, alt_text


def _round_heights(heights: Array) -> Array:
    return np.array([float(f"{height:.{_DIGIT_COUNT}g}") for height in heights])


def _get_distances(spec: FigureSpec, option: str) -> Array:
    """Return the distance of each pair of observations, in scipy's condensed form."""
    matrix = spec.values[option]
    if option == "data":
        return np.asarray(pdist(matrix))
    is_symmetric = matrix.shape == matrix.T.shape and np.allclose(matrix, matrix.T, atol=0)
    if not is_symmetric or matrix.min() < 0 or np.diag(matrix).any():
        message = "expected a symmetric matrix with zeros on its diagonal and no negative value"
        raise OptionError(option, message)
    return np.asarray(squareform(matrix, checks=False))


def _find_cut(spec: FigureSpec, tree: Array) -> float | None:
    """Return the height of the cut. For a number of clusters, it is midway between two merges."""
    if spec.values.keys().isdisjoint(("cut", "clusters")):
        return None
    if spec.get_single_option("cut", "clusters") == "cut":
        if spec.values["cut"] < 0:
            raise OptionError("cut", f"expected a height of at least 0, got {spec.values['cut']:g}")
        return float(_round_heights(np.array([spec.values["cut"]]))[0])
    count = spec.get_count("clusters", len(tree) + 1) or 1
    # Under centroid linkage a merge may be lower than those inside it, which then decide.
    heights = np.sort(hierarchy.maxdists(tree))
    above, below = [1.2 * heights[-1] or 1, *heights[::-1], 0][count - 1 : count + 1]
    if above == below:
        raise OptionError("clusters", f"merges tie at {below:g}, so no cut gives {count} clusters")
    return float(above + below) / 2


def draw_plot(figure: Figure, data: PlotData) -> None:
    """Draw the tree in `data` on `figure`. It lies on its side if the labels need the space."""
    axes = figure.subplots()
    leaf_count = len(data["order"])
    line_count = 2 if leaf_count <= _MAX_ANNOTATED_LEAF_COUNT else 1
    labels = wrap_labels([data["labels"][i] for i in data["order"]], _MAX_LABEL_LENGTH, line_count)
    has_labels = leaf_count <= _MAX_LABEL_COUNT
    is_sideways = has_labels and leaf_count * (max(map(len, labels)) + 1) > _AXIS_WIDTH
    _draw_merges(axes, data, is_sideways=is_sideways)
    top = 1.12 * max(*data["heights"], data["cut"] or 0) or 1
    leaf_limits = -0.6, leaf_count - 0.4
    if is_sideways:
        figure.set_figheight(
            max(2.4, 0.9 + 0.2 * line_count * leaf_count + 0.4 * ("title" in data))
        )
        axes.set(xlim=(0, top), ylim=leaf_limits[::-1], xlabel="Height")
        style.set_tick_locator(axes, data["heights"])
    else:
        axes.set(xlim=leaf_limits, ylim=(0, top), ylabel="Height")
    leaf_axis, height_axis = (axes.yaxis, axes.xaxis) if is_sideways else (axes.xaxis, axes.yaxis)
    leaf_axis.set_ticks(*((range(leaf_count), labels) if has_labels else ([], [])))
    leaf_axis.set_tick_params(length=0, pad=6)
    leaf_axis.grid(False)
    height_axis.grid(True)
    axes.spines["left" if is_sideways else "bottom"].set_visible(False)
    if data["cut"] is not None:
        draw_line = axes.axvline if is_sideways else axes.axhline
        draw_line(data["cut"], color=style.MUTED_COLOR, linestyle="--", linewidth=1.5, zorder=1)


def _draw_merges(axes: Axes, data: PlotData, *, is_sideways: bool) -> None:
    leaves = range(leaf_count := len(data["order"]))
    cluster_indices = {
        leaf: i for i, members in enumerate(data.get("clusters", ())) for leaf in members
    }
    # The position, height and cluster of each leaf, and then of each merge.
    nodes = [(data["order"].index(leaf), 0.0, cluster_indices.get(leaf)) for leaf in leaves]
    line_style: dict[str, Any] = {
        "linewidth": 2 if leaf_count <= _MAX_LABEL_COUNT else 1,
        "clip_on": False,
    }
    step = -1 if is_sideways else 1
    for children, height in zip(data["merges"], data["heights"], strict=True):
        positions, _, clusters = zip(*(nodes[child] for child in children), strict=True)
        center, is_cluster = sum(positions) / 2, clusters[0] == clusters[1]
        for position, child_height, cluster in (nodes[child] for child in children):
            # A branch has its cluster's color up to the cut, so that one leaf shows as a cluster.
            top = height if is_cluster or cluster is None else data["cut"]
            path = [position, position, center], [child_height, height, height]
            branch = [position, position], [child_height, top]
            trunk_color = _get_color(cluster if is_cluster else None, data)
            axes.plot(*path[::step], color=trunk_color, solid_joinstyle="miter", **line_style)
            if not is_cluster:
                axes.plot(*branch[::step], color=_get_color(cluster, data), **line_style)
        nodes.append((center, height, clusters[0] if is_cluster else None))
        if data["has_heights"] and leaf_count <= _MAX_ANNOTATED_LEAF_COUNT:
            point = (height, center) if is_sideways else (center, height)
            label = axes.annotate(format_number(height), point, (3, 2), textcoords="offset points")
            label.set(fontsize=10, va="bottom", color=style.TEXT_COLOR)
            label.set(bbox=style.TEXT_BOX, zorder=1.5)


def _get_color(cluster_index: int | None, data: PlotData) -> str:
    if cluster_index is not None:
        return style.COLORS[cluster_index % len(style.COLORS)]
    return style.MUTED_COLOR if "clusters" in data else style.COLORS[0]
