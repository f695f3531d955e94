"""Resolve a record's keys to their canonical names, and coerce each value to its key's type."""

import re
import reprlib
from typing import Any

from deckproof.core import limits
from deckproof.core.diagnostics import FieldSpan, InputError
from deckproof.core.model import Data
from deckproof.core.options import OptionKey, OptionSchema, parse_flag
from deckproof.readers.columns import get_key_name
from deckproof.readers.source import (
    CONTROL_CHARACTER,
    DataPath,
    Record,
    SourceFile,
    make_control_character_error,
    normalize_text,
)
lazy from deckproof.readers import yaml_parser


class RecordNormalizer:
    """Normalizes the records of one file, with one warning per unknown key for the whole file."""

    def __init__(self) -> None:
        self._suggestions: dict[str, OptionKey | None] = {}
        self._warned_keys: set[str] = set()

    def normalize_record(self, record: Record, schema: OptionSchema) -> dict[str, Any]:
        """Return the values of `record` under their canonical names in `schema`.

        An empty value is omitted. An invalid value is reported and becomes None.
        """
        values: dict[str, Any] = dict.fromkeys(record.invalid_keys)
        other_spellings = []
        for spelling, value in record.data.items():
            key = schema.by_name.get(spelling)
            if record.field_mapping and spelling in record.field_mapping:
                if name := record.field_mapping[spelling]:
                    _store_value(record, schema.by_name[name], spelling, values)
            elif key is None:
                other_spellings.append(spelling)
            elif key.value_type == "text" and type(value) is str and _is_normalized(value):
                values[spelling] = value
            else:
                _store_value(record, key, spelling, values)
        # One-letter aliases go last: next to `Answer`, a column named `A` is an option.
        for spelling in sorted(other_spellings, key=lambda spelling: len(spelling) == 1):
            key = schema.find_key(spelling)
            if key and key.name not in values:
                _store_value(record, key, spelling, values)
            elif key and spelling.casefold() == key.name.casefold():
                span, message = FieldSpan.from_key(spelling), f"duplicate key `{key.name}`"
                record.add_diagnostic("error", "duplicate-key", span, message, "remove one of them")
            elif not schema.is_ignored(spelling):
                self._report_unknown_key(record, schema, spelling, values)
        return values

    def _report_unknown_key(
        self, record: Record, schema: OptionSchema, spelling: str, values: dict[str, Any]
    ) -> None:
        if spelling not in self._suggestions:
            self._suggestions[spelling] = schema.suggest_key(spelling)
        key, span = self._suggestions[spelling], FieldSpan.from_key(spelling)
        # In a file with custom key names, a name that resembles a known key is not a typo.
        if key and not record.field_mapping and key not in map(schema.find_key, record.data):
            message, hint = f"unknown key `{spelling}`", schema.format_hint(spelling)
            record.add_diagnostic("error", "unknown-key", span, message, hint)
            # Continue with the suggested key, so that one typo causes one error.
            _store_value(record, key, spelling, values)
        elif spelling not in self._warned_keys and record.data[spelling]:
            self._warned_keys.add(spelling)
            message = f"the key `{spelling}` is ignored throughout this file"
            hint = f"the keys are {', '.join(schema.by_name)}"
            record.add_diagnostic("warning", "unknown-key", span, message, hint)


def report_control_character(
    record: Record, path: DataPath, text: str, pattern: re.Pattern[str] = CONTROL_CHARACTER
) -> None:
    """Report the first match of `pattern` in `text`, the value at `path` in `record`."""
    if match := pattern.search(text):
        error = make_control_character_error(match[0])
        record.report_finding(error.to_diagnostic(FieldSpan(path, *match.span())))


def _store_value(record: Record, key: OptionKey, spelling: str, values: dict[str, Any]) -> None:
    """Set `values[key.name]` to the normalized value under `spelling` in `record`."""
    if spelling != key.name:
        record.key_spellings = {**(record.key_spellings or {}), key.name: spelling}
    value = record.data[spelling]
    try:
        if key.value_type not in ("list", "fields"):
            value = _normalize_value(record, (key.name,), value)
        if isinstance(value, str) and value and _is_embedded_yaml(key, value):
            value = _parse_embedded_yaml(record, key, value)
        if value:
            values[key.name] = _coerce_value(key, value)
    except InputError as error:
        card_id = _get_text(record, "id") or None
        # An excerpt of an oversized value does not show which card it belongs to.
        if error.code == "limit" and (front := _get_text(record, "front")):
            error.message += f', in `{key.name}` of the card "{front[:40]}"'
        record.report_finding(error.to_diagnostic(FieldSpan((key.name,))), card_id)
        values[key.name] = None


def _get_text(record: Record, name: str) -> str:
    """Return the text of the card key `name` in `record`, on one line, or ""."""
    mapping = record.field_mapping or {}
    for key, value in record.data.items():
        if isinstance(value, str) and mapping.get(key, get_key_name(key)) == name:
            return " ".join(CONTROL_CHARACTER.sub(" ", value[:200]).split())
    return ""


def _is_normalized(text: str) -> bool:
    """Return True only if `_normalize_value` would not change `text`: the common, fast path."""
    if not (text.isascii() and 0 < len(text) <= limits.MAX_FIELD_CHARS and " \n" not in text):
        return False
    return text.strip() == text and text.replace("\n", "").isprintable()


def _normalize_value(record: Record, path: DataPath, value: Data) -> Data:
    """Return `value` with every text normalized, and control characters reported and replaced."""
    if isinstance(value, str):
        if len(value) > limits.MAX_FIELD_CHARS:
            limit = limits.MAX_FIELD_CHARS
            message = f"this text has {len(value):,} characters, over the limit of {limit:,}"
            raise InputError("limit", message, "split the text over several cards")
        text = normalize_text(value)
        if text.replace("\n", " ").isprintable():
            return text
        report_control_character(record, path, text)
        return CONTROL_CHARACTER.sub(" ", text)
    if len(path) > limits.MAX_NESTING_DEPTH:
        raise limits.make_nesting_error()
    if isinstance(value, list):
        return [_normalize_value(record, (*path, index), item) for index, item in enumerate(value)]
    items = {key: _normalize_value(record, (*path, key), item) for key, item in value.items()}
    return {CONTROL_CHARACTER.sub(" ", normalize_text(key)): item for key, item in items.items()}


def _coerce_value(key: OptionKey, value: Data) -> object:
    """Return `value` as the type of `key`, or raise `InputError`."""
    if key.value_type == "text" and isinstance(value, str):
        return value
    items = value.values() if isinstance(value, dict) else value
    has_only_text = not isinstance(value, str) and all(isinstance(item, str) for item in items)
    match key.value_type, value:
        case "flag", str() if parse_flag(value) is not None:
            return parse_flag(value)
        case "tags", str():
            return re.split(r"[,;]" if re.search("[,;]", value) else r"\s+", value)
        case "texts" | "equations", str():
            return [value]
        case "tags" | "texts" | "equations", list() if has_only_text:
            return value
        case "mapping" | "equations" | "fields", dict() if has_only_text:
            return value
        case ("givens" | "ranges" | "figure", dict()) | ("figure" | "list", list()):
            return value
    message = f"`{key.name}` must be {key.expected_value}, not {reprlib.repr(value)}"
    hint = "put the text in quotes" if key.value_type == "text" else key.description
    raise InputError("bad-value", message, hint)


def _is_embedded_yaml(key: OptionKey, text: str) -> bool:
    """Return whether `text` encodes a list or a mapping, as a spreadsheet cell must."""
    if key.value_type in ("tags", "texts"):
        return text.startswith("[") and text.endswith("]")
    return key.value_type in ("mapping", "givens", "ranges", "figure")


def _parse_embedded_yaml(record: Record, key: OptionKey, text: str) -> Data:
    document, cell = yaml_parser.parse_first_document(SourceFile("", text))
    if cell.source.diagnostics:
        first = cell.source.diagnostics[0]
        raise InputError(first.code, f"in `{key.name}`: {first.message}", first.hint)
    if document is None:
        return text
    record.cell_records = {**(record.cell_records or {}), key.name: cell}
    return _normalize_value(cell, (), document)
