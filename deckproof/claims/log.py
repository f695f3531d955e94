"""Collects the evidence that the rules gather on one card."""

from collections.abc import Sequence
from typing import NamedTuple

from deckproof.claims.compare.operands import OperandIndex
from deckproof.claims.extract.field_text import FieldText, TextRange
from deckproof.claims.extract.quotes import SuppressedSpans
from deckproof.claims.verdict import Evidence
from deckproof.core.diagnostics import FieldDiagnostic
from deckproof.expr.errors import EvaluationError
from deckproof.expr.intervals import PrintedNumber
from deckproof.expr.syntax.tree import Node


class FailureDetails(NamedTuple):
    """Where to point, and what to say, if a claim does not hold."""

    range: TextRange
    message: str
    # How the number in `range` is printed, if it is one number.
    printed: PrintedNumber | None = None
    # `range` should state the computed value and nothing else, so a fix can replace it.
    is_replaceable: bool = False
    # The position in the field at which the calculation starts.
    calculation_start: int = 0
    # Why the computed value may not be the intended one. Only the result of a calculation or of a
    # check may omit it, since a fix without one is applied unreviewed.
    unsafe_reason: str = ""


class Claim(NamedTuple):
    """The text in `range`, with the evidence for or against it."""

    range: TextRange
    evidence: Evidence
    details: FailureDetails | None
    # It is in an answer, or the author vouches for it under `checks`.
    is_asserted: bool


class Recomputation(NamedTuple):
    r"""The expression `tree` of a check or a `\val`, which holds for the text in `range`."""

    range: TextRange
    tree: Node
    # The values that it proves, if its inputs come from the question.
    results: Sequence[TextRange]
    # It also proves the conclusion in `range`.
    is_condition: bool = False
    # For a table's column: the names and the cells of the other columns that it uses.
    row_names: frozenset[str] = frozenset()
    cells: Sequence[TextRange] = ()


class ClaimLog:
    """The claims of one card, given its `questions` and the spans that it lists as `unchecked`."""

    def __init__(self, questions: Sequence[FieldText], suppressed_spans: SuppressedSpans) -> None:
        self._suppressed_spans = suppressed_spans
        self._claims: dict[object, Claim] = {}
        self._proved_ranges: list[TextRange] = []
        self.operands = OperandIndex(questions)
        # A rule stopped before it had checked the whole card.
        self.is_incomplete = False
        # Errors in the card's `checks` themselves.
        self.check_errors: list[FieldDiagnostic] = []
        # By field name: the ranges of the claims that have conclusive evidence.
        self.checked_ranges: dict[str, list[tuple[int, int]]] = {}
        # Operands that come from neither the question nor an earlier result.
        self.untraced_operands: list[TextRange] = []
        # Operands that are accepted only because they are common constants, such as 2 or 60.
        self.assumed_operands: list[TextRange] = []
        # The checks that hold, before their inputs are traced.
        self.recomputations: list[Recomputation] = []
        # Each expression that has an input from outside the question, and what it needs.
        self.untraced_inputs: list[tuple[TextRange, str]] = []
        # Results that are recomputed from the question, so that their method is checked too.
        self.recomputed_ranges: list[TextRange] = []
        # Quotes under `checks` whose condition holds.
        self.condition_ranges: list[TextRange] = []
        # Decisions and choices in words that are verified.
        self.conclusion_ranges: list[TextRange] = []

    @property
    def claims(self) -> list[Claim]:
        """In the order in which they were added."""
        return [*self._claims.values()]

    def add_claim(
        self,
        text_range: TextRange,
        evidence: Evidence,
        details: FailureDetails | None = None,
        *,
        is_asserted: bool = False,
        is_recomputed: bool = False,
    ) -> Evidence:
        """Record `evidence` on `text_range`, where only conclusive evidence accumulates; return it.

        The evidence `is_recomputed` if it comes from the question, and not from the working.
        """
        field, start, end = text_range
        if self.is_suppressed(text_range):
            evidence = Evidence.from_caveat(
                "the card quotes it under `unchecked`", evidence.computed
            )
        earlier = self._claims.get(text_range)
        is_decided = earlier and earlier.evidence.is_conclusive
        if is_decided and not evidence.is_conclusive:
            return evidence
        key = object() if is_decided else text_range
        self._claims[key] = Claim(text_range, evidence, details, is_asserted or field.is_answer)
        if evidence.is_conclusive:
            self.checked_ranges.setdefault(field.name, []).append((start, end))
        if evidence.is_proof:
            self._proved_ranges.append(text_range)
            self.recomputed_ranges += [text_range] * is_recomputed
        return evidence

    def add_conclusion(self, text_range: TextRange, evidence: Evidence, message: str) -> None:
        """Record `evidence` on the words in `text_range`, with the `message` for a failure."""
        if self.add_claim(text_range, evidence, FailureDetails(text_range, message)).is_proof:
            self.conclusion_ranges.append(text_range)

    def mark_incomplete(self, fields: Sequence[FieldText], cause: EvaluationError) -> None:
        """Record that `cause` stopped a rule, as an unchecked claim on the first of `fields`."""
        self.is_incomplete = True
        for field in fields[:1]:
            text_range = TextRange(field, *field.get_line_range(0, 0))
            self.add_claim(text_range, Evidence.from_caveat(f"a check stopped: {cause}"))

    def mark_premise(self, text_range: TextRange) -> None:
        """Drop the inconclusive evidence on `text_range`, an equation that only sets a problem."""
        self._claims.pop(text_range, None)

    def mark_fixes_unsafe(self, text_range: TextRange, reason: str) -> None:
        """Give `reason` why the fix of any claim so far that overlaps `text_range` is unsafe."""
        for key, claim in self._claims.items():
            if claim.details and claim.range.overlaps(text_range):
                details = claim.details._replace(unsafe_reason=reason)
                self._claims[key] = claim._replace(details=details)

    def is_checked(self, text_range: TextRange) -> bool:
        """Return whether `text_range` is inside a claim that has conclusive evidence."""
        ranges = self.checked_ranges.get(text_range.field.name, ())
        return any(start <= text_range.start and text_range.end <= end for start, end in ranges)

    def is_proved(self, text_range: TextRange) -> bool:
        """Return whether `text_range` is inside a claim that is verified."""
        field, start, end = text_range
        return any(
            r.field is field and r.start <= start and end <= r.end for r in self._proved_ranges
        )

    def is_recomputed(self, text_range: TextRange) -> bool:
        """Return whether `text_range` overlaps a result that is recomputed from the question."""
        return any(map(text_range.overlaps, self.recomputed_ranges))

    def is_suppressed(self, text_range: TextRange) -> bool:
        """Return whether the card quotes any of `text_range` under `unchecked`."""
        return self._suppressed_spans.overlaps_range(text_range)
