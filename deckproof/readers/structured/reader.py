"""Read parsed JSON or YAML: a mapping with `cards`, a list, one card per line, or a sheet."""

from deckproof.core.diagnostics import InputError
from deckproof.core.model import Data
from deckproof.readers.columns import ColumnSelection, is_category_name, is_header_row
from deckproof.readers.exercises.parser import parse_sheet
from deckproof.readers.field_mapping import apply_field_mapping
from deckproof.readers.first_row import check_first_row
from deckproof.readers.keys import CARD_KEYS, FILE_KEYS
from deckproof.readers.nested_records import iter_child_records, iter_records
from deckproof.readers.source import DataPath, ParsedFile, Record, SourceSpan, make_empty_record
from deckproof.readers.structured.groups import GroupWalker, has_card_sides
from deckproof.readers.structured.note_types import contains_only_note_types
from deckproof.readers.structured.unread_cards import report_unread_cards


def read_documents(documents: list[Data], root: Record, selection: ColumnSelection) -> ParsedFile:
    """Return the header and the cards in `documents`, the top-level values of a file.

    `root` is their parent record, and `selection` names the keys of the front and the back.
    """
    if contains_only_note_types(documents):
        message = "this file defines note types and has no cards, so it is skipped"
        hint = "to exclude it, start its name with _"
        root.source.add_diagnostic("note", "no-cards", (0, 0), message, hint)
        return ParsedFile(make_empty_record(root.source), [])
    header, walker = make_empty_record(root.source), GroupWalker()
    cards: list[Record] = []
    exercises: list[Record] = []
    for index, document in enumerate(documents):
        record = root.create_child(document, index)
        if record.data.get("__type__") == "Deck":
            hint = "import it into Anki, export a package, and run `deckproof adopt` on that"
            raise InputError("unknown-format", "the CrowdAnki format is not supported", hint)
        if len(documents) == 1 and (dictionary := _find_dictionary(record, selection)):
            return _read_dictionary(dictionary, selection)
        if not header.data and _is_header(record):
            header, exercises = record, parse_sheet(record)
            sheet_cards = iter_child_records(header, FILE_KEYS, "cards")
            cards += sheet_cards if exercises else walker.walk_file(header)
        elif isinstance(document, list):
            cards += walker.walk_records(iter_records(root, (index,), document), (), {})
        elif document:
            cards += iter_records(root, (), [document], index)
    report_unread_cards(documents, root, cards + exercises)
    mapping = apply_field_mapping([card for card in cards if not card.is_custom_note], selection)
    if _is_list_of_pairs(documents):
        check_first_row(cards, selection, "if it is a header, remove it; otherwise pass --front 1")
    return ParsedFile(
        header,
        cards + exercises,
        format_guess=mapping.description and f"cards with {mapping.description}",
        is_implicit=(mapping.is_implicit or not cards) and not exercises,
        column_names=mapping.column_names,
        deck_descriptions=walker.descriptions,
    )


def _is_list_of_pairs(documents: list[Data]) -> bool:
    match documents:
        case [[[str(), str()], *_]]:
            return True
    return False


def _is_header(record: Record) -> bool:
    return not has_card_sides(record) and any(
        FILE_KEYS.find_key(key) or not isinstance(value, str) for key, value in record.data.items()
    )


def _find_dictionary(record: Record, selection: ColumnSelection) -> Record | None:
    """Return `record`, or the value of its only key, if that maps fronts to backs."""
    match list(record.data.items()):
        case [(key, dict(value))] if _is_card_collection_name(key):
            record = record.create_child(value, key)
    return record if not _is_header(record) and _is_dictionary(record, selection) else None


def _is_card_collection_name(key: str) -> bool:
    """Distinguish a key such as `cards` or `formulas` from another program's `scripts`."""
    is_cards_key = FILE_KEYS.find_key(key) is FILE_KEYS.by_name["cards"]
    return not key.startswith("_") and (is_cards_key or is_category_name(key))


def _is_dictionary(record: Record, selection: ColumnSelection) -> bool:
    """Distinguish {"dog": "perro", "cat": "gato"} from one card, {"en": "dog", "es": "perro"}."""
    keys = list(record.data)
    if len(keys) < 2 or not all(isinstance(value, str) for value in record.data.values()):
        return False
    if selection.matches_headings(keys) or (has_card_sides(record) and len(keys) < 9):
        return False
    return len(keys) > 2 or not (is_header_row(keys) or all(map(CARD_KEYS.suggest_key, keys)))


def _read_dictionary(record: Record, selection: ColumnSelection) -> ParsedFile:
    """Return one card for each key and value of `record`."""
    names = ["", ""]
    key_side, value_side = ("back", "front") if selection.is_reversed(names) else ("front", "back")
    cards = []
    for key, value in record.data.items():
        span = record.find_span((*record.path_prefix, key))
        key_span = SourceSpan(*span.key_range) if span and span.key_range else None
        spans: dict[DataPath, SourceSpan | None] = {(value_side,): span}
        spans[()] = spans[key_side,] = key_span
        cards.append(Record(record.source, {key_side: key, value_side: value}, spans.get))
    header, guess = make_empty_record(record.source), f"a mapping from {key_side}s to {value_side}s"
    return ParsedFile(header, cards, format_guess=guess, is_implicit=True, column_names=names)
