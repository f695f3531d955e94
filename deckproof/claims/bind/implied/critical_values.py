r"""`z_{0.025}`, `t_{0.025,24}`, `\chi^2_{0.05}(3)` and `F_{0.05;3,26}`, in either tail."""

import re
from contextlib import suppress
from typing import cast

from deckproof.claims.bind.implied.context import (
    CardContext,
    InferredSymbols,
    make_difference,
    split_arguments,
)
from deckproof.claims.extract import words
from deckproof.claims.extract.chains import parse_range
from deckproof.claims.extract.field_text import FieldText
from deckproof.expr.errors import EvaluationError
from deckproof.expr.formula import parse_formula
from deckproof.expr.scope import Definition, Scope
from deckproof.expr.syntax.interpretations import Interpretation
from deckproof.expr.syntax.spellings import normalize_symbol
from deckproof.expr.syntax.tree import AmbiguousNode, Call, Constant, Node, Operator, make_call
lazy from deckproof.claims.notations.loading import load_built_in_notation

_SQUARE = r"(?:\^\{?2\}?|²)"
_CRITICAL = re.compile(
    rf"""(?<![A-Za-z\\]) (?P<letter> [zZtF] | \\chi | χ ) (?:{_SQUARE}|\^\{{?\*\}}?)?
    _\{{ (?P<subscript> (?:[^{{}}]|\{{[^{{}}]*\}})* ) \}}
    (?P<brackets> \( (?P<arguments> [^()]* ) \) )? (?(brackets)|(?P<square>{_SQUARE})?)
    """,
    re.X,
)
_NORMALIZED = re.compile(r"[zZtFχ](?:\^?[2*])?_")
_LEVEL = re.compile(r"(?<!\d)0?\.\d|alpha|α|%")


def infer_symbols(context: CardContext) -> InferredSymbols:
    """Yield the definition of each critical value that `context` mentions."""
    for field, match in context.find_matches(_CRITICAL) if "_{" in context.text else ():
        with suppress(EvaluationError):
            yield _define_critical_value(field, match, context.text)


def is_critical_value(symbol: str, scope: Scope) -> bool:
    """Return whether `scope` defines `symbol` as a quantile, by its level in the subscript."""
    definition = scope.get_definition(symbol)
    return bool(definition and definition.is_implied and _NORMALIZED.match(symbol))


def _define_critical_value(
    field: FieldText, match: re.Match[str], text: str
) -> tuple[str, Definition]:
    letter = normalize_symbol(match["letter"])
    symbol = load_built_in_notation("critical-values").symbols[letter.replace("Z", "z")]
    quantile = cast("Call", parse_formula(symbol.formulas[0].forms[0]))
    function, freedom_count = quantile.function, len(quantile.arguments) - 1
    arguments, end = split_arguments(field, *match.span("subscript")), match.end("subscript") + 1
    if len(arguments) <= freedom_count and match["brackets"]:
        arguments += split_arguments(field, *match.span("arguments"))
        end = match.end("brackets")
    elif letter == "χ" and match["square"]:
        end = match.end()
    levels = [argument for argument in arguments if _LEVEL.search(argument.excerpt)]
    if len(levels) != 1 or len(arguments) != freedom_count + 1:
        raise EvaluationError("the subscript is not that of a critical value")
    level = parse_range(levels[0])
    freedom = [parse_range(argument) for argument in arguments if argument is not levels[0]]
    complement = make_difference(Constant(1), level)
    upper, lower = (make_call(function, share, *freedom) for share in (complement, level))
    tree = _select_tail(upper, lower, text, is_symmetric=letter in "zZt")
    may_have_two_tails = letter == "t" or (letter in "zZ" and words.TWO_TAILS.search(text))
    if may_have_two_tails and not (words.ONE_TAIL.search(text) or words.UPPER_TAIL.search(text)):
        # Some tables are indexed by both tails together, or by the area between them.
        one_tail = make_call(Operator.DIVIDE, make_call("min", level, complement), Constant(2))
        two_tailed = make_call(function, make_difference(Constant(1), one_tail), *freedom)
        tree = AmbiguousNode(Interpretation.TWO_TAILS, tree, two_tailed)
    return normalize_symbol(field.text[match.start() : end]), Definition(tree, is_implied=True)


def _select_tail(upper: Node, lower: Node, text: str, *, is_symmetric: bool) -> Node:
    """The subscript may be the area above the value or below it, unless `text` names a tail."""
    high, low = make_call("max", upper, lower), make_call("min", upper, lower)
    has_other_tail = words.LOWER_TAIL.search(text) or words.TWO_TAILS.search(text)
    if words.UPPER_TAIL.search(text) and not has_other_tail:
        return high
    return AmbiguousNode(
        Interpretation.OTHER_TAIL, *((high, low) if is_symmetric else (upper, lower))
    )
