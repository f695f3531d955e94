"""Reads a question under one notation: what it gives, and what it asks for."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.bind.labeled.labels import (
    Label,
    LabeledValue,
    find_heading_labels,
    find_labeled_values,
    find_labels,
    get_prefix,
)
from deckproof.claims.bind.labeled.qualifiers import has_unread_modifier, is_qualified
from deckproof.claims.bind.labeled.sources import SOURCE_ORDER, SourceReader
from deckproof.claims.extract.field_text import TextRange
from deckproof.claims.extract.words import PARTIAL_LIST
from deckproof.claims.notations import words
from deckproof.claims.notations.patterns import has_pattern
from deckproof.claims.notations.plain_text import PlainText
from deckproof.claims.notations.schema import Notation, Symbol
from deckproof.claims.notations.solver import Solver
from deckproof.expr.evaluate import try_evaluate
from deckproof.expr.syntax.tree import Name
from deckproof.expr.values import Value, is_matrix, to_cells, to_floats, to_value

_DIMENSION_COUNTS = {"number": 0, "list": 1, "vector": 1, "matrix": 2}
_MAX_CASE_COUNT = 12
# The syntax of these shows what their numbers are. The others take any numbers that are left.
_STRUCTURED_SOURCES = "matrix", "coefficients"


class Question:
    """The fields `texts` of `card`, read under `notation`. Nothing here comes from an answer."""

    def __init__(self, card: BoundCard, texts: Sequence[PlainText], notation: Notation) -> None:
        self.notation, self.text = notation, "\n".join(plain.text for plain in texts)
        self.is_applicable = not has_pattern(self.text, notation.unless)
        self._texts, self.front_labels = texts, list[Label]()
        # The values of each symbol, and the text that a label or an option accounts for.
        self.givens: dict[str, list[Value]] = {}
        self.labeled_ranges = [*card.option_ranges]
        # The symbol of each single number that words, and not a spelling, label.
        self.loose_labels: dict[TextRange, str] = {}
        # Its numbers that no symbol accounts for.
        self.unused_numbers: set[float] = set()
        if self.is_applicable:
            for plain in texts:
                self.givens |= self._read_field(plain, card)
            self.givens |= _read_given_key(card, notation)
        self.solver = Solver(notation, split_cases(self.givens), self.text)

    @property
    def front(self) -> PlainText:
        """The last of its fields, which has the request."""
        return self._texts[-1]

    @cached_property
    def is_qualified(self) -> bool:
        """Whether it asks for a variant of a quantity, such as the AIC per observation."""
        is_read = self.is_applicable and bool(self._texts)
        return is_read and is_qualified(self.front.text, self.front_labels, self.notation)

    @cached_property
    def is_changed(self) -> bool:
        """Whether it alters its data or its model, and does not give both versions."""
        return bool(words.CHANGE.search(self.text)) and len(self.solver.cases) == 1

    @cached_property
    def is_fully_read(self) -> bool:
        """Whether a symbol accounts for each of its numbers and each modifier in its requests."""
        rest = {n for n, s in self.notation.symbols.items() if s.source == "rest"} & {*self.givens}
        solutions = (x for label in self.topics for x in self.solver.solve_symbol(label.symbol)[:1])
        if self.unused_numbers or any(rest.difference(item.givens) for item in solutions):
            return False
        return not has_unread_modifier(self.front, self.front_labels, self.labeled_ranges)

    @cached_property
    def requests(self) -> list[Label]:
        """The symbols that it asks for directly."""
        return [label for label in self.front_labels if _is_requested(label, self.front.text)]

    @cached_property
    def topics(self) -> list[Label]:
        """The results that its requests mention."""
        spans = [m.span() for m in words.REQUEST.finditer(self.front.text)] if self._texts else []
        mentioned = (
            label for label in self.front_labels if _is_in_request(label, self.front.text, spans)
        )
        return [label for label in mentioned if self.solver.solve_symbol(label.symbol)]

    def find_implicit_requests(self) -> list[Label]:
        """Return the only result that the question mentions, if it has no unused number."""
        is_derived = any(map(words.DERIVED_REQUEST.search, words.REQUEST.findall(self.text)))
        topics = {(label.symbol, label.element_index) for label in self.topics}
        return (
            self.topics[:1] if len(topics) == 1 and not (is_derived or self.unused_numbers) else []
        )

    def _read_field(self, plain: PlainText, card: BoundCard) -> dict[str, list[Value]]:
        symbols, labels = self.notation.symbols, find_labels(plain.text, self.notation)
        by_position: dict[int, list[LabeledValue]] = defaultdict(list)
        for item in find_labeled_values(plain, labels, card.statements, self.notation):
            if not any(map(item.range.overlaps, card.option_ranges)):
                by_position[item.range.end].append(item)
        by_symbol: dict[str, list[LabeledValue]] = defaultdict(list)
        for items in by_position.values():
            best = min(items, key=lambda x: (not _has_shape(x, symbols[x.symbol]), x.rank))
            by_symbol[best.symbol].append(best)
        givens: dict[str, list[Value]] = {}
        used_ranges: list[TextRange] = []
        for name, items in by_symbol.items():
            if values := _combine_values(items, symbols[name]):
                if symbols[name].shape == "list":
                    givens |= _classify_list(name, values, items)
                else:
                    givens[name] = values
                if len(items) == 1 and items[0].rank < 2 and symbols[name].shape == "number":
                    self.loose_labels[items[0].range] = name
                used_ranges += (item.range for item in items)
        reader = SourceReader(plain, used_ranges, card.option_ranges)
        for source in SOURCE_ORDER:
            for name in (n for n in symbols if symbols[n].source == source and n not in by_symbol):
                if (data := reader.read_source(source)) and np.isfinite(data.value).all():
                    givens[name] = [to_value(data.value)]
                    used_ranges += data.ranges if source in _STRUCTURED_SOURCES else ()
        for number, (field, _, end) in reader.find_unused_numbers():
            # A 2 is usually part of a formula, but not in "over 2 units".
            if abs(number) != 2 or words.NOUN_SUFFIX.match(field.text, end):
                self.unused_numbers.add(abs(number))
        self.front_labels = labels
        self.labeled_ranges += used_ranges
        return givens


def _is_requested(label: Label, text: str) -> bool:
    prefix = get_prefix(text, label.start)
    if words.QUESTION_MARK.match(text, label.end) and words.SENTENCE_END.search(prefix):
        return True
    is_modified = words.MODIFIER_PREFIX.search(prefix) or words.OPERAND_PREFIX.search(prefix)
    if words.OPEN_PREDICATE.match(text, label.end) and words.NAME_PREFIX.search(prefix):
        return not (is_modified or words.ATTRIBUTE_PREFIX.search(prefix))
    is_object = words.REQUEST_PREFIX.search(prefix)
    is_whole = words.REQUEST_SUFFIX.match(text, label.end)
    return bool((is_object and is_whole) or words.REQUEST_VERB.match(text, label.start))


def _is_in_request(label: Label, text: str, requests: list[tuple[int, int]]) -> bool:
    prefix = get_prefix(text, label.start)
    is_modified = words.MODIFIER_PREFIX.search(prefix) or words.ATTRIBUTE_PREFIX.search(prefix)
    is_inside = any(start <= label.start < end for start, end in requests)
    return is_inside and not is_modified and label.end - label.start > 1


def _get_dimension_count(value: Value) -> int:
    return 2 if is_matrix(value) else int(isinstance(value, np.ndarray))


def _has_shape(item: LabeledValue, symbol: Symbol) -> bool:
    is_element = item.element_index is not None and symbol.shape == "list"
    expected = _DIMENSION_COUNTS[symbol.shape] - is_element
    return _get_dimension_count(item.evaluation.value) == expected


def _combine_values(items: Sequence[LabeledValue], symbol: Symbol) -> list[Value]:
    """Return the value of `symbol` in each case. Consecutive elements make one list."""
    values = [item.evaluation.value for item in items]
    if symbol.shape == "number":
        if any(map(is_matrix, values)):
            return []
        cells = [cell for value in values for cell in to_cells(value)]
        return [*cells[:1]] if len({*map(float, cells)}) == 1 else [*cells]
    if not all(_has_shape(item, symbol) for item in items):
        return []
    indices = [item.element_index for item in items]
    if symbol.shape != "list" or not any(indices):
        return [np.squeeze(to_floats(value)) for value in values]
    is_consecutive = indices in ([*range(len(items))], [*range(1, len(items) + 1)])
    return [to_value(np.array([*map(to_floats, values)]))] if is_consecutive else []


def _classify_list(
    name: str, values: list[Value], items: Sequence[LabeledValue]
) -> dict[str, list[Value]]:
    """ "The top two eigenvalues" and a lone `λ_1` are only `name_first`, the start of the list."""
    field, start, _ = items[0].range
    if partial := PARTIAL_LIST.search(field.text, max(0, start - 120), start):
        return {f"{name}_first": values} if partial[1] else {}
    return {name if np.size(to_floats(values[0])) > 1 else f"{name}_first": values}


def _read_given_key(card: BoundCard, notation: Notation) -> Iterator[tuple[str, list[Value]]]:
    for name in sorted(card.given_names):
        evaluation = try_evaluate(Name(name, 0, 0), card.scope)
        origins = filter(None, map(card.origins.get, evaluation.symbols if evaluation else ()))
        if not evaluation or any(origin.field.is_answer for origin in origins):
            continue
        for label in find_heading_labels(name, notation):
            expected = _DIMENSION_COUNTS[notation.symbols[label.symbol].shape]
            if label.element_index is None and _get_dimension_count(evaluation.value) == expected:
                yield label.symbol, [evaluation.value]


def split_cases(givens: Mapping[str, list[Value]]) -> list[dict[str, Value]]:
    """Return the givens of each model or row that the question compares.

    A symbol with one value is shared. `RSS_all` is the vector of the values of `RSS`.
    """
    case_count = max(map(len, givens.values()), default=1)
    shared = {name: values[0] for name, values in givens.items() if len(values) == 1}
    varying = {name: values for name, values in givens.items() if len(values) > 1}
    if case_count > _MAX_CASE_COUNT or any(len(item) < case_count for item in varying.values()):
        return [{}]
    for name, values in varying.items():
        if not any(map(_get_dimension_count, values)):
            shared[f"{name}_all"] = np.array([*map(to_floats, values)])
    return [
        shared | {name: values[index] for name, values in varying.items()}
        for index in range(case_count)
    ]
