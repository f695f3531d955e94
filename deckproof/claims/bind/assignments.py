"""Finds the values that a card's text assigns to symbols, in equations and in named lists."""

import re
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

import numpy as np
from flint import fmpq

from deckproof.claims.extract import words
from deckproof.claims.extract.chains import Chain
from deckproof.claims.extract.field_text import FieldText
from deckproof.expr.evaluate import Evaluation, try_evaluate
from deckproof.expr.intervals import find_printed_number
from deckproof.expr.numbers import HALF, ZERO, Number, absolute, get_sign, to_rational
from deckproof.expr.quantities import get_magnitude
from deckproof.expr.scope import Binding, BindingSource, Scope
from deckproof.expr.syntax.interpretations import Interpretation
from deckproof.expr.syntax.numerals import Numeral
from deckproof.expr.syntax.tokens import EQUALITIES, Relation
from deckproof.expr.syntax.tree import (
    Application,
    Node,
    Operator,
    contains_call,
    get_children,
    get_power_symbol,
    get_symbol,
    get_variable_names,
    is_call,
)
from deckproof.expr.values import Array, has_same_shape, to_cells

LISTED_NUMBER = r"[-−]?\d+(?:\.\d+)?"
# Beyond its rounding, a value that is this share from its calculation is plainly wrong.
_ERROR_SHARE = fmpq(1, 50)
# A given with fewer decimals is exact.
_MAX_ROUNDED_STEP = 0.005
# How many characters before a list may say that it is partial.
_LIST_CONTEXT_LENGTH = 120


class Derivation(Enum):
    """What supports an assigned value."""

    ASSERTED = auto()
    CALCULATED = auto()
    # The calculation gives another value.
    MISCALCULATED = auto()


class Assignment(NamedTuple):
    """The `binding` that `field` gives to `symbol`."""

    field: FieldText
    symbol: str
    binding: Binding
    derivation: Derivation = Derivation.ASSERTED
    # The side of its chain that names the symbol.
    side_index: int = 0


def find_chain_assignments(
    chain: Chain, values: Sequence[Evaluation | None], scope: Scope, ranked_symbols: frozenset[str]
) -> Iterator[Assignment]:
    """Yield the assignments to a name at either end of `chain`, given its constant `values`."""
    last = len(chain.sides) - 1
    linked_sides: dict[int, Sequence[int]] = {0: range(1, chain.last_equal_index + 1)}
    if chain.relations[-1] in EQUALITIES:
        linked_sides[last] = [last - 1]
    for index, linked in linked_sides.items():
        side = chain.sides[index]
        names = _get_target_names(side.tree, chain.field) if side.has_names and side.tree else []
        if not names or not linked or values[index]:
            continue
        known = {position: value for position in linked if (value := values[position])}
        derivation = Derivation.ASSERTED
        # `x = 3 ± 2` is two solutions, not a vector.
        if known and Interpretation.UPPER_FIRST not in known[max(known)].open_interpretations:
            binding, derivation = _make_binding(chain, [*known.values()], max(known))
            pairs = _distribute_binding(names, binding, chain)
            if names[0] in ranked_symbols and len(names) == 1:
                pairs = _bind_list(chain.field, chain.start, names[0], binding)
        else:
            pairs = _bind_leading_elements(None if index else chain.sides[1].tree, names[0], scope)
        yield from (Assignment(chain.field, *pair, derivation, index) for pair in pairs)


def _get_target_names(tree: Node, field: FieldText) -> list[str]:
    """Return one symbol, or the several of `(x_1, x_2)`. A question can also give `R^2`."""
    if not field.is_answer and (name := get_power_symbol(tree)):
        return [name]
    if field.is_answer and isinstance(tree, Application) and get_variable_names(tree) & {"x"}:
        return []  # `f'(x) = 0` is an equation to solve.
    names = [*map(get_symbol, get_children(tree) if is_call(tree, Operator.VECTOR) else (tree,))]
    return names if all(names) else []


def _make_binding(chain: Chain, known: list[Evaluation], index: int) -> tuple[Binding, Derivation]:
    first, last, side = known[0], known[-1], chain.sides[index]
    uncertainty, unrounded = get_rounding_uncertainty(last), None
    derivation = Derivation.CALCULATED if _is_calculation(first) else Derivation.ASSERTED
    if len(known) > 1 and has_same_shape(first.value, last.value):
        pairs = [*zip(to_cells(first.value), to_cells(last.value), strict=True)]
        gap, size = max(absolute(a - b) for a, b in pairs), max(absolute(b) for _, b in pairs)
        # The rules check the chain in full. This only recognizes an obvious error.
        is_comparable = not (first.open_interpretations or last.open_interpretations or side.labels)
        if not get_sign(gap):
            uncertainty = ZERO
        elif gap <= uncertainty:
            unrounded = first.value
        elif is_comparable and gap > 2 * uncertainty + size * _ERROR_SHARE:
            derivation = Derivation.MISCALCULATED
    elif not chain.field.is_answer and Relation.APPROXIMATELY_EQUAL not in chain.relations:
        if not any(is_rounded_given(literal.numeral) for literal in last.literals):
            uncertainty = ZERO
    # With a label such as "dozen eggs", a formula may need the value counted in something else.
    is_ambiguous = side.is_ambiguous or bool(side.labels and not last.quantity)
    source = BindingSource.AMBIGUOUS if is_ambiguous else BindingSource.STATED
    is_provisional = chain.field.is_answer or last.number == 0
    return Binding(last.operand, source, uncertainty, unrounded, is_provisional), derivation


def is_rounded_given(given: Numeral) -> bool:
    """Return whether `given` is a rounded factor such as 0.9524. Most givens are exact."""
    is_long = given.significant_count >= (3 if given.value < 1 else 5)
    return given.is_decimal and given.step < _MAX_ROUNDED_STEP and is_long


def _is_calculation(side: Evaluation) -> bool:
    if len(side.literals) > 1 and not is_call(side.tree, Operator.VECTOR, Operator.TRANSPOSE):
        return True
    return contains_call(side.tree, Operator.ROOT, "exp", "ln", "factorial")


def get_rounding_uncertainty(side: Evaluation) -> Number:
    """Return half a unit in the last decimal of `side`, if it is a printed number or a list."""
    steps = [literal.numeral.step for literal in side.literals if literal.numeral.is_decimal]
    if not steps:
        return ZERO
    if printed := find_printed_number(side):
        return printed.step * HALF
    if side.number is not None or _is_calculation(side):
        return ZERO
    radius = to_rational(min(steps)) * HALF
    return radius / 100 if Interpretation.PERCENT_AS_UNIT in side.open_interpretations else radius


def _distribute_binding(
    names: list[str], binding: Binding, chain: Chain
) -> Iterator[tuple[str, Binding]]:
    value = binding.value
    if len(names) == 1:
        yield names[0], binding
    elif isinstance(value, np.ndarray) and value.shape == (len(names),):
        template = binding._replace(is_provisional=chain.field.is_answer, unrounded=None)
        for name, cell in zip(names, to_cells(value), strict=True):
            yield name, template._replace(value=cell)


def _bind_list(
    field: FieldText, position: int, name: str, binding: Binding
) -> Iterator[tuple[str, Binding]]:
    """Bind the list at `position`. "The top three eigenvalues" give λ_1 to λ_3, but no total."""
    cells = get_magnitude(binding.value)
    partial = words.PARTIAL_LIST.search(
        field.text, max(0, position - _LIST_CONTEXT_LENGTH), position
    )
    if not partial or not isinstance(cells, np.ndarray):
        yield name, binding
    elif partial[1]:
        for index, cell in enumerate(to_cells(cells), 1):
            yield f"{name}_{index}", binding._replace(value=cell, unrounded=None)


def _bind_leading_elements(
    tree: Node | None, name: str, scope: Scope
) -> Iterator[tuple[str, Binding]]:
    """Bind the elements of `tree` if it is a list that ends in an ellipsis."""
    elements = get_children(tree) if tree and is_call(tree, Operator.INCOMPLETE_LIST) else ()
    for index, node in enumerate(elements, 1):
        if element := try_evaluate(node, scope):
            yield f"{name}_{index}", Binding(element.operand)


def parse_number_list(text: str) -> Array:
    """Return the numbers in `text` as a vector."""
    return np.array([float(n.replace("−", "-")) for n in re.findall(LISTED_NUMBER, text)])


@cache
def _compile_named_list(list_words: tuple[str, ...]) -> re.Pattern[str]:
    names = "|".join(map(re.escape, list_words))
    return re.compile(
        rf"""({names}) \** (?-x:{words.LIST_INTRODUCER}) [ ]* \x02? (?:\\left)? (?:[\[(]|\\?\{{)?
        [ ]* ( [-−]?\d[\d.]*
               (?: [\x03\s]* (?:,|,?[ ]{words.AND}) (?:\\[,;\ ]|[\s\x02])* [-−]?\d[\d.]* )+ )
        (?! [ ]* (?: \\?% | [-+*/^\d] | ,?[ ]*(?:\\[lc]?dots|\.\.|…) ) )  # eigenvalues: 6, 3 and 1
        """,
        re.I | re.X,
    )


def find_prose_assignments(field: FieldText, symbols: Mapping[str, str]) -> Iterator[Assignment]:
    """Yield the assignments in `field` of a list to a word of `symbols`: `eigenvalues 6, 3`."""
    lowercase = field.text.lower()
    if not any(word in lowercase for word in symbols):
        return
    for match in _compile_named_list((*symbols,)).finditer(field.text):
        cells = parse_number_list(match[2])
        pairs = _bind_list(field, match.start(2), symbols[match[1].lower()], Binding(cells))
        yield from (Assignment(field, *pair) for pair in pairs)
