"""Converts an Anki collection to the files of a project's `source/` directory."""

import re
from collections.abc import Iterator
from itertools import takewhile

from deckproof.anki.collection import Collection, StoredNote
from deckproof.anki.duplicate_guids import mark_shadowed_notes
from deckproof.anki.templates import compute_card_ordinals
from deckproof.commands.adopt.yaml_writer import format_entry, format_mapping, format_scalar
from deckproof.core.note_types import AnkiOptions, NoteType
from deckproof.readers.custom_note_types import NOTE_TYPES_DIRECTORY
from deckproof.release.deck_names import to_file_stem
from deckproof.release.package_contents import HTML_MARKER

# The readers skip files with these names, or read them as settings.
_RESERVED_STEM = re.compile(r"[_.~]|(?:deck|readme|license)(?:\.|$)", re.I)
_SCHEMA_COMMENT = "# yaml-language-server: $schema=../schemas/cards.schema.json\n"
_TYPE_COMMENT = "# Changing the ids, fields or templates stops Anki from updating these notes.\n"


def generate_source_files(collection: Collection, default_name: str) -> Iterator[tuple[str, str]]:
    """Yield the relative path and text of each source file for `collection`.

    `default_name` names the project if its decks have no common parent.
    """
    decks: dict[str, list[StoredNote]] = {}
    for note in mark_shadowed_notes(collection.notes):
        decks.setdefault(note.deck or "Default", []).append(note)
    levels = zip(*(name.split("::") for name in decks), strict=False)
    parent = "::".join(names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels))
    if any(deck.partition("::")[0] == default_name for deck in decks):
        default_name += " decks"
    settings = format_entry("name", parent or default_name)
    settings += "" if parent else "top_deck: false\n"
    yield "deck.yaml", settings + _format_description(collection, parent)

    type_stems: set[str] = set()
    type_names: dict[int, str] = {}
    for type_id in dict.fromkeys(note.type_id for note in collection.notes):
        type_names[type_id] = _allocate_stem(collection.types[type_id].name, type_stems)
        for file, text in _generate_type_files(collection.types[type_id]):
            yield f"{NOTE_TYPES_DIRECTORY}/{type_names[type_id]}/{file}", text
    deck_stems: set[str] = set()
    for deck, notes in decks.items():
        header = _SCHEMA_COMMENT + format_entry("deckName", deck)
        header += "" if deck == parent else _format_description(collection, deck)
        cards = (_format_note(n, collection.types[n.type_id], type_names[n.type_id]) for n in notes)
        stem = _allocate_stem(deck.removeprefix(f"{parent}::"), deck_stems)
        yield f"{stem}.yaml", f"{header}cards:\n" + "\n".join(cards)


def _allocate_stem(title: str, used_stems: set[str]) -> str:
    """Return a valid file stem for `title` that is unique ignoring case; add it to `used_stems`."""
    base = to_file_stem(title.replace("::", " - "))
    base = stem = f"Cards {base}" if _RESERVED_STEM.match(base) else base
    number = 1
    while stem.casefold() in used_stems:
        stem = f"{base} {(number := number + 1)}"
    used_stems.add(stem.casefold())
    return stem


def _format_description(collection: Collection, deck: str) -> str:
    text = collection.descriptions.get(deck, "").strip()
    marker = "" if deck in collection.markdown_decks else f"{HTML_MARKER}\n"
    return format_entry("description", marker + text) if text else ""


def _format_note(note: StoredNote, note_type: NoteType, type_name: str) -> str:
    text = f"  - type: {format_scalar(type_name)}\n" + format_entry("id", note.guid, 4)
    if note.tags:
        text += f"    tags: [{', '.join(format_scalar(tag, in_list=True) for tag in note.tags)}]\n"
    default_ordinals = compute_card_ordinals(note_type, note.fields, has_tags=bool(note.tags))
    if note.ordinals not in ((), default_ordinals):
        text += f"    cards: {[ordinal + 1 for ordinal in note.ordinals]}\n"
    fields = list(zip(note_type.field_names, note.fields, strict=True))
    nonempty_fields = [(name, value) for name, value in fields if value]
    return f"{text}    fields:\n{format_mapping(nonempty_fields or fields[:1], 6)}"


def _generate_type_files(note_type: NoteType) -> Iterator[tuple[str, str]]:
    text = _TYPE_COMMENT + format_mapping([("name", note_type.name), ("id", note_type.id)])
    text += "html: true\ncloze: true\n" if note_type.is_cloze else "html: true\n"
    text += format_mapping(note_type.settings) + "fields:\n"
    text += "".join(_format_list_item(f.name, f.id, f.settings) for f in note_type.fields)
    text += "templates:\n"
    used_stems: set[str] = set()
    for template in note_type.templates:
        stem = _allocate_stem(template.name, used_stems)
        file_entry = () if stem == template.name else (("file", stem),)
        text += _format_list_item(template.name, template.id, (*file_entry, *template.settings))
        yield f"{stem}.front.html", template.question
        yield f"{stem}.back.html", template.answer
    yield "type.yaml", text
    yield "style.css", note_type.css


def _format_list_item(name: str, anki_id: int | None, options: AnkiOptions) -> str:
    """Return a field or template as an item of a YAML list."""
    id_entry = [] if anki_id is None else [("id", anki_id)]
    return f"  - {format_mapping([('name', name), *id_entry, *options], 4).lstrip()}"
