"""The grammar that only formulas have, from the tokens that `FormulaLexer` adds.

expression = conjunction { "or" conjunction }
conjunction = negation { "and" negation }
negation   = "not" negation | sum { comparison sum }
selection  = "[" selector { "," selector } "]"
selector   = expression | [ sum ] ":" [ sum ]
"""

from collections.abc import Callable

from deckproof.expr.syntax.calculus import CalculusParser
from deckproof.expr.syntax.tokens import Relation, TokenKind
from deckproof.expr.syntax.tree import Constant, Node, Operator, make_call


def _join_operands(operator: Operator, operands: list[Node]) -> Node:
    return operands[0] if len(operands) == 1 else make_call(operator, *operands)


class ConditionParser(CalculusParser):
    """Parses conditions and the brackets of a slice."""

    def parse_expression(self) -> Node:
        """Parse a condition, or else a sum."""
        return self._parse_connective(TokenKind.OR, Operator.OR, self._parse_conjunction)

    def _parse_conjunction(self) -> Node:
        return self._parse_connective(TokenKind.AND, Operator.AND, self._parse_negation)

    def _parse_connective(
        self, kind: TokenKind, operator: Operator, parse_operand: Callable[[], Node]
    ) -> Node:
        operands = [parse_operand()]
        while self.accept(kind):
            operands.append(parse_operand())
        return _join_operands(operator, operands)

    def _parse_negation(self) -> Node:
        if self.accept(TokenKind.NOT):
            self.enter_nesting()
            operand = self._parse_negation()
            self.depth -= 1
            return make_call(Operator.NOT, operand)
        left = self.parse_sum()
        comparisons: list[Node] = []
        while relation := self.accept(TokenKind.COMPARISON):
            right = self.parse_sum()
            comparisons.append(make_call(Relation(relation.text), left, right))
            left = right
        return _join_operands(Operator.AND, comparisons) if comparisons else left

    def parse_selection(self, base: Node) -> Node:
        """Parse the brackets after `base`, which hold one selector for each of its dimensions."""
        self.expect(TokenKind.OPEN)
        selectors = [self._parse_selector()]
        while self.accept(TokenKind.COMMA):
            selectors.append(self._parse_selector())
        self.expect(TokenKind.CLOSE)
        return make_call(Operator.SELECT, base, *selectors)

    def _parse_selector(self) -> Node:
        first = Constant(1) if self.kind is TokenKind.RANGE else self.parse_expression()
        if not self.accept(TokenKind.RANGE):
            return first
        is_open_ended = self.kind in (TokenKind.COMMA, TokenKind.CLOSE)
        return make_call(Operator.RANGE, first, *(() if is_open_ended else (self.parse_sum(),)))
