"""Scatter plots, with a least-squares line or with groups and their centroids."""

from typing import Any

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from deckproof.core.options import OptionKey
from deckproof.expr.values import Array, round_cancellation
from deckproof.figures import style
from deckproof.figures.formatting import format_number, format_numbers, wrap_labels
from deckproof.figures.label_layout import Label, draw_point_labels
from deckproof.figures.options import MAX_SERIES_COUNT, FigureSpec, OptionError, make_schema
from deckproof.figures.plot import PlotData

OPTIONS = make_schema(
    OptionKey("x", "numbers", "The x values.", is_required=True),
    OptionKey("y", "numbers", "The y values.", is_required=True),
    OptionKey("fit", "flag", "Draw the least-squares line; the default without groups."),
    OptionKey("groups", "texts", "The group of each point: names, an expression or a CSV given."),
    OptionKey("centroids", "flag", "Mark each group's mean; `centers` marks other positions."),
    OptionKey("centers", "matrix", "The positions of centroids, as a row (x, y) for each."),
    OptionKey("labels", "texts", "A name for each point."),
)
_MAX_LABEL_COUNT, _MAX_LABEL_LENGTH = 20, 14
# Both axes have one scale, so that distances are true, unless their ranges differ by more.
_MAX_RANGE_RATIO = 4
# A coefficient that contributes less than this fraction of y is rounding error.
_ROUNDOFF = 1e-9


def plan_plot(spec: FigureSpec) -> tuple[PlotData, str]:
    """Return the plot data and alt text of the scatter plot that `spec` describes."""
    x, y = spec.values["x"], spec.values["y"]
    if len(x) != len(y):
        raise OptionError("y", f"expected {len(x)} values, one for each x, got {len(y)}")
    data: PlotData = {"x": x, "y": y}
    data |= {f"{axis}label": label for axis in "xy" if (label := spec.get_axis_label(axis))}
    alt_text = f"Scatter plot of {len(x)} points"
    if labels := spec.get_items("labels", len(x)):
        if len(labels) > _MAX_LABEL_COUNT:
            raise OptionError("labels", f"expected at most {_MAX_LABEL_COUNT}, got {len(labels)}")
        data["labels"] = labels
    if groups := _find_groups(spec):
        data["groups"] = list(groups.items())
        sizes = (f"{name} ({len(indices)})" for name, indices in groups.items())
        alt_text += f" in {', '.join(sizes)}"
    if (centroids := _find_centroids(spec, groups)) is not None:
        data["centroids"] = centroids
        # On the front, the means could reveal the answer.
        positions = " at " + ", ".join(f"({format_numbers(point)})" for point in centroids)
        alt_text += ", with centroids" + ("" if spec.is_on_front else positions)
    if not spec.values.get("fit", not groups and centroids is None):
        return data, alt_text
    data["line"] = intercept, slope = _fit_line(x, y)
    # On the front, the equation could reveal the answer.
    if spec.is_on_front:
        return data, f"{alt_text}, with a fitted line"
    slope_term = f" {'−' if slope < 0 else '+'} {format_number(abs(slope))}x" if slope else ""
    equation = f"ŷ = {format_number(intercept)}{slope_term}".replace("-", "−")
    return data | {"equation": equation}, f"{alt_text}, with the fitted line {equation}"


def _find_groups(spec: FigureSpec) -> dict[str, list[int]]:
    """Return the indices of the points in each group. Numbered groups are in ascending order."""
    groups: dict[str, list[int]] = {}
    for index, name in enumerate(spec.get_items("groups", len(spec.values["x"]), ())):
        groups.setdefault(name, []).append(index)
    if len(groups) > MAX_SERIES_COUNT:
        raise OptionError("groups", f"expected at most {MAX_SERIES_COUNT}, got {len(groups)}")
    if all(name.isdecimal() for name in groups):
        return {f"Group {name}": groups[name] for name in sorted(groups, key=int)}
    return groups


def _find_centroids(spec: FigureSpec, groups: dict[str, list[int]]) -> Array | None:
    if (centers := spec.values.get("centers")) is not None:
        centers = centers.T if centers.shape == (2, 1) else centers
        if centers.shape[1] != 2 or len(centers) > MAX_SERIES_COUNT:
            actual = " × ".join(map(str, centers.shape))
            message = f"expected 1 to {MAX_SERIES_COUNT} rows of 2 numbers, got {actual}"
            raise OptionError("centers", message)
        return np.asarray(centers)
    if not spec.values.get("centroids"):
        return None
    points = np.column_stack([spec.values["x"], spec.values["y"]])
    members = [points[indices] for indices in groups.values()] or [points]
    return np.array([round_cancellation(p.mean(axis=0), abs(p).mean(axis=0)) for p in members])


def _fit_line(x: Array, y: Array) -> tuple[float, float]:
    """Return the intercept and the slope of the least-squares line."""
    if not np.ptp(x):
        raise OptionError("x", f"cannot fit a line when every x is {x[0]:g}; set `fit: false`")
    slope = float(np.cov(x, y)[0, 1] / np.var(x, ddof=1))
    slope = slope if abs(slope) * np.ptp(x) > _ROUNDOFF * np.ptp(y) > 0 else 0.0
    intercept = float(y.mean() - slope * x.mean())
    return intercept if abs(intercept) > _ROUNDOFF * np.abs(y).max() else 0.0, slope


def draw_plot(figure: Figure, data: PlotData) -> None:
    """Draw the points in `data` on `figure`, with their groups, centroids and fitted line."""
    axes = figure.subplots()
    x, y = np.array(data["x"]), np.array(data["y"])
    area = style.get_marker_area(len(x)) * (1.6 if "groups" in data else 1)
    for index, (name, members) in enumerate(data.get("groups", [(None, slice(None))])):
        marker_style: dict[str, Any] = {
            "color": style.COLORS[index],
            "marker": style.MARKERS[index],
            "s": area,
        }
        axes.scatter(
            x[members], y[members], alpha=0.8, linewidths=0, zorder=3, label=name, **marker_style
        )
    if "line" in data:
        (intercept, slope), x_range = data["line"], np.array([x.min(), x.max()])
        color = style.TEXT_COLOR if "groups" in data else style.COLORS[1]
        axes.plot(x_range, intercept + slope * x_range, color=color, label=data.get("equation"))
    if "centroids" in data:
        _draw_centroids(axes, data)
    if data.keys() & {"groups", "centroids", "labels"}:
        axes.margins(0.15 if "labels" in data else 0.08)
        axes.grid(True, axis="both")
        figure.set_figheight(3.3)
        style.set_tick_locator(axes, data["x"])
        style.draw_legend(figure)
    elif "equation" in data:
        figure.legend(loc="outside lower center")


def _draw_centroids(axes: Axes, data: PlotData) -> None:
    x, y = np.array(data["centroids"]).T
    outline: dict[str, Any] = {"color": style.TEXT_COLOR, "edgecolors": "white", "linewidths": 1}
    # Among few points, a centroid must not hide the only member of its group.
    zorder = 2.5 if len(data["x"]) <= _MAX_LABEL_COUNT else 4
    axes.scatter(x, y, s=170, marker="X", zorder=zorder, label="Centroid", **outline)
    ranges = axes.dataLim.size
    if 0 < max(ranges) <= _MAX_RANGE_RATIO * min(ranges):
        axes.set_aspect("equal", adjustable="datalim")


def draw_labels(figure: Figure, data: PlotData) -> None:
    """Label the points of `data` on `figure`, whose layout must be final."""
    if "labels" not in data:
        return
    points = np.column_stack([data["x"], data["y"]])
    names = wrap_labels(data["labels"], _MAX_LABEL_LENGTH)
    labels = [Label(*pair, 11, style.TEXT_COLOR) for pair in zip(names, points, strict=True)]
    # A centroid's marker is larger, so it counts as several around its position.
    offsets = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)]) * figure.axes[0].viewLim.size / 60
    markers = np.concatenate([points, *(center + offsets for center in data.get("centroids", ()))])
    line_points = np.empty((0, 2))
    if "line" in data:
        (intercept, slope), x = data["line"], np.linspace(min(data["x"]), max(data["x"]), 60)
        line_points = np.column_stack([x, intercept + slope * x])
    draw_point_labels(figure.axes[0], labels, markers, line_points, points.mean(axis=0).tolist())
