"""Identifies the statistic, the critical value, the p-value and the level of a hypothesis test."""

import math
from enum import Enum, auto

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.bind.stated_values import StatedValue
from deckproof.claims.extract import conclusion_words as vocabulary
from deckproof.claims.extract.field_text import FieldText
from deckproof.claims.rules.comparisons import find_inequalities
from deckproof.claims.rules.quantiles import USUAL_LEVELS


class Role(Enum):
    """What a value is in a hypothesis test."""

    STATISTIC = auto()
    CRITICAL_VALUE = auto()
    P_VALUE = auto()
    LEVEL = auto()


def assign_roles(card: BoundCard, field: FieldText) -> dict[Role, list[StatedValue]]:
    """Return the values of each role: those with its label, and those compared with its partner."""
    roles: dict[Role, list[StatedValue]] = {role: [] for role in Role}
    by_size: dict[float, Role] = {}
    for value in card.get_values(*card.questions, field):
        is_option = any(map(value.range.overlaps, card.option_ranges))
        role = Role.CRITICAL_VALUE if _is_noise_limit(value, card) else _get_labeled_role(value)
        if role and not is_option:
            roles[role].append(value)
            by_size.setdefault(abs(value.number), role)
    # A p-value that a calculation adjusts, as for another number of tails, decides nothing.
    sides = (s.values[0] for s in card.statements if s.chain.field is field)
    operands = {n.numeral.value for s in sides if s and len(s.literals) > 1 for n in s.literals}
    roles[Role.P_VALUE] = [v for v in roles[Role.P_VALUE] if v.number not in operands]
    partners = {Role.STATISTIC: Role.CRITICAL_VALUE, Role.P_VALUE: Role.LEVEL}
    partners |= {partner: role for role, partner in partners.items()}
    for left, right, _ in find_inequalities(card, field):
        for value, other in ((left, right), (right, left)):
            role, other_role = (by_size.get(abs(side.number)) for side in (value, other))
            if not role and value.number in (*USUAL_LEVELS, 0.001) and 0 <= other.number <= 1:
                role = Role.LEVEL
            if role and other_role in (None, partners[role]) and other.number:
                roles[role].append(value)
                roles[partners[role]].append(other)
                break
    return roles


def _get_labeled_role(value: StatedValue) -> Role | None:
    if value.is_followed_by(vocabulary.LEVEL_SUFFIX) or math.isnan(value.number):
        return None
    # In "the critical value at the 5% level is 2.05", "level" does not name 2.05.
    is_critical = value.number > 1 and vocabulary.CRITICAL_LABEL.search(value.label)
    has_level_label = vocabulary.LEVEL_LABEL.search(value.label) and not is_critical
    if has_level_label or value.is_followed_by(vocabulary.LEVEL_NOUN):
        return Role.LEVEL if 0 < value.number <= 0.1 else None
    if value.is_followed_by(vocabulary.CRITICAL_NOUN):
        return Role.CRITICAL_VALUE
    is_bound = vocabulary.BOUND_LABEL.search(value.label)
    if is_bound or value.is_followed_by(vocabulary.PARAMETER_NOUN):
        return None
    if vocabulary.P_VALUE_LABEL.search(value.label):
        return Role.P_VALUE if 0 <= value.number <= 1 else None
    if vocabulary.CRITICAL_LABEL.search(value.label):
        return Role.CRITICAL_VALUE
    return Role.STATISTIC if vocabulary.STATISTIC_LABEL.search(value.label) else None


def _is_noise_limit(value: StatedValue, card: BoundCard) -> bool:
    """Return whether `value` is 1.96/√n or 2/√n, which a significant autocorrelation exceeds."""
    working = value.range._replace(start=value.start).excerpt
    return bool(vocabulary.NOISE_LIMIT.search(working)) and "autocorrelation" in card.text
