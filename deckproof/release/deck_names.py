"""The names of decks in Anki and of their package files."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

type SubdeckPath = tuple[str, ...]

_NUMBERED_NAME = re.compile(r"(?P<prefix>\D*)(?P<number>\d+)(?P<suffix>.*)", re.S)


def assign_subdeck_names(
    subdecks: Iterable[SubdeckPath], locked_names: Mapping[str, str]
) -> tuple[dict[SubdeckPath, str], dict[str, str]]:
    """Return the name of each of `subdecks` relative to the top deck, and the names to lock.

    Anki studies "10 x" before "2 x", so numbers are zero-padded. A name in `locked_names` never
    changes, because Anki would leave a learner's cards in the deck with the old name.
    """
    paths = dict.fromkeys(path[:end] for path in subdecks for end in range(1, len(path) + 1))
    matches = {path: match for path in paths if (match := _NUMBERED_NAME.fullmatch(path[-1]))}
    # Siblings whose names have the same prefix are padded to the same width.
    widths: dict[tuple[SubdeckPath, str], int] = defaultdict(int)
    for path, match in matches.items():
        group = path[:-1], match["prefix"]
        widths[group] = max(widths[group], len(match["number"]))
    names: dict[SubdeckPath, str] = {(): ""}
    spellings: dict[str, str] = {}
    padded_names: dict[str, str] = {}
    for path in paths:
        part = path[-1]
        if path in matches:
            prefix, number, suffix = matches[path].groups()
            padded = prefix + number.zfill(widths[path[:-1], prefix]) + suffix
            part = padded_names["::".join(path)] = locked_names.get("::".join(path), padded)
        name = f"{names[path[:-1]]}::{part}"
        # Anki treats names that differ only in case as one deck.
        names[path] = spellings.setdefault(name.casefold(), name)
    return names, padded_names


def get_package_name(deck_name: str, version: str | None = None) -> str:
    """Return the file name in dist/ of release `version` of `deck_name`, or of its draft."""
    return to_file_stem(deck_name) + (f"-{version}.apkg" if version else ".apkg")


def to_file_stem(deck_name: str) -> str:
    """Return `deck_name` as a file name, without extension, that is also valid on Windows."""
    encoded = re.sub(r'\s*[<>:"/\\|?*\x00-\x1f]+\s*', "-", deck_name).encode()[:150]
    stem = encoded.decode(errors="ignore").strip(" .-") or "deck"
    return f"_{stem}" if re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)", stem) else stem
