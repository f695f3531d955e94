r"""Data on a card: a table's columns, `\bar x` and `s` of a list, and "a mean of 40"."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np
from flint import fmpq

from deckproof.claims.bind.assignments import LISTED_NUMBER, parse_number_list
from deckproof.claims.bind.implied.context import (
    CardContext,
    InferredSymbols,
    drop_duplicate_names,
    get_source,
    make_name,
)
from deckproof.claims.extract import words
from deckproof.claims.extract.field_text import TextRange
from deckproof.claims.extract.mentions import find_mentions
from deckproof.claims.extract.tables import find_tables, parse_cell_amount
from deckproof.expr.library.operators import compute_power
from deckproof.expr.numbers import HALF, to_rational
from deckproof.expr.scope import Binding, BindingSource, Definition
from deckproof.expr.syntax.interpretations import Interpretation
from deckproof.expr.syntax.spellings import normalize_symbol
from deckproof.expr.syntax.tree import AmbiguousNode, make_call
from deckproof.expr.values import Array

_LIST = re.compile(
    rf"(?<![\w.−-]){LISTED_NUMBER}(?:(?:,|,? and)(?:\s|\\[,; ]|[\x02\x03])+{LISTED_NUMBER}){{2,}}"
)
_SUMMARY = re.compile(r"\\bar|\\overline|\u0304|ȳ|s(?<![\w\\]s)(?:[_^²]|\s*[=≈]|\s*\\approx)")
_NOTE = re.compile(r"\s*\([^()]*\)$")
# The symbol for a list that the card does not name.
_UNNAMED_LIST = "the data"


def infer_symbols(context: CardContext) -> InferredSymbols:
    """Yield the table columns, sample statistics and parameters that `context` states."""
    columns = dict(_find_columns(context))
    # A heading such as W may name the rows of one table and a variable elsewhere.
    yield from ((name, Binding(cells, BindingSource.INFERRED)) for name, cells in columns.items())
    if _SUMMARY.search(context.text) and words.SUMMARY_STATISTIC.search(context.text):
        yield from _define_statistics(context, columns)
    if words.STATISTIC_KEYWORDS.search(context.question_text):
        yield from drop_duplicate_names([*_find_prose_parameters(context.question_text)])


def _find_columns(context: CardContext) -> list[tuple[str, Array]]:
    """Return columns by heading. A table whose first row is numeric has row headings instead."""
    columns = []
    for table in (table for field in context.fields for table in find_tables(field)):
        is_transposed = len(table.rows[0]) > 2 and all(map(parse_cell_amount, table.rows[0][1:]))
        rows = table.columns if is_transposed else table.rows
        body = [row for row in rows[1:] if not words.TOTAL.match(row[0].excerpt)]
        for heading, *cells in zip(rows[0], *body, strict=True):
            amounts = [*filter(None, map(parse_cell_amount, cells))]
            if len(amounts) == len(cells) > 1:
                values = [amount.value / (100 if amount.unit == "%" else 1) for amount in amounts]
                columns += [(name, np.array(values)) for name in _get_column_names(heading)]
    return drop_duplicate_names(columns)


def _get_column_names(heading: TextRange) -> set[str]:
    """`Unit price ($)` is `Unit_price` or `unit_price`, and `x_i` is `x`."""
    text = heading.excerpt
    if not re.search(r"[A-Za-z]{3}", re.sub(r"\\\w+", "", text)):
        return {normalize_symbol(text).removesuffix("_i")}
    name = "_".join(_NOTE.sub("", text).split())
    return {normalize_symbol(name), normalize_symbol(name.lower())}


def _define_statistics(context: CardContext, columns: dict[str, Array]) -> InferredSymbols:
    stated = {name: item.binding.value for name, item in context.question_assignments.items()}
    lists = {
        n: v for n, v in (columns | stated).items() if isinstance(v, np.ndarray) and v.ndim == 1
    }
    in_prose = [text for field in context.questions for text in _LIST.findall(field.text)]
    if not lists and len(in_prose) == 1:
        lists[_UNNAMED_LIST] = parse_number_list(in_prose[0])
        yield _UNNAMED_LIST, Binding(lists[_UNNAMED_LIST])
    if len({id(cells) for cells in lists.values()}) != 1:
        return  # a second list may hold weights or frequencies
    name, cells = next(iter(lists.items()))
    # Any other number in the question may be one more observation, or a change to the data.
    counts = Counter(
        mention.text for field in context.questions for mention in find_mentions(field)
    )
    states_size = counts[str(len(cells))] > (cells == len(cells)).sum()
    has_other_numbers = counts.total() > len(cells) + int(states_size)
    is_ambiguous = has_other_numbers or words.CHANGES_DATA.search(context.question_text)
    letter, data = name if len(name) == 1 else "x", make_name(name)
    mean = Definition(make_call("mean", data), (), get_source(is_ambiguous), is_implied=True)
    yield from ((f"\\bar{case}", mean) for case in (letter.lower(), letter.upper()))
    sd = AmbiguousNode(Interpretation.POPULATION, make_call("std", data), make_call("pstd", data))
    source = get_source(is_ambiguous, BindingSource.INFERRED)
    yield from ((key, Definition(sd, (), source, is_implied=True)) for key in ("s", f"s_{letter}"))
    yield "n", Binding(fmpq(len(cells)), BindingSource.AMBIGUOUS)


def _find_prose_parameters(question: str) -> Iterator[tuple[str, Binding]]:
    for match in words.STATED_STATISTIC.finditer(question):
        word, number = match["word"].lower(), match["number"].replace(",", "")
        if len(number) > 15 or (number.startswith("-") and word != "mean"):
            continue
        value, symbols = to_rational(float(number)), words.STATISTIC_SYMBOLS.get(word, ("n", "n"))
        # Beside a sample, a bare "mean" may be the sample's.
        is_ambiguous = symbols[0] != "n" and not match["sample"] and words.SAMPLE.search(question)
        source = get_source(is_ambiguous, BindingSource.INFERRED)
        binding = Binding(compute_power(value, HALF) if word == "variance" else value, source)
        yield symbols[bool(match["sample"])], binding
