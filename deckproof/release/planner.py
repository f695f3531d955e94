"""Selects the lock that a deck continues, and checks whether its build plan may be written."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from deckproof.compiler.compiled import CompiledCard
from deckproof.core.diagnostics import Diagnostic, DiagnosticError, Location
from deckproof.core.model import Deck
from deckproof.release import custom_types, lock_discovery
from deckproof.release.build_plan import BuildPlan, create_build_plan, create_lock
from deckproof.release.changelog.compatibility import find_build_caveats, find_release_caveats
from deckproof.release.identity.questions import ALL_QUESTIONS, DECK_QUESTION, Answers, Question
from deckproof.release.lockfile import clock
from deckproof.release.lockfile.model import Lock, NoteEntry
from deckproof.release.lockfile.reader import read_lock
lazy from deckproof.release.history import recover_releases


class PlanResult(NamedTuple):
    """A build plan with its diagnostics and unanswered questions."""

    # None after an error, or if the identity of the deck or of a note is ambiguous.
    plan: BuildPlan | None = None
    diagnostics: Sequence[Diagnostic] = ()
    questions: Sequence[Question] = ()


def load_lock_for_check(deck: Deck, compiled: Sequence[CompiledCard]) -> Lock:
    """Return the lock of `deck` or an empty one; a lost lock is harmless if nothing is written."""
    lock = read_lock(deck.lock_path)
    if lock is None or lock_discovery.check_lock_owner(deck, compiled, lock):
        return create_lock(deck)
    return lock


def load_lock_for_build(
    deck: Deck, compiled: Sequence[CompiledCard], answers: Answers, output_path: Path | None
) -> Lock:
    """Return the lock of `deck`, or a new one. Raises if it seems lost or is another deck's."""
    lock = read_lock(deck.lock_path)
    if lock is None and not answers.starts_new_deck:
        lock_discovery.require_new_deck(deck, compiled, output_path)
    if lock and (error := lock_discovery.check_lock_owner(deck, compiled, lock)):
        raise DiagnosticError(error)
    return lock or create_lock(deck)


def add_unrecorded_releases(
    deck: Deck, compiled: Sequence[CompiledCard], lock: Lock, version: str | None = None
) -> Lock:
    """Return `lock` with every release that learners can have, as the basis of release `version`.

    If `version` is the latest in `lock`, it is being rebuilt, and later releases are irrelevant.
    """
    is_rebuild = bool(lock.releases) and lock.releases[-1].version == version
    return lock if is_rebuild or not lock.entries else recover_releases(deck, compiled, lock)


def plan_build(
    deck: Deck, compiled: Sequence[CompiledCard], lock: Lock, answers: Answers, *, restamp: bool
) -> PlanResult:
    """Return the plan for building `deck` on `lock`, or the errors or questions that block it."""
    if errors := list(custom_types.check_type_changes(deck, lock)):
        return PlanResult(diagnostics=errors)
    answers.validate(lock)
    if question := lock_discovery.detect_copied_deck(deck, compiled, lock):
        if answers.starts_new_deck:
            lock = create_lock(deck)
        elif not answers.get_answer(DECK_QUESTION, ALL_QUESTIONS):
            return PlanResult(questions=[question])
    plan = create_build_plan(deck, compiled, lock, answers, restamp=restamp)
    if errors := list(_check_emptied_files(deck, lock, plan.dropped)):
        return PlanResult(diagnostics=errors)
    if not all(question.is_note_known for question in plan.questions):
        return PlanResult(questions=plan.questions)
    return PlanResult(plan, list(_collect_notices(plan, lock)), plan.questions)


def _check_emptied_files(deck: Deck, lock: Lock, dropped: list[NoteEntry]) -> Iterator[Diagnostic]:
    """Yield an error for each source file of `lock` that still exists but yields no cards.

    A failed editor or sync can empty a file, so only deleting the file retires its cards.
    """
    if not dropped or deck.is_partial:
        return
    hint = "restore the cards; to retire them, delete or rename the file"
    message = "this file had cards at the last build, and no cards are read from it now"
    for file in deck.files:
        if not file.card_count and (file.name in lock.sources or not lock.sources):
            yield Diagnostic("error", "emptied-file", file.location, message, hint)
    # A file may also be skipped now, as prose or as data. Names are case-folded because on a
    # case-insensitive file system a file whose case changed still exists under its old name.
    read_names = {file.name.casefold() for file in deck.files}
    for name in sorted(name for name in lock.sources if name.casefold() not in read_names):
        path = deck.lock_path.parent / name
        if os.path.lexists(path) and not _is_prose(path, dropped):
            is_skipped = path.as_posix() in deck.skipped_files
            prefix = (
                "only marked cards are read in this directory, so mark or " if is_skipped else ""
            )
            location = Location(path.as_posix())
            yield Diagnostic("error", "emptied-file", location, message, prefix + hint)


def _is_prose(path: Path, dropped: Iterable[NoteEntry]) -> bool:
    """Return whether `path` is Markdown from which the `dropped` cards were deleted."""
    with suppress(OSError):
        text = path.read_text("utf-8", "replace") if path.suffix.lower() == ".md" else ""
        prefixes = (entry.front[:20].partition("\n")[0] for entry in dropped)
        return bool(text.strip()) and not any(prefix in text for prefix in prefixes)
    return False


def _collect_notices(plan: BuildPlan, old_lock: Lock) -> Iterator[Diagnostic]:
    location = Location(plan.deck.lock_path.as_posix())
    if old_lock.superseded is not None:
        message = "the lock has a merge conflict, which a build resolves"
        yield Diagnostic("note", "lock-merged", location, message, "commit the lock after building")
    if versions := ", ".join(old_lock.recovered):
        message = f"the lock omits these releases, which git or dist/ has: {versions}"
        hint = "a release records them, and updates their learners to the current sources"
        yield Diagnostic("note", "lock-merged", location, message, hint)
    for caveat in (*find_release_caveats(plan), *find_build_caveats(plan, old_lock)):
        yield Diagnostic("note", "not-carried-over", location, caveat)
    yield from clock.check_clock_skew(old_lock, location)
