"""Checks solutions by substitution: `7x + 4 = 46`, so `7x = 42` and `x = 6`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, product

from flint import fmpq
from msgspec.structs import replace

from deckproof.claims.bind.assignments import get_rounding_uncertainty
from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.compare.comparison import Comparison
from deckproof.claims.compare.evidence import gather_evidence
from deckproof.claims.compare.operands import Result
from deckproof.claims.extract import words
from deckproof.claims.log import ClaimLog, FailureDetails
from deckproof.claims.report.messages import format_like
from deckproof.claims.rules.equations import (
    Equation,
    Root,
    find_equations,
    find_other_roots,
    find_roots,
    find_system,
    get_unknowns,
    is_solution,
    solve_near,
)
from deckproof.claims.suppress.context import is_called_false
from deckproof.claims.verdict import Evidence, Explanation, Outcome
from deckproof.expr.evaluate import evaluate_constant
from deckproof.expr.formatting import format_value
from deckproof.expr.intervals import find_printed_number
from deckproof.expr.numbers import Number, get_sign, is_near
from deckproof.expr.quantities import Quantity, get_magnitude
from deckproof.expr.scope import Binding
from deckproof.expr.syntax.interpretations import DEGREE, TRIGONOMETRIC_FUNCTIONS
from deckproof.expr.syntax.tokens import EQUALITIES, Relation
from deckproof.expr.syntax.tree import Node, Operator, contains_call, get_variable_names, is_call
from deckproof.expr.values import as_number, to_cells

_MAX_VALUE_COUNT, _MAX_TRIAL_COUNT, _MAX_EQUATION_COUNT = 4, 64, 100
# How far a rounded coefficient may move a root, as a share of that root.
_COEFFICIENT_TOLERANCE = fmpq(1, 1000)
_PERCENT_FACTORS = fmpq(100), fmpq(1, 100)
_SOLVE_ONLY = re.compile(
    r"""\W* (?: solve | (?:find|what[ ]are) (?=.*(?:roots|solutions|all)) )
    (?: \W* \b (?: all|the|real|roots|solutions|values|of|to|for|following|quadratic|cubic
                 | equation|exactly|by|factoring|such|that|[a-z] ) \b )* \W*""",
    re.I | re.X,
)


def check_solutions(card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence on each stated solution, and on the steps that lead to it, to `log`."""
    roots = [*find_roots(card.statements)]
    links = [*islice(find_equations(card, log), _MAX_EQUATION_COUNT)] if roots else []
    equations = [link for link in links if link.relation in EQUALITIES]
    if not equations:
        return
    admissible = roots
    if problem := [link for link in links if not link.range.field.is_answer]:
        signed = (root for root in roots if _has_stated_sign(root, card))
        admissible = [root for root in signed if _satisfies_problem(root, roots, problem)]
    solved: list[Equation] = []
    proved: set[tuple[int, str]] = set()
    for equation in equations:
        if solutions := _find_solutions([equation], admissible):
            _check_step(equation, solved, log)
            solved.append(equation)
            proved.update(root.key for root in solutions)
    for root in roots:
        # `(x, y) = (6, 4)` is one claim, which needs a proof of each of its roots.
        if all(other.key in proved for other in roots if other.order == root.order):
            if _is_determined(root, solved, roots):
                _add_proof(root, _find_omitted_root(root, roots, problem, card), log)
        elif system := _find_claimed_system(root, roots, proved, equations, card):
            if _is_asserted(root, system, card):
                _add_refutation(root, system, roots, card, log)


def _is_determined(root: Root, solved: Sequence[Equation], roots: Sequence[Root]) -> bool:
    """Return whether the equations that `root` satisfies could tell it from another value.

    Any `a` and `b` satisfy an answer's own formula `c = ab` if it goes on to calculate `c`.
    """
    system = find_system(root.symbol, solved)
    if not all(equation.range.field.is_answer for equation in system):
        return True
    first = min((equation.order for equation in system), default=root.order)
    stated_later = {other.symbol for other in roots if other.order > first}
    return len(system) >= len(stated_later & {n for link in system for n in link.unknowns})


def _has_stated_sign(root: Root, card: BoundCard) -> bool:
    """Return whether `root` is not excluded by a question that says "positive" or "negative"."""
    signs = {words.SIGNS[word] for word in words.SIGN_CONDITION.findall(card.question_text)}
    return not signs or signs.issuperset(map(get_sign, to_cells(root.evaluation.value)))


def _satisfies_problem(root: Root, roots: Sequence[Root], problem: Sequence[Equation]) -> bool:
    """Return whether `root` meets every testable equation and condition of the question."""
    symbols = {other.symbol for other in roots}
    system = find_system(root.symbol, [link for link in problem if link.unknowns <= symbols])
    return not system or _contains_root(_find_solutions(system, roots), root)


def _contains_root(roots: Sequence[Root], root: Root) -> bool:
    return any(other is root for other in roots)


def _find_solutions(system: Sequence[Equation], roots: Sequence[Root]) -> list[Root]:
    """Return the later `roots` that satisfy `system`, with current values for its other symbols."""
    names = sorted({name for equation in system for name in equation.symbols})
    trials = product(*(_find_candidates(name, system, roots) for name in names))
    matches: list[tuple[Root, Binding]] = []
    for trial in islice(trials, _MAX_TRIAL_COUNT):
        values = {name: binding for name, (_, binding) in zip(names, trial, strict=True)}
        stated = [(root, binding) for root, binding in trial if root]
        if stated and is_solution(system, values, [root.symbol for root, _ in stated]):
            matches += stated
    # Both values of a ± must be solutions.
    matched_ids = {id(binding) for _, binding in matches}
    return [root for root, _ in matches if matched_ids.issuperset(map(id, root.bindings))]


def _find_candidates(
    name: str, system: Sequence[Equation], roots: Sequence[Root]
) -> Iterator[tuple[Root | None, Binding]]:
    """Yield the values of `name` to try in `system`: from later `roots`, then its current one."""
    last = max(system, key=lambda equation: equation.order)
    later = (root for root in roots if root.symbol == name and root.order > last.order)
    compatible = (root for root in later if not any(link.has_other_unit(root) for link in system))
    for root in islice(compatible, _MAX_VALUE_COUNT):
        yield from ((root, binding) for binding in root.bindings)
    if current := last.statement.scope.bindings.get(name):
        yield None, current


def _check_step(equation: Equation, solved: Sequence[Equation], log: ClaimLog) -> None:
    """As many equations as there are unknowns set the problem. Those after them are steps."""
    earlier = [other for other in solved if other.unknowns & equation.unknowns]
    is_step = equation.range.field.is_answer and len(earlier) >= len(equation.unknowns)
    # At a root both sides of a factorization are zero, whether or not it is right.
    if not is_step or _is_factorization(equation.left, equation.right):
        log.mark_premise(equation.range)
    elif equation.is_equivalent_to_any(earlier[-_MAX_VALUE_COUNT:]):
        log.add_claim(equation.range, Evidence(Outcome.HOLDS))
    else:
        caveat = "it holds at the stated solution, but may have other solutions"
        log.add_claim(equation.range, Evidence.from_caveat(caveat))


def _is_factorization(left: Node, right: Node) -> bool:
    is_product = is_call(left, Operator.ADD) and is_call(right, Operator.MULTIPLY, Operator.POWER)
    return is_product and get_variable_names(left) == get_variable_names(right)


def _find_omitted_root(
    root: Root, roots: Sequence[Root], problem: Sequence[Equation], card: BoundCard
) -> Number | None:
    """Return a solution that the card never states, if its question is only "Solve" an equation."""
    equations = [link for link in problem if link.relation in EQUALITIES]
    if len(equations) != 1 or (equation := equations[0]).unknowns != {root.symbol}:
        return None
    # Any other word or formula may restrict the domain.
    field, start, end = equation.range
    if not _SOLVE_ONLY.fullmatch(field.text[:start] + field.text[end:]):
        return None
    # A periodic equation is usually answered with its principal values.
    if _is_trigonometric([equation]):
        return None
    stated = [b for other in roots if other.symbol == root.symbol for b in other.bindings]
    # The second root of "x = 2 or −2" is in no equation.
    values = (v.evaluation for v in card.get_values(root.chain.field) if not v.statement)
    stated += (
        Binding(cell, uncertainty=get_rounding_uncertainty(value))
        for value in values
        for cell in to_cells(value.value)
    )
    return next(find_other_roots(equation, root.symbol, stated), None)


def _add_proof(root: Root, omitted: Number | None, log: ClaimLog) -> None:
    evaluation = root.evaluation
    if omitted is not None:
        caveat = f"it omits the solution {root.symbol} = {format_value(omitted)}"
        log.add_claim(root.claim_range, Evidence(Outcome.FAILS, caveat=caveat))
        return
    evidence = log.add_claim(root.claim_range, Evidence(Outcome.HOLDS, evaluation.value))
    if len(root.bindings) == 1 and root.side_index == root.chain.last_equal_index:
        printed, is_exact = find_printed_number(evaluation), root.bindings[0].uncertainty == 0
        value = as_number(evaluation.value)
        log.operands.add_result(Result(root.range, evaluation, printed, value, evidence, is_exact))


def _group_alternatives(roots: Sequence[Root], symbol: str) -> list[list[Root]]:
    """Return the roots of `symbol` in runs such as `x = 2 or x = 3`."""
    runs: list[list[Root]] = []
    for root in (root for root in roots if root.symbol == symbol):
        if runs and _is_alternative(runs[-1][-1], root):
            runs[-1].append(root)
        else:
            runs.append([root])
    return runs


def _is_alternative(first: Root, second: Root) -> bool:
    if not _is_consecutive(first, second):
        return False
    text = second.chain.field.text
    return bool(words.ROOT_SEPARATOR.fullmatch(text, first.chain.unit_end, second.chain.start))


def _is_consecutive(first: Root | Equation, second: Root) -> bool:
    return first.order + 1 == second.order and first.chain.field is second.chain.field


def _find_claimed_system(
    root: Root,
    roots: Sequence[Root],
    proved: set[tuple[int, str]],
    equations: Sequence[Equation],
    card: BoundCard,
) -> list[Equation]:
    """Return the equations that the card offers `root` as a solution of, if there are any."""
    runs = _group_alternatives(roots, root.symbol)
    own_run = next(run for run in runs if _contains_root(run, root))
    # The answer is the run that has a solution, or else the last one.
    solved_runs = [run for run in runs if any(other.key in proved for other in run)]
    if own_run is (solved_runs or runs)[-1] and (solved_runs or _asks_to_solve(card.question_text)):
        if system := _find_question_system(root.symbol, equations, roots):
            return system
    premise = _find_premise(own_run[0], equations)
    return [premise] if premise and not _find_solutions([premise], [root]) else []


def _asks_to_solve(question: str) -> bool:
    return bool(words.SOLVE.search(question) or words.SYMBOL_PROMPT.search(question))


def _find_question_system(
    symbol: str, equations: Sequence[Equation], roots: Sequence[Root]
) -> list[Equation]:
    """Return the front's system for `symbol`, if it is square and `roots` has each unknown."""
    stated = [link for link in equations if not link.range.field.is_answer and _is_on_front(link)]
    system = find_system(symbol, stated)
    unknowns = get_unknowns(system)
    is_determined = len(system) == len(unknowns) and unknowns <= {root.symbol for root in roots}
    return system if is_determined else []


def _is_on_front(equation: Equation) -> bool:
    return equation.range.field.name == "front"


def _find_premise(root: Root, equations: Sequence[Equation]) -> Equation | None:
    """Return the equation that `root` is said to follow from, as in `7x = 42, so x = 6`."""
    text, start = root.chain.field.text, root.chain.start
    for equation in equations:
        if _is_consecutive(equation, root) and equation.unknowns == {root.symbol}:
            if words.IMPLICATION.fullmatch(text, equation.chain.end, start):
                return equation
    return None


def _is_asserted(root: Root, system: Sequence[Equation], card: BoundCard) -> bool:
    """Return whether the card states outright that `root`, one number, solves `system`."""
    chain = root.chain
    if chain.is_hypothetical or is_called_false(chain) or words.TENTATIVE_ROOT.search(card.text):
        return False
    # `x = 2,3` is two roots.
    may_be_list = any(n.numeral.may_be_list or "," in n.text[-3:] for n in root.evaluation.literals)
    sides = [*chain.sides, *(side for link in system for side in link.chain.sides)]
    is_ambiguous = any(side.is_ambiguous or side.labels for side in sides)
    return len(root.bindings) == 1 and not may_be_list and not is_ambiguous


def _add_refutation(
    root: Root, system: Sequence[Equation], roots: Sequence[Root], card: BoundCard, log: ClaimLog
) -> None:
    """Compare `root` with the solution of `system` that is nearest to it."""
    unknowns = get_unknowns(system)
    start = {item.symbol: item.bindings[0] for item in (*roots, root) if item.symbol in unknowns}
    if any(equation.is_ambiguous_at(start) for equation in system):
        return
    if not (solution := solve_near(system, start)):
        return
    nearest = solution[root.symbol]
    # A simplification such as `2x + 3x = 5.01x` has the solution zero.
    if nearest == 0 and not any(map(_is_on_front, system)):
        return
    if evidence := _compare_root(root, nearest, system, start, card, log):
        subject = "the system" if len(system) > 1 else system[0].range.excerpt
        value = format_like(nearest, find_printed_number(root.evaluation))
        message = f"{subject} gives {root.symbol} = {value}, not {root.range.excerpt}"
        log.add_claim(root.claim_range, evidence, FailureDetails(root.range, message))


def _compare_root(
    root: Root,
    nearest: Number,
    system: Sequence[Equation],
    start: Mapping[str, Binding],
    card: BoundCard,
    log: ClaimLog,
) -> Evidence | None:
    """Return the evidence against `root`, or None if it agrees with the solution `nearest`."""
    stated, relation = root.evaluation, root.chain.relations[max(0, root.side_index - 1)]
    operand = Quantity(nearest, stated.quantity.unit) if stated.quantity else nearest
    expected = evaluate_constant(operand, card.scope)
    evidence = gather_evidence(Comparison(expected, relation, stated, log.operands))
    if evidence.outcome is Outcome.HOLDS:
        is_meant_exactly = relation is Relation.EQUAL and not root.bindings[0].uncertainty > 0
        if not is_meant_exactly or len(system) > 1 or _find_solutions(system, [root]):
            return None
        explanation = Explanation("it is rounded to a whole number", is_minor=True)
        return Evidence(Outcome.FAILS, nearest, explanation=explanation)
    has_decimals = any("." in equation.range.excerpt for equation in system)
    if has_decimals and is_near(as_number(stated.value), nearest, _COEFFICIENT_TOLERANCE):
        explanation = Explanation("it holds if a coefficient was rounded", is_minor=True)
        return replace(evidence, explanation=explanation)
    others = _find_values_in_other_units(root.bindings[0], system, card.text)
    if any(is_solution(system, {**start, root.symbol: other}, start) for other in others):
        return evidence.add_caveat("it holds if the unknown is in per cent or in degrees")
    return evidence


def _find_values_in_other_units(
    binding: Binding, system: Sequence[Equation], card_text: str
) -> Iterator[Binding]:
    """Yield `binding` as a percentage, a proportion and an angle, where the card suggests one."""
    value = as_number(get_magnitude(binding.value))
    if "%" in card_text or "percent" in card_text:
        for factor in _PERCENT_FACTORS:
            yield Binding(value * factor, uncertainty=binding.uncertainty * factor)
    if _is_trigonometric(system):
        yield binding._replace(value=Quantity(value, DEGREE))


def _is_trigonometric(system: Sequence[Equation]) -> bool:
    trees = (tree for equation in system for tree in (equation.left, equation.right))
    return any(contains_call(tree, *TRIGONOMETRIC_FUNCTIONS) for tree in trees)
