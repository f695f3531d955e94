"""Lists the possible values of data whose meaning depends on the prose around it."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from deckproof.claims.bind.labeled.labels import is_label_number
from deckproof.claims.bind.labeled.sources import find_only_table, parse_numbers
from deckproof.claims.extract.words import TOTAL
from deckproof.claims.notations import words
from deckproof.claims.notations.plain_text import PlainText, to_plain_spelling
from deckproof.claims.notations.schema import Source
from deckproof.expr.values import Array

_VARIABLE = r"(?:[a-zA-Z]_\d|[a-zA-Z]+_?\d?)²?"
_TERM = re.compile(
    rf" *([-+])\s*({words.NUMBER}) ?[·×*(]? ?"
    rf"({_VARIABLE}(?:(?: ?[·×*] ?| ?(?=[a-z]_)){_VARIABLE})*)\)?"
)
_EQUATION_START = re.compile(rf"(?:=|:|\bis)\s*({words.NUMBER})(?= *[-+])")
_EQUATION_END = re.compile(r"[.,;\n]| [a-z(]|\s*$| ?\+ ?[εe]")
_TABLE_LINE = re.compile(r"^.*\|.*$", re.M)
_FACTOR_SEPARATOR = re.compile(r"[:×·*]| x ")
_MAX_COMBINATION_COUNT = 2_000

# A value, and the magnitudes of the question's numbers that it accounts for.
type Alternative = tuple[float | Array, set[float]]


class _Term(NamedTuple):
    coefficient: float
    # A squared variable occurs twice, and the intercept has none.
    variables: Sequence[str]


def _list_confusion_matrices(plain: PlainText) -> Iterator[Alternative]:
    """Yield (TP, FN, FP, TN) with each class as the positive one, unless its name is negative."""
    if not (table := find_only_table(plain)):
        return
    rows = [row for row in table.rows if not TOTAL.match(row[0].excerpt)]
    columns = [line for line in zip(*rows, strict=True) if not TOTAL.match(line[0].excerpt)]
    numbers = [x for line in columns[1:] for cell in line[1:] for x in parse_numbers(cell.excerpt)]
    if (len(rows), len(columns), len(numbers)) != (3, 3, 4):
        return
    row_names = [row[0].excerpt for row in rows[1:]]
    is_by_row = any(map(words.PREDICTED.search, row_names))
    if is_by_row == any(words.PREDICTED.search(line[0].excerpt) for line in columns[1:]):
        return
    # It has a row for each actual class.
    matrix = np.reshape(numbers, (2, 2), order="C" if is_by_row else "F")
    for name, ordered in zip(row_names, (matrix, matrix[::-1, ::-1]), strict=True):
        if not words.NEGATIVE_CLASS.search(name):
            yield ordered.ravel(), {*numbers}


def _list_predictions(plain: PlainText) -> Iterator[Alternative]:
    """Yield each value of a linear predictor that the numbers and the words in `plain` allow."""
    terms, prose = _read_table_terms(plain) or _read_equation_terms(plain.text) or ([], "")
    variables = [*dict.fromkeys(name for term in terms for name in term.variables)]
    matches = (
        m for m in words.DATA_NUMBER.finditer(prose) if not is_label_number(prose, m.start())
    )
    numbers = _list_scales([match[0] for match in matches], prose)
    options = [_list_values(name, variables, numbers, prose) for name in variables]
    if not variables or math.prod(map(len, options)) > _MAX_COMBINATION_COUNT:
        return
    coefficients = {abs(term.coefficient) for term in terms}
    # The likeliest values use each of the question's numbers once.
    for values in sorted(product(*options), key=lambda row: -len({*row} & {*numbers})):
        measured = [value for value in values if value not in (0, 1)]
        if len(measured) == len({*measured}) or len(measured) > len(numbers):
            by_name = dict(zip(variables, values, strict=True))
            total = sum(math.prod(map(by_name.__getitem__, v), start=c) for c, v in terms)
            yield total, {*coefficients, *map(abs, values)}


def _list_scales(numerals: Sequence[str], prose: str) -> list[float]:
    """Return the values of `numerals`, and then those in any other unit that `prose` suggests."""
    values = [parse_numbers(text.rstrip(" %"))[0] for text in numerals]
    scales = (1, 1e2, 1e3, 1e6) if words.SCALED_UNIT.search(prose) else (1,)
    scaled = (x / scale for scale in scales for x in values if scale <= 100 or x >= scale)
    return [*dict.fromkeys(scaled)]


def _list_values(name: str, names: Sequence[str], numbers: list[float], prose: str) -> list[float]:
    """Return the values that the variable `name`, one of `names`, may have in `prose`."""
    stated = re.findall(rf"(?i)(?<!\w){re.escape(name)} ?= ?({words.NUMBER})", prose)
    if values := _list_scales(stated, prose):
        # "x = 1 for a smoker" only defines an indicator.
        is_definition = re.search(rf"{re.escape(name)} ?= ?[01] (?:if|for|when)\b", prose)
        return [1, 0] if is_definition else values
    mention = _find_mention(name, prose)
    if mention and len(name) > 3:
        is_negated = words.NEGATED_LEVEL.search(prose, 0, mention.start())
        return [*numbers, 0 if is_negated else 1]
    # The only predictor is not taken for an indicator.
    if len(names) == 1:
        return numbers
    # "Zone B" rules out "Zone C".
    siblings = (other for other in names if other.split()[:-1] == name.split()[:-1] != [])
    return [0] if any(_find_mention(other, prose) for other in siblings) else [*numbers, 0, 1]


def _find_mention(name: str, prose: str) -> re.Match[str] | None:
    """Return the match of the words of `name` in `prose`, if it has no other meaning there."""
    pattern = r"\W{1,3}".join(map(re.escape, re.findall(r"\w+", name)))
    matches = [*islice(re.finditer(rf"(?i)\b{pattern}s?\b", prose), 2)]
    return matches[0] if len(matches) == 1 else None


def _split_variables(text: str) -> list[str]:
    factors = (factor.strip(" ()") for factor in _FACTOR_SEPARATOR.split(text))
    return [f.removesuffix("²") for f in factors if f for _ in range(1 + f.endswith("²"))]


def _read_table_terms(plain: PlainText) -> tuple[list[_Term], str] | None:
    """Return the terms in a table of coefficients, and the text outside it."""
    table = find_only_table(plain)
    for heading, *cells in table.columns[1:] if table else ():
        names = [to_plain_spelling(row[0].excerpt) for row in table.rows[1:]] if table else []
        numbers = [parse_numbers(to_plain_spelling(cell.excerpt)) for cell in cells]
        is_estimate = words.ESTIMATE_HEADING.match(to_plain_spelling(heading.excerpt))
        if is_estimate and all(numbers) and words.INTERCEPT.search(names[0]):
            variables = [[], *map(_split_variables, names[1:])]
            terms = [_Term(found[0], v) for found, v in zip(numbers, variables, strict=True)]
            return terms, _TABLE_LINE.sub("", plain.text)
    return None


def _read_equation_terms(text: str) -> tuple[list[_Term], str] | None:
    """Return the terms of the only equation such as `y = 2 + 3 x - x z`, and the other text."""
    if len(starts := [*_EQUATION_START.finditer(text)]) != 1:
        return None
    terms, position = [_Term(parse_numbers(starts[0][1])[0], ())], starts[0].end()
    while match := _TERM.match(text, position):
        variables = _split_variables("·".join(re.findall(_VARIABLE, match[3])))
        terms.append(_Term(parse_numbers(match[1] + match[2])[0], variables))
        position = match.end()
    is_whole = _EQUATION_END.match(text, position)
    return (terms, text[: starts[0].start()] + text[position:]) if is_whole else None


AMBIGUOUS_SOURCES: dict[Source | None, Callable[[PlainText], Iterator[Alternative]]] = {
    "confusion": _list_confusion_matrices,
    "prediction": _list_predictions,
}
