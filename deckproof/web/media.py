"""Locates a deck's media files, and converts them to URLs."""

import base64
import mimetypes
from collections.abc import Iterable
from pathlib import Path

from deckproof.compiler.compiled import CompiledCard, collect_media_paths, find_template_media
from deckproof.core.file_resolver import read_normalized_bytes
from deckproof.core.model import Deck

# Python's own table, because the system's differs between machines.
_MEDIA_TYPES = mimetypes.MimeTypes()


def find_media_files(deck: Deck, cards: Iterable[CompiledCard]) -> dict[str, Path]:
    """Return the path of each file that `cards` and the templates use, by its name in Anki."""
    paths = collect_media_paths(cards) | find_template_media(deck)
    return {name: deck.root / path for name, path in paths.items()}


def read_media_files(deck: Deck, cards: Iterable[CompiledCard]) -> dict[str, bytes]:
    """Return the content, as it is packaged, of each file that `find_media_files` returns."""
    paths = find_media_files(deck, cards)
    return {name: read_normalized_bytes(path) for name, path in paths.items()}


def guess_media_type(name: str) -> str:
    """Return the MIME type for the file `name`."""
    return _MEDIA_TYPES.guess_file_type(name)[0] or "application/octet-stream"


def to_data_url(name: str, data: bytes) -> str:
    """Return a URL that contains `data`, the content of the file `name`."""
    return f"data:{guess_media_type(name)};base64,{base64.b64encode(data).decode()}"
