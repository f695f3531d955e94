"""Delivers changes to static media: the scripts, fonts and images whose names start with `_`.

Anki never replaces such a file on import. A file that has changed is therefore also packaged under
a name that includes a digest of its content, and every reference to it is rewritten.
"""

import hashlib
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote

from deckproof.compiler.compiled import CompiledCard, find_template_media
from deckproof.core.diagnostics import InputError
from deckproof.core.file_resolver import read_normalized_bytes
from deckproof.core.model import Deck
from deckproof.core.note_types import NoteType
from deckproof.release.deck_names import get_package_name
from deckproof.release.lockfile import ids, merge
from deckproof.release.lockfile.model import UNKNOWN_FINGERPRINT, Lock
lazy from deckproof.anki.collection import read_package_media

# The files that can reference other files.
_TEXT_SUFFIXES = (".css", ".html", ".js", ".json", ".mjs")
_RENAMED_SUFFIX = re.compile(r"-[a-z2-7]{16}(?=(?:\.[^.]*)?$)")


@dataclass(frozen=True)
class StaticMedia:
    """The static media files of a deck. Each mapping is keyed by the name in media/."""

    contents: dict[str, bytes] = field(default_factory=dict)
    # The value for `Lock.media`.
    digests: dict[str, str] = field(default_factory=dict)
    # The packaged name of each file that has changed, or that references one that has.
    new_names: dict[str, str] = field(default_factory=dict)

    @cached_property
    def _reference_pattern(self) -> re.Pattern[str]:
        spellings = {spelling for name in self.new_names for spelling in (name, quote(name))}
        alternatives = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
        # After a slash, the name is part of a remote URL, except in `./_name` and `/_name`.
        return re.compile(rf"(?<![\w.@-])(?<![\w-]/)(?:{alternatives})(?![\w-]|\.\w)")

    def find_references(self, text: str) -> set[str]:
        """Return the names of the renamed files that `text` references."""
        matches = self._reference_pattern.findall(text) if self.new_names else ()
        return {name if name in self.new_names else unquote(name) for name in matches}

    def rewrite_text(self, text: str) -> str:
        """Return `text` with its references to renamed files replaced."""

        def get_new_name(match: re.Match[str]) -> str:
            return self.new_names.get(match[0]) or quote(self.new_names[unquote(match[0])])

        return self._reference_pattern.sub(get_new_name, text) if self.new_names else text

    def rewrite_note_type(self, note_type: NoteType) -> NoteType:
        """Return `note_type` with the references in its templates and CSS replaced."""
        templates = tuple(
            t._replace(question=self.rewrite_text(t.question), answer=self.rewrite_text(t.answer))
            for t in note_type.templates
        )
        return replace(note_type, templates=templates, css=self.rewrite_text(note_type.css))

    def rewrite_card(self, card: CompiledCard) -> CompiledCard:
        """Return `card` with the references in its fields replaced, and its fingerprint updated."""
        if not (names := self.find_references(card.fields)):
            return card
        fingerprint = ids.compute_digest(card.fingerprint, *sorted(map(self.rewrite_text, names)))
        return card._replace(fields=self.rewrite_text(card.fields), fingerprint=fingerprint)

    def iter_renamed_files(self) -> Iterator[tuple[str, bytes]]:
        """Yield the packaged name and the content of each renamed file."""
        for name, new_name in self.new_names.items():
            data = self.contents[name]
            if name.endswith(_TEXT_SUFFIXES):
                text = self.rewrite_text(data.decode(errors="surrogateescape"))
                data = text.encode(errors="surrogateescape")
            yield new_name, data


def load_static_media(deck: Deck, lock: Lock) -> StaticMedia:
    """Return the static media of `deck`, renamed where learners of `lock` have other content."""
    paths = find_template_media(deck) if deck.settings.types else {}
    contents = {
        name: read_normalized_bytes(deck.root / path)
        for name, path in sorted(paths.items())
        if name.startswith("_")
    }
    current = {name: _hash_content(name, data) for name, data in contents.items()}
    # Lock format 2 has no digests, but an earlier package has the files themselves.
    earlier = _read_packaged_digests(deck, lock) if current and not lock.media else lock.media
    digests = merge.merge_media([*earlier.items(), *current.items()])
    changed = {name for name in contents if digests[name] == UNKNOWN_FINGERPRINT}
    if not changed:
        return StaticMedia(contents, digests)
    new_names = {}
    for name, dependencies in _find_dependencies(contents).items():
        if not changed.isdisjoint(dependencies):
            digest = ids.compute_digest(*(current[other] for other in sorted(dependencies)))
            path = PurePosixPath(name)
            new_names[name] = f"{path.stem}-{digest}{path.suffix}"
    return StaticMedia(contents, digests, new_names)


def hash_packaged_media(path: Path) -> dict[str, str]:
    """Return the value of `Lock.media` for learners who have the package at `path`."""
    files = read_package_media(path, prefix="_")
    digests = {name: _hash_content(name, data) for name, data in files}
    renamed = {_RENAMED_SUFFIX.sub("", name) for name in digests if _RENAMED_SUFFIX.search(name)}
    return digests | dict.fromkeys(renamed & digests.keys(), UNKNOWN_FINGERPRINT)


def _hash_content(name: str, data: bytes) -> str:
    # git may convert the line endings of a text file.
    is_text = name.endswith((*_TEXT_SUFFIXES, ".svg"))
    return hashlib.sha256(data.replace(b"\r\n", b"\n") if is_text else data).hexdigest()[:16]


def _read_packaged_digests(deck: Deck, lock: Lock) -> dict[str, str]:
    names = [get_package_name(release.name, release.version) for release in lock.releases]
    digests: list[tuple[str, str]] = []
    for name in (*names, get_package_name(lock.header.name)) if lock.entries else ():
        with suppress(InputError, FileNotFoundError):
            digests += hash_packaged_media(deck.root / "dist" / name).items()
    return merge.merge_media(digests)


def _find_dependencies(contents: Mapping[str, bytes]) -> dict[str, set[str]]:
    """Return each file of `contents` with itself and all files that it references transitively."""
    scanner = StaticMedia(new_names={name: name for name in contents})
    references = {
        name: scanner.find_references(data.decode(errors="replace"))
        for name, data in contents.items()
        if name.endswith(_TEXT_SUFFIXES)
    }
    dependencies = {name: {name} for name in contents}
    for reachable in dependencies.values():
        while added := {other for n in reachable for other in references.get(n, ())} - reachable:
            reachable |= added
    return dependencies
