"""The shared figure style: legible on a phone, and distinguishable without color vision."""

import math
from collections.abc import Sequence
from typing import Any

lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure
lazy from matplotlib.ticker import MaxNLocator

from deckproof.figures.formatting import wrap_labels

# Okabe and Ito's palette, without the colors that have low contrast on white.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
MARKERS = ("o", "s", "^", "D", "v", "P")
_LINE_STYLES = ("-", "--", "-.", ":", "-", "--")
TEXT_COLOR, MUTED_COLOR = "#222222", "#666666"
TEXT_BOX: dict[str, Any] = {"facecolor": "white", "edgecolor": "none", "alpha": 0.8, "pad": 1}
# In characters: the whole legend, and the marker and gap of one entry.
_LEGEND_WIDTH, _LEGEND_KEY_WIDTH = 44, 5

RC_PARAMS: dict[Any, Any] = {
    # In inches. At this width, 12 pt text is 13 px high on a 360 px screen.
    "figure.figsize": (4.2, 2.9),
    # Black on a transparent background is invisible in night mode.
    "savefig.facecolor": "white",
    "font.size": 12,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "text.color": TEXT_COLOR,
    "text.parse_math": False,
    "axes.titlesize": 12,
    "axes.labelcolor": TEXT_COLOR,
    "axes.edgecolor": MUTED_COLOR,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e4e4e4",
    "xtick.labelsize": 11,
    "ytick.labelsize": 11,
    "legend.fontsize": 11,
    "legend.frameon": False,
    "lines.linewidth": 2,
    # Text is not converted to paths, so the browser can display any script.
    "svg.fonttype": "none",
    # A fixed salt makes element ids, and therefore the bytes, reproducible.
    "svg.hashsalt": "deckproof",
}


def get_line_style(series_index: int, point_count: int) -> dict[str, Any]:
    """Return the `plot` keywords for `series_index`, with markers if `point_count` is small."""
    color, line_style = COLORS[series_index], _LINE_STYLES[series_index]
    marker = MARKERS[series_index] if point_count <= 25 else ""
    return {"color": color, "linestyle": line_style, "marker": marker}


def get_marker_area(point_count: int) -> float:
    """Return the area of each marker in a scatter of `point_count` points."""
    return 30 if point_count < 200 else 8


def set_tick_locator(axes: Axes, x: Sequence[float]) -> None:
    """Give `axes` as many x ticks as fit, all of them integers if the values `x` are."""
    bin_count = 4 if max(map(abs, x)) >= 10_000 else 6
    is_integer = all(value % 1 == 0 for value in x)
    steps = [1, 2, 2.5, 5, 10] if bin_count == 4 else [1, 2, 5, 10]
    locator = MaxNLocator(bin_count, steps=steps, integer=is_integer, min_n_ticks=1)
    axes.xaxis.set_major_locator(locator)


def draw_legend(figure: Figure) -> None:
    """Add a legend under the plot, in as many columns as fit, and make the figure taller for it."""
    handles, labels = figure.axes[0].get_legend_handles_labels()
    if not labels:
        return
    labels = wrap_labels(labels, _LEGEND_WIDTH - _LEGEND_KEY_WIDTH)
    max_column_count = _LEGEND_WIDTH // (max(map(len, labels)) + _LEGEND_KEY_WIDTH)
    fits_one_row = sum(len(label) + _LEGEND_KEY_WIDTH for label in labels) <= _LEGEND_WIDTH
    row_count = 1 if fits_one_row else math.ceil(len(labels) / max_column_count)
    figure.set_figheight(figure.get_figheight() + 0.23 * row_count)
    spacing = {"columnspacing": 1.0, "handletextpad": 0.4, "handlelength": 1.6}
    figure.legend(
        handles,
        labels,
        loc="outside lower center",
        ncols=math.ceil(len(labels) / row_count),
        **spacing,
    )


def draw_origin_lines(axes: Axes) -> None:
    """Replace the grid of `axes` with the lines x = 0 and y = 0."""
    axes.grid(False)
    axes.axhline(0, color="#d0d0d0", linewidth=1, zorder=0)
    axes.axvline(0, color="#d0d0d0", linewidth=1, zorder=0)


def draw_arrow(axes: Axes, tip: list[float]) -> None:
    """Draw an arrow on `axes` from the origin to `tip`."""
    arrow = {"arrowstyle": "-|>", "color": COLORS[1], "linewidth": 2, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", xy=(tip[0], tip[1]), xytext=(0, 0), arrowprops=arrow)
