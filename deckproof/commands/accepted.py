"""Reads and writes `deck.accepted`, the findings that no longer block a build.

Each line is an entry of four tab-separated columns: card, code, text and message. The first three
are its key. The message is for the reader, so rewording one does not invalidate the entry.
"""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from deckproof.commands.report import Report
from deckproof.core.diagnostics import Diagnostic
from deckproof.core.model import Deck
from deckproof.readers import formats

_HEADER = (
    "# Findings that do not stop a build: card, code, text, message. Delete a line to undo it.\n"
)


def get_accepted_path(deck: Deck) -> Path:
    """Return the path of the `.accepted` file of `deck`, or of the project that it is part of."""
    lock_path = deck.root / "source" / "deck.lock" if deck.is_partial else deck.lock_path
    return lock_path.with_suffix(".accepted")


def format_entry(diagnostic: Diagnostic, card: str, text: str) -> str:
    """Return the entry for `diagnostic`, given its card's id or front and the `text` of its span.

    The entry has no file name or line number, so it still matches after the card moves.
    """
    columns = (card[:80], diagnostic.code, text[:400], diagnostic.message)
    return "\t".join(" ".join(column.split()) or "-" for column in columns)


def filter_accepted(report: Report) -> None:
    """Move each diagnostic that has an entry from `report.diagnostics` to `report.accepted`.

    One entry accepts one diagnostic, so an additional diagnostic with the same key is reported.
    """
    entries, read_errors = _read_entries(report.deck)
    counts, recorded = Counter(map(_parse_key, entries)), set(entries)
    candidates = [item for item in report.diagnostics if item in report.acceptable]
    # If diagnostics share a key, the one whose message is recorded is the one that was accepted.
    for diagnostic in sorted(candidates, key=lambda item: report.acceptable[item] not in recorded):
        if counts[key := _parse_key(report.acceptable[diagnostic])] > 0:
            counts[key] -= 1
            report.accepted.append(diagnostic)
    accepted = set(report.accepted)
    report.diagnostics = read_errors + [item for item in report.diagnostics if item not in accepted]


def render_replacement(report: Report, diagnostics: Iterable[Diagnostic]) -> dict[Path, bytes]:
    """Return the file (path → content) with only `report.accepted` and `diagnostics`."""
    return _render_file(report, [], [*report.accepted, *diagnostics])


def render_additions(report: Report, diagnostics: Iterable[Diagnostic]) -> dict[Path, bytes]:
    """Return the file (path → content) with its existing entries and those of `diagnostics`."""
    return _render_file(report, _read_entries(report.deck)[0], diagnostics)


def _parse_key(entry: str) -> tuple[str, ...]:
    return tuple(entry.split("\t")[:3])


def _read_entries(deck: Deck) -> tuple[list[str], list[Diagnostic]]:
    """Return the entries in the `.accepted` file of `deck`, and any errors from reading it."""
    if not (path := get_accepted_path(deck)).exists():
        return [], []
    source = formats.load_source(path)
    return [line for line in source.text.split("\n") if "\t" in line], source.diagnostics


def _render_file(
    report: Report, entries: list[str], diagnostics: Iterable[Diagnostic]
) -> dict[Path, bytes]:
    lines = sorted([*entries, *(report.acceptable[diagnostic] for diagnostic in diagnostics)])
    text = _HEADER + "".join(f"{line}\n" for line in lines)
    return {get_accepted_path(report.deck): text.encode(errors="replace")}
