"""Formats reports for a terminal."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence

from deckproof.commands.report import Report
from deckproof.core.codes import NUMBER_CODES
from deckproof.core.diagnostics import Diagnostic, FieldSpan, Location
from deckproof.core.model import CardFile
from deckproof.core.text import format_count
from deckproof.markup.plain_text import to_plain_text, truncate_text
from deckproof.release.changelog.changes import Changes
from deckproof.release.identity.questions import Question

_ANSI_STYLES = frozendict(error="1;31", warning="1;33", note="1;36", gutter="34")
_MAX_CONTEXT_LENGTH, _MAX_EXCERPT_LINES, _MAX_LISTED_FILES = 50, 6, 10
_MAX_LISTED_REPEATS = 5
# In a card's text, these could move the cursor or change the terminal's colors.
_CONTROL_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def format_location(location: Location) -> str:
    """Return the start of `location` as `file:line:column`."""
    return _sanitize_text(f"{location.file}:{location.line}:{location.column}")


def collapse_repeats(diagnostics: Sequence[Diagnostic]) -> Iterator[tuple[Diagnostic, int]]:
    """Yield each diagnostic to show, with the number of `diagnostics` that it represents."""
    counts = Counter(map(_get_repeat_key, diagnostics))
    for diagnostic in diagnostics:
        key = _get_repeat_key(diagnostic)
        if counts[key] > _MAX_LISTED_REPEATS:
            yield diagnostic, counts.pop(key)
        elif key in counts:
            yield diagnostic, 1


def format_repeats(first: Diagnostic, count: int) -> str:
    """Return one line for `count` diagnostics of the same kind as `first`."""
    label = f"{first.severity}[{first.code}] × {count:,} (`--all` lists them)"
    text = f"{first.message}; {first.hint}" if first.hint else first.message
    return f"{format_location(first.location)}: {label}: {_sanitize_text(text)}"


def format_patch(patch: str) -> list[str]:
    """Return the lines of the unified diff `patch`, without control characters."""
    return [_sanitize_text(line).rstrip() for line in patch.split("\n")] if patch else []


def format_diagnostic(diagnostic: Diagnostic, *, use_color: bool = False) -> str:
    """Return `diagnostic` with its underlined source excerpt, card id and hint."""

    def apply_style(style: str, text: str) -> str:
        return f"\x1b[{_ANSI_STYLES[style]}m{text}\x1b[0m" if use_color else text

    location, severity = diagnostic.location, diagnostic.severity
    label = apply_style(severity, f"{severity}[{diagnostic.code}]")
    lines = [f"{format_location(location)}: {label}: {_sanitize_text(diagnostic.message)}"]
    rows = list(_split_excerpt(location))
    gutter_width = len(str(rows[-1][0] if rows else location.line))

    def add_line(number: int | str, separator: str, text: str) -> None:
        lines.append(f"{apply_style('gutter', f' {number:>{gutter_width}} {separator}')} {text}")

    for line_number, before, text, after in rows:
        carets = apply_style(severity, "^" * max(1, _measure_width(text)))
        add_line(line_number, "|", before + text + after)
        add_line("", "|", " " * _measure_width(before) + carets)
    for name, value in (("card", diagnostic.card), ("hint", diagnostic.hint)):
        if value:
            add_line("", "=", f"{name}: {_sanitize_text(value)}")
    return "\n".join(lines)


def format_detected_formats(report: Report) -> Iterator[str]:
    """Yield a line per file whose format was inferred. Many files of one format share a line."""
    files_by_format: dict[str, list[CardFile]] = {}
    for file in report.deck.files:
        if file.detected_format and file.card_count:
            files_by_format.setdefault(file.detected_format, []).append(file)
    for format_name, files in files_by_format.items():
        for group in [files] if len(files) > _MAX_LISTED_FILES else ([file] for file in files):
            names = _join_names([file.location.file for file in group], limit=1)
            count = format_count(sum(file.card_count for file in group), "card")
            sides = (truncate_text(" ".join(side.split()), 40) for side in group[0].first_card)
            sample = " → ".join(f'"{side}"' for side in sides)
            yield _sanitize_text(f"Read {names} as {format_name}: {count}, from {sample}")
    if skipped_files := report.deck.skipped_files:
        yield _sanitize_text(f"Found no marked cards in {_join_names(skipped_files, limit=3)}")


def format_coverage(report: Report) -> Iterator[str]:
    """Yield lines for the answers that are not proved, then for unverified numbers and claims."""
    for answer in sorted(report.answers, key=lambda answer: answer.status != "unproved"):
        if answer.missing:
            text = _sanitize_text(
                f"{answer.status}: {answer.card or 'the answer'} needs {answer.missing}"
            )
            yield f"{format_location(answer.location)}: {text}"
    for card, number_count, unverified in report.coverage():
        if unverified:
            name = _sanitize_text(card.id or truncate_text(card.content.front, 50))
            counts = f"{number_count - len(unverified)} of {number_count} checked"
            yield f"{format_location(card.origin.resolve_span(FieldSpan()))}: {name} ({counts})"
            for location, text in unverified:
                yield f"  {location.line}:{location.column}  {_sanitize_text(text)}"
    for claim in report.claims:
        if claim.verdict != "verified":
            text = _sanitize_text(f"{truncate_text(claim.text)}: {claim.reason}")
            yield f"{format_location(claim.location)}: {claim.verdict}: {text}"


def format_question(question: Question) -> str:
    """Return the location and the old and new text of an identity `question`."""
    lines = [format_location(question.location), f"  old: {question.old}", f"  new: {question.new}"]
    if question.moved_clozes:
        lines.append(f"  {question.moved_clozes}; in the same note, reviews follow the number")
    return "\n".join(map(_sanitize_text, lines))


def format_new_deck_notice(report: Report) -> str:
    """Return a notice that the build started a new deck, with how to undo that."""
    lock_path = report.deck.lock_path
    if report.old_lock:
        return _sanitize_text(
            f'Started a new deck in place of "{report.locked_name or ""}", whose learners get no'
            f" updates from it. To undo this, move {report.old_lock} back to {lock_path}."
        )
    return (
        f"Started a new deck. If learners already have this one, delete {lock_path} and run"
        " `deckproof relock OLD.apkg`."
    )


def format_skipped_fixes(report: Report, include_notes: bool) -> Iterator[str]:
    """Yield a line for each number that `fix` did not change, with the reason."""
    for diagnostic, reason in report.unmended:
        if diagnostic.severity == "note" and not include_notes:
            continue
        file, line = diagnostic.location.file, diagnostic.location.line
        yield _sanitize_text(f"Skipped {file}:{line} ({diagnostic.message}): {reason}")


def format_change_counts(changes: Changes, default_label: str) -> str:
    """Return the note counts of `changes`, under `default_label` if no release precedes them."""
    label = f"Since {changes.since}" if changes.since else default_label
    added, changed, retired = map(len, (changes.added, changes.changed, changes.retired))
    return f"{label}: {added:,} added, {changed:,} changed, {retired:,} retired"


def format_changes(changes: Changes, macros: Mapping[str, str]) -> Iterator[str]:
    """Return the lines that `diff` prints for `changes`, expanding the deck's TeX `macros`."""
    lines = [format_change_counts(changes, "No release yet")]
    for change in sorted(changes.details, key=lambda change: not change.is_correction):
        lines.append(f"  {'corrected' if change.is_correction else 'changed':10}{change.question}")
        lines += (f"{'':14}{old} → {new}" for old, new in change.edits)
        if change.erratum:
            lines.append(f"{'':14}erratum: {change.erratum}")
    for label, fronts in (("added", changes.added), ("retired", changes.retired)):
        for front in fronts:
            lines.append(f"  {label:10}{truncate_text(to_plain_text(front, macros), 86)}")
    if changes.style_changed:
        lines.append("The card styling changed; this modifies no note.")
    if changes.caveats:
        lines += "Changes that Anki cannot apply:", *(f"  {caveat}" for caveat in changes.caveats)
    return map(_sanitize_text, lines)


def _get_repeat_key(diagnostic: Diagnostic) -> Hashable:
    """Return a key that is equal for diagnostics that one line can summarize."""
    severity, code = diagnostic.severity, diagnostic.code
    if code in NUMBER_CODES:
        # Each of these needs its own correction, unless it is only a note on rounding.
        return (severity, code) if severity == "note" else diagnostic
    return (severity, code) if severity == "warning" else (severity, code, diagnostic.message)


def _sanitize_text(text: str) -> str:
    return _CONTROL_CHARACTER.sub(" ", text)


def _join_names(names: Sequence[str], limit: int) -> str:
    excess = len(names) - limit
    return ", ".join(names[:limit]) + (f" and {excess:,} more" if excess > 0 else "")


def _measure_width(text: str) -> int:
    """Return the number of terminal cells that `text` occupies."""
    if text.isascii():
        return len(text)
    wide_count = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return len(text) + wide_count - sum(map(bool, map(unicodedata.combining, text)))


def _split_excerpt(location: Location) -> Iterator[tuple[int, str, str, str]]:
    """Yield each excerpt line's number and its text before, inside and after `location`."""
    lines = location.excerpt.split("\n")[:_MAX_EXCERPT_LINES] if location.excerpt else []
    for line_number, line in enumerate(lines, location.line):
        is_first = line_number == location.line
        first_column = location.excerpt_column if is_first else 1
        start = location.column - first_column if is_first else len(line) - len(line.lstrip())
        end = location.end_column - first_column if line_number == location.end_line else len(line)
        line = _sanitize_text(line)
        before, after, limit = line[:start].lstrip(), line[end:], _MAX_CONTEXT_LENGTH
        before = before if len(before) <= limit else "…" + before[1 - limit :]
        after = after if len(after) <= limit else after[: limit - 1] + "…"
        if is_first or start < end:
            yield line_number, before, line[start:end], after
