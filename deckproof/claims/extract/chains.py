"""Split text into chains such as `a = b ≈ c`, and parse each side."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from deckproof.claims.extract import brackets, units, words
from deckproof.claims.extract.disambiguation import tokenize_passage
from deckproof.claims.extract.field_text import FieldText, TextRange
from deckproof.claims.extract.rewriter import OPERATORS, parse_kinds
from deckproof.claims.extract.suffixes import make_unit_token
from deckproof.expr.errors import EvaluationError
from deckproof.expr.formula import to_expression_text
from deckproof.expr.library import FORMULA_FUNCTIONS, FUNCTIONS
from deckproof.expr.syntax.cursor import make_literal
from deckproof.expr.syntax.formula_lexer import FormulaLexer
from deckproof.expr.syntax.lexer import MATH_START, Lexer
from deckproof.expr.syntax.parser import parse_tokens
from deckproof.expr.syntax.tokens import CLOSERS, EQUALITIES, OPENERS, Relation, Token, TokenKind
from deckproof.expr.syntax.tree import Node

# The tokens of each side, and the relations between the sides.
type _TokenChain = tuple[list[list[Token]], tuple[Relation, ...]]

_SIDE_TERMINATORS = parse_kinds("relation stop comma row ampersand begin end")
_NAME_KINDS = parse_kinds("name accent integral derivative")
_UNIT_KINDS = parse_kinds("unit currency")
_ANNOTATION_KINDS = _UNIT_KINDS | {TokenKind.AMBIGUOUS}
_LABEL_KINDS = _UNIT_KINDS | {TokenKind.PLUS, TokenKind.MINUS}
_LABEL = re.compile(r"(?<![\\A-Za-z])[A-Za-z]+|[$£€¥₹]")
_LAYOUT = re.compile(r"(?:[\s\x02\x03.,:;?*&${}]|\\[A-Za-z]+|\\\W)*+")
_PLAIN_NUMBER = re.compile(r"(?:\d+|\d{1,3}(?:,\d{3})+)(?:\.\d+)?")
# The order of a derivative, or a rising factorial: `Φ^{(3)}`, `(x + 1)^{(n)}`.
_ORDER_SUPERSCRIPT = re.compile(r"\^(?:(?<=[)Φ]\^)|(?<=Phi\^))\{\(\w\)\}")
_PREFIXED_SYMBOL = re.compile(r"\b(?:[kMGT][b-df-hj-np-tv-z]{2,3}|[kmµnMG][A-Z][a-z]{0,2})\b")
_CASES = re.compile(r"\\begin\{[dr]?cases\}|\\left\\\{\s*\\begin")
_SPACING = frozenset(("&", "\n", r"\quad", r"\qquad"))
_MAX_SPACING_TOKEN_COUNT, _MAX_ROW_TOKEN_COUNT = 8, 200


class Side(Struct, frozen=True, gc=False):
    """One expression of a chain, with its range in the field's text."""

    # The range excludes a trailing unit.
    start: int
    end: int
    # None if parsing failed; `parse_error` then has the message.
    tree: Node | None
    parse_error: str
    has_names: bool = False
    # Whether the text has another interpretation than `tree`.
    is_ambiguous: bool = False
    in_prose: bool = False
    # The first word of each unit or label, in order, with "" for each plus or minus sign.
    labels: tuple[str, ...] = ()
    # The end of the range including a trailing unit.
    unit_end: int = 0
    # Symbols such as Mpc, whose size is lost from the value.
    unknown_units: frozenset[str] = frozenset()


class Chain(Struct, frozen=True, gc=False):
    """Expressions in `field` joined by relations; `relations[i]` follows `sides[i]`."""

    field: FieldText
    sides: tuple[Side, ...]
    relations: tuple[Relation, ...]

    @property
    def start(self) -> int:
        """The position in the field's text at which the chain starts."""
        return self.sides[0].start

    @property
    def end(self) -> int:
        """The position at which it ends, before any unit."""
        return self.sides[-1].end

    @property
    def unit_end(self) -> int:
        """The position at which it ends, after any unit."""
        return self.sides[-1].unit_end

    @property
    def last_equal_index(self) -> int:
        """The index of the last side that is joined to the first by equalities only."""
        for index, relation in enumerate(self.relations):
            if relation not in EQUALITIES:
                return index
        return len(self.relations)

    @property
    def is_hypothetical(self) -> bool:
        """Whether the chain follows a word such as "if", "suppose" or "solve"."""
        return bool(words.HYPOTHESIS_PREFIX.search(self.field.get_text_before(self.start)))

    def get_side_range(self, index: int) -> TextRange:
        """Return the text range of the side at `index`."""
        side = self.sides[index]
        return TextRange(self.field, side.start, side.end)

    def get_link_sides(self, index: int) -> tuple[Side, Side]:
        """Return the two sides of the relation at `index`."""
        return self.sides[index], self.sides[index + 1]

    def get_range(self, first: int = 0, last: int = -1) -> TextRange:
        """Return the text range from the side at index `first` through the side at `last`."""
        return TextRange(self.field, self.sides[first].start, self.sides[last].end)


def extract_chains(field: FieldText, *, has_decimal_comma: bool = False) -> Iterator[Chain]:
    """Yield each chain in `field` that has at least one relation."""
    lexer = Lexer(field.text, FUNCTIONS, has_decimal_comma=has_decimal_comma)
    for start, end in field.find_passages():
        for sides, relations in _split_chains(_tokenize_range(lexer, start, end, in_prose=True)):
            if relations:
                yield Chain(field, tuple(_make_side(side, field.text) for side in sides), relations)


def parse_chain(text_range: TextRange) -> Chain | None:
    """Return the chain in `text_range`, which may have one side; None unless there is just one."""
    field, start, end = text_range
    text = field.text
    in_prose = start >= len(text) or text[start] == MATH_START or not field.is_in_math(start)
    tokens = _tokenize_range(Lexer(text, FUNCTIONS), start, end, in_prose=in_prose)
    match [(sides, relations) for sides, relations in _split_chains(tokens) if any(sides)]:
        case [(sides, relations)]:
            return Chain(field, tuple(_make_side(side, text) for side in sides), relations)
    return None


def parse_whole_chain(text_range: TextRange) -> Chain | None:
    """Return the chain in `text_range`, or None if anything but layout stands beside it."""
    if not (chain := parse_chain(text_range)):
        return None
    field, start, end = text_range
    outside = field.text[start : chain.start] + field.text[chain.unit_end : end]
    return chain if _LAYOUT.fullmatch(outside) else None


def parse_side(text_range: TextRange) -> Side | None:
    """Return `text_range` as a side, or None unless it is a single expression."""
    chain = parse_chain(text_range)
    return chain.sides[0] if chain and not chain.relations else None


def parse_range(text_range: TextRange) -> Node:
    """Return the syntax tree of the expression in `text_range`, or raise `EvaluationError`."""
    side = parse_side(text_range)
    if not side or not side.tree:
        raise EvaluationError(f"cannot parse {text_range.excerpt} as an expression")
    return side.tree


@lru_cache(maxsize=4096)
def parse_expression(source: str) -> Node:
    """Return the syntax tree of `source`, a `given` or a check, or raise `EvaluationError`.

    `source` may contain the same words and units as a formula on a card, and also conditions,
    slices and elementwise operators.
    """
    text = to_expression_text(source)
    if _PLAIN_NUMBER.fullmatch(text):  # Most sources are a number from a card's prose.
        return make_literal(Token(TokenKind.NUMBER, text, 0, len(text)))
    return _build_tree(_tokenize_formula(text), text)


def parse_equation(source: str) -> tuple[Node, Node]:
    """Return the trees of both sides of the definition `source`, or raise `EvaluationError`."""
    text = to_expression_text(source)
    sides, relations = next(_split_chains(_tokenize_formula(text, is_equation=True)))
    if relations[:1] != (Relation.EQUAL,):
        raise EvaluationError(f"`{source}` is not an equation")
    return _build_tree(sides[0], text), _build_tree(sides[1], text)


def _tokenize_formula(text: str, *, is_equation: bool = False) -> list[Token]:
    lexer = FormulaLexer(text, FUNCTIONS, FORMULA_FUNCTIONS, is_equation=is_equation)
    return _tokenize_range(lexer, 0, len(text), in_prose=False)


def _tokenize_range(lexer: Lexer, start: int, end: int, *, in_prose: bool) -> list[Token]:
    tokens = tokenize_passage(lexer, start, end, in_prose=in_prose)
    if lexer.text.find("{array}", start, end) >= 0:
        brackets.convert_arrays_to_matrices(tokens)
    if _CASES.search(lexer.text, start, end):
        _split_cases(tokens)
    return brackets.resolve_brackets(tokens)


def _split_cases(tokens: list[Token]) -> None:
    """End the statement before each row that starts with an inequality, such as `< 0`."""
    for index, (token, following) in enumerate(pairwise(tokens)):
        is_inequality = following.kind is TokenKind.RELATION and following.text not in EQUALITIES
        if token.kind is TokenKind.ROW and is_inequality:
            tokens[index] = token.with_kind(TokenKind.STOP)


def _split_chains(tokens: list[Token]) -> Iterator[_TokenChain]:
    """Split `tokens` at the relations and terminators that are outside brackets."""
    sides: list[list[Token]] = [[]]
    relations: list[Relation] = []
    depth = 0
    has_columns = False
    for index, token in enumerate(tokens):
        kind = token.kind
        depth += (kind in OPENERS) - (kind in CLOSERS)
        if depth or kind not in _SIDE_TERMINATORS:
            sides[-1].append(token)
        elif kind is TokenKind.RELATION:
            relations.append(Relation(token.text))
            sides.append([])
        # With two columns of equations, a row's `=` does not continue the last chain above it.
        elif (has_columns and kind is TokenKind.ROW) or not _is_in_chain(tokens, index, sides[-1]):
            has_columns |= kind is TokenKind.AMPERSAND and bool(relations)
            if kind is TokenKind.BEGIN and relations:
                sides[-1].append(token)
            yield sides, tuple(relations)
            sides, relations = [[]], []
    yield sides, tuple(relations)


def _is_in_chain(tokens: list[Token], index: int, side: list[Token]) -> bool:
    """Return whether `tokens[index]`, which follows `side`, is only layout within a chain."""
    token = tokens[index]
    if token.text not in _SPACING and token.kind is not TokenKind.ROW:
        return False
    lookahead = tokens[index + 1 : index + _MAX_SPACING_TOKEN_COUNT]
    is_column_next = bool(lookahead) and lookahead[0].text == "&"
    if token.text == "&" and side and is_column_next:
        return False
    following = next((later for later in lookahead if later.text not in _SPACING), token)
    if following.kind is TokenKind.RELATION or not side or side[-1].kind in OPERATORS:
        return True
    if following.kind not in OPERATORS or token.text == "\n":
        return False
    # A row that starts with an operator continues the previous row, unless it has its own relation.
    for later in tokens[index + 1 : index + _MAX_ROW_TOKEN_COUNT]:
        if later.kind in (TokenKind.ROW, TokenKind.RELATION):
            return later.kind is TokenKind.ROW or token.text == "&" or is_column_next
    return True


def _build_tree(tokens: list[Token], text: str, *, is_informal: bool = False) -> Node:
    """Parse `tokens` without their labels, and with each currency as a unit after its number."""
    if _ANNOTATION_KINDS.isdisjoint([token.kind for token in tokens]):
        return parse_tokens(tokens, text, is_informal=is_informal)
    parser_tokens: list[Token] = []
    currency = None
    for token in tokens:
        if token.kind is TokenKind.CURRENCY:
            currency = token
        elif token.unit_annotation or token.kind not in _ANNOTATION_KINDS:
            parser_tokens.append(token)
            if currency and token.kind is TokenKind.NUMBER:
                if name := units.CURRENCY_UNITS.get(currency.text[-1]):
                    parser_tokens.append(_make_currency_unit(currency, name, token.end))
                currency = None
    return parse_tokens(parser_tokens, text, is_informal=is_informal)


def _make_currency_unit(sign: Token, name: str, position: int) -> Token:
    unit = units.ParsedUnit(((name, 1),), is_spelled_out=True)
    return replace(sign, kind=TokenKind.UNIT, start=position, end=position, unit_annotation=unit)


def _get_label(token: Token) -> str:
    match = _LABEL.search(token.text) if token.kind in _UNIT_KINDS else None
    return match[0].lower() if match else ""


def _find_unknown_units(tokens: list[Token]) -> frozenset[str]:
    texts = (token.text for token in tokens if token.kind is TokenKind.UNIT)
    symbols = (symbol for text in texts for symbol in _PREFIXED_SYMBOL.findall(text))
    return frozenset(symbol for symbol in symbols if units.parse_unit(symbol) is None)


def _make_side(tokens: list[Token], text: str) -> Side:
    if not tokens:
        return Side(0, 0, None, "one side of the relation is empty")
    first, last = tokens[0], tokens[-1]
    if last.kind is not TokenKind.UNIT and (span := units.find_unit_after_formula(text, last.end)):
        tokens = [*tokens, make_unit_token(text, *span, in_prose=True)]
    try:
        tree, message = _build_tree(tokens, text, is_informal=True), ""
    except EvaluationError as error:
        tree, message = None, str(error)
    if _ORDER_SUPERSCRIPT.search(text, first.start, last.end):
        tree, message = None, "a superscript in brackets may be an order, and not an exponent"
    kinds = [token.kind for token in tokens]
    labels: tuple[str, ...] = ()
    unknown_units: frozenset[str] = frozenset()
    if not _UNIT_KINDS.isdisjoint(kinds):
        labeled = (token for token in tokens if token.kind in _LABEL_KINDS and token.text != "()")
        labels = tuple(map(_get_label, labeled))
        unknown_units = _find_unknown_units(tokens)
        last = next((token for token in reversed(tokens) if token.kind is not TokenKind.UNIT), last)
    has_names = not _NAME_KINDS.isdisjoint(kinds)
    is_ambiguous = TokenKind.AMBIGUOUS in kinds or kinds.count(TokenKind.PLUS_MINUS) > 1
    is_ambiguous |= bool(unknown_units)
    start, in_prose, unit_end = first.start, first.in_prose, tokens[-1].end
    return Side(
        start,
        last.end,
        tree,
        message,
        has_names,
        is_ambiguous,
        in_prose,
        labels,
        unit_end,
        unknown_units,
    )
