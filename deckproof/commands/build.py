"""The `build` and `release` commands."""

from collections.abc import Iterable
from pathlib import Path

from deckproof.commands import output, pipeline
from deckproof.commands.report import Report
from deckproof.compiler.deck import ProgressCallback, ignore_progress
from deckproof.compiler.figure_cache import load_or_render_figures
from deckproof.core.files import lock_directory
from deckproof.release.identity.questions import Answers
from deckproof.release.planner import add_unrecorded_releases, load_lock_for_build


@pipeline.suppress_gc()
def build(
    path: pipeline.PathLike = ".",
    out: pipeline.PathLike | None = None,
    *,
    version: str | None = None,
    strict: bool = False,
    restamp: bool = False,
    same: Iterable[str] = (),
    new: Iterable[str] = (),
    front: str = "",
    back: str = "",
    progress: ProgressCallback = ignore_progress,
) -> Report:
    """Check the deck at `path` and, if it passes, write its figures, lock and package (to `out`).

    With a `version`, the package is a release. `restamp` marks every note as changed. `same` and
    `new` answer the report's `questions` by name, or all of them with "all". The other parameters
    are those of `check`.
    """
    report = pipeline.check_sources(path, front, back, progress, strict=strict)
    answers, output_path = Answers.from_names(same, new), Path(out) if out else None
    with pipeline.capture_errors(report):
        pipeline.require_sources(report)
        if not report.ok:
            # Nothing will be written, but report the lock's diagnostics as `check` does.
            pipeline.match_notes(report, answers)
            return report
        pipeline.require_whole_deck(report)
        figures = load_or_render_figures(report.deck, report.compiled_cards, progress)
        progress("Building the package", 0, 1)
        # Exclude concurrent builds between reading the lock file and replacing it.
        with lock_directory(report.deck.lock_path.parent):
            lock = load_lock_for_build(report.deck, report.compiled_cards, answers, output_path)
            if version is not None:
                lock = add_unrecorded_releases(report.deck, report.compiled_cards, lock, version)
            if plan := pipeline.match_notes(report, answers, lock, restamp=restamp):
                output.write_build_output(report, plan, lock, figures, output_path, version)
    return report
