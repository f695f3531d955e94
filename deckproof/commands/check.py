"""The `check` command."""

from deckproof.commands import pipeline
from deckproof.commands.report import Report
from deckproof.compiler.cache import CardCache
from deckproof.compiler.deck import ProgressCallback, ignore_progress
from deckproof.release.identity.questions import Answers


@pipeline.suppress_gc()
def check(
    path: pipeline.PathLike = ".",
    *,
    strict: bool = False,
    front: str = "",
    back: str = "",
    progress: ProgressCallback = ignore_progress,
    cache: CardCache | None = None,
) -> Report:
    """Run the checks of `build` on the deck or .apkg at `path`, write nothing, and report.

    `strict` makes warnings fail. `front` and `back` name the columns or keys of the two sides.
    A caller that checks repeatedly can pass its own in-memory `cache`.
    """
    report = pipeline.check_sources(path, front, back, progress, strict=strict, cache=cache)
    if report.deck.packaged_media is None:
        with pipeline.capture_errors(report):
            pipeline.match_notes(report, Answers())
    return report
