"""What a subject can inspect to decide what its notation means on one card."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from deckproof.claims.bind.assignments import Assignment
from deckproof.claims.extract.chains import Chain
from deckproof.claims.extract.field_text import FieldText, TextRange
from deckproof.expr.scope import Binding, BindingSource, Definition
from deckproof.expr.syntax.tree import Name, Node, Operator, make_call

# A symbol with a definition is a claim wherever it is set to a number. A symbol with a binding
# only supplies its value to formulas.
type InferredSymbols = Iterator[tuple[str, Definition | Binding]]

_LIST_PUNCTUATION = re.compile(r"\\.|[(){},;]")


class CardContext(NamedTuple):
    """A card before its symbols are bound."""

    fields: Sequence[FieldText]
    chains: Sequence[Chain]
    text: str
    question_text: str
    # The first value that the question assigns to each symbol.
    question_assignments: Mapping[str, Assignment]
    # The symbols that are assigned anywhere.
    assigned_symbols: frozenset[str]

    @classmethod
    def from_card(
        cls,
        fields: Sequence[FieldText],
        chains: Sequence[Chain],
        assignments: Sequence[Assignment],
        text: str,
    ) -> CardContext:
        """Return the context of the card that has `fields`, `chains`, `assignments` and `text`."""
        question_text = "\n".join(field.text for field in fields if not field.is_answer)
        in_question = {a.symbol: a for a in reversed(assignments) if not a.field.is_answer}
        symbols = frozenset(assignment.symbol for assignment in assignments)
        return cls(fields, chains, text, question_text, in_question, symbols)

    @property
    def questions(self) -> list[FieldText]:
        """The fields that are not answers."""
        return [field for field in self.fields if not field.is_answer]

    def find_matches(self, pattern: re.Pattern[str]) -> Iterator[tuple[FieldText, re.Match[str]]]:
        """Yield each match of `pattern`, with its field."""
        return ((field, match) for field in self.fields for match in pattern.finditer(field.text))


def get_source(
    is_ambiguous: object, default: BindingSource = BindingSource.STATED
) -> BindingSource:
    """Return `AMBIGUOUS` if `is_ambiguous` is true, else `default`."""
    return BindingSource.AMBIGUOUS if is_ambiguous else default


def make_name(symbol: str) -> Node:
    """Return a node for `symbol` that has no position in the text."""
    return Name(symbol, 0, 0)


def make_difference(left: Node, right: Node) -> Node:
    """Return the node for `left` minus `right`."""
    return make_call(Operator.ADD, left, make_call(Operator.NEGATE, right))


def drop_duplicate_names[Item](pairs: Sequence[tuple[str, Item]]) -> list[tuple[str, Item]]:
    """Return `pairs` without those whose name occurs twice, since either may be meant."""
    counts = Counter(name for name, _ in pairs) if pairs else {}
    return [pair for pair in pairs if counts[pair[0]] == 1]


def split_arguments(field: FieldText, start: int, end: int) -> list[TextRange]:
    """Split `field.text[start:end]` at the commas and semicolons outside brackets."""
    arguments, depth = [], 0
    for match in _LIST_PUNCTUATION.finditer(field.text, start, end):
        depth += (match[0] in "({") - (match[0] in ")}")
        if not depth and match[0] in ",;":
            arguments.append(TextRange(field, start, match.start()))
            start = match.end()
    return [*arguments, TextRange(field, start, end)]
