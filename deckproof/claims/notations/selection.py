"""Selects the notations that apply to a card. A card with no keyword loads none of them."""

import tomllib
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from deckproof.core.diagnostics import FieldDiagnostic, FieldSpan, InputError
from deckproof.core.model import CardContent, Settings
from deckproof.expr.scope import BindingSource
lazy from deckproof.claims.notations.loading import load_built_in_notation, parse_notation
lazy from deckproof.claims.notations.schema import Notation

# Splitting bytes is several times faster than finding words with a regex.
_LETTERS_ONLY = bytes(byte if bytes([byte]).islower() else ord(" ") for byte in range(256))
_SYMBOL_KEYWORDS = "c_p", "r²", "r^2", "r-squared", "k-means"


class SelectedNotation(NamedTuple):
    """A notation that the deck states for a card, or that the card's words suggest."""

    notation: Notation
    source: BindingSource


@cache
def load_keywords() -> Mapping[str, frozenset[str]]:
    """Return the words that suggest each built-in notation, by its name."""
    index = tomllib.loads(Path(__file__).with_name("keywords.toml").read_text("utf-8"))
    return {name: frozenset(keywords.split()) for name, keywords in index.items()}


def load_notation(name: str, read_file: Callable[[str], bytes]) -> Notation:
    """Return the built-in notation or the deck's file `name`, or raise `InputError`."""
    if name in load_keywords():
        return load_built_in_notation(name)
    if name.endswith(".toml"):
        return parse_notation(read_file(name))
    hint = f"use one of {', '.join(load_keywords())}, or the name of a .toml file"
    raise InputError("bad-value", f"unknown notation `{name}`", hint)


def select_notations(
    text: str, content: CardContent, settings: Settings, read_file: Callable[[str], bytes]
) -> tuple[list[SelectedNotation], list[FieldDiagnostic]]:
    """Return the stated notations and those that `text` suggests, and the errors in `content`."""
    stated, errors = [], []
    for name, _ in settings.notations:
        # An invalid setting is reported once, and not for each card.
        with suppress(InputError):
            stated.append(load_notation(name, dict(settings.notations).__getitem__))
    for index, name in enumerate(content.notation):
        try:
            stated.append(load_notation(name, read_file))
        except InputError as error:
            errors.append(error.to_diagnostic(FieldSpan(("notation", index))))
    selected = [SelectedNotation(notation, BindingSource.STATED) for notation in stated]
    # A computed value or a definition may use a notation that the card does not show.
    sources = text, content.front, *content.where, *settings.equations
    for notation in _suggest_notations(" ".join(sources)):
        if all(notation is not other for other, _ in selected):
            selected.append(SelectedNotation(notation, BindingSource.INFERRED))
    return selected, errors


def is_suggested(notation: Notation, text: str) -> bool:
    """Return whether `text` has a keyword of the built-in `notation`."""
    return notation in _suggest_notations(text)


@lru_cache(maxsize=2)
def _suggest_notations(text: str) -> list[Notation]:
    text = text.lower()
    found = {*text.encode("ascii", "replace").translate(_LETTERS_ONLY).decode().split()}
    found.update(filter(text.__contains__, _SYMBOL_KEYWORDS))
    names = (name for name, keywords in load_keywords().items() if not keywords.isdisjoint(found))
    return [load_built_in_notation(name) for name in names]
