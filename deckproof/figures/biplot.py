"""Biplots: observation scores and variable loadings on the first two principal components."""

import numpy as np
lazy from matplotlib.figure import Figure

from deckproof.core.options import OptionKey
from deckproof.expr.library.linear_algebra import compute_eigenpairs
from deckproof.expr.values import Array
from deckproof.figures import style
from deckproof.figures.formatting import format_label
from deckproof.figures.label_layout import Label, draw_point_labels
from deckproof.figures.options import MAX_POINT_COUNT, FigureSpec, OptionError, make_schema
from deckproof.figures.plot import PlotData

OPTIONS = make_schema(
    OptionKey("data", "matrix", "A row for each observation.", is_required=True),
    OptionKey("standardize", "flag", "Scale each column to variance 1; true by default."),
    OptionKey("variables", "texts", "Column names; by default, those of the CSV file."),
)
_MAX_VARIABLE_COUNT = 20
# More labels than this hide the points on a phone.
_MAX_POINT_LABEL_COUNT = 15


def plan_plot(spec: FigureSpec) -> tuple[PlotData, str]:
    """Return the plot data and alt text of the biplot that `spec` describes."""
    matrix = spec.values["data"]
    row_count, column_count = matrix.shape
    if not (3 <= row_count <= MAX_POINT_COUNT and 2 <= column_count <= _MAX_VARIABLE_COUNT):
        expected = f"3 to {MAX_POINT_COUNT:,} rows and 2 to {_MAX_VARIABLE_COUNT} columns"
        raise OptionError("data", f"expected {expected}, got {row_count} × {column_count}")
    standardize = spec.values.get("standardize", True)
    deviations = matrix.std(axis=0, ddof=1)
    if not (deviations.all() if standardize else deviations.any()):
        raise OptionError("data", f"column {deviations.argmin() + 1} does not vary")
    centered = (matrix - matrix.mean(axis=0)) / (deviations if standardize else 1)
    variances, loadings = compute_eigenpairs(np.cov(centered, rowvar=False))

    table = spec.scope.get_table(spec.raw_values["data"])
    names = spec.values.get("variables") or (table and table.columns)
    names = [*map(format_label, names or [f"X{index + 1}" for index in range(column_count)])]
    if len(names) != column_count:
        raise OptionError("variables", f"expected {column_count} column names, got {len(names)}")
    point_labels = table.labels if table and row_count <= _MAX_POINT_LABEL_COUNT else ()
    percentages = 100 * variances[:2] / variances.sum()
    data = {
        "scores": centered @ loadings[:, :2],
        "loadings": loadings[:, :2],
        "variables": names,
        "names": [*map(format_label, point_labels)],
        "shares": percentages,
        # Increment when the drawing code changes: only a change in `data` triggers rendering.
        "layout": 2,
    }
    alt_text = f"Biplot of {row_count} observations, with arrows for {', '.join(names)}"
    return data, f"{alt_text}; PC1 explains {percentages[0]:.1f}% and PC2 {percentages[1]:.1f}%"


def draw_plot(figure: Figure, data: PlotData) -> None:
    """Draw the scores in `data` on `figure` as points, and the loadings as arrows."""
    figure.set_figheight(4.0)
    axes = figure.subplots()
    scores = np.array(data["scores"])
    style.draw_origin_lines(axes)
    axes.scatter(scores[:, 0], scores[:, 1], s=22, color=style.COLORS[0], alpha=0.75, linewidths=0)
    for tip in _compute_arrow_tips(data):
        style.draw_arrow(axes, tip)
    limit = 1.3 * np.abs(scores).max()
    axes.set(xlim=(-limit, limit), ylim=(-limit, limit), aspect="equal")
    axes.set(xlabel=f"PC1 ({data['shares'][0]:.1f}%)", ylabel=f"PC2 ({data['shares'][1]:.1f}%)")


def draw_labels(figure: Figure, data: PlotData) -> None:
    """Label the arrows and points of `data` on `figure`, whose layout must be final."""
    scores, tips = np.array(data["scores"]), _compute_arrow_tips(data)
    arrows = zip(data["variables"], tips, strict=True)
    labels = [Label(name, tip, 11, "#A84A00") for name, tip in arrows]
    points = zip(data["names"], scores, strict=False)
    labels += [Label(name, score, 10, style.MUTED_COLOR) for name, score in points]
    arrow_points = np.concatenate([tips * fraction for fraction in np.linspace(0, 1, 30)])
    draw_point_labels(figure.axes[0], labels, scores, arrow_points)


def _compute_arrow_tips(data: PlotData) -> Array:
    loadings, max_score = np.array(data["loadings"]), np.abs(data["scores"]).max()
    return np.asarray(loadings * 0.85 * max_score / np.linalg.norm(loadings, axis=1).max())
