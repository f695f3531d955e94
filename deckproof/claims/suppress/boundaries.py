"""Whether a link is a complete equation, parsed in one way from boundary to boundary."""

import re
from contextlib import suppress

from deckproof.claims.extract import words
from deckproof.claims.suppress.link import Link
from deckproof.expr.errors import EvaluationError
from deckproof.expr.evaluate import evaluate_tree
from deckproof.expr.formula import parse_formula
from deckproof.expr.numbers import Number, from_ratio, is_exact_integer
from deckproof.expr.scope import Scope
from deckproof.expr.syntax.tree import Call, Literal
from deckproof.expr.values import Value, as_number

_AMBIGUOUS_PROSE = re.compile(
    r"""\^ (?: 1/\d | -?[\d.]+\( | -\d*\.\d+[*×] )     # the extent of an exponent
      | [)\]] [ ]? \d                                  # a factor, or an exponent that is not raised
      | (?<![\d.,]) \d{1,3}/\d\d? [ ]? %               # 5/9%, of the fraction or of 9
      | \d--\d                                         # a dash
      | ^\{ [^{}]* ,                                   # a set
      | :.*/ | /.*:                                    # a colon that may be punctuation
    """,
    re.X,
)
# Digits that go on beyond a side: `93, 000 × 2` or `= 6,4`.
_NUMBER_BEFORE = re.compile(r"\d, ?$")
_NUMBER_AFTER = re.compile(r",\d|, \d{3}(?!\d)")
_DIGIT_GROUP = re.compile(r"\d{3}(?!\d)")
_LAYOUT = r"(?:[\s\x02\x03&]|\\\\|\\q?quad|\\(?:begin|end)\{[\w*]+\})*"
# An operator or an ellipsis that the side's first operand should follow.
_DANGLING_OPERATOR = re.compile(
    rf"""(?: [\w)\]}}%.…\x03] (?: [ ]?[×/÷^] | \s*\+ ) | [\d)%\x03][ ][-–−x*] | \\times | \\cdot
           | \.\.\. | … | =[ ]?[-–−](?=\s*\n) | \\[lc]?dots | \d[ ]?&\s ) {_LAYOUT} $""",
    re.X,
)
# A fraction in brackets that no arithmetic needs, such as a Legendre symbol.
_BRACKETED_FRACTION = re.compile(r"\(\\[dt]?frac\{\d+\}\{\d+\}(?:\\right)?\)")
# Commas that separate both arguments and thousands: `max(103,000,114,611)`.
_GROUPED_ARGUMENTS = re.compile(r"(?:min|max)\W{1,8}[^()]*\d,\d{3}(?:\.\d+)?,\d", re.I)
_WRAPPED_EQUALS = re.compile(r"\x03?\s*\n\W+")
_ADJACENT_OPERAND = re.compile(r"=.*(?:[\d%]\x03? +|\))$")
# An equals sign followed only by words: `Reserves = columns 13 + 15`.
_WORDS_AFTER_EQUALS = re.compile(r"= ?\**(?:[^\W\d][\w'&/-]* +){1,5}$")
_ENDS_WITH_OPERAND = re.compile(rf"[\d)%}}]{_LAYOUT}$")


def has_ambiguous_syntax(link: Link) -> bool:
    """Return whether `link` has a ratio, a list, a power or a percentage of unclear extent."""
    if any(side.is_ambiguous for side in link.sides):
        return True
    if _BRACKETED_FRACTION.fullmatch(link.excerpts[0]) or _GROUPED_ARGUMENTS.search(link.text):
        return True
    # One `1,5` may be two numbers. Several in a link are decimal commas.
    list_count = sum(n.numeral.may_be_list for n in link.left.literals + link.right.literals)
    if list_count == 1 and not link.card.conventions.has_decimal_comma:
        return True
    return link.sides[0].in_prose and bool(_AMBIGUOUS_PROSE.search(link.text))


def has_split_number(link: Link) -> bool:
    """Return whether a comma at either end of `link` may be inside a number."""
    if _NUMBER_BEFORE.search(link.text_before) and _DIGIT_GROUP.match(link.text):
        return True
    last = link.right.literals[-1:]
    is_short_integer = bool(last) and last[0].text.isdigit() and len(last[0].text) <= 3
    return is_short_integer and bool(_NUMBER_AFTER.match(link.field.text, link.end))


def starts_earlier(link: Link) -> bool:
    """Return whether the left side is only the end of a calculation."""
    if not link.is_first or not link.numbers:
        return False
    before = link.text_before
    if _is_in_open_bracket(link) or _DANGLING_OPERATOR.search(before):
        return True
    if before.endswith(")") and link.text.startswith("("):
        return True
    in_prose = link.sides[0].in_prose
    if in_prose and _ADJACENT_OPERAND.search(before):
        return True
    if in_prose and before.endswith("- ") and link.is_plausible_with(-link.numbers[0]):
        return True  # The list marker is a minus sign.
    if link.text[0] in "+−–-" and _ENDS_WITH_OPERAND.search(before):
        if link.text[0] == "+" or (in_prose and link.text[1] == " "):
            return True
        above = link.above.values[-1] if link.above else None
        if above and above.number is not None:
            return link.is_plausible_with(above.number + link.numbers[0])
    return in_prose and _starts_in_words(link, before)


def _is_in_open_bracket(link: Link) -> bool:
    """Return whether `link` follows a bracket that its line does not close."""
    line_start, line_end = link.field.get_line_range(link.start, link.end)
    line = link.field.text[line_start:line_end]
    return link.text_before.rstrip().endswith(("(", "[")) and line.count("(") > line.count(")")


def _starts_in_words(link: Link, before: str) -> bool:
    if words.PROSE_OPERATOR_PREFIX.search(before) or _WORDS_AFTER_EQUALS.search(before):
        return True
    if not (match := words.PREFIX_OPERATION.search(before)) or not link.left.literals:
        return False
    # "half of 10 + 2" halves the sum or its first term.
    formula, first = parse_formula(words.PREFIX_OPERATIONS[match[1].lower()]), link.left.literals[0]

    def apply_formula(value: Value) -> Number:
        return as_number(evaluate_tree(formula, Scope(), variables={"x": value}).value)

    with suppress(EvaluationError):
        if link.is_plausible_with(apply_formula(link.left.value)):
            return True
    with suppress(EvaluationError):
        left = link.left.override({first.start: apply_formula(from_ratio(first.numeral.ratio))})
        return link.compare_left(left).is_plausible()
    return False


def continues_other_chain(link: Link) -> bool:
    """Return whether `link` goes on below a line whose last chain may be only an aside."""
    text, (first, second) = link.field.text, link.sides
    line_start, _ = link.field.get_line_range(first.start, first.end)
    earlier = text[line_start : link.chain.start]
    is_aside = "=" in earlier or words.ASIDE.match(earlier)
    return bool(is_aside and _WRAPPED_EQUALS.fullmatch(text, first.end, second.start))


def continues_in_words(link: Link) -> bool:
    """Return whether words complete the result: `3 per 1,000`, `2,000 loss`, `3 remainder 2`."""
    if not (link.is_last and link.numbers):
        return False
    text, end, (computed, stated) = link.field.text, link.end, link.numbers
    ratio = words.RATIO.match(text, end)
    if ratio and link.is_plausible_with(computed * int(ratio[1].replace(",", ""))):
        return True
    if words.NEGATIVE_AMOUNT_SUFFIX.match(text, end) and link.is_plausible_with(-computed):
        return True
    if words.POWER_SUFFIX.match(text, end) and computed in (stated**2, stated**3):
        return True
    if _continues_with_operator_word(link, computed):
        return True
    if not (is_exact_integer(stated) and words.REMAINDER_SUFFIX.match(text, end)):
        return False
    conversions = link.compare_left(link.left).find_conversions(link.left)
    values = (computed, *(as_number(conversion.apply(computed)) for conversion in conversions))
    return any(stated < value < stated + 1 for value in values)


def _continues_with_operator_word(link: Link, computed: Number) -> bool:
    """Return whether `link`, whose left side is `computed`, is like `7 * 30 = 210 divided by 6`."""
    match link.right.tree:
        case Call(_, (Literal(numeral), *_)) if from_ratio(numeral.ratio) == computed:
            result = link.field.text[link.sides[1].start : link.end]
            return any(f" {word} " in result for word in words.OPERATORS if len(word) > 1)
    return False
