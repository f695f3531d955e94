"""Line plots through given points, with bands such as a forecast's prediction interval."""

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure
lazy from matplotlib.ticker import MaxNLocator

from deckproof.core.options import OptionKey
from deckproof.expr.values import Array
from deckproof.figures import style
from deckproof.figures.formatting import format_label, format_numbers
from deckproof.figures.options import FigureSpec, OptionError, make_schema
from deckproof.figures.plot import PlotData

OPTIONS = make_schema(
    OptionKey("x", "series", "The x values or the first x: for every series, or by name."),
    OptionKey("y", "series", "One list of values, or several by name.", is_required=True),
    OptionKey("lower", "series", "The lower edge of a band: for the last series, or by name."),
    OptionKey("upper", "series", "The upper edge of that band."),
    OptionKey("band", "text", "The band's name in the legend, such as `95% interval`."),
)


def plan_plot(spec: FigureSpec) -> tuple[PlotData, str]:
    """Return the plot data and alt text of the line plot that `spec` describes."""
    series: dict[str, Array] = spec.values["y"]
    x_values = _get_by_series(spec, "x", [*series])
    # Without names under `x`, the series share its values, and so they have one length.
    has_shared_x = "" in spec.values.get("x", [""])
    xs = []
    for name, y in series.items():
        count = len(next(iter(series.values())) if has_shared_x else y)
        x = x_values.get(name, np.ones(1))
        xs.append(x := x + np.arange(count) if len(x) == 1 else x)
        if len(y) != len(x):
            subject = "each series" if has_shared_x else f"`{name}`"
            raise OptionError("y", f"{subject} needs {len(x)} values, one for each x")
    summaries = [f"{name or 'y'} = {format_numbers(y)}" for name, y in series.items()]
    data: PlotData = {"series": list(series.items())}
    if has_shared_x:
        data["x"], summary = xs[0], f"{'; '.join(summaries)} at x = {format_numbers(xs[0])}"
    else:
        pairs = zip(summaries, map(format_numbers, xs), strict=True)
        data["series_x"], summary = xs, "; ".join(f"{y} at x = {x}" for y, x in pairs)
    if bands := _plan_bands(spec):
        data["bands"], data["band"] = bands, format_label(spec.values.get("band", ""))
        for lower, upper in bands.values():
            summary += f"; a band from {format_numbers(lower)} to {format_numbers(upper)}"
    return data, f"Line plot of {summary}"


def _get_by_series(spec: FigureSpec, option: str, default_names: list[str]) -> dict[str, Array]:
    """Return the lists under `option` by series. A list with no name is for `default_names`."""
    lists: dict[str, Array] = spec.values.get(option, {})
    if "" in lists:
        return dict.fromkeys(default_names, lists[""])
    if unknown_names := lists.keys() - spec.values["y"].keys():
        raise OptionError(option, f"`y` has no series `{min(unknown_names)}`")
    return lists


def _plan_bands(spec: FigureSpec) -> dict[str, tuple[Array, Array]]:
    series = spec.values["y"]
    lowers, uppers = (_get_by_series(spec, key, [*series][-1:]) for key in ("lower", "upper"))
    if lowers.keys() != uppers.keys():
        raise OptionError("upper" if uppers else "lower", "a band needs both `lower` and `upper`")
    for name, lower in lowers.items():
        for option, edge in (("lower", lower), ("upper", uppers[name])):
            if len(edge) != len(series[name]):
                raise OptionError(option, f"expected {len(series[name])} values, got {len(edge)}")
        if (lower > uppers[name]).any():
            raise OptionError("upper", "a value is less than its `lower` value")
    return {name: (lower, uppers[name]) for name, lower in lowers.items()}


def draw_plot(figure: Figure, data: PlotData) -> None:
    """Draw each series in `data` on `figure` as a line, over its band if it has one."""
    axes = figure.subplots()
    xs = data.get("series_x") or [data["x"]] * len(data["series"])
    # With its own x values, a short series is still part of one long plot.
    point_count = sum(map(len, xs)) if "series_x" in data else len(xs[0])
    for index, (x, (name, y)) in enumerate(zip(xs, data["series"], strict=True)):
        line_style = style.get_line_style(index, 1 if len(y) == 1 else point_count)
        axes.plot(x, np.array(y, dtype=float), label=name, **line_style)
    if data.keys().isdisjoint(("series_x", "bands")):
        axes.xaxis.set_major_locator(MaxNLocator(7, integer=all(x % 1 == 0 for x in data["x"])))
        if len(data["series"]) > 1:
            axes.legend()
        return
    label = data.get("band", "")
    for x, (name, _), color in zip(xs, data["series"], style.COLORS, strict=False):
        if name in data.get("bands", ()):
            _draw_band(axes, x, data["bands"][name], color, label)
            label = ""
    style.set_tick_locator(axes, [value for x in xs for value in x])
    style.draw_legend(figure)


def _draw_band(axes: Axes, x: list[float], band: list[list[float]], color: str, label: str) -> None:
    lower, upper = band
    if len(x) == 1:
        axes.vlines(x, lower, upper, color=color, alpha=0.3, linewidth=12, label=label, zorder=1)
    else:
        axes.fill_between(x, lower, upper, color=color, alpha=0.25, linewidth=0, label=label)
