"""Tokens, token kinds and relations."""

from enum import StrEnum, auto

from msgspec import Struct

from deckproof.expr.syntax.tree import Unit


class TokenKind(StrEnum):
    """The lexical category of a token. `spellings.py` lists the spellings of each."""

    NUMBER = auto()
    FRACTION = auto()  # ½
    NAME = auto()
    FUNCTION = auto()
    RELATION = auto()

    PLUS = auto()
    MINUS = auto()
    PLUS_MINUS = auto()
    STAR = auto()  # * and ·
    CROSS = auto()  # ×
    SLASH = auto()
    DIVIDE = auto()  # ÷
    CARET = auto()
    DOUBLE_STAR = auto()
    UNDERSCORE = auto()
    SUPERSCRIPT = auto()  # ²
    SUBSCRIPT = auto()  # ₂
    BANG = auto()
    PERCENT = auto()
    DEGREE = auto()
    PRIME = auto()
    TRANSPOSE = auto()
    DOTS = auto()

    OPEN = auto()
    CLOSE = auto()
    OPEN_BRACE = auto()
    CLOSE_BRACE = auto()
    BAR = auto()
    DOUBLE_BAR = auto()
    COMMA = auto()
    COLON = auto()
    AMPERSAND = auto()
    ROW = auto()  # \\
    BEGIN = auto()
    END = auto()
    MATRIX_BEGIN = auto()
    MATRIX_END = auto()

    FRAC = auto()
    BINOM = auto()
    OVER = auto()  # \over and \choose
    ROOT = auto()
    SERIES = auto()
    INTEGRAL = auto()  # the token's text is the integration variable
    DIFFERENTIAL = auto()  # the dx of an integral
    DERIVATIVE = auto()  # d/dx
    LIMIT = auto()
    EVALUATION_BAR = auto()  # the bar of F|_a^b
    UNDERBRACE = auto()
    ACCENT = auto()
    CURRENCY = auto()

    # The parser rejects these. A caller that interprets the surrounding prose replaces them.
    WORD = auto()
    TEXT = auto()  # \text{…}
    MATH_BOUNDARY = auto()  # the start or end of a formula
    STOP = auto()
    INVALID = auto()

    # Only such a caller creates these. The text of SCALE and POINTS is the scale factor.
    SCALE = auto()  # million
    POINTS = auto()  # basis points
    UNIT = auto()
    AMBIGUOUS = auto()  # marks an expression that has another interpretation

    # Only `FormulaLexer` creates these.
    COMPARISON = auto()  # a relation that is a value
    AND = auto()
    OR = auto()
    NOT = auto()
    DOT_STAR = auto()
    DOT_SLASH = auto()
    DOT_CARET = auto()
    RANGE = auto()  # the colon of y[2:3]
    # Each has no text, and precedes a square bracket.
    INDEX = auto()
    INDEX_OR_FACTOR = auto()

    EOF = auto()


OPENERS = frozenset((TokenKind.OPEN, TokenKind.OPEN_BRACE, TokenKind.MATRIX_BEGIN))
CLOSERS = frozenset((TokenKind.CLOSE, TokenKind.CLOSE_BRACE, TokenKind.MATRIX_END))


class Token(Struct, frozen=True, gc=False):
    """A token and its range in the source text. `text` may differ from the source spelling."""

    kind: TokenKind
    text: str
    start: int
    end: int
    in_prose: bool = False
    # For a UNIT of measurement (not a counted noun): the unit, and whether it is spelled out.
    unit_annotation: tuple[Unit, bool] | None = None

    def with_kind(self, kind: TokenKind, text: str | None = None) -> Token:
        """Return a token at the same range with `kind`, and with `text` if that is given."""
        return Token(kind, self.text if text is None else text, self.start, self.end, self.in_prose)


class Relation(StrEnum):
    """A comparison operator. The value is its canonical spelling."""

    EQUAL = "="
    APPROXIMATELY_EQUAL = "≈"
    LESS = "<"
    GREATER = ">"
    LESS_EQUAL = "≤"
    GREATER_EQUAL = "≥"
    NOT_EQUAL = "≠"


EQUALITIES = frozenset((Relation.EQUAL, Relation.APPROXIMATELY_EQUAL))
