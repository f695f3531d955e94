"""Reader for Anki's "Notes in Plain Text" export: `#key:value` lines, then one note per row."""

import re
from functools import partial

from deckproof.core.diagnostics import FieldSpan, InputError, Severity
from deckproof.core.source_map import SourceMappedText
from deckproof.core.text import rank_separators
from deckproof.markup.cloze import OPENER
from deckproof.readers import stock_note_types
from deckproof.readers.columns import (
    SIDES,
    ColumnSelection,
    assign_columns,
    find_stock_side_indices,
    get_key_name,
)
from deckproof.readers.source import (
    DataPath,
    ParsedFile,
    Record,
    SourceFile,
    SourceSpan,
    SpanLookup,
    TextRange,
    make_empty_record,
)
from deckproof.readers.tabular.plain_fields import escape_plain_fields
from deckproof.readers.tabular.rows import create_record, read_rows

_SETTING = re.compile(
    r"\s*#(separator|html|tags|columns|notetype|deck|if matches|match scope"
    r"|(?:notetype|deck|tags|guid) column) *:(.*)\n?",
    re.I,
)
# The leading `#` lines. Those that are not a `_SETTING` are comments or irrelevant to cards.
_PREAMBLE = re.compile(r"(?:\s*+#.*)+\n?")
_SEPARATORS = frozendict(comma=",", semicolon=";", tab="\t", space=" ", pipe="|", colon=":")
# The record key for the column that each `#NAME column:` setting selects.
_METADATA_KEYS = frozendict(guid="id", notetype="#notetype", deck="deck", tags="tags")
_FIELD_KEYS = (*SIDES, "extra")
_HTML = re.compile(r"</[a-z]+>|<(?:br|img)\b|&(?:nbsp|lt|gt|amp);", re.I)


def is_anki_export(text: str) -> bool:
    """Return whether the leading `#` lines of `text` contain an Anki export setting."""
    return bool(_parse_preamble(text)[0])


def read_anki_export(source: SourceFile, selection: ColumnSelection) -> ParsedFile:
    """Parse `source` as an Anki text export, with the sides in `selection`."""
    text = source.text
    settings, start = _parse_preamble(text)
    separator = _parse_separator(settings.get("separator", ""), text[start:])
    # A spreadsheet pads the setting lines with separators.
    settings = {key: value.rstrip(separator + " ").lstrip(" ") for key, value in settings.items()}
    rows = read_rows(source, separator, start)
    comments = [line.span() for line in re.finditer("#.*", text[:start])]
    comments += ((row.start, row.end) for row in rows if text[row.start] == "#")
    _check_comments(source, comments, separator)
    rows = [row for row in rows if text[row.start] != "#"]
    width = max((len(row.cells) for row in rows), default=0)
    if width == 1 and "{{c" not in text:
        message = f"no row contains the separator {separator!r}"
        raise InputError("syntax", message, "set #separator to the separator that the rows use")
    headings = [heading.strip() for heading in settings.get("columns", "").split(separator)]
    headings = (headings + [""] * width)[:width]
    names = _assign_column_names(settings, headings, selection)
    # Without the setting, the fields are Markdown unless the file contains HTML.
    is_html = settings["html"].lower() == "true" if "html" in settings else bool(_HTML.search(text))
    is_plain = "html" in settings and not is_html
    field_names = [name for name in names if name in _FIELD_KEYS or name[1:].isdecimal()]

    records = [create_record(source, row, names) for row in rows]
    seen_note_types = {""}
    for record in records:
        note_type = str(record.data.pop("#notetype", "") or settings.get("notetype", ""))
        _check_note_type(record, note_type, is_first_use=note_type not in seen_note_types)
        seen_note_types.add(note_type)
        is_escaped = is_plain and escape_plain_fields(record, field_names)
        _convert_fields(record, note_type)
        record.data["deck"] = record.data.get("deck") or settings.get("deck", "")
        record.content_overrides = {"html": is_html or is_escaped}

    header = make_empty_record(source)
    header.data["tags"] = [*settings.get("tags", "").split()]
    top_decks = {str(record.data["deck"]).split("::")[0] for record in records}
    if len(top_decks) == 1:
        header.data["deckName"] = top_decks.pop()
    has_guids = "id" in names and "guid column" in settings
    return ParsedFile(header, records, has_guids=has_guids, column_names=headings)


def _parse_preamble(text: str) -> tuple[dict[str, str], int]:
    """Return the settings at the start of `text`, and the offset at which the rows begin."""
    end = preamble.end() if (preamble := _PREAMBLE.match(text)) else 0
    matches = map(_SETTING.match, text[:end].split("\n"))
    return {match[1].lower(): match[2] for match in matches if match}, end


def _check_comments(source: SourceFile, comments: list[TextRange], separator: str) -> None:
    """Warn of `comments` that may be notes, such as `#define⇥a macro`. Anki skips them too."""
    for start, end in comments:
        text = source.text[start:end]
        cell, _, rest = text.partition(separator)
        if not re.match("#+ ", cell) and rest.strip(f"{separator} ") and not _SETTING.match(text):
            message = "this row starts with #, so it is ignored as a comment"
            hint = 'for a note, put the first cell in "quotes"; for a comment, add a space after #'
            source.add_diagnostic("warning", "stray-text", (start, end), message, hint)


def _parse_separator(setting: str, body: str) -> str:
    """Return the separator that `setting` names or contains; if it is empty, detect from `body`."""
    if not setting:
        return rank_separators(body)[0][0]
    if not (name := re.match(r" *([A-Za-z]+)", setting)):
        return (setting.strip(" ") or " ")[0]
    if name[1].lower() not in _SEPARATORS:
        hint = f"use one of {', '.join(_SEPARATORS)}"
        raise InputError("syntax", f"unknown #separator `{name[1]}`", hint)
    return _SEPARATORS[name[1].lower()]


def _assign_column_names(
    settings: dict[str, str], headings: list[str], selection: ColumnSelection
) -> list[str]:
    """Return the record key of each column; `#INDEX` for a field that has no card key."""
    keys = {}
    for name, key in _METADATA_KEYS.items():
        number = settings.get(f"{name} column", "")
        if number.isdecimal() and len(number) < 9 and 0 < int(number) <= len(headings):
            keys[int(number) - 1] = key
    keys |= {index: side for side, index in selection.find_indices(headings).items()}
    candidates = dict(enumerate(map(get_key_name, headings)))
    candidates |= {index: side for side, index in find_stock_side_indices(headings).items()}
    fixed_indices = {key: index for index, key in keys.items()}
    indices = assign_columns(candidates, fixed_indices, _FIELD_KEYS)
    keys = {index: key for key, index in indices.items()}
    return [keys.get(index, f"#{index}") for index in candidates]


def _check_note_type(record: Record, note_type: str, *, is_first_use: bool) -> None:
    """Report `record` if its cards depend on templates, which the export does not contain."""
    fields = {key: text for key, text in record.data.items() if key not in _METADATA_KEYS.values()}
    front = str(fields.pop("front", ""))
    is_cloze, source = "{{c" in front, record.source
    has_other_cloze = OPENER.search(" ".join(map(str, fields.values())))
    hint = "export the deck as a package, and run `deckproof adopt` on the package"
    if "image-occlusion:" in front or (has_other_cloze and not is_cloze):
        message = "this note's cards depend on its note type's templates, which the export omits"
        source.add_diagnostic("error", "misread", record.get_range(FieldSpan()), message, hint)
    elif is_first_use and not is_cloze and not stock_note_types.get_stock_kind(note_type):
        severity: Severity = "warning"
        message = f"each `{note_type}` note is read as one card, but its type may generate more"
        if stock_note_types.is_reversed(note_type):
            severity, message = "note", f"`{note_type}` is read as a reversed type, from its name"
        source.add_diagnostic(severity, "misread", record.get_range(FieldSpan()), message, hint)


def _convert_fields(record: Record, note_type: str) -> None:
    """Set `reverse` from `note_type`, join the additional fields into `extra`, and split `tags`."""
    data = record.data
    if stock_note_types.is_optionally_reversed(note_type):
        data["reverse"] = "true" if data.pop("extra", "") else ""
    elif stock_note_types.is_reversed(note_type):
        data["reverse"] = "true"
    names = ["extra", *(name for name in data if name.startswith("#"))]
    extra_fields = {name: text for name in names if (text := str(data.pop(name, ""))).strip()}
    data["extra"] = "<br>".join(extra_fields.values())
    if extra_fields.keys() - {"extra"}:
        record.find_span = partial(_find_span, record.source, record.find_span, extra_fields)
    data["tags"] = [*str(data.get("tags", "")).split()]


def _find_span(
    source: SourceFile, find_cell: SpanLookup, extra_fields: dict[str, str], path: DataPath
) -> SourceSpan | None:
    """Return the span of `path` in a record whose `extra` joins the cells of `extra_fields`."""
    if path != ("extra",):
        return find_cell(path)
    parts: list[SourceMappedText] = []
    for name, text in extra_fields.items():
        if span := find_cell((name,)):
            parts.append(source.map_value(span, text))
            parts.append(SourceMappedText.from_replacement("<br>", span.end, span.end))
    return SourceSpan.from_mapped_text(SourceMappedText.join(parts[:-1]))
