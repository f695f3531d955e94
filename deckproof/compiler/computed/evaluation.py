r"""Evaluates the expression of a `\val` or of a condition, with the arithmetic that claims use."""

from typing import NamedTuple

from deckproof.claims.compare.relations import satisfies_exactly
from deckproof.claims.extract.chains import parse_expression
from deckproof.compiler.computed.angles import AngleConvention
from deckproof.expr.conditions import make_scalar_condition
from deckproof.expr.errors import EvaluationError
from deckproof.expr.evaluate import Evaluation, evaluate_tree, try_evaluate
from deckproof.expr.formula import simplify_quantity
from deckproof.expr.quantities import Quantity
from deckproof.expr.scope import BindingSource, Scope, walk_definitions
from deckproof.expr.syntax.interpretations import DEGREE, Interpretation
from deckproof.expr.syntax.tokens import Relation
from deckproof.expr.syntax.tree import Application, Node, get_symbol

_AMBIGUITY_MESSAGES = {
    Interpretation.COMMON_LOG: r"log has more than one meaning; write \ln or \log_{10}",
    Interpretation.DEGREES: "the angle may be in degrees or in radians; write sin(a°) or "
    r'sin(a \text{ rad}), or say "in degrees" or "in radians" on the card',
}


class CardScope(NamedTuple):
    """A card's `symbols` and its angle convention."""

    symbols: Scope
    angles: AngleConvention

    def evaluate_expression(self, source: str, *, is_printed_angle: bool = False) -> Quantity:
        """Return the value of `source`, in the simplest of its units."""
        result = self._evaluate_tree(parse_expression(source), is_printed_angle=is_printed_angle)
        quantity = simplify_quantity(result.operand)
        # The card prints the degree sign itself, as in `\val{a}^\circ`.
        return Quantity(quantity.value, ()) if quantity.unit == DEGREE else quantity

    def evaluate_condition(self, source: str) -> bool:
        """Return whether the condition `source` holds, for every element of a vector."""
        tree = make_scalar_condition(parse_expression(source), self.symbols)
        return bool(self._evaluate_tree(tree, is_printed_angle=False).value)

    def _evaluate_tree(self, tree: Node, *, is_printed_angle: bool) -> Evaluation:
        """Evaluate `tree`, or raise if its value depends on a convention that is undecided."""
        scope = self.symbols.set_interpretation(Interpretation.DECIMAL_COMMA, False)
        uses_degrees = self.angles.uses_degrees(tree, scope, is_printed_angle=is_printed_angle)
        result = evaluate_tree(tree, scope.set_interpretation(Interpretation.DEGREES, uses_degrees))
        if result.source is BindingSource.AMBIGUOUS:
            raise EvaluationError(_describe_ambiguity(tree, scope))
        for interpretation, message in _AMBIGUITY_MESSAGES.items():
            if interpretation in result.open_interpretations:
                other = result.toggle(interpretation)
                if not satisfies_exactly(result.value, Relation.EQUAL, other.value):
                    raise EvaluationError(message)
        return result


def _describe_ambiguity(tree: Node, scope: Scope) -> str:
    """Return the interpretations of the innermost ambiguous symbol that `tree` depends on."""
    for node in reversed(walk_definitions(tree, scope)):
        value = try_evaluate(node, scope) if get_symbol(node) else None
        if value and value.source is BindingSource.AMBIGUOUS:
            name = get_symbol(node)
            if isinstance(node, Application):
                head = get_symbol(node.head)
                return f"`{name}` may be a function or a product; for a product, write `{head} * …`"
            if name not in scope.bindings:
                return f"`{name}` may be one symbol or a product; for a product, write `*`"
            return f"`{name}` has more than one value or meaning on this card"
    return "it can be read in more than one way"
