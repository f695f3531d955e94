"""Checks a reply to "which of these are significant?" against each item's value and a threshold."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.bind.stated_values import StatedValue
from deckproof.claims.extract import conclusion_words as vocabulary
from deckproof.claims.extract.answers import find_request, get_sentence
from deckproof.claims.extract.field_text import FieldText, TextRange
from deckproof.claims.log import ClaimLog
from deckproof.claims.rules.roles import Role, assign_roles
from deckproof.claims.verdict import Evidence, Outcome

_CLAUSE = re.compile(r"(?:(?!\b(?:but|while|whereas|so|since|because)\b)[^.;:\n(]|\.\d)+")
_DECIMAL = re.compile(r"\d\.\d")


def check_selections(card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence against the items that the answer of `card` selects to `log`."""
    if not (card.answers and vocabulary.SELECTION_REQUEST.search(card.question_text)):
        return
    is_negated = vocabulary.NOT_SELECTED.search(find_request(card.question_text))
    if is_negated or vocabulary.QUALIFIED_SELECTION.search(card.text) or card.option_ranges:
        return
    answer = card.answers[0]
    expected = _classify_items(card, answer)
    claims = [*_find_claims(answer, expected)] if len(expected) > 1 else []
    stated = {name: is_selected for _, name, is_selected in claims}
    if not claims or any(stated[name] != is_selected for _, name, is_selected in claims):
        return
    # A reply that names only the selected items, or only the others, implies the rest.
    if len({*stated.values()}) == 1:
        sentences = " ".join(
            get_sentence(answer, clause.end - 1).excerpt for clause, _, _ in claims
        )
        stated |= {name: not claims[0][2] for name in expected if not _has_name(sentences, name)}
    for name in (name for name in stated if stated[name] != expected[name]):
        message = f"`{name}` {'passes' if expected[name] else 'does not pass'} the threshold"
        log.add_conclusion(claims[-1][0], Evidence(Outcome.FAILS).add_explanation(), message)
        return


def _classify_items(card: BoundCard, answer: FieldText) -> dict[str, bool]:
    """Return whether each item in the question passes the only threshold, by its name."""
    roles, values = assign_roles(card, answer), card.get_values(*card.questions)
    if p_values := _find_column(values, vocabulary.P_VALUE_LABEL):
        levels = {value.number for value in roles[Role.LEVEL]}
        return {name: p < min(levels) for name, p in p_values.items() if len(levels) == 1}
    cutoffs = (
        value
        for value in card.get_values(answer)
        if value.is_calculated and vocabulary.THRESHOLD_LABEL.search(value.label)
    )
    thresholds = {abs(value.number) for value in (*roles[Role.CRITICAL_VALUE], *cutoffs)}
    if len(thresholds) != 1 or any(map(math.isnan, thresholds)):
        return {}
    estimates = _find_column(values, vocabulary.ESTIMATE_LABEL)
    errors = _find_column(values, vocabulary.STANDARD_ERROR_LABEL)
    statistics = {
        name: estimates[name] / se for name, se in errors.items() if se and name in estimates
    }
    statistics = statistics or _find_named_values(values)
    return {name: abs(value) > min(thresholds) for name, value in statistics.items()}


def _find_column(values: Sequence[StatedValue], heading: re.Pattern[str]) -> dict[str, float]:
    """Return the cells under `heading` by their row, except the intercept's."""
    cells = (value for value in values if value.row_heading and heading.search(value.label))
    return {v.row_heading: v.number for v in cells if "intercept" not in v.row_heading.lower()}


def _find_named_values(values: Sequence[StatedValue]) -> dict[str, float]:
    """Return the values of items such as `r_2` and "B:", or of a table with one line of numbers."""
    cells = [value for value in values if value.row_heading and "." in value.range.excerpt]
    if len({cell.label for cell in cells}) == 1:
        return {cell.row_heading: cell.number for cell in cells}
    if len({cell.row_heading for cell in cells}) == 1:
        return {cell.label: cell.number for cell in cells}
    names = ((vocabulary.ITEM_NAME.search(value.label), value.number) for value in values)
    return {name[name.lastindex or 0]: number for name, number in names if name and not cells}


def _find_claims(
    answer: FieldText, names: Mapping[str, bool]
) -> Iterator[tuple[TextRange, str, bool]]:
    """Yield each of `names` in a concluding clause, with the clause and whether it is selected."""
    for clause in _CLAUSE.finditer(answer.text):
        text = answer.get_excerpt(*clause.span())
        is_conclusion = "**" in clause[0] or vocabulary.SELECTED.search(text)
        # A clause with a value is a step, such as one item's comparison.
        if is_conclusion and not (_DECIMAL.search(text) or vocabulary.HYPOTHETICAL.search(text)):
            negation = vocabulary.NOT_SELECTED.search(text)
            # "A is significant and B is not" has two conclusions.
            if not (negation and vocabulary.SELECTED.search(text, 0, negation.start())):
                for name in (name for name in names if _has_name(text, name)):
                    yield TextRange(answer, *clause.span()), name, not negation


def _has_name(text: str, name: str) -> bool:
    # A single letter keeps its case, so that the article "a" does not name item A.
    flags = re.I if len(name) > 1 else re.NOFLAG
    return bool(re.search(rf"(?<![\w/.]){re.escape(name)}(?![\w/%]|\.\d)", text, flags))
