"""Checks each link of a chain such as `3.5/4.0 = 0.875 > 0.8`."""

import re
from contextlib import suppress
from itertools import pairwise

import numpy as np

from deckproof.claims.bind.assignments import Derivation
from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.bind.scopes import Statement
from deckproof.claims.compare.comparison import Comparison
from deckproof.claims.compare.conversion import has_scale
from deckproof.claims.compare.evidence import gather_evidence
from deckproof.claims.compare.operands import Result
from deckproof.claims.extract.chains import Chain
from deckproof.claims.extract.field_text import TextRange
from deckproof.claims.log import ClaimLog, FailureDetails
from deckproof.claims.report.alternatives import find_other_culprit
from deckproof.claims.report.messages import build_failure_details
from deckproof.claims.suppress import find_caveat
from deckproof.claims.suppress.link import Link
from deckproof.claims.verdict import Evidence, Outcome
from deckproof.expr.errors import EvaluationError
from deckproof.expr.evaluate import Evaluation
from deckproof.expr.intervals import find_printed_number
from deckproof.expr.numbers import get_sign
from deckproof.expr.scope import BindingSource
from deckproof.expr.syntax.spellings import normalize_symbol
from deckproof.expr.syntax.tokens import EQUALITIES, Relation
from deckproof.expr.syntax.tree import (
    Node,
    Operator,
    contains_call,
    get_variable_names,
    is_call,
    walk_tree,
)
from deckproof.expr.values import as_number

# The sizes, in nodes, of a finished fraction such as −3/4 and of a surd such as 3√2/2.
_MAX_FRACTION_SIZE, _MAX_SURD_SIZE = 4, 8
_BETWEEN_LINES = re.compile(r"(?:[\s\x02\x03&]|\\\\|\\(?:begin|end)\{[\w*]+\})*")


def check_chains(card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence on each link of `card` whose sides have values to `log`."""
    above = None
    # An inherited statement was checked on its own card.
    for statement in (s for s in card.statements if s.chain.field.name != "context"):
        if above and not _is_directly_below(statement.chain, above.chain):
            above = None
        if above and (step := _join_steps(above, statement)):
            _check_statement(card, step, None, log)
        _check_statement(card, statement, above, log)
        above = statement


def _is_directly_below(chain: Chain, above: Chain) -> bool:
    gap = above.unit_end, chain.start
    return chain.field is above.field and bool(_BETWEEN_LINES.fullmatch(chain.field.text, *gap))


def _join_steps(above: Statement, statement: Statement) -> Statement | None:
    """Return `3(1.4^2) = 3(1.96)`, given `w = 3(1.4^2)` and, below it, `w = 3(1.96)`."""
    chain, before, after = statement.chain, above.values[-1], statement.values[1]
    if not before or not after or chain.relations[0] not in EQUALITIES:
        return None
    subjects = {normalize_symbol(c.get_side_range(0).excerpt) for c in (chain, above.chain)}
    is_same_subject = len(subjects) == 1 and chain.sides[0].has_names
    if not is_same_subject or above.chain.last_equal_index != len(above.chain.relations):
        return None
    # A finished value may be followed by another root or another case.
    is_simpler = len(walk_tree(after.tree)) < len(walk_tree(before.tree))
    if not is_simpler or find_printed_number(before) or _is_closed_form(before.tree):
        return None
    step = Chain(chain.field, (above.chain.sides[-1], chain.sides[1]), chain.relations[:1])
    return statement._replace(chain=step, values=[before, after], target_indices=frozenset())


def _is_closed_form(tree: Node) -> bool:
    size = len(walk_tree(tree))
    is_fraction = size <= _MAX_FRACTION_SIZE and is_call(tree, Operator.DIVIDE, Operator.NEGATE)
    return is_fraction or (size <= _MAX_SURD_SIZE and contains_call(tree, Operator.ROOT))


def _check_statement(
    card: BoundCard, statement: Statement, above: Statement | None, log: ClaimLog
) -> None:
    chain = statement.chain
    # The first of the sides that are equal so far, and the one before a link that was wrong.
    anchor: Evaluation | None = None
    before_error: Evaluation | None = None
    error: Evidence | None = None
    for index, (left, right) in enumerate(pairwise(statement.values)):
        text_range = chain.get_range(index, index + 1)
        if not left or not right:
            anchor = before_error = None
            if _is_numeric_claim(statement, index):
                cause = statement.errors[index + 1 if left else index]
                log.add_claim(text_range, Evidence.from_caveat(cause))
            continue
        link = Link(card, statement, index, left, right, log.operands, above)
        evidence = log.add_claim(text_range, *_check_link(link, anchor, before_error))
        if evidence.is_refutation:
            error = evidence
        if index + 1 == chain.last_equal_index:
            _add_result(link, anchor or left, error or evidence, log)
        if link.relation not in EQUALITIES:
            anchor = before_error = None
        elif evidence.is_proof:
            anchor, before_error = anchor or _undo_rounding(left, log), None
        else:
            anchor, before_error = None, anchor or left


def _is_numeric_claim(statement: Statement, index: int) -> bool:
    """Return whether the link at `index`, which has no value, still claims a number."""
    first, second = statement.chain.get_link_sides(index)
    is_assignment = not statement.target_indices.isdisjoint((index, index + 1))
    has_empty_side = not (first.end and second.end)
    return not (is_assignment or has_empty_side or (first.has_names and second.has_names))


def _undo_rounding(side: Evaluation, log: ClaimLog) -> Evaluation:
    with suppress(EvaluationError):
        if overrides := log.operands.find_unrounded_values(side):
            return side.override(overrides)
    return side


def _check_link(
    link: Link, anchor: Evaluation | None, before_error: Evaluation | None
) -> tuple[Evidence, FailureDetails | None]:
    is_reversed = _is_result_first(link)
    if is_reversed:
        comparison = Comparison(link.right, link.relation, link.left, link.operands)
    else:
        scale = link.card.conventions.scale if has_scale(link.right) else 1
        comparison = Comparison(link.left, link.relation, link.right, link.operands, anchor, scale)
    evidence = gather_evidence(comparison)
    if evidence.outcome is Outcome.HOLDS:
        return evidence.add_caveat(_find_circularity(link) or find_caveat(link, holds=True)), None
    if not evidence.is_conclusive:
        return evidence, None
    # One error in the middle of a chain breaks two links. Only the first is reported.
    if before_error and link.compare_left(before_error).is_satisfied():
        return evidence.add_caveat("it follows from the step before it"), None
    if caveat := find_caveat(link, holds=False):
        return evidence.add_caveat(caveat), None
    calculation, result = link.sides[::-1] if is_reversed else link.sides
    details = build_failure_details(
        TextRange(link.field, calculation.start, calculation.unit_end),
        TextRange(link.field, result.start, result.unit_end),
        comparison,
        evidence,
    )
    return evidence, details._replace(
        range=TextRange(link.field, result.start, result.end),
        calculation_start=link.chain.start,
        unsafe_reason=find_other_culprit(comparison) if evidence.is_refutation else "",
    )


def _is_result_first(link: Link) -> bool:
    """Return whether `link` is like `84 = 2 × 42`, `2.5 = 2x` or `0.7 ≈ 67%`."""
    if link.relation not in EQUALITIES or link.sides[0].has_names:
        return False
    if link.sides[1].has_names:
        return not find_printed_number(link.right)
    if link.follows_value or not (left := find_printed_number(link.left)):
        return False
    if not (right := find_printed_number(link.right)):
        return True
    is_coarser = left.numeral.is_decimal and len(left.numeral.digits) < len(right.numeral.digits)
    return is_coarser and link.relation is Relation.APPROXIMATELY_EQUAL


def _find_circularity(link: Link) -> str | None:
    """Return why `link`, which holds, is no evidence for its numbers; or None."""
    left, right, origins = link.left, link.right, link.statement.origins
    names = [name for name in left.symbols + right.symbols if name in origins]
    for name in names:
        if origins[name].derivation is Derivation.MISCALCULATED:
            return f"it depends on a value of `{name}` that is wrong"
    if names and link.relation in EQUALITIES:
        if set(names) <= get_variable_names(left.tree) & get_variable_names(right.tree):
            return f"it holds for one value of `{names[0]}`"
    is_substitution = link.relation in EQUALITIES and not (left.symbols and right.symbols)
    if not is_substitution and names and BindingSource.AMBIGUOUS in (left.source, right.source):
        return "a symbol in it has more than one value on this card"
    first, second = (link.field.get_excerpt(side.start, side.unit_end) for side in link.sides)
    first_amount, second_amount = link.excerpts
    if first == second or (first_amount == second_amount and find_printed_number(left)):
        return "a number is no evidence for itself"
    return None


def _add_result(link: Link, calculation: Evaluation, evidence: Evidence, log: ClaimLog) -> None:
    """Record the number that ends the chain's equalities, for later calculations and sentences."""
    result, stated, computed = link.right, link.right.number, evidence.computed
    if stated is None or computed is None or isinstance(computed, np.ndarray):
        return
    # Of the values that agree with the result, the earliest calculation has the most digits.
    earliest = link.compare_left(_undo_rounding(calculation, log))
    with suppress(EvaluationError):
        if evidence.is_proof and (value := earliest.find_match()) is not None:
            computed = as_number(value)
    has_rounded_operand = any(log.operands.may_be_rounded(n.numeral) for n in calculation.literals)
    is_exact = not (get_sign(computed - stated) or has_rounded_operand)
    text_range, printed = (
        link.chain.get_side_range(link.side_index + 1),
        find_printed_number(result),
    )
    log.operands.add_result(Result(text_range, result, printed, computed, evidence, is_exact))
