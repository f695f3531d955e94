"""Provides a deck's figures as SVG, rendering only those that have no saved file."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from deckproof.compiler.compiled import CompiledCard
from deckproof.compiler.deck import ProgressCallback
from deckproof.core.file_resolver import read_normalized_bytes
from deckproof.core.model import Deck
from deckproof.core.parallel import map_jobs
lazy from deckproof.figures.render import render_svg

_MIN_PARALLEL_FIGURE_COUNT = 4


def get_figure_directory(deck: Deck) -> Path:
    """Return the directory in which the rendered figures of `deck` are saved."""
    return deck.root / "media" / "figures"


def load_or_render_figures(
    deck: Deck,
    cards: Iterable[CompiledCard],
    progress: ProgressCallback,
    preloaded: Mapping[str, bytes] = frozendict(),
) -> dict[str, bytes]:
    """Return the SVG of each figure of `cards`, keyed by file name, without writing any file.

    A figure comes from `preloaded`, else from `deck`'s figure directory, else it is rendered.
    """
    plots = {plot.file_name: plot for card in cards for plot in card.plots}
    directory = get_figure_directory(deck)
    figures = {name: preloaded.get(name) or _read_svg(directory / name) for name in plots}
    if missing := [plot for name, plot in plots.items() if not figures[name]]:
        svgs = map_jobs(render_svg, missing, parallel=len(missing) >= _MIN_PARALLEL_FIGURE_COUNT)
        for completed_count, (plot, svg) in enumerate(zip(missing, svgs, strict=True), 1):
            figures[plot.file_name] = svg
            progress("Drawing figures", completed_count, len(missing))
    return figures


def _read_svg(path: Path) -> bytes:
    """Return the contents of `path`, or b"" if it is missing, truncated or a symlink."""
    svg = read_normalized_bytes(path) if path.is_file() and not path.is_symlink() else b""
    return svg if svg.rstrip().endswith(b"</svg>") else b""
