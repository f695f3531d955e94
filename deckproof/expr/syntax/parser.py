r"""A recursive-descent parser from tokens to an expression tree.

    sum       = product { ("+" | "-" | "±") product }
    product   = signed { ("*" | "×" | "/" | "÷") signed | power }      2 \pi r is a product
    signed    = ("+" | "-") signed | power
    power     = (symbol [ "(" items ")" ] | atom) { suffix }
    suffix    = "^" argument | "_" indices | "²" | "ᵀ" | "!" | "%" | "°" | scale | unit | "…"
    symbol    = (name | accent group) { "_" indices | "₁" | "'" | "^" label }
    atom      = number [ fraction ] | "(" items ")" | "{" items [ "\over" sum ] "}" | "|" sum "|"
              | ("\frac" | "\binom") argument argument | "\sqrt" [ "[" sum "]" ] argument
              | function [ "_" argument ] [ "^" argument ] ( "(" items ")" | product )
              | matrix | series | integral | derivative | limit | at_bounds      see calculus.py
    argument  = "{" sum "}" | one character | atom                     \frac12
    items     = sum { "," sum } [ "," "…" ]
    matrix    = "\begin{pmatrix}" sum { ("&" | "\\") sum } "\end{pmatrix}"

Notation with two meanings becomes an `AmbiguousNode` that holds both (see `interpretations.py`).
This module has the operators. `atoms.py`, `suffixes.py` and `conditions.py` have the other rules.
"""

from collections.abc import Container, Sequence
from typing import override

from msgspec.structs import replace

from deckproof.expr.errors import EvaluationError
from deckproof.expr.syntax import interpretations, tree
from deckproof.expr.syntax.atoms import SIGNS, STARTS_FACTOR, STARTS_SYMBOL, AtomParser, make_group
from deckproof.expr.syntax.interpretations import Interpretation
from deckproof.expr.syntax.spellings import FUNCTION_LETTERS, SI_UNIT_PATTERN
from deckproof.expr.syntax.suffixes import EXPONENTS
from deckproof.expr.syntax.tokens import Token, TokenKind
from deckproof.expr.syntax.tree import AmbiguousNode, Constant, Node, Operator, is_call, make_call

_ADDITIONS = SIGNS | {TokenKind.PLUS_MINUS}
_CONTINUES_SUM = _ADDITIONS | {TokenKind.EVALUATION_BAR}
_MULTIPLICATIONS = {TokenKind.STAR: Operator.MULTIPLY, TokenKind.CROSS: Operator.CROSS}
_ELEMENTWISE_OPERATORS = {
    TokenKind.DOT_STAR: Operator.ELEMENTWISE_MULTIPLY,
    TokenKind.DOT_SLASH: Operator.ELEMENTWISE_DIVIDE,
}
_DIVISIONS = frozenset((TokenKind.SLASH, TokenKind.DIVIDE))
_BEFORE_NUMBER = frozenset((TokenKind.CLOSE, TokenKind.CLOSE_BRACE, TokenKind.BANG, TokenKind.BAR))


def parse_tokens(tokens: Sequence[Token], text: str, *, is_informal: bool = False) -> Node:
    """Return the tree for `tokens`, whose ranges index `text`.

    With `is_informal`, `var` and `std` may also mean the population statistics. Raise
    `EvaluationError` unless the tokens form exactly one expression.
    """
    parser = _Parser([t for t in tokens if t.kind is not TokenKind.INDEX_OR_FACTOR], text)
    parser.index_offsets = {t.start for t in tokens if t.kind is TokenKind.INDEX_OR_FACTOR}
    parser.is_informal = is_informal
    root = parser.parse_expression()
    parser.expect(TokenKind.EOF)
    return root


def _make_product(operator: Operator, left: Node, right: Node) -> Node:
    if isinstance(right, tree.UnitNode):
        # The unit of `3 × 10^8 m/s` applies to the whole number.
        if tree.is_scientific_notation(amount := make_call(operator, left, right.amount)):
            return replace(right, amount=amount)
    is_outer = is_call(right, Operator.TRANSPOSE) and not is_call(left, Operator.TRANSPOSE)
    return make_call(Operator.OUTER_PRODUCT if is_outer else operator, left, right)


def _make_plus_minus(center: Node, margin: Node) -> Node:
    pair = make_call(Operator.PLUS_MINUS, center, margin)
    return AmbiguousNode(Interpretation.UPPER_FIRST, pair, make_call(Operator.REVERSE, pair))


def _replace_operand(node: Node, operand: Node, replacement: Node) -> Node:
    """Return `node`, which is `operand` with suffixes, with those suffixes on `replacement`."""
    if node is operand:
        return replacement
    match node:
        case tree.Call(function, (first, *rest)):
            return make_call(function, _replace_operand(first, operand, replacement), *rest)
        case tree.UnitNode(amount):
            return replace(node, amount=_replace_operand(amount, operand, replacement))
        case AmbiguousNode(interpretation, default, alternative):
            replaced = (_replace_operand(n, operand, replacement) for n in (default, alternative))
            return AmbiguousNode(interpretation, *replaced)
        case tree.Indexed(_, base):
            return replace(node, base=_replace_operand(base, operand, replacement))
    raise EvaluationError("an element needs parentheses before bounds")


class _Parser(AtomParser):
    # The offsets of the square brackets that index the symbol before them, if it is a vector.
    index_offsets: Container[int] = ()

    @override
    def parse_sum(self) -> Node:
        terms = [self.parse_product()]
        while self.kind in _CONTINUES_SUM:
            if self.kind is TokenKind.EVALUATION_BAR:
                terms = self.parse_evaluation_bar(terms)
                continue
            sign, term = self.advance().kind, self.parse_product()
            if sign is TokenKind.PLUS_MINUS:
                terms = [_make_plus_minus(make_call(Operator.ADD, *terms), term)]
            else:
                term = interpretations.interpret_term(term, terms)
                terms.append(make_call(Operator.NEGATE, term) if sign is TokenKind.MINUS else term)
        return terms[0] if len(terms) == 1 else make_call(Operator.ADD, *terms)

    @override
    def parse_product(self) -> Node:
        node = self.parse_signed()
        while True:
            if operator := _MULTIPLICATIONS.get(self.kind):
                self.advance()
                node = _make_product(operator, node, self.parse_signed())
            elif operator := _ELEMENTWISE_OPERATORS.get(self.kind):
                self.advance()
                node = make_call(operator, node, self.parse_signed())
            elif self.kind in _DIVISIONS:
                node = self.parse_quotient(node)
            elif self.starts_factor():
                node = self.parse_implicit_product(node)
            else:
                return node

    @override
    def parse_bare_argument(self) -> Node:
        node = self.parse_signed()
        while self.starts_factor() and self.kind not in (TokenKind.FUNCTION, TokenKind.OPEN):
            names = tree.get_variable_names(node)
            if names and (self.kind is not TokenKind.NAME or self.token.text in ("e", *names)):
                break  # In `\cos x\, e^x`, the argument ends at `x`.
            node = self.parse_implicit_product(node)
        # In `\cos \pi/3` the divisor is part of the angle.
        if self.in_angle and self.matches(TokenKind.SLASH, TokenKind.NUMBER):
            if interpretations.contains_pi(node):
                self.advance()
                return make_call(Operator.DIVIDE, node, self.parse_power())
        return node

    @override
    def starts_factor(self) -> bool:
        return self.kind in STARTS_FACTOR and self.kind is not self.open_bar

    def parse_implicit_product(self, left: Node) -> Node:
        """Parse the factor that follows `left` with no operator, and return their product."""
        previous, first = self.previous, self.token
        follows_power = self.tokens[self.index - 2].kind is TokenKind.CARET and not first.in_prose
        allows_number = follows_power or previous.kind in _BEFORE_NUMBER
        if first.kind is TokenKind.NUMBER and not allows_number:
            raise self.make_error(f"missing operator before `{first.text}`")
        product = _make_product(Operator.MULTIPLY, left, self.parse_power())
        is_last = self.previous is first and self.kind is TokenKind.EOF
        if is_last and previous.end < first.start and SI_UNIT_PATTERN.fullmatch(first.text):
            # After a measurement such as `7 × 10^{-3}`, the letter is more likely its unit.
            if tree.is_scientific_notation(left):
                return AmbiguousNode(Interpretation.GROUPING, left, product)
            return AmbiguousNode(Interpretation.UNIT, product, left)
        return product

    def parse_quotient(self, dividend: Node) -> Node:
        """Parse a division sign and the divisor of `dividend`.

        The extent of the divisor is ambiguous in `1/2(8)`, `6 ÷ 1/2` and `6/2×10^3`.
        """
        previous, slash = self.previous, self.advance()
        divisor = extended_divisor = self.parse_signed()
        is_spaced = slash.kind is TokenKind.DIVIDE or previous.end < slash.start
        default: Node = make_call(Operator.DIVIDE, dividend, divisor)
        is_tight_fraction = self.kind is TokenKind.SLASH and self.previous.end == self.token.start
        is_fraction = isinstance(dividend, tree.Literal) and not is_spaced
        if is_fraction and isinstance(divisor, tree.UnitNode):
            # The unit of `1/2 hour` applies to the whole fraction.
            default = replace(divisor, amount=make_call(Operator.DIVIDE, dividend, divisor.amount))
        while True:
            if self.starts_factor():
                operator, factor = Operator.MULTIPLY, self.parse_implicit_product(Constant(1))
            elif self.starts_power_of_ten() or (is_spaced and self.kind is TokenKind.SLASH):
                operator = _MULTIPLICATIONS.get(self.advance().kind, Operator.DIVIDE)
                factor, is_spaced = self.parse_power(), False
            else:
                break
            default = make_call(operator, default, factor)
            extended_divisor = make_call(operator, extended_divisor, factor)
        if extended_divisor is divisor:
            return default
        alternative: Node = make_call(Operator.DIVIDE, dividend, extended_divisor)
        is_scientific = all(is_call(node, Operator.CROSS) for node in (dividend, extended_divisor))
        if is_scientific or (is_call(extended_divisor, Operator.DIVIDE) and is_tight_fraction):
            default, alternative = alternative, default  # 6×10^8 / 2×10^3, and 6 ÷ 1/2
        return AmbiguousNode(Interpretation.GROUPING, default, alternative)

    def starts_power_of_ten(self) -> bool:
        return any(self.matches(TokenKind.CROSS, TokenKind.NUMBER, kind) for kind in EXPONENTS)

    def parse_signed(self) -> Node:
        self.enter_nesting()
        if self.kind not in _ADDITIONS:
            node = self.parse_power()
        elif self.accept(TokenKind.PLUS_MINUS):
            node = _make_plus_minus(Constant(0), self.parse_signed())
        else:
            sign, node = self.advance().kind, self.parse_signed()
            node = make_call(Operator.NEGATE, node) if sign is TokenKind.MINUS else node
        self.depth -= 1
        return node

    @override
    def parse_power(self) -> Node:
        first = self.token
        node = self.parse_symbol() if self.kind in STARTS_SYMBOL else self.parse_atom()
        may_be_element = self.token.start in self.index_offsets
        if first.kind not in STARTS_SYMBOL or not self.opens_arguments():
            if first.kind is TokenKind.OPEN_BRACE and is_call(node, Operator.MULTIPLY):
                # Braces are invisible, so the exponent of `{200e}^x` applies to e.
                factor, last = tree.get_children(node)
                return make_call(Operator.MULTIPLY, factor, self.parse_suffixes(last))
            return self.parse_suffixes(node)
        arguments = self.parse_bracketed_items()
        application = tree.Application(self.make_name(first), node, arguments)
        # A suffix applies to the whole of `f(x)^2`, but to the group alone in `a(b + c)^2`.
        operand = application if first.text in FUNCTION_LETTERS else make_group(arguments)
        product = suffixed = self.parse_suffixes(operand)
        if suffixed is operand:
            product = application
        elif operand is not application:
            product = make_call(Operator.MULTIPLY, node, suffixed)
        if not may_be_element or len(arguments) > 1:
            return product
        element = _replace_operand(suffixed, operand, make_call(Operator.SELECT, node, *arguments))
        return tree.ElementOrProduct(node, element, product)

    @override
    def parse_nested(self, tokens: list[Token]) -> tuple[Node, ...]:
        parser = _Parser(tokens, self.text, self.depth + 1)
        items = parser.parse_items()
        parser.expect(TokenKind.EOF)
        return items
