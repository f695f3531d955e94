"""Point clouds with a given covariance, and their principal axes."""

from statistics import NormalDist

import numpy as np
lazy from matplotlib.figure import Figure

from deckproof.core.options import OptionKey
from deckproof.expr.library.linear_algebra import compute_eigenpairs
from deckproof.expr.values import Array
from deckproof.figures import style
from deckproof.figures.formatting import format_numbers
from deckproof.figures.options import FigureSpec, OptionError, make_schema
from deckproof.figures.plot import PlotData

OPTIONS = make_schema(
    OptionKey("covariance", "matrix", "A 2 × 2 covariance matrix.", is_required=True),
    OptionKey("axes", "flag", "Draw the principal axes; true by default."),
)
_POINT_COUNT = 160


def plan_plot(spec: FigureSpec) -> tuple[PlotData, str]:
    """Return the plot data and alt text of the point cloud that `spec` describes."""
    covariance = spec.values["covariance"]
    if covariance.shape != (2, 2) or not np.allclose(covariance, covariance.T):
        raise OptionError("covariance", "expected a symmetric 2 × 2 matrix")
    variances, directions = compute_eigenpairs(covariance)
    if variances[1] < 0 or variances[0] <= 0:
        message = f"no data can have a covariance with eigenvalues {format_numbers(variances)}"
        raise OptionError("covariance", message)
    alt_text = f"A cloud of points with variances {format_numbers(np.diag(covariance))}"
    alt_text += f" and covariance {covariance[0, 1]:.3g}"
    if has_axes := spec.values.get("axes", True):
        alt_text += f"; PC1 points along ({format_numbers(directions[:, 0])})"
    return {"variances": variances, "directions": directions.T, "axes": has_axes}, alt_text


def _generate_standard_points() -> Array:
    """Return quasi-normal points with identity covariance, independent of any RNG version."""
    steps = np.arange(1, _POINT_COUNT + 1)
    uniform = (np.outer(steps**2, [2**0.5, 3**0.5]) % 1).clip(0.01, 0.99)
    points = np.vectorize(NormalDist().inv_cdf)(uniform)
    points -= points.mean(axis=0)
    return np.linalg.solve(np.linalg.cholesky(np.cov(points, rowvar=False)), points.T).T


def draw_plot(figure: Figure, data: PlotData) -> None:
    """Draw on `figure` a point cloud with the variances and directions in `data`."""
    figure.set_figheight(3.7)
    axes = figure.subplots()
    deviations, directions = np.sqrt(data["variances"]), np.array(data["directions"])
    points = _generate_standard_points() * deviations @ directions
    style.draw_origin_lines(axes)
    axes.scatter(points[:, 0], points[:, 1], s=16, color=style.COLORS[0], alpha=0.5, linewidths=0)
    for name, deviation, direction in zip(("PC1", "PC2"), deviations, directions, strict=True):
        if data["axes"] and deviation:
            # Each arrow is two standard deviations long.
            style.draw_arrow(axes, 2 * deviation * direction)
            x, y = (2 * deviation + 0.42 * deviations[0]) * direction
            axes.text(x, y, name, ha="center", va="center", weight="bold", bbox=style.TEXT_BOX)
    limits = (-3 * deviations[0], 3 * deviations[0])
    axes.set(xlim=limits, ylim=limits, aspect="equal", xlabel="X₁", ylabel="X₂")
