"""Resolves and records the files that one card references."""

import unicodedata
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

from deckproof.core.diagnostics import InputError, find_closest_match
from deckproof.core.file_resolver import FileResolver, ResolvedFile
from deckproof.markup.media import get_format1_name, get_packaged_name


@dataclass(slots=True)
class CardFiles:
    """File access for a card in `source_directory`. Each method raises `InputError` on failure."""

    resolver: FileResolver
    source_directory: str
    # The media names in the package that the card was read from, or None for a source deck.
    packaged_media: frozenset[str] | None
    # These two become `CompiledCard.file_dependencies` and `CompiledCard.media`.
    dependencies: dict[str, str] = field(default_factory=dict)
    media: dict[str, str] = field(default_factory=dict)
    # Media names in lock format 1, keyed by the current name, where the two differ.
    format1_names: dict[str, str] = field(default_factory=dict)

    def find_file(self, name: str) -> ResolvedFile:
        """Resolve `name`, and record it as a dependency even if that fails."""
        self.dependencies[name] = ""
        file = self.resolver.resolve_file(name, self.source_directory)
        self.dependencies[name] = " ".join(file)
        return file

    def read_file(self, name: str) -> bytes:
        """Return the contents of the file `name`."""
        return self.resolver.read_file(self.find_file(name))

    def register_media(self, name: str) -> str:
        """Add the file `name` to the card's media, and return its name in Anki."""
        file = self.find_file(name)
        self.media[anki_name := get_packaged_name(file)] = file.path
        if file.raw_digest != file.digest:
            self.format1_names[anki_name] = get_format1_name(file)
        return anki_name

    def register_verbatim_media(self, name: str) -> str:
        """Add the file `name` without renaming it. Return its digest, or "" if it is packaged."""
        name, packaged = unicodedata.normalize("NFC", name), self.packaged_media or ()
        if name in packaged:
            return ""
        if self.packaged_media is None and "/" not in name:
            file = self.find_file(name)
            if Path(file.path).name == name:
                self.media[name] = file.path
                return file.digest
        match = find_closest_match(unquote(name), packaged) if len(packaged) < 500 else None
        hint = f"did you mean {match}?" if match else "use the exact file name, with no directory"
        raise InputError("missing-file", f"media file not found: {name}", hint)
