r"""Reduces TeX and Unicode to one plain spelling: `\hat{\beta}_{1}` and `β̂₁` are `ˆβ_1`."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator

from deckproof.claims.extract.field_text import FieldText, TextRange
from deckproof.expr.syntax.lexer import MATH_END, MATH_START
from deckproof.expr.syntax.spellings import GREEK_LETTERS, IGNORED_COMMANDS

_GROUP_REPLACEMENTS = {"square": "²", "hat": "ˆ", "bar": "¯", "font": "", "sum": "Σ"}
_REPLACEMENTS = {
    **dict.fromkeys((*IGNORED_COMMANDS, MATH_START, MATH_END, "**", "&"), ""),
    **dict.fromkeys((r"\,", r"\;", r"\:", "\\ ", "~", r"\quad", r"\qquad", "\u00a0"), " "),
    **{f"\\{name}": letter for name, letter in GREEK_LETTERS.items()},
    **{f"\\{text}": text for text in ("%", "{", "}", "$", "ln", "log", "exp")},
    **{digit: f"_{value}" for value, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    "ᵢ": "_i",
    "ₜ": "_t",
    "ₓ": "_x",
    "ₚ": "_p",
    "ϕ": "φ",
    "−": "-",
    "–": "-",
    "’": "'",
    r"\approx": "≈",
    r"\pm": "±",
    r"\mid": "|",
    "\\\\": "\n",
    r"\cdot": "·",
    r"\times": "×",
}
_TOKEN = re.compile(
    r"""(?P<square> \^2(?!\d) | \^\{2\} ) | (?P<hat> \\(?:wide)?hat\b[ ]* )
    | (?P<bar> \\(?:bar|overline)\b[ ]* ) | (?P<font> \\(?:text|math|operatorname|bm\b)[a-z]* )
    | (?P<accented> [^\W\d][\u0302\u0304] | [ŷȳ] ) | (?P<spelled> [^\W\d_]-(?:hat|bar)\b )
    | (?P<sum> (?:\\sum|∑) (?:\\limits)? (?: _\{[^{}]*\} | _\w )? (?: \^\{[^{}]*\} | \^\w )? )
    | (?P<verbatim> [A-Za-z0-9 .,=()]+ (?![\u0302\u0304]|-(?:hat|bar)\b) )
    | \\[A-Za-z]+ | \\. | \*\* | .""",
    re.X | re.S,
)


def _iter_replacements(text: str) -> Iterator[tuple[str, int, int]]:
    """Yield the plain spelling of each token of `text`, with the token's start and end."""
    in_math = False
    for match in _TOKEN.finditer(text):
        token = match[0]
        in_math = token == MATH_START or (in_math and token != MATH_END)
        if match.lastgroup in ("accented", "spelled"):
            letters = unicodedata.normalize("NFD", token)
            token = ("ˆ" if letters.endswith(("\u0302", "hat")) else "¯") + letters[0]
        elif match.lastgroup in _GROUP_REPLACEMENTS:
            token = _GROUP_REPLACEMENTS[match.lastgroup]
        elif in_math and token in "{}":
            token = ""
        yield _REPLACEMENTS.get(token, token), *match.span()


def to_plain_spelling(tex: str) -> str:
    """Return the plain spelling of the formula `tex`."""
    return "".join(token for token, _, _ in _iter_replacements(MATH_START + tex))


class PlainText:
    """The plain spelling of `field` as `text`, with a mapping between their positions."""

    def __init__(self, field: FieldText) -> None:
        tokens = [*_iter_replacements(field.text)]
        self.field, self.text = field, "".join(token for token, _, _ in tokens)
        self._starts: list[int] = []
        self._ends: list[int] = []
        for token, start, end in tokens:
            is_verbatim = token == field.text[start:end]
            self._starts += range(start, end) if is_verbatim else [start] * len(token)
            self._ends += range(start + 1, end + 1) if is_verbatim else [end] * len(token)

    def get_position(self, field_position: int) -> int:
        """Return the position in `text` of the first character at or after `field_position`."""
        return bisect_left(self._starts, field_position)

    def get_range(self, start: int, end: int) -> TextRange:
        """Return the range of the field that the non-empty `text[start:end]` came from."""
        return TextRange(self.field, self._starts[start], self._ends[end - 1])
