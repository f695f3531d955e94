"""The seeded points at which an identity is tested, within the domain that the card states."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from random import Random
from typing import NamedTuple

from flint import fmpq

from deckproof.claims.compare.relations import satisfies_exactly
from deckproof.claims.extract.chains import Chain
from deckproof.expr.errors import EvaluationError
from deckproof.expr.evaluate import evaluate_tree, try_evaluate
from deckproof.expr.numbers import to_rational
from deckproof.expr.scope import Scope
from deckproof.expr.syntax.tree import (
    Call,
    Node,
    Operator,
    Series,
    find_literals,
    get_variable_names,
    walk_tree,
)
from deckproof.expr.values import as_float

type Point = dict[str, fmpq]

# Both signs, from well inside (0, 1) to past a full turn in degrees. Steps happen at integers.
_COORDINATES = (
    *(0.371, 1.733, -0.613, 0.829, 4.297, -2.903, 0.043, 2.411, -0.071, 8.923, -6.701),
    *(0.587, 14.311, -23.909, 117.317, -211.703, 307.119, 1, 2, -3),
)
_INTEGER_COORDINATES = *range(3, 13), 1, 2
_MAX_BOUNDARY_COUNT, _MAX_BOUNDARY, _MAX_COORDINATE = 5, 1e12, 1e9
# Where points are put: as multiples of a boundary, and as shares of the gap between two.
_BESIDE_RATIOS, _FAR_RATIO, _BETWEEN_SHARES = (0.9973, 1.0031), 2.003, (0.23, 0.59)
# Makes a coordinate no decimal fraction, at each of which a function like sin(1000πx) is zero.
_JITTER = 1 + fmpq(1, 1_000_000_007)


class Domain(NamedTuple):
    """The values that a card allows its symbols."""

    # Inequalities, such as `0 < x ≤ 1` or `|r| < 1`.
    conditions: Sequence[Chain] = ()
    is_positive: bool = False
    # The card says "for all", so both sides must have a value throughout.
    is_universal: bool = False

    def contains(self, point: Point, scope: Scope) -> bool:
        """Return whether `point` meets each condition that it has all the symbols of."""
        if self.is_positive and any(value <= 0 for value in point.values()):
            return False
        return not any(_is_excluded_by(point, chain, scope) for chain in self.conditions)

    def select_coordinates(
        self, name: str, values: Sequence[float], scope: Scope
    ) -> Sequence[float]:
        """Return those of `values` that the symbol `name` may have, whatever the others have."""
        if not (self.conditions or self.is_positive):
            return values
        return [value for value in values if self.contains({name: to_rational(value)}, scope)]


def _is_excluded_by(point: Point, condition: Chain, scope: Scope) -> bool:
    with suppress(EvaluationError):
        trees = filter(None, (side.tree for side in condition.sides))
        values = [evaluate_tree(tree, scope, variables=point).value for tree in trees]
        return not all(
            map(satisfies_exactly, values, condition.relations, values[1:], strict=False)
        )
    return False


def generate_points(
    symbols: Sequence[str], trees: Sequence[Node], domain: Domain, scope: Scope
) -> Iterator[Point]:
    """Yield points of `domain` for `symbols`, including some near each number in `trees`."""
    integer_symbols = find_integer_symbols(trees)
    coordinates = [*_COORDINATES, *_find_boundary_coordinates(trees, domain, scope)]
    choices: dict[str, Sequence[float]] = {}
    for name in symbols:
        values = _INTEGER_COORDINATES if name in integer_symbols else coordinates
        choices[name] = domain.select_coordinates(name, values, scope)
    if not all(choices.values()):
        return
    # The first symbol runs through its values, while the others are drawn at random.
    (first_name, first_values), *others = choices.items()
    for index in range(len(coordinates) if others else len(first_values)):
        point = {first_name: _to_coordinate(first_values[index % len(first_values)])}
        point |= {name: _draw_coordinate(name, values, index) for name, values in others}
        if domain.contains(point, scope):
            yield point


def _to_coordinate(value: float) -> fmpq:
    return to_rational(value) if isinstance(value, int) else to_rational(value) * _JITTER


def _draw_coordinate(name: str, values: Sequence[float], index: int) -> fmpq:
    """Return one of `values`, moved slightly so that two symbols seldom coincide."""
    draw = _draw_uniform(name, index)
    value = values[int(draw * len(values))]
    return _to_coordinate(value if isinstance(value, int) else round(value * (1 + draw / 500), 6))


def _find_boundary_coordinates(trees: Sequence[Node], domain: Domain, scope: Scope) -> list[float]:
    """Return values beside and between the numbers at which a formula or the domain may change."""
    numbers = {literal.numeral.value for literal in find_literals(*trees)}
    sides = (side for chain in domain.conditions for side in chain.sides)
    for bound in filter(None, (try_evaluate(side.tree, scope) for side in sides)):
        with suppress(EvaluationError):
            numbers.add(abs(as_float(bound.value)))
    sizes = sorted(float(x) for x in numbers if 0 < x < _MAX_BOUNDARY)[-_MAX_BOUNDARY_COUNT:]
    # The corner of |x/100 − 5| is at a product of numbers, and that of |0.01x − 5| at a quotient.
    far = min(_FAR_RATIO * math.prod(max(size, 1 / size) for size in sizes), _MAX_COORDINATE)
    beside = [size * ratio for size in sizes for ratio in _BESIDE_RATIOS]
    gaps = pairwise([0, *sizes])
    between = [low + (high - low) * share for low, high in gaps for share in _BETWEEN_SHARES]
    values = (float(f"{value:.6g}") for value in (*beside, *between, far, 1 / far))
    # A side that must be defined throughout is also tested where a denominator may vanish.
    poles = [0, *(int(size) for size in sizes if size.is_integer())] if domain.is_universal else []
    return [sign * value for value in (*values, *poles) for sign in (1, -1)]


def find_integer_symbols(trees: Sequence[Node]) -> set[str]:
    """Return the symbols in `trees` that count terms, factors or signs."""
    counts: list[Node] = []
    for node in walk_tree(*trees):
        match node:
            case Call("factorial" | "binom" | "perm"):
                counts.append(node)
            case Call(Operator.POWER, (Call(Operator.NEGATE) as base, exponent)):
                if not get_variable_names(base):
                    counts.append(exponent)
            case Series(first=first, last=last):
                counts += filter(None, (first, last))
    return get_variable_names(*counts)


@lru_cache(maxsize=4096)
def _draw_uniform(name: str, index: int) -> float:
    # `random()` is the same for a given seed in every version of Python.
    return Random(f"{name} {index}").random()
