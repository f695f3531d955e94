"""Checks that "an increase of 23" agrees with the sign of the slope that it interprets."""

import math

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.extract import conclusion_words as vocabulary
from deckproof.claims.extract.answers import get_sentence
from deckproof.claims.log import ClaimLog
from deckproof.claims.verdict import Evidence, Outcome


def check_directions(card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence against each direction of change in the answers of `card` to `log`."""
    if not vocabulary.SLOPE_KEYWORDS.search(card.text):
        return
    for field in (f for f in card.answers if vocabulary.CHANGE_BY.search(f.text)):
        values = card.get_values(*card.questions, field)
        slopes = [value for value in values if vocabulary.SLOPE_LABEL.search(value.label)]
        for value in card.get_values(field):
            sentence = get_sentence(field, value.start)
            change = vocabulary.CHANGE_BY.search(field.text, sentence.start, value.start + 1)
            own = [
                s for s in slopes if math.isclose(abs(s.number), value.number) and s is not value
            ]
            if not (change and change.end() == value.start and len({s.number for s in own}) == 1):
                continue
            # Another word of decrease, or a negation, may reverse the comparison.
            rest = sentence.excerpt.replace(change["word"], "", 1)
            if vocabulary.REVERSAL.search(rest) or vocabulary.NEGATION.search(rest):
                continue
            if not vocabulary.PREDICTOR_INCREASE.search(rest):
                continue
            if bool(change["decrease"]) != (own[0].number < 0):
                word = value.range._replace(start=change.start("word"), end=change.end("word"))
                message = f"the slope is {own[0].range.excerpt}, which gives the opposite direction"
                log.add_conclusion(word, Evidence(Outcome.FAILS).add_explanation(), message)
