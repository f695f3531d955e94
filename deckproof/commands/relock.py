"""The `relock` command."""

from pathlib import Path

from deckproof.commands import pipeline
from deckproof.commands.report import Report
from deckproof.compiler.deck import ProgressCallback, ignore_progress
from deckproof.core.files import lock_directory, write_files_atomically
from deckproof.release.from_package import recover_lock


@pipeline.suppress_gc()
def relock(
    package: pipeline.PathLike,
    path: pipeline.PathLike = ".",
    *,
    front: str = "",
    back: str = "",
    progress: ProgressCallback = ignore_progress,
) -> Report:
    """Rebuild the lost lock of the deck at `path` from a `package` that learners have."""
    report = pipeline.check_sources(path, front, back, progress)
    with pipeline.capture_errors(report):
        pipeline.require_whole_deck(report)
        with lock_directory(report.deck.lock_path.parent):
            if report.ok:
                lock = recover_lock(Path(package), report.deck, report.compiled_cards)
                write_files_atomically({report.deck.lock_path: lock.to_bytes()})
                report.written = [report.deck.lock_path]
    return report
