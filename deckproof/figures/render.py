"""Deterministic rendering of plots to SVG."""

import io
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib.style
from matplotlib.figure import Figure

from deckproof.figures.kinds import FIGURE_KINDS
from deckproof.figures.plot import Plot
from deckproof.figures.style import RC_PARAMS


def render_svg(plot: Plot) -> bytes:
    """Return `plot` as SVG. Equal plots give equal bytes."""
    svg = io.BytesIO()
    with create_figure(plot) as figure:
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return svg.getvalue()


@contextmanager
def create_figure(plot: Plot) -> Iterator[Figure]:
    """Yield the matplotlib figure for `plot`, with the style active until the context exits."""
    data, kind = plot.data, FIGURE_KINDS[plot.kind]
    # "default" comes first, to override the user's matplotlibrc.
    with matplotlib.style.context(["default", RC_PARAMS]), warnings.catch_warnings():
        # The browser supplies glyphs that matplotlib's font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        figure = Figure(layout="constrained")
        kind.draw(figure, data)
        if "title" in data:
            figure.axes[0].set_title(textwrap.fill(data["title"], 34))
        if "xlabel" in data:
            figure.axes[-1].set_xlabel(textwrap.fill(data["xlabel"], 34))
        if "ylabel" in data:
            figure.axes[0].set_ylabel(textwrap.fill(data["ylabel"], 24))
        if kind.annotate:
            kind.annotate(figure, data)
        yield figure
