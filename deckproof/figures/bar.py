"""Bar charts."""

import textwrap

import numpy as np
lazy from matplotlib.figure import Figure

from deckproof.core.options import OptionKey
from deckproof.figures import style
from deckproof.figures.formatting import format_number, format_numbers
from deckproof.figures.options import FigureSpec, OptionError, make_schema
from deckproof.figures.plot import PlotData

OPTIONS = make_schema(
    OptionKey("values", "series", "One list of heights, or several by name.", is_required=True),
    OptionKey("labels", "texts", "A name for each bar."),
)
# More bars than this are illegible on a phone.
_MAX_BAR_COUNT = 30
_HATCHES = ("", "//", "..", "xx", "\\\\", "--")


def plan_plot(spec: FigureSpec) -> tuple[PlotData, str]:
    """Return the plot data and alt text of the bar chart that `spec` describes."""
    series = spec.values["values"]
    bar_count = len(next(iter(series.values())))
    labels = spec.values.get("labels", [str(index + 1) for index in range(bar_count)])
    if any(len(values) != len(labels) for values in series.values()):
        raise OptionError("values", f"each series needs {len(labels)} values, one for each label")
    if bar_count > _MAX_BAR_COUNT:
        raise OptionError("values", f"expected at most {_MAX_BAR_COUNT} bars, got {bar_count}")
    summaries = (f"{name} {format_numbers(values)}".strip() for name, values in series.items())
    alt_text = f"Bar chart for {', '.join(labels[:8])}: {'; '.join(summaries)}"
    return {"labels": labels, "series": list(series.items())}, alt_text


def draw_plot(figure: Figure, data: PlotData) -> None:
    """Draw the series in `data` on `figure` as grouped bars."""
    axes = figure.subplots()
    labels, series = data["labels"], data["series"]
    positions, width = np.arange(len(labels)), 0.75 / len(series)
    for index, (name, values) in enumerate(series):
        x = positions + (index - (len(series) - 1) / 2) * width
        color, hatch = style.COLORS[index], _HATCHES[index]
        bars = axes.bar(x, values, width, label=name, color=color, hatch=hatch, edgecolor="white")
        if len(labels) * len(series) <= 8:
            axes.bar_label(bars, fmt=format_number, fontsize=11, padding=2)
    axes.axhline(0, color=style.MUTED_COLOR, linewidth=1)
    axes.margins(y=0.15)
    tick_labels = [textwrap.fill(label, 20) for label in labels]
    if len(labels) * max(map(len, labels)) > 34:
        axes.set_xticks(positions, tick_labels, rotation=40, ha="right", rotation_mode="anchor")
    else:
        axes.set_xticks(positions, tick_labels)
    if len(series) > 1:
        axes.legend()
