"""Resolves a git merge conflict in a lock file."""

import re
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from deckproof.release.lockfile.model import (
    UNKNOWN_FINGERPRINT,
    Header,
    LockRecord,
    NoteEntry,
    TypeEntry,
)

_CONFLICT_MARKER = re.compile(r"^(?:<{7}|={7}|>{7}).*", re.M)
# With `merge.conflictStyle = diff3`, git also writes the lines of the merge base.
_BASE_SECTION = re.compile(r"^\|{7}(?s:.*?)(?=^={7})", re.M)


def has_conflict(text: str) -> bool:
    """Return whether `text` contains a conflict marker."""
    return text.startswith("<<<<<<<") or "\n<<<<<<<" in text


def strip_conflict_markers(text: str) -> str:
    """Return `text` with markers and merge-base lines blanked, which preserves line numbers."""
    without_base = _BASE_SECTION.sub(lambda section: "\n" * section[0].count("\n"), text)
    return _CONFLICT_MARKER.sub("", without_base)


def remove_duplicates[RecordT: LockRecord](records: Iterable[RecordT]) -> tuple[RecordT, ...]:
    """Return the distinct `records`, in order."""
    # A record with a dict field is not hashable.
    return tuple({repr(record): record for record in records}.values())


def merge_headers(headers: Sequence[Header]) -> Header:
    """Return the first of `headers`, with the subdeck names of all of them."""
    padded_names = {**header.padded_names for header in reversed(headers)}
    return replace(headers[0], padded_names=padded_names)


def merge_media(digests: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Return `digests` by file name. A name that occurs with different digests is unknown."""
    merged: dict[str, str] = {}
    for name, digest in digests:
        if merged.setdefault(name, digest) != digest:
            merged[name] = UNKNOWN_FINGERPRINT
    return merged


def merge_entries[EntryT: (NoteEntry, TypeEntry)](first: EntryT, second: EntryT) -> EntryT:
    """Merge two versions of an entry so that learners of either branch get the next release."""
    older, newer = sorted((first, second), key=lambda entry: entry.time)
    stamps = [entry.shipped for entry in (older, newer) if entry.shipped]
    merged = replace(newer, shipped=max(stamps, key=lambda stamp: stamp.time, default=None))
    if older.time == newer.time and older.fingerprint != newer.fingerprint:
        return replace(merged, fingerprint=UNKNOWN_FINGERPRINT)
    return merged


def merge_note_entries(first: NoteEntry, second: NoteEntry) -> NoteEntry:
    """Merge two versions of a note entry, keeping the released text for the changelog."""
    merged = replace(merge_entries(first, second), retired=first.retired and second.retired)
    draft, released = sorted((first, second), key=lambda entry: bool(entry.shipped))
    if released.shipped and not draft.shipped:
        merged = replace(merged, note_id=released.note_id)
        if draft.front != released.front:
            # The branches may have created two cards with one GUID. The reviews belong to the
            # released text, and an `id` alone does not match another text to a retired note.
            merged = replace(released, fingerprint=UNKNOWN_FINGERPRINT, time=merged.time)
            merged = replace(merged, retired=True)
    shipped = merged.shipped
    for entry in (first, second):
        if shipped and not shipped.text and shipped.fingerprint == entry.fingerprint:
            return replace(merged, shipped=replace(shipped, text=entry.text))
    return merged
