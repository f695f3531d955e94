"""The meanings of symbols at one position. Binding a symbol creates a new scope."""

from collections.abc import Iterable, Mapping
from enum import IntEnum, StrEnum, auto
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from deckproof.expr.errors import EvaluationError, LimitExceededError
from deckproof.expr.numbers import ZERO, Number
from deckproof.expr.quantities import Operand
from deckproof.expr.syntax.tree import Application, Indexed, Name, Node, get_symbol, walk_tree
from deckproof.expr.values import Table, Value

# In operations on numbers; about one second.
MAX_STEP_COUNT = 600_000


class BindingSource(IntEnum):
    """How a symbol got its meaning, from the most to the least certain."""

    STATED = auto()
    # From wording, or from what a letter usually denotes.
    INFERRED = auto()
    # The symbol has several values or meanings on the card.
    AMBIGUOUS = auto()


class SymbolKind(StrEnum):
    """How a defined symbol is used: as `SE`, as `EVR_i` or as `f(x)`."""

    VALUE = auto()
    SEQUENCE = auto()
    FUNCTION = auto()


type DefinitionKey = tuple[SymbolKind, str]


class Binding(NamedTuple):
    """The value of a symbol, as it is printed."""

    value: Operand
    source: BindingSource = BindingSource.STATED
    # Half a unit in the last printed digit, if the value may have been rounded.
    uncertainty: Number = ZERO
    # The value before rounding, if the card calculates it.
    unrounded: Value | None = None
    # Other values may follow: an answer derived it, or it is an initial zero.
    is_provisional: bool = False
    # An interpretation, and the value under it.
    alternative: tuple[str, Value] | None = None


class Definition(NamedTuple):
    """The formula that a symbol stands for."""

    tree: Node
    # `i` in `EVR_i`, or `x` in `f(x)`.
    parameters: tuple[str, ...] = ()
    source: BindingSource = BindingSource.STATED
    # It is standard notation, which a value that the question states overrides.
    is_implied: bool = False
    # Its literals are printed in the symbol itself, as in `P(Z < 1.5)`.
    is_printed: bool = False


class StepBudget:
    """The work that is left for one card, shared by all its scopes."""

    __slots__ = ("remaining_steps",)

    def __init__(self) -> None:
        self.remaining_steps = MAX_STEP_COUNT

    def consume_steps(self, count: int) -> None:
        """Subtract `count` steps, and raise `LimitExceededError` if none are left."""
        self.remaining_steps -= count
        if self.remaining_steps < 0:
            raise LimitExceededError(f"the card needs more than {MAX_STEP_COUNT:,} operations")

    def raise_if_exhausted(self) -> None:
        """Raise the `LimitExceededError` that a suppressed `EvaluationError` may have hidden."""
        self.consume_steps(0)


class Scope(Struct, frozen=True):
    """Symbols and conventions, immutable except for `budget`."""

    definitions: Mapping[DefinitionKey, Definition] = frozendict()
    bindings: Mapping[str, Binding] = frozendict()
    tables: Mapping[str, Table] = frozendict()
    # Constants that are variables here, as in `e = 16/5`.
    shadowed: frozenset[str] = frozenset()
    # The values that the question gives for constants, as in `π = 22/7`.
    approximations: Mapping[str, Number] = frozendict()
    # Interpretations that are stated to apply, or not to apply.
    fixed_interpretations: Mapping[str, bool] = frozendict()
    # Interpretations that are not stated, and that the card is taken to use.
    adopted_interpretations: frozenset[str] = frozenset()
    budget: StepBudget = field(default_factory=StepBudget)

    def get_definition(self, name: str, kind: SymbolKind = SymbolKind.VALUE) -> Definition | None:
        """Return the definition of `name` for that `kind` of use, if there is one."""
        return self.definitions.get((kind, name))

    def add_bindings(self, bindings: Mapping[str, Binding]) -> Scope:
        """Return a copy of this scope that also has `bindings`."""
        return replace(self, bindings={**self.bindings, **bindings})

    def set_interpretation(self, interpretation: str, applies: bool | None) -> Scope:
        """Return a copy of this scope in which `interpretation` is fixed, or open for None."""
        fixed = {k: v for k, v in self.fixed_interpretations.items() if k != interpretation}
        if applies is not None:
            fixed[interpretation] = applies
        return replace(self, fixed_interpretations=fixed)


def walk_definitions(tree: Node, scope: Scope, excluded_symbols: Iterable[str] = ()) -> list[Node]:
    """Return the nodes of `tree`, then those of each definition in `scope` that it depends on.

    The definitions of `excluded_symbols` are not followed.
    """
    nodes, visited = walk_tree(tree), {*scope.bindings, *excluded_symbols}
    for node in nodes:
        if (symbol := get_symbol(node)) not in visited:
            visited.add(symbol)
            for definition in filter(None, (scope.get_definition(symbol, k) for k in SymbolKind)):
                nodes += walk_tree(definition.tree)
    return nodes


def make_definition(head: Node, body: Node) -> tuple[DefinitionKey, Definition]:
    """Return the definition that `head = body` states, with its key in a scope."""
    match head:
        case Indexed(_, Name() as base, arguments) | Application(_, Name() as base, arguments):
            parameters = tuple(node.symbol if isinstance(node, Name) else "" for node in arguments)
            if parameters and all(len(name) == 1 for name in parameters):
                kind = SymbolKind.SEQUENCE if isinstance(head, Indexed) else SymbolKind.FUNCTION
                return (kind, base.symbol), Definition(body, parameters)
    if name := get_symbol(head):
        return (SymbolKind.VALUE, name), Definition(body)
    raise EvaluationError("its left side must be a symbol, such as SE, EVR_i or f(x)")
