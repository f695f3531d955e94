"""Correlograms: the autocorrelations or partial autocorrelations of a time series."""

import math

import numpy as np
lazy from matplotlib.figure import Figure

from deckproof.core.options import OptionKey
from deckproof.expr.library.time_series import compute_autocorrelations
from deckproof.expr.values import Array
from deckproof.figures import style
from deckproof.figures.formatting import format_numbers
from deckproof.figures.options import FigureSpec, OptionError, make_schema
from deckproof.figures.plot import PlotData

OPTIONS = make_schema(
    OptionKey("values", "numbers", "The time series; or use `correlations`."),
    OptionKey("correlations", "numbers", "The autocorrelations at lags 1, 2, …; or use `values`."),
    OptionKey("n", "number", "The length of the series, for the limits ±1.96/√n."),
    OptionKey("lags", "number", "The last lag to draw."),
    OptionKey("partial", "flag", "Draw the partial autocorrelations that follow from them."),
)
_MAX_LAG, _MAX_LENGTH = 100, 10**9
_NORMAL_QUANTILE = 1.96


def plan_plot(spec: FigureSpec) -> tuple[PlotData, str]:
    """Return the plot data and alt text of the correlogram that `spec` describes."""
    option = spec.get_single_option("values", "correlations")
    values, length = spec.values[option], spec.get_count("n", _MAX_LENGTH)
    if option == "values":
        if not np.ptp(values):
            raise OptionError(option, "a series that does not vary has no autocorrelation")
        if length not in (None, len(values)):
            raise OptionError("n", f"`values` has {len(values)} values, not {length}")
        length, correlations = len(values), compute_autocorrelations(values, _MAX_LAG)
        default_lag = int(10 * math.log10(length))
    else:
        if np.abs(values).max() > 1:
            raise OptionError(option, "a correlation is from −1 to 1")
        # Only lag 0 has a correlation of exactly 1.
        correlations = values[1:] if values[0] == 1 and len(values) > 1 else values
        default_lag = _MAX_LAG
    last_lag = spec.get_count("lags", min(len(correlations), _MAX_LAG)) or default_lag
    correlations = correlations[:last_lag]
    if is_partial := spec.values.get("partial", False):
        correlations = _compute_partial_autocorrelations(correlations)
    correlations = correlations.round(12) + 0.0
    limit = _NORMAL_QUANTILE / math.sqrt(length) if length else None
    name = "Partial ACF" if is_partial else "ACF"
    data = {"correlations": correlations, "limit": limit, "xlabel": "Lag", "ylabel": name}
    alt_text = f"{name} at lags 1 to {len(correlations)}: {format_numbers(correlations)}"
    return data, alt_text + (f", with limits at ±{limit:.3g}" if limit else "")


def _compute_partial_autocorrelations(correlations: Array) -> Array:
    """Return the last coefficient of each autoregression, by the Durbin–Levinson recursion."""
    coefficients, partials = np.empty(0), []
    for index, correlation in enumerate(correlations):
        earlier = correlations[:index]
        partial = (correlation - coefficients @ earlier[::-1]) / (1 - coefficients @ earlier)
        if not abs(partial) <= 1:
            message = f"no stationary series has these autocorrelations up to lag {index + 1}"
            raise OptionError("partial", message)
        coefficients = np.append(coefficients - partial * coefficients[::-1], partial)
        partials.append(partial)
    return np.array(partials)


def draw_plot(figure: Figure, data: PlotData) -> None:
    """Draw a stem at each lag in `data` on `figure`, between the limits for white noise."""
    axes = figure.subplots()
    correlations, limit = data["correlations"], data["limit"] or 0
    lags = np.arange(1, len(correlations) + 1)
    axes.axhline(0, color=style.MUTED_COLOR, linewidth=1)
    if limit:
        axes.axhspan(-limit, limit, color=style.COLORS[0], alpha=0.1, linewidth=0)
        for y in (-limit, limit):
            axes.axhline(y, color=style.MUTED_COLOR, linestyle="--", linewidth=1.2)
    is_sparse = len(lags) <= 40
    axes.vlines(lags, 0, correlations, color=style.COLORS[0], linewidth=2 if is_sparse else 1.2)
    if is_sparse:
        axes.plot(lags, correlations, "o", color=style.COLORS[0], markersize=5)
    # The scale always reaches 1, so that a small correlation looks small.
    bottom = min(-0.2, -limit, *correlations) - 0.1
    axes.set(xlim=(0.3, len(lags) + 0.7), ylim=(bottom, max(1, limit) + 0.08))
    if len(lags) <= 12:
        axes.set_xticks(lags)
    else:
        style.set_tick_locator(axes, lags.tolist())
