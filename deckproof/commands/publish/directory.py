"""Updates an output directory that may also contain the user's own files.

A manifest in the directory lists the digest and path of each file that deckproof wrote. No other
file is replaced or deleted, and neither is a listed one that has been edited.
"""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from deckproof.core.diagnostics import InputError
from deckproof.core.files import lock_directory, write_files_atomically

_MANIFEST_NAME = ".deckproof-files"
_HINT = "move it away, or choose another directory"


def replace_own_files(directory: Path, files: Mapping[str, bytes]) -> None:
    """Write `files` (relative path → content) in `directory`, and delete earlier output.

    Raise `InputError`, and change nothing, if that would replace a file of the user's.
    """
    manifest = directory / _MANIFEST_NAME
    entries = {_format_entry(name, data) for name, data in files.items()}
    with lock_directory(directory):
        for name in (_MANIFEST_NAME, *files):
            if not _is_contained(directory, name):
                message = f"{directory / name} is or is in a symbolic link"
                raise InputError("bad-output", message, _HINT)
        old_text = manifest.read_text("utf-8", "replace") if manifest.exists() else ""
        old_entries = set(old_text.splitlines())
        known_entries = entries | old_entries

        def is_own_file(name: str) -> bool:
            path = directory / name
            return path.is_file() and _format_entry(name, path.read_bytes()) in known_entries

        for name in files:
            if (directory / name).exists() and not is_own_file(name):
                message = f"{directory / name} exists, and is not as deckproof wrote it"
                raise InputError("bad-output", message, _HINT)
        # The manifest comes first and lists both sites, so that an interrupted run can be repeated.
        outputs = {directory / name: data for name, data in files.items()}
        write_files_atomically({manifest: _serialize_entries(known_entries)} | outputs)
        for name in {entry.partition("  ")[2] for entry in old_entries} - files.keys():
            if _is_contained(directory, name) and is_own_file(name):
                (directory / name).unlink()
                with suppress(OSError):  # The parent still has other files.
                    (directory / name).parent.rmdir()
        write_files_atomically({manifest: _serialize_entries(entries)})


def _format_entry(name: str, data: bytes) -> str:
    return f"{hashlib.sha256(data).hexdigest()}  {name}"


def _serialize_entries(entries: set[str]) -> bytes:
    return "".join(f"{entry}\n" for entry in sorted(entries)).encode()


def _is_contained(directory: Path, name: str) -> bool:
    """Return whether `name` is a path below `directory` that has no symbolic link and no `..`."""
    root = Path(os.path.realpath(directory))
    expected_parts = (*root.parts, *name.split("/"))
    return "\0" not in name and Path(os.path.realpath(root / name)).parts == expected_parts
