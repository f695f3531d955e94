"""Decides whether a deck continues a lock or starts a new one, and stops if that is unclear."""

import os
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from rapidfuzz.distance import Indel

from deckproof.anki.built_in import BUILT_IN_FIELDS
from deckproof.compiler.compiled import CompiledCard
from deckproof.core.diagnostics import Diagnostic, DiagnosticError, FieldSpan, InputError, Location
from deckproof.core.model import Deck
from deckproof.release.build_plan import create_entry
from deckproof.release.git_history import find_last_commit
from deckproof.release.identity.questions import DECK_QUESTION, Question
from deckproof.release.lockfile.model import Lock, NoteEntry
from deckproof.release.lockfile.reader import read_lock
lazy from deckproof.anki.collection import read_collection

_NEW_DECK_HINT = "if this is a new deck, pass `--new all`"
_MAX_SCANNED_FILES = 200


def require_new_deck(
    deck: Deck, compiled: Sequence[CompiledCard], output_path: Path | None
) -> None:
    """Raise an error if there is evidence that learners have `deck`, which has no lock.

    `output_path` is checked for an earlier package, in addition to `dist/`.
    """

    def make_error(evidence: str, hint: str) -> DiagnosticError:
        message, location = f"this deck has no lock, but {evidence}", Location(lock_path)
        hint = f"{hint}; {_NEW_DECK_HINT}"
        return DiagnosticError(Diagnostic("error", "missing-lock", location, message, hint))

    _require_no_parent_deck(deck)
    lock_path, locks = deck.lock_path.as_posix(), dict(_find_nearby_locks(deck))
    cards = map(create_entry, deck.cards, compiled, strict=True)
    sides = {side for card in cards for side in (card.front, card.back) if side}
    for path, lock in locks.items():
        is_inside = deck.is_project and path.resolve().is_relative_to(deck.root.resolve())
        has_cards = any(entry.front in sides or entry.back in sides for entry in lock.entries)
        if has_cards and (is_inside or _is_orphaned(path, lock)):
            raise make_error(f"{path.as_posix()} has its cards", f"move that lock to {lock_path}")
    claimed_type_ids = {entry.id for lock in locks.values() for entry in lock.types}
    if package := _find_earlier_package(deck, compiled, output_path, claimed_type_ids):
        hint = f"restore the lock, or run `deckproof relock {shlex.quote(package.as_posix())}`"
        raise make_error(f"{package.as_posix()} is an earlier package of it", hint)
    if commit := find_last_commit(deck.lock_path):
        hint = "restore the lock, or run `deckproof relock OLD.apkg`"
        raise make_error(f"git has a record of one in commit {commit}", hint)
    if file := next((file for file in deck.files if file.has_guids), None):
        message = f"{file.name} is an export from Anki; learners would get each of its notes twice"
        hint = f"run `deckproof adopt` on its package, or `relock` if you did; {_NEW_DECK_HINT}"
        raise DiagnosticError(
            Diagnostic("error", "uncertain-identity", file.location, message, hint)
        )


def _read_lock_if_valid(path: Path) -> Lock | None:
    # Other programs also write `.lock` files.
    with suppress(DiagnosticError, OSError):
        return read_lock(path) if path.is_file() else None
    return None


def _require_no_parent_deck(deck: Deck) -> None:
    """Raise `InputError` if the lock of an enclosing directory lists a file of `deck`."""
    base = deck.lock_path.parent.resolve()
    for directory in base.parents if deck.is_project else (base, *base.parents):
        lock = _read_lock_if_valid(directory / "deck.lock")
        names = ((base / file.name).relative_to(directory).as_posix() for file in deck.files)
        if lock and not set(lock.sources).isdisjoint(names):
            message = "these cards are part of a larger deck; built alone, they would be new notes"
            hint = f"build {os.path.relpath(directory)} instead"
            raise InputError("part-of-project", message, hint)


def _find_nearby_locks(deck: Deck) -> Iterator[tuple[Path, Lock]]:
    base = deck.lock_path.parent
    globs = [deck.root.glob(pattern) for pattern in ("*.lock", "../*.lock", "*/*.lock")]
    globs.append(base.glob("**/*.lock" if deck.is_project else "../*/*.lock"))
    for path in islice((path for paths in globs for path in paths), _MAX_SCANNED_FILES):
        if lock := _read_lock_if_valid(path):
            yield path, lock


def _is_orphaned(path: Path, lock: Lock) -> bool:
    """Return whether none of the source files of `lock`, which is at `path`, still exists."""
    if lock.sources:
        return not any((path.parent / name).exists() for name in lock.sources)
    return not _list_same_stem_files(path)


def _list_same_stem_files(path: Path) -> list[str]:
    """Return the possible sources of the format 1 lock at `path`, which does not list them."""
    return [file.name for file in path.parent.iterdir() if file.stem == path.stem and file != path]


def _find_earlier_package(
    deck: Deck, compiled: Sequence[CompiledCard], output_path: Path | None, claimed_ids: set[int]
) -> Path | None:
    """Return the newest package built from `deck`, ignoring the note types in `claimed_ids`."""
    paths = [*(deck.root / "dist").glob("*.apkg"), *([output_path] if output_path else [])]
    paths = sorted(filter(Path.is_file, paths), key=lambda path: -path.stat().st_mtime)
    fronts = {card.fields.partition("\x1f")[0] for card in compiled}
    name = (deck.name or deck.directory_name).casefold()
    type_names = {note_type.name for note_type in deck.settings.types.values()}
    for path in paths[:_MAX_SCANNED_FILES]:
        with suppress(InputError):
            package = read_collection(path)
            type_ids = {
                type_id
                for type_id, stored in package.types.items()
                if stored.field_names == BUILT_IN_FIELDS or stored.name in type_names
            } - claimed_ids
            for note in (note for note in package.notes if note.type_id in type_ids):
                if deck.is_project or note.fields[0] in fronts or note.deck.casefold() == name:
                    return path
    return None


def check_lock_owner(deck: Deck, compiled: Sequence[CompiledCard], lock: Lock) -> Diagnostic | None:
    """Return an error if `lock` belongs to another file: `n.csv` and `n.md` both use `n.lock`."""
    if deck.is_project or (file := deck.files[0]).name in lock.sources:
        return None
    owners = [name for name in lock.sources if (deck.lock_path.parent / name).exists()]
    if not lock.sources:
        texts = {(entry.front, entry.back) for entry in lock.active_entries}
        cards = map(create_entry, deck.cards, compiled, strict=True)
        known_count = sum((card.front, card.back) in texts for card in cards)
        if 2 * known_count < min(len(texts), len(deck.cards)):
            owners = [name for name in _list_same_stem_files(deck.lock_path) if name != file.name]
    if not owners:
        return None
    message = f"{deck.lock_path.name} is the lock of {owners[0]}, and two decks cannot share a lock"
    hint = f"rename {file.name}, or delete {owners[0]} if {file.name} replaces it"
    return Diagnostic("error", "shared-lock", file.location, message, hint)


def detect_copied_deck(deck: Deck, compiled: Sequence[CompiledCard], lock: Lock) -> Question | None:
    """Return a question if `deck` has another name than `lock` and mostly other cards.

    Such a project may be a copy that still has the lock of the original.
    """
    name = deck.name or deck.directory_name
    if name.casefold() == lock.header.name.casefold() or not (notes := lock.active_entries):
        return None
    cards = list(map(create_entry, deck.cards, compiled, strict=True))
    by_front, by_back = {card.front: card for card in cards}, {card.back: card for card in cards}

    def is_kept(note: NoteEntry) -> bool:
        if card := by_front.get(note.front):
            return note.kind == "cloze" or Indel.normalized_similarity(card.back, note.back) > 0.75
        card = by_back.get(note.back)
        return bool(card and Indel.normalized_similarity(card.front, note.front) > 0.75)

    kept_count = sum(map(is_kept, notes))
    if 2 * kept_count > min(len(notes), len(cards)):
        return None
    old = f'the deck "{lock.header.name}" ({len(notes):,} notes, {kept_count:,} of them still here)'
    return Question(DECK_QUESTION, deck.origin.resolve_span(FieldSpan(("name",))), old, f'"{name}"')
