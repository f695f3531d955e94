r"""Makes the symbols of a stated notation available to `checks`, `given`, `\val` and figures."""

import re
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.bind.labeled.question import Question
from deckproof.claims.notations.plain_text import PlainText
from deckproof.claims.notations.schema import Notation
from deckproof.claims.notations.solver import Solver, strip_suffix
from deckproof.expr.errors import EvaluationError
from deckproof.expr.scope import Binding, BindingSource, Scope
from deckproof.expr.values import Value, to_floats


def bind_notation_results(card: BoundCard) -> Scope:
    """Return the scope of `card` with each symbol that its source names and that has a value."""
    content, bindings = card.content, dict[str, Binding]()
    sources = content.front, content.back, content.extra, content.checks, content.figure
    names = set(re.findall(r"\w+", " ".join(map(str, (*sources, content.given)))))
    for notation, source in card.notations:
        used = {name for name in names - card.given_names if strip_suffix(name) in notation.symbols}
        if source is BindingSource.STATED and used:
            # A number outside the floating-point range leaves the names without a value.
            with suppress(OverflowError, EvaluationError):
                bindings |= _bind_names(used, notation, card)
    return card.scope.add_bindings(bindings)


def _bind_names(
    names: set[str], notation: Notation, card: BoundCard
) -> Iterator[tuple[str, Binding]]:
    solver = Question(card, [*map(PlainText, card.questions)], notation).solver
    for name in names:
        # A given keeps the value that an equation on the card assigns.
        is_assigned = name in solver.cases[0] and name in card.scope.bindings
        if not is_assigned and (value := _find_value(name, solver)) is not None:
            yield name, Binding(value)


def _find_value(name: str, solver: Solver) -> Value | None:
    """Return the only value of `name`, or the vector of its only value in each case."""
    symbol = name.removesuffix("_all")
    if symbol in solver.cases[0]:
        values = [case[symbol] for case in solver.cases]
        values = values[:1] if all(value is values[0] for value in values) else values
    else:
        # A symbol with several forms, or with a tolerated one, has no one value.
        solutions = solver.solve_symbol(symbol)
        is_unique = len({item.case_index for item in solutions}) == len(solutions)
        is_complete = len(solutions) in (1, len(solver.cases))
        values = [item.value for item in solutions] if is_unique and is_complete else []
    if len(values) == 1:
        return values[0]
    has_arrays = any(isinstance(value, np.ndarray) for value in values)
    return np.array([*map(to_floats, values)]) if values and not has_arrays else None
