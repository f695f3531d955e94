"""The output of every reader: records of plain data, mapped to their ranges in a source file."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from deckproof.core import limits
from deckproof.core.codes import Code
from deckproof.core.diagnostics import (
    Diagnostic,
    DiagnosticError,
    FieldSpan,
    InputError,
    Location,
    Severity,
)
from deckproof.core.model import Data
from deckproof.core.options import OptionSchema
from deckproof.core.source_map import SourceMappedText

type DataPath = tuple[str | int, ...]
type TextRange = tuple[int, int]
type SpanLookup = Callable[[DataPath], SourceSpan | None]

# Excerpts are bounded, because a minified file is one line of megabytes with many locations.
EXCERPT_CHARS_BEFORE, EXCERPT_CHARS_AFTER = 200, 600
CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ud800-\udfff\ufffe\uffff]")
# The default of `str.strip` would also remove the control characters U+001C to U+001F.
_OUTER_WHITESPACE = " \t\n\xa0\u3000\ufeff"


class SourceSpan(NamedTuple):
    """The offsets of a value in its source file, and the range of its key if it has one."""

    start: int
    end: int
    key_range: TextRange | None = None
    # Decodes the escapes in the text from `start` to `end`, giving the value up to whitespace.
    decode: Callable[[SourceMappedText], SourceMappedText] | None = None

    @classmethod
    def from_mapped_text(cls, value: SourceMappedText) -> SourceSpan:
        """Return the span that covers `value` and decodes to it."""
        return cls(*value.get_source_range(0, len(value.text)), decode=lambda _: value)


@dataclass
class SourceFile:
    """A file's name and decoded text, with the diagnostics reported for it."""

    file: str
    text: str = ""
    diagnostics: list[Diagnostic] = field(default_factory=list)
    # An error prevented part of the file from being parsed, so it may contain undetected cards.
    has_read_error: bool = False

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text)), len(self.text) + 1]

    def get_line_number(self, offset: int) -> int:
        """Return the 1-based number of the line that contains `offset`."""
        return bisect_right(self._line_starts, min(offset, len(self.text)))

    def get_location(self, start: int, end: int) -> Location:
        """Return the lines, columns and excerpt for the offsets `start` and `end`."""
        line, end_line = self.get_line_number(start), self.get_line_number(end)
        line_start = self._line_starts[line - 1]
        excerpt_start = max(line_start, start - EXCERPT_CHARS_BEFORE)
        excerpt_end = min(self._line_starts[end_line] - 1, start + EXCERPT_CHARS_AFTER)
        excerpt = self.text[excerpt_start:excerpt_end]
        column, excerpt_column = start - line_start + 1, excerpt_start - line_start + 1
        end_column = end - self._line_starts[end_line - 1] + 1
        return Location(self.file, line, column, end_line, end_column, excerpt, excerpt_column)

    def add_diagnostic(
        self, severity: Severity, code: Code, text_range: TextRange, message: str, hint: str
    ) -> None:
        """Append a diagnostic at `text_range`."""
        location = self.get_location(*text_range)
        self.diagnostics.append(Diagnostic(severity, code, location, message, hint))

    def report_error(self, text_range: TextRange, error: InputError) -> None:
        """Append `error` as a diagnostic at `text_range`."""
        self.diagnostics.append(error.to_diagnostic(self.get_location(*text_range)))

    def report_duplicate_key(self, key: str, text_range: TextRange, first_offset: int) -> None:
        """Report `key` at `text_range` as a duplicate of the one at `first_offset`."""
        hint = f"it is also on line {self.get_line_number(first_offset)}; remove one of them"
        self.add_diagnostic("error", "duplicate-key", text_range, f"duplicate key `{key}`", hint)

    def map_value(self, span: SourceSpan, value: str) -> SourceMappedText:
        """Return `value`, which was parsed from `span`, mapped to its offsets in this file."""
        raw = SourceMappedText(self.text[span.start : span.end], span.start)
        decoded = span.decode(raw) if span.decode else raw
        return decoded.normalize_unicode().align_whitespace(value)


@dataclass(slots=True)
class Record:
    """The keys and values of a card or a file header, before validation. Implements `Origin`."""

    source: SourceFile
    data: dict[str, Data]
    find_span: SpanLookup
    # The path of this record in `find_span`.
    path_prefix: DataPath = ()
    # Canonical key name → its spelling in the source.
    key_spellings: dict[str, str] | None = None
    # `CardContent` attributes that only a reader can set, such as `html` or `reminder`.
    content_overrides: dict[str, Any] | None = None
    # Canonical key name → the YAML parsed from that key's text, as in a spreadsheet cell.
    cell_records: dict[str, Record] | None = None
    # The file's custom key names: spelling → canonical name, or "" for a key to ignore.
    field_mapping: Mapping[str, str] | None = None
    # The `tags` and `reverse` values of the enclosing groups.
    inherited_values: Mapping[str, Any] | None = None
    # The keys whose value the reader rejected, and reported.
    invalid_keys: tuple[str, ...] = ()
    # The diagnostic to report if this record was read under a guess that no earlier build confirms.
    assumption: Diagnostic | None = None
    # The last value that was mapped, cached because one field often has many claims.
    _mapped_value: tuple[DataPath, SourceMappedText] | None = None

    @property
    def file(self) -> str:
        """The name of the source file."""
        return self.source.file

    @property
    def is_custom_note(self) -> bool:
        """Whether this is a note of a custom type. `type` alone is common in other files."""
        return "type" in self.data and isinstance(self.data.get("fields"), dict)

    def create_child(self, value: Data, *path: str | int) -> Record:
        """Return the record for `value` at the relative `path`; empty unless it is a mapping."""
        data = value if isinstance(value, dict) else {}
        return Record(self.source, data, self.find_span, (*self.path_prefix, *path))

    def find_spellings(self, schema: OptionSchema, name: str) -> list[str]:
        """Return the keys of `data` that `schema` resolves to the key `name`."""
        return [key for key in self.data if schema.find_key(key) is schema.by_name[name]]

    def resolve_span(self, span: FieldSpan) -> Location:
        """Return the location of `span` in the source file."""
        return self.source.get_location(*self.get_range(span))

    def get_range(self, span: FieldSpan) -> TextRange:
        """Return the offsets of `span` in the source file, or of its nearest enclosing value."""
        full_path = span.path
        if full_path and self.key_spellings:
            full_path = (self.key_spellings.get(str(full_path[0]), full_path[0]), *full_path[1:])
        path = full_path
        while (source_span := self.find_span(self.path_prefix + path)) is None:
            if not path:
                return 0, 0
            path = path[:-1]
        if path == full_path and span.is_key and source_span.key_range:
            return source_span.key_range
        if not isinstance(value := self._get_value(path), str):
            return source_span.start, source_span.end
        if self._mapped_value is None or self._mapped_value[0] != path:
            self._mapped_value = path, self.source.map_value(source_span, normalize_text(value))
        mapped = self._mapped_value[1]
        start, end = 0, len(mapped.text)
        if path == full_path:
            start, end = span.start, end if span.end is None else span.end
        elif self.cell_records and (cell := self.cell_records.get(str(span.path[0]))):
            start, end = cell.get_range(span._replace(path=span.path[1:]))
        return mapped.get_source_range(start, end)

    def report_finding(self, finding: Diagnostic[FieldSpan], card: str | None = None) -> None:
        """Resolve `finding` and append it to the source file; `card` is the card's id."""
        self.source.diagnostics.append(finding.resolve(self, card))

    def add_diagnostic(
        self, severity: Severity, code: Code, span: FieldSpan, message: str, hint: str
    ) -> None:
        """Append a diagnostic at `span` to the source file."""
        self.report_finding(Diagnostic(severity, code, span, message, hint))

    def _get_value(self, path: DataPath) -> object:
        if self.content_overrides and path and path[0] in self.content_overrides:
            return self.content_overrides[str(path[0])]
        value: Data | None = self.data
        for step in path:
            if isinstance(value, dict):
                value = value.get(str(step))
            elif isinstance(value, list) and isinstance(step, int) and step < len(value):
                value = value[step]
        return value


class ParsedFile(NamedTuple):
    """One parsed file: its header keys, such as `deckName`, and its card records."""

    header: Record
    cards: list[Record]
    # The card ids are the GUIDs of existing Anki notes.
    has_guids: bool = False
    # A description of the format, if it was inferred.
    format_guess: str = ""
    # The file is in a plugin's format, whose deck names are relative to the top deck.
    is_plugin: bool = False
    # The file has no explicit card markers, so in a vault it may be an ordinary note.
    is_implicit: bool = False
    # The file name identifies its one card, and does not name a subdeck.
    is_one_card: bool = False
    # The columns or keys that can be selected as sides; "" for a column without a heading.
    column_names: Sequence[str] = ()
    # Deck name → description, for the decks nested in the file.
    deck_descriptions: Mapping[str, str] = frozendict()


def make_empty_record(source: SourceFile) -> Record:
    """Return a record without keys, which resolves every span to the start of `source`."""
    return Record(source, {}, lambda _: None)


def make_card_count_error(location: Location) -> DiagnosticError:
    """Return the error for the card at `location`, which is past `MAX_CARD_COUNT`."""
    return DiagnosticError(limits.make_card_count_error("this card").to_diagnostic(location))


def make_control_character_error(character: str) -> InputError:
    """Return the error for a text that contains the control `character`."""
    message = f"the text contains the control character U+{ord(character):04X}"
    return InputError("control-character", message, "delete it; Anki drops it or fails to import")


def normalize_text(text: str) -> str:
    """Return `text` trimmed, in NFC and with LF line ends, so identity is format-independent."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if " \n" in text:
        text = "\n".join([line.rstrip(" ") for line in text.split("\n")])
    return unicodedata.normalize("NFC", text.strip(_OUTER_WHITESPACE))
