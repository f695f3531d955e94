"""Rewrite the suffix of a number: a scale word, a percent sign or a unit."""

import re

from deckproof.claims.extract import units, words
from deckproof.claims.extract.rewriter import OPERATORS, TokenRewriter, parse_kinds
from deckproof.expr.syntax.spellings import SI_UNIT_PATTERN
from deckproof.expr.syntax.tokens import Token, TokenKind

_KINDS_AFTER_UNIT = OPERATORS | parse_kinds("relation open close close_brace")
_AMOUNT_ENDS = parse_kinds("number close_brace superscript")
_MONEY = re.compile(r"[$£€¥₹]\s*\d|\d(?:k|bn)\b")
_SHORT_SCALE = re.compile(
    r"""(?P<gap> \s|\\[,\ ]|~ )? (?: \\(?:text\w*|mathrm)\{[ ]?(?P<in_text>[A-Za-z]{1,3})\}
                                   | (?P<bare>[A-Za-z]{1,3}) (?![\w(^]|/s) )     # 30\text{m}, 300k
    """,
    re.X,
)
_SQUARED = re.compile(r"\s*(?:\^\s*(?:2|\{2\})|²)")
_MAX_UNIT_TOKEN_COUNT = 10
# After a prefix that is set apart from it: `2\text{ k}\Omega`.
_OHM = re.compile(r"(?:\\,| )?(?:\\Omega|Ω)")


def make_unit_token(text: str, start: int, end: int, *, in_prose: bool) -> Token:
    """Return the `UNIT` token for `text[start:end]`, annotated if it is a unit of measure."""
    unit_text = text[start:end]
    return Token(TokenKind.UNIT, unit_text, start, end, in_prose, units.parse_unit(unit_text))


class SuffixRewriter(TokenRewriter):
    """The rewriting rules that produce `SCALE`, `POINTS`, `PERCENT` and `UNIT` tokens."""

    def rewrite_number(self, token: Token) -> None:
        """Output the number `token`, followed by a `SCALE` for a suffix as in `300k` or `£30m`."""
        match = _SHORT_SCALE.match(self.text, token.end)
        is_money = match and self.previous.kind is TokenKind.CURRENCY
        self.output.append(token)
        # In a formula, the k of `2k` is a variable.
        if not match or not (is_money or token.in_prose or match["in_text"]):
            return
        if _OHM.match(self.text, match.end()):
            return
        suffix, is_attached = match["in_text"] or match["bare"], not match["gap"]
        scale = words.SHORT_SCALES.get(suffix)
        if is_money or (is_attached and _MONEY.search(self.text, self.start, self.end)):
            scale = scale or words.MONEY_SCALES.get(suffix)
        elif is_attached and suffix in words.MONEY_SCALES and self._may_be_about_money(suffix):
            scale = words.MONEY_SCALES[suffix]
            self.emit(TokenKind.AMBIGUOUS, token)
        if scale and (is_money or is_attached or len(suffix) > 1):
            span = token.end, match.end()
            self.emit_merged(Token(TokenKind.SCALE, str(scale), *span, token.in_prose))

    def _may_be_about_money(self, suffix: str) -> bool:
        if suffix.startswith("M"):
            return not words.CHEMISTRY.search(self.text)
        return suffix in "Km" and bool(_MONEY.search(self.text))

    def rewrite_percent(self, token: Token) -> None:
        """Output the percent sign `token`, merging a following square into one `POINTS` token."""
        if squared := _SQUARED.match(self.text, token.end):
            token = Token(TokenKind.POINTS, "%²", token.start, squared.end(), token.in_prose)
        self.emit_merged(token)

    def try_emit_symbol_unit(self, token: Token) -> bool:
        r"""Output a unit such as °C or `\,kg` that starts at `token`; return whether one does."""
        if self.previous.kind not in _AMOUNT_ENDS:
            return False
        is_spaced = self.previous.end < token.start
        if end := units.find_symbol_unit_end(self.text, token.start, allow_letters=is_spaced):
            self.emit_merged(make_unit_token(self.text, token.start, end, in_prose=token.in_prose))
        return bool(end)

    def emit_word_unit(self, token: Token) -> None:
        """Output the prose unit that starts at `token`, then `STOP` unless an operator follows."""
        if points := words.PERCENTAGE_POINTS.match(self.text, token.start):
            self.emit_merged(Token(*_classify_points(points), *points.span(), True))
            return
        if self._try_emit_scale(token.text, token):
            return
        end = token.end
        for candidate in self.tokens[self.index : self.index + _MAX_UNIT_TOKEN_COUNT]:
            if not self._continues_unit(candidate):
                break
            self.index, end = self.index + 1, candidate.end
        end = max(units.find_unit_end(self.text, end), units.find_unit_end(self.text, token.end))
        self.emit_merged(make_unit_token(self.text, token.start, end, in_prose=True))
        following = self.peek()
        if following.kind is TokenKind.NUMBER and units.is_subunit(self.peek(1).text, token.text):
            # `3 min 54 s` is a sum.
            self.emit_ambiguous(TokenKind.PLUS, Token(TokenKind.PLUS, "+", end, end, True))
        elif following.kind not in _KINDS_AFTER_UNIT and following.text not in words.OPERATORS:
            self.output.append(Token(TokenKind.STOP, token.text, end, end, True))

    def is_text_unit(self, content: str) -> bool:
        r"""Return whether `\text{content}` after an operand is a unit, rather than a name."""
        following = self.peek().kind
        is_symbol = self.previous.kind is TokenKind.NUMBER and SI_UNIT_PATTERN.match(content)
        if content[0] in " (/" or units.parse_unit(content) or is_symbol:
            return following is not TokenKind.UNDERSCORE
        return content.islower() and following not in (TokenKind.UNDERSCORE, TokenKind.OPEN)

    def emit_text_unit(self, token: Token, phrase: str, phrase_words: list[str]) -> None:
        r"""Output `token`, which is `\text{phrase}`, as a unit. `phrase_words` are lowercase."""
        if points := words.PERCENTAGE_POINTS.match(phrase):
            kind, text = _classify_points(points)
            self.emit(kind, token, text)
            return
        self._try_emit_scale(phrase_words[0], token)
        if re.search(r"(?<![\w^{-])\d", phrase) and phrase[0] != "(":
            self.emit(TokenKind.AMBIGUOUS, token)
        end = units.find_unit_end(self.text, token.end)
        self.emit_merged(make_unit_token(self.text, token.start, end, in_prose=False))
        if phrase_words[-1] in words.STOP_WORDS:
            self.emit(TokenKind.STOP, token)

    def _continues_unit(self, token: Token) -> bool:
        is_word_next = self.peek(1).kind is TokenKind.WORD
        if token.kind is TokenKind.WORD:
            is_operator = token.text in words.OPERATORS and not is_word_next
            return not is_operator and token.text.lower() not in words.STOP_WORDS
        is_hyphen = token.kind is TokenKind.MINUS and not any(self.get_spacing(token))
        is_connector = is_hyphen or token.kind is TokenKind.SLASH
        return is_word_next if is_connector else token.kind is TokenKind.SUPERSCRIPT

    def _try_emit_scale(self, word: str, token: Token) -> bool:
        if scale := words.SCALES.get(word.lower().removesuffix("s")):
            self.emit(TokenKind.SCALE, token, str(scale))
        return bool(scale)


def _classify_points(match: re.Match[str]) -> tuple[TokenKind, str]:
    """Return the token kind and the divisor for a `match` of `words.PERCENTAGE_POINTS`."""
    kind = TokenKind.POINTS if "point" in match[0] or len(match[0]) < 5 else TokenKind.PERCENT
    return kind, "10000" if match[1] else "100"
