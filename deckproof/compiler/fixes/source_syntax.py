"""The syntax around a value in a source file: escapes, delimiters and YAML aliases."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePath
from typing import NamedTuple

from deckproof.core.model import Data
from deckproof.readers.formats import JSON_SUFFIXES, YAML_SUFFIXES
from deckproof.readers.source import DataPath, SourceFile, SpanLookup, TextRange
lazy from deckproof.readers.yaml_parser import parse_yaml

_ITEM_START = re.compile(r"[,{\[]\s*\Z")
_ITEM_END = re.compile(r"\s*[,}\]]")
_MAX_PADDING_LENGTH = 200


class _YamlIndex(NamedTuple):
    double_quoted_ranges: list[TextRange]
    shared_ranges: list[TextRange]


def escape_text(text: str, source: SourceFile, offset: int) -> str:
    """Return the numeral `text` as it must be written at `offset` of `source`."""
    if "\\" in text and (
        _has_suffix(source, JSON_SUFFIXES)
        or _contains_offset(_get_yaml_index(source).double_quoted_ranges, offset)
    ):
        return text.replace("\\", "\\\\")
    return text


def is_comma_delimited(source: SourceFile, start: int, end: int) -> bool:
    """Return whether a comma would split the value from `start` to `end`, as in a bare CSV cell."""
    text = source.text
    return "," not in text[start:end] and bool(
        _ITEM_START.search(text, max(0, start - _MAX_PADDING_LENGTH), start)
        or _ITEM_END.match(text, end)
    )


def is_shared_by_alias(source: SourceFile, offset: int) -> bool:
    """Return whether a YAML alias or merge key repeats the text at `offset` of `source`."""
    return _contains_offset(_get_yaml_index(source).shared_ranges, offset)


def _has_suffix(source: SourceFile, suffixes: tuple[str, ...]) -> bool:
    return PurePath(source.file).suffix.lower() in suffixes


def _contains_offset(ranges: list[TextRange], offset: int) -> bool:
    return any(start <= offset <= end for start, end in ranges)


def _get_yaml_index(source: SourceFile) -> _YamlIndex:
    return _index_yaml(source.text) if _has_suffix(source, YAML_SUFFIXES) else _YamlIndex([], [])


@lru_cache(maxsize=1)
def _index_yaml(text: str) -> _YamlIndex:
    documents, find_span = parse_yaml(SourceFile("", text))
    use_counts: Counter[str] = Counter()
    ranges: defaultdict[str, set[TextRange]] = defaultdict(set)
    for value, source_range, is_key in _iter_scalars(documents, (), find_span):
        use_counts[value] += 1
        if source_range:
            start, end = source_range
            ranges[value].add((start + (is_key and text[start] == '"'), end))
    quoted_ranges = [r for group in ranges.values() for r in group if text[r[0] - 1] == '"']
    # A scalar is shared if the expanded data has it more often than the file does.
    shared_texts = (value for value in ranges if use_counts[value] > len(ranges[value]))
    return _YamlIndex(quoted_ranges, [r for value in shared_texts for r in ranges[value]])


def _iter_scalars(
    value: Data, path: DataPath, find_span: SpanLookup
) -> Iterator[tuple[str, TextRange | None, bool]]:
    """Yield each key and string under `value` at `path`, its range, and whether it is a key.

    Only the range of a key includes its quotes. The range is None inside an aliased collection.
    """
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _iter_scalars(item, (*path, index), find_span)
    elif isinstance(value, dict):
        for key, item in value.items():
            span = find_span((*path, key))
            yield key, span.key_range if span else None, True
            yield from _iter_scalars(item, (*path, key), find_span)
    else:
        span = find_span(path)
        yield value, (span.start, span.end) if span else None, False
