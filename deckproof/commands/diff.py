"""The `diff` command."""

from collections.abc import Iterable

from deckproof.commands import pipeline
from deckproof.commands.report import Report
from deckproof.compiler.deck import ProgressCallback, ignore_progress
from deckproof.release.changelog.changes import get_pending_changes
from deckproof.release.identity.questions import Answers


@pipeline.suppress_gc()
def diff(
    path: pipeline.PathLike = ".",
    *,
    same: Iterable[str] = (),
    new: Iterable[str] = (),
    front: str = "",
    back: str = "",
    progress: ProgressCallback = ignore_progress,
) -> Report:
    """Check the deck at `path`, and return a report with its `changes` since the last release.

    The other parameters are those of `build`.
    """
    report = pipeline.check_sources(path, front, back, progress)
    with pipeline.capture_errors(report):
        pipeline.require_whole_deck(report)
        if plan := pipeline.match_notes(report, Answers.from_names(same, new), is_diff=True):
            report.changes = get_pending_changes(plan)
    return report
