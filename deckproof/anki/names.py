"""Normalizes tags and deck names to the form that Anki stores."""

from collections.abc import Sequence
from functools import lru_cache


@lru_cache(maxsize=4096)
def split_deck_name(name: str) -> tuple[str, ...]:
    """Return the non-empty `::`-separated parts of `name`, with whitespace normalized."""
    parts = (" ".join(part.split()).strip(": ") for part in name.split("::"))
    return tuple(filter(None, parts))


@lru_cache(maxsize=4096)
def normalize_tags(raw_tags: tuple[str, ...]) -> tuple[str, ...]:
    """Return `raw_tags` without `#` prefixes, whitespace or case-insensitive duplicates."""
    tags: dict[str, str] = {}
    for text in raw_tags:
        # Anki splits tags at whitespace.
        parts = ("_".join(part.split()) for part in text.strip().removeprefix("#").split("::"))
        if tag := "::".join(filter(None, parts)):
            tags.setdefault(tag.casefold(), tag)
    return tuple(tags.values())


def merge_stored_tags(tags: tuple[str, ...], stored_tags: Sequence[str]) -> tuple[str, ...]:
    """Return `tags` with an adopted note's `stored_tags`, such as `#AK_Step1`, left verbatim."""
    verbatim = tuple("_".join(tag.split()) for tag in stored_tags if tag.strip())
    normalized = normalize_tags(verbatim)
    if verbatim == normalized:
        return tags
    replaced = {tag.casefold() for tag in normalized}
    return verbatim + tuple(tag for tag in tags if tag.casefold() not in replaced)
