"""Whether the card asserts a link as an equality of numbers."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np
from flint import fmpq

from deckproof.claims.bind.implied.critical_values import is_critical_value
from deckproof.claims.compare.comparison import Comparison
from deckproof.claims.extract import words
from deckproof.claims.extract.chains import Chain
from deckproof.claims.extract.mentions import find_mentions
from deckproof.claims.extract.units import CURRENCY_UNITS
from deckproof.claims.suppress.link import Link
from deckproof.expr.errors import EvaluationError
from deckproof.expr.evaluate import Evaluation
from deckproof.expr.intervals import find_printed_number
from deckproof.expr.numbers import Number, absolute, get_sign, may_be_within, to_rational
from deckproof.expr.quantities import get_magnitude
from deckproof.expr.scope import BindingSource
from deckproof.expr.syntax.tokens import EQUALITIES, Relation
from deckproof.expr.syntax.tree import Node, contains_calculus, get_symbol
from deckproof.expr.units import CURRENCIES

_MAX_CANDIDATE_COUNT = 12
# Further than this from its usual value, a letter is being given another meaning.
_REDEFINITION_SHARE = fmpq(1, 10)


def is_called_false(chain: Chain) -> bool:
    """Return whether the words around `chain` say that it is false."""
    before = chain.field.get_text_before(chain.start)
    is_denied_after = words.NEGATION_SUFFIX.match(chain.field.text, chain.unit_end)
    is_quoted = chain.field.is_answer and words.REPORTED_SPEECH.search(before)
    return bool(is_denied_after or is_quoted or words.NEGATION_PREFIX.search(before))


def is_denied(link: Link) -> bool:
    """Return whether the card calls the chain of `link` false."""
    return is_called_false(link.chain)


def is_condition(link: Link) -> bool:
    """Return whether `link` says what its symbols must satisfy, as an equation to solve does."""
    side, other = _order_by_symbols(link)
    if not side.symbols:
        return link.relation is Relation.NOT_EQUAL
    if other.symbols or link.relation not in EQUALITIES:
        return True
    if not link.field.is_answer:
        name = get_symbol(side.tree)
        return name not in link.card.given_names and not is_critical_value(name, side.scope)
    if link.is_first and link.chain.is_hypothetical:
        return True
    # After `x = 0` in a solution, `x^2 - 4 = 5` may be the next equation to solve.
    is_short = len(link.chain.relations) == 1 and len(other.literals) <= 2
    bindings = filter(None, map(side.scope.bindings.get, side.symbols))
    return bool(is_short or find_printed_number(other)) and any(b.is_provisional for b in bindings)


def _order_by_symbols(link: Link) -> tuple[Evaluation, Evaluation]:
    return (link.left, link.right) if link.left.symbols else (link.right, link.left)


def is_approximation(left: Node, relation: Relation, right: Evaluation | None, text: str) -> bool:
    """Return whether `right` only estimates an integral or sum in `left`, given the card `text`."""
    if not contains_calculus(left):
        return False
    is_formula = not (right and find_printed_number(right))
    is_estimated = relation is Relation.APPROXIMATELY_EQUAL and is_formula
    return is_estimated or bool(words.ESTIMATION_METHOD.search(text))


def is_estimate(link: Link) -> bool:
    """Return whether `link` is like a Riemann sum, which is not meant to equal its integral."""
    return is_approximation(link.left.tree, link.relation, link.right, link.card.text)


def is_correspondence(link: Link) -> bool:
    """Return whether `link` pairs two numbers, as `25% = 10 pupils` and `€1 = $1.10` do."""
    if not link.numbers:
        return False
    left_labels, right_labels = (side.labels for side in link.sides)
    left, right = find_printed_number(link.left), find_printed_number(link.right)
    if link.relation not in EQUALITIES:
        # In `25.4 on 1 df > 3.841`, the count only qualifies what is compared.
        if left and right and link.is_first and left.is_percent and not right.is_percent:
            return link.sides[0].in_prose  # 68% ≤ 0.2 is the share of values below 0.2.
        return bool(left and not link.left.quantity and any(left_labels) and not right_labels)
    # Only a change of unit is a calculation. `$16/share = $1,200` has none.
    units = link.left.unit_names, link.right.unit_names
    has_units = all(units) and not (left and units[0] == units[1] <= CURRENCIES)
    if right and left_labels != right_labels:
        if has_units:
            return len(left_labels) == 1 and bool(words.SCALE_DRAWING.search(link.card.text))
        return left is not None
    if not left or link.follows_value:
        return False
    left_size, right_size = map(absolute, link.numbers)
    if left.is_percent and right_size > 1 + 2 * left_size:
        return not (right and right.is_percent)
    if set(left_labels) - CURRENCY_UNITS.keys() and not has_units:
        return True
    if not right or left.is_percent or right.is_percent:
        return False
    # A decimal within a factor of two may be a rounding that went wrong.
    return not (left.numeral.is_decimal and left_size < 2 * right_size < 4 * left_size)


def counts_other_things(link: Link) -> bool:
    """Return whether `link` is like `4 cars + 2 bikes = 20 wheels` or `1/2 pizza = 4 slices`."""
    if link.left.printed_units and link.right.printed_units:
        return False
    left, right = (side.labels for side in link.sides)
    inputs, outputs = (
        {label.rstrip("s") for label in labels if label and label not in CURRENCY_UNITS}
        for labels in (left, right)
    )
    if inputs & outputs:
        return False
    if "" in left:  # The left side is a sum.
        return len(inputs) > 1
    return len(inputs) == len(left) == 1 and any(right)


def has_reused_symbol(link: Link) -> bool:
    """Return whether a symbol may have another value, as after "if the rate falls to 4%"."""
    side, other = _order_by_symbols(link)
    if side.source is BindingSource.INFERRED and get_symbol(side.tree) and link.numbers:
        computed, stated = link.numbers
        margin = _REDEFINITION_SHARE * min(absolute(computed), absolute(stated))
        if not may_be_within(computed, stated, margin):
            return True
    for name in side.symbols:
        binding = side.scope.bindings.get(name)
        if not binding or isinstance(old := get_magnitude(binding.value), np.ndarray):
            continue
        for value in _find_changed_values(old, link):
            with suppress(EvaluationError):
                changed = side.override({name: value})
                if Comparison(changed, link.relation, other, link.operands).is_satisfied():
                    return True
    return False


def _find_changed_values(old: Number, link: Link) -> Iterator[Number]:
    """Yield what `old` becomes if a number before `link` replaces, scales or shifts it."""
    for change in _find_unassigned_numbers(link):
        yield from (change, old * change, old / change, old * (1 + change))
        yield from (old + change, old - change)


def _find_unassigned_numbers(link: Link) -> Iterator[Number]:
    """Yield the nonzero numbers before `link` that are not the value of a symbol."""
    for field in dict.fromkeys((*link.card.questions, link.field)):
        end = link.start if field is link.field else len(field.text)
        for word in words.MULTIPLIER.findall(field.text, 0, end):
            yield to_rational(words.MULTIPLIERS[word.lower()])
        for word in words.CHANGED_BY.findall(field.text, 0, end):
            yield fmpq(words.CARDINALS.get(word.lower()) or 1)
        for mention in islice(find_mentions(field, 0, end), _MAX_CANDIDATE_COUNT):
            is_assigned = field.text[: mention.start].rstrip().endswith("=")
            evaluation = None if is_assigned else mention.try_evaluate(link.left.scope)
            if evaluation and (value := evaluation.number) is not None and get_sign(value):
                yield value
