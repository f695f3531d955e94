"""The `fix` command."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Literal

from deckproof.commands import accepted, pipeline
from deckproof.commands.fix.patch import apply_patch, group_fixes_by_file
from deckproof.commands.report import Report
from deckproof.compiler.cache import CardCache
from deckproof.compiler.deck import ProgressCallback, ignore_progress
from deckproof.compiler.fixes.deck import plan_deck_fixes
from deckproof.compiler.fixes.plan import SourceFix
from deckproof.core.codes import NUMBER_CODES
from deckproof.core.diagnostics import Diagnostic
from deckproof.core.files import write_files_atomically

type FixAction = Literal["fix", "accept", "skip", "quit"]
type FixSelector = Callable[[Diagnostic, SourceFix | None], FixAction]


def select_safe_fix(diagnostic: Diagnostic, source_fix: SourceFix | None) -> FixAction:
    """Return "fix" if `source_fix` exists and is safe, otherwise "skip"."""
    return "fix" if source_fix and not source_fix.unsafe_reason else "skip"


def fix(
    path: pipeline.PathLike = ".",
    *,
    diff: bool = False,
    choose: FixSelector = select_safe_fix,
    front: str = "",
    back: str = "",
    progress: ProgressCallback = ignore_progress,
) -> Report:
    """Correct wrong numbers in the sources at `path`, and report the remaining diagnostics.

    `choose` selects the action for each finding. The report's `patch` shows the changes. With
    `diff`, nothing is written.
    """
    cache = CardCache.load(Path(path))
    report = pipeline.check_sources(path, front, back, progress, cache=cache)
    with pipeline.capture_errors(report):
        pipeline.require_sources(report)
        fixes, newly_accepted = _select_actions(report, choose, progress)
        # Errors are collected separately, because the sources are checked again after writing.
        outcome = Report(report.deck, [])
        for patch in group_fixes_by_file(fixes):
            with pipeline.capture_errors(outcome, patch.file):
                outcome.patch += apply_patch(patch, dry_run=diff)
                outcome.written += [] if diff else [Path(patch.file)]
        if newly_accepted and not diff:
            with pipeline.capture_errors(outcome):
                write_files_atomically(files := accepted.render_additions(report, newly_accepted))
                outcome.written += files
        if outcome.written or outcome.diagnostics:
            new_report = pipeline.check_sources(path, front, back, progress, cache=cache)
            report = replace(new_report, unmended=report.unmended, written=outcome.written)
        report.patch = outcome.patch
        report.add_diagnostics(outcome.diagnostics)
    cache.save()
    return report


def _select_actions(
    report: Report, choose: FixSelector, progress: ProgressCallback
) -> tuple[list[SourceFix], list[Diagnostic]]:
    """Call `choose` once per acceptable diagnostic; return the fixes and diagnostics to accept."""
    fixes: list[SourceFix] = []
    newly_accepted: list[Diagnostic] = []
    pending = report.acceptable.keys() & report.diagnostics

    def confirm_fix(diagnostic: Diagnostic, source_fix: SourceFix | None, reason: str) -> bool:
        if diagnostic not in pending:
            return False
        pending.remove(diagnostic)
        if source_fix and source_fix.is_shared:
            source_fix = None
        action = choose(diagnostic, source_fix)
        if action == "quit":
            pending.clear()
        if action == "accept":
            newly_accepted.append(diagnostic)
        elif action == "fix" and source_fix:
            fixes.append(source_fix)
        elif reason and diagnostic.code in NUMBER_CODES:
            report.unmended.append((diagnostic, reason))
        return action == "fix"

    plan_deck_fixes(report.deck, report.compiled_cards, confirm_fix, progress)
    for diagnostic in report.diagnostics:
        if diagnostic.code not in NUMBER_CODES:
            confirm_fix(diagnostic, None, "")
    return fixes, newly_accepted
