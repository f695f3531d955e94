"""Reads and validates a lock file of any released format."""

import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from deckproof.core.diagnostics import DiagnosticError, Location
from deckproof.core.text import TextError, decode_text
from deckproof.release.lockfile import merge, migration, model
from deckproof.release.lockfile.model import EndMarker, Header, Lock, LockRecord, NoteEntry

_RESTORE_HINT = "restore it from version control, or move it and run `deckproof relock OLD.apkg`"
_DECODER: msgspec.json.Decoder[LockRecord] = msgspec.json.Decoder(model.AnyRecord)


def read_lock(path: Path) -> Lock | None:
    """Return the lock at `path`, or None if the file does not exist.

    Raises `DiagnosticError` if it is unreadable, damaged or in a newer format.
    """
    if not path.exists(follow_symlinks=False):
        return None
    try:
        return parse_lock(path.read_bytes())
    except OSError as cause:
        error = TextError(
            "lock-damaged", f"cannot read the lock: {cause.strerror}", _RESTORE_HINT, 1
        )
    except TextError as cause:
        is_binary = cause.code == "encoding"
        error = _make_damage_error("it is not valid UTF-8", cause.line) if is_binary else cause
    raise DiagnosticError(error.to_diagnostic(Location.from_point(path.as_posix(), error.line)))


def _make_damage_error(reason: str, line_number: int = 1) -> TextError:
    return TextError("lock-damaged", f"the lock is damaged: {reason}", _RESTORE_HINT, line_number)


def parse_lock(data: bytes) -> Lock:
    """Return the lock that the file content `data` encodes; raise `TextError` if it is invalid."""
    text = decode_text(data)
    has_conflict = merge.has_conflict(text)
    lines = (merge.strip_conflict_markers(text) if has_conflict else text).split("\n")
    decoded = [_decode_record(line, number) for number, line in enumerate(lines, 1) if line]
    records: dict[type, list[Any]] = defaultdict(list)
    for record in migration.upgrade_records(decoded):
        records[type(record)].append(record)
    headers, changes = records[Header], records[model.NoteChange]
    if not headers or not records[EndMarker] or (len(headers) > 1 and not has_conflict):
        line_number = len(lines) if len(headers) == 1 else 1
        raise _make_damage_error("expected one `deck` record and an `end` record", line_number)
    types: dict[str, model.TypeEntry] = {}
    for entry in records[model.TypeEntry]:
        types[entry.kind] = merge.merge_entries(types.get(entry.kind, entry), entry)
    entries, superseded = _merge_duplicate_notes(records[NoteEntry], text, has_conflict)
    releases = sorted(merge.remove_duplicates(records[model.Release]), key=lambda item: item.time)
    shipped_count = sum(bool(entry.shipped) for entry in entries)
    if releases and (expected := releases[-1].note_count) > shipped_count:
        raise _make_damage_error(f"expected {expected:,} released notes, found {shipped_count:,}")
    if missing := {entry.kind for entry in entries if not entry.note_id} - types.keys():
        raise _make_damage_error(f"note type `{min(missing)}` has no `type` record")
    return Lock(
        header=_merge_headers(headers),
        types=tuple(types.values()),
        releases=tuple(releases),
        changes=merge.remove_duplicates(changes) if has_conflict else tuple(changes),
        sources=tuple({record.name for record in records[model.SourceEntry]}),
        figures=tuple({record.name for record in records[model.FigureEntry]}),
        media=merge.merge_media((item.name, item.digest) for item in records[model.MediaEntry]),
        entries=entries,
        superseded=superseded if has_conflict else None,
    )


def _decode_record(line: str, line_number: int) -> LockRecord:
    try:
        return _DECODER.decode(line)
    except (msgspec.DecodeError, UnicodeError) as error:
        with suppress(msgspec.DecodeError, UnicodeError):
            return migration.FORMAT1_DECODER.decode(line)
        match = re.search(r'"format": *(\d{1,9})', line[:200])
        if match and int(match[1]) > model.LOCK_FORMAT:
            message = f"lock format {match[1]} is newer than supported format {model.LOCK_FORMAT}"
            raise TextError("lock-format", message, "upgrade deckproof", line_number) from None
        raise _make_damage_error(str(error), line_number) from None


def _merge_headers(headers: list[Header]) -> Header:
    if len(identities := sorted({header.identity for header in headers})) > 1:
        message = f"the merge conflict is between locks of different decks: {', '.join(identities)}"
        hint = "keep the one that learners have: `git checkout --ours` or `--theirs` on this file"
        raise TextError("lock-conflict", message, hint, 1)
    return merge.merge_headers(headers)


def _merge_duplicate_notes(
    records: list[NoteEntry], text: str, has_conflict: bool
) -> tuple[tuple[NoteEntry, ...], tuple[NoteEntry, ...]]:
    """Return one entry per GUID, and the duplicate records that were merged to produce them."""
    entries: dict[str, NoteEntry] = {}
    superseded: list[NoteEntry] = []
    for entry in records:
        if (first := entries.setdefault(entry.guid, entry)) is entry:
            continue
        if not has_conflict:
            line_number = text.count("\n", 0, text.rfind(entry.guid)) + 1
            raise _make_damage_error(f"note {entry.guid} has two records", line_number)
        entries[entry.guid] = merge.merge_note_entries(first, entry)
        superseded += first, entry
    return tuple(entries.values()), tuple(superseded)
