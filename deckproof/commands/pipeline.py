"""The phases that the commands share: read and compile the sources, then match them to the lock."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from deckproof.commands import accepted
from deckproof.commands.report import Report
from deckproof.compiler.cache import CardCache
from deckproof.compiler.compiled import CompiledCard
from deckproof.compiler.deck import ProgressCallback, compile_deck
from deckproof.compiler.definitions import validate_definitions
from deckproof.core.codes import ACCEPTABLE_CODES
from deckproof.core.diagnostics import (
    Diagnostic,
    DiagnosticError,
    FieldDiagnostic,
    FieldSpan,
    InputError,
)
from deckproof.core.model import ANSWER_STATUSES, Settings
from deckproof.readers import read_deck
from deckproof.readers.columns import ColumnSelection
from deckproof.release import planner
from deckproof.release.build_plan import BuildPlan
from deckproof.release.identity.questions import Answers
from deckproof.release.lockfile.model import Lock
from deckproof.release.lockfile.reader import read_lock

type PathLike = str | os.PathLike[str]
_RETRY_HINT = "no file was partially written; correct this and run the command again"


def check_sources(
    path: PathLike,
    front: str,
    back: str,
    progress: ProgressCallback,
    *,
    strict: bool = False,
    cache: CardCache | None = None,
) -> Report:
    """Read and compile the deck at `path`, and report everything that does not need the lock.

    `front` and `back` name the columns or keys of the two sides; "" detects them. A caller that
    passes a `cache` is responsible for saving it.
    """
    deck, diagnostics = read_deck(Path(path), ColumnSelection(front, back), _load_built_fronts)
    progress("Checking cards", 0, len(deck.cards))
    active_cache = cache or CardCache.load(Path(path))
    try:
        report = Report(deck, compile_deck(deck, active_cache, progress), strict)
    except InputError as error:
        report = Report(replace(deck, cards=()), [], strict)
        report.add_error(error, path)
        return report
    if cache is None:
        active_cache.save()

    def register_entry(diagnostic: Diagnostic, card_name: str, is_verbatim: bool = False) -> None:
        # An adopted (verbatim) note ships as learners have it, so any finding in it is acceptable.
        if diagnostic.code in ACCEPTABLE_CODES or is_verbatim:
            text = diagnostic.location.text
            report.acceptable[diagnostic] = accepted.format_entry(diagnostic, card_name, text)

    diagnostics += (finding.resolve(deck.origin) for finding in validate_definitions(deck.settings))
    for diagnostic in diagnostics:
        register_entry(diagnostic, diagnostic.card or "")
    for card, compiled in zip(deck.cards, report.compiled_cards, strict=True):
        for finding in compiled.findings + tuple(_check_answer_status(compiled, deck.settings)):
            diagnostics.append(diagnostic := finding.resolve(card.origin, card.id))
            note_type = deck.settings.types.get(card.content.kind)
            is_verbatim = note_type is not None and note_type.is_verbatim
            register_entry(diagnostic, card.id or card.content.front, is_verbatim)
    report.add_diagnostics([*diagnostics, *report.check_min_coverage()])
    if deck.packaged_media is None:
        accepted.filter_accepted(report)
    return report


def _check_answer_status(compiled: CompiledCard, settings: Settings) -> Iterator[FieldDiagnostic]:
    """Yield an error if the answer of `compiled` is below the `require_answers` of `settings`."""
    required = settings.require_answers
    too_low = ANSWER_STATUSES[: ANSWER_STATUSES.index(required)]
    if too_low and (answer := compiled.answer) and answer.status in too_low:
        message = f"this answer is {answer.status}, and `require_answers` is {required}"
        span = FieldSpan.from_field(answer.field, answer.start, answer.end)
        yield Diagnostic("error", "unproved-answer", span, message, f"it needs {answer.missing}")


def _load_built_fronts(lock_path: Path) -> set[str]:
    """Return the fronts of the notes at `lock_path`. A damaged lock is reported when matching."""
    with suppress(DiagnosticError):
        if lock := read_lock(lock_path):
            return {entry.front for entry in lock.entries}
    return set()


def match_notes(
    report: Report,
    answers: Answers,
    lock: Lock | None = None,
    *,
    restamp: bool = False,
    is_diff: bool = False,
) -> BuildPlan | None:
    """Match the cards to the notes in `lock`, adding diagnostics and questions to `report`.

    `lock` defaults to the deck's own. Return the build plan, or None if the report fails or has
    questions that `answers` does not cover.
    """
    if lock is None:
        lock = planner.load_lock_for_check(report.deck, report.compiled_cards)
        if is_diff:
            lock = planner.add_unrecorded_releases(report.deck, report.compiled_cards, lock)
    report.locked_name = lock.header.name
    # A card that failed to parse would appear retired, and would make its neighbors ambiguous.
    if any(diagnostic.severity == "error" for diagnostic in report.diagnostics):
        return None
    result = planner.plan_build(report.deck, report.compiled_cards, lock, answers, restamp=restamp)
    # `diff` lists a moved cloze as a caveat instead of asking about it.
    if result.questions and not (is_diff and result.plan):
        report.questions = list(result.questions)
        report.add_diagnostics(question.to_diagnostic() for question in result.questions)
    else:
        report.add_diagnostics(result.diagnostics)
    return result.plan if report.ok else None


def require_sources(report: Report) -> None:
    """Raise `InputError` if `report` is about a package instead of source files."""
    if report.deck.packaged_media is not None:
        hint = "run `deckproof adopt` to convert it to source files"
        raise InputError("not-a-source", "an Anki package can only be checked", hint)


def require_whole_deck(report: Report) -> None:
    """Raise `InputError` if `report` is about a package or about one file of a project."""
    require_sources(report)
    if report.deck.is_partial:
        message = "this file is part of a project; building it alone would create new notes"
        raise InputError("part-of-project", message, f"build {report.deck.root} instead")


@contextmanager
def capture_errors(
    report: Report, path: PathLike | None = None, retry_hint: str = _RETRY_HINT
) -> Iterator[None]:
    """Catch a deck-level error in the block and add it to `report` as a diagnostic.

    An `InputError` is located at `path` (default: the lock). An `OSError` gets `retry_hint`.
    """
    try:
        yield
    except DiagnosticError as error:
        report.add_diagnostics([error.diagnostic])
    except InputError as error:
        report.add_error(error, report.deck.lock_path if path is None else path)
    except OSError as error:
        failure = InputError("file-system", f"cannot access file: {error.strerror}", retry_hint)
        report.add_error(failure, str(error.filename or report.deck.root))


@contextmanager
def suppress_gc() -> Iterator[None]:
    """Disable garbage collection in the block: a large deck has many objects and no cycles."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
