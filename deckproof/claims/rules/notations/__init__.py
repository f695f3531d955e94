"""The rules that need a notation. A card that has none does not import them."""

from contextlib import suppress

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.bind.definitions import parse_definitions
from deckproof.claims.log import ClaimLog
from deckproof.expr.errors import EvaluationError
lazy from deckproof.claims.rules.notations.results import check_results
lazy from deckproof.claims.rules.table_layouts import check_table_layouts

_MAX_TEXT_LENGTH = 10_000


def check_notations(card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence from the notations of `card` to `log`."""
    if not card.notations:
        return
    _mark_defined_results(card, log)
    if len(card.text) > _MAX_TEXT_LENGTH or card.conventions.has_decimal_comma:
        return
    # A card with a number outside the floating-point range is left to the exact rules.
    with suppress(OverflowError, EvaluationError):
        check_results(card, log)
        check_table_layouts(card, log)


def _mark_defined_results(card: BoundCard, log: ClaimLog) -> None:
    """The rule for chains has compared each symbol that a notation's `equations` define."""
    equations = tuple(text for notation, _ in card.notations for text in notation.equations)
    names = {name for _, name in parse_definitions(equations)}
    for statement in card.statements if names else ():
        for index, side in enumerate(statement.values):
            if side and not names.isdisjoint(side.symbols):
                reason = "a given may be the error"
                log.mark_fixes_unsafe(statement.chain.get_range(index, index), reason)
