"""Access the lists and texts nested in a record, tolerating typos in their keys."""

import reprlib
from collections.abc import Iterator

from deckproof.core import limits
from deckproof.core.diagnostics import FieldSpan
from deckproof.core.model import Data
from deckproof.core.options import OptionSchema
from deckproof.readers.source import DataPath, Record, make_card_count_error, normalize_text

_PAIR_INDICES: dict[str | int, int] = {"front": 0, "back": 1}


def iter_records(
    parent: Record, path: DataPath, items: list[Data], first_index: int = 0
) -> Iterator[Record]:
    """Yield a record for each mapping or `[front, back]` pair in `items`, at `path` in `parent`.

    `first_index` is the index of `items[0]`. Other items are reported, and empty mappings skipped.
    """
    if len(items) > limits.MAX_CARD_COUNT:
        raise make_card_count_error(parent.resolve_span(FieldSpan((*path, limits.MAX_CARD_COUNT))))
    for index, item in enumerate(items, first_index):
        record = parent.create_child(item, *path, index)
        match item:
            case [str(front), str(back)]:
                record.data = {"front": front, "back": back}
                record.find_span = lambda steps: parent.find_span(
                    tuple(_PAIR_INDICES.get(step, step) for step in steps)
                )
                yield record
            case dict():
                if any(item.values()) or len(items) == 1:
                    yield record
            case _:
                message = f"a card must be a mapping, not {reprlib.repr(item)}"
                hint = 'write it as {"front": "…", "back": "…"}'
                record.add_diagnostic("error", "bad-value", FieldSpan(), message, hint)


def find_key_spelling(record: Record, schema: OptionSchema, name: str) -> str | None:
    """Return the spelling of the key `name` in `record`, or else a typo of it, or else None."""
    unknown_keys = (key for key in record.data if not schema.find_key(key))
    typos = (key for key in unknown_keys if schema.suggest_key(key) is schema.by_name[name])
    return next(iter(record.find_spellings(schema, name)), None) or next(typos, None)


def iter_child_records(record: Record, schema: OptionSchema, name: str) -> Iterator[Record]:
    """Yield the records in the list under the key `name` of `record`."""
    spelling = find_key_spelling(record, schema, name)
    if spelling and isinstance(items := record.data[spelling], list):
        yield from iter_records(record, (spelling,), items)


def get_text_value(record: Record, spelling: str | None) -> str:
    """Return the normalized text under the key `spelling` of `record`, or "" if it is not text."""
    value = record.data.get(spelling or "")
    return normalize_text(value) if isinstance(value, str) else ""
