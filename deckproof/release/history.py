"""Finds the releases of a deck in its git history and in dist/.

A lock omits a release after `git revert`, after `relock` from an older package, and while the
release is on another branch. Learners may have that release nevertheless.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec.structs import replace

from deckproof.compiler.compiled import CompiledCard
from deckproof.core.diagnostics import InputError
from deckproof.core.model import Deck
from deckproof.core.text import TextError
from deckproof.release import git_history
from deckproof.release.deck_names import get_package_name
from deckproof.release.from_package import read_released_lock
from deckproof.release.identity import similarity
from deckproof.release.lockfile.model import Lock, NoteEntry
from deckproof.release.lockfile.reader import parse_lock
from deckproof.release.lockfile.snapshots import merge_snapshots

_RELEASE_RECORD = '"is":"release"'


def recover_releases(deck: Deck, compiled: Sequence[CompiledCard], lock: Lock) -> Lock:
    """Return `lock`, updated with every release of `deck` in the git history and in dist/."""
    snapshots = [other for other in _read_committed_locks(deck) if _is_same_deck(lock, other)]
    for other in _read_packaged_locks(deck, compiled, [lock, *snapshots]):
        if _is_same_deck(lock, other):
            snapshots.append(other)
    if not snapshots:
        return lock
    merged = merge_snapshots(lock, snapshots, {card.fingerprint for card in compiled})
    known_guids = {entry.guid for entry in lock.entries if not entry.is_placeholder}
    recovered = [entry for entry in merged.entries if entry.guid not in known_guids]
    duplicates = set(_find_duplicate_drafts(merged, recovered))
    entries = tuple(entry for entry in merged.entries if entry.guid not in duplicates)
    return replace(merged, entries=entries)


def _read_committed_locks(deck: Deck) -> Iterator[Lock]:
    previous: dict[str, NoteEntry] = {}
    for data in git_history.read_file_versions(deck.lock_path, _RELEASE_RECORD):
        # A committed lock that is damaged cannot be repaired, and must not block later releases.
        with suppress(TextError):
            if (lock := parse_lock(data)).releases:
                # Snapshots share their equal entries, so memory grows only with the changes.
                for entry in lock.entries:
                    if previous.get(entry.guid) != entry:
                        previous[entry.guid] = entry
                yield replace(lock, entries=tuple(previous[entry.guid] for entry in lock.entries))


def _read_packaged_locks(
    deck: Deck, compiled: Sequence[CompiledCard], locks: Sequence[Lock]
) -> Iterator[Lock]:
    """Yield a lock for each release in dist/ whose version none of `locks` records."""
    releases = [release for lock in locks for release in lock.releases]
    versions = {release.version for release in releases}
    known_names = {get_package_name(release.name, release.version) for release in releases}
    draft_names = {get_package_name(lock.header.name) for lock in locks}
    for path in sorted((deck.root / "dist").glob("*.apkg")):
        if path.name not in known_names | draft_names and path.is_file():
            # dist/ may also contain other decks.
            with suppress(InputError):
                lock = read_released_lock(path, deck, compiled, locks[0])
                if lock and lock.releases[0].version not in versions:
                    yield lock


def _is_same_deck(lock: Lock, other: Lock) -> bool:
    # `relock` cannot recover the identity of a deck that has only custom note types.
    if lock.header.identity == other.header.identity:
        return True
    return not {entry.guid for entry in lock.entries}.isdisjoint(e.guid for e in other.entries)


def _find_duplicate_drafts(lock: Lock, recovered: Sequence[NoteEntry]) -> Iterator[str]:
    """Yield the GUID of each unreleased note in `lock` that may be one of the `recovered` notes.

    A build creates such a note for a card that is restored after a revert. Without it, the card is
    matched against the released note, which has learners' reviews.
    """
    drafts = [entry for entry in lock.entries if not entry.shipped] if recovered else []
    recovered_ids = {entry.id for entry in recovered if entry.id}
    new, old = (list(map(similarity.build_profile, group)) for group in (drafts, recovered))
    rows = zip(drafts, new, similarity.find_candidates(new, old), strict=True)
    for draft, profile, indexes in rows:
        is_similar = any(similarity.is_similar(profile, old[i], strict=True) for i in indexes)
        if is_similar or draft.id in recovered_ids:
            yield draft.guid
