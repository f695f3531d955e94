"""Formats the result of a command as one JSON document."""

import json
from collections.abc import Sequence
from functools import reduce
from typing import Any

from deckproof.commands.report import Report, location_to_json, merge_json_reports
from deckproof.compiler.deck import ProgressCallback
from deckproof.release.changelog.changes import Changes


def format_reports(
    reports: Sequence[Report], command: str, coverage: bool, progress: ProgressCallback
) -> str:
    """Return the merged JSON report of `reports`, with the keys that `command` adds."""
    documents = (
        report.as_json(coverage=coverage, progress=progress) | _get_command_keys(report, command)
        for report in reports
    )
    return json.dumps(reduce(merge_json_reports, documents))


def format_failure(message: str) -> str:
    """Return the document for a command that ended with the error `message` and no report."""
    document = {"ok": False, "cards": 0, "diagnostics": [], "claims": [], "answers": []}
    return json.dumps(document | {"error": message})


def _get_command_keys(report: Report, command: str) -> dict[str, Any]:
    if command == "check":
        return {}
    written = [path.as_posix() for path in report.written]
    if command == "fix":
        skipped = [
            location_to_json(diagnostic.location) | {"card": diagnostic.card, "reason": reason}
            for diagnostic, reason in report.unmended
        ]
        return {"written": written, "patch": report.patch, "skipped": skipped}
    questions = [
        location_to_json(q.location) | {"card": q.card, "name": q.name, "old": q.old, "new": q.new}
        for q in report.questions
    ]
    return {
        "written": written,
        "is_new_deck": report.is_new_deck,
        "old_lock": report.old_lock.as_posix() if report.old_lock else None,
        "changes": _changes_to_json(report.changes) if report.changes else None,
        "questions": questions,
    }


def _changes_to_json(changes: Changes) -> dict[str, Any]:
    keys = ("since", "added", "changed", "retired", "style_changed", "caveats")
    details = [
        {key: getattr(change, key) for key in ("question", "is_correction", "erratum")}
        | {"edits": [{"old": old, "new": new} for old, new in change.edits]}
        for change in changes.details
    ]
    return {key: getattr(changes, key) for key in keys} | {"details": details}
