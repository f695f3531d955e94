"""Enumerates the readings of a question: each way to assign its unlabeled numbers to symbols.

A reading is a guess. A result that no reading gives is doubtful, and a match proves nothing.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from functools import cache
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from deckproof.claims.bind.labeled.ambiguous_sources import AMBIGUOUS_SOURCES
from deckproof.claims.bind.labeled.cues import Cue, Span, find_cues
from deckproof.claims.bind.labeled.labels import find_labels, is_label_number
from deckproof.claims.bind.labeled.question import Question, split_cases
from deckproof.claims.bind.labeled.sources import parse_numbers
from deckproof.claims.extract.field_text import TextRange
from deckproof.claims.extract.tables import TextTable, find_tables
from deckproof.claims.extract.words import CARDINALS, TOTAL
from deckproof.claims.notations import words
from deckproof.claims.notations.patterns import has_pattern
from deckproof.claims.notations.plain_text import to_plain_spelling
from deckproof.claims.notations.schema import Domain, Notation, Symbol
from deckproof.claims.notations.solver import Solver, find_inputs, strip_suffix
from deckproof.expr.values import Value, to_floats, to_value

_DATUM = re.compile(
    rf"[(\[{{] ?{words.NUMBER}(?:, ?{words.NUMBER})+ ?[)\]}}]"
    rf"|{words.NUMBER}(?:, {words.NUMBER})+,? and {words.NUMBER}"
    rf"|(?<!\^){words.NUMBER}(?:(?:, {words.NUMBER}){{2,}})?"
    rf"|(?<!the )\b(?i:{'|'.join(CARDINALS)})\b"
)
_DOMAINS: dict[Domain, Callable[[float], bool]] = {
    "real": lambda x: True,
    "positive": lambda x: x > 0,
    "count": lambda x: x >= 0 and x == int(x),
    "proportion": lambda x: 0 <= x <= 1,
}
_MAX_READING_COUNT, _MAX_COMPLETION_COUNT = 300, 12

type _Givens = dict[str, list[Value]]
type _Assignment = Sequence[tuple[_Datum, str]]
# One value of an ambiguous source, and the numbers that it accounts for.
type _Alternative = tuple[_Givens, dict[str, set[float]]]


class Reading(NamedTuple):
    """The results under one assignment."""

    solver: Solver
    # The magnitudes of the unlabeled numbers, by the symbol that they are assigned to, or "".
    numbers: Mapping[str, set[float]]


class _Datum(NamedTuple):
    """A number or a list, with the symbols that it may be a value of, the likeliest first."""

    values: Sequence[float]
    symbols: Sequence[str]
    # The symbol that the wording already gives it, which may be a misreading.
    labeled_symbol: str = ""
    # It is the value of a symbol, such as the `θ` of `θ = 2`, that the notation does not have.
    is_foreign: bool = False


def find_readings(question: Question, targets: Set[str]) -> list[Reading]:
    """Return the readings that assign no number to `targets`, the likeliest first.

    There are none if there would be too many.
    """
    data, alternatives = _find_data(question), _list_alternatives(question)
    # The pair in "the residual at (2, 7)" is not two residuals.
    labeled = {n: v for n, v in question.givens.items() if len(v) == 1 or n not in targets}
    return [
        _build_reading(question, labeled, [*zip(data, names, strict=True)], alternative)
        for names in _list_assignments(data, targets, _MAX_READING_COUNT // len(alternatives))
        for alternative in alternatives
    ]


def find_completed_readings(question: Question, targets: Set[str]) -> Iterator[Reading]:
    """Yield the readings in which the only datum with no cue of an input is a missing input.

    No word supports that input, so a target must need it, another given and every assigned number.
    """
    # The 1 of "one dimension" or "either one" is no given.
    notation, data = question.notation, [d for d in _find_data(question) if d.values != [1]]
    inputs = _list_inputs(notation, targets)
    data = [d._replace(symbols=[name for name in d.symbols if name in inputs]) for d in data]
    free = [datum for datum in data if not (datum.symbols or datum.labeled_symbol)]
    if len(free) != 1 or free[0].is_foreign:
        return
    roles = [
        name
        for name in inputs
        if name not in question.givens
        and (notation.symbols[name].shape == "number") == (len(free[0].values) == 1)
        and _is_in_domain(notation.symbols[name], free[0].values)
    ]
    rows = (
        row for row in _list_assignments(data, targets, _MAX_READING_COUNT) if row.count("") == 1
    )
    for names, role in product(islice(rows, _MAX_COMPLETION_COUNT), roles):
        assignment = [(datum, name or role) for datum, name in zip(data, names, strict=True)]
        reading = _build_reading(question, question.givens, assignment, ({}, {}))
        guessed = {name for datum, name in assignment if name != datum.labeled_symbol}
        if _needs_symbols(reading.solver, targets, guessed):
            yield reading


def _needs_symbols(solver: Solver, targets: Set[str], names: Set[str]) -> bool:
    """Return whether `solver` has one case, in which a target has several givens and `names`."""
    solutions = (item for name in targets for item in solver.solve_symbol(name))
    return len(solver.cases) == 1 and any(
        len(item.givens) > 1 and names <= {*map(strip_suffix, item.givens)} for item in solutions
    )


def _list_inputs(notation: Notation, targets: Set[str]) -> list[str]:
    """Return the symbols that `targets` depend on and that a question may state, nearest first."""
    names = sorted(targets)
    for name in names:
        forms = tuple(form for item in notation.symbols[name].formulas for form in item.forms)
        names += sorted({*map(strip_suffix, find_inputs(forms))}.difference(names))
    symbols = notation.symbols
    return [name for name in names[len(targets) :] if symbols[name].cues or symbols[name].names]


def _list_alternatives(question: Question) -> list[_Alternative]:
    return [
        ({name: [to_value(value)]}, {name: numbers})
        for name, symbol in question.notation.symbols.items()
        if symbol.source in AMBIGUOUS_SOURCES
        for value, numbers in AMBIGUOUS_SOURCES[symbol.source](question.front)
    ] or [({}, {})]


def _build_reading(
    question: Question, labeled: _Givens, assignment: _Assignment, alternative: _Alternative
) -> Reading:
    numbers: dict[str, set[float]] = defaultdict(set)
    for datum, name in assignment:
        numbers[name].update(map(abs, datum.values))
    givens = _assign_data(labeled, assignment, question.notation) | alternative[0]
    solver = Solver(question.notation, _build_cases(givens), question.text)
    return Reading(solver, numbers | alternative[1])


def _list_assignments(
    data: Sequence[_Datum], excluded: Set[str], limit: int
) -> list[tuple[str, ...]]:
    """Return at most `limit` choices of a symbol, or of "" for none, for each of `data`."""
    options = [[name for name in dict.fromkeys(d.symbols) if name not in excluded] for d in data]
    labels = [datum.labeled_symbol for datum in data]
    # Without the choice of no symbol, there are fewer.
    for has_none in (True, False):
        choices = [
            [label] if label else [*names, ""] if has_none or not names else names
            for label, names in zip(labels, options, strict=True)
        ]
        # At most one label is taken to be a misreading.
        changes = [(i, name) for i, names in enumerate(options) if labels[i] for name in names]
        if math.prod(map(len, choices)) * (1 + len(changes)) <= limit:
            rows = sorted(product(*choices), key=lambda row: row.count(""))
            return rows + [(*row[:i], name, *row[i + 1 :]) for i, name in changes for row in rows]
    return []


def _assign_data(labeled: _Givens, assignment: _Assignment, notation: Notation) -> _Givens:
    """Return the `labeled` givens with each datum of `assignment` as a value of its symbol."""
    rows, dropped = defaultdict(list), set()
    for datum, name in assignment:
        if name != datum.labeled_symbol:
            rows[name].append(datum.values)
            dropped.add(datum.labeled_symbol)
    # The `rest` is whatever no symbol has, so an assignment changes it.
    dropped |= {
        name for name in labeled if rows and notation.symbols[strip_suffix(name)].source == "rest"
    }
    givens = {name: values for name, values in labeled.items() if name not in dropped}
    for name, own in rows.items():
        numbers = [number for row in own for number in row]
        # The 1.5 of "a first eigenvalue of 2.7 and a second of 1.5" continues the list.
        if start := givens.get(f"{name}_first"):
            givens[f"{name}_first"] = [np.append(to_floats(start[0]), numbers)]
        elif notation.symbols[name].shape == "number":
            givens[name] = [*givens.get(name, ()), *map(to_value, numbers)]
        elif len(numbers) > 1 and len(own) in (1, len(numbers)):
            givens[name] = [np.array(numbers)]
    return givens


def _build_cases(givens: _Givens) -> list[dict[str, Value]]:
    cases = split_cases(givens)
    # Symbols with different numbers of values make no cases, and the others may be enough.
    return cases if cases[0] else [{n: v[0] for n, v in givens.items() if len(v) == 1}]


def _find_data(question: Question) -> list[_Datum]:
    """Return the numbers, lists and table lines in the front that no spelling accounts for."""
    tables = find_tables(question.front.field)
    cells = [cell for table in tables for row in table.rows for cell in row]
    sentences = words.SENTENCE.finditer(question.front.text)
    return [
        *(datum for item in sentences for datum in _find_prose_data(item.span(), question, cells)),
        *(datum for table in tables for datum in _find_table_data(table, question)),
    ]


def _find_prose_data(
    span: Span, question: Question, cells: Sequence[TextRange]
) -> Iterator[_Datum]:
    """Yield the data in the sentence at `span`, each with the symbols of the cues next to it."""
    plain, text, position = question.front, question.front.text, span[0]
    matches = [m for m in _DATUM.finditer(text, *span) if not is_label_number(text, m.start())]
    # A letter that is not followed by its value is part of a formula.
    labels = [label for label in question.front_labels if label.end - label.start > 1]
    cues = find_cues(text, span, labels, question.notation) if matches else []
    for match in matches:
        noun = words.NOUN_PHRASE.match(text, match.end())
        after = [cue for cue in cues if noun and noun.start() <= cue.label.start < noun.end()]
        # A number in words only counts the noun after it.
        earlier = (
            [] if match[0].isalpha() else [c for c in cues[::-1] if c.label.end <= match.start()]
        )
        before = [cue for cue in earlier if cue.label.start >= position]
        # In "the response has variance 45", the specific cue rules out any other variance.
        whole = [cue for cue in before if all(position <= s < match.start() for s, _ in cue.spans)]
        adjacent = after + [cue for cue in before if not cue.is_outranked(whole)]
        if match[0].isdigit() and after:
            position = min(cue.label.end for cue in after)
        elif not match[0].isalpha():
            position = match.end()
        text_range = plain.get_range(*match.span())
        values = parse_numbers(match[0]) or [CARDINALS[match[0].lower()]]
        names = _rank_symbols(values, adjacent, question)
        labeled = next((n for r, n in question.loose_labels.items() if r.overlaps(text_range)), "")
        if labeled and len(values) == 1:
            yield _Datum(values, [name for name in names if name not in question.givens], labeled)
        elif not any(map(text_range.overlaps, (*question.labeled_ranges, *cells))):
            # A list, or the 9 of "it falls from 12 to 9", may belong to any earlier cue.
            is_detached = len(values) > 1 or not names
            is_foreign = not names and text.endswith(("=", "= "), 0, match.start())
            names += _rank_symbols(values, earlier * is_detached, question)
            yield _Datum(values, names, is_foreign=is_foreign)


def _find_table_data(table: TextTable, question: Question) -> Iterator[_Datum]:
    """Yield each line of numbers in `table`, and then all its numbers as one list."""
    plain, notation = question.front, question.notation
    numbers = {c: parse_numbers(to_plain_spelling(c.excerpt)) for row in table.rows for c in row}
    labeled = {cell for cell in numbers if any(map(cell.overlaps, question.labeled_ranges))}
    for heading, *line in (*table.columns, *table.rows):
        is_numeric = all(len(numbers[cell]) == 1 for cell in line)
        if is_numeric and not TOTAL.match(heading.excerpt):
            text, values = to_plain_spelling(heading.excerpt), [numbers[cell][0] for cell in line]
            cues = find_cues(text, (0, len(text)), find_labels(text, notation), notation)
            # A table of critical values does not give the degrees of freedom.
            cues = [cue for cue in cues if not question.solver.solve_symbol(cue.label.symbol)]
            names = _rank_symbols(values, cues, question)
            if labeled.isdisjoint(line):
                yield _Datum(values, names)
            # A column that gives one case for each row may also be one list.
            elif missing := [name for name in names if _is_missing_list(name, question)]:
                yield _Datum(values, missing)
    if not labeled and len(table.columns) > 2:
        values = [x for row in table.rows[1:] for cell in row[1:] for x in numbers[cell]]
        caption = 0, plain.get_position(table.rows[0][0].start)
        cues = find_cues(plain.text, caption, question.front_labels, notation)
        lists = [cue for cue in cues if notation.symbols[cue.label.symbol].shape == "list"]
        yield _Datum(values, _rank_symbols(values, lists, question))


def _is_missing_list(name: str, question: Question) -> bool:
    return question.notation.symbols[name].shape == "list" and name not in question.givens


def _rank_symbols(values: Sequence[float], cues: Sequence[Cue], question: Question) -> list[str]:
    """Return the symbols of `cues` that `values` may be a given of, the most specific first."""
    symbols, outputs = question.notation.symbols, _find_outputs(question.notation)
    names = dict.fromkeys(cue.label.symbol for cue in sorted(cues, key=lambda c: -c.word_count))
    return [
        name
        for name in names
        if name not in outputs
        and _is_in_domain(symbols[name], values)
        and not has_pattern(question.text, symbols[name].unless)
    ]


@cache
def _find_outputs(notation: Notation) -> set[str]:
    """Return the symbols that have a definition and are in none."""
    formulas = (item for symbol in notation.symbols.values() for item in symbol.formulas)
    inputs = {strip_suffix(name) for item in formulas for name in find_inputs(item.all_forms)}
    return {name for name, symbol in notation.symbols.items() if symbol.definitions} - inputs


def _is_in_domain(symbol: Symbol, values: Sequence[float]) -> bool:
    is_valid = values and all(math.isfinite(x) and _DOMAINS[symbol.domain](x) for x in values)
    return bool(is_valid) and symbol.shape != "matrix"
