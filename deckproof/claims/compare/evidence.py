"""Gathers the evidence on a comparison. Another interpretation explains, but never proves."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

from msgspec.structs import replace

from deckproof.claims.compare.comparison import Comparison
from deckproof.claims.compare.conversion import IDENTITY, is_scale_interpretation
from deckproof.claims.compare.relations import (
    apply_percentage_rule,
    satisfies_exactly,
    satisfies_relation,
)
from deckproof.claims.compare.unit_errors import explain_units
from deckproof.claims.conventions import NUMERIC_CONVENTIONS, is_adoptable
from deckproof.claims.verdict import Evidence, Explanation, Outcome
from deckproof.expr.errors import EvaluationError
from deckproof.expr.evaluate import Evaluation
from deckproof.expr.intervals import find_printed_number
from deckproof.expr.numbers import absolute
from deckproof.expr.syntax.interpretations import Interpretation
from deckproof.expr.syntax.tokens import Relation
from deckproof.expr.syntax.tree import AmbiguousNode, Operator, UnitNode, is_call, walk_tree
from deckproof.expr.values import Value

# Interpretations that account for a claim without making it right.
_LAX_INTERPRETATIONS: dict[str, Explanation] = {
    Interpretation.PERCENT_AS_UNIT: Explanation("it holds only if a percent sign is ignored"),
    Interpretation.POINTS_AS_UNIT: Explanation("it holds only if the points are ignored"),
    Interpretation.SCALE_AS_UNIT: Explanation("it holds only if a word such as million is ignored"),
    Interpretation.MARKUP: Explanation("it holds only with the percentage taken of the amount"),
    Interpretation.PRODUCT: Explanation("it holds only if the mixed number is a product"),
    Interpretation.SHORT_PI: Explanation("it holds for π = 3.14", is_minor=True),
    Interpretation.PHI_TABLE: Explanation("it holds for a two-decimal table of Φ", is_minor=True),
}
_PERCENT_INTERPRETATIONS = Interpretation.PERCENT_AS_UNIT, Interpretation.POINTS_AS_UNIT
_UNIT_ON_RESULT_ONLY = Explanation("it holds if its operands are in the unit of its result", True)
# A smaller result may be a share that was not multiplied by 100.
_MAX_SHARE = 2
_MAX_INTERPRETATION_COUNT = 5
_MIN_DIGITS_WITHOUT_COINCIDENCE = 3
_EITHER_SEPARATOR = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def gather_evidence(comparison: Comparison) -> Evidence:
    """Return whether `comparison` holds and, if it does not, what would explain that."""
    left, right = comparison.left, comparison.right
    try:
        if (computed := comparison.find_match()) is None:
            evidence = _explain_failure(comparison)
        else:
            evidence = Evidence(Outcome.HOLDS, computed)
            if _may_be_coincidence(comparison, computed):
                evidence = evidence.add_caveat("it depends on a convention that is not stated")
        # If the budget ran out, some explanation was not tried.
        left.scope.budget.raise_if_exhausted()
    except EvaluationError as error:
        return Evidence.from_caveat(error, left.value)
    return replace(evidence, source=max(left.source, right.source))


def explain_interpretations(evidence: Evidence, interpretations: tuple[str, ...]) -> Evidence:
    """Return the failed `evidence` of a claim that holds with `interpretations` toggled."""
    for name in interpretations:
        if explanation := _LAX_INTERPRETATIONS.get(name.partition(" ")[0]):
            return replace(evidence, explanation=explanation)
    if not all(map(is_adoptable, interpretations)):
        return evidence.add_caveat("it holds if its notation is read in another way")
    explanation = Explanation("it holds only under another convention than the rest of the card")
    return replace(evidence, explanation=explanation, other_conventions=frozenset(interpretations))


def _may_be_coincidence(comparison: Comparison, computed: Value) -> bool:
    """A short rounded result may match by chance under a convention that is not stated."""
    conventions = comparison.open_interpretations & NUMERIC_CONVENTIONS
    digit_count = sum(len(literal.numeral.digits) for literal in comparison.right.literals)
    if not conventions or digit_count >= _MIN_DIGITS_WITHOUT_COINCIDENCE:
        return False
    if comparison.relation is not Relation.APPROXIMATELY_EQUAL:
        if satisfies_exactly(computed, comparison.relation, comparison.right.value):
            return False
    alternatives = _find_alternatives(comparison, conventions)
    return not all(alternative.is_satisfied() for _, alternative in alternatives)


def _explain_failure(comparison: Comparison) -> Evidence:
    literal_left, relation, right = comparison.left, comparison.relation, comparison.right
    left = apply_percentage_rule(literal_left, right)
    conversion = next(iter(comparison.find_conversions(left)), None)
    evidence = Evidence(Outcome.FAILS, (conversion or IDENTITY).apply(left.value))
    if left is not literal_left and satisfies_relation(literal_left.value, relation, right):
        return evidence.add_caveat("it holds if the factor 100 does not make a percentage")
    alternatives = [*_find_alternatives(comparison, _get_candidate_interpretations(comparison))]
    for interpretations, alternative in alternatives:
        if alternative.is_satisfied():
            return _explain_alternative(comparison, evidence, interpretations)
    if explanation := comparison.explain_rounding():
        return replace(evidence, explanation=explanation)
    for interpretations, alternative in alternatives:
        if alternative.is_plausible():
            return _explain_alternative(comparison, evidence, interpretations)
    if left.printed_units or right.printed_units:
        return explain_units(comparison, evidence, conversion)
    return evidence


def _explain_alternative(
    comparison: Comparison, evidence: Evidence, interpretations: tuple[str, ...]
) -> Evidence:
    """A calculation of bare numbers often leaves the scale or the `%` to its result."""
    left, names = comparison.left, {*interpretations} - {Interpretation.LOSS}
    if len(names) == 1 and not (left.open_interpretations or find_printed_number(left)):
        (name,) = names
        is_share = name in _PERCENT_INTERPRETATIONS and not _is_in_percent(left)
        if not is_share and (name in _PERCENT_INTERPRETATIONS or is_scale_interpretation(name)):
            return replace(evidence, explanation=_UNIT_ON_RESULT_ONLY)
    return explain_interpretations(evidence, interpretations)


def _is_in_percent(calculation: Evaluation) -> bool:
    if is_call(calculation.tree, Operator.ADD):
        return all(literal.numeral.value > 1 for literal in calculation.literals)
    return calculation.number is not None and absolute(calculation.number) > _MAX_SHARE


def _get_candidate_interpretations(comparison: Comparison) -> set[str]:
    names = comparison.open_interpretations
    if Interpretation.COMMON_LOG in names:
        names.add(Interpretation.BINARY_LOG)
    if _may_have_decimal_commas(comparison):
        names.add(Interpretation.DECIMAL_COMMA)
    # In `$3 million + $500`, one amount lacks the scale on purpose.
    nodes = walk_tree(comparison.left.tree)
    interpretations = (node.interpretation for node in nodes if isinstance(node, AmbiguousNode))
    scales = [*filter(is_scale_interpretation, interpretations)]
    has_unscaled_amount = sum(isinstance(node, UnitNode) for node in nodes) > len(scales)
    return names - set(scales) if has_unscaled_amount else names


def _may_have_decimal_commas(comparison: Comparison) -> bool:
    """Return whether a number like `1,500` is on both sides, or beside one like `1,5`."""
    sides = comparison.left.literals, comparison.right.literals
    is_open = [any(_EITHER_SEPARATOR.fullmatch(n.text) for n in side) for side in sides]
    has_comma = any(n.numeral.has_decimal_comma for side in sides for n in side)
    return all(is_open) or (any(is_open) and has_comma)


def _find_alternatives(
    comparison: Comparison, names: set[str]
) -> Iterator[tuple[tuple[str, ...], Comparison]]:
    """Yield `comparison` with each of the interpretations `names` toggled, then each pair."""
    chosen = sorted(names)[:_MAX_INTERPRETATION_COUNT]
    for interpretations in (*combinations(chosen, 1), *combinations(chosen, 2)):
        # Ignoring two scale words would make 5 million equal to 5 billion.
        if sum(map(is_scale_interpretation, interpretations)) < 2:
            with suppress(EvaluationError):
                yield interpretations, comparison.toggle(*interpretations)
