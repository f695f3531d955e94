"""Checks that the letter of the chosen option agrees with the working."""

import re

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.compare.operands import Result
from deckproof.claims.extract import conclusion_words as vocabulary
from deckproof.claims.extract import words
from deckproof.claims.extract.answers import find_chosen_letters, find_request
from deckproof.claims.extract.field_text import TextRange
from deckproof.claims.extract.mentions import find_mentions
from deckproof.claims.log import ClaimLog, FailureDetails
from deckproof.claims.rules.answers import (
    compare_with_result,
    find_answer_results,
    is_intermediate_step,
    may_follow_from,
    parse_constant,
)
from deckproof.claims.rules.comparisons import get_order_relation
from deckproof.claims.verdict import Evidence, Outcome
from deckproof.core.choices import OPTION_LETTERS
from deckproof.expr.evaluate import Evaluation
from deckproof.expr.numbers import absolute
from deckproof.expr.syntax.tokens import Relation
from deckproof.expr.values import as_number

# The relations that a result must have to each number of an option.
type _Conditions = list[tuple[Relation, Evaluation]]


def check_chosen_option(card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence on the option that the answer of `card` names to `log`."""
    letter = next(find_chosen_letters(card.answers), None) if card.option_ranges else None
    if not letter or log.is_checked(letter) or not (results := find_answer_results(card, log)):
        return
    ranges = dict(zip(OPTION_LETTERS, card.option_ranges, strict=False))
    options = {name: found for name in ranges if (found := _parse_option(ranges[name], card))}
    # Results after the letter are remarks, unless the letter comes first.
    results = [result for result in results if result.range.end <= letter.start] or results
    chosen, last = letter.excerpt.upper(), results[-1]
    if chosen not in options or not last.evidence.is_proof:
        return

    def find_matching_letters(result: Result) -> set[str]:
        return {
            name
            for name, conditions in options.items()
            if all(compare_with_result(result, n, log, order).is_proof for order, n in conditions)
        }

    is_range = options[chosen][0][0] is not Relation.EQUAL
    matching = find_matching_letters(last)
    # Any number is in some range, so only the very last one counts.
    if is_intermediate_step(last, card) or (is_range and _is_followed(last, options, card)):
        return
    if chosen not in matching and not is_range:
        # Working that reaches several options rules them out, or passes through them.
        final = (result for result in results if not _is_reused(result, last))
        if len({name for result in final for name in find_matching_letters(result)}) > 1:
            return
        if any(chosen in find_matching_letters(result) for result in results):
            return
        matching = matching or _find_nearest_letters(last, options, card)
    if chosen in matching:
        log.add_claim(letter, Evidence(Outcome.HOLDS, last.unrounded))
    elif len(matching) == 1 and not words.NEGATED_QUESTION.search(_get_stem(card)):
        value = None if is_range else parse_constant(ranges[chosen], card)
        # Options that differ only in their sign test the sign.
        is_negation = value and value.evaluation.number == -last.stated
        if value and not is_negation and may_follow_from(value, last, card):
            return
        message = f"the working gives {last.range.excerpt}, which is {matching.pop()}, not {chosen}"
        evidence = Evidence(Outcome.FAILS, last.unrounded, "the working gives another option")
        if is_negation:
            evidence = evidence.add_explanation("the options may use the opposite sign")
        elif is_range and len(results) > 1:
            evidence = evidence.add_explanation("the options may be about another of its results")
        log.add_claim(letter, evidence, FailureDetails(letter, message))


def _is_reused(result: Result, last: Result) -> bool:
    """Return whether the working after `result`, up to `last`, repeats it as an operand."""
    later = find_mentions(last.range.field, result.range.end, last.range.start)
    return any(mention.text == result.range.excerpt for mention in later)


def _get_stem(card: BoundCard) -> str:
    """Return what `card` asks, without the options in its front."""
    field, start, _ = card.option_ranges[0]
    return find_request(field.text[:start] if field.name == "front" else card.question_text)


def _is_followed(last: Result, options: dict[str, _Conditions], card: BoundCard) -> bool:
    """Return whether `last` is an aside, or a number that is no option's bound comes after it."""
    if vocabulary.END_OF_ASIDE.match(last.range.field.text, last.range.end):
        return True
    bounds = [last.stated, *(as_number(n.value) for option in options.values() for _, n in option)]
    later = (m.try_evaluate(card.scope) for m in find_mentions(last.range.field, last.range.end))
    return any(number.value not in bounds for number in later if number)


def _find_nearest_letters(
    last: Result, options: dict[str, _Conditions], card: BoundCard
) -> set[str]:
    """Return the option nearest to `last`, if within 10% and if the question asks for it."""
    values = {name: as_number(conditions[0][1].value) for name, conditions in options.items()}
    nearest = min(values, key=lambda name: absolute(values[name] - last.unrounded))
    is_near = 10 * absolute(values[nearest] - last.unrounded) < absolute(values[nearest])
    return {nearest} if is_near and words.NEAREST.search(card.question_text) else set()


def _parse_option(option: TextRange, card: BoundCard) -> _Conditions:
    """Return the conditions of a number, or of a range such as "at least 2, but less than 3"."""
    field, position, end = option
    template = ""
    numbers: list[Evaluation] = []
    for mention in find_mentions(*option):
        template += field.get_excerpt(position, mention.start) + "#"
        numbers += filter(None, [mention.try_evaluate(card.scope)])
        position = mention.end
    template = re.sub(r"\\?[$£€]", "", template + field.get_excerpt(position, end)).strip(". ")
    if not vocabulary.RANGE_BOUND.sub("", template):
        relations = [*map(get_order_relation, vocabulary.RANGE_BOUND.finditer(template))]
    elif vocabulary.CLOSED_RANGE.fullmatch(template):
        relations = [Relation.GREATER_EQUAL, Relation.LESS_EQUAL]
    else:
        value = parse_constant(option, card)
        return [(Relation.EQUAL, value.evaluation)] if value else []
    return [*zip(relations, numbers, strict=True)] if len(relations) == len(numbers) else []
