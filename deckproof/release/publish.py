"""Turns a build plan into a release: timestamps the changes and records them in the lock."""

import dataclasses
import re

from msgspec.structs import replace

from deckproof.core.diagnostics import InputError
from deckproof.release.build_plan import BuildPlan, ResolvedNote
from deckproof.release.changelog.changes import get_pending_changes
from deckproof.release.lockfile import clock, fingerprints
from deckproof.release.lockfile.model import NoteEntry, Release, ShippedNote, Stamp, TypeEntry

VERSION_PATTERN = re.compile(r"[A-Za-z0-9](?:[\w.+-]{0,38}[A-Za-z0-9])?", re.A)


def is_rebuild(plan: BuildPlan, version: str) -> bool:
    """Return whether `plan` reproduces the latest release, which has `version`.

    Raises `InputError` if `version` is malformed, or was released with other content.
    """
    releases = plan.lock.releases
    if not VERSION_PATTERN.fullmatch(version):
        raise InputError("bad-version", f"`{version}` is not a valid version", "use one like 1.2.0")
    if not any(release.version.casefold() == version.casefold() for release in releases):
        return False
    is_same = (releases[-1].version, releases[-1].content_digest) == (version, plan.content_digest)
    # A restamp leaves the content digest unchanged.
    if is_same and not any(note.entry.is_changed for note in plan.notes):
        return True
    hint = "choose a new version; to rebuild an old one, check out its commit"
    if version in plan.lock.recovered:
        hint = "choose a new version, or delete its package if it was never published or committed"
    raise InputError("version-reused", f"version {version} was released with other content", hint)


def record_release(plan: BuildPlan, version: str) -> BuildPlan:
    """Return `plan` with release `version` added to its lock. `record_checksum` completes it."""
    lock, changes = plan.lock, get_pending_changes(plan, version)
    notes = [note._replace(entry=_mark_note_shipped(note, version)) for note in plan.notes]
    retired = (_mark_note_retired(entry, version) for entry in lock.entries if entry.retired)
    entries = (*(note.entry for note in notes), *retired)
    release = Release(
        version=version,
        content_digest=plan.content_digest,
        sha256="",
        name=lock.header.name,
        note_count=sum(bool(entry.shipped) for entry in entries),
        time=clock.get_next_timestamp(lock.releases[-1].time if lock.releases else 0),
        style_changed=changes.style_changed,
        caveats=tuple(changes.caveats),
        macros=plan.deck.settings.macros,
    )
    # Earlier corrections are kept for learners who skip a release.
    corrections = (change for change in lock.changes if change.is_correction)
    lock = replace(
        lock,
        types=tuple(map(_mark_type_shipped, lock.types)),
        releases=(*lock.releases, release),
        changes=(*corrections, *changes.details),
        entries=entries,
    )
    return dataclasses.replace(plan, lock=lock, notes=notes)


def record_checksum(plan: BuildPlan, sha256: str) -> BuildPlan:
    """Return `plan` with `sha256` as the package checksum of its latest release."""
    *earlier, latest = plan.lock.releases
    lock = replace(plan.lock, releases=(*earlier, replace(latest, sha256=sha256)))
    return dataclasses.replace(plan, lock=lock)


def _get_release_time(entry: NoteEntry | TypeEntry) -> int:
    # As late as possible, because Anki skips an update that is older than the learner's own edit.
    return clock.get_next_timestamp(entry.time) if entry.is_changed else entry.time


def _mark_note_shipped(note: ResolvedNote, version: str) -> NoteEntry:
    entry, previous = note.entry, note.entry.shipped
    shipped = ShippedNote(
        fingerprint=entry.fingerprint,
        time=_get_release_time(entry),
        subdeck=note.subdeck,
        ordinals=note.compiled.ordinals,
        added_in=previous.added_in if previous and not entry.is_added else version,
        changed_in=previous.changed_in if previous and not entry.is_changed else version,
        cloze_digests=fingerprints.hash_cloze_texts(entry.cloze_texts),
        erratum=note.card.erratum,
    )
    return replace(entry, time=shipped.time, shipped=shipped)


def _mark_type_shipped(entry: TypeEntry) -> TypeEntry:
    time = _get_release_time(entry)
    return replace(entry, time=time, shipped=Stamp(entry.fingerprint, time))


def _mark_note_retired(entry: NoteEntry, version: str) -> NoteEntry:
    if not entry.shipped or entry.shipped.retired_in:
        return entry
    return replace(entry, shipped=replace(entry.shipped, retired_in=version))
