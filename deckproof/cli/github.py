"""Formats diagnostics as GitHub Actions annotations."""

import os
import re
from pathlib import Path

from deckproof.core.diagnostics import Diagnostic

# A location in a workbook ends with the sheet's title, which cannot contain brackets.
_SHEET_SUFFIX = re.compile(r"(?<=\.xls[xm])\[[^\[\]]*\]\Z", re.I)
_CONTROL_CHARACTER = re.compile("[\x00-\x09\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029]")


def format_annotation(diagnostic: Diagnostic) -> str:
    """Return the workflow command that annotates the location of `diagnostic`."""
    level = "notice" if diagnostic.severity == "note" else diagnostic.severity
    span = diagnostic.location
    path = _SHEET_SUFFIX.sub("", span.file)
    file, sheet = _get_repository_path(path), span.file.removeprefix(path)
    properties = f"file={_escape_value(file, ':,')},line={span.line},col={span.column}"
    properties += f",endLine={span.end_line},endColumn={span.end_column},title={diagnostic.code}"
    # GitHub shows only ten annotations per step, and its log omits their locations.
    message = f"{file}{sheet}:{span.line}:{span.column}: {diagnostic.message}"
    message += f"\n{diagnostic.hint}" if diagnostic.hint else ""
    return f"::{level} {properties}::{_escape_value(message)}"


def _get_repository_path(file: str) -> str:
    """Return `file` relative to its git repository or the job's workspace, if it is in one."""
    path = Path(file).resolve()
    roots = [parent for parent in path.parents if (parent / ".git").exists()]
    if workspace := os.environ.get("GITHUB_WORKSPACE"):
        roots.append(Path(workspace).resolve())
    return next((path.relative_to(r).as_posix() for r in roots if path.is_relative_to(r)), file)


def _escape_value(text: str, extra_characters: str = "") -> str:
    # GitHub decodes only its own percent escapes, so other characters get a visible one.
    text = _CONTROL_CHARACTER.sub(lambda match: ascii(match[0])[1:-1], text)
    return re.sub(f"[%\r\n{extra_characters}]", lambda match: f"%{ord(match[0]):02X}", text)
