"""Checks a card's `checks`, which tie a quoted number, conclusion or column to an expression."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import numpy as np
from msgspec.structs import replace as replace_fields

from deckproof.claims.bind.assignments import Derivation
from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.bind.givens import report_evaluation_error
from deckproof.claims.bind.stated_values import try_evaluate_text
from deckproof.claims.compare.comparison import Comparison
from deckproof.claims.compare.evidence import gather_evidence
from deckproof.claims.compare.operands import EXACT_OPERANDS
from deckproof.claims.extract import conclusion_words, words
from deckproof.claims.extract.chains import parse_expression
from deckproof.claims.extract.field_text import TextRange
from deckproof.claims.extract.mentions import find_mentions
from deckproof.claims.extract.number_words import parse_number_words
from deckproof.claims.extract.quotes import find_quote, report_stale_quote
from deckproof.claims.log import ClaimLog, FailureDetails, Recomputation
from deckproof.claims.report.messages import format_like
from deckproof.claims.rules.columns import compare_column, find_columns
from deckproof.claims.verdict import Evidence, Outcome
from deckproof.core.diagnostics import Diagnostic, FieldDiagnostic, FieldSpan, InputError
from deckproof.expr.conditions import is_condition, make_scalar_condition
from deckproof.expr.errors import EvaluationError
from deckproof.expr.evaluate import Evaluation, evaluate_tree, try_evaluate
from deckproof.expr.formatting import format_value
from deckproof.expr.intervals import find_printed_number
from deckproof.expr.quantities import get_magnitude
from deckproof.expr.scope import walk_definitions
from deckproof.expr.syntax.tokens import Relation
from deckproof.expr.syntax.tree import (
    Application,
    Call,
    Node,
    get_children,
    get_symbol,
    is_call,
    walk_tree,
)
from deckproof.expr.values import as_integer, has_same_shape, is_matrix, to_floats

_FRACTION = re.compile(r"\\[dt]?frac *\{[\d.]+\} *\{[\d.]+\}|[\d.]+ ?/ ?[\d.]+")
_RADICAL = re.compile(r"(?=.*(?:\\sqrt|√))(?:\\sqrt|\\[dt]?frac|[-\d.{}()/√ ])+")


def check_quotes(card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence on each quote under the `checks` of `card` to `log`."""
    for quote, source in card.content.checks:
        if not (text_range := _locate_quote(quote, card)):
            log.check_errors.append(_report_missing_quote(quote, source, card))
            continue
        try:
            tree = parse_expression(source)
            log.check_errors += _find_ambiguous_elements(tree, quote, card)
            if is_condition(tree, card.scope):
                _check_condition(text_range, source, card, log)
            elif not _check_column(quote, source, card, log):
                text_range, stated = _find_quoted_number(quote, text_range)
                _check_number(text_range, stated, source, card, log)
        except InputError as error:
            log.check_errors.append(error.to_diagnostic(FieldSpan.from_key("checks", quote)))
        except EvaluationError as error:
            span = FieldSpan(("checks", quote))
            log.check_errors.append(report_evaluation_error("bad-check", span, error))
            log.add_claim(text_range, Evidence.from_caveat(error))


def _find_ambiguous_elements(tree: Node, quote: str, card: BoundCard) -> Iterator[FieldDiagnostic]:
    """Yield a warning for each `A[1, 2]` in `tree`, which is a product although `A` is a matrix."""
    for node in walk_tree(tree):
        if isinstance(node, Application) and len(node.arguments) == 2:
            name, head = get_symbol(node), try_evaluate(node.head, card.formula_scope)
            if name.endswith("]") and head and is_matrix(head.value):
                message = f"`{name}` is the product of a matrix and a vector"
                hint = "write `A_{1,2}` for an element, or `A * [1, 2]` for a product"
                yield Diagnostic(
                    "warning", "bad-check", FieldSpan(("checks", quote)), message, hint
                )


def _locate_quote(quote: str, card: BoundCard) -> TextRange | None:
    """Return the first occurrence of `quote` in the answers of `card`, or else in its questions."""
    for field in (field for field in card.answers + card.questions if field.name in card.texts):
        for span in find_quote(quote, card.texts[field.name]):
            if text_range := field.find_text_range(*span):
                return text_range
    return None


def _report_missing_quote(quote: str, source: str, card: BoundCard) -> FieldDiagnostic:
    diagnostic = report_stale_quote(quote, card.texts, FieldSpan.from_key("checks", quote))
    with suppress(EvaluationError):
        if not is_condition(tree := parse_expression(source), card.scope):
            value = format_value(evaluate_tree(tree, card.formula_scope).value)
            return replace(diagnostic, hint=f"{source} is {value}; {diagnostic.hint}")
    return diagnostic


def _add_check(evidence: Evidence, details: FailureDetails, log: ClaimLog) -> bool:
    """Add `evidence` to `log`, and return whether it is a proof."""
    # The author chose the expression, so its symbols mean what the card takes them to mean.
    evidence = replace_fields(evidence, source=None)
    return log.add_claim(details.range, evidence, details, is_asserted=True).is_proof


def _is_negated(quote: TextRange) -> bool:
    return bool(conclusion_words.NEGATION_PREFIX.search(quote.field.get_text_before(quote.start)))


def _check_condition(text_range: TextRange, source: str, card: BoundCard, log: ClaimLog) -> None:
    if _is_negated(text_range):
        message = f'the card negates "{text_range.excerpt}"'
        raise InputError("bad-check", message, "quote the negation too, and give its condition")
    tree, message = parse_expression(source), f"{source} is false"
    scope = card.formula_scope
    holds = as_integer(evaluate_tree(make_scalar_condition(tree, scope), scope).value)
    if not holds and isinstance(tree, Call) and isinstance(tree.function, Relation):
        sides = (format_value(evaluate_tree(side, scope).value) for side in tree.arguments)
        message += f": its sides are {' and '.join(sides)}"
    evidence = Evidence(Outcome.HOLDS if holds else Outcome.FAILS, None, "its condition is false")
    if _add_check(evidence, FailureDetails(text_range, message), log):
        numbers = [*_find_compared_numbers(text_range, tree, card)]
        log.recomputations.append(Recomputation(text_range, tree, numbers, is_condition=True))


def _find_compared_numbers(
    quote: TextRange, condition: Node, card: BoundCard
) -> Iterator[TextRange]:
    """Yield the numbers in `quote`, and the thresholds beside it, that `condition` compares."""
    relations = (node for node in walk_tree(condition) if is_call(node, *Relation))
    trees = (side for relation in relations for side in get_children(relation))
    sides = [*filter(None, (try_evaluate(tree, card.formula_scope) for tree in trees))]
    for value in card.get_values(quote.field):
        is_quoted = value.range.overlaps(quote)
        # A quoted integer, as in "AR(1)" or "keep 3", is part of the conclusion.
        if is_quoted and value.range.excerpt.isdecimal():
            yield value.range
        elif is_quoted or value.is_bound:
            if any(_compare_number(side, value.evaluation).is_proof for side in sides):
                yield value.range


def _compare_number(computed: Evaluation, stated: Evaluation) -> Evidence:
    return gather_evidence(Comparison(computed, Relation.EQUAL, stated, EXACT_OPERANDS))


def _check_column(quote: str, source: str, card: BoundCard, log: ClaimLog) -> bool:
    """Check the column whose heading is `quote`. Return whether there is one."""
    for table in find_columns(card, *card.answers, *card.questions):
        for column in table:
            if column.heading.excerpt.replace("*", "") == quote.replace("$", "").strip("* "):
                tree = parse_expression(source)
                results = [*compare_column(column, tree, table, card.formula_scope, source)]
                proved = [result[1].range for result in results if _add_check(*result, log)]
                symbols = {*map(get_symbol, walk_definitions(tree, card.scope))}
                used = [other for other in table if other is not column and other.names & symbols]
                names = frozenset(name for other in used for name in other.names)
                cells = [cell for other in used for cell in other.cells]
                log.recomputations.append(
                    Recomputation(column.heading, tree, proved, row_names=names, cells=cells)
                )
                return True
    return False


def _find_quoted_number(quote: str, text_range: TextRange) -> tuple[TextRange, str]:
    """Return the range of the number in `quote`, which is at `text_range`, and its formula."""
    if _RADICAL.fullmatch(formula := quote.strip("$ ")):
        return text_range, formula
    if mentions := [m for m in find_mentions(text_range.field) if m.range.overlaps(text_range)]:
        text_range = text_range._replace(start=mentions[0].start, end=mentions[-1].end)
        if len(mentions) == 2 and (fraction := _FRACTION.search(quote)):
            return text_range, "-" * mentions[0].text.startswith("-") + fraction[0]
        numbers = ", ".join(mention.quantity_text for mention in mentions)
        return text_range, numbers if len(mentions) == 1 else f"[{numbers}]"
    in_words, label = parse_number_words(quote), re.search(r"\d+", quote)
    if (value := label and label[0] if in_words is None else in_words) is None:
        hint = "quote a number or a table's heading, or give a condition such as `t > 2`"
        raise InputError("bad-check", f'there is no number in "{quote}"', hint)
    percent = "%" if re.search(rf"{words.PERCENT}\b", quote) else ""
    # "Two thirds" is exact, unlike its decimal expansion.
    return text_range, f"{Fraction(value).limit_denominator(1000)}{percent}"


def _check_number(
    text_range: TextRange, stated: str, source: str, card: BoundCard, log: ClaimLog
) -> None:
    left = evaluate_tree(parse_expression(source), card.formula_scope)
    right = evaluate_tree(parse_expression(stated), card.scope)
    if not has_same_shape(left.value, right.value):
        message = f"{source} is {format_value(left.value)}, which has another shape than {stated}"
        raise InputError("bad-check", message, "quote as many numbers as the expression gives")
    evidence = _compare_number(left, right)
    if not evidence.is_proof and (share := _read_percentage_points(text_range, stated, card)):
        if (other := _compare_number(left, share)).is_proof:
            evidence = other
    printed = find_printed_number(right)
    is_repeat = source.strip("$ ") == text_range.excerpt or (
        printed and find_printed_number(left) and left.printed_units == right.printed_units
    )
    if evidence.outcome is Outcome.HOLDS and (is_repeat or _is_copy(left, right, text_range, card)):
        log.add_claim(text_range, evidence.add_caveat("a number is no evidence for itself"))
        message = f"this check compares {text_range.excerpt} with itself"
        hint = "write the calculation that gives the number"
        log.check_errors.append(
            Diagnostic("warning", "bad-check", text_range.field_span, message, hint)
        )
    elif evidence.caveat:
        raise EvaluationError(evidence.caveat)
    else:
        value = format_like(evidence.computed, printed)
        problem = f" is {value}, not {text_range.excerpt}" if value else f": {evidence.discrepancy}"
        details = FailureDetails(text_range, source + problem, printed, True)
        is_result = not (_is_negated(text_range) or _is_operand(right, text_range, card))
        if _add_check(evidence, details, log) and is_result:
            log.recomputations.append(Recomputation(text_range, left.tree, [text_range]))


def _read_percentage_points(
    text_range: TextRange, stated: str, card: BoundCard
) -> Evaluation | None:
    """Return the number `stated` as a share, if "percentage points" follows `text_range`."""
    following = text_range.field.text[text_range.end :].lstrip("\x03* ")
    points = words.PERCENTAGE_POINTS.match(following)
    return try_evaluate_text(rf"{stated}\text{{ {points[0]}}}", card.scope) if points else None


def _is_operand(quoted: Evaluation, text_range: TextRange, card: BoundCard) -> bool:
    r"""Return whether `quoted` is only a part of a stated number, as 8 is of `\sqrt{8}`."""
    values = (v for v in card.get_values(text_range.field) if v.range.overlaps(text_range))
    return any(
        value.number is not None
        and not (find_printed_number(value) or _compare_number(value, quoted).is_proof)
        for value in (value.evaluation for value in values)
    )


def _is_copy(left: Evaluation, right: Evaluation, text_range: TextRange, card: BoundCard) -> bool:
    """Return whether `left` takes the number from a symbol that the same text only asserts."""
    return any(
        np.isin(to_floats(right.value), to_floats(get_magnitude(origin.binding.value))).all()
        for origin in filter(None, map(card.origins.get, left.symbols))
        if origin.field.is_answer or origin.field is text_range.field
        if origin.derivation is not Derivation.CALCULATED
    )
