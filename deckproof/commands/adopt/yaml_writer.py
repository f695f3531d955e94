"""Writes YAML that is easy to edit and round-trips every string exactly.

PyYAML's emitter folds long lines, and double-quotes HTML, which doubles its backslashes.
"""

import re
from collections.abc import Iterable

_PLAIN_SCALAR = re.compile(r"[\w(\\$<](?:(?!: | #)[^\n\t])*(?<![ :])")
_PLAIN_LIST_ITEM = re.compile(r"\w[\w:.-]*(?<!:)")
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_YAML_KEYWORD = re.compile(r"(?i:true|false|null|yes|no|on|off)|<<")


def format_mapping(entries: Iterable[tuple[str, str | int]], indent: int = 0) -> str:
    """Return the key-value `entries` as a block mapping, indented by `indent` spaces."""
    return "".join(format_entry(key, value, indent) for key, value in entries)


def format_entry(key: str, value: str | int, indent: int = 0) -> str:
    """Return `key: value`, indented by `indent` spaces and ending in a newline."""
    prefix = f"{' ' * indent}{format_scalar(key)}: "
    if not isinstance(value, str):
        return f"{prefix}{str(value).lower()}\n"
    lines = value.split("\n")
    # An editor may trim trailing whitespace, so a value that has any is quoted.
    is_trimmed = lines[0] and lines[-1] and all(line == line.rstrip() for line in lines)
    if len(lines) == 1 or not is_trimmed or _NEEDS_ESCAPE.search(value):
        return f"{prefix}{format_scalar(value)}\n"
    body = "".join(f"{' ' * (indent + 2)}{line}\n" if line else "\n" for line in lines)
    indent_indicator = "2" if value[0].isspace() else ""
    return f"{prefix}|{indent_indicator}-\n{body}"


def format_scalar(text: str, *, in_list: bool = False) -> str:
    """Return `text` as a one-line scalar, quoted if necessary. `in_list` is for a flow sequence."""
    if "\n" in text or _NEEDS_ESCAPE.search(text):
        text = text.replace("\\", "\\\\").replace('"', '\\"')
        # Use \uXXXX, because \n before a letter would be reported as an unescaped TeX macro.
        text = re.sub(f"\n|\t|{_NEEDS_ESCAPE.pattern}", lambda m: f"\\u{ord(m[0]):04X}", text)
        return f'"{text}"'
    plain_pattern = _PLAIN_LIST_ITEM if in_list else _PLAIN_SCALAR
    if plain_pattern.fullmatch(text) and not _YAML_KEYWORD.fullmatch(text):
        return text
    return "'" + text.replace("'", "''") + "'"
