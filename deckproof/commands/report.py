"""The result of a command."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from deckproof.compiler.compiled import ClaimCounts, CompiledCard
from deckproof.compiler.deck import ProgressCallback, ignore_progress
from deckproof.core.diagnostics import Diagnostic, FieldSpan, InputError, Location
from deckproof.core.model import ANSWER_STATUSES, AnswerStatus, Card, Deck
from deckproof.core.text import format_count
lazy from deckproof.claims.verdict import Verdict
lazy from deckproof.compiler.fixes.deck import collect_fixes
lazy from deckproof.compiler.fixes.plan import SourceFix
lazy from deckproof.expr.formatting import JsonValue
lazy from deckproof.release.changelog.changes import Changes
lazy from deckproof.release.identity.questions import Question


class Claim(NamedTuple):
    """A claim on a card, with its verdict and its location in the source file."""

    location: Location
    # The card's `id`, if it has one.
    card: str | None
    text: str
    # Quoted, because `NamedTuple` evaluates annotations, which would import the checker and numpy.
    verdict: "Verdict"  # noqa: UP037
    computed: "JsonValue"  # noqa: UP037
    # Why the claim is not verified.
    reason: str


class Answer(NamedTuple):
    """The status of a card's answer, located at the text that keeps it from being proved."""

    location: Location
    # The card's `id`, if it has one.
    card: str | None
    status: AnswerStatus
    # What would raise the status; "" if it is `proved`.
    missing: str


class CardCoverage(NamedTuple):
    """The count of numbers in a card's answer, and the location and text of each unverified one."""

    card: Card
    numbers: int
    unverified: list[tuple[Location, str]]


@dataclass
class Report:
    """The diagnostics, claims and output files of one command on one deck."""

    deck: Deck = field(repr=False)
    compiled_cards: Sequence[CompiledCard] = field(repr=False)
    # Whether warnings count as errors.
    strict: bool = False
    diagnostics: list[Diagnostic] = field(default_factory=list)
    # For a build: the package, then a release's checksum and release notes.
    written: list[Path] = field(default_factory=list)
    # Whether the build started a new deck, and the backup of the lock that it replaced, if any.
    is_new_deck: bool = False
    old_lock: Path | None = None
    # The pending changes after `diff`; the released changes after a release.
    changes: Changes | None = None
    # One for each `uncertain-identity` diagnostic that `same` or `new` can answer.
    questions: list[Question] = field(default_factory=list)
    # The deck name that the lock records.
    locked_name: str | None = None
    # The diagnostics that the .accepted file suppresses.
    accepted: list[Diagnostic] = field(default_factory=list)
    # Each diagnostic that can be accepted, with its entry for that file.
    acceptable: dict[Diagnostic, str] = field(default_factory=dict, repr=False)
    # The unified diff of the changes that `fix` made or, with `diff`, would make.
    patch: str = ""
    # Each number that `fix` did not change, with the reason.
    unmended: list[tuple[Diagnostic, str]] = field(default_factory=list)

    @property
    def name(self) -> str:
        """The deck name from the sources, else from the lock, else from the directory."""
        return self.deck.name or self.locked_name or self.deck.directory_name

    @property
    def ok(self) -> bool:
        """Whether there are no errors and, if `strict`, no warnings."""
        failing = ("error", "warning") if self.strict else ("error",)
        return not any(diagnostic.severity in failing for diagnostic in self.diagnostics)

    @property
    def cards(self) -> int:
        """The number of cards in the sources."""
        return len(self.deck.cards)

    @cached_property
    def tally(self) -> ClaimCounts:
        """The claim and coverage counts, summed over all cards."""
        card_counts = (card.claim_counts for card in self.compiled_cards)
        return ClaimCounts(*map(sum, zip(*card_counts, strict=True)))

    @cached_property
    def claims(self) -> list[Claim]:
        """Every claim, in card order."""
        return [
            Claim(_locate_range(card, name, start, end), card.id, text, verdict, computed, reason)
            for card, compiled in zip(self.deck.cards, self.compiled_cards, strict=True)
            for name, start, end, text, verdict, computed, reason in compiled.claims
        ]

    @cached_property
    def answers(self) -> list[Answer]:
        """The answer of each card that asks for a result or a decision, in card order."""
        return [
            Answer(_locate_range(card, *answer[:3]), card.id, answer.status, answer.missing)
            for card, compiled in zip(self.deck.cards, self.compiled_cards, strict=True)
            if (answer := compiled.answer)
        ]

    @property
    def summary(self) -> str:
        """One line with the counts of cards, claims, checked numbers, answers and diagnostics."""
        verified, doubtful, wrong, unchecked, numbers, covered = self.tally
        severities: list[str] = [diagnostic.severity for diagnostic in self.diagnostics]
        listed = ("error", "warning", "note") if "note" in severities else ("error", "warning")
        totals = ", ".join(format_count(severities.count(s), s) for s in listed)
        if statuses := Counter(filter(None, (card.answer_status for card in self.compiled_cards))):
            counts = (f"{statuses[status]:,} {status}" for status in reversed(ANSWER_STATUSES))
            totals = f"answers: {', '.join(counts)}; {totals}"
        return (
            f"{format_count(self.cards, 'card')}; claims: {verified:,} verified,"
            f" {doubtful:,} doubtful, {wrong:,} wrong, {unchecked:,} unchecked;"
            f" {covered:,} of {format_count(numbers, 'number')} in answers checked; {totals}"
        ) + (f", {len(self.accepted):,} accepted" if self.accepted else "")

    def coverage(self) -> Iterator[CardCoverage]:
        """Yield the coverage of each card whose answer contains numbers."""
        for card, compiled in zip(self.deck.cards, self.compiled_cards, strict=True):
            if number_count := ClaimCounts(*compiled.claim_counts).numbers:
                unverified = [
                    (_locate_range(card, name, start, end), text)
                    for name, start, end, text in compiled.uncovered_numbers
                ]
                yield CardCoverage(card, number_count, unverified)

    def check_min_coverage(self) -> Iterator[Diagnostic]:
        """Yield an error if the fraction of checked numbers is below the deck's `min_coverage`."""
        *_, numbers, covered = self.tally
        minimum = self.deck.settings.min_coverage
        if covered < minimum * numbers - 1e-9:
            message = f"{covered} of {numbers} numbers in answers checked, below {100 * minimum:g}%"
            hint = "run `deckproof check --coverage` to list the unverified numbers"
            location = self.deck.origin.resolve_span(FieldSpan(("min_coverage",)))
            yield Diagnostic("error", "low-coverage", location, message, hint)

    def add_diagnostics(self, diagnostics: Iterable[Diagnostic]) -> None:
        """Add `diagnostics` in source order, dropping duplicates such as a shared preamble's."""
        get_key = attrgetter("location", "code", "message", "hint")
        get_position = attrgetter("location.file", "location.line", "location.column")
        unique = {get_key(item): item for item in (*self.diagnostics, *diagnostics)}
        self.diagnostics = sorted(unique.values(), key=get_position)

    def add_error(self, error: InputError, path: str | os.PathLike[str]) -> None:
        """Add `error` as a diagnostic at the start of the file `path`."""
        self.add_diagnostics([error.to_diagnostic(Location(Path(path).as_posix()))])

    def as_json(
        self, *, coverage: bool = False, progress: ProgressCallback = ignore_progress
    ) -> dict[str, Any]:
        """Return the document that `check --format json` prints, with `coverage` if requested."""
        document: dict[str, Any] = {"ok": self.ok, "cards": self.cards}
        fixes = collect_fixes(self.deck, self.compiled_cards, self.diagnostics, progress)
        document["diagnostics"] = [
            {"severity": d.severity, "code": d.code}
            | location_to_json(d.location)
            | {"card": d.card, "message": d.message, "hint": d.hint}
            | {"fix": _fix_to_json(fixes[d]) if d in fixes else None}
            for d in self.diagnostics
        ]
        document["claims"] = [
            location_to_json(location)
            | {"card": card_id, "text": text, "verdict": verdict, "computed": computed}
            | ({} if verdict == "verified" else {"reason": reason})
            for location, card_id, text, verdict, computed, reason in self.claims
        ]
        document["answers"] = [
            location_to_json(location) | {"card": card_id, "status": status, "missing": missing}
            for location, card_id, status, missing in self.answers
        ]
        if self.accepted:
            document["accepted"] = len(self.accepted)
        if detected_files := [file for file in self.deck.files if file.detected_format]:
            document["readings"] = [
                {"file": file.location.file, "as": file.detected_format, "cards": file.card_count}
                | dict(zip(("front", "back"), file.first_card, strict=True))
                for file in detected_files
            ]
        if coverage:
            document["coverage"] = {"numbers": self.tally.numbers, "covered": self.tally.covered}
            document["coverage"]["unverified"] = [
                location_to_json(location) | {"card": card.id, "text": text}
                for card, _, unverified in self.coverage()
                for location, text in unverified
            ]
        return document


def merge_json_reports(first: Any, second: Any) -> Any:
    """Merge two results of `Report.as_json`, adding counts and concatenating lists."""
    if isinstance(first, bool):
        return first and second
    if not isinstance(first, dict):
        return first + second
    common_keys = first.keys() & second.keys()
    return first | second | {k: merge_json_reports(first[k], second[k]) for k in common_keys}


def _locate_range(card: Card, field_name: str, start: int, end: int) -> Location:
    return card.origin.resolve_span(FieldSpan.from_field(field_name, start, end))


def _fix_to_json(fix: SourceFix) -> dict[str, Any]:
    edits = [location_to_json(edit.location) | {"text": edit.new} for edit in fix.edits]
    return {"safe": not fix.unsafe_reason, "reason": fix.unsafe_reason or None, "edits": edits}


def location_to_json(location: Location) -> dict[str, Any]:
    """Return the keys that give `location` in the JSON report."""
    keys = ("file", "line", "column", "end_line", "end_column")
    return {key: getattr(location, key) for key in keys}
