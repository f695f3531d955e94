"""Turns chains into statements: each chain with the scope at its position, and its values."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from flint import fmpq
from msgspec.structs import replace

from deckproof.claims.bind import implied
from deckproof.claims.bind.assignments import (
    Assignment,
    find_chain_assignments,
    find_prose_assignments,
)
from deckproof.claims.bind.implied.context import CardContext
from deckproof.claims.extract.chains import Chain, Side
from deckproof.claims.extract.field_text import FieldText
from deckproof.claims.extract.quotes import SuppressedSpans
from deckproof.expr.errors import EvaluationError
from deckproof.expr.evaluate import Evaluation, evaluate_tree
from deckproof.expr.library.pca import get_sorted_eigenvalues
from deckproof.expr.numbers import absolute, may_be_within, to_rational
from deckproof.expr.quantities import get_magnitude
from deckproof.expr.scope import (
    Binding,
    BindingSource,
    Definition,
    DefinitionKey,
    Scope,
    SymbolKind,
)
from deckproof.expr.syntax.interpretations import Interpretation
from deckproof.expr.syntax.tree import CONSTANTS, Name, Node, walk_tree
from deckproof.expr.units import UnitMismatchError
from deckproof.expr.values import Value, has_same_shape, to_cells

# How far a tabulated value may be from the exact one, as its share; and a stated π or e.
_TABLE_TOLERANCE, _CONSTANT_UNCERTAINTY = fmpq(1, 100), fmpq(1, 50)


class Statement(NamedTuple):
    """A chain with the `scope` that applies to it."""

    chain: Chain
    scope: Scope
    # Of each side, or None if it has no value; `errors` then has the cause.
    values: list[Evaluation | None]
    errors: dict[int, str]
    # The sides that name a symbol to which the chain assigns a value.
    target_indices: frozenset[int]
    # The assignment that gave each symbol of the scope its value.
    origins: Mapping[str, Assignment]


def bind_chains(
    fields: Sequence[FieldText],
    chains: Sequence[Chain],
    scope: Scope,
    given_names: frozenset[str],
    suppressed_spans: SuppressedSpans,
    text: str,
    ranked_lists: Mapping[str, str],
) -> tuple[list[Statement], Scope, Mapping[str, Assignment]]:
    """Return the statements, the final scope and its origins, for the card whose text is `text`.

    `scope` has the definitions, of which `given_names` are the card's own. The final scope omits
    each symbol that had several values. `ranked_lists` is as in `Notation`.
    """
    ranked_symbols = frozenset(ranked_lists.values())
    constants = [[_evaluate_constant_side(side, scope) for side in chain.sides] for chain in chains]
    by_chain: list[list[Assignment]] = []
    for chain, values in zip(chains, constants, strict=True):
        found = find_chain_assignments(chain, values, scope, ranked_symbols)
        by_chain.append([] if suppressed_spans.overlaps_range(chain.get_range()) else [*found])
    in_prose = [item for field in fields for item in find_prose_assignments(field, ranked_lists)]
    all_assignments = _drop_overridden([*in_prose, *(item for items in by_chain for item in items)])
    scope = _build_initial_scope(scope, all_assignments, given_names)
    context = CardContext.from_card(fields, chains, all_assignments, text)
    scope = _add_implied_symbols(scope, context)
    binder = _Binder(scope, _find_rebound_symbols(all_assignments), ranked_symbols)
    for assignment in in_prose:
        binder.assign(assignment)
    statements = [*map(binder.bind_chain, chains, constants, by_chain, strict=True)]
    bindings = {n: b for n, b in binder.scope.bindings.items() if n not in binder.rebound_symbols}
    return statements, replace(binder.scope, bindings=bindings), binder.origins


def evaluate_side(tree: Node, scope: Scope) -> Evaluation:
    """Evaluate `tree`, without its units if they conflict, so that the rules can report that."""
    try:
        return evaluate_tree(tree, scope)
    except UnitMismatchError:
        return evaluate_tree(tree, scope, frozenset((Interpretation.WITHOUT_UNITS,)))


class _Binder:
    """Visits the chains in order. Each assignment creates a new scope for those after it."""

    def __init__(
        self, scope: Scope, rebound_symbols: set[str], ranked_symbols: frozenset[str]
    ) -> None:
        self.scope = scope
        self.rebound_symbols, self.ranked_symbols = rebound_symbols, ranked_symbols
        self.origins: dict[str, Assignment] = {}

    def bind_chain(
        self, chain: Chain, values: list[Evaluation | None], own_assignments: list[Assignment]
    ) -> Statement:
        """Return `chain` as a statement, completing its `values`, and apply its assignments."""
        errors = {}
        # Assigning a new value to a symbol claims nothing about the old one.
        reassigned = {a.side_index for a in own_assignments if a.symbol in self.scope.bindings}
        for index, side in enumerate(chain.sides):
            if side.tree is None:
                errors[index] = side.parse_error
            elif index not in reassigned and (side.has_names or values[index] is None):
                try:
                    values[index] = evaluate_side(side.tree, self.scope)
                except EvaluationError as error:
                    values[index], errors[index] = None, str(error)
        targets = frozenset(assignment.side_index for assignment in own_assignments)
        statement = Statement(chain, self.scope, values, errors, targets, self.origins)
        for assignment in own_assignments:
            # If a definition or a list already gives the symbol a value, the chain is a claim.
            value = values[assignment.side_index]
            if value is None or assignment.symbol in self.scope.shadowed:
                self.assign(assignment)
            else:
                self._replace_implied_value(assignment, value.value)
        return statement

    def _replace_implied_value(self, assignment: Assignment, exact: Value) -> None:
        """After `z_{0.025} = 1.96`, a later result may be calculated from either value."""
        definition = self.scope.get_definition(assignment.symbol)
        stated = get_magnitude(assignment.binding.value)
        if not definition or not definition.is_implied:
            return
        if isinstance(stated, np.ndarray) or isinstance(exact, np.ndarray):
            return
        if absolute(stated - exact) <= _TABLE_TOLERANCE * absolute(exact):
            binding = Binding(stated, uncertainty=absolute(stated - exact), unrounded=exact)
            self.assign(assignment._replace(binding=binding))
        elif definition.source is not BindingSource.STATED or not assignment.field.is_answer:
            self.assign(assignment)

    def assign(self, assignment: Assignment) -> None:
        """Bind the symbol of `assignment`, unless it is defined or already has that value."""
        name, binding = assignment.symbol, assignment.binding
        earlier, definition = self.origins.get(name), self.scope.get_definition(name)
        is_repeat = earlier and not _has_conflict(earlier.binding, binding)
        if is_repeat or (definition and not definition.is_implied):
            return
        if name in self.rebound_symbols:
            binding = binding._replace(source=BindingSource.AMBIGUOUS)
        value = binding.value
        if name in self.ranked_symbols and isinstance(value, np.ndarray) and value.ndim == 1:
            descending = Interpretation.DESCENDING, get_sorted_eigenvalues(value)
            binding = binding._replace(alternative=descending)
        self.scope = self.scope.add_bindings({name: binding})
        self.origins = {**self.origins, name: assignment}


def _evaluate_constant_side(side: Side, scope: Scope) -> Evaluation | None:
    """Return the value of `side` if it has only numbers, or numbers with π and e."""
    if side.tree is None:
        return None
    if side.has_names:
        names = (node.symbol for node in walk_tree(side.tree) if isinstance(node, Name))
        if isinstance(side.tree, Name) or any(name not in CONSTANTS for name in names):
            return None
    with suppress(EvaluationError):
        return evaluate_side(side.tree, scope)
    return None


def _drop_overridden(items: list[Assignment]) -> list[Assignment]:
    """An exercise's own question overrides the statements that it inherits."""
    own_symbols = {item.symbol for item in items if item.field.name == "front"}
    return [a for a in items if a.field.name != "context" or a.symbol not in own_symbols]


def _find_rebound_symbols(items: Sequence[Assignment]) -> set[str]:
    first: dict[str, Binding] = {}
    rebound = set()
    for item in items:
        if _has_conflict(first.setdefault(item.symbol, item.binding), item.binding):
            rebound.add(item.symbol)
    return rebound


def _has_conflict(first: Binding, second: Binding) -> bool:
    """Return whether the bindings differ by more than their rounding."""
    if first is second:
        return False
    old, new = get_magnitude(first.value), get_magnitude(second.value)
    if not has_same_shape(old, new):
        return True
    tolerance = max(first.uncertainty, second.uncertainty)
    pairs = zip(to_cells(old), to_cells(new), strict=True)
    return not all(may_be_within(*pair, tolerance) for pair in pairs)


def _build_initial_scope(
    scope: Scope, items: Sequence[Assignment], given_names: frozenset[str]
) -> Scope:
    # What a question states overrides the deck's and the sheet's definitions, but not `given`.
    overridden = {(SymbolKind.VALUE, a.symbol) for a in items if not a.field.is_answer}
    overridden -= {(SymbolKind.VALUE, name) for name in given_names}
    definitions = {key: value for key, value in scope.definitions.items() if key not in overridden}
    shadowed, approximations = set(), {}
    for field, name, binding, *_ in (item for item in items if item.symbol in CONSTANTS):
        value = get_magnitude(binding.value)
        constant = Binding(to_rational(CONSTANTS[name]), uncertainty=_CONSTANT_UNCERTAINTY)
        if isinstance(value, np.ndarray) or _has_conflict(constant, binding):
            shadowed.add(name)
        elif field.name == "front":
            approximations[name] = value
    return replace(
        scope, definitions=definitions, shadowed=frozenset(shadowed), approximations=approximations
    )


def _add_implied_symbols(scope: Scope, context: CardContext) -> Scope:
    """The card's own functions override the deck's. Any other implied meaning is a fallback."""
    definitions: dict[DefinitionKey, Definition] = {}
    bindings: dict[str, Binding] = {}
    for name, meaning in implied.infer_symbols(context):
        is_function = isinstance(meaning, Definition) and meaning.parameters
        key = SymbolKind.FUNCTION if is_function else SymbolKind.VALUE, name
        is_taken = key in scope.definitions or key in definitions or name in scope.tables
        if isinstance(meaning, Binding):
            if not is_taken and name not in context.assigned_symbols:
                bindings[name] = meaning
        elif not (is_taken and meaning.is_implied):
            definitions[key] = meaning
    return replace(scope, definitions={**scope.definitions, **definitions}, bindings=bindings)
