"""Builds the diagnostic for a doubtful or wrong claim, and decides whether its fix is safe."""

import re

from deckproof.claims.extract.field_text import TextRange
from deckproof.claims.log import Claim, ClaimLog, FailureDetails
from deckproof.claims.report.replacement import build_replacement, is_typo
from deckproof.claims.verdict import Decision
from deckproof.core.diagnostics import Diagnostic, FieldDiagnostic, Fix
from deckproof.core.source_map import Edit

_ADVICE = "correct it, or quote it under `unchecked` if it is intended"


def build_diagnostic(claim: Claim, decision: Decision, log: ClaimLog) -> FieldDiagnostic | None:
    """Return the diagnostic that `decision` calls for on `claim`, if any."""
    if not (details := claim.details) or not decision.severity:
        return None
    target, is_wrong = details.range, decision.verdict == "wrong"
    fix = None
    computed = claim.evidence.computed if details.is_replaceable else None
    if edits := build_replacement(target, computed, details.printed):
        reason: str | None = decision.reason
        if is_wrong:
            reason = _find_unsafe_reason(claim.range, details, edits[-1], log)
        locate = target.field.get_source_range
        fix = Fix(tuple((*locate(start, end), text) for start, end, text in edits), reason)
    return Diagnostic(
        decision.severity,
        "wrong-number" if is_wrong else "doubtful-number",
        target.field_span,
        " ".join(details.message.replace("{,}", ",").split()),
        _ADVICE if is_wrong else f"{decision.reason}; {_ADVICE}",
        fix=fix,
    )


def _find_unsafe_reason(
    claim: TextRange, details: FailureDetails, edit: Edit, log: ClaimLog
) -> str | None:
    """Return why the result may be right and an operand wrong, if there is a reason."""
    field, (start, end, replacement) = claim.field, edit
    later_text = field.text[claim.end :]

    def find_operand(operands: list[TextRange]) -> str:
        inside = (o for o in operands if details.calculation_start <= o.start < claim.end)
        return next((operand.excerpt for operand in inside if operand.field is field), "")

    if untraced := find_operand(log.untraced_operands):
        return f"{untraced} is stated nowhere on the card, and may be the error"
    if details.unsafe_reason:
        return details.unsafe_reason
    # The card goes on from the correct value. A short number may recur by chance.
    is_used_later = re.search(rf"(?<![\d.,]){re.escape(replacement)}(?![.,]?\d)", later_text)
    if is_used_later and len(replacement) > 1 and field.text[start:end] not in later_text:
        return None
    if assumed := find_operand(log.assumed_operands):
        return f"the question does not state {assumed}, which may be the error"
    if not is_typo(field.text[start:end], replacement):
        return "it is more than one typo from the computed value, so an operand may be the error"
    return None
