"""Upgrades lock format 1 to format 2. Only the `deck` and `release` records differ.

The version that wrote format 1 also compiled two kinds of note differently:

- It rendered some text incorrectly, for example a price as a formula. Learners need the correct
  rendering although the source is unchanged, so such text is flagged `differs_from_format1`, and
  the flag is part of the note's fingerprint.
- It included an SVG's line endings in the file's name in Anki (`get_format1_name`), and so in the
  note's fingerprint (`CompiledCard.format1_fingerprint`). Learners need no update for that, so a
  note with that fingerprint counts as unchanged.
"""

from collections.abc import Iterator
from typing import Literal

from msgspec import field, json
from msgspec.structs import replace

from deckproof.release.lockfile import ids, model
from deckproof.release.lockfile.model import Header, LockRecord, NoteEntry, Stamp, TypeEntry


class Format1Header(LockRecord, frozen=True, tag="deck"):
    """The `deck` record of format 1. `style` is the stamp of both built-in note types."""

    format: Literal[1]
    identity: str
    name: str
    style: Stamp
    numbered: dict[str, str] = field(default_factory=dict)


class Format1Release(LockRecord, frozen=True, tag="release"):
    """The `release` record of format 1. `style` is the released stamp of both built-in types."""

    version: str
    content: str
    sha256: str
    name: str
    style: Stamp
    notes: int
    style_changed: bool = False
    caveats: tuple[str, ...] = ()


FORMAT1_DECODER: json.Decoder[LockRecord] = json.Decoder(Format1Header | Format1Release)


def upgrade_records(records: list[LockRecord]) -> Iterator[LockRecord]:
    """Yield `records` in format 2. After a merge conflict they may be in both formats."""
    headers = [record for record in records if isinstance(record, Format1Header | Header)]
    is_format1 = not any(isinstance(header, Header) for header in headers)
    type_ids = ids.derive_type_ids(headers[0].identity) if headers else {}

    def create_type_entries(style: Stamp, shipped: Stamp | None) -> Iterator[TypeEntry]:
        for kind, type_id in type_ids.items():
            yield TypeEntry(kind, type_id, style.fingerprint, style.time, shipped)

    for record in records:
        match record:
            case Format1Header():
                yield Header(model.LOCK_FORMAT, record.identity, record.name, record.numbered)
                yield from create_type_entries(record.style, None)
            case Format1Release(version, content, sha256, name, style, notes, restyled, caveats):
                yield model.Release(version, content, sha256, name, notes, 0, restyled, caveats)
                yield from create_type_entries(style, style)
            case NoteEntry() if is_format1 and record.shipped and not record.is_changed:
                # Format 1 released a reverted edit with the old time; a later one would update it.
                yield replace(record, time=record.shipped.time)
            case _:
                yield record


def replace_fingerprint(entry: NoteEntry, fingerprint: str) -> NoteEntry:
    """Return `entry` with `fingerprint` in place of its format 1 fingerprint, at the same time."""
    shipped = entry.shipped
    if shipped and not entry.is_changed:
        shipped = replace(shipped, fingerprint=fingerprint)
    return replace(entry, fingerprint=fingerprint, shipped=shipped)
