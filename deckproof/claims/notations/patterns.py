"""Translates a notation's spellings, names and phrases into regular expressions."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, lru_cache

from deckproof.claims.notations import words
from deckproof.claims.notations.plain_text import to_plain_spelling

_CAPTURING_GROUP = re.compile(r"(?<!\\)\((?!\?)")
_ESCAPE_OR_CLASS = re.compile(r"\\(?:[xuUN][\w{} ]*|.)|\[\^?\]?(?:\\.|[^]])*\]")
_INNERMOST_GROUP = re.compile(r"\(([^()]*)\)")
# Private-use characters stand for the groups that have been analyzed.
_FIRST_PLACEHOLDER = 0xE000
_REQUIRED_ITEM = re.compile(r"(?:[a-zα-ωˆ=]+|[\ue000-\uf8ff])(?![?*{])")
# The `##` of a diagonal element, here `\0`, repeats its index.
_SPELLING_PARTS = {"_": "_?", "#": r"_?(\d{1,4})", "\0": r"(\d\d?(?=,)|\d(?=\d\b)),?\d\d?"}


@lru_cache(maxsize=8)
def _normalize_text(text: str) -> str:
    return text.lower().replace(" ", "").replace("_", "")


class FilteredPattern:
    """The regex `source`, which can match only a text that has one of the `literals`.

    A notation has hundreds of patterns and a card matches few, so most are never compiled or run.
    """

    def __init__(self, source: str, literals: Sequence[str]) -> None:
        self._source, self._literals = source, {*map(_normalize_text, literals)}

    @cached_property
    def regex(self) -> re.Pattern[str]:
        """The compiled pattern."""
        return re.compile(self._source)

    def find_matches(self, text: str) -> Iterator[re.Match[str]]:
        """Yield the matches in the plain `text`."""
        has_literal = any(map(_normalize_text(text).__contains__, self._literals))
        return self.regex.finditer(text) if has_literal else iter(())


def find_required_literals(pattern: str) -> list[str]:
    """Return runs of letters, one of which is in each match of `pattern`. A run may be empty."""
    by_group: dict[str, list[str]] = {}

    def choose_literals(branches: str) -> Iterator[str]:
        for branch in branches.split("|"):
            options = (by_group.get(item, [item]) for item in _REQUIRED_ITEM.findall(branch))
            yield from max(options, key=lambda literals: min(map(len, literals)), default=[""])

    def replace_group(group: re.Match[str]) -> str:
        placeholder = chr(_FIRST_PLACEHOLDER + len(by_group))
        by_group[placeholder] = [""] if group[1].startswith("?") else [*choose_literals(group[1])]
        return placeholder

    text, count = _ESCAPE_OR_CLASS.sub(".", pattern).lower(), 1
    while count:
        text, count = _INNERMOST_GROUP.subn(replace_group, text)
    return [*choose_literals(text)]


@cache
def compile_pattern(pattern: str) -> re.Pattern[str]:
    """Compile a condition or a heading, which ignores case."""
    return re.compile(pattern, re.I)


@lru_cache(maxsize=256)
def has_pattern(text: str, pattern: str) -> bool:
    """Return whether `text` contains the condition `pattern`, which is empty if there is none."""
    return bool(pattern and compile_pattern(pattern).search(text))


@cache
def translate_spellings(spellings: str) -> FilteredPattern:
    """Return the pattern for `spellings`, with spaces and underscores optional.

    Its only group is the index.
    """
    plain = sorted(map(to_plain_spelling, spellings.split()), key=len, reverse=True)
    alternatives = "|".join(
        " ?".join(_SPELLING_PARTS.get(c) or re.escape(c) for c in spelling.replace("##", "\0"))
        for spelling in plain
    )
    literals = [spelling.partition("#")[0] for spelling in plain]
    return FilteredPattern(rf"(?<![\w\\ˆ¯])(?<![a-z]')(?:{alternatives})(?![^\W_])", literals)


@cache
def translate_names(names: tuple[str, ...]) -> FilteredPattern:
    """Return the pattern for `names`, in which a space is also a hyphen.

    Its only group is the index.
    """
    pattern = _CAPTURING_GROUP.sub("(?:", "|".join(names)).replace(" ", r"[\s-]*")
    source = rf"(?i)(?<!\w)(?:{pattern.replace('#', words.INDEX)})(?![^\W_])"
    return FilteredPattern(
        source, [item for name in names for item in find_required_literals(name)]
    )


@cache
def translate_phrase(phrase: str) -> FilteredPattern:
    """Return the pattern for `phrase`, with spaces optional. Its only group is the value."""
    pattern = _CAPTURING_GROUP.sub("(?:", phrase).replace(" ", r"\s*")
    source = "(?i)" + pattern.replace("@", words.PHRASE_NUMBER)
    return FilteredPattern(source, find_required_literals(phrase))


@cache
def translate_stem(stem: str) -> FilteredPattern:
    """Return the pattern for a word that starts with `stem`."""
    return FilteredPattern(rf"(?i)(?<![^\Wˆ])(?<!\\)(?:{stem})\w*", find_required_literals(stem))
