"""The `accept` command."""

import glob
from pathlib import Path

from deckproof.commands import accepted, pipeline
from deckproof.commands.report import Report
from deckproof.compiler.deck import ProgressCallback, ignore_progress
from deckproof.core.files import write_files_atomically
from deckproof.readers.formats import is_card_file_candidate


def accept(
    path: pipeline.PathLike = ".",
    *,
    front: str = "",
    back: str = "",
    progress: ProgressCallback = ignore_progress,
) -> Report:
    """Record the current findings of the deck at `path`, so that only new ones block a build."""
    report = pipeline.check_sources(path, front, back, progress)
    with pipeline.capture_errors(report):
        pipeline.require_whole_deck(report)
        # A note never blocks a build, so it needs no entry.
        acceptable = {d for d in report.acceptable if d.severity != "note"}
        findings = [d for d in report.diagnostics if d in acceptable]
        remaining = [d for d in report.diagnostics if d not in acceptable]
        # Drop stale entries only if every finding is known. An unreadable file hides its findings,
        # and single files with the same stem share one .accepted file.
        siblings = Path(path).parent.glob(f"{glob.escape(Path(path).stem)}.*")
        is_shared = not report.deck.is_project and sum(map(is_card_file_candidate, siblings)) > 1
        is_complete = not is_shared and all(d.severity != "error" for d in remaining)
        render = accepted.render_replacement if is_complete else accepted.render_additions
        if acceptable or accepted.get_accepted_path(report.deck).exists():
            write_files_atomically(files := render(report, findings))
            report.written = list(files)
        report.accepted += findings
        report.diagnostics = remaining
    return report
