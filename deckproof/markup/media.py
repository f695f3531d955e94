"""The media file types that Anki supports, and the names of files in a package."""

import re
import unicodedata
from collections.abc import Callable
from pathlib import PurePosixPath

from deckproof.core.diagnostics import InputError
from deckproof.core.file_resolver import ResolvedFile

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".bmp", ".ico")
AUDIO_VIDEO_SUFFIXES = tuple(".mp3 .ogg .oga .opus .wav .m4a .aac .flac .mp4 .webm .mov".split())
REMOTE_URL = re.compile(r"https?://", re.I)
DATA_URL = re.compile(r"data:image/[\w+.-]+;base64,[\w+/=\s]*\Z")
# The Excalidraw plugin saves its exports beside a drawing, with these in place of `.md`.
_EXPORT_SUFFIXES = (".svg", ".light.svg", ".png", ".light.png")
_DRAWING = re.compile(r"(.*\.excalidraw)(?:\.md)?", re.I)
_MEDIA_SUFFIX = re.compile(r"\.(?!md$)[A-Za-z][A-Za-z\d]{1,3}$")


def is_note_name(name: str) -> bool:
    """Return whether the target `name` of an Obsidian embed is a note, and not an attachment."""
    if REMOTE_URL.match(name) or _DRAWING.fullmatch(name):
        return False
    return not _MEDIA_SUFFIX.search(name.partition("#")[0].strip())


def make_note_embed_error(name: str) -> InputError:
    """Return the error for an embed of the note `name`, or of a part of a drawing."""
    message = f"`{name}` is not an image or audio file, and Anki cannot embed a note"
    return InputError("bad-media", message, "copy its text to the card, or export it as SVG or PNG")


def resolve_name(name: str, resolve_file: Callable[[str], str]) -> str:
    """Return `resolve_file` of `name` or, if that is an Excalidraw drawing, of its export."""
    if not (drawing := _DRAWING.fullmatch(name)):
        return resolve_file(name)
    for suffix in _EXPORT_SUFFIXES:
        try:
            return resolve_file(drawing[1] + suffix)
        except InputError as error:
            if error.code != "missing-file":
                raise
    hint = "enable Auto-export SVG in the Excalidraw plugin's settings, and save the drawing"
    raise InputError("bad-media", f"the drawing `{name}` has no exported SVG or PNG", hint)


def get_packaged_name(file: ResolvedFile) -> str:
    """Return a flat ASCII name for `file`, or raise `InputError` if its type is unsupported.

    The name includes the digest, because Anki never overwrites a file of the same name.
    """
    path = PurePosixPath(file.path)
    if path.suffix.lower() not in IMAGE_SUFFIXES + AUDIO_VIDEO_SUFFIXES:
        hint = f"convert it to one of {', '.join(IMAGE_SUFFIXES[:6] + AUDIO_VIDEO_SUFFIXES[:5])}"
        raise InputError("bad-media", f"{path.name} is not a supported media type", hint)
    ascii_stem = unicodedata.normalize("NFKD", path.stem).encode("ascii", "ignore").decode()
    stem = "-".join(re.findall(r"[a-z0-9]+", ascii_stem.lower()))[:60] or "file"
    return f"{stem}-{file.digest[:12]}{path.suffix.lower()}"


def get_format1_name(file: ResolvedFile) -> str:
    """Return the name of `file` under lock format 1; see release/lockfile/migration.py."""
    return get_packaged_name(file._replace(digest=file.raw_digest))
