"""Declares and looks up the option keys of cards, files, settings and figures."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

lazy from rapidfuzz.distance import OSA

type ValueType = Literal[
    "text",
    "flag",
    "texts",
    "tags",
    "mapping",
    "equations",
    "givens",
    "ranges",
    "fields",
    "figure",
    "list",
    # A figure's options are expressions.
    "number",
    "numbers",
    "series",
    "matrix",
    "formulas",
]
_FLAG_VALUES = frozendict(
    dict.fromkeys(("true", "yes", "y", "1", "x", "on"), True)
    | dict.fromkeys(("false", "no", "n", "0", "off"), False)
)
_VALUE_DESCRIPTIONS = {
    "text": "text",
    "flag": "true or false",
    **dict.fromkeys(("texts", "tags", "equations"), "a list of strings"),
    "mapping": "a mapping from strings to strings",
    "fields": "a mapping from names to text",
    "givens": "a mapping from symbols to values",
    "ranges": "a mapping from symbols to their possible values",
    "figure": "a mapping with a `kind`",
    "list": "a list",
}


@dataclass(frozen=True, slots=True)
class OptionKey:
    """The declaration of one option. `aliases` lists its other names, separated by spaces."""

    name: str
    value_type: ValueType
    description: str
    aliases: str = ""
    is_required: bool = False

    @property
    def expected_value(self) -> str:
        """A description of the values that this key accepts, for error messages."""
        return _VALUE_DESCRIPTIONS.get(self.value_type, "an expression")


class OptionSchema:
    """The valid keys of one kind of mapping. Lookups ignore letter case and word separators."""

    def __init__(self, *keys: OptionKey, ignored: str = "") -> None:
        self.by_name = {key.name: key for key in keys}
        self._by_spelling = {
            _normalize_key(spelling): key
            for key in keys
            for spelling in (key.name, *key.aliases.split())
        }
        # Keys that other programs store in the same files.
        self.ignored = frozenset(map(_normalize_key, ignored.split()))

    def find_key(self, spelling: str) -> OptionKey | None:
        """Return the key whose name or alias is `spelling`, if any."""
        return self.by_name.get(spelling) or self._by_spelling.get(_normalize_key(spelling))

    def is_ignored(self, spelling: str) -> bool:
        """Return whether `spelling` is another program's key, which needs no diagnostic."""
        return _normalize_key(spelling) in self.ignored

    def suggest_key(self, spelling: str) -> OptionKey | None:
        """Return the key that `spelling` is probably a typo of, if any."""
        actual = _normalize_key(spelling)
        for name, key in self._by_spelling.items():
            max_distance = 0 if len(name) < 4 else 1 if len(name) < 7 else 2
            if OSA.distance(actual, name) <= max_distance or sorted(actual) == sorted(name):
                return key
        return None

    def format_hint(self, spelling: str) -> str:
        """Return a hint for the unknown key `spelling`: a suggestion, or the valid keys."""
        if suggestion := self.suggest_key(spelling):
            return f"did you mean `{suggestion.name}`?"
        return f"the keys are {', '.join(self.by_name)}"


def parse_flag(text: str) -> bool | None:
    """Return the boolean that `text` spells, such as `yes` or `0`, or None if it spells none."""
    return _FLAG_VALUES.get(text.casefold())


@lru_cache(maxsize=1024)
def _normalize_key(spelling: str) -> str:
    return re.sub(r"[\s_:-]+", "", spelling).casefold()
