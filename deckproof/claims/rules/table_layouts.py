"""Checks that the cells of a standard table, such as an ANOVA table, agree with each other."""

from collections.abc import Iterator

from deckproof.claims.bind.assignments import get_rounding_uncertainty
from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.bind.labeled.labels import read_cell
from deckproof.claims.compare.comparison import Comparison
from deckproof.claims.compare.evidence import gather_evidence
from deckproof.claims.extract.field_text import TextRange
from deckproof.claims.extract.tables import find_tables
from deckproof.claims.log import ClaimLog, FailureDetails
from deckproof.claims.notations.layouts import LayoutRow, match_layout
from deckproof.claims.notations.schema import TableLayout
from deckproof.claims.report.messages import format_like
from deckproof.claims.verdict import Outcome
from deckproof.expr.evaluate import try_evaluate
from deckproof.expr.formula import parse_formula
from deckproof.expr.intervals import find_printed_number
from deckproof.expr.scope import Binding, BindingSource, Scope
from deckproof.expr.syntax.tokens import Relation


def check_table_layouts(card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence on each cell of `card` that its table's layout defines to `log`."""
    for table in (table for field in card.fields.values() for table in find_tables(field)):
        layouts = {x.title: (x, source) for n, source in card.notations[::-1] for x in n.tables}
        for layout, source in layouts.values():
            rows = match_layout(table, layout)
            # Headings on both axes state what a cell is.
            cell_source = BindingSource.STATED if layout.rows else source
            failed: set[TextRange] = set()
            for name, formula, cells in _iter_equations(layout, rows):
                usable = {key: cell for key, cell in cells.items() if cell not in failed}
                if _check_cell(cells[name], formula, usable, cell_source, log) is Outcome.FAILS:
                    failed.add(cells[name])


def _iter_equations(
    layout: TableLayout, rows: list[LayoutRow]
) -> Iterator[tuple[str, str, dict[str, TextRange]]]:
    """Yield each cell's name and formula, with the cells that the formula can name."""
    named = {f"{key}_{row}": cell for row, cells in rows if row for key, cell in cells.items()}
    for name, formula in layout.equations.items():
        # A row that the layout does not know, such as a second factor, changes the totals.
        if name in named and all(row for row, _ in rows):
            yield name, formula, named
        for row, cells in rows:
            if name in cells and (row or not layout.rows):
                yield name, formula, named | cells


def _check_cell(
    cell: TextRange, formula: str, cells: dict[str, TextRange], source: BindingSource, log: ClaimLog
) -> Outcome | None:
    bindings = {
        name: Binding(number.value, source, get_rounding_uncertainty(number))
        for name, other in cells.items()
        if name in formula and (number := read_cell(other))
    }
    stated, computed = (
        read_cell(cell),
        try_evaluate(parse_formula(formula), Scope(bindings=bindings)),
    )
    if not stated or not computed:
        return None
    evidence = gather_evidence(Comparison(computed, Relation.EQUAL, stated, log.operands))
    if evidence.explanation:
        # Software prints each cell rounded, and computes the others before rounding.
        evidence = evidence.add_caveat(evidence.explanation.text)
    printed = find_printed_number(stated)
    message = f"{formula} is {format_like(evidence.computed, printed)}, not {cell.excerpt}"
    details = FailureDetails(
        cell, message, printed, True, unsafe_reason="another cell may be the error"
    )
    if not log.is_checked(cell):
        log.add_claim(cell, evidence, details)
    return evidence.outcome if evidence.is_conclusive else None
