"""The parser's position in a token sequence, with lookahead and a nesting limit."""

from collections.abc import Sequence

from deckproof.expr.errors import MAX_DEPTH, LimitExceededError, ParseError
from deckproof.expr.syntax.numerals import parse_numeral
from deckproof.expr.syntax.spellings import normalize_symbol
from deckproof.expr.syntax.tokens import Token, TokenKind
from deckproof.expr.syntax.tree import Literal, Name

_OPENERS = frozenset((TokenKind.OPEN, TokenKind.OPEN_BRACE))
_CLOSERS = frozenset((TokenKind.CLOSE, TokenKind.CLOSE_BRACE))


class TokenCursor:
    """A cursor over `tokens`, whose ranges index `text`, starting at nesting level `depth`."""

    def __init__(self, tokens: Sequence[Token], text: str, depth: int = 0) -> None:
        end = tokens[-1].end if tokens else 0
        # EOF padding lets `peek` return up to three tokens at any index.
        self.tokens = [*tokens, *[Token(TokenKind.EOF, "", end, end)] * 3]
        self.text, self.depth, self.index = text, depth, 0
        self.token = self.tokens[0]
        self.kind = self.token.kind

    @property
    def previous(self) -> Token:
        """The most recently consumed token."""
        return self.tokens[self.index - 1]

    def peek(self, count: int) -> list[Token]:
        """Return up to `count` tokens, starting at the current one, without consuming them."""
        return self.tokens[self.index : self.index + count]

    def matches(self, *kinds: TokenKind) -> bool:
        """Return whether the tokens from the current one on have the given `kinds`."""
        return self.kind is kinds[0] and kinds == tuple(t.kind for t in self.peek(len(kinds)))

    def advance(self) -> Token:
        """Consume and return the current token. Raise `ParseError` at the end of input."""
        if (consumed := self.token).kind is TokenKind.EOF:
            raise self.make_error()
        self.index += 1
        self.token = self.tokens[self.index]
        self.kind = self.token.kind
        return consumed

    def accept(self, kind: TokenKind) -> Token | None:
        """Consume and return the current token if it has `kind`; otherwise return None."""
        return self.advance() if self.kind is kind else None

    def expect(self, kind: TokenKind) -> Token:
        """Consume and return the current token. Raise `ParseError` unless it has `kind`."""
        if self.kind is not kind:
            raise self.make_error()
        return self.token if kind is TokenKind.EOF else self.advance()

    def consume_character(self) -> Token:
        """Split the first character off the current token, and return it as a token."""
        kind, text, start = self.kind, self.token.text, self.token.start
        self.token = self.tokens[self.index] = Token(kind, text[1:], start + 1, self.token.end)
        return Token(kind, text[0], start, start + 1)

    def consume_group(self) -> list[Token]:
        """Consume a balanced group, or else one token. Return the tokens inside the group."""
        start, depth = self.index, int(self.advance().kind in _OPENERS)
        while depth:
            kind = self.advance().kind
            depth += (kind in _OPENERS) - (kind in _CLOSERS)
        return self.tokens[start + 1 : self.index - 1]

    def skip_script(self) -> None:
        """Consume a `^` or `_` and its argument."""
        self.advance()
        self.consume_group()

    def enter_nesting(self) -> None:
        """Increment `depth`, which the caller decrements. Raise beyond `MAX_DEPTH`."""
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise LimitExceededError(f"the expression is nested more than {MAX_DEPTH} levels deep")

    def make_error(self, message: str = "") -> ParseError:
        """Return an error at the current token. `message` defaults to reporting that token."""
        actual = "end of expression" if self.kind is TokenKind.EOF else f"`{self.token.text}`"
        return ParseError(message or f"unexpected {actual}", self.token.start, self.token.end)

    def make_name(self, first: Token, last: Token | None = None) -> Name:
        """Return the name spelled from `first` to `last`, by default the last token consumed."""
        end = (last or self.previous).end
        return Name(normalize_symbol(self.text[first.start : end]), first.start, end)


def make_literal(token: Token) -> Literal:
    """Return the literal for the numeric `token`."""
    return Literal(parse_numeral(token.text), token.text, token.start, token.end)
