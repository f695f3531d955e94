"""Scree plots: eigenvalues by component, with an optional panel of cumulative variance."""

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure
lazy from matplotlib.ticker import MaxNLocator

from deckproof.core.options import OptionKey
from deckproof.expr.library.pca import count_components_for_share, get_sorted_eigenvalues
from deckproof.expr.values import Array
from deckproof.figures import style
from deckproof.figures.formatting import format_numbers
from deckproof.figures.options import FigureSpec, OptionError, make_schema
from deckproof.figures.plot import PlotData

OPTIONS = make_schema(
    OptionKey("eigenvalues", "series", "One spectrum, or several by name.", is_required=True),
    OptionKey("cumulative", "flag", "Add the cumulative share; the default with a threshold."),
    OptionKey("threshold", "number", "Draw this share; on the back, mark the k that reaches it."),
    OptionKey("kaiser", "flag", "Draw a line at an eigenvalue of 1."),
    OptionKey("keep", "number", "Mark this number of components."),
)


def plan_plot(spec: FigureSpec) -> tuple[PlotData, str]:
    """Return the plot data and alt text of the scree plot that `spec` describes."""
    series = spec.values["eigenvalues"]
    spectra = {name: get_sorted_eigenvalues(values) for name, values in series.items()}
    if any(spectrum.min() < 0 or spectrum.sum() <= 0 for spectrum in spectra.values()):
        raise OptionError("eigenvalues", "variances cannot be negative, or all zero")
    threshold, keep = spec.values.get("threshold"), spec.values.get("keep")
    if threshold is not None and not 0 < threshold <= 1:
        message = f"expected a share above 0 and at most 1, such as 0.9 or 90%, got {threshold:g}"
        raise OptionError("threshold", message)
    kept_counts = []
    if keep is not None:
        if keep not in range(1, 1 + (max_count := min(map(len, spectra.values())))):
            raise OptionError("keep", f"{keep:g} is not one of the components 1 to {max_count}")
        kept_counts = [int(keep)] * len(spectra)
    elif threshold and not spec.is_on_front:
        kept_counts = [count_components_for_share(values, threshold) for values in spectra.values()]
    data = {
        "spectra": list(spectra.items()),
        "cumulative": spec.values.get("cumulative", threshold is not None),
        "threshold": threshold,
        "kaiser": spec.values.get("kaiser", False),
        "kept": kept_counts,
    }
    summaries = (f"{name}{name and ': '}{format_numbers(spectra[name])}" for name in spectra)
    alt_text = f"Scree plot of eigenvalues {'; '.join(summaries)}"
    alt_text += f", with a line at {threshold * 100:g}% of the variance" if threshold else ""
    alt_text += f"; k = {' and '.join(map(str, kept_counts))} is marked" if kept_counts else ""
    return data, alt_text


def draw_plot(figure: Figure, data: PlotData) -> None:
    """Draw the spectra in `data` on `figure`, in one panel or two."""
    if is_cumulative := data["cumulative"]:
        figure.set_figheight(4.3)
    panels = figure.subplots(1 + is_cumulative, sharex=True, squeeze=False)[:, 0]
    top, bottom = panels[0], panels[-1]
    for index, (name, values) in enumerate(data["spectra"]):
        components = np.arange(1, len(values) + 1)
        line_style = style.get_line_style(index, len(values))
        curves = [np.array(values), 100 * np.cumsum(values) / sum(values)][: len(panels)]
        for panel, curve in zip(panels, curves, strict=True):
            panel.plot(components, curve, label=name, clip_on=False, **line_style)
        if data["kept"]:
            color = line_style["color"]
            _mark_component(bottom, data["kept"][index], curves[-1], color, is_cumulative)
    top.set_ylabel("Eigenvalue")
    top.set_ylim(0, 1.12 * max(top.get_ylim()[1] / 1.05, data["kaiser"]))
    if data["kaiser"]:
        _draw_reference_line(top, 1, "Kaiser: λ = 1", "right")
    if is_cumulative:
        bottom.set(ylabel="Cumulative %", ylim=(0, 108), yticks=range(0, 101, 25))
        if threshold := data["threshold"]:
            _draw_reference_line(bottom, 100 * threshold, f"{100 * threshold:g}%", "left")
    component_count = max(len(values) for _, values in data["spectra"])
    margin, bin_count = max(0.4, component_count / 30), 10 if component_count <= 12 else 6
    bottom.set(xlabel="Component", xlim=(1 - margin, component_count + margin))
    bottom.xaxis.set_major_locator(MaxNLocator(bin_count, integer=True, min_n_ticks=1))
    if len(data["spectra"]) > 1:
        top.legend()


def _draw_reference_line(axes: Axes, y: float, label: str, alignment: str) -> None:
    axes.axhline(y, color=style.MUTED_COLOR, linestyle=":", linewidth=1.5)
    x, transform = 0.01 if alignment == "left" else 0.99, axes.get_yaxis_transform()
    axes.text(x, y, label, transform=transform, ha=alignment, va="bottom", fontsize=11)


def _mark_component(axes: Axes, number: int, curve: Array, color: str, is_cumulative: bool) -> None:
    point = (number, curve[number - 1])
    axes.plot(*point, "o", markersize=15, markerfacecolor="none", color=color, clip_on=False)
    # The free space is below a cumulative curve, and to the upper right of a scree curve.
    offset, ha, va = ((0, -13), "center", "top") if is_cumulative else ((9, 7), "left", "bottom")
    label = axes.annotate(f"k = {number}", point, offset, textcoords="offset points")
    label.set(ha=ha, va=va, weight="bold", color=color, bbox=style.TEXT_BOX)
