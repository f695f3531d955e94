"""Checks a choice, such as "prefer Model B", against the values of its candidates."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.bind.stated_values import StatedValue, group_lists
from deckproof.claims.extract import conclusion_words as vocabulary
from deckproof.claims.extract.answers import find_request, get_clause, get_sentence
from deckproof.claims.extract.field_text import FieldText, TextRange
from deckproof.claims.extract.keywords import KeywordPattern
from deckproof.claims.log import ClaimLog
from deckproof.claims.verdict import Evidence, Outcome

# A key of `CRITERIA`.
type _Criterion = KeywordPattern
# The words and numbers that name a candidate: {"B"} for "Model B" and for `AIC_B`.
type _Name = frozenset[str]

_MAX_CHOICE_COUNT = 10
_CLAUSE = re.compile(r"(?:[^.,;:\n]++|\.\d)+")
_TOKEN = re.compile(r"(?<![\\A-Za-z])[A-Za-z]+|\d+(?:\.\d+)?")
_SUBSCRIPT = re.compile(r"\}?(?:_(\{.*?\}|\w)|\((.*?)\))")


class _Choice(NamedTuple):
    range: TextRange
    # The words that name the candidate, or else its value.
    name: str
    value: float | None
    # The texts that may name the criterion, the likeliest first.
    contexts: Sequence[str]
    # 1 for "the highest" and -1 for "the lowest"; 0 if the criterion says which is best.
    sign: int = 0


def check_choices(card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence on each choice among several values of a criterion in `card` to `log`."""
    for field in (f for f in card.answers if vocabulary.CHOICE_KEYWORDS.search(f.text)):
        if _is_simple_choice(card, field):
            for choice in islice(_find_choices(card, field), _MAX_CHOICE_COUNT):
                sentence = get_sentence(field, choice.range.end - 1)
                is_negated = vocabulary.NEGATION.search(
                    field.text, sentence.start, choice.range.end
                )
                if not (is_negated or vocabulary.HYPOTHETICAL.search(sentence.excerpt)):
                    _check_choice(choice, card, log)


def _is_simple_choice(card: BoundCard, field: FieldText) -> bool:
    """Return whether `card` has a criterion, and no sign that more than its best value counts."""
    return bool(vocabulary.ANY_CRITERION.search(card.text)) and not (
        vocabulary.QUALIFIED_CHOICE.search(card.text)
        or vocabulary.REPEATED_CHOICE.search(field.text)
    )


def _match_choices(text: str) -> Iterator[re.Match[str]]:
    """`CHOICE` is slow and spans no punctuation, so only a clause with a keyword is searched."""
    starts = [keyword.start() for keyword in vocabulary.CHOICE_KEYWORDS.find_matches(text)]
    for clause in _CLAUSE.finditer(text):
        if bisect_left(starts, clause.start()) < bisect_left(starts, clause.end()):
            yield from vocabulary.CHOICE.finditer(text, *clause.span())


def _find_choices(card: BoundCard, field: FieldText) -> Iterator[_Choice]:
    request = find_request(card.question_text)
    contexts = request, field.text, card.text
    for match in _match_choices(field.text):
        text_range, name = TextRange(field, *match.span()), match["after"] or match["before"]
        if match["low"] or match["high"]:
            noun = field.get_excerpt(match.end(), match.end() + 25)
            yield _Choice(text_range, name, None, [noun], 1 if match["high"] else -1)
        else:
            sentence = get_sentence(field, match.end() - 1)
            yield _Choice(
                text_range,
                name,
                None,
                [get_clause(text_range).excerpt, sentence.excerpt, *contexts],
            )
    for value in card.get_values(field) if vocabulary.EXTREME_LABEL.search(field.text) else ():
        if extreme := not value.is_calculated and vocabulary.EXTREME_LABEL.search(value.label):
            noun = value.label[extreme.end() :]
            yield _Choice(value.range, "", value.number, [noun], -1 if extreme["low"] else 1)
    is_asked = vocabulary.BEST_REQUEST.search(request)
    if is_asked and len(replies := [*vocabulary.REPLY.finditer(field.text)]) == 1:
        name = TextRange(field, *replies[0].span("name"))
        yield _Choice(name, name.excerpt, None, contexts)


def _check_choice(choice: _Choice, card: BoundCard, log: ClaimLog) -> None:
    criteria = next(filter(None, map(_find_criteria, choice.contexts)), [])
    if len(criteria) != 1 or log.is_checked(choice.range):
        return
    sign = choice.sign or vocabulary.CRITERIA[criteria[0]]
    # An answer that calculates several values chooses among those, and not among the question's.
    own = choice.range.field
    has_own_values = sum(value.is_calculated for value in card.get_values(own)) > 1
    sources = (
        find(card, field, criteria[0])
        for field in (own, *(() if has_own_values else card.questions))
        for find in (_find_named_candidates, _find_listed_candidates)
    )
    candidates = next(filter(None, sources), {})
    tokens = _get_tokens(choice.name)
    chosen = {
        v.number for name, v in candidates.items() if name <= tokens or v.number == choice.value
    }
    # In "Model 2 (0.57) is best", a decimal that is no candidate's value is of another criterion.
    cited = {float(token) for token in tokens.difference(*candidates) if "." in token}
    has_other_criterion = cited and cited.isdisjoint(v.number for v in candidates.values())
    is_decidable = len(chosen) == 1 and sign and not has_other_criterion
    if is_decidable and _is_sole_criterion(choice, [*candidates.values()], card):
        best = max(candidates.values(), key=lambda value: sign * value.number)
        outcome = Outcome.HOLDS if best.number in chosen else Outcome.FAILS
        extreme = "highest" if sign > 0 else "lowest"
        message = f"the {extreme} value is {best.range.excerpt}, not {chosen.pop():.10g}"
        log.add_conclusion(choice.range, Evidence(outcome).add_explanation(), message)


def _is_sole_criterion(choice: _Choice, values: Sequence[StatedValue], card: BoundCard) -> bool:
    """Return whether `choice` names its criterion, or the question has nothing else to go by."""
    if any(_find_criteria(text) for text in choice.contexts if text != card.text):
        return True
    # Values that the answer calculates show which criterion it means.
    return values[0].range.field.is_answer or len(card.get_values(*card.questions)) <= len(values)


def _find_listed_candidates(
    card: BoundCard, field: FieldText, criterion: _Criterion
) -> dict[_Name, StatedValue]:
    """Return the list of `criterion` in `field`, named by a parallel list or by ordinals."""
    lists = [group for group in group_lists(card.get_values(field)) if len(group) > 1]
    sentences = (get_sentence(*group[0].range[:2])._replace(end=group[0].start) for group in lists)
    named = [
        g for g, s in zip(lists, sentences, strict=True) if _find_criteria(s.excerpt) == [criterion]
    ]
    if not named or len(lists) > 2 or any(math.isnan(value.number) for value in named[-1]):
        return {}
    values = named[-1]
    # In "the errors for K = 1, 5 are 0.3, 0.2" the criterion precedes both lists.
    labels = [group for group in lists if group is not values]
    if labels and (len(labels[0]) != len(values) or not _is_parameter_list(labels[0])):
        return {}
    names = [value.range.excerpt for value in labels[0]] if labels else vocabulary.ORDINALS
    return dict(zip(map(_get_tokens, names), values, strict=False))


def _is_parameter_list(values: Sequence[StatedValue]) -> bool:
    return all(first.number < second.number for first, second in pairwise(values))


@lru_cache(maxsize=64)
def _find_criteria(text: str) -> list[_Criterion]:
    """Return the criteria that `text` names. The words of one cannot name another too."""
    criteria, text = [], text.replace("\x02", "")
    for pattern in vocabulary.CRITERIA:
        matches = [*pattern.find_matches(text)]
        criteria += [pattern] * bool(matches)
        for match in reversed(matches):
            text = f"{text[: match.start()]} {text[match.end() :]}"
    return criteria


def _get_tokens(text: str) -> _Name:
    # A single letter keeps its case, so that the article "a" does not name Model A.
    return frozenset(t.lower() if len(t) > 1 else t for t in _TOKEN.findall(text))


def _find_named_candidates(
    card: BoundCard, field: FieldText, criterion: _Criterion
) -> dict[_Name, StatedValue]:
    """Return each candidate's last value of `criterion` in `field`; nothing unless each has one."""
    groups: dict[_Name, list[StatedValue]] = {}
    for name, value in _assign_names(field, card.get_values(field), criterion):
        groups.setdefault(name, []).append(value)
    # The question's data may name other criteria, as the RSS of a subtree's cost does.
    context = find_request(card.question_text) + field.text if field.is_answer else card.text
    is_only_criterion = [criterion] in (_find_criteria(context), _find_criteria(card.text))
    # The values after the last candidate's own are commentary.
    group_size = max(map(len, [*groups.values()][:-1]), default=0)
    candidates = {}
    for name, values in groups.items():
        is_current = is_only_criterion
        for value in values[:group_size]:
            named = _find_criteria(value.label)
            is_current = named == [criterion] if named else is_current
            if is_current and (named or value.is_calculated) and not math.isnan(value.number):
                candidates[name] = value
    if len(candidates) < max(2, len(groups)):
        return {}
    common = frozenset.intersection(*candidates)
    return {name - common: value for name, value in candidates.items() if name != common}


def _assign_names(
    field: FieldText, values: Sequence[StatedValue], criterion: _Criterion
) -> Iterator[tuple[_Name, StatedValue]]:
    """Yield each of `values` with the candidate in its row, its subscript or the text before it."""
    mentions = [*vocabulary.CANDIDATE.finditer(field.text)]
    # "Left:" and "Right:" are candidates only if no other candidate precedes a value.
    last_start = max((value.start for value in values), default=0)
    mentions = [m for m in mentions if not m["heading"] and m.start() < last_start] or mentions
    for value in values:
        symbol = criterion.search(value.label) if value.statement else None
        subscript = symbol and _SUBSCRIPT.match(value.label, symbol.end())
        earlier = [match for match in mentions if match.start() < value.range.start]
        if value.row_heading:
            yield _get_tokens(value.row_heading), value
        elif subscript and not _is_repeated(subscript[0], value, values):
            yield _get_tokens(subscript[0]), value
        elif earlier and earlier[-1].end() <= value.range.start:
            yield _get_tokens(earlier[-1][earlier[-1].lastindex or 0]), value


def _is_repeated(subscript: str, value: StatedValue, values: Sequence[StatedValue]) -> bool:
    """Return whether another value has `subscript`, which is then like the L of `Gini_L`."""
    return any(other is not value and subscript in other.label for other in values)
