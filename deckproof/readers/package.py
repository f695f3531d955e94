"""Read the notes of an Anki package as cards, for checking only."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from deckproof.anki.collection import Collection, read_collection
from deckproof.core.diagnostics import Diagnostic, FieldSpan, InputError, Location
from deckproof.core.model import Card, CardContent, Deck, Settings
from deckproof.readers.source import (
    EXCERPT_CHARS_AFTER,
    EXCERPT_CHARS_BEFORE,
    SourceFile,
    make_empty_record,
)


@dataclass(frozen=True, slots=True)
class _NoteOrigin:
    """The origin of a packaged note. Its 1-based position in the package is its line number."""

    file: str
    line: int
    fields: dict[str, str]

    def resolve_span(self, span: FieldSpan) -> Location:
        first_field = next(iter(self.fields.values()), "")
        text = self.fields.get(str(span.path[-1]), first_field) if span.path else first_field
        start, end = span.start, len(text) if span.end is None else span.end
        offset = max(0, start - EXCERPT_CHARS_BEFORE)
        excerpt = text[offset : start + EXCERPT_CHARS_AFTER].replace("\n", " ")
        return Location(self.file, self.line, start + 1, self.line, end + 1, excerpt, offset + 1)


def read_package(path: Path) -> tuple[Deck, list[Diagnostic]]:
    """Return the package at `path` as a deck, and its diagnostics."""
    source = SourceFile(path.as_posix())
    try:
        collection = validate_collection(read_collection(path))
    except InputError as error:
        collection = Collection([], {}, {}, frozenset(), frozenset())
        source.diagnostics.append(error.to_diagnostic(Location(source.file)))
    cards, media = tuple(_iter_cards(collection, source)), collection.media
    used_types = (collection.types[note.type_id] for note in collection.notes)
    settings = Settings(types={note_type.kind: note_type for note_type in used_types})
    origin = make_empty_record(source)
    deck = Deck(path.stem, cards, settings, origin, path.parent, path, packaged_media=media)
    return deck, source.diagnostics


def validate_collection(collection: Collection) -> Collection:
    """Return `collection`, or raise `InputError` for a note that Anki's importer would reject."""
    for note in collection.notes:
        note_type = collection.types.get(note.type_id)
        if not note_type or len(note.fields) != len(note_type.fields):
            message = f"note {note.id} does not match its note type, {note.type_id}"
            raise InputError("bad-package", message, "export the package again")
    return collection


def _iter_cards(collection: Collection, source: SourceFile) -> Iterator[Card]:
    guids: set[str] = set()
    for line, note in enumerate(collection.notes, 1):
        note_type, card_id = collection.types[note.type_id], f"nid:{note.id}"
        fields = dict(zip(note_type.field_names, note.fields, strict=True))
        origin = _NoteOrigin(source.file, line, fields)
        errors = []
        if note.guid in guids:
            hint = "remove one of the notes; Anki adds both, but updates only one"
            errors.append(InputError("duplicate-id", f"duplicate GUID `{note.guid}`", hint))
        if not note.ordinals:
            errors.append(InputError("empty-field", "this note has no card", "fill in its front"))
        for error in errors:
            source.diagnostics.append(error.to_diagnostic(FieldSpan()).resolve(origin, card_id))
        guids.add(note.guid)
        content = CardContent("", ordinals=note.ordinals or (0,))
        yield Card(content.replace_fields(note_type, note.fields), origin, card_id)
