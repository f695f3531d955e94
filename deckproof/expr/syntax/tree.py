"""The expression tree. Leaves hold their values and their ranges in the source text."""

import math
from enum import StrEnum

from msgspec import Struct

from deckproof.expr.syntax.numerals import Numeral

# Pairs of a pint unit name and its exponent, sorted by name.
type Unit = tuple[tuple[str, float], ...]


class Operator(StrEnum):
    """An operation that has notation but no function name."""

    ADD = "+"  # variadic; subtraction is the addition of a NEGATE
    NEGATE = "negative"
    MULTIPLY = "*"
    CROSS = "×"  # the cross product of 3-vectors; otherwise MULTIPLY
    OUTER_PRODUCT = "outer"  # u v^T
    PRODUCT = "product"  # variadic, for ∏
    DIVIDE = "/"
    POWER = "^"
    ROOT = "root"  # (radicand, degree)
    PLUS_MINUS = "±"  # the vector (a − b, a + b)
    REVERSE = "reversed"  # of a PLUS_MINUS pair
    BARS = "bars"  # |x|: an absolute value, a norm or a determinant
    TRANSPOSE = "transpose"
    VECTOR = "vector"  # a matrix is a VECTOR of rows
    INCOMPLETE_LIST = "and so on"  # 1, 2, …
    DOMAIN_GUARD = "within"  # (x, low, high): 1 if x is in the range, otherwise an error
    ELEMENTWISE_MULTIPLY = ".*"
    ELEMENTWISE_DIVIDE = "./"
    ELEMENTWISE_POWER = ".^"
    AND = "and"  # variadic
    OR = "or"  # variadic
    NOT = "not"
    SELECT = "select"  # (array, selector, …): an index, a RANGE or a condition for each dimension
    RANGE = "range"  # (first, last), or (first,) to the end; only as a selector
    # The result of each of these still counts as one printed number.
    PARTS_PER = "share"  # 5% is (5, 100)
    SCALE = "scaled"  # 5 million is (5, 1000000)
    TRUNCATED_DECIMAL = "continued"  # 0.333…


class Literal(Struct, frozen=True, gc=False):
    """A number as printed in the source text."""

    numeral: Numeral
    text: str
    start: int
    end: int


class Constant(Struct, frozen=True, gc=False):
    """A number implied by notation, such as the 100 of `%`."""

    value: int | float


class Name(Struct, frozen=True, gc=False):
    """A normalized symbol and its range in the source text."""

    symbol: str
    start: int
    end: int


class Call(Struct, frozen=True, gc=False):
    """An `Operator`, a `Relation` or the name of a library function, applied to `arguments`."""

    function: Operator | str
    arguments: tuple[Node, ...]


class Indexed(Struct, frozen=True, gc=False):
    """`x_1`: a single symbol (`full_name`), a defined term, or an element of `base`."""

    full_name: Name | None
    base: Node
    indices: tuple[Node, ...]


class Application(Struct, frozen=True, gc=False):
    """`P(3)`: a single symbol (`full_name`), a defined function, or a product."""

    full_name: Name
    head: Node
    arguments: tuple[Node, ...]


class ElementOrProduct(Struct, frozen=True, gc=False):
    """`y[n - 1]`: `element` if `base` is a vector, and otherwise `product`."""

    base: Node
    element: Node
    product: Node


class Series(Struct, frozen=True, gc=False):
    """A sum or a product. Without bounds, it iterates over the vector that `index` subscripts."""

    function: Operator
    index: Name | None
    first: Node | None
    last: Node | None
    term: Node


class CalculusNode(Struct, frozen=True, gc=False):
    """An operation on `body` as a function of one variable."""

    variable: str
    body: Node
    bounds: tuple[Node, ...] = ()


class Integral(CalculusNode, frozen=True):
    """A definite integral or, without bounds, an antiderivative, which has no unique value."""


class Derivative(CalculusNode, frozen=True):
    """The derivative of `body` of the given `order`."""

    order: int = 1


class Limit(CalculusNode, frozen=True):
    """The limit of `body` as `variable` approaches `bounds[0]`."""

    # −1 from the left, 1 from the right, 0 from both.
    side: int = 0


class EvaluationAtBounds(CalculusNode, frozen=True):
    """The difference `[F]_a^b`, or the substitution `F|_{x=a}`."""


class UnitNode(Struct, frozen=True, gc=False):
    """An amount with a unit, such as `5 kg`."""

    amount: Node
    unit: Unit
    # The unit is a word (`5 kilograms`, typical of word problems) instead of a symbol.
    is_spelled_out: bool = False


class AmbiguousNode(Struct, frozen=True, gc=False):
    """Notation such as a bare `log`: `alternative` under `interpretation`, otherwise `default`."""

    interpretation: str
    default: Node
    alternative: Node


type Node = (
    Literal
    | Constant
    | Name
    | Call
    | Indexed
    | Application
    | ElementOrProduct
    | Series
    | CalculusNode
    | UnitNode
    | AmbiguousNode
)
INFINITY = "∞"
CONSTANTS = {"π": math.pi, "e": math.e}
_CONSTANT_NAMES = frozenset((*CONSTANTS, INFINITY))


def make_call(function: Operator | str, *arguments: Node) -> Call:
    """Return the node that applies `function` to `arguments`."""
    return Call(function, arguments)


def is_call(node: Node | None, *functions: Operator | str) -> bool:
    """Return whether `node` is a call of one of `functions`."""
    return isinstance(node, Call) and node.function in functions


def get_symbol(node: Node | None) -> str:
    """Return the single symbol that `node` spells, such as `x`, `x_1` or `P(A)`, or else ""."""
    name = node.full_name if isinstance(node, (Indexed, Application)) else node
    return name.symbol if type(name) is Name else ""


def get_power_symbol(node: Node | None) -> str:
    """Return the name of a squared symbol such as `R^2`, which can have a value, or else ""."""
    if type(node) is not Call or node.function is not Operator.POWER:
        return ""
    base, exponent = node.arguments
    is_square = type(exponent) is Literal and exponent.numeral.value == 2
    return f"{name}^2" if is_square and (name := get_symbol(base)) else ""


def is_scientific_notation(node: Node) -> bool:
    """Return whether `node` is a number below ten times a power of ten."""
    match node:
        case Call(
            Operator.CROSS | Operator.MULTIPLY,
            (mantissa, Call(Operator.POWER, (Literal(_, "10"), exponent))),
        ):
            number, power = strip_negation(mantissa), strip_negation(exponent)
            return type(number) is type(power) is Literal and number.numeral.value < 10
    return False


def strip_negation(node: Node) -> Node:
    """Return `node` without a leading minus sign."""
    return node.arguments[0] if type(node) is Call and node.function is Operator.NEGATE else node


def get_children(node: Node) -> tuple[Node, ...]:
    """Return the direct children of `node` under the default interpretation."""
    match node:
        case Call(_, arguments):
            return arguments
        case Indexed(_, base, operands) | Application(_, base, operands):
            return base, *operands
        case Series(_, _, first, last, term):
            return *filter(None, (first, last)), term
        case CalculusNode(_, body, bounds):
            return *bounds, body
        case AmbiguousNode(_, child, _) | UnitNode(child) | ElementOrProduct(_, _, child):
            return (child,)
    return ()


def walk_tree(*roots: Node) -> list[Node]:
    """Return `roots` and their descendants in preorder, which is source order."""
    nodes, stack = [], [*roots[::-1]]
    while stack:
        nodes.append(node := stack.pop())
        # The commonest node types bypass `get_children`, for speed.
        if type(node) is Call:
            stack += node.arguments[::-1]
        elif type(node) is not Literal and type(node) is not Name:
            stack += get_children(node)[::-1]
    return nodes


def contains_call(tree: Node, *functions: Operator | str) -> bool:
    """Return whether `tree` has a call of one of `functions`, at any depth."""
    return any(type(node) is Call and node.function in functions for node in walk_tree(tree))


def contains_calculus(tree: Node) -> bool:
    """Return whether `tree` has a derivative, an integral, a limit or a series."""
    return any(isinstance(node, (CalculusNode, Series)) for node in walk_tree(tree))


def find_literals(*trees: Node) -> list[Literal]:
    """Return the printed numbers in `trees`, in source order."""
    return [node for node in walk_tree(*trees) if type(node) is Literal]


def get_variable_names(*trees: Node) -> set[str]:
    """Return the symbols of the `Name` nodes in `trees`, except π, e and ∞."""
    return {node.symbol for node in walk_tree(*trees) if type(node) is Name} - _CONSTANT_NAMES
