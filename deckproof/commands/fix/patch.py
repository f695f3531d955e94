"""Applies fixes to source files, preserving every other byte."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from deckproof.compiler.fixes.plan import SourceEdit, SourceFix
from deckproof.core.diagnostics import InputError
from deckproof.core.files import rewrite_file
from deckproof.core.text import decode_text

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
# `patch` and git end a line only at LF.
_DIFF_LINE = re.compile(r".*\n|.+")
_CONTEXT_LINE_COUNT = 3


class FilePatch(NamedTuple):
    """The edits to one file, keyed by line and column, and the text that they were planned on."""

    file: str
    original_text: str
    edits: dict[tuple[int, int], SourceEdit]


def group_fixes_by_file(fixes: Iterable[SourceFix]) -> list[FilePatch]:
    """Return a patch per file that `fixes` edit. Of two edits at one position, the later wins."""
    patches: dict[str, FilePatch] = {}
    for fix in fixes:
        for edit in fix.edits:
            file = edit.location.file
            patch = patches.setdefault(file, FilePatch(file, fix.source_text, {}))
            patch.edits[edit.location.line, edit.location.column] = edit
    return list(patches.values())


def apply_patch(patch: FilePatch, *, dry_run: bool = False) -> str:
    """Rewrite the file of `patch` unless `dry_run`, and return the unified diff.

    Raise `InputError` if the file is read-only, or has changed since it was read.
    """
    data = Path(patch.file).read_bytes()
    if decode_text(data) != patch.original_text:
        message = f"{patch.file} changed after it was read, so its fixes were not applied"
        raise InputError("file-changed", message, "rerun `deckproof fix`")
    bom, encoding = _detect_encoding(data)
    text = _apply_edits(data.removeprefix(bom).decode(encoding), patch)
    new_data = bom + text.encode(encoding)
    if not dry_run:
        rewrite_file(Path(patch.file), new_data)
    return "".join(_format_diff(patch.file, data.decode(encoding), new_data.decode(encoding)))


def _format_diff(file: str, old_text: str, new_text: str) -> Iterator[str]:
    """Yield the unified diff of two texts with equal line counts. difflib takes quadratic time."""
    line_pairs = list(zip(_DIFF_LINE.findall(old_text), _DIFF_LINE.findall(new_text), strict=True))
    hunks: list[range] = []
    for index in (index for index, (old, new) in enumerate(line_pairs) if old != new):
        start = max(0, index - _CONTEXT_LINE_COUNT)
        if hunks and start <= hunks[-1].stop:
            start = hunks.pop().start
        hunks.append(range(start, min(index + _CONTEXT_LINE_COUNT + 1, len(line_pairs))))
    # Without the tab, `patch` ends the name at its first space.
    name = f"{file}\t" if " " in file else file
    yield f"--- {name}\n+++ {name}\n"
    for hunk in hunks:
        yield f"@@ -{hunk.start + 1},{len(hunk)} +{hunk.start + 1},{len(hunk)} @@\n"
        for old, new in line_pairs[hunk.start : hunk.stop]:
            for line in [f" {old}"] if old == new else [f"-{old}", f"+{new}"]:
                yield line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"


def _apply_edits(text: str, patch: FilePatch) -> str:
    line_offsets = [0, *accumulate(map(len, _LINE.findall(text)))]
    parts: list[str] = []
    offset = 0
    for (line, column), edit in sorted(patch.edits.items()):
        start = line_offsets[line - 1] + column - 1
        parts += text[offset:start], edit.new
        offset = start + len(edit.old)
    return "".join(parts) + text[offset:]


def _detect_encoding(data: bytes) -> tuple[bytes, str]:
    """Return the byte order mark of `data`, and a codec that neither strips nor adds one."""
    for encoding in ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be", "utf-8"):
        if data.startswith(bom := "\ufeff".encode(encoding)):
            return bom, encoding
    return b"", json.detect_encoding(data)
