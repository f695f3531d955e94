r"""The entry point for a formula that has no prose around it.

>>> calculate(r"\frac{x}{4} + sqrt(16)", x=2)
4.5
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np

from deckproof.expr import units
from deckproof.expr.errors import EvaluationError
from deckproof.expr.evaluate import evaluate_tree
from deckproof.expr.library import FORMULA_FUNCTIONS, FUNCTIONS
from deckproof.expr.numbers import to_rational
from deckproof.expr.quantities import Operand, Quantity
from deckproof.expr.scope import Scope
from deckproof.expr.syntax.formula_lexer import FormulaLexer
from deckproof.expr.syntax.parser import parse_tokens
from deckproof.expr.syntax.spellings import normalize_symbol
from deckproof.expr.syntax.tokens import Token, TokenKind
from deckproof.expr.syntax.tree import Node
from deckproof.expr.values import PlainValue, Value, to_plain

# A formula, or a list of formulas as YAML or JSON gives it.
type ExpressionSource = str | Sequence[ExpressionSource] | Mapping[str, ExpressionSource]


def calculate(source: ExpressionSource, /, **variables: PlainValue) -> PlainValue:
    """Return the value of `source` with `variables`, as an int, a float or an array."""
    return to_plain(evaluate_formula(parse_formula(to_expression_text(source)), Scope(), variables))


def evaluate_formula(tree: Node, scope: Scope, variables: Mapping[str, PlainValue]) -> Value:
    """Return the value of `tree` in `scope` with `variables`, in the simplest of its units."""
    values = {
        normalize_symbol(name): value if isinstance(value, np.ndarray) else to_rational(value)
        for name, value in variables.items()
    }
    return simplify_quantity(evaluate_tree(tree, scope, variables=values).operand).value


def simplify_quantity(operand: Operand) -> Quantity:
    """Return `operand` as a quantity that has one unit for each dimension."""
    if not isinstance(operand, Quantity):
        return Quantity(operand, ())
    unit = units.simplify_unit(operand.unit)
    return Quantity(operand.convert_to(unit), unit)


def to_expression_text(source: ExpressionSource) -> str:
    """Return `source` as one formula. A list becomes a vector."""
    if isinstance(source, Mapping):
        raise EvaluationError("it is a mapping, not an expression")
    if isinstance(source, str):
        return source.strip().strip("$")
    return f"[{', '.join(map(to_expression_text, source))}]"


@lru_cache(maxsize=4096)
def parse_formula(text: str) -> Node:
    """Return the tree of the formula `text`, in which a run of letters is one name."""
    tokens = FormulaLexer(text, FUNCTIONS, FORMULA_FUNCTIONS).tokenize(0, len(text), in_prose=False)
    return parse_tokens([*map(_to_formula_token, tokens)], text)


def _to_formula_token(token: Token) -> Token:
    if token.kind is TokenKind.DOUBLE_STAR:
        return token.with_kind(TokenKind.CARET)
    if token.kind is not TokenKind.TEXT:
        return token
    return token.with_kind(TokenKind.FUNCTION if token.text in FUNCTIONS else TokenKind.NAME)
