"""Detects changes to custom note types after which Anki would stop updating their notes."""

from collections.abc import Iterator

from deckproof.anki.built_in import BUILT_IN_TYPES
from deckproof.core.diagnostics import Diagnostic
from deckproof.core.model import Deck
from deckproof.release.lockfile.model import Lock, SchemaParts, TypeSchema


def check_type_changes(deck: Deck, lock: Lock) -> Iterator[Diagnostic]:
    """Yield an error for each custom type of `deck` whose schema or id differs from `lock`."""
    schemas = {entry.kind: entry.schema for entry in lock.types}
    for kind, note_type in deck.settings.types.items():
        if schema := schemas.get(kind):
            change = _describe_schema_change(schema, TypeSchema.from_note_type(note_type))
            hint = "revert the change; if no learner has this type, delete its line in the lock"
        else:
            previous_kind = _find_previous_kind(deck, lock, kind)
            change = previous_kind and "its id changed"
            hint = f"restore its id or its name; the lock has it as `{previous_kind}`"
        if change:
            message = f"Anki would stop updating notes of type `{note_type.name}`: {change}"
            yield Diagnostic("error", "type-changed", deck.type_locations[kind], message, hint)


def _find_previous_kind(deck: Deck, lock: Lock, kind: str) -> str:
    """Return the kind of the removed type that had the notes now of type `kind`, or ""."""
    removed = {entry.kind for entry in lock.types} - {*deck.settings.types, *BUILT_IN_TYPES}
    cards = [card for card in deck.cards if card.content.kind == kind] if removed else []
    keys = {key for card in cards for key in (card.id, card.content.front) if key}
    notes = (entry for entry in lock.entries if entry.kind in removed and not entry.retired)
    return next((note.kind for note in notes if {note.guid, note.id, note.front} & keys), "")


def _describe_schema_change(old: TypeSchema, new: TypeSchema) -> str:
    if old.is_cloze != new.is_cloze:
        return "`cloze` changed"
    if old.sort_field != new.sort_field:
        return f"`sortf` changed from {old.sort_field} to {new.sort_field}"
    field_change = _describe_parts_change(old.fields, new.fields, "field")
    return field_change or _describe_parts_change(old.templates, new.templates, "template")


def _describe_parts_change(old: SchemaParts, new: SchemaParts, noun: str) -> str:
    # Anki pairs parts by position. A pair matches by id if both have one, and otherwise by name.
    if len(old) != len(new):
        return f"the number of {noun}s changed from {len(old)} to {len(new)}"
    for (old_name, old_id), (new_name, new_id) in zip(old, new, strict=True):
        if new_name != old_name and new_name in dict(old):
            return f"its {noun}s were reordered"
        if old_id is not None and old_id != new_id:
            return f"{noun} `{new_name}` no longer has id {old_id}"
        if old_id is None and new_name != old_name:
            return f"{noun} `{old_name}`, which has no id, was renamed to `{new_name}`"
    return ""
