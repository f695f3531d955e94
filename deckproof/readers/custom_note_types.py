"""Read custom note types: each is a directory in `_types/` with `type.yaml`, templates and CSS."""

import reprlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from deckproof.anki.built_in import derive_stable_id
from deckproof.anki.templates import assign_field_parts, validate_template
from deckproof.core import note_types
from deckproof.core.diagnostics import FieldSpan, Location, find_closest_match
from deckproof.core.model import Data
from deckproof.core.note_types import AnkiOptions, NoteField, NoteType, Template
from deckproof.core.options import parse_flag
from deckproof.readers.formats import load_source
from deckproof.readers.source import Record, SourceFile
lazy from deckproof.readers import yaml_parser

NOTE_TYPES_DIRECTORY = "_types"

# The default of each key also determines the type of its value.
type _Defaults = Mapping[str, str | int | bool]
_TYPE_KEYS: _Defaults = frozendict(name="", id=0, cloze=False, html=False)
_TEMPLATE_KEYS: _Defaults = frozendict(note_types.TEMPLATE_DEFAULTS, file="")


def read_note_types(
    source_directory: Path, sources: list[SourceFile]
) -> Iterator[tuple[str, NoteType, Location]]:
    """Yield the directory name, note type and location of each type in `source_directory`.

    Every file that is loaded is appended to `sources`, with its diagnostics.
    """
    for directory in sorted((source_directory / NOTE_TYPES_DIRECTORY).glob("[!.]*/")):
        sources.append(source := load_source(directory / "type.yaml"))
        if not source.diagnostics and (note_type := _read_note_type(directory, source, sources)):
            yield directory.name, note_type, Location(source.file)


def _read_note_type(path: Path, source: SourceFile, sources: list[SourceFile]) -> NoteType | None:
    _, record = yaml_parser.parse_first_document(source)
    scalars = {key: record.data[key] for key in record.data if key not in ("fields", "templates")}
    values = _parse_values(record.create_child(scalars), {**_TYPE_KEYS, **note_types.TYPE_DEFAULTS})
    field_entries = _parse_entries(record, "fields", note_types.FIELD_DEFAULTS)
    template_entries = _parse_entries(record, "templates", _TEMPLATE_KEYS)
    if "templates" not in record.data:
        for front_path in sorted(path.glob("*front.html")):
            stem = front_path.name.removesuffix("front.html").rstrip(".")
            template_entries.append({"name": stem or "Card 1", "file": stem})
    names = [entry["name"].casefold() for entry in field_entries]
    if not names or not template_entries or len(set(names)) < len(names):
        message = f"the note type `{path.name}` needs distinct fields and a template"
        hint = "list distinct names under `fields`, and add front.html and back.html beside it"
        record.add_diagnostic("error", "bad-template", FieldSpan(), message, hint)
    elif not 0 <= values.get("sortf", 0) < len(names):
        message = "`sortf` names no field"
        hint = f"replace {values['sortf']} with an index from 0 to {len(names) - 1}"
        record.add_diagnostic("error", "bad-value", FieldSpan(("sortf",)), message, hint)
    if source.diagnostics:
        return None
    if "id" not in values:
        # With an id, a field or a template can be renamed and still receive updates.
        for index, entry in (*enumerate(field_entries), *enumerate(template_entries)):
            entry.setdefault("id", derive_stable_id("part", str(index)))
    fields, templates = [], []
    template_files: list[SourceFile] = []
    for entry in field_entries:
        options = _get_options(entry, note_types.FIELD_DEFAULTS)
        fields.append(NoteField(entry["name"], "", entry.get("id"), options))
    for entry in template_entries:
        stem = Path(entry.get("file", entry["name"])).name
        front = load_source(path / f"{stem}.front.html".lstrip("."))
        back = load_source(path / f"{stem}.back.html".lstrip("."))
        options = _get_options(entry, note_types.TEMPLATE_DEFAULTS)
        templates.append(Template(entry["name"], front.text, back.text, entry.get("id"), options))
        template_files += front, back
    style = load_source(path / "style.css") if (path / "style.css").exists() else SourceFile("")
    sources += *template_files, style
    note_type = NoteType(
        name=values.get("name", path.name),
        fields=tuple(fields),
        templates=tuple(templates),
        css=style.text,
        is_cloze=values.get("cloze", False),
        id=values.get("id", 0),
        settings=_get_options(values, note_types.TYPE_DEFAULTS),
        is_verbatim=values.get("html", False),
    )
    for index, file in enumerate(template_files):
        if not file.has_read_error:
            is_front = index % 2 == 0
            for start, end, error in validate_template(file.text, note_type, is_front=is_front):
                file.report_error((start, end), error)
    return assign_field_parts(note_type)


def _parse_entries(record: Record, key: str, defaults: _Defaults) -> list[dict[str, Any]]:
    """Return the values of each item listed under `key`: a name, or a mapping with a `name`."""
    items, entries = record.data.get(key), []
    for index, item in enumerate(items if isinstance(items, list) else ()):
        child = record.create_child({"name": item} if isinstance(item, str) else item, key, index)
        entries.append(_parse_values(child, {"name": "", "id": 0, **defaults}))
    return [entry for entry in entries if entry.get("name")]


def _parse_values(record: Record, defaults: _Defaults) -> dict[str, Any]:
    """Return the valid values of `record`, each with the type of its default; report the others."""
    values: dict[str, Any] = {}
    for key, raw in record.data.items():
        if key not in defaults:
            message, hint = f"unknown key `{key}`", f"the keys are {', '.join(defaults)}"
            if suggestion := find_closest_match(key, defaults):
                hint = f"did you mean `{suggestion}`?"
            record.add_diagnostic("error", "unknown-key", FieldSpan.from_key(key), message, hint)
        elif (value := _parse_scalar(raw, type(defaults[key]))) is not None:
            values[key] = value
        else:
            message = f"invalid value {reprlib.repr(raw)} for `{key}`"
            hint = f"use a value such as {defaults[key]!r}"
            record.add_diagnostic("error", "bad-value", FieldSpan((key,)), message, hint)
    return values


def _parse_scalar(raw: Data, value_type: type) -> str | int | bool | None:
    """Return `raw` as `value_type` (text, a 64-bit integer or a flag), or None if it is invalid."""
    if not isinstance(raw, str):
        return None
    if value_type is int:
        is_integer = raw.removeprefix("-").isdecimal() and len(raw) < 21
        return int(raw) if is_integer and -(2**63) <= int(raw) < 2**63 else None
    return parse_flag(raw) if value_type is bool else raw


def _get_options(values: Mapping[str, Any], defaults: _Defaults) -> AnkiOptions:
    """Return the `values` that differ from `defaults`, in the order of `defaults`."""
    options = ((key, values[key]) for key in defaults if key in values)
    return tuple((key, value) for key, value in options if value != defaults[key])
