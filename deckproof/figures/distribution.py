"""Plots of a probability density or mass function, with a shaded region."""

import math
from collections.abc import Callable

import numpy as np
lazy from matplotlib.axes import Axes
lazy from matplotlib.figure import Figure

from deckproof.core.options import OptionKey
from deckproof.expr.errors import EvaluationError
from deckproof.expr.library import FUNCTIONS
from deckproof.expr.library.distributions import DISTRIBUTION_FAMILIES
from deckproof.expr.numbers import to_rational
from deckproof.expr.values import as_float, to_value
from deckproof.figures import style
from deckproof.figures.formatting import format_number
from deckproof.figures.options import FigureSpec, OptionError, make_schema
from deckproof.figures.plot import PlotData

_FAMILY_NAMES = ", ".join(DISTRIBUTION_FAMILIES)
OPTIONS = make_schema(
    OptionKey("family", "text", f"One of {_FAMILY_NAMES}.", is_required=True),
    OptionKey("parameters", "numbers", "The family's parameters in order, such as [mean, sd]."),
    OptionKey("from", "number", "The lower bound of the shaded range."),
    OptionKey("to", "number", "The upper bound of the shaded range."),
    OptionKey("outside", "flag", "Shade the complement of the range instead."),
)
_SAMPLE_COUNT, _MAX_BAR_COUNT = 161, 200
# The probability that may lie beyond each end of the plot.
_TAIL_PROBABILITY = 0.0005
_NAMES_BY_TITLE = {family.title.casefold(): name for name, family in DISTRIBUTION_FAMILIES.items()}
type _RealFunction = Callable[[float], float]


def plan_plot(spec: FigureSpec) -> tuple[PlotData, str]:
    """Return the plot data and alt text of the distribution plot that `spec` describes."""
    values = spec.values
    name = _NAMES_BY_TITLE.get(values["family"].casefold(), values["family"].casefold())
    if name not in DISTRIBUTION_FAMILIES:
        raise OptionError("family", f"unknown distribution family `{values['family']}`")
    family = DISTRIBUTION_FAMILIES[name]
    parameters = list(map(float, values.get("parameters", ())))
    density, cdf, quantile = (_bind_parameters(prefix + name, parameters) for prefix in "dpq")
    try:
        start, end = quantile(_TAIL_PROBABILITY), quantile(1 - _TAIL_PROBABILITY)
    except EvaluationError as error:
        message = f"{name} takes {', '.join(family.parameters)}: {error}"
        raise OptionError("parameters", message) from None
    low, high = values.get("from", -math.inf), values.get("to", math.inf)
    if low > high:
        raise OptionError("to", f"expected at least `from` ({low:g}), got {high:g}")
    for key in ("from", "to"):
        if abs(values.get(key, start) - start) > 1000 * max(end - start, 1):
            raise OptionError(key, f"{values[key]:g} is too far outside the distribution to plot")
    bounds = [bound for bound in (low, high) if math.isfinite(bound)]
    start, end = min([start, *bounds]), max([end, *bounds])
    is_discrete, is_outside = family.is_discrete, values.get("outside", False)
    x = _list_integers(start, end) if is_discrete else _sample_range(start, end, bounds, quantile)
    y = [_evaluate_density(density, point) for point in x]
    # The complement of a continuous range includes its bounds, so that the fill reaches them.
    is_open = is_outside and not is_discrete
    is_inside = [low < point < high if is_open else low <= point <= high for point in x]
    shaded = [bool(bounds) and inside != is_outside for inside in is_inside]
    data: PlotData = {"x": x, "y": y, "shaded": shaded, "is_discrete": is_discrete, "edges": bounds}
    # Clip the y axis near a pole, which would flatten the rest of the curve.
    central_density = max(density(quantile(probability)) for probability in (0.25, 0.5, 0.75))
    if not is_discrete and max(filter(None, y), default=0) > 3 * central_density:
        data["top"] = central_density
    alt_text = f"The {family.title} distribution"
    if bounds:
        alt_text += f", shaded {'outside' if is_outside else 'over'} the range "
        alt_text += _describe_range(low, high)
    # On the front, the probability could reveal the answer.
    if not bounds or spec.is_on_front:
        return data, alt_text
    upper = cdf(high) if high < math.inf else 1
    lower = cdf(math.ceil(low) - 1 if is_discrete else low) if low > -math.inf else 0
    area = 1 - (upper - lower) if is_outside else upper - lower
    data["area"] = f"Probability {area:.4f}" if area >= 0.001 else f"Probability {area:.2g}"
    return data, f"{alt_text}. {data['area']}"


def _bind_parameters(function_name: str, parameters: list[float]) -> _RealFunction:
    function = FUNCTIONS[function_name]
    return lambda x: as_float(to_value(function(*map(to_rational, (float(x), *parameters)))))


def _list_integers(start: float, end: float) -> list[float]:
    if end - start > _MAX_BAR_COUNT:
        message = f"the range {start:g} to {end:g} exceeds the limit of {_MAX_BAR_COUNT} bars"
        raise OptionError("parameters", message)
    return list(map(float, range(math.floor(start), math.ceil(end) + 1)))


def _sample_range(
    start: float, end: float, bounds: list[float], quantile: _RealFunction
) -> list[float]:
    """Return sorted x values from about `start` to `end`, including `bounds`."""
    # Truncate a heavy tail, which would compress the rest of the curve.
    lower_quartile, upper_quartile = quantile(0.25), quantile(0.75)
    max_distance = 6 * (upper_quartile - lower_quartile)
    start = max(start, min([lower_quartile - max_distance, *bounds]))
    end = min(end, max([upper_quartile + max_distance, *bounds]))
    margin = 0.03 * (end - start)
    return sorted({*np.linspace(start - margin, end + margin, _SAMPLE_COUNT).tolist(), *bounds})


def _evaluate_density(density: _RealFunction, x: float) -> float | None:
    try:
        return density(x)
    except EvaluationError:
        return None  # `x` is a pole.


def _describe_range(low: float, high: float) -> str:
    if low == -math.inf:
        return f"up to {format_number(high)}"
    return f"from {format_number(low)}" + (f" to {format_number(high)}" if high < math.inf else "")


def draw_plot(figure: Figure, data: PlotData) -> None:
    """Draw the distribution in `data` on `figure`: bars if it is discrete, or else a curve."""
    axes = figure.subplots()
    x, y, shaded = np.array(data["x"]), np.array(data["y"], dtype=float), np.array(data["shaded"])
    line_color, fill_color = style.COLORS[:2]
    label = data.get("area")
    if data["is_discrete"]:
        axes.bar(x[~shaded], y[~shaded], color="white", edgecolor=line_color, linewidth=1)
        axes.bar(x[shaded], y[shaded], color=fill_color, edgecolor=fill_color, label=label)
        axes.locator_params(axis="x", integer=True)
    else:
        axes.plot(x, y, color=line_color)
        axes.fill_between(x, y, where=shaded, color=fill_color, alpha=0.55, lw=0, label=label)
        axes.grid(False)
        if data["edges"]:
            _add_bound_ticks(axes, data["edges"])
    axes.set_ylim(0, data.get("top"))
    if label:
        figure.legend(loc="outside lower center")


def _add_bound_ticks(axes: Axes, bounds: list[float]) -> None:
    """Add an x tick to `axes` at each of `bounds`, and remove the ticks that would overlap it."""
    start, end = axes.get_xlim()
    min_gap = (end - start) / 9
    ticks = [tick for tick in axes.get_xticks() if start <= tick <= end]
    ticks = [tick for tick in ticks if all(abs(tick - bound) > min_gap for bound in bounds)]
    ticks += bounds if bounds[-1] - bounds[0] > min_gap else bounds[:1]
    texts = [f"{x:.4g}".replace("-", "−") if abs(x) < 1e4 else f"{x:.0f}" for x in ticks]
    axes.set_xticks(ticks, texts)
