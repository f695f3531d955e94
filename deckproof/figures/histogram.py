"""Histograms, with an optional normal curve."""

import math
from typing import Any

import numpy as np
lazy from matplotlib.figure import Figure

from deckproof.core.options import OptionKey
from deckproof.expr.values import Array
from deckproof.figures import style
from deckproof.figures.formatting import format_number, format_numbers
from deckproof.figures.options import FigureSpec, OptionError, make_schema
from deckproof.figures.plot import PlotData

OPTIONS = make_schema(
    OptionKey("values", "numbers", "The observations.", is_required=True),
    OptionKey("bins", "numbers", "The number of bins, or their edges in ascending order."),
    OptionKey("density", "flag", "Scale the total area to 1; the default for unequal bins."),
    OptionKey("normal", "flag", "Draw the normal curve with the sample's mean and variance."),
)
_MAX_BIN_COUNT = 100
# Integers in a range of at most this many get one bin each.
_MAX_INTEGER_BIN_COUNT = 12
# As a fraction of a bin: a value this close to an edge is on it, as 0.1 + 0.2 is on 0.3.
_EDGE_TOLERANCE = 1e-9
# The number of characters of tick labels that fit under the plot.
_AXIS_WIDTH = 36


def plan_plot(spec: FigureSpec) -> tuple[PlotData, str]:
    """Return the plot data and alt text of the histogram that `spec` describes."""
    values = spec.values["values"]
    edges = _find_edges(values, spec.values.get("bins"))
    widths = np.diff(edges)
    tolerance = _EDGE_TOLERANCE * widths.min()
    if len(outside := values[(values < edges[0] - tolerance) | (values > edges[-1] + tolerance)]):
        raise OptionError("bins", f"the value {outside[0]:g} is outside the edges")
    indices = np.searchsorted(edges[1:-1] - tolerance, values)
    counts = np.bincount(indices, minlength=len(widths)).astype(float)
    has_equal_bins = np.allclose(widths, widths[0], atol=0)
    is_density = spec.values.get("density", not has_equal_bins)
    if not (is_density or has_equal_bins):
        raise OptionError("density", "counts misrepresent bins of unequal width")
    data: PlotData = {
        "edges": edges,
        "heights": counts / (len(values) * widths) if is_density else counts,
        "is_density": is_density,
        "xlabel": spec.get_axis_label("values"),
        "ylabel": "Density" if is_density else "Frequency",
    }
    alt_text = f"Histogram of {len(values)} values from {format_number(edges[0])} to "
    alt_text += f"{format_number(edges[-1])}, with the counts {format_numbers(counts)}"
    if spec.values.get("normal"):
        if not (np.ptp(values) and values.std()):
            raise OptionError("normal", "the values do not vary")
        area = 1.0 if is_density else float(len(values) * widths[0])
        data["normal"] = [float(values.mean()), float(values.std(ddof=1)), area]
        alt_text += ", and a normal curve"
    return data, alt_text


def _find_edges(values: Array, bins: Array | None) -> Array:
    if bins is None:
        return _choose_edges(values)
    if len(bins) > 1:
        if len(bins) > _MAX_BIN_COUNT + 1 or (np.diff(bins) <= 0).any():
            raise OptionError("bins", f"expected 2 to {_MAX_BIN_COUNT + 1} ascending edges")
        return bins
    if bins[0] not in range(1, _MAX_BIN_COUNT + 1):
        raise OptionError("bins", f"expected 1 to {_MAX_BIN_COUNT} bins, got {bins[0]:g}")
    return np.histogram_bin_edges(values, int(bins[0]))


def _choose_edges(values: Array) -> Array:
    """Return about as many bins as Sturges's rule gives, with edges at round numbers."""
    low, high = float(values.min()), float(values.max())
    if not (values % 1).any() and high - low < _MAX_INTEGER_BIN_COUNT and abs(high) < 1e6:
        return np.arange(low - 0.5, high + 1, dtype=np.float64)
    # A tick label has seven digits, so the edges of a narrower bin would look equal.
    min_width = 1e-5 * max(abs(low), abs(high))
    ideal_width = max((high - low) / (1 + math.log2(len(values))) or abs(low) / 5, min_width)
    power = 10.0 ** math.floor(math.log10(ideal_width))
    width = min((power * step for step in (1, 2, 5, 10)), key=lambda w: abs(w - ideal_width))
    first = math.floor(low / width + _EDGE_TOLERANCE / 2)
    last = max(math.ceil(high / width - _EDGE_TOLERANCE / 2), first + 1)
    return np.arange(first, last + 1, dtype=np.float64) * float(width)


def draw_plot(figure: Figure, data: PlotData) -> None:
    """Draw the bins in `data` on `figure` as adjacent bars."""
    axes = figure.subplots()
    edges, heights = np.array(data["edges"]), data["heights"]
    widths = np.diff(edges)
    outline: dict[str, Any] = {"edgecolor": "white", "linewidth": 1 if len(heights) <= 40 else 0.3}
    color = style.COLORS[0], 0.55 if "normal" in data else 0.9
    axes.bar(edges[:-1], heights, widths, align="edge", facecolor=color, **outline)
    if len(heights) == 1:
        axes.margins(x=1)
    if "normal" in data:
        mean, deviation, area = data["normal"]
        x = np.linspace(*axes.get_xlim(), 161)
        density = np.exp(-(((x - mean) / deviation) ** 2) / 2) / (deviation * math.sqrt(math.tau))
        axes.plot(x, area * density, color=style.COLORS[1])
    # A bin around an integer is labeled with that integer, and any other at its edges.
    is_integer = (widths == 1).all() and edges[0] % 1 == 0.5
    ticks = edges[:-1] + 0.5 if is_integer else edges
    labels = [f"{tick:.7g}".replace("-", "−") for tick in ticks]
    min_gap = (max(map(len, labels)) + 1) / _AXIS_WIDTH * np.ptp(axes.get_xlim())
    if widths.min() >= min_gap:
        axes.set_xticks(ticks, labels)
    else:
        style.set_tick_locator(axes, ticks.tolist())
    axes.locator_params(axis="y", nbins=5, steps=[1, 2, 5, 10], integer=not data["is_density"])
