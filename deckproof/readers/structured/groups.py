"""Find the cards in nested groups of any depth. Each named group is a subdeck."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from deckproof.core.diagnostics import FieldSpan, Severity
from deckproof.core.model import Data
from deckproof.readers.columns import classify_side, split_words
from deckproof.readers.keys import CARD_KEYS, FILE_KEYS, GROUP_KEYS
from deckproof.readers.nested_records import find_key_spelling, get_text_value, iter_records
from deckproof.readers.normalization import RecordNormalizer
from deckproof.readers.source import Record

# The value of a key that ends in one of these words is the group's name.
_NAME_WORDS = "name title deck category topic chapter section unit lesson subject".split()
# Lists under these keys belong to a card, so they do not make it a group.
_CARD_LIST_KEYS = frozenset(("examples", "meanings", "definitions", "answers"))
_SIDE_KEYS = (CARD_KEYS.by_name["front"], CARD_KEYS.by_name["back"])


class GroupWalker:
    """Yields the cards of one file, and collects the `descriptions` of its groups by deck name."""

    def __init__(self) -> None:
        self.descriptions: dict[str, str] = {}
        self._reported_keys: set[str] = set()

    def walk_file(self, header: Record) -> Iterator[Record]:
        """Yield the cards nested in the top-level mapping `header`."""
        keys = _find_container_keys(header)
        if cards_key := find_key_spelling(header, FILE_KEYS, "cards"):
            keys = [key for key in keys if key == cards_key or "deck" in key.casefold()]
        header.field_mapping = {key: "" for key in keys if key != cards_key}
        return self._walk_containers(header, keys, (), {})

    def walk_records(
        self, records: Iterable[Record], deck: tuple[str, ...], inherited: dict[str, Any]
    ) -> Iterator[Record]:
        """Yield the cards in `records` (cards or groups), with `deck` and `inherited` values."""
        for record in records:
            if _is_group(record):
                yield from self._walk_group(record, deck, inherited)
                continue
            if deck and not record.find_spellings(CARD_KEYS, "deck"):
                record.data = record.data | {"deck": "::".join(deck)}
            record.inherited_values = inherited
            yield record

    def _walk_group(
        self, group: Record, deck: tuple[str, ...], inherited: dict[str, Any]
    ) -> Iterator[Record]:
        if name_key := _find_name_key(group):
            deck += (get_text_value(group, name_key),)
        container_keys = _find_container_keys(group)
        keys = [key for key in group.data if GROUP_KEYS.find_key(key) and key not in container_keys]
        walked_keys = (key for key in container_keys if not isinstance(group.data[key], str))
        self._report_ignored_keys(group, {name_key, *keys, *walked_keys})
        options = replace(group, data={key: group.data[key] for key in keys})
        values = RecordNormalizer().normalize_record(options, GROUP_KEYS)
        if description := values.pop("description", ""):
            self.descriptions["::".join(deck)] = description
        values["tags"] = [*(values.get("tags") or ()), *inherited.get("tags", ())]
        return self._walk_containers(group, container_keys, deck, inherited | values)

    def _report_ignored_keys(self, group: Record, read_keys: set[str]) -> None:
        """Report the other keys of `group`, once per file. A text is probably only metadata."""
        for key, value in group.data.items():
            if value and key not in read_keys and key not in self._reported_keys:
                self._reported_keys.add(key)
                severity: Severity = "note" if isinstance(value, str) else "warning"
                span, message = FieldSpan.from_key(key), f"the key `{key}` of a group is ignored"
                hint = f"a group has a name, a list of cards, and {', '.join(GROUP_KEYS.by_name)}"
                group.add_diagnostic(severity, "unknown-key", span, message, hint)

    def _walk_containers(
        self, group: Record, keys: list[str], deck: tuple[str, ...], inherited: dict[str, Any]
    ) -> Iterator[Record]:
        cards_key = find_key_spelling(group, FILE_KEYS, "cards")
        for key in keys:
            # A single key such as `entries` only wraps the cards; `Animals` and `Food` name decks.
            is_wrapper = len(keys) == 1 or key == cards_key or "deck" in key.casefold()
            subdeck = deck if is_wrapper else (*deck, key)
            if isinstance(value := group.data[key], dict):
                yield from self._walk_group(group.create_child(value, key), subdeck, inherited)
            elif isinstance(value, list):
                yield from self.walk_records(iter_records(group, (key,), value), subdeck, inherited)


def has_card_sides(record: Record) -> bool:
    """Return whether `record` is a custom note, or has text under a key for a front or a back."""
    text_keys = (key for key, value in record.data.items() if isinstance(value, str))
    return record.is_custom_note or any(
        CARD_KEYS.find_key(key) in _SIDE_KEYS or classify_side(key) == "front" for key in text_keys
    )


def _contains_cards(value: Data, depth: int = 0) -> bool:
    if isinstance(value, dict):
        return depth < 5 and any(_contains_cards(item, depth + 1) for item in value.values())
    return isinstance(value, list) and any(isinstance(item, dict | list) for item in value[:5])


def _is_group(record: Record) -> bool:
    # The fast path, since most records are cards with only text values.
    if {*map(type, record.data.values())} <= {str}:
        return False
    keys = (key for key, value in record.data.items() if _contains_cards(value))
    unknown_keys = {key.casefold() for key in keys if not CARD_KEYS.find_key(key)}
    return bool(unknown_keys - _CARD_LIST_KEYS) and not has_card_sides(record)


def _find_name_key(group: Record) -> str:
    keys = (key for key in group.data if "".join(split_words(key)[-1:]) in _NAME_WORDS)
    return next((key for key in keys if get_text_value(group, key)), "")


def _find_container_keys(group: Record) -> list[str]:
    """Return the keys of `group` whose values contain cards or nested groups."""
    cards_key = find_key_spelling(group, FILE_KEYS, "cards")
    return [key for key, value in group.data.items() if key == cards_key or _contains_cards(value)]
