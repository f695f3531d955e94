"""Resolves the file names in cards, within the deck's directory or its Obsidian vault."""

import hashlib
import os
import re
import unicodedata
from functools import cached_property
from itertools import product
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from deckproof.core import limits
from deckproof.core.diagnostics import InputError, find_closest_match

_MAX_DIRECTORY_COUNT = 5_000
# Comparing each missing name with every entry of a huge directory would take minutes.
_MAX_HINT_CANDIDATES = 500
_ATTACHMENT_DIRECTORY = re.compile(
    r"attach|(?<![a-z])(?:asset|media|image|img|pic|picture|photo|fig|figure|diagram|plot|bilder"
    r"|screenshot|file|resource|audio|sound)s?\b",
    re.I,
)


class ResolvedFile(NamedTuple):
    """A file that a card references, with the SHA-256 digests of its content."""

    # Relative to the deck's directory.
    path: str
    # Of the result of `read_normalized_bytes`, so it is the same on every machine.
    digest: str
    # Of the bytes on disk.
    raw_digest: str


def read_normalized_bytes(path: Path) -> bytes:
    """Return the content of `path`, with LF line endings for an SVG, which git may convert."""
    data = path.read_bytes()
    return data.replace(b"\r\n", b"\n") if path.suffix.lower() == ".svg" else data


class FileResolver:
    """Finds the files that the deck in `root` references, and caches the results.

    In each method, `source_directory` holds the referencing file and is relative to `root`.
    """

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._listings: dict[Path, dict[str, list[str]]] = {}
        self._resolved_files: dict[tuple[str, str], ResolvedFile] = {}
        # The arguments of every `resolve_file` call, including those that failed.
        self.requested_files: set[tuple[str, str]] = set()

    def resolve_file(self, name: str, source_directory: str) -> ResolvedFile:
        """Find and hash the file `name`. Raise `InputError` if it is missing or too large."""
        key = name, source_directory
        if key not in self._resolved_files:
            self.requested_files.add(key)
            path = self.find_path(name, source_directory)
            try:
                if path.stat().st_size > limits.MAX_MEDIA_BYTES:
                    raise limits.make_size_error(name, limits.MAX_MEDIA_BYTES, "compress the file")
                digest = raw_digest = hashlib.sha256(read_normalized_bytes(path)).hexdigest()
                if path.suffix.lower() == ".svg":
                    raw_digest = hashlib.sha256(path.read_bytes()).hexdigest()
            except OSError as error:
                message = f"cannot read {name}: {error.strerror}"
                hint = f"check read permission on {name}"
                raise InputError("missing-file", message, hint) from None
            relative_path = _format_relative_path(path, self.root)
            self._resolved_files[key] = ResolvedFile(relative_path, digest, raw_digest)
        return self._resolved_files[key]

    def read_file(self, file: ResolvedFile) -> bytes:
        """Return the content of `file` as it is on disk."""
        return (self.root / file.path).read_bytes()

    def find_path(self, name: str, source_directory: str) -> Path:
        """Return the path of the file `name`. Raise `InputError` unless it is in `_boundary`.

        The search order is `source_directory`, `media/`, `root`, and then any matching path suffix.
        """
        directories = [self.root / source_directory, self.root / "media", self.root]
        if name.startswith("@/"):  # hashcards' prefix for the top of the collection
            name, directories = name[2:], [self.root / "source", self.root]
        elif self._vault and name.startswith("/") and not Path(name).is_relative_to(self._vault):
            name, directories = name[1:], [self._vault]
        spellings = [PurePosixPath(text.replace("\\", "/")) for text in (name, unquote(name))]
        outside_error = InputError(
            "outside-deck", f"{name} is outside the deck's directory", "copy the file into media/"
        )
        is_outside = True
        for directory, spelling in product(dict.fromkeys(directories), spellings):
            candidate = Path(os.path.normpath(directory / spelling))
            if candidate.is_relative_to(
                self._boundary if directory == directories[0] else self.root
            ):
                is_outside = False
                if path := self._find_case_insensitive(candidate):
                    if not path.resolve().is_relative_to(self._boundary):
                        raise outside_error
                    return path
        is_data_file = PurePosixPath(name).suffix.lower() == ".csv"
        if not is_data_file and (path := self._find_by_suffix(spellings, directories[0])):
            return path
        if is_outside or name[1:3] in (":\\", ":/"):
            raise outside_error
        hint = self._suggest_path(spellings[1], directories)
        raise InputError("missing-file", f"file {name} does not exist", hint)

    @cached_property
    def _vault(self) -> Path | None:
        """The Obsidian vault that contains the deck, if any."""
        directories = (self.root, *self.root.parents)
        return next((path for path in directories if (path / ".obsidian").is_dir()), None)

    @property
    def _boundary(self) -> Path:
        """The directory outside which no file is read: the vault, or else `root`."""
        return self._vault or self.root

    @cached_property
    def _paths_by_name(self) -> dict[str, list[Path]]:
        """All files in `_boundary`, by normalized file name."""
        paths: dict[str, list[Path]] = {}
        for count, (parent, children, names) in enumerate(os.walk(self._boundary)):
            visible_children = sorted(child for child in children if not child.startswith("."))
            children[:] = visible_children if count <= _MAX_DIRECTORY_COUNT else []
            for path in (Path(parent, name) for name in names):
                if not path.is_symlink():
                    paths.setdefault(_normalize_name(path.name), []).append(path)
        return paths

    def _find_by_suffix(self, spellings: list[PurePosixPath], directory: Path) -> Path | None:
        """Return the file whose path ends in one of `spellings`, as Obsidian resolves a link.

        Files under `directory` take precedence. Raise `InputError` if several files match.
        """
        for spelling in spellings:
            paths = [
                path
                for path in self._paths_by_name.get(_normalize_name(spelling.name), [])
                if _normalize_name(path.as_posix()).endswith(_normalize_name(f"/{spelling}"))
                and (self._vault or _is_attachment(path, directory))
            ]
            paths = [path for path in paths if path.is_relative_to(directory)] or paths
            if len(paths) > 1:
                first, second = (_format_relative_path(path, self.root) for path in paths[:2])
                message = f"{spelling} is ambiguous: it matches {first} and {second}"
                raise InputError("missing-file", message, "include its directory in the name")
            if paths:
                return paths[0]
        return None

    def _find_case_insensitive(self, candidate: Path) -> Path | None:
        """Return the file in `_boundary` whose path equals `candidate` after normalization."""
        path = self.root if candidate.is_relative_to(self.root) else self._boundary
        for part in candidate.relative_to(path).parts:
            if not (names := self._list_directory(path).get(_normalize_name(part))):
                return None
            path /= part if part in names else names[0]
        return path if path.is_file() else None

    def _list_directory(self, directory: Path) -> dict[str, list[str]]:
        """Return the entry names of `directory` by normalized name; empty if it is unreadable."""
        if directory not in self._listings:
            listing = self._listings[directory] = {}
            _, children, file_names = next(os.walk(directory), ("", [], []))
            for name in sorted(children + file_names):
                listing.setdefault(_normalize_name(name), []).append(name)
        return self._listings[directory]

    def _suggest_path(self, missing_path: PurePosixPath, directories: list[Path]) -> str:
        """Return a hint that names an existing file similar to `missing_path`, if there is one."""
        key = _normalize_name(missing_path.name)
        for directory in directories:
            parent = Path(os.path.normpath(directory / missing_path.parent))
            if not parent.resolve().is_relative_to(self._boundary):
                continue
            listing = self._list_directory(parent)
            is_small = len(listing) < _MAX_HINT_CANDIDATES
            candidates = [name for name in listing if is_small or name[:3] == missing_path.name[:3]]
            if closest := find_closest_match(key, candidates[:_MAX_HINT_CANDIDATES]):
                return f"did you mean {missing_path.parent / listing[closest][0]}?"
        for path in self._paths_by_name.get(key, []):
            if path.is_relative_to(self.root):
                return f"did you mean {_format_relative_path(path, directories[0])}?"
        return "put the file in media/ or in the source file's directory"


def _normalize_name(name: str) -> str:
    """Return `name` case-folded and in NFC, because file systems differ in both respects."""
    return unicodedata.normalize("NFC", name).casefold()


def _format_relative_path(path: Path, directory: Path) -> str:
    return Path(os.path.relpath(path, directory)).as_posix()


def _is_attachment(path: Path, source_directory: Path) -> bool:
    """Return whether a file in `source_directory` may reference `path` by file name alone.

    Outside a vault, another chapter's `fig1.svg` is a different image. A directory such as
    `attachments/` is shared by the files in its parent directory and below.
    """
    parts = Path(os.path.relpath(path.parent, source_directory)).parts
    directory_name = next((part for part in parts if part != ".."), "")
    # Obsidian gives each pasted image a unique name with a timestamp.
    is_pasted = path.name.startswith("Pasted image")
    return is_pasted or bool(_ATTACHMENT_DIRECTORY.search(directory_name))
