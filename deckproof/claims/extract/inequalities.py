"""Parse an inequality in one variable, such as the event or function domain `0 < x ≤ 1`."""

from typing import NamedTuple

from deckproof.claims.extract.chains import parse_chain
from deckproof.claims.extract.field_text import TextRange
from deckproof.expr.errors import EvaluationError
from deckproof.expr.syntax.tokens import Relation
from deckproof.expr.syntax.tree import (
    Call,
    Node,
    Operator,
    get_symbol,
    get_variable_names,
    make_call,
)

_CONVERSES = {
    Relation.LESS: Relation.GREATER,
    Relation.GREATER: Relation.LESS,
    Relation.LESS_EQUAL: Relation.GREATER_EQUAL,
    Relation.GREATER_EQUAL: Relation.LESS_EQUAL,
}
_COMPLEMENTS = {Relation.GREATER: Relation.LESS_EQUAL, Relation.GREATER_EQUAL: Relation.LESS}


class Inequality(NamedTuple):
    """The values of `variable` that satisfy all `conditions`, or the complement of that set."""

    variable: str
    # Each pair means `variable <relation> bound`.
    conditions: list[tuple[Relation, Node]]
    is_complement: bool = False


def parse_inequality(text_range: TextRange, variables: set[str]) -> Inequality:
    """Parse `text_range` as bounds on one of `variables`, or raise `EvaluationError`."""
    error = EvaluationError(f"{text_range.excerpt} is not an inequality in one variable")
    chain = parse_chain(text_range)
    trees = [side.tree for side in chain.sides if side.tree] if chain else []
    if not chain or len(trees) != len(chain.sides):
        raise error
    has_variable = [
        bool(get_variable_names(tree) & variables) or get_symbol(tree) in variables
        for tree in trees
    ]
    if has_variable not in ([True, False], [False, True], [False, True, False]):
        raise error
    first, last = chain.relations[0], chain.relations[-1]
    conditions = [] if has_variable[0] else [(_CONVERSES.get(first, first), trees[0])]
    conditions += [] if has_variable[-1] else [(last, trees[-1])]
    subject = trees[has_variable.index(True)]
    if get_symbol(subject) in variables:
        return Inequality(get_symbol(subject), conditions)
    if isinstance(subject, Call) and subject.function is Operator.BARS and len(conditions) == 1:
        # `|x| < a` is `-a < x < a`, and `|x| > a` is the complement of `-a ≤ x ≤ a`.
        (relation, bound), name = conditions[0], get_symbol(subject.arguments[0])
        if name in variables and relation in _CONVERSES:
            upper = _COMPLEMENTS.get(relation, relation)
            conditions = [(upper, bound), (_CONVERSES[upper], make_call(Operator.NEGATE, bound))]
            return Inequality(name, conditions, relation in _COMPLEMENTS)
    raise error
