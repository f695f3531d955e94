"""The `suffix` rule of the grammar in `parser.py`: scripts, signs and units after an operand."""

from msgspec.structs import replace

from deckproof.expr.errors import EvaluationError, LimitExceededError
from deckproof.expr.syntax import interpretations, tree
from deckproof.expr.syntax.calculus import SCRIPT_KINDS
from deckproof.expr.syntax.conditions import ConditionParser
from deckproof.expr.syntax.cursor import TokenCursor, make_literal
from deckproof.expr.syntax.tokens import TokenKind
from deckproof.expr.syntax.tree import Constant, Node, Operator, is_call, make_call

EXPONENTS = frozenset((TokenKind.CARET, TokenKind.SUPERSCRIPT))
_SCALINGS = frozenset((TokenKind.PERCENT, TokenKind.POINTS, TokenKind.SCALE, TokenKind.DEGREE))
_POSTFIXES = frozenset((TokenKind.TRANSPOSE, TokenKind.BANG, TokenKind.DOTS, TokenKind.UNIT))
_FORMULA_SUFFIXES = frozenset((TokenKind.DOT_CARET, TokenKind.INDEX))
_SUFFIXES = EXPONENTS | _SCALINGS | _POSTFIXES | _FORMULA_SUFFIXES | {TokenKind.UNDERSCORE}


class SuffixParser(ConditionParser):
    """Parses what follows an operand and binds more tightly than a product."""

    # True inside the argument of a trigonometric function.
    in_angle = False

    def parse_suffixes(self, node: Node) -> Node:
        """Apply every following suffix to `node`, and return the result."""
        while self.kind in _SUFFIXES:
            if self.kind in SCRIPT_KINDS and is_call(node, Operator.ADD) and self._is_plus_script():
                self.skip_script()
                node = make_call("max", node, Constant(0))  # The positive part, `(S - K)^+`.
            elif self._starts_bounds():
                node = self.parse_at_bounds(node)
            elif self.accept(TokenKind.CARET):
                node = self._parse_superscript(node)
            elif self.accept(TokenKind.DOT_CARET):
                node = make_call(Operator.ELEMENTWISE_POWER, node, self.parse_exponent())
            elif self.accept(TokenKind.INDEX):
                node = self.parse_selection(node)
            elif self.kind in _SCALINGS:
                node = interpretations.interpret_suffix(node, self.advance(), self.in_angle)
            elif self.kind is TokenKind.SUPERSCRIPT:
                node = make_call(Operator.POWER, node, make_literal(self.advance()))
            elif self.kind is TokenKind.UNDERSCORE and not isinstance(node, tree.Literal):
                node = tree.Indexed(None, node, self.parse_subscript())
            elif annotation := self.token.unit_annotation:
                self.advance()
                node = self._parse_unit_exponent(tree.UnitNode(node, *annotation))
            elif self.accept(TokenKind.TRANSPOSE):
                node = make_call(Operator.TRANSPOSE, node)
            elif not self.matches(TokenKind.BANG, TokenKind.BANG) and self.accept(TokenKind.BANG):
                node = make_call("factorial", node)
            elif isinstance(node, tree.Literal) and self.accept(TokenKind.DOTS):
                node = make_call(Operator.TRUNCATED_DECIMAL, node)
            else:
                break
        return node

    def _parse_unit_exponent(self, node: tree.UnitNode) -> Node:
        r"""Apply a following exponent to the unit of `node` alone, as in `\text{27 cm}^3`."""
        is_currency = self.previous.start == self.previous.end
        if is_currency or not self.accept(TokenKind.CARET):
            return node
        if not isinstance(exponent := self.parse_argument(), tree.Literal):
            raise self.make_error("the exponent of a unit must be a number")
        unit = tuple((name, power * exponent.numeral.value) for name, power in node.unit)
        return replace(node, unit=unit)

    def _starts_bounds(self) -> bool:
        """Return whether both scripts follow a square bracket, as in `[F]_a^b`."""
        if self.kind not in SCRIPT_KINDS or self.previous.kind is not TokenKind.CLOSE:
            return False
        lookahead = TokenCursor(self.tokens[self.index :], self.text)
        lookahead.skip_script()
        is_square = self.previous.text in ("]", r"\rbrack")
        return is_square and lookahead.kind in SCRIPT_KINDS and lookahead.kind is not self.kind

    def _is_plus_script(self) -> bool:
        braced_plus = TokenKind.OPEN_BRACE, TokenKind.PLUS, TokenKind.CLOSE_BRACE
        return self.matches(self.kind, TokenKind.PLUS) or self.matches(self.kind, *braced_plus)

    def _parse_superscript(self, base: Node) -> Node:
        """Parse what follows `^`, and return the transpose or a power of `base`."""
        first, second, third = self.peek(3)
        is_braced = first.kind is TokenKind.OPEN_BRACE and third.kind is TokenKind.CLOSE_BRACE
        script = second if is_braced else first
        is_letter_t = script.text == "T" and not isinstance(base, tree.Literal)
        if first.kind is TokenKind.NAME and first.text.startswith("T") and first.text != "T":
            self.parse_argument()  # U^TU
        elif is_letter_t or script.kind is TokenKind.TRANSPOSE:
            self.consume_group()
        else:
            return make_call(Operator.POWER, base, self.parse_exponent())
        return make_call(Operator.TRANSPOSE, base)

    def parse_exponent(self) -> Node:
        """Parse what follows `^`, with its sign and any further exponent."""
        self.enter_nesting()
        is_negative = self.accept(TokenKind.MINUS)
        exponent = self.parse_argument(allow_multidigit=True)
        if self.accept(TokenKind.CARET):
            exponent = self._parse_superscript(exponent)
        self.depth -= 1
        return make_call(Operator.NEGATE, exponent) if is_negative else exponent

    def parse_subscript(self) -> tuple[Node, ...]:
        r"""Return the indices, or () if the subscript is a label, as in `a_{\overline{n}|}`."""
        self.advance()
        if self.kind is not TokenKind.OPEN_BRACE:
            return (self.parse_argument(allow_multidigit=True),)
        tokens = self.consume_group()
        try:
            return self.parse_nested(tokens)
        except LimitExceededError:
            raise
        except EvaluationError:
            return ()
