"""Compound notation that the lexer simplifies: derivatives, combinatorics and differentials."""

import re

from deckproof.expr.syntax.spellings import normalize_symbol
from deckproof.expr.syntax.tokens import Token, TokenKind

_D = r"(?:d|∂|\\partial|\\(?:mathrm|text)\{d\})[ ]*"
_ORDER = r"(?:\^\{?[2-4]\}?|[²³])?"
_LETTER = r"(?:\\[a-z]+|[^\W\d²³])"
# \frac{dy}{dx}, or d/dx
LEIBNIZ_PATTERN = rf"""(?x:
      \\[dt]?frac \{{ {_D}{_ORDER} [ ]* {_LETTER}? \}} \{{ {_D}{_LETTER}{_ORDER} \}}
    | \b d{_ORDER} {_LETTER}? /d {_LETTER}{_ORDER} (?![A-Za-z])
    )"""
_LEIBNIZ_PARTS = re.compile(
    rf"(?:\\[dt]?frac\{{)?{_D}({_ORDER}) *({_LETTER}?)(?:/|\}}\{{){_D}({_LETTER})"
)
_SCRIPT = r"(?:\{\w+\}|\d+|[a-z])"
COMBINATORIAL_PATTERN = rf"""(?x:
      (?: \{{\}} | (?<![\w)}}\]]) ) [_^]{_SCRIPT} (?:\\[,!])? (?:[CP]|\\(?:mathrm|text)\{{[CP]\}})
      _{_SCRIPT}                                                                       # {{}}_5C_2
    | \b\d+[CP]\d+\b                                                                   # 5C2
    )"""
_COMBINATORIAL_PART = re.compile(r"\d+|(?<![\\a-z])[a-z](?![a-z])|[CP]")
VARYING_ANNUITY_PATTERN = (
    r"\( (?:\\bar[ ]?)? \{?[ID]\}? [ ]? (?:\\(?:ddot|bar)[ ]?)? \{?[as]\}? \) (?=_)"
)
_ORDERS = {"": 1, "²": 2, "³": 3}


def parse_leibniz(text: str) -> tuple[str, str, int] | None:
    """Return the function, variable and order of the derivative in `text`, or None.

    `d²y/dx²` gives ("y", "x", 2), and `d/dx` gives ("", "x", 1).
    """
    if not (match := _LEIBNIZ_PARTS.match(text)):
        return None
    order = _ORDERS.get(match[1]) or int(match[1].strip("^{}"))
    return normalize_symbol(match[2]), normalize_symbol(match[3]), order


def tokenize_combinatorial(text: str, start: int, end: int) -> list[Token]:
    """Return the tokens of `binom(5, 2)` for `{}_5C_2` in `text[start:end]`; `P` gives `perm`."""
    if len(parts := [*_COMBINATORIAL_PART.finditer(text, start, end)]) < 3:
        return [Token(TokenKind.INVALID, text[start:end], start, end)]
    total, letter, chosen, *_ = parts
    first, second = (
        Token(TokenKind.NUMBER if match[0].isdigit() else TokenKind.NAME, match[0], *match.span())
        for match in (total, chosen)
    )
    function = Token(TokenKind.FUNCTION, "binom" if letter[0] == "C" else "perm", start, start)
    opener, closer = Token(TokenKind.OPEN, "(", start, start), Token(TokenKind.CLOSE, ")", end, end)
    return [function, opener, first, Token(TokenKind.COMMA, ",", *letter.span()), second, closer]


def merge_differentials(tokens: list[Token]) -> list[Token]:
    """Return `tokens` with each `dx` as one token, and its variable as the integral's text."""
    merged: list[Token] = []
    # The index in `merged` and the brace depth of each integral that still lacks a variable.
    pending: list[tuple[int, int]] = []
    depth = 0
    for token in tokens:
        depth += (token.kind is TokenKind.OPEN_BRACE) - (token.kind is TokenKind.CLOSE_BRACE)
        if token.kind is TokenKind.INTEGRAL:
            pending.append((len(merged), depth))
            token = token.with_kind(TokenKind.INTEGRAL, "")
        elif pending and (differential := _extract_differential(merged, token)):
            index, integral_depth = pending.pop()
            merged[index] = merged[index].with_kind(TokenKind.INTEGRAL, differential.text)
            token = differential
            if depth > integral_depth:  # \int \frac{dx}{x}
                if merged[-1].kind is not TokenKind.OPEN_BRACE:
                    continue
                token = differential.with_kind(TokenKind.NUMBER, "1")
        merged.append(token)
    return merged


def _extract_differential(preceding: list[Token], token: Token) -> Token | None:
    """Return the differential that ends at `token`, popping a separate `d` from `preceding`."""
    kind, text, previous = token.kind, token.text, preceding[-1]
    if kind in (TokenKind.WORD, TokenKind.NAME) and len(text) == 2 and text[0] == "d":
        return token.with_kind(TokenKind.DIFFERENTIAL, text[1])
    if kind is TokenKind.NAME and previous.text == "d" and previous.kind is not TokenKind.INTEGRAL:
        preceding.pop()
        return Token(TokenKind.DIFFERENTIAL, normalize_symbol(text), previous.start, token.end)
    return None
