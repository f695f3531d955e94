"""Reads the note types of a collection: JSON in the legacy format, protobuf in the current one."""

import sqlite3
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import msgspec

from deckproof.anki import protobuf
from deckproof.anki.built_in import BUILT_IN_FIELDS, BUILT_IN_TYPES
from deckproof.anki.templates import assign_field_parts
from deckproof.core import note_types
from deckproof.core.note_types import AnkiOptions, NoteField, NoteType, Template

# The legacy JSON key for each protobuf field number.
_TYPE_KEYS = {1: "type", 2: "sortf", 3: "css", 5: "latexPre", 6: "latexPost", 7: "latexsvg"}
_TYPE_KEYS |= {9: "originalStockKind", 10: "originalId"}
_FIELD_KEYS = dict(enumerate("sticky rtl font size description plainText collapsed".split(), 1))
_FIELD_KEYS |= {8: "excludeFromSearch", 9: "id", 10: "tag", 11: "preventDeletion"}
_TEMPLATE_KEYS = {1: "qfmt", 2: "afmt", 3: "bqfmt", 4: "bafmt", 6: "bfont", 7: "bsize", 8: "id"}
_TEMPLATE_DECK_FIELD = 5

type _JsonObject = dict[str, Any]


class _PartJson(msgspec.Struct):
    """The keys of a field or template that are validated."""

    name: str
    qfmt: str = ""
    afmt: str = ""
    id: int | str | None = None

    @property
    def numeric_id(self) -> int | None:
        # Anki treats an id that is a string as absent.
        return self.id if isinstance(self.id, int) else None


class _ModelJson(msgspec.Struct):
    """The keys of a note type that are validated."""

    flds: list[_JsonObject]
    tmpls: list[_JsonObject]
    name: str = ""
    type: int = 0
    mod: float = 0
    css: str = ""


def read_override_ids(db: sqlite3.Connection, is_current: bool) -> Iterator[tuple[int, str, int]]:
    """Yield the note type id, name and deck id of each template in `db` with a deck override."""
    if is_current:
        rows = db.execute("select ntid, name, config from templates").fetchall()
        for type_id, name, config in msgspec.convert(rows, list[tuple[int, str, bytes]]):
            if deck_id := protobuf.get_integer(config, _TEMPLATE_DECK_FIELD):
                yield type_id, name, deck_id
        return
    for type_id, model in _read_legacy_models(db).items():
        for template in model["tmpls"]:
            if (deck_id := template.get("did")) and isinstance(deck_id, int):
                yield type_id, template["name"], deck_id


def _read_legacy_models(db: sqlite3.Connection) -> dict[int, _JsonObject]:
    (text,) = msgspec.convert(db.execute("select models from col").fetchone(), tuple[str])
    return msgspec.json.decode(text, type=dict[int, _JsonObject])


def read_legacy_types(db: sqlite3.Connection) -> dict[int, NoteType]:
    """Return the note types of the legacy collection `db`, by id."""
    models = _read_legacy_models(db)
    return {type_id: _parse_note_type(type_id, model) for type_id, model in models.items()}


def read_current_types(db: sqlite3.Connection) -> dict[int, NoteType]:
    """Return the note types of the current-format collection `db`, by id."""

    def fetch_rows(query: str) -> list[tuple[int, str, bytes, int]]:
        return msgspec.convert(db.execute(query).fetchall(), list[tuple[int, str, bytes, int]])

    rows = fetch_rows("select id, name, config, mtime_secs from notetypes")
    models: dict[int, _JsonObject] = {
        type_id: _to_json(config, _TYPE_KEYS) | {"name": name, "mod": time, "flds": [], "tmpls": []}
        for type_id, name, config, time in rows
    }
    part_tables = ("fields", "flds", _FIELD_KEYS), ("templates", "tmpls", _TEMPLATE_KEYS)
    for table, list_key, keys in part_tables:
        rows = fetch_rows(f"select ntid, name, config, ord from {table} order by ord")
        for type_id, name, config, _ in rows:
            if type_id in models:
                models[type_id][list_key].append(_to_json(config, keys) | {"name": name})
    return {type_id: _parse_note_type(type_id, model) for type_id, model in models.items()}


def _to_json(message: bytes, keys: Mapping[int, str]) -> _JsonObject:
    fields = protobuf.parse_fields(message)
    items = ((key, fields[number][-1]) for number, key in keys.items() if number in fields)
    return {key: value.decode() if isinstance(value, bytes) else value for key, value in items}


def _parse_note_type(type_id: int, stored: _JsonObject) -> NoteType:
    model = msgspec.convert(stored, _ModelJson, strict=False)
    if not model.flds or not model.tmpls:
        raise ValueError(f"note type `{model.name}` has no fields or no templates")
    note_type = NoteType(
        name=model.name,
        fields=tuple(map(_parse_field, model.flds)),
        templates=tuple(map(_parse_template, model.tmpls)),
        css=model.css,
        is_cloze=model.type == 1,
        id=type_id,
        modified=int(model.mod),
        settings=_extract_settings(stored, note_types.TYPE_DEFAULTS),
        is_verbatim=True,
    )
    if note_type.field_names != BUILT_IN_FIELDS:
        return assign_field_parts(note_type)
    pairs = zip(note_type.fields, BUILT_IN_TYPES["basic"].fields, strict=True)
    fields = tuple(field._replace(part=built_in.part) for field, built_in in pairs)
    return replace(note_type, fields=fields)


def _parse_field(stored: _JsonObject) -> NoteField:
    part = msgspec.convert(stored, _PartJson)
    settings = _extract_settings(stored, note_types.FIELD_DEFAULTS)
    return NoteField(part.name, "", part.numeric_id, settings)


def _parse_template(stored: _JsonObject) -> Template:
    part = msgspec.convert(stored, _PartJson)
    settings = _extract_settings(stored, note_types.TEMPLATE_DEFAULTS)
    return Template(part.name, part.qfmt, part.afmt, part.numeric_id, settings)


def _extract_settings(stored: _JsonObject, defaults: Mapping[str, str | int | bool]) -> AnkiOptions:
    """Return the settings in `stored` that have the type of their default and differ from it."""
    settings = []
    for key, default in defaults.items():
        is_valid = isinstance(stored.get(key), str if isinstance(default, str) else int)
        if is_valid and (value := type(default)(stored[key])) != default:
            settings.append((key, value))
    return tuple(settings)
