"""Relates normal quantiles such as 1.96 to the level that a question states."""

lazy from statistics import NormalDist

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.extract import conclusion_words as vocabulary
from deckproof.expr.syntax.numerals import Numeral

USUAL_LEVELS = 0.1, 0.05, 0.025, 0.01, 0.005


def find_normal_quantiles(card: BoundCard) -> list[float]:
    """Return the quantiles for each level in the question: both, unless it says how many tails."""
    question, areas = card.question_text, []
    for confidence, *levels in vocabulary.CONFIDENCE_LEVEL.findall(question):
        level = (100 - int(confidence) if confidence else int("".join(levels))) / 100
        is_two_sided = confidence or vocabulary.TWO_SIDED.search(question)
        is_certain = is_two_sided and not vocabulary.ONE_SIDED.search(card.text)
        areas += [level / 2] if is_certain else [level, level / 2]
    return [*map(_get_upper_quantile, dict.fromkeys(areas))]


def is_quantile(numeral: Numeral, quantiles: list[float] | None = None) -> bool:
    """Return whether `numeral` is one of `quantiles`, which default to all the usual ones."""
    if not (numeral.step < 0.1 and 1 < numeral.value < 3):
        return False
    candidates = map(_get_upper_quantile, USUAL_LEVELS) if quantiles is None else quantiles
    return any(abs(quantile - numeral.value) < 0.6 * numeral.step for quantile in candidates)


def _get_upper_quantile(area: float) -> float:
    return -NormalDist().inv_cdf(area)
