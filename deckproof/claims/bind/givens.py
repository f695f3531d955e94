"""Reads a card's `given` key: expressions and data files."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from deckproof.claims.bind.data_files import read_table
from deckproof.claims.extract.chains import parse_expression
from deckproof.core.codes import Code
from deckproof.core.diagnostics import Diagnostic, FieldDiagnostic, FieldSpan, InputError
from deckproof.core.model import Data
from deckproof.expr.errors import EvaluationError, LimitExceededError
from deckproof.expr.evaluate import evaluate_tree
from deckproof.expr.formula import to_expression_text
from deckproof.expr.scope import Definition, DefinitionKey, Scope, SymbolKind
from deckproof.expr.syntax.spellings import normalize_symbol
from deckproof.expr.syntax.tokens import Relation
from deckproof.expr.syntax.tree import Call, Name, Node, Operator, is_call, walk_tree
from deckproof.expr.values import Table

# The operators that are part of writing a number or a list.
NUMBER_NOTATION = Operator.NEGATE, Operator.VECTOR, Operator.PARTS_PER, Operator.SCALE


class Givens(NamedTuple):
    """The entries of a `given` key."""

    # Unevaluated, so that they can be in any order and use the card's own symbols.
    definitions: dict[DefinitionKey, Definition]
    tables: dict[str, Table]
    spans: dict[str, FieldSpan]
    errors: list[FieldDiagnostic]

    @property
    def names(self) -> frozenset[str]:
        """The symbols of the entries that could be read."""
        return frozenset((*(name for _, name in self.definitions), *self.tables))


def read_givens(given: Iterable[tuple[str, Data]], read_file: Callable[[str], bytes]) -> Givens:
    """Parse the entries of `given`, loading data files with `read_file`."""
    givens = Givens({}, {}, {}, [])
    for key, source in given:
        name = normalize_symbol(key.strip("$"))
        span = givens.spans[name] = FieldSpan(("given", key))
        try:
            if isinstance(source, dict):
                givens.tables[name] = _load_table(source, read_file)
            else:
                tree = parse_expression(to_expression_text(source))
                if is_call(tree, Relation.EQUAL):
                    raise EvaluationError("it is an equation, not a value")
                givens.definitions[SymbolKind.VALUE, name] = Definition(tree)
        except InputError as error:
            givens.errors.append(error.to_diagnostic(span))
        except EvaluationError as error:
            givens.errors.append(report_evaluation_error("bad-given", span, error))
    return givens


def is_typed_number(tree: Node) -> bool:
    """Return whether `tree` is a number or a list of numbers, with no symbol or calculation."""
    return not any(
        isinstance(node, (Name, Call)) and not is_call(node, *NUMBER_NOTATION)
        for node in walk_tree(tree)
    )


def validate_givens(givens: Givens, scope: Scope) -> Iterator[FieldDiagnostic]:
    """Yield a diagnostic for each of `givens` that cannot be read, or evaluated in `scope`."""
    yield from givens.errors
    for (_, name), definition in givens.definitions.items():
        try:
            evaluate_tree(definition.tree, scope)
        except EvaluationError as error:
            yield report_evaluation_error("bad-given", givens.spans[name], error)


def report_evaluation_error(code: Code, span: FieldSpan, error: EvaluationError) -> FieldDiagnostic:
    """Return the diagnostic for `error` in the expression at `span`. A limit is only a warning."""
    if isinstance(error, LimitExceededError):
        hint = "use smaller numbers or fewer terms"
        return Diagnostic("warning", "limit", span, f"this is not checked: {error}", hint)
    hint = "a symbol gets its value from `given`, or from one equation on the card such as $n=4$"
    return Diagnostic("error", code, span, f"this cannot be evaluated: {error}", hint)


def _load_table(source: Mapping[str, Data], read_file: Callable[[str], bytes]) -> Table:
    name, columns = source.get("csv"), source.get("columns", [])
    columns = [columns] if isinstance(columns, str) else columns
    if not isinstance(name, str) or set(source) - {"csv", "columns"} or isinstance(columns, dict):
        hint = 'write {"csv": "data.csv"}, with "columns": […] to use only some columns'
        raise InputError("bad-given", "this mapping does not name a data file", hint)
    return read_table(read_file(name), name, tuple(map(str, columns)))
