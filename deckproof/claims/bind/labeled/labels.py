"""Finds the values that a field labels with a symbol, a name, a phrase or a table heading."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from deckproof.claims.bind.scopes import Statement
from deckproof.claims.bind.stated_values import try_evaluate_text
from deckproof.claims.extract.field_text import TextRange
from deckproof.claims.extract.tables import TextTable, find_tables
from deckproof.claims.extract.words import CARDINALS, TOTAL
from deckproof.claims.notations import patterns, words
from deckproof.claims.notations.layouts import match_layout
from deckproof.claims.notations.plain_text import PlainText, to_plain_spelling
from deckproof.claims.notations.schema import Notation
from deckproof.expr.evaluate import Evaluation
from deckproof.expr.scope import Scope
from deckproof.expr.syntax.tokens import EQUALITIES
from deckproof.expr.syntax.tree import get_symbol

# The A of AIC_A or AIC(A).
_CASE_LABEL = re.compile(r"_\w+(?: \w\b)?|_?\(\w[\w ]{0,10}\)")
_NUMBER = re.compile(words.NUMBER)
_RESULT = re.compile(rf"[(\[]{words.NUMBER}(?:, ?{words.NUMBER})+[)\]]|{words.NUMBER}")
_CELL_VALUE = re.compile(rf"(?:.*[=≈] ?)?({words.NUMBER})")
_TUPLE_EQUATION = re.compile(
    rf"\((\w+(?:, ?\w+)+)\) ?= ?\(({words.NUMBER}(?:, ?{words.NUMBER})+)\)(?!,? ?(?:and )?\()"
)
_HEADING_NOTE = re.compile(r"\s*\(([^()]*)\)$")
_MAX_PREFIX_LENGTH = 100


class Label(NamedTuple):
    """A spelling or a name of `symbol`, at `start:end` in a `PlainText`."""

    symbol: str
    # Of an element, from 1; -1 is the last.
    element_index: int | None
    start: int
    end: int
    is_in_words: bool

    @property
    def span(self) -> tuple[int, int]:
        """Its `start` and `end`."""
        return self.start, self.end


class LabeledValue(NamedTuple):
    """The value in `range`, which its field says is that of `symbol`."""

    symbol: str
    element_index: int | None
    range: TextRange
    evaluation: Evaluation
    # The constant sides of its chain before it.
    steps: Sequence[Evaluation] = ()
    # The label is a heading or has a qualifier, so the value may be only related to it.
    is_loose: bool = False
    # 0 for a phrase, 1 for a name and 2 for a spelling: the lowest decides what a given means.
    rank: int = 0
    # The label is one letter, or a phrase around a count, and often has another meaning.
    is_vague: bool = False

    def has_label_of(self, other: LabeledValue) -> bool:
        """Return whether this is a value of the same symbol and element as `other`."""
        return (self.symbol, self.element_index) == (other.symbol, other.element_index)


@cache
def _get_label_patterns(notation: Notation) -> list[tuple[str, bool, patterns.FilteredPattern]]:
    """Return the spellings and then the names of each symbol, with whether they are words."""
    return [
        (name, is_in_words, pattern)
        for name, symbol in notation.symbols.items()
        for is_in_words, pattern in (
            (False, patterns.translate_spellings(symbol.spellings)),
            (True, patterns.translate_names(symbol.names)),
        )
        if (symbol.names if is_in_words else symbol.spellings)
    ]


def find_labels(text: str, notation: Notation) -> list[Label]:
    """Return the spellings and names in the plain `text`, except those inside a longer one."""
    labels = []
    for name, is_in_words, pattern in _get_label_patterns(notation):
        for match in pattern.find_matches(text):
            has_index = match.lastindex and notation.symbols[name].shape != "number"
            index = words.parse_index(match[match.lastindex or 0]) if has_index else None
            labels.append(Label(name, index, *match.span(), is_in_words))
    longest: list[Label] = []
    for label in sorted(labels, key=lambda label: (label.start, -label.end)):
        if not longest or label.end > longest[-1].end or label.span == longest[-1].span:
            longest.append(label)
    return longest


def get_prefix(text: str, position: int) -> str:
    """Return the end of `text[:position]`."""
    return text[max(0, position - _MAX_PREFIX_LENGTH) : position]


def is_label_number(text: str, position: int) -> bool:
    """Return whether the number at `position` in the plain `text` is like that of "Model 2"."""
    return bool(words.LABEL_PREFIX.search(text, max(0, position - 16), position))


def evaluate_numbers(text: str) -> Evaluation | None:
    """Return the plain `text`, a number or a list of numbers, as a value."""
    numbers = re.findall(words.NUMBER, re.sub(r"-\s+", "-", text))
    numbers = [number.replace(",", "") for number in numbers] or [str(CARDINALS[text.lower()])]
    source = numbers[0] if len(numbers) == 1 else f"[{', '.join(numbers)}]"
    return try_evaluate_text(source, Scope())


def find_labeled_values(
    plain: PlainText, labels: Sequence[Label], statements: Sequence[Statement], notation: Notation
) -> list[LabeledValue]:
    """Return the values in `plain` that `notation` has a symbol for, given its `labels`."""
    statements = [item for item in statements if item.chain.field is plain.field]
    by_position = defaultdict(list)
    for statement in statements:
        for position in {plain.get_position(side.start) for side in statement.chain.sides}:
            by_position[position].append(statement)
    named = [*filter(None, (_read_value(plain, label, by_position, notation) for label in labels))]
    if not plain.field.is_answer:
        named += [item for first in named for item in _find_annotated_items(plain, first)]
        named += _find_tuple_values(plain, notation)
    # The 12.5 of "the fitted value is 12.5 − 4" is only an operand.
    calculations = [
        statement.chain.get_range(index, index)
        for statement in statements
        for index, side in enumerate(statement.values)
        if side and len(side.literals) > 1 and not side.symbols
    ]
    in_phrases = _find_phrase_values(plain, notation, named)
    values = [*(x for x in in_phrases if not any(map(x.range.overlaps, calculations))), *named]
    for table in find_tables(plain.field):
        values += _find_table_values(table, notation)
    return sorted(values, key=lambda value: (value.range.start, value.rank))


def _find_annotated_items(plain: PlainText, first: LabeledValue) -> Iterator[LabeledValue]:
    """Yield the values that continue the list which starts with `first`, under its label."""
    position = plain.get_position(first.range.end)
    while match := words.ANNOTATED_ITEM.match(plain.text, position):
        if evaluation := evaluate_numbers(match[1]):
            yield first._replace(range=plain.get_range(*match.span(1)), evaluation=evaluation)
        position = match.end()


def _find_tuple_values(plain: PlainText, notation: Notation) -> Iterator[LabeledValue]:
    """Yield the value of each symbol in an equation of tuples, such as `(x, y) = (8, 31.6)`."""
    for match in _TUPLE_EQUATION.finditer(plain.text):
        names = [name.strip() for name in match[1].split(",")]
        numbers = [*_NUMBER.finditer(plain.text, *match.span(2))]
        for name, number in zip(names, numbers, strict=True) if len(names) == len(numbers) else ():
            text_range, evaluation = plain.get_range(*number.span()), evaluate_numbers(number[0])
            for label in find_heading_labels(name, notation):
                if evaluation:
                    yield LabeledValue(*label[:2], text_range, evaluation, rank=2)


def _find_phrase_values(
    plain: PlainText, notation: Notation, named: Sequence[LabeledValue]
) -> Iterator[LabeledValue]:
    spans = [
        (name, *match.span(match.lastindex))
        for name, symbol in notation.symbols.items()
        for phrase in symbol.phrases
        for match in patterns.translate_phrase(phrase).find_matches(plain.text)
        if match.lastindex and not patterns.has_pattern(plain.text, symbol.unless)
    ]
    claimed = [*(item.range for item in named), *(plain.get_range(*span[1:]) for span in spans)]
    for name, start, end in spans:
        # "2 and 4 parameters" is a list, unless the 2 is that of "n = 2 and 4 parameters".
        position = max(0, start - _MAX_PREFIX_LENGTH)
        if head := words.LIST_HEAD.search(plain.text, position, start):
            is_label = is_label_number(plain.text, head.start())
            if not (is_label or any(map(plain.get_range(*head.span()).overlaps, claimed))):
                start = head.start() if plain.text[start:end].isdigit() else start
        if evaluation := evaluate_numbers(plain.text[start:end]):
            is_count = plain.text[start:end].isalnum() and words.NOUN_SUFFIX.match(plain.text, end)
            # A `when` on every formula means that the question fixes what is counted.
            formulas = notation.symbols[name].formulas
            is_vague = bool(is_count) and not (formulas and all(item.when for item in formulas))
            text_range = plain.get_range(start, end)
            yield LabeledValue(name, None, text_range, evaluation, is_vague=is_vague)


def _read_value(
    plain: PlainText, label: Label, by_position: dict[int, list[Statement]], notation: Notation
) -> LabeledValue | None:
    """Return the value that follows `label`, if `label` is the whole subject of a statement.

    `by_position` has the statements with a side that starts at each position in `plain`.
    """
    text, prefix = plain.text, get_prefix(plain.text, label.start)
    is_letter = label.end - label.start == 1
    is_list = notation.symbols[label.symbol].shape != "number"
    qualifier = None if is_letter else _CASE_LABEL.match(text, label.end)
    if is_list and label.is_in_words and not plain.field.is_answer:
        qualifier = qualifier or words.LIST_QUALIFIER.match(text, label.end)
    connector = words.CONNECTOR.match(text, qualifier.end() if qualifier else label.end)
    if not connector or words.OPERAND_PREFIX.search(prefix) or words.MODIFIER_PREFIX.search(prefix):
        return None
    if label.is_in_words and not words.NAME_PREFIX.search(prefix):
        return None
    is_enumerated = is_list and connector["colon"] and not plain.field.is_answer
    if is_letter and not (connector["sign"] or "is" in connector[0] or is_enumerated):
        return None
    is_loose = bool(connector["colon"] or connector["qualifier"] or connector["space"] is not None)
    start, rank = connector.end(), 1 if label.is_in_words else 2
    is_plural = (
        text[label.end - 1] == "s"
        or words.PLURAL_VERB.search(connector[0])
        or (not connector["sign"] and words.ENUMERATION.match(text, start))
    )
    match = (words.NUMBER_LIST if is_plural or is_list else _NUMBER).match(text, start)
    for statement in by_position.get(start, ()):
        sides = statement.chain.sides
        positions = [plain.get_position(side.start) for side in sides]
        index = positions.index(start)
        is_operand = index and sides[index - 1].tree and positions[index - 1] < label.start
        is_heading = connector["colon"] and get_symbol(sides[index].tree)
        if is_heading or (is_operand and not label.is_in_words):
            return None
        if not (result := _read_result(statement, index)):
            return None
        text_range, (*steps, evaluation) = result
        # A chain ends at the first comma of `x = 1, 2, 3`.
        if steps or not match or plain.get_range(*match.span()).end <= text_range.end + 1:
            return LabeledValue(
                *label[:2], text_range, evaluation, steps, is_loose, rank, is_letter
            )
    if not match or words.CONTINUATION.match(text, start + len(match[0].rstrip())):
        return None
    if not (numbers := evaluate_numbers(match[0])):
        return None
    # In "RSS and TSS are 20 and 80", the list belongs to both names.
    if isinstance(numbers.value, np.ndarray) and not connector["sign"]:
        if words.CONJUNCTION_PREFIX.search(prefix):
            return None
    text_range = plain.get_range(start, start + len(match[0].rstrip()))
    return LabeledValue(*label[:2], text_range, numbers, (), is_loose, rank, is_letter)


def _read_result(statement: Statement, index: int) -> tuple[TextRange, list[Evaluation]] | None:
    """Return the last side that equals the one at `index`, and the constant sides up to it."""
    chain, last = statement.chain, index
    while last < len(chain.relations) and chain.relations[last] in EQUALITIES:
        last += 1
    values = statement.values[index : last + 1]
    if not values[-1] or values[-1].symbols or chain.sides[last].is_ambiguous:
        return None
    # The words of `-3 + 0.04 age` are variables, and not labels.
    if chain.sides[last].labels and len(values[-1].literals) > 1:
        return None
    return chain.get_range(last, last), [value for value in values if value and not value.symbols]


def find_results(plain: PlainText, statements: Sequence[Statement]) -> list[LabeledValue]:
    """Return the values in `plain` that end a chain or are outside chains, with no symbol."""
    statements = [item for item in statements if item.chain.field is plain.field]
    chains = [statement.chain.get_range() for statement in statements]
    results = []
    for text_range, (*steps, value) in filter(None, (_read_result(s, 0) for s in statements)):
        results.append(LabeledValue("", None, text_range, value, steps))
    for match in _RESULT.finditer(plain.text):
        text_range = plain.get_range(*match.span())
        is_in_chain = any(start <= text_range.start < end for _, start, end in chains)
        is_label = is_label_number(plain.text, match.start())
        if not is_in_chain and not is_label and (numbers := evaluate_numbers(match[0])):
            results.append(LabeledValue("", None, text_range, numbers))
    return sorted(results, key=lambda item: item.range.start)


@lru_cache(maxsize=1024)
def find_heading_labels(heading: str, notation: Notation) -> list[Label]:
    """Return the labels that are all of `heading`, or all of it or of its note in brackets."""
    text = to_plain_spelling(heading).strip()
    if not any(map(str.isalpha, text)):
        return []
    note = _HEADING_NOTE.search(text)
    for part in (text, text[: note.start()], note[1]) if note else (text,):
        if labels := [x for x in find_labels(part, notation) if x.span == (0, len(part))]:
            return labels
    return []


def read_cell(cell: TextRange) -> Evaluation | None:
    """Return the number that ends `cell`, if the cell is a number or an equation."""
    match = _CELL_VALUE.fullmatch(to_plain_spelling(cell.excerpt).strip())
    return evaluate_numbers(match[1]) if match else None


def _find_table_values(table: TextTable, notation: Notation) -> Iterator[LabeledValue]:
    """Yield the cells of a standard layout, or else those under or beside a symbol's heading."""
    for layout in notation.tables:
        if layout.rows and (rows := match_layout(table, layout)):
            for row_name, cells in rows:
                for column_name, cell in cells.items():
                    labels = find_heading_labels(f"{column_name}_{row_name}", notation)
                    if labels and (evaluation := read_cell(cell)):
                        yield LabeledValue(labels[0].symbol, None, cell, evaluation)
            return
    totals = {cell for row in table.rows if TOTAL.match(row[0].excerpt) for cell in row}
    for heading, *line in (*table.rows, *table.columns):
        for label in find_heading_labels(heading.excerpt, notation):
            numbers = [(cell, read_cell(cell)) for cell in line if cell not in totals]
            is_list = notation.symbols[label.symbol].shape != "number" and len(numbers) > 1
            for position, (cell, evaluation) in enumerate(numbers, 1):
                # An answer's table may have the rows in another order, or only some of them.
                index = position if is_list and not cell.field.is_answer else label.element_index
                if evaluation:
                    yield LabeledValue(label.symbol, index, cell, evaluation, rank=not is_list)
