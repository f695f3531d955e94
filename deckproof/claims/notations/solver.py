"""Computes a notation's symbols from whichever of them a question gives."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import islice, permutations, product
from typing import NamedTuple

import numpy as np

from deckproof.claims.notations.patterns import has_pattern
from deckproof.claims.notations.schema import Formula, Notation
from deckproof.expr.evaluate import try_evaluate
from deckproof.expr.formula import parse_formula
from deckproof.expr.scope import Binding, Definition, Scope, StepBudget, SymbolKind
from deckproof.expr.syntax.tree import CONSTANTS, Name, Node, get_children, get_symbol
from deckproof.expr.values import Value, to_floats

_MAX_FORM_COUNT = 24


class Solution(NamedTuple):
    """The value of a symbol in one case, under one choice of forms."""

    value: Value
    case_index: int
    # The givens that it was computed from.
    givens: Mapping[str, Value]
    is_tolerated: bool


def strip_suffix(name: str) -> str:
    """Return the symbol whose values are `name`: all cases' in `RSS_all`, some in `x_first`."""
    return name.removesuffix("_all").removesuffix("_first")


def _iter_symbols(node: Node) -> Iterator[str]:
    if symbol := get_symbol(node):
        # An element, such as `x[1]`, needs its vector.
        yield symbol.partition("[")[0]
    else:
        for child in get_children(node):
            yield from _iter_symbols(child)


@cache
def find_inputs(formulas: tuple[str, ...]) -> frozenset[str]:
    """Return the symbols that any of `formulas` uses."""
    symbols = (symbol for text in formulas for symbol in _iter_symbols(parse_formula(text)))
    return frozenset(symbols).difference(CONSTANTS)


@lru_cache(maxsize=32)
def _list_formulas(notation: Notation) -> list[tuple[str, frozenset[str], Formula]]:
    """Return each formula of `notation` in order, with its symbol and its inputs."""
    return [
        (name, find_inputs(formula.all_forms), formula)
        for name, symbol in notation.symbols.items()
        for formula in symbol.formulas
    ]


def plan_formulas(notation: Notation, givens: Iterable[str], question: str) -> dict[str, Formula]:
    """Return the formula for each symbol that follows from `givens`, in the plain `question`."""

    def is_applicable(name: str, formula: Formula) -> bool:
        exclusions = formula.unless, notation.symbols[name].unless
        is_required = not formula.when or has_pattern(question, formula.when)
        return is_required and not any(has_pattern(question, item) for item in exclusions)

    # Forward chaining, so that each symbol gets its shortest derivation and none is circular.
    known, plan = set(givens), dict[str, Formula]()
    while known:
        derived: dict[str, Formula] = {}
        for name, inputs, formula in _list_formulas(notation):
            is_new = inputs <= known and name not in known and name not in derived
            if is_new and is_applicable(name, formula):
                derived[name] = formula
        if not derived:
            break
        plan |= derived
        known |= derived.keys()
    return plan


class Solver:
    """The symbols of `notation` that follow from `cases`, which all give the same symbols."""

    def __init__(
        self, notation: Notation, cases: Sequence[Mapping[str, Value]], question: str
    ) -> None:
        self.cases, self._budget = cases, StepBudget()
        self._unordered = [name for name, s in notation.symbols.items() if s.source == "rest"]
        self._plan = plan_formulas(notation, cases[0], question)
        self._solutions: dict[str, list[Solution]] = {}

    @property
    def has_results(self) -> bool:
        """Whether any symbol follows from the givens."""
        return bool(self._plan)

    def solve_symbol(self, name: str) -> list[Solution]:
        """Return the values of `name` in each case and form. A given has none."""
        if name not in self._solutions:
            self._solutions[name] = [*self._iter_solutions(name)] if name in self._plan else []
        return self._solutions[name]

    def _iter_solutions(self, name: str) -> Iterator[Solution]:
        needed = [name]
        for symbol in needed:
            if formula := self._plan.get(symbol):
                needed += sorted(find_inputs(formula.all_forms).difference(needed))
        derived = [symbol for symbol in needed if symbol in self._plan]
        by_case = [{key: case[key] for key in needed if key in case} for case in self.cases]
        # A symbol that uses only shared givens has the same value in every case.
        is_shared = all(by_case[0][key] is value for key, value in by_case[-1].items())
        for case_index, givens in enumerate(by_case[:1] if is_shared else by_case):
            choices = product(*(self._plan[symbol].all_forms for symbol in derived))
            readings = product(islice(choices, _MAX_FORM_COUNT), self._iter_orders(givens))
            for forms, ordered in readings:
                definitions = {
                    (SymbolKind.VALUE, symbol): Definition(parse_formula(form))
                    for symbol, form in zip(derived, forms, strict=True)
                }
                is_tolerated = ordered is not givens or any(
                    f in self._plan[s].tolerated for s, f in zip(derived, forms, strict=True)
                )
                bindings = {key: Binding(value) for key, value in ordered.items()}
                scope = Scope(definitions, bindings, budget=self._budget)
                if evaluation := try_evaluate(Name(name, 0, 0), scope):
                    inputs = find_inputs(forms)
                    used = {key: value for key, value in givens.items() if key in inputs}
                    yield Solution(evaluation.value, case_index, used, is_tolerated)

    def _iter_orders(self, givens: Mapping[str, Value]) -> Iterator[Mapping[str, Value]]:
        """Yield `givens`, and then each other order of the numbers that no label identifies."""
        yield givens
        for name in filter(givens.__contains__, self._unordered):
            for order in islice(
                permutations(np.ravel(to_floats(givens[name]))), 1, _MAX_FORM_COUNT
            ):
                yield {**givens, name: np.array(order)}
