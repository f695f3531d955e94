"""The alternative meanings of ambiguous notation."""

from enum import StrEnum, auto

from deckproof.expr.syntax import tree
from deckproof.expr.syntax.tokens import Token, TokenKind
from deckproof.expr.syntax.tree import AmbiguousNode, Call, Constant, Node, Operator, make_call

TRIGONOMETRIC_FUNCTIONS = frozenset("sin cos tan sec csc cot".split())
DEGREE: tree.Unit = (("degree", 1),)
INVERSE_TRIGONOMETRIC_FUNCTIONS = frozenset(f"arc{name}" for name in TRIGONOMETRIC_FUNCTIONS)


class Interpretation(StrEnum):
    """A non-default meaning of some notation. A suffix on the value distinguishes occurrences."""

    COMMON_LOG = auto()
    BINARY_LOG = auto()
    DEGREES = auto()  # sin 30 = 0.5
    WITHOUT_UNITS = auto()  # 2 km + 300 m is 302
    DECIMAL_COMMA = auto()  # 1.500 is fifteen hundred
    PRODUCT = auto()  # 2\frac12 is 1
    GROUPING = auto()  # 1/2(8) is 1/16
    UPPER_FIRST = auto()  # 3 ± 1 is (4, 2)
    LOSS = auto()  # ($500) is −500
    UNIT = auto()  # the m of `10 m` is a unit, not a variable
    PERCENT_AS_UNIT = auto()  # 10 + 5 = 15%
    POINTS_AS_UNIT = auto()
    SCALE_AS_UNIT = auto()  # 5 + 3 = 8 million; suffixed with the scale
    MARKUP = auto()  # 80 + 25% = 100
    OPPOSITE_SIGN = auto()  # of an eigenvector; suffixed with its source offset
    PHI_TABLE = auto()  # Φ of z rounded to two decimals
    SHORT_PI = auto()  # 3.14
    STATED_CONSTANT = auto()  # "take π = 22/7"
    DESCENDING = auto()  # eigenvalues are numbered from the largest
    POPULATION = auto()  # the variance divides by n
    POWER_INSIDE = auto()  # ln(2)^3 is ln 8
    OTHER_TAIL = auto()  # of a critical value
    TWO_TAILS = auto()
    NORMAL_SD = auto()  # N(100, 15) has the standard deviation 15, not the variance
    SCALE_PARAMETER = auto()  # Exp(4) has the mean 4, not the rate
    COUNT_FAILURES = auto()  # a geometric variable counts failures, not trials


def interpret_suffix(node: Node, suffix: Token, in_angle: bool) -> Node:
    """Return `node` with a degree, percent or scale `suffix`, as either a factor or a unit.

    With `in_angle`, `node` is in a trigonometric argument, where degrees are unambiguous.
    """
    if suffix.kind is TokenKind.DEGREE:
        return make_call("radians", node) if in_angle else tree.UnitNode(node, DEGREE, True)
    percentage = make_call(Operator.PARTS_PER, node, Constant(100))
    if suffix.kind is TokenKind.PERCENT:
        return AmbiguousNode(Interpretation.PERCENT_AS_UNIT, percentage, node)
    if suffix.text == "%²":  # the unit of a variance of percentages, or a percentage squared
        squared = make_call(Operator.POWER, percentage, Constant(2))
        as_unit = interpret_suffix(node, suffix.with_kind(TokenKind.POINTS, "10000"), in_angle)
        return AmbiguousNode(Interpretation.POWER_INSIDE, as_unit, squared)
    operator, interpretation = Operator.SCALE, f"{Interpretation.SCALE_AS_UNIT} {suffix.text}"
    if suffix.kind is TokenKind.POINTS:
        operator, interpretation = Operator.PARTS_PER, Interpretation.POINTS_AS_UNIT
    scaled = make_call(operator, node, Constant(int(suffix.text)))
    return AmbiguousNode(interpretation, scaled, node)


def interpret_term(term: Node, preceding_terms: list[Node]) -> Node:
    """Return `term`. A percentage gains the alternative of a markup on `preceding_terms`."""
    if isinstance(term, AmbiguousNode) and term.interpretation == Interpretation.PERCENT_AS_UNIT:
        subtotal = make_call(Operator.ADD, *preceding_terms)
        markup = make_call(Operator.MULTIPLY, subtotal, term.default)
        return AmbiguousNode(Interpretation.MARKUP, term, markup)
    return term


def interpret_mixed_number(integer: Node, fraction: Call) -> Node:
    r"""Return `integer` followed by `fraction`: a sum as in `2\frac12`, else a product."""
    values = [node.numeral.value for node in fraction.arguments if isinstance(node, tree.Literal)]
    total, product = (make_call(o, integer, fraction) for o in (Operator.ADD, Operator.MULTIPLY))
    if len(values) == 2 and values[0] < values[1] and isinstance(sum(values), int):
        return AmbiguousNode(Interpretation.PRODUCT, total, product)
    return AmbiguousNode(Interpretation.GROUPING, product, total)


def contains_pi(node: Node) -> bool:
    """Return whether π occurs in `node`, which makes an angle one in radians."""
    return any(tree.get_symbol(descendant) == "π" for descendant in tree.walk_tree(node))


def interpret_call(call: Call, offset: int, is_informal: bool) -> Node:
    """Return `call`, which is at source `offset`, with its alternative meaning if it has one.

    With `is_informal`, `var` and `std` may mean the population statistics.
    """
    name, arguments = call.function, call.arguments
    if name == "log" and len(arguments) == 1:
        common, binary = (make_call("log", *arguments, Constant(base)) for base in (10, 2))
        other_bases = AmbiguousNode(Interpretation.BINARY_LOG, common, binary)
        return AmbiguousNode(Interpretation.COMMON_LOG, call, other_bases)
    if name in TRIGONOMETRIC_FUNCTIONS and not contains_pi(call):
        angle = Call("radians", arguments)
        return AmbiguousNode(Interpretation.DEGREES, call, make_call(name, angle))
    if name in INVERSE_TRIGONOMETRIC_FUNCTIONS:
        return AmbiguousNode(Interpretation.DEGREES, call, make_call("degrees", call))
    if name in ("Φ", "Phi"):
        rounded = make_call("round", *arguments, Constant(2))
        return AmbiguousNode(Interpretation.PHI_TABLE, call, make_call(name, rounded))
    if name in ("var", "std") and is_informal:
        return AmbiguousNode(Interpretation.POPULATION, call, Call(f"p{name}", arguments))
    if name == "eigenvector":
        negated = make_call(Operator.NEGATE, call)
        return AmbiguousNode(f"{Interpretation.OPPOSITE_SIGN} {offset}", call, negated)
    return call
