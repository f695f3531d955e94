"""Finds cards in a JSON or YAML document that the reader did not reach."""

from collections.abc import Iterable, Iterator

from deckproof.core import limits
from deckproof.core.diagnostics import FieldSpan
from deckproof.core.model import Data
from deckproof.markup.cloze import OPENER
from deckproof.readers.columns import get_key_name
from deckproof.readers.source import DataPath, Record
from deckproof.readers.structured.note_types import FIELD_REFERENCE

# Other aliases, such as `text` and `translation`, are also the keys of a card's examples.
_SIDE_PAIRS = ({"front", "back"}, {"question", "answer"}, {"q", "a"})


def report_unread_cards(documents: list[Data], root: Record, cards: Iterable[Record]) -> None:
    """Report the first card in each container of `documents` that is not among `cards`."""
    read_paths = {card.path_prefix for card in cards}
    for path in _find_unread_paths(documents, (), read_paths):
        key = next((step for step in reversed(path[:-1]) if isinstance(step, str)), path[-1])
        message = f"the cards under `{key}` are not read"
        hint = (
            "move them to the list that has the other cards, or start a key with _ to exclude them"
        )
        root.add_diagnostic("error", "misread", FieldSpan(path), message, hint)
        root.source.has_read_error = True


def _find_unread_paths(
    parent: list[Data] | dict[str, Data], path: DataPath, read_paths: set[DataPath]
) -> Iterator[DataPath]:
    if len(path) > limits.MAX_NESTING_DEPTH:
        return
    unread_paths = []
    for key, value in parent.items() if isinstance(parent, dict) else enumerate(parent):
        if isinstance(value, str) or (isinstance(key, str) and key.startswith("_")):
            continue
        # A card's `given` may have the symbols `q` and `a`.
        if path in read_paths and get_key_name(str(key)):
            continue
        if (child_path := (*path, key)) not in read_paths and _is_card(value):
            unread_paths.append(child_path)
        else:
            yield from _find_unread_paths(value, child_path, read_paths)
    # A single mapping may be a setting, as in `languages: {front: es, back: en}`.
    if len(unread_paths) > isinstance(parent, dict):
        yield unread_paths[0]


def _is_card(value: Data) -> bool:
    if not isinstance(value, dict):
        return False
    texts = {key.casefold(): item for key, item in value.items() if item and isinstance(item, str)}
    if any(get_key_name(key) == "front" and OPENER.search(text) for key, text in texts.items()):
        return True
    is_template = any(map(FIELD_REFERENCE.fullmatch, texts.values()))
    return not is_template and any(pair <= texts.keys() for pair in _SIDE_PAIRS)
