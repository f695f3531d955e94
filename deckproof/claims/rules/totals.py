"""Checks a table's totals: a row or a column headed "Total" against the cells before it.

Such a heading may also name a ratio, a weighted sum or the total of rows that are not shown. So a
total fails only with evidence that it is a plain sum.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

from flint import fmpq

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.compare.rounding import is_digit_typo
from deckproof.claims.extract import words
from deckproof.claims.extract.field_text import TextRange
from deckproof.claims.extract.tables import Amount, find_tables, parse_amount, parse_cell_amount
from deckproof.claims.log import ClaimLog, FailureDetails
from deckproof.claims.verdict import Evidence, Explanation, Outcome
from deckproof.expr.formatting import format_value
from deckproof.expr.intervals import get_printed_interval
from deckproof.expr.numbers import HALF, ONE, ZERO, is_near, to_rational

_EMPTY_CELLS = ("", "-", "–", "—")
_MAX_SIGNED_CELL_COUNT, _MAX_FACTOR_CELL_COUNT = 6, 6
# How far a total that is no typo may be from the sum, and still be meant as that sum.
_NEAR_SHARE = fmpq(1, 10)
_MESSAGE_DIGIT_COUNT = 10


class _Total(NamedTuple):
    cell: TextRange
    amount: Amount
    # The index of its heading, which it shares with the totals over the same rows.
    position: int
    # The sets of cells that it may be the sum of, the likeliest first.
    addend_sets: list[list[Amount]]

    def matches(self, value: fmpq) -> bool:
        interval = get_printed_interval(self.amount.numeral)
        return interval.contains(-value if self.amount.value < 0 else value)

    @property
    def stated(self) -> fmpq:
        return to_rational(self.amount.value)

    def find_factor_indices(self) -> list[tuple[int, ...]]:
        """Return the sets of cells that multiply to it, as a quantity and a price do."""
        values = [to_rational(a.value) for a in self.addend_sets[0][:_MAX_FACTOR_CELL_COUNT]]
        subsets = (subset for size in (2, 3) for subset in combinations(range(len(values)), size))
        products = {subset: math.prod((values[i] for i in subset), start=ONE) for subset in subsets}
        return [subset for subset, value in products.items() if self.matches(value)]


def check_totals(card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence on each total in the tables of `card` to `log`."""
    for field in card.fields.values():
        for table in find_tables(field) if field.name != "context" else ():
            _check_lines(table.columns, log, is_row=False)
            _check_lines(table.rows, log, is_row=True)


def _check_lines(lines: list[list[TextRange]], log: ClaimLog, *, is_row: bool) -> None:
    is_total = [bool(words.TOTAL.match(heading.excerpt)) for heading in lines[0][1:]]
    if not any(is_total):
        return
    numeric_lines = (
        line for line in lines[1:] if not words.INDEX_HEADING.fullmatch(line[0].excerpt)
    )
    # A table without a header has its first amounts in the header's position.
    totals = [total for line in numeric_lines for total in _find_totals(line, [False, *is_total])]
    # One row may be a product by chance, so the same columns must serve most rows.
    counts = Counter(s for total in totals if is_row for s in total.find_factor_indices())
    factor_sets = {indices for indices, count in counts.items() if 2 * count > len(totals)}
    evidence = [_compare_total(total) for total in totals]
    for total, item in zip(totals, evidence, strict=True):
        if log.is_checked(total.cell):
            continue
        if factor_sets and not factor_sets.isdisjoint(total.find_factor_indices()):
            item = Evidence(Outcome.HOLDS, total.stated)
        elif item.is_refutation:
            pairs = zip(totals, evidence, strict=True)
            siblings = [e for t, e in pairs if t is not total and t.position == total.position]
            item = item.add_caveat(_find_caveat(total, siblings, is_row=is_row))
        log.add_claim(total.cell, item, _describe_total(total, item, "row" if is_row else "column"))


def _describe_total(total: _Total, evidence: Evidence, line_name: str) -> FailureDetails:
    value = format_value(evidence.computed or ZERO, _MESSAGE_DIGIT_COUNT)
    suffix = "%" if total.amount.unit == "%" else ""
    message = f"the {line_name} adds up to {value}{suffix}, not {total.cell.excerpt}"
    # It has no fix, since the error may be in any cell.
    return FailureDetails(total.cell, message)


def _find_totals(cells: Sequence[TextRange], is_total: Sequence[bool]) -> Iterator[_Total]:
    amounts = [*map(_parse_addend, cells)]
    for index, (cell, total) in enumerate(zip(cells, amounts, strict=True)):
        if not (is_total[index] and total and cell.excerpt not in _EMPTY_CELLS):
            continue
        before = [*filter(None, amounts[1:index])]
        has_one_unit = len({amount.unit for amount in (*before, total) if amount.value}) <= 1
        if len(before) == index - 1 and len(before) > 1 and has_one_unit:
            addend_sets = [*_find_addend_sets(before, is_total[1:index])]
            if first := amounts[0]:
                addend_sets.append([first, *before])
            if len(addend_sets[0]) > 1:
                yield _Total(cell, total, index, addend_sets)


def _parse_addend(cell: TextRange) -> Amount | None:
    return parse_amount("0") if cell.excerpt in _EMPTY_CELLS else parse_cell_amount(cell)


def _find_addend_sets(cells: Sequence[Amount], is_total: Sequence[bool]) -> Iterator[list[Amount]]:
    """Yield the cells since the last total, all but the totals, and subtotals with the former."""
    totals = [index for index, flag in enumerate(is_total) if flag]
    since = [*cells[max(totals, default=-1) + 1 :]]
    if len(since) > 1:
        yield since
    yield [cell for index, cell in enumerate(cells) if index not in totals]
    for count in range(1 if since else 2, len(totals) + 1):
        yield [*(cells[index] for index in totals[-count:]), *since]


def _add_amounts(amounts: Sequence[Amount]) -> fmpq:
    return sum((to_rational(amount.value) for amount in amounts), ZERO)


def _compare_total(total: _Total) -> Evidence:
    sums = [*map(_add_amounts, total.addend_sets)]
    if (computed := next(filter(total.matches, sums), None)) is not None:
        return Evidence(Outcome.HOLDS, computed)
    # Cells of two digits or more may be rounded, so three shares of 33% can make 100%.
    is_coarse = total.amount.step or abs(total.stated) > 100
    for addends, computed in zip(total.addend_sets, sums, strict=True):
        rounded = (a for a in (*addends, total.amount) if is_coarse and len(a.numeral.digits) > 1)
        tolerance = sum((to_rational(amount.numeral.step) * HALF for amount in rounded), ZERO)
        if abs(computed - total.stated) <= tolerance:
            explanation = Explanation("it holds if the cells were rounded", is_minor=True)
            return Evidence(Outcome.FAILS, computed, explanation=explanation)
    return Evidence(Outcome.FAILS, sums[0], "the cells add up to another number")


def _find_caveat(total: _Total, siblings: Sequence[Evidence], *, is_row: bool) -> str | None:
    """Return why `total` may be no plain sum, given the evidence on other totals over its rows."""
    values = [to_rational(amount.value) for amount in total.addend_sets[0]]
    computed, stated = sum(values, ZERO), total.stated
    failure_count = sum(sibling.is_refutation for sibling in siblings)
    do_many_fail = failure_count > 0 and 2 * failure_count >= len(siblings)
    is_typo = computed * stated > 0 and is_digit_typo(total.amount.numeral, abs(computed))
    is_corroborated = bool(siblings) and is_near(stated, computed, _NEAR_SHARE)
    if do_many_fail or not (is_typo or is_corroborated):
        return "nothing shows that it is a plain sum"
    if min(values) <= stated <= max(values) or (is_row and total.find_factor_indices()):
        return "it may be an average, a rate or a product"
    if stated in _find_other_sums(values, weights=(1, -1, 0) if is_row else (1, -1)):
        return "it holds if some cells are subtracted or left out"
    return None


def _find_other_sums(values: Sequence[fmpq], weights: Sequence[int]) -> Iterator[fmpq]:
    """Yield the sums of the first and the last of `values`, and of all with any `weights`."""
    for count in range(2, len(values)):
        yield sum(values[:count], ZERO)
        yield sum(values[-count:], ZERO)
    if len(values) <= _MAX_SIGNED_CELL_COUNT:
        for chosen in product(weights, repeat=len(values)):
            yield sum((weight * value for weight, value in zip(chosen, values, strict=True)), ZERO)
