"""Residual plots, from a least-squares fit or from stated values."""

import numpy as np
lazy from matplotlib.figure import Figure

from deckproof.core.options import OptionKey
from deckproof.expr.values import Array
from deckproof.figures import style
from deckproof.figures.formatting import format_numbers
from deckproof.figures.options import MAX_POINT_COUNT, FigureSpec, OptionError, make_schema
from deckproof.figures.plot import PlotData

OPTIONS = make_schema(
    OptionKey("y", "numbers", "The responses; or use `residuals`."),
    OptionKey("x", "matrix", "A predictor, or a column for each; y is regressed on them."),
    OptionKey("fitted", "numbers", "The fitted values, instead of a regression on x."),
    OptionKey("residuals", "numbers", "The residuals; or use `y`."),
    OptionKey("against", "text", "The x axis: fitted, x or order; the first that is known."),
)
_MAX_PREDICTOR_COUNT = 50
# With more points than this, lines to the zero line would hide the pattern.
_MAX_STEM_COUNT = 25
# A residual below this fraction of y is rounding error.
_ROUNDOFF = 1e-11


def plan_plot(spec: FigureSpec) -> tuple[PlotData, str]:
    """Return the plot data and alt text of the residual plot that `spec` describes."""
    option = spec.get_single_option("y", "residuals")
    count = len(residuals := spec.values[option])
    x, fitted = spec.get_items("x", count), spec.get_items("fitted", count)
    if option == "y":
        y = spec.values["y"]
        fitted = _fit_values(x, y) if fitted is None else fitted
        residuals = np.where(np.abs(y - fitted) > _ROUNDOFF * np.abs(y).max(), y - fitted, 0.0)
    # The values and the label of each possible x axis.
    choices = {
        "fitted": (fitted, "Fitted value"),
        "x": (x[:, 0] if x is not None and x.shape[1] == 1 else None, spec.get_axis_label("x")),
        "order": (np.arange(1.0, count + 1), "Observation"),
    }
    known = [name for name, (values, _) in choices.items() if values is not None]
    positions, label = choices[spec.get_choice("against", known)]
    data = {"x": positions, "y": residuals, "xlabel": label or "x", "ylabel": "Residual"}
    alt_text = f"Plot of the residuals {format_numbers(residuals)}"
    return data, f"{alt_text} against {data['xlabel'].lower()} {format_numbers(positions)}"


def _fit_values(x: Array | None, y: Array) -> Array:
    """Return the fitted values of the least-squares regression of `y` on `x` and an intercept."""
    if x is None:
        raise OptionError("y", "residuals need `x` or `fitted` as well")
    if x.shape[1] > _MAX_PREDICTOR_COUNT or len(x) > MAX_POINT_COUNT:
        raise OptionError("x", f"expected at most {_MAX_PREDICTOR_COUNT} columns, got {x.shape[1]}")
    # Standardizing keeps a polynomial in years well conditioned.
    design = (x - x.mean(axis=0)) / np.where(np.ptp(x, axis=0), x.std(axis=0), np.inf)
    return np.asarray(y.mean() + design @ np.linalg.lstsq(design, y - y.mean())[0])


def draw_plot(figure: Figure, data: PlotData) -> None:
    """Draw the residuals in `data` on `figure`, around a line at zero."""
    axes = figure.subplots()
    x, y = data["x"], data["y"]
    axes.axhline(0, color=style.MUTED_COLOR, linestyle="--", linewidth=1.5)
    if len(x) <= _MAX_STEM_COUNT:
        axes.vlines(x, 0, y, color=style.COLORS[0], linewidth=1, alpha=0.4)
    area = style.get_marker_area(len(x))
    axes.scatter(x, y, s=area, color=style.COLORS[0], alpha=0.85, linewidths=0, zorder=3)
    limit = 1.15 * np.abs(y).max() or 1
    axes.set_ylim(-limit, limit)
    style.set_tick_locator(axes, x)
