"""Locate a deck's files: a project with `source/`, a directory of notes, or a single file."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from deckproof.readers import formats, obsidian
from deckproof.readers.settings import SETTINGS_FILE_NAMES

# At the top of a notes directory, these contain the output of a build or of other programs.
_EXCLUDED_DIRECTORIES = frozenset(("dist", "node_modules", "venv"))
# These may too, but can also be topics in a vault, so their marked Markdown cards are read.
_ASSET_DIRECTORIES = frozenset(("media", "schemas"))
_EXCLUDED_STEMS = frozenset(("readme", "license", "changelog", "contributing"))
_DATA_SUFFIXES = formats.TABLE_SUFFIXES + formats.WORKBOOK_SUFFIXES


class DeckLayout(NamedTuple):
    """The directories of a deck, and whether the deck was given as a directory or as a file."""

    # Cards cannot reference files outside this directory.
    root: Path
    # Contains the cards and the lock.
    source_directory: Path
    is_directory: bool

    @property
    def is_notes_directory(self) -> bool:
        """Whether this is a directory without `source/`, where many files contain no cards."""
        return self.is_directory and self.root == self.source_directory

    @property
    def is_project_file(self) -> bool:
        """Whether the deck was given as one file inside a project's `source/`."""
        return not self.is_directory and self.root != self.source_directory

    def is_in_asset_directory(self, path: Path) -> bool:
        """Return whether `path` is in the top-level `media` or `schemas` directory."""
        return path.relative_to(self.source_directory).parts[0].casefold() in _ASSET_DIRECTORIES

    def is_part_of_built_deck(self, path: Path) -> bool:
        """Return whether the file `path` is only a part of the deck that `deck.lock` records."""
        if not self.is_project_file or not (self.source_directory / "deck.lock").exists():
            return False
        # If `deck.json` is the only source, `deck.lock` is that file's lock.
        has_lock_stem = path.stem == "deck" and path.parent == self.source_directory
        return not has_lock_stem or len(list(find_source_files(self.source_directory))) > 1

    def find_settings_file(self, excluded_path: Path) -> Path | None:
        """Return the settings file other than `excluded_path`. One file of a project has it too."""
        has_settings = self.is_directory or self.is_project_file
        directories = (self.source_directory, self.root) if has_settings else ()
        paths = (directory / name for directory in directories for name in SETTINGS_FILE_NAMES)
        return next((path for path in paths if path.is_file() and path != excluded_path), None)


def detect_layout(path: Path) -> DeckLayout:
    """Return the layout of the deck that `path`, a directory or a file, belongs to."""
    if path.is_dir():
        if (path / "source").is_dir():
            return DeckLayout(path, path / "source", True)
        root = _get_ancestor(path) if path.resolve().name == "source" else path
        return DeckLayout(root, path, True)
    for depth, directory in enumerate((path.parent.resolve(), *path.parent.resolve().parents)):
        if directory.name == "source" and (not depth or (directory / "deck.lock").exists()):
            source_directory = _get_ancestor(path.parent, depth)
            return DeckLayout(_get_ancestor(source_directory), source_directory, False)
    return DeckLayout(path.parent, path.parent, False)


def find_affected_decks(paths: Sequence[Path]) -> list[Path]:
    """Return the distinct decks to check when `paths` have changed.

    A file inside a project maps to the project, unless it is a card file and the only path.
    """
    decks = []
    for path in paths:
        layout = detect_layout(path)
        use_root = layout.is_project_file and path.suffix.lower() not in formats.PACKAGE_SUFFIXES
        if use_root and len(paths) == 1:
            source_paths = find_source_files(layout.source_directory)
            use_root = path.resolve() not in map(Path.resolve, source_paths)
        decks.append(layout.root if use_root else path)
    return list({deck.resolve(): deck for deck in decks}.values())


def find_source_files(directory: Path, *, is_notes_directory: bool = False) -> Iterator[Path]:
    """Yield the card files under `directory` in natural sort order (9 before 10).

    A directory that is a symbolic link or cannot be listed is yielded itself, to be reported.
    `is_notes_directory` also excludes files that are common in a repository or a vault.
    """
    template_directories = obsidian.find_template_directories(directory)

    def walk_directory(parent: Path) -> Iterator[Path]:
        listing = next(os.walk(parent), None)
        if not listing or not os.access(parent, os.X_OK):
            yield parent
            return
        _, directory_names, file_names = listing
        is_notes_root = is_notes_directory and parent == directory
        for entry in sorted(directory_names + file_names, key=_get_natural_sort_key):
            path, name = parent / entry, entry.casefold()
            if (
                name.startswith((".", "_", "~$", "readme."))
                or name in SETTINGS_FILE_NAMES
                or path in template_directories
                or (is_notes_root and name in _EXCLUDED_DIRECTORIES)
                or (is_notes_directory and name.partition(".")[0] in _EXCLUDED_STEMS)
            ):
                continue
            is_data = parent.name == "data" and path.suffix.lower() in _DATA_SUFFIXES
            if entry in directory_names:
                is_asset = is_notes_root and name in _ASSET_DIRECTORIES
                for child in [path] if path.is_symlink() else walk_directory(path):
                    if not is_asset or child.suffix.lower() in formats.MARKDOWN_SUFFIXES:
                        yield child
            elif formats.is_card_file_candidate(path) and not is_data and path.stem != "LICENSE":
                yield path

    return walk_directory(directory)


def find_underscored_notes(directory: Path) -> list[Path]:
    """Return the Markdown files under `directory` that a leading `_` in their path excludes."""
    template_directories = obsidian.find_template_directories(directory)
    paths = []
    for parent, directory_names, file_names in directory.walk():
        directory_names[:] = [
            name
            for name in directory_names
            if not name.startswith(".")
            and name not in _EXCLUDED_DIRECTORIES
            and parent / name not in template_directories
        ]
        is_excluded = any(part.startswith("_") for part in parent.relative_to(directory).parts)
        names = (name for name in file_names if is_excluded or name.startswith("_"))
        paths += [parent / name for name in names if name.endswith(formats.MARKDOWN_SUFFIXES)]
    return sorted(paths)


def _get_ancestor(directory: Path, levels: int = 1) -> Path:
    return Path(os.path.normpath(directory.joinpath(*[".."] * levels)))


def _get_natural_sort_key(name: str) -> list[str]:
    runs = re.split(r"(\d+)", name.casefold())
    return [*(run.zfill(20) if run.isdigit() else run for run in runs), name]
