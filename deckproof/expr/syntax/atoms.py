"""The `atom`, `symbol` and `argument` rules of the grammar in `parser.py`."""

import unicodedata
from abc import abstractmethod
from collections.abc import Callable
from typing import override

from deckproof.expr.errors import EvaluationError
from deckproof.expr.syntax import interpretations, tree
from deckproof.expr.syntax.calculus import SCRIPT_KINDS
from deckproof.expr.syntax.cursor import make_literal
from deckproof.expr.syntax.interpretations import Interpretation
from deckproof.expr.syntax.spellings import BRACKET_FUNCTIONS
from deckproof.expr.syntax.suffixes import EXPONENTS, SuffixParser
from deckproof.expr.syntax.tokens import TokenKind
from deckproof.expr.syntax.tree import AmbiguousNode, Constant, Node, Operator, is_call, make_call

SIGNS = frozenset((TokenKind.PLUS, TokenKind.MINUS))
STARTS_SYMBOL = frozenset((TokenKind.NAME, TokenKind.ACCENT))
_CONTINUES_SYMBOL = EXPONENTS | {TokenKind.UNDERSCORE, TokenKind.SUBSCRIPT, TokenKind.PRIME}
_STARTS_FRACTION = frozenset((TokenKind.FRACTION, TokenKind.NUMBER, TokenKind.FRAC))
_INVERSE_EXPONENTS = [["{", minus, "1", "}"] for minus in "-−–‒"]
_BRACED_NUMBER = TokenKind.OPEN_BRACE, TokenKind.NUMBER, TokenKind.CLOSE_BRACE
_BRACED_FRACTION = TokenKind.FRAC, *_BRACED_NUMBER, *_BRACED_NUMBER
_AFTER_NEGATIVE = *SIGNS, TokenKind.SLASH, TokenKind.CLOSE, TokenKind.EOF


def make_group(items: tuple[Node, ...]) -> Node:
    """Return the node for `items` in brackets: the only one, or else a vector."""
    return items[0] if len(items) == 1 else make_call(Operator.VECTOR, *items)


class AtomParser(SuffixParser):
    """Parses the operands: numbers, symbols, groups, functions and matrices."""

    # The kind of the innermost unclosed `|` or `‖`, whose next occurrence closes it.
    open_bar: TokenKind | None = None
    # `var` and `std` may also mean the population statistics.
    is_informal = False

    @abstractmethod
    def parse_bare_argument(self) -> Node:
        r"""Parse a function argument without brackets: the `2\pi x` of `\sin 2\pi x`."""

    def parse_atom(self) -> Node:
        """Parse the `atom` rule."""
        if self.kind not in _ATOM_PARSERS:
            raise self.make_error()
        return _ATOM_PARSERS[self.kind](self)

    @override
    def parse_argument(self, *, allow_multidigit: bool = False) -> Node:
        token, text = self.token, self.token.text
        if token.kind is TokenKind.NUMBER:
            must_split = len(text) > 1 and not allow_multidigit and not token.in_prose
            return make_literal(self.consume_character() if must_split else self.advance())
        if token.kind is TokenKind.NAME:
            is_run = text.isascii() and text.isupper() and 1 < len(text) == token.end - token.start
            token = self.consume_character() if is_run else self.advance()
            return self.make_name(token, token)
        self.enter_nesting()
        node = self.parse_atom()
        self.depth -= 1
        return node

    def opens_arguments(self) -> bool:
        """Return whether the current token is a bracket that may enclose arguments."""
        return self.kind is TokenKind.OPEN and self.token.text in ("(", "[", r"\{")

    def parse_symbol(self) -> Node:
        """Parse the `symbol` rule."""
        first = self.advance()
        is_difference = first.text in (r"\Delta", "Δ") and self.kind is TokenKind.NAME
        if first.kind is TokenKind.ACCENT or is_difference:
            self.consume_group()
        node: Node = self.make_name(first)
        is_chi = first.text in (r"\chi", "χ")  # χ² is one symbol.
        while self.kind in _CONTINUES_SYMBOL:
            indices: tuple[Node, ...] | None = None
            if self.kind is TokenKind.UNDERSCORE:
                indices = self.parse_subscript()
            elif self.kind is TokenKind.SUBSCRIPT:
                indices = (make_literal(self.advance()),)
            elif self.kind is TokenKind.CARET and (is_chi or self._starts_label()):
                self.skip_script()
            elif self.kind is TokenKind.PRIME or is_chi:
                self.advance()
            else:
                break
            name = self.make_name(first)
            node = name if indices is None else tree.Indexed(name, node, indices)
        return node

    def _starts_label(self) -> bool:
        """Return whether the superscript is part of the symbol, as in `i^{(12)}` and `z^*`."""
        _, first, second = (token.kind for token in self.peek(3))
        if first is TokenKind.OPEN_BRACE:
            return second in (TokenKind.OPEN, TokenKind.STAR)
        return first is TokenKind.STAR

    def parse_items(self) -> tuple[Node, ...]:
        """Parse the `items` rule."""
        items = [self.parse_expression()]
        while self.accept(TokenKind.COMMA):
            if self.accept(TokenKind.DOTS):
                return (make_call(Operator.INCOMPLETE_LIST, *items),)
            items.append(self.parse_expression())
        return tuple(items)

    def parse_bracketed_items(self) -> tuple[Node, ...]:
        """Parse the `items` rule between the current bracket and the one that closes it."""
        outer_bar, self.open_bar = self.open_bar, None
        self.advance()
        items = self.parse_items()
        self.expect(TokenKind.CLOSE)
        self.open_bar = outer_bar
        return items

    def _parse_number(self) -> Node:
        """Parse a number, including the fractional part of a mixed number."""
        literal = make_literal(self.advance())
        if self.kind not in _STARTS_FRACTION or not literal.text.isdigit():
            return literal
        if self.kind is TokenKind.FRACTION:
            return make_call(Operator.ADD, literal, self._parse_vulgar_fraction())
        if self.matches(TokenKind.NUMBER, TokenKind.SLASH, TokenKind.NUMBER):
            numerator, _, denominator = self.advance(), self.advance(), self.advance()
            fraction = make_call(Operator.DIVIDE, *map(make_literal, (numerator, denominator)))
            return make_call(Operator.ADD, literal, fraction)
        if self.matches(TokenKind.FRAC, TokenKind.NUMBER) or self.matches(*_BRACED_FRACTION):
            return interpretations.interpret_mixed_number(literal, self._parse_fraction())
        return literal

    def _parse_vulgar_fraction(self) -> Node:
        parts = unicodedata.normalize("NFKC", self.advance().text).split("\N{FRACTION SLASH}")
        return make_call(Operator.DIVIDE, *(Constant(int(part)) for part in parts))

    def _parse_fraction(self) -> tree.Call:
        function = Operator.DIVIDE if self.advance().kind is TokenKind.FRAC else "binom"
        return make_call(function, self.parse_argument(), self.parse_argument())

    def _parse_brackets(self) -> Node:
        opener, is_loss = self.token.text, self._starts_accounting_negative()
        node = make_group(self.parse_bracketed_items())
        if opener in (r"\langle", "⟨") and not is_call(node, Operator.VECTOR):
            raise EvaluationError("angle brackets around one item have no numeric value")
        if is_loss:
            return AmbiguousNode(Interpretation.LOSS, node, make_call(Operator.NEGATE, node))
        if opener == r"\{" and not is_call(node, Operator.ADD, Operator.MULTIPLY):
            raise EvaluationError("a set has no numeric value")
        return make_call(BRACKET_FUNCTIONS[opener], node) if opener in BRACKET_FUNCTIONS else node

    def _starts_accounting_negative(self) -> bool:
        """Return whether a whole term such as `($2,000)` starts at the current token."""
        if self.token.text != "(" or not self.matches(TokenKind.OPEN, TokenKind.NUMBER):
            return False
        opener, amount, *rest = self.peek(7)
        kinds = [t.kind for t in rest if t.kind not in (TokenKind.UNIT, TokenKind.SCALE)]
        starts_term = self.index == 0 or self.previous.kind in SIGNS
        ends_term = any(kinds[:2] == [TokenKind.CLOSE, kind] for kind in _AFTER_NEGATIVE)
        # A gap after the bracket is where the caller removed a currency sign.
        return starts_term and ends_term and (opener.end < amount.start or len(amount.text) > 1)

    def _parse_braces(self) -> Node:
        self.advance()
        node = make_group(self.parse_items())
        if infix := self.accept(TokenKind.OVER):
            function = Operator.DIVIDE if infix.text == r"\over" else "binom"
            node = make_call(function, node, self.parse_sum())
        self.expect(TokenKind.CLOSE_BRACE)
        return node

    def _parse_bars(self) -> Node:
        bar = self.advance()
        outer_bar, self.open_bar = self.open_bar, bar.kind
        node = self.parse_sum()
        self.expect(bar.kind)
        self.open_bar = outer_bar
        return make_call(BRACKET_FUNCTIONS[bar.text], node)

    def _parse_root(self) -> Node:
        is_unicode = self.advance().text == "√"
        degree = self.parse_bracketed_items()[0] if self.token.text == "[" else Constant(2)
        return make_call(Operator.ROOT, self.parse_argument(allow_multidigit=is_unicode), degree)

    def _parse_underbrace(self) -> Node:
        self.advance()
        node = self.parse_argument()
        if self.kind in SCRIPT_KINDS:
            self.skip_script()
        return node

    def _parse_function(self) -> Node:
        token = self.advance()
        name, exponent = token.text, None
        base = self._parse_log_base() if name == "log" else ()
        if self.accept(TokenKind.CARET):
            is_inverse = [following.text for following in self.peek(4)] in _INVERSE_EXPONENTS
            exponent = self.parse_argument()
            if is_inverse:
                name, exponent = "inverse_Φ" if name in ("Φ", "Phi") else f"arc{name}", None
        start = self.index
        arguments = self._parse_function_arguments(name)
        node: Node = (call := make_call(name, *arguments, *base))
        has_degrees = any(t.kind is TokenKind.DEGREE for t in self.tokens[start : self.index])
        if not (has_degrees and name in interpretations.TRIGONOMETRIC_FUNCTIONS):
            node = interpretations.interpret_call(call, token.start, self.is_informal)
        is_bracketed_log = name in ("ln", "log") and self.previous.kind is TokenKind.CLOSE
        if is_bracketed_log and self.accept(TokenKind.CARET):
            power = self.parse_exponent()
            argument = make_call(Operator.POWER, arguments[0], power)
            call = make_call(name, argument, *call.arguments[1:])
            log_of_power = interpretations.interpret_call(call, token.start, self.is_informal)
            power_of_log = make_call(Operator.POWER, node, power)
            node = AmbiguousNode(Interpretation.POWER_INSIDE, power_of_log, log_of_power)
        return make_call(Operator.POWER, node, exponent) if exponent else node

    def _parse_log_base(self) -> tuple[Node, ...]:
        """Return the base of `log_2`, `log₂` or `log10(x)` as a tuple, empty if it is absent."""
        if self.accept(TokenKind.UNDERSCORE):
            return (self.parse_argument(),)
        is_adjacent = self.previous.end == self.token.start
        is_inline = is_adjacent and self.matches(TokenKind.NUMBER, TokenKind.OPEN)
        has_base = is_inline or self.kind is TokenKind.SUBSCRIPT
        return (make_literal(self.advance()),) if has_base else ()

    def _parse_function_arguments(self, name: str) -> tuple[Node, ...]:
        was_in_angle, self.in_angle = self.in_angle, name in interpretations.TRIGONOMETRIC_FUNCTIONS
        parse = (
            self._parse_braces if self.kind is TokenKind.OPEN_BRACE else self.parse_bare_argument
        )
        arguments = self.parse_bracketed_items() if self.opens_arguments() else (parse(),)
        self.in_angle = was_in_angle
        return arguments

    def _parse_matrix(self) -> Node:
        begin = self.advance()
        rows: list[Node] = []
        while not self.accept(TokenKind.MATRIX_END):
            cells = [self.parse_sum()]
            while self.accept(TokenKind.AMPERSAND):
                cells.append(self.parse_sum())
            rows.append(make_call(Operator.VECTOR, *cells))
            if self.kind is not TokenKind.MATRIX_END:
                self.expect(TokenKind.ROW)
        matrix = make_call(Operator.VECTOR, *rows)
        return make_call("det", matrix) if "vmatrix" in begin.text else matrix


_ATOM_PARSERS: dict[TokenKind, Callable[[AtomParser], Node]] = {
    TokenKind.NUMBER: AtomParser._parse_number,
    TokenKind.FRACTION: AtomParser._parse_vulgar_fraction,
    TokenKind.OPEN: AtomParser._parse_brackets,
    TokenKind.OPEN_BRACE: AtomParser._parse_braces,
    TokenKind.BAR: AtomParser._parse_bars,
    TokenKind.DOUBLE_BAR: AtomParser._parse_bars,
    TokenKind.FRAC: AtomParser._parse_fraction,
    TokenKind.BINOM: AtomParser._parse_fraction,
    TokenKind.ROOT: AtomParser._parse_root,
    TokenKind.UNDERBRACE: AtomParser._parse_underbrace,
    TokenKind.FUNCTION: AtomParser._parse_function,
    TokenKind.SERIES: AtomParser.parse_series,
    TokenKind.INTEGRAL: AtomParser.parse_integral,
    TokenKind.DERIVATIVE: AtomParser.parse_derivative,
    TokenKind.LIMIT: AtomParser.parse_limit,
    TokenKind.MATRIX_BEGIN: AtomParser._parse_matrix,
}
STARTS_FACTOR = (_ATOM_PARSERS.keys() | STARTS_SYMBOL) - {TokenKind.FRACTION}
