"""Notes that share a GUID. Anki imports all of them, and afterwards updates only the last one.

Each of the others is a shadowed note. In the sources and the lock, its GUID has its note id as a
suffix, which a package omits again.
"""

import re
from collections.abc import Sequence

lazy from deckproof.anki.collection import StoredNote

_SUFFIX = re.compile(r" \(nid -?\d+\)\Z")


def mark_shadowed_notes(notes: Sequence[StoredNote]) -> list[StoredNote]:
    """Return `notes`, which are sorted by id, with the suffix on each shadowed note's GUID."""
    last_ids = {note.guid: note.id for note in notes}
    return [
        note
        if note.id == last_ids[note.guid]
        else note._replace(guid=f"{note.guid} (nid {note.id})")
        for note in notes
    ]


def get_anki_guid(guid: str) -> str:
    """Return `guid` without the suffix of a shadowed note."""
    return _SUFFIX.sub("", guid) if guid.endswith(")") else guid


def is_shadowed(guid: str) -> bool:
    """Return whether `guid` is that of a shadowed note, which no import can update."""
    return get_anki_guid(guid) != guid
