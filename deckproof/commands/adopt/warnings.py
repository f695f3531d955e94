"""Reports the parts of a package that an adopted project cannot reproduce or update."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from deckproof.anki.collection import Collection, StoredNote
from deckproof.core.diagnostics import Diagnostic, Location
from deckproof.markup.plain_text import to_plain_text, truncate_text

_MAX_LISTED_NOTES = 5
_NEW_CARD_HINT = "learners' cards do not move; new cards go to the deck of the note's first card"


def find_adoption_warnings(collection: Collection, location: Location) -> Iterator[Diagnostic]:
    """Yield the warnings for adopting `collection`, which is the package at `location`."""
    notes_by_guid = defaultdict(list)
    for note in collection.notes:
        notes_by_guid[note.guid].append(note)
    for guid, (*shadowed, last) in notes_by_guid.items():
        if shadowed:
            message = f"{_format_notes([*shadowed, last])} have the same GUID `{guid}`"
            hint = f"Anki updates only nid:{last.id}; editing another one creates a new note"
            yield Diagnostic("warning", "duplicate-id", location, message, hint)
    for message, hint in _describe_dropped_settings(collection):
        yield Diagnostic("warning", "not-carried-over", location, message, hint)


def _describe_dropped_settings(collection: Collection) -> Iterator[tuple[str, str]]:
    """Yield a message and a hint for each setting of `collection` that a build omits."""
    used_type_ids = {note.type_id for note in collection.notes}
    overrides = [item for item in collection.deck_overrides if item.type_id in used_type_ids]
    for type_id, template, deck in overrides:
        name = f"template `{template}` of note type `{collection.types[type_id].name}`"
        yield f'the deck override of {name}, "{deck}", is not adopted', _NEW_CARD_HINT
    explained_ids = {override.type_id for override in overrides}
    if split := [n for n in collection.notes if n.is_split and n.type_id not in explained_ids]:
        yield f"the cards of {_format_notes(split)} are in several decks", _NEW_CARD_HINT
    decks_by_options = defaultdict(list)
    for deck, options in collection.deck_options:
        decks_by_options[options].append(f'"{deck}"')
    for options, decks in decks_by_options.items():
        hint = "learners keep their options; tell new learners about them in the description"
        yield f"{options} of {', '.join(decks)} is not adopted", hint


def _format_notes(notes: Iterable[StoredNote]) -> str:
    names = [f'nid:{n.id} "{truncate_text(to_plain_text(n.fields[0]), 40)}"' for n in notes]
    omitted_count = len(names) - _MAX_LISTED_NOTES
    suffix = f" and {omitted_count:,} more" if omitted_count > 0 else ""
    return ", ".join(names[:_MAX_LISTED_NOTES]) + suffix
