"""Parses the options of a quiz question from a column, a list or a mapping."""

import re
from typing import NamedTuple

from deckproof.core.model import Data
from deckproof.readers.columns import normalize_heading, split_words
from deckproof.readers.source import DataPath, Record

# Matches a normalized heading.
SINGLE_OPTION = (
    r"(?:(?:option|choice|answer|opt|ans|alternative) )?(?P<label>[a-h])"
    r"|(?:option|choice|answer|opt) [1-9]"
)
# The keys of an option that is a mapping, case-folded.
_LABEL_KEYS = ("id", "key", "letter", "label")
_TEXT_KEYS = ("text", "option", "choice", "answer", "content", "value")


class Option(NamedTuple):
    """One choice of a question."""

    text: str
    # The path of `text` within the record.
    path: DataPath
    # A name by which an answer may refer to this option.
    label: str = ""
    is_correct: bool = False
    # The 0-based position in the source, where empty options count too.
    position: int = 0
    # The paths of this option's other values, such as its feedback.
    ignored_paths: tuple[DataPath, ...] = ()


def parse_options(record: Record, column: str) -> list[Option]:
    """Return the options in `column` of `record`: one text, a list, or a mapping by label."""
    value = record.data.get(column, "")
    if isinstance(value, str):
        match = re.fullmatch(SINGLE_OPTION, normalize_heading(column))
        label = (match and match["label"]) or column
        return [Option(value, (column,), label)]
    items = enumerate(value) if isinstance(value, list) else value.items()
    return [_parse_option(item, (column, key)) for key, item in items]


def _parse_option(item: Data, path: DataPath) -> Option:
    """Parse `item`, which is a text or a mapping such as {"text": …, "isCorrect": true}."""
    if isinstance(item, str):
        return Option(item, path, path[-1] if isinstance(path[-1], str) else "")
    if isinstance(item, list):
        return Option("", path, ignored_paths=(path,) if item else ())
    flag_keys = [key for key in item if {"correct", "right"} & set(split_words(key))]
    label_keys = [key for key in item if key.casefold() in _LABEL_KEYS]
    text_keys = [key for key in item if key not in flag_keys + label_keys]
    text_keys.sort(key=lambda key: set(split_words(key)).isdisjoint(_TEXT_KEYS))
    label = str(item[label_keys[0]]) if label_keys else ""
    # A `label` that is not a name such as "B" or "Option 2" has content.
    if len(caption := str(item.get("label", ""))) > 1 and text_keys and not _is_label(caption):
        if text_keys == ["value"] and _is_label(str(item["value"])):
            label, text_keys = str(item["value"]), ["label"]  # as in a web form
        else:
            text_keys.append("label")
    text_key, *other_keys = text_keys or label_keys[-1:] or [""]
    text = item.get(text_key, "")
    if not isinstance(text, str):
        return Option("", path, ignored_paths=((*path, text_key),))
    is_correct = any(str(item[key]).casefold() in ("true", "1", "yes") for key in flag_keys)
    ignored_paths = tuple((*path, key) for key in other_keys if item[key])
    return Option(text, (*path, text_key), label, is_correct, ignored_paths=ignored_paths)


def _is_label(text: str) -> bool:
    return bool(re.fullmatch(SINGLE_OPTION, normalize_heading(text)))
