"""The `preview` command."""

import math
import threading
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from deckproof.commands import pipeline
from deckproof.commands.check import check
from deckproof.commands.preview import file_watcher
from deckproof.commands.preview.history import DeckHistory
from deckproof.commands.report import Report
from deckproof.compiler.cache import CardCache
from deckproof.compiler.deck import ProgressCallback, ignore_progress
from deckproof.compiler.figure_cache import get_figure_directory, load_or_render_figures
from deckproof.core.files import validate_output_path, write_files_atomically
from deckproof.release.deck_names import to_file_stem
from deckproof.web.media import read_media_files, to_data_url
from deckproof.web.preview.data import DeckSerializer, render_preview_page
lazy from deckproof.markup import mathjax, prose
lazy from deckproof.web.preview.server import LiveDeck, create_server


def write_preview(
    path: pipeline.PathLike = ".",
    out: pipeline.PathLike | None = None,
    *,
    front: str = "",
    back: str = "",
    progress: ProgressCallback = ignore_progress,
) -> Report:
    """Write the preview of the deck at `path` to `out` (default: in dist/), even with errors."""
    view = DeckHistory().create_view(check(path, front=front, back=back, progress=progress))
    report = view.report
    with pipeline.capture_errors(report, path):
        pipeline.require_sources(report)
        media = _load_figures(report, {}, progress)
        output_path = Path(out or report.deck.root / "dist" / f"{to_file_stem(report.name)}.html")
        with pipeline.capture_errors(report, output_path):
            validate_output_path(output_path, ".html")
            media |= read_media_files(report.deck, report.compiled_cards)
            media_urls = {name: to_data_url(name, data) for name, data in media.items()}
            page = render_preview_page(DeckSerializer().serialize_view(view, media_urls))
            write_files_atomically({output_path: page.encode()})
            report.written = [output_path]
    return report


def watch_deck(
    path: Path, port: int | None = None, *, front: str = "", back: str = ""
) -> Iterator[tuple[str, Report]]:
    """Serve the preview of the deck at `path` on `port` until interrupted.

    Yield the page's URL and the report, at startup and whenever the page's content changes.
    """
    cache, history, live_deck = CardCache.load(path), DeckHistory(), LiveDeck()
    unsaved_figures: dict[str, bytes] = {}

    def update_page() -> tuple[Report, bool]:
        view = history.create_view(check(path, front=front, back=back, cache=cache))
        return view.report, live_deck.update(view, _load_figures(view.report, unsaved_figures))

    # Compile first, so that the first request has a deck to show.
    report, has_changed = update_page()
    _preload_libraries(report)
    server = create_server(live_deck, path, port)
    url = f"http://127.0.0.1:{server.server_port}/"
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        snapshot: file_watcher.FileSnapshot = {}
        while True:
            if has_changed:
                yield url, report
            timeout = 1 if history.missing_since else math.inf
            # Take the snapshot before reading the files, so that a concurrent save is not missed.
            take_snapshot = file_watcher.create_file_scanner(path, report)
            snapshot = file_watcher.wait_for_change(take_snapshot, snapshot, timeout)
            report, has_changed = update_page()
    finally:
        server.shutdown()
        server.server_close()
        cache.save()


def _load_figures(
    report: Report, unsaved: dict[str, bytes], progress: ProgressCallback = ignore_progress
) -> dict[str, bytes]:
    """Return the figures that a build would ship, or add the failure to `report`.

    `unsaved` caches the figures that have no file, and is updated.
    """
    directory = get_figure_directory(report.deck)

    def select_unsaved(figures: dict[str, bytes]) -> dict[str, bytes]:
        return {name: svg for name, svg in figures.items() if not (directory / name).exists()}

    with pipeline.capture_errors(report, directory):
        cards, preloaded = report.compiled_cards, select_unsaved(unsaved)
        figures = load_or_render_figures(report.deck, cards, progress, preloaded)
        unsaved.clear()
        unsaved.update(select_unsaved(figures))
        return figures
    return dict(unsaved)


def _preload_libraries(report: Report) -> None:
    """Load what a fully cached check skips, so that the first save is as fast as later ones."""
    import_module("deckproof.compiler.card")
    mathjax.validate_tex(["x"])
    prose.to_html("*x*")
    if any(card.plots for card in report.compiled_cards):
        import_module("deckproof.figures.render")
