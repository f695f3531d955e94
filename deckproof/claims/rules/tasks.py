"""Checks a back against a front that only sets a task, such as "Differentiate $x^3$"."""

import re
from contextlib import suppress

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.bind.scopes import Statement
from deckproof.claims.compare.antiderivatives import find_integration_variable
from deckproof.claims.compare.identity import make_identity
from deckproof.claims.extract import words
from deckproof.claims.extract.chains import Chain, parse_whole_chain
from deckproof.claims.extract.field_text import FieldText, TextRange
from deckproof.claims.log import ClaimLog, FailureDetails
from deckproof.claims.rules.forms import is_finished
from deckproof.claims.rules.identities import (
    check_identity_chain,
    describe_difference,
    gather_identity_evidence,
)
from deckproof.expr.errors import EvaluationError
from deckproof.expr.scope import Scope
from deckproof.expr.symbols import find_free_symbols
from deckproof.expr.syntax.spellings import normalize_symbol
from deckproof.expr.syntax.tokens import EQUALITIES, Relation
from deckproof.expr.syntax.tree import (
    Application,
    Derivative,
    Integral,
    Node,
    contains_calculus,
    get_symbol,
)

_MAX_LENGTH = 400
_OPERATOR = re.compile(r"\\(?:int|lim|sum|[dt]?frac\{d)|∫|d/d")
_TRAILING_EQUALS = re.compile(r"\s*=[\s?]*(?=\x03?[\s?]*$)")
# Beside these symbols alone, a task's variable is x.
_SYMBOLS_WITH_X = frozenset("xabcknp")


def check_task(card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence on the back of `card` to `log`, if its front is a task."""
    front, back = card.fields.get("front"), card.fields.get("back")
    if not (front and back) or front.is_answer or len(front.text) > _MAX_LENGTH:
        return
    with suppress(EvaluationError):
        if (task := _parse_task(front, card)) and (answer := _find_answer(back)):
            _check_answer(*task, answer, card, log)


def _parse_task(front: FieldText, card: BoundCard) -> tuple[TextRange, Node] | None:
    """Return the formula that the task is about, and the tree that the answer must equal."""
    verb = words.TASK.match(front.text)
    if not verb or not (verb.lastgroup or _OPERATOR.search(front.text)):
        return None
    limit = _find_domain_start(front)
    if not (suffix := words.TASK_SUFFIX.search(front.text, verb.end(), limit)):
        return None
    end = (_TRAILING_EQUALS.search(front.text, verb.end()) or suffix).start()
    chain = _parse_bare_chain(TextRange(front, verb.end(), end))
    if not chain or len(chain.sides) > 2 or not (body := chain.sides[-1].tree):
        return None
    head = chain.sides[0].tree if chain.relations else None
    if chain.relations and not (get_symbol(head) and chain.relations[0] is Relation.EQUAL):
        return None
    formula = chain.get_side_range(-1)
    if contains_calculus(body):
        return None if verb["derivative"] or verb["differentiate"] else (formula, body)
    if verb["rewrite"]:
        return formula, body
    if not verb.lastgroup:
        return None
    variable = normalize_symbol(suffix["variable"] or _infer_variable(head, body, card.scope))
    if not variable:
        return None
    if verb["integrate"]:
        return formula, Integral(variable, body)
    return formula, Derivative(variable, body, order=2 if verb["second"] else 1)


def _infer_variable(head: Node | None, body: Node, scope: Scope) -> str:
    """Return the variable of the function `head = body`, or "" if it is not evident."""
    if isinstance(head, Application) and len(head.arguments) == 1:
        return get_symbol(head.arguments[0])
    names = find_free_symbols(body, scope)
    if len(names) == 1:
        return names.pop()
    return "x" if names <= _SYMBOLS_WITH_X else ""


def _find_domain_start(front: FieldText) -> int:
    """Return the start of a final condition such as "for x > 0", or else the length of `front`."""
    match = words.TASK_CONDITION.search(front.text)
    if match and (chain := _parse_bare_chain(TextRange(front, match.end(), len(front.text)))):
        if chain.relations and EQUALITIES.isdisjoint(chain.relations):
            return match.start()
    return len(front.text)


def _parse_bare_chain(text_range: TextRange) -> Chain | None:
    """Return the chain in `text_range`, unless it has a label or text beside it."""
    chain = parse_whole_chain(text_range)
    if not chain or any(side.is_ambiguous or any(side.labels) for side in chain.sides):
        return None
    return chain


def _find_answer(back: FieldText) -> Chain | None:
    if boxes := [*words.BOXED.finditer(back.text)]:
        return _parse_bare_chain(TextRange(back, *boxes[-1].span(1)))
    marker = words.ANSWER_MARKER.search(back.text)
    if not (match := words.STANDALONE_FORMULA.match(back.text, marker.end() if marker else 0)):
        return None
    chain = _parse_bare_chain(TextRange(back, *match.span("answer")))
    # An equation with more text below it may be only the first step, or a rule to apply.
    is_followed = match["rest"].endswith("\n") and back.text[match.end() :].strip()
    return None if chain and chain.relations and is_followed and not marker else chain


def _check_answer(
    formula: TextRange, expected: Node, chain: Chain, card: BoundCard, log: ClaimLog
) -> None:
    if not chain.relations and log.is_checked(chain.get_range()):
        return
    # `f'(x) =` and a copy of the question only introduce the answer.
    is_copy = normalize_symbol(chain.get_side_range(0).excerpt) == normalize_symbol(formula.excerpt)
    index = 1 if chain.relations and (is_copy or get_symbol(chain.sides[0].tree)) else 0
    tree, answer = chain.sides[index].tree, chain.get_side_range(index)
    if not tree or not EQUALITIES.issuperset(chain.relations) or (is_copy and not index):
        return
    variable = find_integration_variable(expected)
    if find_integration_variable(tree) and not variable:
        return  # the working omits the bounds
    if not (index and log.is_checked(chain.get_range(0, index))):
        identity = make_identity(expected, Relation.EQUAL, tree, card.scope)
        # Nothing here is an equation to solve, so an answer with fewer symbols is asserted too.
        identity = identity._replace(right_symbols=set(identity.symbols))
        if evidence := gather_identity_evidence(identity, answer, card, log, is_asserted=True):
            message = describe_difference(formula, answer, evidence, variable)
            if isinstance(expected, Derivative) and not _OPERATOR.search(formula.excerpt):
                message = f"the derivative of {message}"
            is_recomputed = is_finished(chain.sides[-1].tree or tree, expected, formula.field.text)
            details = FailureDetails(answer, message)
            log.add_claim(answer, evidence, details, is_recomputed=is_recomputed)
    steps = Statement(chain, card.scope, [None] * len(chain.sides), {}, frozenset(), card.origins)
    check_identity_chain(steps, card, log, is_asserted=True, integration_variable=variable)
