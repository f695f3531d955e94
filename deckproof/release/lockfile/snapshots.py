"""Updates a lock with the released state that snapshots of it record.

A snapshot is the lock as of some release. Learners may have any release, and Anki imports only a
newer note, so each entry of the result has the fingerprint and time of its newest copy anywhere.
A build then advances that time if and only if the source differs from that copy.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from operator import attrgetter

from msgspec.structs import replace

from deckproof.release.lockfile import merge
from deckproof.release.lockfile.model import (
    UNKNOWN_FINGERPRINT,
    UNKNOWN_VERSION,
    Lock,
    NoteEntry,
    Release,
    ShippedNote,
    Stamp,
    TypeEntry,
)

# The time of a released state, and its version, which distinguishes branches with equal times.
type _StateKey = tuple[int, str]

_get_release_key = attrgetter("version", "sha256")
_get_time = attrgetter("time")


def merge_snapshots(lock: Lock, snapshots: Sequence[Lock], fingerprints: Container[str]) -> Lock:
    """Return `lock` with the releases of `snapshots`, each of which precedes its descendants.

    `fingerprints` are those of the current cards.
    """
    locks = *snapshots, lock
    releases = _merge_releases(locks)
    # Changes are reported relative to the latest release, as it was before any later merge.
    latest_key = _get_release_key(releases[-1])
    baseline = next(item for item in locks if latest_key in map(_get_release_key, item.releases))
    known_versions = {release.version for release in lock.releases}
    changes = (c for other in snapshots for c in other.changes if c.version not in known_versions)
    return replace(
        lock,
        header=merge.merge_headers([lock.header, *(other.header for other in snapshots)]),
        types=tuple(_merge_types(lock, snapshots)),
        releases=releases,
        changes=merge.remove_duplicates((*lock.changes, *changes)),
        media=merge.merge_media(item for other in locks for item in other.media.items()),
        entries=tuple(_merge_notes(lock, snapshots, baseline, fingerprints)),
        recovered=tuple(r.version for r in releases if r.version not in known_versions),
    )


def _merge_releases(locks: Sequence[Lock]) -> tuple[Release, ...]:
    releases: dict[tuple[str, str], Release] = {}
    for release in (release for lock in locks for release in lock.releases):
        # The first record is the original; `relock` writes one that lacks the release notes.
        releases.setdefault(_get_release_key(release), release)
    return tuple(sorted(releases.values(), key=_get_time))


def _merge_types(lock: Lock, snapshots: Sequence[Lock]) -> Iterable[TypeEntry]:
    types = {entry.kind: entry for entry in lock.types}
    for other in (entry for snapshot in reversed(snapshots) for entry in snapshot.types):
        own = types.setdefault(other.kind, other)
        if other.shipped and other.shipped != own.shipped and other.id == own.id:
            stamps = [stamp for stamp in (own.shipped, other.shipped) if stamp]
            own = own if own.shipped else replace(own, schema=other.schema)
            types[own.kind] = replace(_advance_entry(own, stamps), shipped=_get_newest(stamps))
    return types.values()


def _merge_notes(
    lock: Lock, snapshots: Sequence[Lock], baseline: Lock, fingerprints: Container[str]
) -> Iterator[NoteEntry]:
    own_entries = {entry.guid: entry for entry in lock.entries}
    baseline_states = {entry.guid: entry.shipped for entry in baseline.entries}
    # The distinct released states of each note, and the most recent entry that has its text.
    states: dict[str, dict[_StateKey, ShippedNote]] = defaultdict(dict)
    released: dict[str, NoteEntry] = {}
    for entry in (entry for item in (lock, *reversed(snapshots)) for entry in item.entries):
        if entry.shipped and (key := _get_state_key(entry.shipped)) not in states[entry.guid]:
            states[entry.guid][key] = replace(entry.shipped, text=entry.shipped.text or entry.text)
            if released.setdefault(entry.guid, entry).is_placeholder:
                released[entry.guid] = entry
    yield from (entry for entry in lock.entries if entry.guid not in released)
    for guid, other in released.items():
        entry = own_entries.get(guid, other)
        if guid not in own_entries or entry.is_placeholder:
            entry = replace(other, retired=True)
        elif not entry.shipped:
            entry = merge.merge_note_entries(entry, other)
        entry = _advance_entry(entry, list(states[guid].values()))
        shipped = _choose_shipped(states[guid], baseline_states.get(guid), fingerprints)
        if shipped.fingerprint == entry.fingerprint and shipped.text == entry.text:
            shipped = replace(shipped, text=None)
        yield replace(entry, shipped=shipped)


def _choose_shipped(
    states: Mapping[_StateKey, ShippedNote],
    latest: ShippedNote | None,
    fingerprints: Container[str],
) -> ShippedNote:
    """Return the one of a note's `states` that its changes are reported against.

    `latest` is the note's state in the lock of the latest release, if that lock has the note.
    """
    newest = _get_newest(list(states.values()))
    if not latest:
        return replace(newest, retired_in=newest.retired_in or UNKNOWN_VERSION)
    state = states[_get_state_key(latest)]
    # If the card is as in the latest release, only another branch's newer copy needs an update.
    is_outdated = not latest.retired_in and state.fingerprint not in fingerprints
    return replace(state if is_outdated else newest, retired_in=latest.retired_in)


def _get_state_key(shipped: ShippedNote) -> _StateKey:
    return shipped.time, shipped.changed_in


def _get_newest[StampT: Stamp](stamps: Sequence[StampT]) -> StampT:
    """Return the newest of `stamps`, with an unknown fingerprint if different ones are tied."""
    newest = max(stamps, key=_get_time)
    is_tied = any(s.time == newest.time and s.fingerprint != newest.fingerprint for s in stamps)
    return replace(newest, fingerprint=UNKNOWN_FINGERPRINT) if is_tied else newest


def _advance_entry[EntryT: (NoteEntry, TypeEntry)](
    entry: EntryT, stamps: Sequence[Stamp]
) -> EntryT:
    """Return `entry` with the newest of its own stamp and `stamps`."""
    newest = _get_newest([Stamp(entry.fingerprint, entry.time), *stamps])
    return replace(entry, fingerprint=newest.fingerprint, time=newest.time)
