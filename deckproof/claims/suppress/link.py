"""Two adjacent sides of a chain that both have values, with the text around them."""

from typing import NamedTuple

from msgspec.structs import replace

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.bind.scopes import Statement
from deckproof.claims.compare.comparison import Comparison
from deckproof.claims.compare.operands import OperandIndex
from deckproof.claims.extract.chains import Chain, Side
from deckproof.claims.extract.field_text import FieldText
from deckproof.expr.evaluate import Evaluation, evaluate_constant
from deckproof.expr.numbers import Number
from deckproof.expr.syntax.tokens import Relation


class Link(NamedTuple):
    """The sides at `index` and `index + 1` of `statement`, whose values are `left` and `right`."""

    card: BoundCard
    statement: Statement
    side_index: int
    left: Evaluation
    right: Evaluation
    operands: OperandIndex
    # The previous statement, if only white space separates the two.
    above: Statement | None = None

    @property
    def chain(self) -> Chain:
        """The chain that contains the link."""
        return self.statement.chain

    @property
    def field(self) -> FieldText:
        """The field that contains the link."""
        return self.chain.field

    @property
    def sides(self) -> tuple[Side, Side]:
        """The left and the right side."""
        return self.chain.get_link_sides(self.side_index)

    @property
    def relation(self) -> Relation:
        """The relation between the sides."""
        return self.chain.relations[self.side_index]

    @property
    def is_first(self) -> bool:
        """Whether the link starts its chain."""
        return self.side_index == 0

    @property
    def is_last(self) -> bool:
        """Whether the link ends its chain."""
        return self.side_index == len(self.chain.relations) - 1

    @property
    def numbers(self) -> tuple[Number, Number] | None:
        """The two values, or None if one is a vector or a matrix."""
        left, right = self.left.number, self.right.number
        return None if left is None or right is None else (left, right)

    @property
    def follows_value(self) -> bool:
        """Whether an earlier side of its chain has a value."""
        return any(self.statement.values[: self.side_index])

    @property
    def excerpts(self) -> tuple[str, str]:
        """The text of the left and of the right side, without their units."""
        left, right = (self.field.get_excerpt(side.start, side.end) for side in self.sides)
        return left, right

    @property
    def start(self) -> int:
        """The position in the field's text at which the link starts."""
        return self.sides[0].start

    @property
    def end(self) -> int:
        """The position at which it ends, before any unit."""
        return self.sides[1].end

    @property
    def unit_end(self) -> int:
        """The position at which it ends, after any unit."""
        return self.sides[1].unit_end

    @property
    def text(self) -> str:
        """The text of the link."""
        return self.field.text[self.start : self.end]

    @property
    def text_before(self) -> str:
        """The few words that precede the link."""
        return self.field.get_text_before(self.start)

    def compare_left(self, left: Evaluation) -> Comparison:
        """Return the link as a comparison, with `left` in place of its left side."""
        return Comparison(left, self.relation, self.right, self.operands)

    def is_plausible_with(self, value: Number) -> bool:
        """Return whether the link would hold, up to rounding, if its left side were `value`."""
        quantity = self.right.quantity
        operand = replace(quantity, value=value) if quantity else value
        return self.compare_left(evaluate_constant(operand, self.left.scope)).is_plausible()
