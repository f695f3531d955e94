"""Serializes a package to reproducible .apkg bytes. The only module that imports genanki.

genanki supplies the schema, the decks and the note types. Its `write_to_file` leaks a temporary
file, stores wall-clock times and gives all notes one time, so this module writes the rows and zip.
"""

import io
import json
import sqlite3
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import count
from typing import Any, NamedTuple

lazy import genanki

from deckproof.anki.built_in import BUILT_IN_FIELDS, derive_stable_id
from deckproof.core.note_types import FIELD_DEFAULTS, NoteType

_DEFAULT_DECK_ID = 1
_INSERT_NOTE = "insert into notes values (?, ?, ?, ?, -1, ?, ?, '', 0, 0, '')"
_INSERT_CARD = "insert into cards values (?, ?, ?, ?, ?, -1, 0, 0, ?, 0, 0, 0, 0, 0, 0, 0, 0, '')"


class Note(NamedTuple):
    """A note to write to a package."""

    guid: str
    kind: str
    # Joined with \x1f, as Anki stores them.
    fields: str
    tags: tuple[str, ...]
    # The zero-based templates or cloze numbers that produce a card.
    ordinals: tuple[int, ...]
    deck: str
    modified: int
    # 0 to have one assigned.
    id: int = 0


class Package(NamedTuple):
    """The contents of a package, except for its media."""

    # Never changes for a deck; the ids of its Anki decks are derived from it.
    identity: str
    name: str
    # HTML, by deck name.
    descriptions: Mapping[str, str]
    # By `Note.kind`.
    types: Mapping[str, NoteType]
    # In study order.
    notes: Sequence[Note]


# Returns the bytes cached under a key, or else computes them with the given function.
type CacheLookup = Callable[[str, Callable[[], bytes]], bytes]


def serialize_package(
    package: Package, media: Iterable[tuple[str, bytes]], get_cached: CacheLookup
) -> bytes:
    """Return the .apkg for `package` and `media`, which yields file names and their bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:

        def add_member(name: str, data: bytes) -> None:
            # A fixed date, system and mode keep the bytes independent of the machine.
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = 3, 0o644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED, compresslevel=1)

        add_member("collection.anki2", _build_database(package, get_cached))
        media_index = {}
        for number, (name, data) in enumerate(media):
            media_index[str(number)] = name
            add_member(str(number), data)
        add_member("media", json.dumps(media_index).encode())
    return buffer.getvalue()


def _build_database(package: Package, get_cached: CacheLookup) -> bytes:
    names = sorted({package.name, *package.descriptions, *(note.deck for note in package.notes)})
    deck_ids = {name: derive_stable_id(package.identity, "deck", name) for name in names}
    # Every collection has this deck, and Anki renames a second one with its name.
    deck_ids |= {name: _DEFAULT_DECK_ID for name in names if name.casefold() == "default"}
    decks = [(deck_ids[name], name, package.descriptions.get(name, "")) for name in names]
    types = [package.types[kind] for kind in sorted({note.kind for note in package.notes})]
    # Cached, because importing genanki takes a tenth of a rebuild.
    build_empty = partial(_build_empty_database, decks, types, deck_ids[package.name])
    with closing(sqlite3.connect(":memory:")) as db:
        db.deserialize(get_cached(repr(build_empty.args), build_empty))
        db.execute("pragma journal_mode = off")
        # Creating an index after the inserts is faster than updating it for each row.
        indexes = db.execute("select name, sql from sqlite_master where type = 'index'").fetchall()
        for name, _ in indexes:
            db.execute(f"drop index {name}")
        _insert_notes(db, package, deck_ids)
        for _, statement in indexes:
            db.execute(statement)
        db.commit()
        return db.serialize()


def _insert_notes(db: sqlite3.Connection, package: Package, deck_ids: Mapping[str, int]) -> None:
    # Anki interprets an id as the creation time in milliseconds.
    first_id = 1000 * max(note.modified for note in package.notes)
    # Two merged branches may have assigned one id to two notes. The last of them keeps it.
    guids_by_id = {note.id: note.guid for note in package.notes if note.id}
    free_ids = (note_id for note_id in count(first_id) if note_id not in guids_by_id)
    note_rows, card_rows, card_ids = [], [], count(first_id)
    for due, note in enumerate(package.notes, 1):
        note_id = note.id if guids_by_id.get(note.id) == note.guid else next(free_ids)
        tags = f" {' '.join(note.tags)} "
        type_id, deck_id = package.types[note.kind].id, deck_ids[note.deck]
        note_rows.append((note_id, note.guid, type_id, note.modified, tags, note.fields))
        for ordinal in note.ordinals:
            card_rows.append((next(card_ids), note_id, deck_id, ordinal, note.modified, due))
    db.executemany(_INSERT_NOTE, note_rows)
    db.executemany(_INSERT_CARD, card_rows)


def _build_empty_database(
    decks: Sequence[tuple[int, str, str]], types: Sequence[NoteType], top_deck_id: int
) -> bytes:
    """Return a database without notes. Each of `decks` is an id, a name and a description."""
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("pragma page_size = 16384")
        genanki.Package([]).write_to_db(db.cursor(), 0, None)
        by_id = json.loads(db.execute("select decks from col").fetchone()[0])
        by_id |= {str(deck[0]): genanki.Deck(*deck).to_json() for deck in decks}
        models = {note_type.id: _to_model_json(note_type, top_deck_id) for note_type in types}
        db.execute("update col set decks = ?, models = ?", (json.dumps(by_id), json.dumps(models)))
        db.commit()
        return db.serialize()


def _to_model_json(note_type: NoteType, deck_id: int) -> dict[str, Any]:
    """Return `note_type` as Anki's JSON, with every setting: an import replaces the whole type."""

    def get_id_item(part_id: int | None) -> dict[str, int]:
        return {} if part_id is None else {"id": part_id}

    is_custom = note_type.is_verbatim or note_type.field_names != BUILT_IN_FIELDS
    font = {"font": FIELD_DEFAULTS["font"]} if is_custom else {}
    fields = [
        {"name": name, **get_id_item(part_id), **font, **dict(settings)}
        for name, _, part_id, settings in note_type.fields
    ]
    templates = [
        {"name": name, "qfmt": question, "afmt": answer, **get_id_item(part_id), **dict(settings)}
        for name, question, answer, part_id, settings in note_type.templates
    ]
    model = genanki.Model(
        note_type.id, note_type.name, fields, templates, note_type.css, int(note_type.is_cloze)
    )
    if is_custom:
        # genanki computes the required fields with another template language; Anki recomputes them.
        model._req = []
    return dict(model.to_json(note_type.modified, deck_id)) | dict(note_type.settings)
