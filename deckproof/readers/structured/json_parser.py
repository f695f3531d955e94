"""Parse JSON and JSON Lines into plain data. Source spans are computed on demand."""

import json
import re
from collections.abc import Iterator
from typing import Any

from deckproof.core import limits
from deckproof.core.model import Data
from deckproof.core.source_map import SourceMappedText
from deckproof.readers import backslashes
from deckproof.readers.backslashes import restore_backslashes
from deckproof.readers.source import (
    DataPath,
    SourceFile,
    SourceSpan,
    SpanLookup,
    make_card_count_error,
)

_MAX_DIAGNOSTIC_COUNT = 100
_ESCAPE = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.", re.S)
# Distinguishes a file of cards from a configuration file such as tsconfig.json.
_CARD_SYNTAX = re.compile(r'\A\s*\[|\[\s*\{|"(?:front|question|term|cards)"', re.I)
_SEPARATORS = re.compile(r"[\s,:]*")
_decode_value = json.JSONDecoder(strict=False, parse_int=str).raw_decode


def parse_json(source: SourceFile) -> tuple[list[Data], SpanLookup]:
    """Return the top-level values of `source`, and a lookup whose paths start with their index."""
    suspects = backslashes.find_suspect_strings(source.text)
    text = backslashes.replace_single_backslashes(source, source.text, suspects)
    decoder = _DataDecoder(has_placeholders=backslashes.PLACEHOLDER in text)
    values: list[Data] = []
    spans: list[SourceSpan] = []
    offset = len(text) - len(text.lstrip())
    while offset < len(text):
        # One of the values may be a header.
        if len(values) > limits.MAX_CARD_COUNT:
            raise make_card_count_error(source.get_location(offset, offset + 1))
        try:
            value, end = decoder.raw_decode(text, offset)
            values.append(decoder.to_data(value))
            spans.append(SourceSpan(offset, end))
        except json.JSONDecodeError as error:
            _report_syntax_error(source, error)
            source.has_read_error = bool(_CARD_SYNTAX.search(text))
            # Parsing can resume on the next line only in JSON Lines.
            end = text.find("\n{", offset) if text.startswith('{"', offset) else -1
            can_resume = end >= 0 and text.find("\n", offset) >= end - 1
            if not can_resume or len(source.diagnostics) > _MAX_DIAGNOSTIC_COUNT:
                break
        except RecursionError:
            source.report_error((offset, offset + 1), limits.make_nesting_error())
            source.has_read_error = True
            break
        offset = _skip_separators(text, end)
    index = _SpanIndex(text, spans)
    if decoder.has_duplicate_keys:
        for span in spans:
            index.report_duplicate_keys(source, span)
    return values, index.find_span


def _skip_separators(text: str, offset: int) -> int:
    match = _SEPARATORS.match(text, offset)
    return match.end() if match else offset


def _report_syntax_error(source: SourceFile, error: json.JSONDecodeError) -> None:
    offset, reason = error.pos, error.msg.removesuffix(" starting at").removesuffix(" at").lower()
    before, after = error.doc[:offset].rstrip(), error.doc[offset : offset + 2]
    if after.startswith(("}", "]")) and before.endswith(","):
        offset, reason, hint = len(before) - 1, "trailing comma", "remove the comma"
    elif after.startswith(("//", "/*", "#")):
        reason, hint = "comments are not allowed", "remove the comment, or write the deck in YAML"
    elif after.startswith(("'", "“")):
        hint = 'use straight double quotes: "…"'
    elif after.startswith("`"):
        hint = "remove the ``` lines around the JSON"
    elif not after:
        hint = "the file ends unexpectedly; close each open bracket"
    else:
        hint = r'check just before this for a missing comma or bracket, or a " that must be \"'
    text_range = offset, min(offset + 1, len(error.doc))
    source.add_diagnostic("error", "syntax", text_range, f"invalid JSON: {reason}", hint)


class _DataDecoder(json.JSONDecoder):
    """Decodes JSON with every scalar as its source text, and detects duplicate keys."""

    def __init__(self, has_placeholders: bool) -> None:
        hooks: dict[str, Any] = dict.fromkeys(("parse_float", "parse_int", "parse_constant"), str)
        super().__init__(object_pairs_hook=self.build_mapping, strict=False, **hooks)
        self.has_placeholders, self.has_duplicate_keys = has_placeholders, False

    def build_mapping(self, pairs: list[tuple[str, Any]]) -> dict[str, Data]:
        mapping = dict(pairs)
        self.has_duplicate_keys |= len(mapping) < len(pairs)
        if self.has_placeholders:
            return {restore_backslashes(key): self.to_data(value) for key, value in pairs}
        for key, value in pairs:
            if type(value) is not str:
                mapping[key] = self.to_data(value)
        return mapping

    def to_data(self, value: Any) -> Data:
        if isinstance(value, dict):
            return value  # `build_mapping` has converted it
        if isinstance(value, list):
            return [self.to_data(item) for item in value]
        if isinstance(value, str):
            return restore_backslashes(value)
        return "" if value is None else json.dumps(value)


class _SpanIndex:
    """Maps data paths to spans, scanning each array or object on first use."""

    def __init__(self, text: str, top_level_spans: list[SourceSpan]) -> None:
        self.text = text
        # Keyed by the offset of the parent; -1 is the whole file.
        self.children: dict[int, dict[str | int, SourceSpan]] = {}
        self.children[-1] = dict(enumerate(top_level_spans))

    def find_span(self, path: DataPath) -> SourceSpan | None:
        span = SourceSpan(-1, 0)
        for step in path:
            if span.start not in self.children:
                self.children[span.start] = dict(self._iter_members(span))
            if step not in self.children[span.start]:
                return None
            span = self.children[span.start][step]
        return span

    def _iter_members(self, parent: SourceSpan) -> Iterator[tuple[str | int, SourceSpan]]:
        text = self.text
        if parent.decode or text[parent.start] not in "[{":
            return
        offset, index = _skip_separators(text, parent.start + 1), 0
        while offset < parent.end - 1:
            key: str | int = index
            key_range = None
            if text[parent.start] == "{":
                name, end = _decode_value(text, offset)
                key, key_range = restore_backslashes(name), (offset, end)
                offset = _skip_separators(text, end)
            end = _decode_value(text, offset)[1]
            if text[offset] == '"':
                yield key, SourceSpan(offset + 1, end - 1, key_range, self._decode_string)
            else:
                yield key, SourceSpan(offset, end, key_range)
            offset, index = _skip_separators(text, end), index + 1

    def _decode_string(self, raw: SourceMappedText) -> SourceMappedText:
        masked = raw._replace(text=self.text[raw.start : raw.start + len(raw.text)])
        return backslashes.decode_escapes(masked, _ESCAPE, lambda text: _decode_value(text)[0])

    def report_duplicate_keys(self, source: SourceFile, root: SourceSpan) -> None:
        pending = [root]
        while pending:
            first_spans: dict[str | int, SourceSpan] = {}
            for key, span in self._iter_members(pending.pop()):
                if (first := first_spans.setdefault(key, span)) is not span:
                    source.report_duplicate_key(str(key), span.key_range or span[:2], first.start)
                pending.append(span)
