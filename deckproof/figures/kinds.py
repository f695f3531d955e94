"""The registry of figure kinds."""

from collections.abc import Callable
from typing import NamedTuple

lazy from matplotlib.figure import Figure

from deckproof.core.options import OptionSchema
from deckproof.figures import (
    acf,
    bar,
    biplot,
    cloud,
    dendrogram,
    distribution,
    function,
    heatmap,
    histogram,
    line,
    residuals,
    scatter,
    scree,
)
from deckproof.figures.options import FigureSpec
from deckproof.figures.plot import PlotData

# An alias is evaluated lazily, whereas a NamedTuple annotation would import matplotlib.
type _DrawFunction = Callable[[Figure, PlotData], None]


class FigureKind(NamedTuple):
    """The options of one kind of figure, and the functions that plan and draw it."""

    keys: OptionSchema
    # Returns the plot data and the alt text.
    plan: Callable[[FigureSpec], tuple[PlotData, str]]
    draw: _DrawFunction
    # Draws the elements that depend on the final layout.
    annotate: _DrawFunction | None = None


FIGURE_KINDS = {
    "scree": FigureKind(scree.OPTIONS, scree.plan_plot, scree.draw_plot),
    "biplot": FigureKind(biplot.OPTIONS, biplot.plan_plot, biplot.draw_plot, biplot.draw_labels),
    "cloud": FigureKind(cloud.OPTIONS, cloud.plan_plot, cloud.draw_plot),
    "function": FigureKind(function.OPTIONS, function.plan_plot, line.draw_plot),
    "scatter": FigureKind(
        scatter.OPTIONS, scatter.plan_plot, scatter.draw_plot, scatter.draw_labels
    ),
    "distribution": FigureKind(
        distribution.OPTIONS, distribution.plan_plot, distribution.draw_plot
    ),
    "line": FigureKind(line.OPTIONS, line.plan_plot, line.draw_plot),
    "bar": FigureKind(bar.OPTIONS, bar.plan_plot, bar.draw_plot),
    "histogram": FigureKind(histogram.OPTIONS, histogram.plan_plot, histogram.draw_plot),
    "heatmap": FigureKind(heatmap.OPTIONS, heatmap.plan_plot, heatmap.draw_plot),
    "dendrogram": FigureKind(dendrogram.OPTIONS, dendrogram.plan_plot, dendrogram.draw_plot),
    "residuals": FigureKind(residuals.OPTIONS, residuals.plan_plot, residuals.draw_plot),
    "acf": FigureKind(acf.OPTIONS, acf.plan_plot, acf.draw_plot),
}
