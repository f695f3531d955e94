"""Decides whether the units of a failed comparison are wrong, or may only be incomplete."""

from flint import fmpq
from msgspec.structs import replace

from deckproof.claims.compare.comparison import Comparison
from deckproof.claims.compare.conversion import (
    IDENTITY,
    METRIC_FACTORS,
    Conversion,
    has_convertible_pair,
    has_unit_error,
)
from deckproof.claims.compare.relations import satisfies_relation
from deckproof.claims.extract.units import INEXACT_UNITS
from deckproof.claims.verdict import Evidence, Explanation
from deckproof.expr import units
from deckproof.expr.intervals import find_printed_number
from deckproof.expr.numbers import is_near
from deckproof.expr.syntax.tree import UnitNode, walk_tree
from deckproof.expr.values import to_cells

_INEXACT = "its units have more than one size"
# How far the sizes of a unit such as a ton or a month differ.
_SIZE_VARIATION = fmpq(3, 10)


def explain_units(
    comparison: Comparison, evidence: Evidence, conversion: Conversion | None
) -> Evidence:
    """Return the failed `evidence` in the light of the units, which `conversion` relates."""
    left, relation, right = comparison.left, comparison.relation, comparison.right
    bare, names = comparison.drop_units(), left.unit_names | right.unit_names
    if conversion is None:
        return _explain_mismatch(comparison, bare, evidence, names)
    if names & INEXACT_UNITS and find_printed_number(left):
        return evidence.add_caveat(_INEXACT)
    if conversion == IDENTITY and not (left.quantity and has_convertible_pair(names)):
        return evidence
    source, target = left.quantity, right.quantity
    if source is None or target is None:
        return evidence.add_caveat("it does not say what unit one side is in")
    if (offset := units.find_temperature_offset(source.unit, target.unit)) is not None:
        other = Conversion(conversion.factor, offset - conversion.offset)
        if satisfies_relation(other.apply(left.value), relation, right):
            return evidence.add_caveat("it confuses a temperature with a difference of two")
    if names & INEXACT_UNITS:
        pairs = zip(to_cells(conversion.apply(left.value)), to_cells(right.value), strict=True)
        if source.has_bare_factor or all(is_near(*pair, _SIZE_VARIATION) for pair in pairs):
            return evidence.add_caveat(_INEXACT)
    if source.has_bare_factor and conversion.factor not in METRIC_FACTORS:
        if bare.is_plausible():
            return replace(evidence, explanation=Explanation("it holds only if a unit is ignored"))
        if source.is_informal:
            return replace(evidence, computed=bare.left.value)
    return evidence


def _explain_mismatch(
    comparison: Comparison, bare: Comparison, evidence: Evidence, names: set[str]
) -> Evidence:
    left, right = comparison.left, comparison.right
    if find_printed_number(left):
        return evidence.add_caveat("it sets one quantity beside another")
    source, target = left.quantity, right.quantity
    if target and not target.is_informal:
        if source and not (source.is_informal or source.has_bare_factor):
            actual, stated = units.format_unit(source.unit), units.format_unit(target.unit)
            return replace(evidence, computed=None, discrepancy=f"it is in {actual}, not {stated}")
        nodes = walk_tree(left.tree)
        formal_count = sum(isinstance(n, UnitNode) and not n.is_spelled_out for n in nodes)
        if has_unit_error(left) and not left.symbols and formal_count == len(left.literals):
            discrepancy = "its terms have different dimensions"
            return replace(evidence, computed=None, discrepancy=discrepancy)
    if bare.is_plausible():
        return evidence.add_caveat("it holds only if a unit is omitted or ignored")
    if left.symbols or right.symbols or has_convertible_pair(names):
        return evidence.add_caveat("it may convert units in a way that it does not show")
    return replace(evidence, computed=bare.left.value)
