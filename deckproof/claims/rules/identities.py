"""Checks links that have symbols. One that holds throughout its domain is verified.

One that does not may be a law, a definition or an equation to solve. It fails only where the card
asserts it: it evaluates a derivative, an integral or a sum, or the question says "Expand".
"""

from functools import lru_cache

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.bind.scopes import Statement
from deckproof.claims.compare.antiderivatives import find_integration_variable
from deckproof.claims.compare.identity import Identity, compare_identity, make_identity
from deckproof.claims.compare.sampling import Domain
from deckproof.claims.extract import words
from deckproof.claims.extract.chains import Chain
from deckproof.claims.extract.field_text import TextRange
from deckproof.claims.log import ClaimLog, FailureDetails
from deckproof.claims.suppress.context import is_approximation, is_called_false
from deckproof.claims.verdict import Evidence, Outcome
from deckproof.expr.errors import EvaluationError
from deckproof.expr.formatting import format_value
from deckproof.expr.scope import Scope, SymbolKind
from deckproof.expr.syntax.spellings import normalize_symbol
from deckproof.expr.syntax.tokens import EQUALITIES, Relation
from deckproof.expr.syntax.tree import (
    Application,
    CalculusNode,
    Derivative,
    Node,
    Series,
    get_symbol,
    get_variable_names,
    walk_tree,
)


def check_identities(card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence on each identity of `card` to `log`."""
    for statement in card.statements:
        chain = statement.chain
        if chain.field.name != "context" and any(side.has_names for side in chain.sides):
            check_identity_chain(statement, card, log)


def check_identity_chain(
    statement: Statement,
    card: BoundCard,
    log: ClaimLog,
    *,
    is_asserted: bool = False,
    integration_variable: str = "",
) -> None:
    """Check the links of `statement`. With `integration_variable`, they are antiderivatives."""
    chain, scope, variable = statement.chain, statement.scope, integration_variable
    has_error = False
    for index, relation in enumerate(chain.relations):
        left, right = (side.tree for side in chain.get_link_sides(index))
        if not left or not right or relation not in EQUALITIES:
            is_asserted = False
            continue
        span = chain.get_range(index, index + 1)
        if log.is_checked(span) or not _may_be_identity(statement, index, left, right):
            continue
        is_reversed = _has_operation(right, scope)
        is_evaluation = _has_operation(left, scope) != is_reversed
        is_asserted = is_asserted or is_evaluation or _is_asserted_by(card.question_text)
        if is_evaluation and is_reversed:
            left, right = right, left
        is_estimate = is_approximation(left, relation, statement.values[index + 1], card.text)
        try:
            variable = find_integration_variable(left, right) or variable
            identity = make_identity(left, relation, right, scope, variable)
            is_claim = is_asserted and not is_estimate and _is_unconditional(chain, index)
            evidence = gather_identity_evidence(identity, span, card, log, is_asserted=is_claim)
        except EvaluationError as error:
            if is_evaluation and not get_variable_names(right):
                log.add_claim(span, Evidence.from_caveat(error))
            continue
        if evidence:
            subject, result = chain.get_side_range(index), chain.get_side_range(index + 1)
            message = describe_difference(subject, result, evidence, variable)
            if has_error and evidence.is_refutation:
                evidence = evidence.add_caveat("it may follow from the error before it")
            has_error |= evidence.is_refutation
            log.add_claim(span, evidence, FailureDetails(result, message))


def _may_be_identity(statement: Statement, index: int, left: Node, right: Node) -> bool:
    chain, scope = statement.chain, statement.scope
    if not (chain.sides[index].has_names or chain.sides[index + 1].has_names):
        return False
    # `y = …` names something, and the question's own `f(x) = …` would be its own evidence.
    if index == 0 and get_symbol(left) and not any(_has_operation(t, scope) for t in (left, right)):
        return False
    first, second = (normalize_symbol(chain.get_side_range(i).excerpt) for i in (index, index + 1))
    return first != second


def _has_operation(tree: Node, scope: Scope) -> bool:
    """Return whether `tree` has a derivative, an integral, a limit or a sum still to evaluate."""
    for node in walk_tree(tree):
        if isinstance(node, (CalculusNode, Series)):
            return True
        if isinstance(node, Application):
            definition = scope.get_definition(get_symbol(node.head), SymbolKind.FUNCTION)
        elif name := get_symbol(node):
            definition = scope.get_definition(name)
        else:
            continue
        if definition and isinstance(definition.tree, Derivative):
            return True
    return False


@lru_cache(maxsize=1)
def _is_asserted_by(question: str) -> bool:
    is_task = words.ASSERTS_IDENTITY.search(question)
    return bool(is_task) and not words.CONDITIONAL_CONTEXT.search(question)


def _is_unconditional(chain: Chain, index: int) -> bool:
    """Return whether an answer states the link at `index` outright, and unambiguously."""
    has_condition = words.CONDITION.match(chain.field.text, chain.end)
    if chain.is_hypothetical or has_condition or is_called_false(chain):
        return False
    return chain.field.is_answer and not any(s.is_ambiguous for s in chain.get_link_sides(index))


def gather_identity_evidence(
    identity: Identity, text_range: TextRange, card: BoundCard, log: ClaimLog, *, is_asserted: bool
) -> Evidence | None:
    """Return the evidence on `identity` at `text_range`, or None if it is no claim at all."""
    left, right = identity.left_symbols, identity.right_symbols
    if identity.symbols and (match := words.NON_SCALAR.search(card.text)):
        if "\\" in match[0] or not all(name.islower() for name in identity.symbols):
            raise EvaluationError("its symbols may not stand for numbers")
    # i may be imaginary, and a capital letter a matrix or a set.
    is_asserted &= right <= left and all(name != "i" and not name.isupper() for name in left)
    is_asserted &= identity.relation is Relation.EQUAL or not identity.symbols
    domain = _find_domain(identity, text_range, card)
    evidence = compare_identity(identity, domain, log.operands, is_asserted=is_asserted)
    # `f'(x) = 0` is an equation to solve, unless the derivative is constant.
    is_claim = is_asserted and (left == right or evidence.computed is not None)
    return evidence if is_claim or evidence.outcome is Outcome.HOLDS else None


def _find_domain(identity: Identity, text_range: TextRange, card: BoundCard) -> Domain:
    """Return the domain that the question, or the line of `text_range`, states for `identity`."""
    field, start, end = text_range
    line_start, line_end = field.get_line_range(start, end)
    conditions = []
    for chain in (statement.chain for statement in card.statements):
        is_on_line = chain.field is field and line_start <= chain.start < line_end
        if (is_on_line or not chain.field.is_answer) and _is_condition_on(chain, identity):
            conditions.append(chain)
    text = f"{card.question_text}\n{field.text[line_start:line_end]}"
    return Domain(conditions, bool(words.POSITIVE.search(text)), bool(words.UNIVERSAL.search(text)))


def _is_condition_on(chain: Chain, identity: Identity) -> bool:
    """Return whether `chain` is an inequality in some symbol of `identity`."""
    trees = [side.tree for side in chain.sides if side.tree]
    is_inequality = EQUALITIES.isdisjoint(chain.relations) and len(trees) == len(chain.sides)
    return is_inequality and not get_variable_names(*trees).isdisjoint(identity.symbols)


def describe_difference(
    subject: TextRange, result: TextRange, evidence: Evidence, integration_variable: str
) -> str:
    """Describe how `result` differs from `subject`, or how their derivatives differ."""
    if integration_variable:
        summary = f"{result.excerpt} has the wrong derivative for {subject.excerpt}"
        return f"{summary}: {evidence.discrepancy}"
    if evidence.computed is not None:
        return f"{subject.excerpt} is {format_value(evidence.computed)}, not {result.excerpt}"
    return f"{subject.excerpt} is not {result.excerpt}: {evidence.discrepancy}"
