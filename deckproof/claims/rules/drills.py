"""Checks a back that is only a value against a front such as "12 × 7?" or "Find $P(Z<1)$"."""

import re

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.compare.comparison import Comparison
from deckproof.claims.compare.evidence import gather_evidence
from deckproof.claims.compare.operands import EXACT_OPERANDS
from deckproof.claims.extract import words
from deckproof.claims.extract.chains import Side, parse_whole_chain
from deckproof.claims.extract.field_text import FieldText, TextRange
from deckproof.claims.log import ClaimLog
from deckproof.claims.report.messages import build_failure_details
from deckproof.claims.rules.forms import is_finished
from deckproof.expr.evaluate import Evaluation, try_evaluate
from deckproof.expr.intervals import find_printed_number
from deckproof.expr.scope import Scope
from deckproof.expr.syntax.tokens import Relation
from deckproof.expr.syntax.tree import Name

_ANSWER = re.compile(r"\**(?:≈ ?)?(?P<expression>(?=.*\d).+?)[*.]*", re.S)
# Unlike 9/11, 24/7 and 1914-18, these can only be arithmetic.
_ARITHMETIC = re.compile(
    r"[\x02+×÷·*^√!‖²³]|\S [-−/x] [\d(\[]|% of|\w\(|\[\[|^\D*\d+\.\d+/[\d.]+\?"
)
_MAX_LENGTH = 300


def check_drill(card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence on the back of `card` to `log`, if the card is a drill."""
    front, back = card.fields.get("front"), card.fields.get("back")
    if not (front and back) or front.is_answer or len(back.text) > _MAX_LENGTH:
        return
    prompt = words.DRILL.fullmatch(front.text, max(0, len(front.text) - _MAX_LENGTH))
    if not prompt or not (reply := _ANSWER.fullmatch(back.text)):
        return
    question, left = _evaluate_expression(front, prompt, card.scope)
    if not (question and left):
        return
    answer, right = _evaluate_expression(back, reply, card.scope)
    if not (answer and right) or not _is_drill(prompt, question, left, right):
        return
    calculation = TextRange(front, question.start, question.unit_end)
    result = TextRange(back, answer.start, answer.end)
    comparison = Comparison(left, Relation.EQUAL, right, EXACT_OPERANDS)
    evidence = gather_evidence(comparison)
    details = build_failure_details(calculation, result, comparison, evidence)
    is_recomputed = find_printed_number(right) is not None or is_finished(
        right.tree, left.tree, prompt[0]
    )
    log.add_claim(result, evidence, details, is_recomputed=is_recomputed)


def _is_drill(prompt: re.Match[str], question: Side, left: Evaluation, right: Evaluation) -> bool:
    """Return whether `prompt` asks for the value of `left`, and `right` states one in full."""
    if right.symbols or (any(question.labels) and left.quantity and not right.quantity):
        return False
    if question.has_names:  # A lone `e` may be a letter or a charge.
        return bool(left.symbols) or not isinstance(left.tree, Name)
    if prompt["context"] or prompt.start():  # "In binary, what is 1 + 1?"
        return False
    if find_printed_number(left):  # "What is 1 km?"
        return bool(left.quantity and right.quantity) and prompt[0] != prompt["expression"]
    return bool(prompt["command"] or prompt["equals"] or _ARITHMETIC.search(prompt[0]))


def _evaluate_expression(
    field: FieldText, match: re.Match[str], scope: Scope
) -> tuple[Side, Evaluation] | tuple[None, None]:
    """Parse and evaluate the group `expression`, unless it has any word that is not a unit."""
    chain = parse_whole_chain(TextRange(field, *match.span("expression")))
    if not chain or chain.relations:
        return None, None
    side = chain.sides[0]
    value = None if side.is_ambiguous else try_evaluate(side.tree, scope)
    if not value or sum(map(bool, side.labels)) > len(value.printed_units):
        return None, None
    return side, value
