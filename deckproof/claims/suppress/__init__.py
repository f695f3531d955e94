"""Finds the caveat that keeps a link from being reported as wrong, or as verified.

A link is `wrong` only if it is a complete equation that the card asserts, and no other notation
accounts for it. Another notation is a caveat only if the link then holds.
"""

from collections.abc import Callable, Mapping

from deckproof.claims.suppress import boundaries, context, labels, magnitude, notations
from deckproof.claims.suppress.link import Link
from deckproof.expr.errors import EvaluationError

type _Tests = Mapping[Callable[[Link], bool], str]

_COLUMN_CAVEAT = "its numbers in brackets refer to columns or equations"
# These make even a match meaningless.
_MATCH_CAVEATS: _Tests = {
    labels.has_column_references: _COLUMN_CAVEAT,
    notations.may_be_in_other_base: "its numbers may be in another base",
    notations.has_mixed_unknown_units: "it has several units of unknown size",
}
FAILURE_CAVEATS: _Tests = {
    labels.has_column_references: _COLUMN_CAVEAT,
    labels.has_date_or_time: "it contains a date or a time of day",
    boundaries.has_ambiguous_syntax: "it can be parsed in more than one way",
    labels.starts_with_label: "its left side may be a label",
    boundaries.starts_earlier: "the calculation starts before the part that can be read",
    boundaries.has_split_number: "a number in it may be only part of one",
    boundaries.continues_other_chain: "it may continue another equation on the line above",
    labels.has_symbol_as_label: "a word in it may stand for a number",
    labels.has_name_of_next_chain: "the words in it may name another calculation",
    boundaries.continues_in_words: "the words after its result are part of that result",
    context.is_denied: "the card calls it false",
    context.is_condition: "it may be a condition on its symbols",
    context.is_estimate: "it is an approximation",
    context.is_correspondence: "it sets one number beside another",
    context.counts_other_things: "its two sides count different things",
    context.has_reused_symbol: "a symbol in it may have another value here",
    notations.is_running_calculation: 'its equals sign means "then"',
    notations.is_modular_or_in_other_base: "it holds with a modulus or in another base",
    notations.has_other_phi: "its Φ may not be the normal distribution function",
    notations.is_relative_change: "it holds if the percentage is the change that the ratio gives",
    notations.has_other_unit: "it holds if its sides are in different units",
    notations.omits_stated_scale: "it holds if some amounts are in thousands, millions or per cent",
    notations.differs_by_thousands: "it holds if one side is in thousands or millions",
    magnitude.has_unrelated_sides: "its sides are too different to be meant as one number",
}


def find_caveat(link: Link, *, holds: bool) -> str | None:
    """Return why the outcome of `link`, which `holds` or fails, proves nothing; or None."""
    tests = _MATCH_CAVEATS if holds else FAILURE_CAVEATS
    try:
        return next((caveat for applies, caveat in tests.items() if applies(link)), None)
    except EvaluationError as error:
        return str(error)
