"""`P(X ≤ 2)`, `E[X]` and `Var(X)` under `X ~ Bin(10, 0.2)`, and those of a standard normal `Z`."""

import re
from contextlib import suppress

from deckproof.claims.bind.implied.context import (
    CardContext,
    InferredSymbols,
    get_source,
    make_difference,
    make_name,
    split_arguments,
)
from deckproof.claims.bind.implied.random_variables import (
    ONE_NODE,
    ZERO_NODE,
    Argument,
    RandomVariable,
    make_random_variable,
)
from deckproof.claims.extract import words
from deckproof.claims.extract.chains import parse_chain
from deckproof.claims.extract.field_text import FieldText, TextRange
from deckproof.claims.extract.inequalities import Inequality, parse_inequality
from deckproof.claims.extract.keywords import KeywordPattern
from deckproof.expr.errors import EvaluationError
from deckproof.expr.library.distributions import DISTRIBUTION_FAMILIES
from deckproof.expr.scope import Definition
from deckproof.expr.syntax.interpretations import interpret_call
from deckproof.expr.syntax.spellings import normalize_symbol
from deckproof.expr.syntax.tokens import Relation
from deckproof.expr.syntax.tree import (
    Call,
    Node,
    Operator,
    get_symbol,
    get_variable_names,
    make_call,
)

_INSIDE = r"(?:[^()\x03]|\([^()\x03]*\))*"
_DECLARED = re.compile(
    rf"""(?P<variable> (?:\\(?:bar|overline|hat)[ ]?)? \{{?\b[A-Za-z]\}}? (?:_\{{?\w\}}?)? )
    [ ]* (?:\\sim|[~∼]) [ \x02\x03]*
    (?P<family> (?:\\(?:text\w*|math\w+|operatorname)\{{)? [\\\w ^²-]+? \}}? )
    [ ]* (?:\\!)? (?:\\left)?
    (?: \( (?P<parameters>{_INSIDE}?) (?:\\right)? \) | _\{{?(?P<freedom>[\d,]+)\}}? )
    """,
    re.X,
)
_OPERATOR = r"(?:\\(?:(?:mathbb|mathrm|text|operatorname)\{Pr?\}|Pr)|P(?<![A-Za-z\\]P)r?)"
_PROBABILITY = re.compile(
    rf"{_OPERATOR}(?:\\left)?(?:\((?P<a>{_INSIDE}?)(?:\\right)?\)|\[(?P<b>[^][]*)\])"
)
_GIVEN = re.compile(r"\\mid\b|(?<=[\d ])\|(?= ?[A-Z][^|]*$)")
_APPROXIMATION = re.compile(r"\s*(?:≈|\\approx)")
_REDEFINES_Z = re.compile(r"\bZ\s*(?:\\sim|~|=\s*(?:\d*[A-Z]|\\m(?:in|ax)|\\sum))")
_OTHER_DISTRIBUTION = KeywordPattern("random variable", "distribut", "density")
_OTHER_BRACKETS = str.maketrans("[]()", "()[]")
_FAMILIES = {name: key for key, names in words.DISTRIBUTIONS.items() for name in names.split()}
_PARAMETER_SYMBOLS = frozenset("pλμθ")


def infer_symbols(context: CardContext) -> InferredSymbols:
    """Yield the probabilities and moments of each random variable that `context` declares."""
    text = context.text
    if "N(" in text.replace("\\left", "") and words.NORMAL_CDF.search(text):
        yield "N", Definition(make_call("Φ", make_name("x")), ("x",), is_implied=True)
    has_tilde = "\\sim" in text or "~" in text or "∼" in text
    declarations = [*context.find_matches(_DECLARED)] if has_tilde else []
    if "P" not in text and not declarations:
        return
    yield from _bind_other_brackets(context)
    names = [normalize_symbol(match["variable"]) for _, match in declarations]
    probabilities, variables = [*context.find_matches(_PROBABILITY)], {}
    if probabilities and ("Z" in text or "z" in text) and _has_standard_z(text):
        variables = dict.fromkeys("Zz", RandomVariable("norm", (ZERO_NODE, ONE_NODE)))
    for name, (field, match) in zip(names, declarations, strict=True):
        with suppress(EvaluationError):
            variable = _parse_declaration(field, match, context)
            # The parameters get definitions of their own, since no event prints them.
            keys = [f"parameter {index} of {name}" for index in range(len(variable.parameters))]
            yield from zip(keys, map(Definition, variable.parameters), strict=True)
            is_ambiguous = variable.is_ambiguous or names.count(name) > 1
            parameters = tuple(map(make_name, keys))
            variables[name] = variable._replace(parameters=parameters, is_ambiguous=is_ambiguous)
            yield from _define_moments(name, variables[name])
    for field, match in probabilities if variables else ():
        with suppress(EvaluationError):
            event = TextRange(field, *match.span("a" if match["a"] else "b"))
            yield normalize_symbol(match[0]), _define_probability(event, variables)


def _bind_other_brackets(context: CardContext) -> InferredSymbols:
    """A question's `P[A]` is also `P(A)`, and the reverse."""
    for name, assignment in context.question_assignments.items():
        if name.startswith(("P[", "P(")):
            yield name.translate(_OTHER_BRACKETS), assignment.binding


def _has_standard_z(text: str) -> bool:
    if _REDEFINES_Z.search(text) or words.CREDIBILITY.search(text):
        return False
    if words.STANDARD_NORMAL.search(text):
        return True
    # On a card about a distribution that is not called normal, Z is just another variable.
    return not (words.INTRODUCES_Z.search(text) or _OTHER_DISTRIBUTION.search(text))


def _parse_declaration(
    field: FieldText, match: re.Match[str], context: CardContext
) -> RandomVariable:
    text = context.text
    family = _FAMILIES.get(normalize_symbol(match["family"]).lower().replace("-", ""), "")
    ranges = split_arguments(field, *match.span("parameters" if match["parameters"] else "freedom"))
    arguments = [*map(_parse_argument, ranges)]
    # "where 25 is the variance" names the last parameter.
    for named in words.NAMED_PARAMETER.finditer(text) if family in ("norm", "exp") else ():
        if (named["before"] or named["after"]) == ranges[-1].excerpt.strip():
            name = words.DISTRIBUTION_PARAMETER_SYMBOLS[named["name"] or named["first"]]
            arguments[-1] = name, arguments[-1][1]
    variable = make_random_variable(family, arguments)
    is_discrete = DISTRIBUTION_FAMILIES[variable.family].is_discrete
    # The card may use an approximation, or go on to another value of a parameter.
    used_symbols = {s for name, value in arguments for s in (name, *get_variable_names(value))}
    is_ambiguous = (
        variable.is_ambiguous
        or words.APPROXIMATION_METHOD.search(text)
        or _APPROXIMATION.match(field.text, match.end())
        or (is_discrete and re.search("Phi|Φ|Z", text))
        or (family == "unif" and words.DISCRETE.search(text))
        or words.CHANGES_PARAMETER.search(text)
        or (context.assigned_symbols - used_symbols) & _PARAMETER_SYMBOLS
    )
    return variable._replace(is_ambiguous=bool(is_ambiguous))


def _parse_argument(text_range: TextRange) -> Argument:
    chain = parse_chain(text_range)
    if not chain or not (value := chain.sides[-1].tree):
        raise EvaluationError(f"cannot parse the parameter {text_range.excerpt}")
    return normalize_symbol(text_range.excerpt.rpartition("=")[0].partition("=")[0]), value


def _define_moments(name: str, variable: RandomVariable) -> InferredSymbols:
    failures = Call(f"mean_{variable.family}", variable.parameters)
    mean = make_call(Operator.ADD, failures, variable.shift)
    variance = Call(f"var_{variable.family}", variable.parameters)
    for function, tree in (("E", mean), ("Var", variance), ("V", variance)):
        definition = Definition(tree, (), get_source(variable.is_ambiguous), is_implied=True)
        yield from ((key, definition) for key in (f"{function}[{name}]", f"{function}({name})"))


def _define_probability(text_range: TextRange, variables: dict[str, RandomVariable]) -> Definition:
    field, start, end = text_range
    bar = _GIVEN.search(field.text[:end], start)
    spans = [(start, bar.start()), (bar.end(), end)] if bar else [(start, end)]
    event, *conditions = (parse_inequality(TextRange(field, *s), {*variables}) for s in spans)
    variable = variables[event.variable]
    tree = _build_probability(event, variable)
    for condition in conditions:
        if condition.variable != event.variable or event.is_complement or condition.is_complement:
            raise EvaluationError("the condition is not a range of the same variable")
        both = _build_probability(
            event._replace(conditions=event.conditions + condition.conditions), variable
        )
        tree = make_call(Operator.DIVIDE, both, _build_probability(condition, variable))
    # A card that asks for `P(Z = 7)` means a discrete variable.
    is_point = any(relation is Relation.EQUAL for relation, _ in event.conditions)
    is_continuous = not DISTRIBUTION_FAMILIES[variable.family].is_discrete
    source = get_source(variable.is_ambiguous or (is_point and is_continuous))
    return Definition(tree, (), source, is_implied=True, is_printed=True)


def _build_probability(event: Inequality, variable: RandomVariable) -> Node:
    """Return the mass below the least upper bound, less that below the greatest lower bound."""
    is_discrete = DISTRIBUTION_FAMILIES[variable.family].is_discrete
    uppers: list[Node] = [ONE_NODE]
    lowers: list[Node] = [ZERO_NODE]
    for relation, bound in event.conditions:
        is_order = relation not in (Relation.NOT_EQUAL, Relation.APPROXIMATELY_EQUAL)
        if not is_order or get_symbol(bound) == event.variable:
            raise EvaluationError("the event is not a range")
        at_most = below = _build_cdf(variable, bound)
        if is_discrete:
            below = _build_cdf(variable, make_difference(make_call("ceil", bound), ONE_NODE))
        if relation not in (Relation.GREATER, Relation.GREATER_EQUAL):
            uppers.append(below if relation is Relation.LESS else at_most)
        if relation not in (Relation.LESS, Relation.LESS_EQUAL):
            lowers.append(at_most if relation is Relation.GREATER else below)
    difference = make_difference(make_call("min", *uppers), make_call("max", *lowers))
    inside = make_call("max", difference, ZERO_NODE)
    return make_difference(ONE_NODE, inside) if event.is_complement else inside


def _build_cdf(variable: RandomVariable, x: Node) -> Node:
    if variable.family != "norm":
        count = make_difference(x, variable.shift)
        return make_call(f"p{variable.family}", count, *variable.parameters)
    mean, sd = variable.parameters
    z = make_call(Operator.DIVIDE, make_difference(x, mean), sd)
    return interpret_call(make_call("Φ", z), 0, is_informal=False)
