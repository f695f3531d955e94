"""Parse the YAML or TOML front matter of a Markdown file, and its file-level settings."""

import re
import tomllib
from typing import Any

from deckproof.core.model import Data
from deckproof.readers.markdown.lines import Line
from deckproof.readers.source import DataPath, Record, SourceFile, SourceSpan, make_empty_record
lazy from deckproof.readers import yaml_parser

_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.S | re.M)
_TOML = re.compile(r"(?:\s*#.*\n)*\s*[\w\"-]+ *=")
_YAML = re.compile(r"(?:\s*#.*\n)*\s*(?![QAC]:)[\w$\" -]+:|\s*\Z")


def parse_front_matter(source: SourceFile) -> tuple[Record, int]:
    """Return the front matter of `source`, which may be empty, and the offset of the body."""
    match = _FRONT_MATTER.match(source.text)
    if match and (match[1] == "+++" or _TOML.match(match[2])):
        return _parse_toml(source, *match.span(2)), match.end()
    if match and _YAML.match(match[2]):
        return parse_yaml_keys(source, *match.span(2)), match.end()
    return make_empty_record(source), 0


def parse_yaml_keys(source: SourceFile, start: int, end: int) -> Record:
    """Parse the range `start:end` of `source` as YAML. A non-mapping gives an empty record."""
    documents, find_span = yaml_parser.parse_yaml(source, start, end)
    data = documents[0] if documents else {}
    return Record(source, data if isinstance(data, dict) else {}, find_span, (0,))


def get_tags(header: Record) -> list[str]:
    """Return the Obsidian tags in `header`, which are a list or a delimited string."""
    tags = header.data.get("tags") or header.data.get("tag") or []
    return list(map(str, tags)) if isinstance(tags, list) else re.split(r"[,\s]+", str(tags))


def get_setting(source: SourceFile, name: str) -> str:
    """Return the value of `TARGET DECK` or `FILE TAGS`, after a colon or on the next line."""
    match = re.search(rf"^{name}(?:: *| *\n)(.+)", source.text, re.M)
    return match[1].strip() if match else ""


def remove_setting(lines: list[Line], name: str) -> list[Line]:
    """Return `lines` without those of the setting that `get_setting` finds for `name`."""
    for index, line in enumerate(lines):
        if line.text.startswith(f"{name}:") or line.text.rstrip() == name:
            return lines[:index] + lines[index + (1 if ":" in line.text else 2) :]
    return lines


def _parse_toml(source: SourceFile, start: int, end: int) -> Record:
    def find_span(path: DataPath) -> SourceSpan | None:
        key = re.compile(rf'^[ \t]*"?{re.escape(str(path[0])) if path else ""}.*', re.M)
        match = key.search(source.text, start, end)
        return match and SourceSpan(*match.span())

    try:
        data = _convert_scalars_to_text(tomllib.loads(source.text[start:end], parse_float=str))
    except (ValueError, RecursionError) as error:
        message = f"this front matter is not valid TOML: {error}"
        hint = 'write each line as key = "value"'
        source.add_diagnostic("error", "syntax", (start, end), message, hint)
        return make_empty_record(source)
    assert isinstance(data, dict)
    return Record(source, data, find_span)


def _convert_scalars_to_text(value: Any) -> Data:
    if isinstance(value, dict):
        return {key: _convert_scalars_to_text(item) for key, item in value.items()}
    return list(map(_convert_scalars_to_text, value)) if isinstance(value, list) else str(value)
