"""The evidence that rules gather about a claim, and the one function that makes it a verdict."""

from enum import Enum, auto
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from deckproof.core.diagnostics import Severity
from deckproof.core.model import AnswerStatus
lazy from deckproof.expr.formatting import JsonValue
lazy from deckproof.expr.scope import BindingSource
lazy from deckproof.expr.values import Value

type Verdict = Literal["verified", "doubtful", "wrong", "unchecked"]
VERDICTS: tuple[Verdict, ...] = ("verified", "doubtful", "wrong", "unchecked")


class Outcome(Enum):
    """The result of comparing the two sides of a claim under the card's conventions."""

    HOLDS = auto()
    FAILS = auto()
    UNDECIDED = auto()


class Explanation(NamedTuple):
    """A harmless cause that would account for a failed comparison."""

    text: str
    # The cause is rounding, and the difference is in the last digits.
    is_minor: bool = False


class Evidence(Struct, frozen=True):
    """Everything that a rule has established about one claim."""

    outcome: Outcome
    # The value that the claim's result should have, in that result's unit.
    computed: Value | None = None
    # How the sides differ, if `computed` does not show it.
    discrepancy: str = ""
    explanation: Explanation | None = None
    # Why the outcome proves nothing: the text may be no equation, or the match is circular.
    caveat: str = ""
    # That of the least certain symbol, if the claim has symbols.
    source: BindingSource | None = None
    # The conventions, other than the card's, under which a failed claim would hold.
    other_conventions: frozenset[str] = frozenset()

    @classmethod
    def from_caveat(cls, caveat: object, computed: Value | None = None) -> Evidence:
        """Return the evidence for a claim that `caveat` prevents from being compared."""
        return cls(Outcome.UNDECIDED, computed, caveat=str(caveat))

    def add_caveat(self, caveat: str | None) -> Evidence:
        """Return this evidence with `caveat`, unless it already has one."""
        return replace(self, caveat=self.caveat or caveat or "")

    def add_explanation(self, reason: str = "the meaning of its wording is inferred") -> Evidence:
        """Return this evidence with a `reason` why a failure can only be a warning."""
        return replace(self, explanation=self.explanation or Explanation(reason))

    @property
    def is_conclusive(self) -> bool:
        """Whether the outcome counts, for or against the claim."""
        is_ambiguous = self.outcome is Outcome.FAILS and self.source is BindingSource.AMBIGUOUS
        return not (self.caveat or is_ambiguous or self.outcome is Outcome.UNDECIDED)

    @property
    def is_proof(self) -> bool:
        """Whether the claim is shown to be true."""
        return self.outcome is Outcome.HOLDS and self.is_conclusive

    @property
    def is_refutation(self) -> bool:
        """Whether the claim is shown to be false, with nothing to explain it."""
        is_certain = not self.explanation and self.source is not BindingSource.INFERRED
        return self.outcome is Outcome.FAILS and self.is_conclusive and is_certain


class Decision(NamedTuple):
    """A verdict, why it is not `verified`, and the severity of its diagnostic if it has one."""

    verdict: Verdict
    reason: str = ""
    severity: Severity | None = None


def decide_verdict(evidence: Evidence, *, is_asserted: bool) -> Decision:
    """Return the verdict that `evidence` supports. Only an answer's claim `is_asserted`."""
    if not evidence.is_conclusive:
        reason = evidence.caveat or "a symbol in it has more than one value or meaning on this card"
        return Decision("unchecked", reason)
    if evidence.is_proof:
        return Decision("verified")
    if explanation := evidence.explanation:
        return Decision("doubtful", explanation.text, "note" if explanation.is_minor else "warning")
    if not evidence.is_refutation:
        return Decision("doubtful", "the meaning of a symbol in it is inferred", "warning")
    if not is_asserted:
        return Decision("doubtful", "a question may be false on purpose", "warning")
    reason = evidence.discrepancy or "no rounding and no other convention explains it"
    return Decision("wrong", reason, "error")


class FieldClaim(NamedTuple):
    """A claim with its verdict, at `start:end` in the source of `field`."""

    field: str
    start: int
    end: int
    text: str
    verdict: Verdict
    computed: JsonValue
    # Why it is not verified.
    reason: str


class UncoveredNumber(NamedTuple):
    """A number in an answer that no claim checks."""

    field: str
    start: int
    end: int
    text: str


class FieldAnswer(NamedTuple):
    """The status of a card's answer, which `start:end` in the source of `field` limits."""

    field: str
    start: int
    end: int
    status: AnswerStatus
    # What would raise the status; "" if it is `proved`.
    missing: str
