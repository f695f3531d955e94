"""Reads an .apkg in the legacy or the current format, without Anki."""

import sqlite3
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from compression import zstd
from contextlib import closing, contextmanager
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import msgspec

from deckproof.anki import protobuf, stored_decks, stored_types
from deckproof.anki.stored_decks import StoredDeck
from deckproof.core import limits
from deckproof.core.diagnostics import InputError
from deckproof.core.note_types import NoteType

# The database of the current format, in which every member is compressed with zstd.
_CURRENT_DATABASE = "collection.anki21b"
# Newest first: a newer package also contains a legacy database that only says "please update".
_DATABASE_NAMES = (_CURRENT_DATABASE, "collection.anki21", "collection.anki2")
# zipfile raises RuntimeError, or a subclass, for an unknown compression method or a password.
_FORMAT_ERRORS = (zipfile.BadZipFile, zlib.error, zstd.ZstdError, sqlite3.Error)
_READ_ERRORS = (*_FORMAT_ERRORS, EOFError, ValueError, RuntimeError)
_NoteRow = tuple[int, str, int, int, str, str]
_SIZE_HINT = "export fewer notes"


class StoredNote(NamedTuple):
    """A row of the `notes` table, with the ordinals of its cards."""

    id: int
    guid: str
    type_id: int
    modified: int
    tags: list[str]
    fields: list[str]
    ordinals: tuple[int, ...]
    # The deck of its first card.
    deck: str
    # Its cards are in more than one deck.
    is_split: bool


class DeckOverride(NamedTuple):
    """A card template that sends its new cards to a fixed deck."""

    type_id: int
    template: str
    deck: str


class Collection(NamedTuple):
    """The contents of a package. `types` is by id, and `media` has the names of its files."""

    notes: list[StoredNote]
    types: dict[int, NoteType]
    # By deck name. Each is HTML, unless the name is in `markdown_decks`.
    descriptions: dict[str, str]
    markdown_decks: frozenset[str]
    media: frozenset[str]
    deck_overrides: tuple[DeckOverride, ...] = ()
    # A deck name and a description of each option that is not the default.
    deck_options: tuple[tuple[str, str], ...] = ()


def read_collection(path: Path) -> Collection:
    """Return the contents of the package at `path`; raise `InputError` if it is invalid."""
    with _open_package(path) as (archive, database_name):
        is_current = database_name == _CURRENT_DATABASE
        media = frozenset(_read_media_index(archive, is_current))
        database = _read_member(archive, database_name, is_current, limits.MAX_UNPACKED_BYTES)
        return _read_database(database, media)


def read_package_media(path: Path, prefix: str = "") -> Iterator[tuple[str, bytes]]:
    """Yield the name and bytes of each media file in the package `path` whose name has `prefix`."""
    with _open_package(path) as (archive, database_name):
        is_current = database_name == _CURRENT_DATABASE
        total_size, max_size = 0, limits.MAX_PACKAGE_MEDIA_BYTES
        for name, member in _read_media_index(archive, is_current).items():
            if not name.startswith(prefix):
                continue
            data = _read_member(archive, member, is_current, limits.MAX_MEDIA_BYTES)
            if (total_size := total_size + len(data)) > max_size:
                raise limits.make_size_error("the media of this package", max_size, _SIZE_HINT)
            yield name, bytes(data)


@contextmanager
def _open_package(path: Path) -> Iterator[tuple[zipfile.ZipFile, str]]:
    """Yield the archive and the name of its database. Converts read errors to `InputError`."""
    try:
        with zipfile.ZipFile(path) as archive:
            if not (names := [name for name in _DATABASE_NAMES if name in archive.namelist()]):
                raise ValueError("the archive has no collection database")
            yield archive, names[0]
    except _READ_ERRORS as error:
        message = f"cannot read {path.name} as an Anki package: {error}"
        raise InputError("bad-package", message, "export it from Anki again") from None


def _read_member(archive: zipfile.ZipFile, name: str, is_zstd: bool, max_size: int) -> bytearray:
    def read_chunks() -> Iterator[bytes]:
        with archive.open(name) as member:
            stream = zstd.ZstdFile(member) if is_zstd else member
            yield from iter(lambda: stream.read(limits.MB), b"")

    # Measure before buffering anything, because the size that a zstd frame declares can be false.
    is_too_large = archive.getinfo(name).file_size > max_size
    if is_zstd and not is_too_large:
        is_too_large = any(size > max_size for size in accumulate(map(len, read_chunks())))
    if is_too_large:
        raise limits.make_size_error(f"package member `{name}`, unpacked,", max_size, _SIZE_HINT)
    data = bytearray()
    for chunk in read_chunks():
        data += chunk
    return data


def _read_media_index(archive: zipfile.ZipFile, is_current: bool) -> dict[str, str]:
    """Return the archive member of each media file, by file name."""
    members, max_size = set(archive.namelist()), limits.MAX_UNPACKED_BYTES
    index = _read_member(archive, "media", is_current, max_size) if "media" in members else b""
    if is_current:
        entries = enumerate(protobuf.get_submessages(bytes(index), 1))
        names = {str(number): protobuf.get_string(entry, 1) for number, entry in entries}
    else:
        names = msgspec.json.decode(index or b"{}", type=dict[str, str])
    return {unicodedata.normalize("NFC", names[key]): key for key in names if key in members}


def _read_database(database: bytearray, media: frozenset[str]) -> Collection:
    # SQLite cannot deserialize a database in WAL mode, which these two header bytes select.
    database[18:20] = b"\x01\x01"
    with closing(sqlite3.connect(":memory:")) as db:
        db.deserialize(database)
        db.create_collation("unicase", lambda a, b: (a > b) - (a < b))
        tables = {row[0] for row in db.execute("select name from sqlite_master where type='table'")}
        if missing := {"notes", "cards", "col"} - tables:
            raise ValueError(f"the database has no `{min(missing)}` table")
        if db.execute("select count(*) from notes").fetchone()[0] > limits.MAX_CARD_COUNT:
            raise limits.make_card_count_error()
        if is_current := "fields" in tables:
            types, decks = stored_types.read_current_types(db), stored_decks.read_current_decks(db)
        else:
            types, decks = stored_types.read_legacy_types(db), stored_decks.read_legacy_decks(db)
        descriptions = {deck.name: deck.description for deck in decks.values()}
        markdown_decks = frozenset(deck.name for deck in decks.values() if deck.is_markdown)
        overrides = tuple(
            DeckOverride(
                type_id, template, decks[deck_id].name if deck_id in decks else str(deck_id)
            )
            for type_id, template, deck_id in stored_types.read_override_ids(db, is_current)
        )
        options = tuple(stored_decks.describe_deck_options(db, decks.values(), is_current))
        notes = list(_read_notes(db, decks))
        return Collection(notes, types, descriptions, markdown_decks, media, overrides, options)


def _read_notes(db: sqlite3.Connection, decks: dict[int, StoredDeck]) -> Iterator[StoredNote]:
    ordinals: dict[int, list[int]] = defaultdict(list)
    deck_names: dict[int, list[str]] = defaultdict(list)
    # `odid` is the home deck of a card that is in a filtered deck.
    cards = db.execute("select nid, ord, iif(odid, odid, did) from cards order by ord").fetchall()
    for note_id, ordinal, deck_id in msgspec.convert(cards, list[tuple[int, int, int]]):
        ordinals[note_id].append(ordinal)
        deck_names[note_id].append(decks[deck_id].name if deck_id in decks else "")
    rows = db.execute("select id, guid, mid, cast(mod as int), tags, flds from notes order by id")
    for row in rows:
        note_id, guid, type_id, modified, tags, fields = msgspec.convert(row, _NoteRow)
        names = deck_names[note_id] or [""]
        content = tags.split(), fields.split("\x1f"), tuple(ordinals[note_id])
        yield StoredNote(note_id, guid, type_id, modified, *content, names[0], len(set(names)) > 1)
