"""The base class of the token rewriting pass, and the sets of token kinds that it uses."""

from deckproof.expr.syntax.lexer import MATH_END, MATH_START, Lexer
from deckproof.expr.syntax.tokens import Token, TokenKind


def parse_kinds(names: str) -> frozenset[TokenKind]:
    """Return the token kinds whose lowercase names are listed in `names`, separated by spaces."""
    return frozenset(map(TokenKind, names.split()))


OPERATORS = parse_kinds("plus minus plus_minus star cross slash divide caret")
OPERAND_ENDS = parse_kinds(
    "number fraction name close close_brace percent degree bang unit scale points superscript"
)
OPERAND_STARTS = parse_kinds("number fraction name open currency frac root function binom integral")
_MATH_DELIMITERS = frozenset((MATH_START, MATH_END))
_SENTINEL = Token(TokenKind.STOP, "", -1, -1)


class TokenRewriter:
    """A cursor over `tokens`, those of `lexer.text[start:end]`, that builds an `output` list."""

    def __init__(self, tokens: list[Token], lexer: Lexer, start: int, end: int) -> None:
        self.tokens, self.text, self.start, self.end = tokens, lexer.text, start, end
        self.has_decimal_comma = lexer.has_decimal_comma
        self.index = 0
        self.output: list[Token] = []

    @property
    def previous(self) -> Token:
        """The last output token, or a `STOP` if there is none."""
        return self.output[-1] if self.output else _SENTINEL

    def follows_kinds(self, *kinds: TokenKind) -> bool:
        """Return whether the last output tokens have the given `kinds`."""
        return kinds == tuple(token.kind for token in self.output[-len(kinds) :])

    def peek(self, offset: int = 0) -> Token:
        """Return the input token `offset` ahead, ignoring math delimiters and bold markers."""
        for token in self.tokens[self.index : self.index + offset + 4]:
            if token.text not in _MATH_DELIMITERS and not (token.text == "**" and token.in_prose):
                if not offset:
                    return token
                offset -= 1
        return _SENTINEL

    def emit(self, kind: TokenKind, token: Token, text: str | None = None) -> None:
        """Output a copy of `token` with `kind` and, if given, `text`."""
        self.output.append(token.with_kind(kind, text))

    def emit_ambiguous(self, kind: TokenKind, token: Token) -> None:
        """Output `token` as `kind`, and mark the enclosing side as ambiguous."""
        self.emit(TokenKind.AMBIGUOUS, token)
        self.emit(kind, token)

    def emit_merged(self, token: Token) -> None:
        """Output `token` and discard the remaining input tokens that it covers."""
        self.output.append(token)
        while self.index < len(self.tokens) and self.tokens[self.index].start < token.end:
            self.index += 1

    def get_spacing(self, token: Token) -> tuple[bool, bool]:
        """Return whether `token` has whitespace before it, and whether it has any after it."""
        before = self.text[token.start - 1 : token.start]
        return not before.strip(), not self.text[token.end : token.end + 1].strip()

    def is_operand_next(self) -> bool:
        """Return whether the remaining input starts with an operand, which may be negated."""
        following = self.peek(1) if self.peek().kind is TokenKind.MINUS else self.peek()
        return following.kind in OPERAND_STARTS
