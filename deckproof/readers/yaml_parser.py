"""Parse YAML into plain data, from parser events so that every scalar keeps its source text."""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from deckproof.core import limits
from deckproof.core.diagnostics import InputError
from deckproof.core.model import Data
from deckproof.core.source_map import SourceMappedText
from deckproof.readers import backslashes
from deckproof.readers.source import (
    DataPath,
    Record,
    SourceFile,
    SourceSpan,
    SpanLookup,
    TextRange,
    make_control_character_error,
)

_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_OPENING_QUOTE = re.compile(r'(?:^|[:\-\[,{?])\s*"', re.M)
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")
_UNINTENDED_COMMENT = re.compile(r" +(#\w.*)")
# An anchor, a tag and comments may precede the text of a scalar.
_NODE_PROPERTIES = re.compile(r"(?:[&!]\S*(?:\s+(?:#.*)?)*)*")
_STANDARD_TAG = re.compile(r"tag:yaml.org,2002:(?:str|int|float|bool|null|timestamp)")
_MISSING_VALUE = re.compile(r"\s*[,}]")
_THOUSANDS_SEPARATOR = re.compile(r"\d,\d{3}(?!\d)")
_ESCAPE = re.compile(r"\\(?:x\w\w|u\w{4}|U\w{8}|\n[ \t]*|.)")
_ESCAPED_QUOTE = re.compile("''")


def parse_yaml(
    source: SourceFile, start: int = 0, end: int | None = None
) -> tuple[list[Data], SpanLookup]:
    """Return the documents in `source.text[start:end]`, and a lookup of their spans.

    A path starts with the index of its document. Errors go in `source.diagnostics`.
    """
    text = source.text[start:end]
    if match := _UNPRINTABLE.search(text):
        text_range = start + match.start(), start + match.end()
        source.report_error(text_range, make_control_character_error(match[0]))
        text = _UNPRINTABLE.sub(" ", text)
    builder = _DocumentBuilder(source, start, text)
    try:
        if _OPENING_QUOTE.search(text) and backslashes.has_suspect_escape(text):
            strings = _find_double_quoted_strings(text)
            builder.text = backslashes.replace_single_backslashes(
                source, text, strings, start, is_yaml=True
            )
        for event in yaml.parse(builder.text, _Loader):
            builder.handle_event(event)
    except yaml.MarkedYAMLError as error:
        offset = start + (error.problem_mark.index if error.problem_mark else 0)
        hint = "indent consistently, and put text with a colon or leading symbol in 'single quotes'"
        if match := re.search("[\t\xa0]", source.get_location(offset, offset).excerpt or ""):
            name = "tab" if match[0] == "\t" else "no-break space"
            hint = f"this line contains a {name}; replace it with plain spaces"
        text_range = offset, min(offset + 1, len(source.text))
        source.add_diagnostic("error", "syntax", text_range, f"invalid YAML: {error.problem}", hint)
        source.has_read_error |= end is None
    except InputError as error:
        source.report_error(builder.event_range, error)
        source.has_read_error |= end is None
    return builder.documents, builder.spans.get


def parse_first_document(source: SourceFile) -> tuple[Data | None, Record]:
    """Return the first document in `source` and its record, which is empty unless a mapping."""
    documents, find_span = parse_yaml(source)
    document = documents[0] if documents else None
    return document, Record(source, document if isinstance(document, dict) else {}, find_span, (0,))


def _find_double_quoted_strings(text: str) -> list[TextRange]:
    without_escapes = re.sub(r'\\(?!")', "x", text.replace("\\\\", "xx"))
    ranges, depth = [], 0
    event: Any
    for event in yaml.parse(without_escapes, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > limits.MAX_NESTING_DEPTH:
            break
        if getattr(event, "style", "") == '"':
            ranges.append((event.start_mark.index, event.end_mark.index))
    return ranges


def _decode_single_quoted(raw: SourceMappedText) -> SourceMappedText:
    return raw.replace_matches(_ESCAPED_QUOTE, lambda _: "'")


@dataclass(slots=True)
class _OpenCollection:
    """A list or mapping whose end event has not been parsed yet."""

    value: list[Data] | dict[str, Data]
    path: DataPath
    start: int
    anchor: str | None
    size_before: int
    pending_key: tuple[str, TextRange] | None = None


@dataclass(slots=True)
class _DocumentBuilder:
    source: SourceFile
    # The offset of `text` in the source. `text` has placeholders for single backslashes.
    base: int
    text: str
    event_range: TextRange = (0, 0)
    documents: list[Data] = field(default_factory=list)
    spans: dict[DataPath, SourceSpan] = field(default_factory=dict)
    stack: list[_OpenCollection] = field(default_factory=list)
    anchors: dict[str, tuple[Data, SourceSpan, int]] = field(default_factory=dict)
    # In characters: the expanded data so far, and the part of it that aliases added.
    size: int = 0
    alias_size: int = 0

    def handle_event(self, event: Any) -> None:
        start, end = self.base + event.start_mark.index, self.base + event.end_mark.index
        self.event_range = start, end
        if isinstance(event, yaml.ScalarEvent):
            text = backslashes.restore_backslashes(event.value)
            self.size += len(text) + 1
            if not event.style:
                self.check_plain_scalar(event, end)
            self.add_value(text, self.get_scalar_span(event), len(text) + 1, event.anchor)
        elif isinstance(event, yaml.CollectionStartEvent):
            if len(self.stack) >= limits.MAX_NESTING_DEPTH:
                raise limits.make_nesting_error()
            empty: Any = {} if isinstance(event, yaml.MappingStartEvent) else []
            path = self.get_next_path()
            self.stack.append(_OpenCollection(empty, path, start, event.anchor, self.size))
            self.size += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            collection = self.stack.pop()
            span, size = SourceSpan(collection.start, end), self.size - collection.size_before
            self.add_value(collection.value, span, size, collection.anchor)
        elif isinstance(event, yaml.AliasEvent):
            self.add_alias(str(event.anchor))

    def get_scalar_span(self, event: Any) -> SourceSpan:
        start, end = event.start_mark.index, event.end_mark.index
        if (event.anchor or event.tag) and (match := _NODE_PROPERTIES.match(self.text, start, end)):
            start = match.end()
        if event.style in ("|", ">"):
            # The first line has the block indicator and an optional comment.
            start = self.text.find("\n", start, end) + 1 or end
        elif event.style:
            decode = self.decode_double_quoted if event.style == '"' else _decode_single_quoted
            return SourceSpan(self.base + start + 1, self.base + end - 1, None, decode)
        return SourceSpan(self.base + start, self.base + end)

    def decode_double_quoted(self, raw: SourceMappedText) -> SourceMappedText:
        start = raw.start - self.base
        masked = raw._replace(text=self.text[start : start + len(raw.text)])
        return backslashes.decode_escapes(masked, _ESCAPE, lambda text: yaml.load(text, _Loader))

    def check_plain_scalar(self, event: Any, end: int) -> None:
        """Report unquoted text that YAML parses as an anchor, separator, tag or comment."""
        message, hint = "", "put the text in 'single quotes'"
        if event.anchor and event.value and f"*{event.anchor}" not in self.text:
            message = f"YAML parses &{event.anchor} as an anchor, not as text"
        elif self.is_split_at_comma(event):
            message = f"in braces or brackets, YAML splits text at the comma before `{event.value}`"
        elif event.tag and not _STANDARD_TAG.fullmatch(event.tag):
            tag = event.tag.replace("tag:yaml.org,2002:", "!!")
            message = f"YAML parses {tag} as a type tag, not as text"
        elif event.value and (comment := _UNINTENDED_COMMENT.match(self.source.text, end)):
            warning = "YAML parses the text from this # on as a comment, and drops it"
            self.source.add_diagnostic("warning", "stray-text", comment.span(1), warning, hint)
        if message:
            self.source.add_diagnostic("error", "syntax", self.event_range, message, hint)

    def is_split_at_comma(self, event: Any) -> bool:
        """Detect `{back: 1,000}`, which has a key `000`, and `[1,000, 2,500]` with four items."""
        if not self.stack or not event.value:
            return False
        parent, start, end = self.stack[-1], event.start_mark.index, event.end_mark.index
        if not self.text.startswith(("{", "["), parent.start - self.base):
            return False
        if isinstance(parent.value, dict):
            follows_comma = self.text[max(0, start - 9) : start].rstrip().endswith(",")
            is_bare_key = not parent.pending_key and bool(_MISSING_VALUE.match(self.text, end))
            return follows_comma and is_bare_key
        if not _THOUSANDS_SEPARATOR.match(self.text, max(0, start - 2)):
            return False
        return ", " in self.text[parent.start - self.base : self.text.find("]", end)][:999]

    def add_alias(self, name: str) -> None:
        if name not in self.anchors:
            hint = "put text that starts with * in 'single quotes'"
            raise InputError("syntax", f"YAML parses *{name} as an alias, which is undefined", hint)
        value, span, size = self.anchors[name]
        self.size += size
        self.alias_size += size
        if self.alias_size > limits.MAX_YAML_ALIAS_CHARS:
            message = f"aliases exceed the limit of {limits.MAX_YAML_ALIAS_CHARS:,} characters"
            raise InputError("limit", message, "use fewer nested aliases")
        self.add_value(value, span, size, None)

    def get_next_path(self) -> DataPath:
        if not self.stack:
            return (len(self.documents),)
        parent = self.stack[-1]
        return (*parent.path, parent.pending_key[0] if parent.pending_key else len(parent.value))

    def add_value(self, value: Data, span: SourceSpan, size: int, anchor: str | None) -> None:
        """Add `value` as the next document, list item, mapping key or mapping value."""
        if anchor:
            self.anchors[anchor] = value, span, size
        path = self.get_next_path()
        parent = self.stack[-1] if self.stack else None
        if parent is None:
            self.documents.append(value)
        elif isinstance(parent.value, list):
            parent.value.append(value)
            if len(parent.value) > limits.MAX_CARD_COUNT:
                self.event_range = span.start, span.end
                raise limits.make_card_count_error("this card")
        elif parent.pending_key is None:
            if not isinstance(value, str):
                hint = "put text that starts with { or [ in 'single quotes'"
                self.event_range = span.start, span.end
                raise InputError("syntax", "YAML parses this as a key, which must be text", hint)
            parent.pending_key = value, (span.start, span.end)
            return
        else:
            (key, key_range), parent.pending_key = parent.pending_key, None
            if key == "<<" and not isinstance(value, str):
                for merged in value if isinstance(value, list) else [value]:
                    if not isinstance(merged, dict):
                        hint = "list aliases of mappings, as in `<<: [*a, *b]`"
                        raise InputError("syntax", "the merge key `<<` takes only mappings", hint)
                    parent.value.update(merged | parent.value)
                return
            if path in self.spans:
                self.source.report_duplicate_key(key, key_range, self.spans[path].start)
            parent.value[key] = value
            span = SourceSpan(span.start, span.end, key_range, span.decode)
        self.spans[path] = span
