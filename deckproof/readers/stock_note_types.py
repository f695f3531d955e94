"""Recognition of Anki's stock note types by name, in the languages of its translations."""

import re

_REVERSED = re.compile(
    r"revers|umgekehrt|inver[st]|rovesc|omgekeerd|omvänd|odwr|obrác|обратн|зворот|反転|反转|翻转|反向|역",
    re.I,
)
_OPTIONAL = re.compile(r"optio|facult|opcion|opzion|valfri|выбор|任意|可选|可選|선택", re.I)
_BASIC_OR_CLOZE = re.compile(
    r"basi[cqs]|básic|einfach|base\b|podstaw|základ|grund|прост|основ|基本|基础|问答|기본"
    r"|cloze|lückentext|trous|anidad|omissão|\((?:basic|cloze)\)$",
    re.I,
)


def is_reversed(name: str) -> bool:
    """Return whether the note type called `name` generates a reversed card."""
    return bool(_REVERSED.search(name))


def is_optionally_reversed(name: str) -> bool:
    """Return whether the note type called `name` reverses a card only if a field is set."""
    return is_reversed(name) and bool(_OPTIONAL.search(name))


def is_stock_note_type(name: str) -> bool:
    """Return whether `name` is a basic, cloze or reversed stock note type."""
    return bool(_BASIC_OR_CLOZE.search(name)) or is_reversed(name)
