"""Annuities, and the rates `v`, `d`, `δ` and `i^{(m)}` that go with an effective rate `i`."""

import re
from contextlib import suppress

from flint import arb, fmpq

from deckproof.claims.bind.implied.context import (
    CardContext,
    InferredSymbols,
    get_source,
    make_name,
)
from deckproof.claims.extract import words
from deckproof.claims.extract.chains import parse_range
from deckproof.claims.extract.field_text import FieldText, TextRange
from deckproof.claims.extract.mentions import find_mentions
from deckproof.expr.errors import EvaluationError
from deckproof.expr.formula import parse_formula
from deckproof.expr.numbers import absolute
from deckproof.expr.scope import Binding, BindingSource, Definition, Scope
from deckproof.expr.syntax.spellings import normalize_symbol
from deckproof.expr.syntax.tree import Constant, Literal, Node, Operator, make_call
lazy from deckproof.claims.notations.loading import load_built_in_notation
lazy from deckproof.claims.notations.solver import plan_formulas

_BAR = r"(?:\\[,!])* (?:\||\\r?vert|\\rceil)"
# \ddot{a}_{\overline{10}|0.05}, (Ia)_{\overline{n}|}, s^{(12)}_{10|}
_ANNUITY = re.compile(
    rf"""(?<![A-Za-z\\])
    (?P<open> \( (?P<smooth>\\bar[ ]?)? \{{?(?P<slope>[ID])\}}? [ ]? )?
    (?: \\(?P<accent>ddot|bar|overline)[ ]? )?
    (?P<brace>\{{)? (?P<letter>[asä]) (?(brace)\}}) (?(open)\))
    (?: \^\{{\( (?P<before>\d+) \)\}} )?
    _\{{ (?: \\overline[ ]?\{{ (?P<barred> [^{{}}|\\]+ ) (?: {_BAR} \}} | \}} {_BAR} )
           | \\enclose\{{actuarial\}}\{{ (?P<enclosed> [^{{}}]+ ) \}}
           | (?P<plain> \d+ ) {_BAR} )
         (?:\\[,;\ ]|[ ,@])* (?P<rate> [^{{}}]* ) \}}
    (?: \^\{{\( (?P<after>\d+) \)\}} )?
    """,
    re.X,
)
# A quick test that most text fails.
_TERM = re.compile(r"_\{(?:\\overline|\\enclose|\d+[\\|])")
_NOMINAL = re.compile(r"([id])(?<!\w.)\^\{\((\d+)\)\}")
_FUNCTIONS = {None: "annuity", "ddot": "annuity_due", "bar": "annuity_continuous"}
_FUNCTIONS["overline"] = _FUNCTIONS["bar"]
_MAX_PERCENTAGE = 20


def infer_symbols(context: CardContext) -> InferredSymbols:
    """Yield the annuities in `context`, and the rates that go with its effective rate."""
    annuities = [*context.find_matches(_ANNUITY)] if _TERM.search(context.text) else []
    if not annuities and not words.INTEREST.search(context.text):
        return
    stated = context.question_assignments
    notation = load_built_in_notation("interest")
    known = notation.symbols.keys() & stated.keys()
    if not annuities and not all(_may_be_rate(stated[name].binding) for name in known):
        return
    # If the card names another period, a symbol may refer to that period's rate.
    rates = [m for field in context.questions for m in find_mentions(field) if m.is_percent]
    is_ambiguous = bool(words.NON_ANNUAL_PERIOD.search(context.text)) or len(rates) > 1
    is_ambiguous |= not context.assigned_symbols.isdisjoint(("j", "i'", "i_1", "i^*"))
    for field, match in annuities:
        with suppress(EvaluationError):
            source = get_source(is_ambiguous and not match["rate"])
            definition = Definition(_build_annuity(field, match), (), source, True, is_printed=True)
            yield normalize_symbol(match[0]), definition
    source = get_source(is_ambiguous, BindingSource.INFERRED)
    if (
        not known
        and len(rates) == 1
        and annuities
        and words.INTEREST_RATE.search(context.question_text)
    ):
        is_other_rate = words.NON_EFFECTIVE_RATE.search(context.question_text)
        if rate := rates[0].try_evaluate(Scope()):
            yield "i", Binding(rate.value, get_source(is_other_rate, source))
    for _, match in context.find_matches(_NOMINAL):
        sign, m = "" if match[1] == "i" else "-", match[2]
        if (name := normalize_symbol(match[0])) not in stated:
            formula = parse_formula(f"{sign}{m}*((1+i)^({sign}1/{m})-1)")
            yield name, Definition(formula, is_implied=True)
    # Unless one other rate determines it, `i` has a value of its own or none.
    for name, rule in plan_formulas(
        notation, known if len(known) == 1 else known | {"i"}, ""
    ).items():
        # A d is as often a number of days, a dividend or a deductible.
        is_other = name == "d" and not annuities and not words.DISCOUNT.search(context.text)
        yield name, Definition(parse_formula(rule.forms[0]), (), get_source(is_other, source), True)


def _may_be_rate(binding: Binding) -> bool:
    """Return whether `binding` may be a rate, as opposed to a current, a depth or a speed."""
    return isinstance(binding.value, fmpq | arb) and absolute(binding.value) < 1


def _build_annuity(field: FieldText, match: re.Match[str]) -> Node:
    if match["smooth"]:
        raise EvaluationError("a continuously increasing annuity is not supported")
    term_group = next(name for name in ("barred", "enclosed", "plain") if match[name])
    n = parse_range(TextRange(field, *match.span(term_group)))
    i = parse_range(TextRange(field, *match.span("rate"))) if match["rate"] else make_name("i")
    if isinstance(i, Literal) and i.numeral.value >= 1:
        if i.numeral.value > _MAX_PERCENTAGE:
            raise EvaluationError("the second number is the age of a life, not a rate")
        i = make_call(Operator.PARTS_PER, i, Constant(100))  # a percentage without its sign
    accent = "ddot" if match["letter"] == "ä" else match["accent"]
    frequency = [Constant(int(m[:6])) for m in (match["before"], match["after"]) if m]
    tree = make_call(_FUNCTIONS[accent], n, i, *frequency)
    if match["slope"]:
        # It has the timing of the level annuity, so it differs from the immediate one alike.
        name = "annuity_increasing" if match["slope"] == "I" else "annuity_decreasing"
        timing = make_call(Operator.DIVIDE, tree, make_call("annuity", n, i))
        tree = make_call(Operator.MULTIPLY, make_call(name, n, i), timing)
    growth = make_call(Operator.POWER, make_call(Operator.ADD, Constant(1), i), n)
    return make_call(Operator.MULTIPLY, tree, growth) if match["letter"] == "s" else tree
