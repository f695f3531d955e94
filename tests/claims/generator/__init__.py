"""A seeded generator of true claims and their false mutants. It imports nothing from deckproof.

To add a kind, write a function from a `Random` to a `Claim`, list it in its module's `KINDS`, and
give it floors in tests/claims/test_soundness.py.
"""

from contextlib import suppress
from random import Random
from typing import NamedTuple

from tests.claims.generator import (
    algebra,
    arithmetic,
    calculus,
    conclusions,
    distributions,
    matrices,
    notations,
    quantities,
)
from tests.claims.generator.style import draw_style

MODULES = arithmetic, quantities, matrices, algebra, calculus, distributions, notations, conclusions
KINDS = {kind: build for module in MODULES for kind, build in module.KINDS.items()}


class Pair(NamedTuple):
    """Two cards in the format of cases.txt that differ by `mutation`."""

    true_card: str
    false_card: str
    mutation: str


def generate_pair(kind, seed):
    """Return the `Pair` of `kind` for `seed`. The oracle has confirmed both of its cards."""
    random = Random(f"{kind} {seed}")
    style = draw_style(random)
    while True:
        with suppress(ZeroDivisionError):
            claim = KINDS[kind](random)
            true_card = claim.render(style)
            if claim.evaluate() and (mutation := claim.falsify(random)):
                return Pair(true_card, claim.render(style), mutation)
