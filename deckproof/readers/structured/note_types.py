"""Recognizes a file that defines note types for another tool, such as `models.json`."""

import re

from deckproof.core.model import Data
from deckproof.readers.columns import split_words
from deckproof.readers.keys import FILE_KEYS

# A field reference, as opposed to a cloze.
FIELD_REFERENCE = re.compile(r"\{\{(?!c\d)[^{}]+\}\}")
# The documents, a wrapper such as {"models": …}, and the collection of note types.
_MAX_DEPTH = 3


def contains_only_note_types(value: Data, depth: int = 0) -> bool:
    """Return whether `value` is a note type, or has nothing else in its lists and mappings."""
    if isinstance(value, str) or depth > _MAX_DEPTH:
        return False
    if isinstance(value, dict) and _is_note_type(value):
        return True
    items = value.values() if isinstance(value, dict) else value
    containers = [item for item in items if item and not isinstance(item, str)]
    return bool(containers) and all(
        contains_only_note_types(item, depth + 1) for item in containers
    )


def _is_note_type(mapping: dict[str, Data]) -> bool:
    """Return whether `mapping` has a list of fields and templates, and no list of cards."""
    lists = [key for key, value in mapping.items() if isinstance(value, list)]
    if not any({"fields", "flds"} & {*split_words(key)} for key in lists):
        return False
    if any(FILE_KEYS.find_key(key) is FILE_KEYS.by_name["cards"] for key in lists):
        return False
    has_templates = any({"templates", "tmpls"} & {*split_words(key)} for key in mapping)
    return has_templates or bool(FIELD_REFERENCE.search(str(mapping)))
