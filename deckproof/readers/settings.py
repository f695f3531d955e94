"""Parse the settings file, `deck.yaml`."""

import re
from collections.abc import Iterator
from typing import Any

from deckproof.core.conventions import CONVENTION_CHOICES
from deckproof.core.diagnostics import FieldSpan, InputError
from deckproof.core.file_resolver import FileResolver
from deckproof.core.model import ANSWER_STATUSES, AnswerStatus, Settings
from deckproof.core.text import decode_text
from deckproof.readers.columns import ColumnSelection
from deckproof.readers.keys import FILE_KEYS, SETTINGS_KEYS
from deckproof.readers.normalization import RecordNormalizer
from deckproof.readers.source import Record, SourceFile, make_empty_record
lazy from deckproof.readers import yaml_parser

SETTINGS_FILE_NAMES = ("deck.yaml", "deck.yml")


def parse_settings(
    source: SourceFile, resolver: FileResolver, directory: str
) -> tuple[Record, dict[str, Any], Settings]:
    """Return the record of `source`, its normalized values, and the settings among them.

    `resolver` loads a CSS file, relative to `directory`.
    """
    document, record = yaml_parser.parse_first_document(source)
    if not isinstance(document, dict) or record.find_spellings(FILE_KEYS, "cards"):
        if document:
            message = "this file name is reserved for the deck's settings"
            hint = "use a mapping with keys such as `name`, and move cards to another file"
            source.add_diagnostic("error", "bad-value", (0, len(source.text)), message, hint)
        return make_empty_record(source), {}, Settings()
    values = RecordNormalizer().normalize_record(record, SETTINGS_KEYS)
    definitions = values.get("definitions") or []
    equations: Any = enumerate(definitions)
    if isinstance(definitions, dict):
        equations = ((name, f"{name} = {body}") for name, body in definitions.items())
    settings = Settings(
        css=_load_css(record, values.get("css") or "", resolver, directory),
        macros=_parse_macros(record, values.get("macros") or {}),
        definitions=tuple(equations),
        conventions=tuple(_parse_conventions(record, values.get("conventions") or {})),
        notations=tuple(_load_notations(record, values.get("notation") or [], resolver, directory)),
        min_coverage=_parse_min_coverage(record, values.get("min_coverage") or "0"),
        require_answers=_parse_answer_status(record, values.get("require_answers") or "unproved"),
        has_top_deck=values.get("top_deck") is not False,
    )
    return record, values, settings


def parse_column_selection(record: Record, values: dict[str, Any]) -> ColumnSelection:
    """Return the selection under `columns` in `values`, the normalized values of `record`."""
    names = {side.casefold(): name for side, name in (values.get("columns") or {}).items()}
    if unknown_keys := names.keys() - {"front", "back"}:
        message = f"`columns` takes the keys `front` and `back`, not `{min(unknown_keys)}`"
        hint = "write {front: Spanish, back: English}"
        record.add_diagnostic("error", "bad-value", FieldSpan(("columns",)), message, hint)
    return ColumnSelection(names.get("front", ""), names.get("back", ""))


def _load_css(record: Record, css: str, resolver: FileResolver, directory: str) -> str:
    """Return the rules of the `css` setting, which is either the rules or a file name."""
    try:
        if re.fullmatch(r"[^{}\n]+\.css", css, re.I):
            css = decode_text(resolver.read_file(resolver.resolve_file(css, directory)))
        if re.search(r"</style", css, re.I):
            raise InputError("bad-value", "`css` cannot contain </style", "remove the HTML tags")
    except InputError as error:
        record.report_finding(error.to_diagnostic(FieldSpan(("css",))))
        return ""
    return css


def _load_notations(
    record: Record, names: list[str], resolver: FileResolver, directory: str
) -> Iterator[tuple[str, bytes]]:
    """Yield each of `names`, with its content if it names a file."""
    for index, name in enumerate(names):
        content = b""
        try:
            if name.endswith(".toml"):
                content = resolver.read_file(resolver.resolve_file(name, directory))
        except InputError as error:
            record.report_finding(error.to_diagnostic(FieldSpan(("notation", index))))
        else:
            yield name, content


def _parse_macros(record: Record, bodies: dict[str, str]) -> dict[str, str]:
    macros = {}
    for name, body in bodies.items():
        if re.fullmatch(r"\\?[A-Za-z]+", name):
            macros[name.removeprefix("\\")] = body
        else:
            span, hint = FieldSpan.from_key("macros", name), r"use letters only: `R: \mathbb{R}`"
            record.add_diagnostic("error", "bad-value", span, f"invalid macro name `{name}`", hint)
    return macros


def _parse_conventions(record: Record, choices: dict[str, str]) -> Iterator[tuple[str, str]]:
    for key, text in choices.items():
        name, choice = key.casefold(), text.casefold()
        if name not in CONVENTION_CHOICES:
            message, allowed = f"unknown convention `{key}`", (*CONVENTION_CHOICES,)
            span = FieldSpan.from_key("conventions", key)
        elif choice not in (allowed := CONVENTION_CHOICES[name]):
            message, span = f"invalid `{key}` convention `{text}`", FieldSpan(("conventions", key))
        else:
            yield name, choice
            continue
        record.add_diagnostic(
            "error", "bad-value", span, message, f"use one of {', '.join(allowed)}"
        )


def _parse_answer_status(record: Record, text: str) -> AnswerStatus:
    for status in ANSWER_STATUSES:
        if status == text.casefold():
            return status
    message, hint = f"invalid `require_answers` value `{text}`", "use consistent or proved"
    record.add_diagnostic("error", "bad-value", FieldSpan(("require_answers",)), message, hint)
    return "unproved"


def _parse_min_coverage(record: Record, text: str) -> float:
    """Return `text` (`90%`, `90` or `0.9`) as a fraction; report it and return 0 if invalid."""
    if match := re.fullmatch(r"(\d*[.,]?\d+) ?(%?)", text):
        number = float(match[1].replace(",", "."))
        if number <= 100:
            return number / 100 if match[2] or number > 1 else number
    message, hint = f"invalid `min_coverage` value `{text}`", "write it as 90% or 0.9"
    record.add_diagnostic("error", "bad-value", FieldSpan(("min_coverage",)), message, hint)
    return 0.0
