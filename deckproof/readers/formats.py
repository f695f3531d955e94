"""Load a source file and dispatch it to the reader for its suffix.

The readers are imported lazily, because a deck uses few of them.
"""

import os
import re
from pathlib import Path

from deckproof.core import limits
from deckproof.core.diagnostics import DiagnosticError, FieldSpan, InputError, Location
from deckproof.core.text import TextError, decode_text
from deckproof.readers.columns import ColumnSelection
from deckproof.readers.source import (
    ParsedFile,
    Record,
    SourceFile,
    make_card_count_error,
    make_empty_record,
)
lazy from deckproof.readers import markdown, yaml_parser
lazy from deckproof.readers.structured import json_parser, reader
lazy from deckproof.readers.tabular import anki_export, delimited, workbook

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
YAML_SUFFIXES = (".yaml", ".yml")
MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
PACKAGE_SUFFIXES = (".apkg", ".colpkg")
EXCLUDE_HINT = "or start its name with _ to exclude it"
_SUPPORTED = JSON_SUFFIXES + YAML_SUFFIXES + MARKDOWN_SUFFIXES + TABLE_SUFFIXES + WORKBOOK_SUFFIXES
# Files with these suffixes probably contain cards, so they are reported instead of skipped.
_UNSUPPORTED = (".xls", ".ods", ".numbers", ".docx", ".toml", *PACKAGE_SUFFIXES)
_OPENING_FENCE = re.compile(r"\s*```\w* *\n")
_MARKDOWN_MARKER = re.compile(
    r"^[^\w\n]*+(?:Q\d*:|C:|Question ?:|Front:|(?:exercise|problem|question) +\d)|^#flashcards",
    re.I | re.M,
)


def is_card_file_candidate(path: Path) -> bool:
    """Return whether the name of `path` suggests a file of cards, in a supported format or not."""
    has_known_suffix = path.suffix.lower() in _SUPPORTED + _UNSUPPORTED
    return has_known_suffix and not path.name.endswith(".schema.json")


def load_source(path: Path) -> SourceFile:
    """Return the decoded file at `path`, or an empty source with a diagnostic if that fails."""
    source = SourceFile(path.as_posix())
    try:
        source.text = decode_text(_read_bytes(path))
    except InputError as error:
        _report_file_error(source, error)
        source.has_read_error = True
    return source


def report_directory(path: Path, *, is_root: bool) -> SourceFile:
    """Return an empty source with the error for the directory `path`, which was not traversed.

    `is_root` is true for the deck's source directory, which is followed even if it is a link.
    """
    message, hint = f"cannot list the directory `{path.name}`", "check its read permission"
    if path.is_symlink() and not is_root:
        message, hint = f"the symbolic link `{path.name}` is not followed", "move its target here"
    source = SourceFile(path.as_posix())
    _report_file_error(source, InputError("unreadable", message, f"{hint}, {EXCLUDE_HINT}"))
    return source


def parse_file(
    path: Path, selected_columns: ColumnSelection, require_columns: bool
) -> tuple[SourceFile, ParsedFile]:
    """Return the source at `path` and its records; errors go in the source's diagnostics.

    With `require_columns`, a file that lacks the `selected_columns` is an error.
    """
    suffix, source = path.suffix.lower(), SourceFile(path.as_posix())
    if suffix not in _SUPPORTED and os.path.lexists(path):
        kind = f"a {suffix} file" if suffix else "a file without an extension"
        message = f"cards cannot be read from {kind}"
        hint = f"save it as .csv, .xlsx, .json, .yaml, .md or .txt; {EXCLUDE_HINT}"
        _report_file_error(source, InputError("unknown-format", message, hint))
        return source, ParsedFile(make_empty_record(source), [], is_implicit=True)
    if suffix not in WORKBOOK_SUFFIXES or not os.path.lexists(path):
        source = load_source(path)
    if source.has_read_error:
        return source, ParsedFile(make_empty_record(source), [])
    original_text = source.text
    if suffix not in MARKDOWN_SUFFIXES:
        source.text = _mask_code_fence(original_text)
    try:
        parsed = _dispatch_reader(source, suffix, selected_columns)
        if require_columns and parsed.cards:
            selected_columns.validate_columns(parsed.column_names)
        if len(parsed.cards) > limits.MAX_CARD_COUNT:
            raise make_card_count_error(
                parsed.cards[limits.MAX_CARD_COUNT].resolve_span(FieldSpan())
            )
    except (InputError, DiagnosticError) as error:
        _report_file_error(source, error)
        parsed = ParsedFile(make_empty_record(source), [])
    source.text = original_text  # `fix` compares this with the file on disk
    return source, parsed


def _read_bytes(path: Path) -> bytes:
    """Return the content of `path`. Raise `InputError` if it is unreadable or over a limit."""
    if not os.path.lexists(path):
        raise InputError("unreadable", f"no such file or directory: {path}", "check the path")
    if not path.is_file():
        raise InputError("unreadable", f"`{path.name}` is not a regular file", "fix or remove it")
    hint = "split it into several files"
    try:
        if path.stat().st_size > limits.MAX_SOURCE_BYTES:
            raise limits.make_size_error(f"`{path.name}`", limits.MAX_SOURCE_BYTES, hint)
        content = path.read_bytes()
    except OSError as error:
        message = f"cannot read `{path.name}`: {error.strerror}"
        raise InputError("unreadable", message, f"check read permission on {path}") from error
    if content.count(b"\n") > limits.MAX_SOURCE_LINES:
        message = f"`{path.name}` exceeds the limit of {limits.MAX_SOURCE_LINES:,} lines"
        raise InputError("limit", message, hint)
    return content


def _mask_code_fence(text: str) -> str:
    """Replace a code fence around `text`, as pasted from a chat, with spaces to keep offsets."""
    opener = _OPENING_FENCE.match(text)
    if not opener or not (body := text[opener.end() :].rstrip()).endswith("\n```"):
        return text
    closer_start = opener.end() + len(body) - 3
    return re.sub(r"\S", " ", opener[0]) + body[:-3] + text[closer_start:].replace("`", " ")


def _dispatch_reader(source: SourceFile, suffix: str, selection: ColumnSelection) -> ParsedFile:
    if suffix in JSON_SUFFIXES + YAML_SUFFIXES:
        parse = json_parser.parse_json if suffix in JSON_SUFFIXES else yaml_parser.parse_yaml
        documents, find_span = parse(source)
        return reader.read_documents(documents, Record(source, {}, find_span), selection)
    if suffix in WORKBOOK_SUFFIXES:
        return workbook.read_workbook(source, selection)
    if suffix in TABLE_SUFFIXES and anki_export.is_anki_export(source.text):
        return anki_export.read_anki_export(source, selection)
    if suffix in MARKDOWN_SUFFIXES or (suffix == ".txt" and _is_markdown(source.text)):
        return markdown.read_markdown(source, selection)
    return delimited.read_table(source, selection)


def _is_markdown(text: str) -> bool:
    """Return whether `text` has card markers and does not consist mostly of tab-separated rows."""
    lines = [line for line in text[:10_000].split("\n") if line.strip()]
    row_count = sum("\t" in re.sub(r"^\w{1,8}:\t", "", line.strip()) for line in lines)
    return 2 * row_count <= len(lines) and bool(_MARKDOWN_MARKER.search(text))


def _report_file_error(source: SourceFile, error: InputError | DiagnosticError) -> None:
    """Report `error` at its line if it has one, and otherwise at the start of `source`."""
    if isinstance(error, DiagnosticError):
        source.diagnostics.append(error.diagnostic)
        return
    location = Location(source.file)
    if isinstance(error, TextError):
        line = "".join(source.text.split("\n", error.line)[error.line - 1 : error.line])
        end_column, excerpt = (len(line) + 1, line[:400]) if line else (error.column, None)
        location = Location(source.file, error.line, error.column, error.line, end_column, excerpt)
    source.diagnostics.append(error.to_diagnostic(location))
