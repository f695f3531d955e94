"""The mutable parts of a claim.

A slot has `render(style)`, and `mutate(random)`, which changes one thing and returns its name.
"""

import string
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction


def change_digit(random, text):
    """Return the numeral `text` with one digit replaced, and without a new leading zero."""
    index = random.choice([index for index, character in enumerate(text) if character.isdigit()])
    is_leading = not text[:index].strip("-") and text[index + 1 : index + 2].isdigit()
    digit = random.choice(string.digits[is_leading:].replace(text[index], ""))
    return text[:index] + digit + text[index + 1 :]


class Numeral:
    """A printed decimal number."""

    def __init__(self, number, is_signed=True):
        self.number, self.is_signed = Decimal(number), is_signed

    @property
    def value(self):
        return Fraction(self.number)

    def render(self, style):
        return style.format_number(self.number)

    def mutate(self, random):
        if self.is_signed and random.random() < 0.2:
            self.number = -self.number
            return "sign"
        self.number = Decimal(change_digit(random, f"{self.number:f}"))
        return "digit"

    def matches(self, exact):
        """Return whether this numeral states `exact`, or None if that depends on a convention."""
        error = abs(Fraction(exact) - self.value)
        exponent = self.number.as_tuple().exponent
        if error <= abs(self.value) / 10**12:
            return True
        if exponent == 0:  # The trailing zeros of an integer may or may not be significant.
            exponent = self.number.normalize().as_tuple().exponent
        radius = Fraction(10) ** exponent / 2
        if error > radius * Fraction(1001, 1000):
            return False
        return True if exponent < 0 and error < radius * Fraction(999, 1000) else None


def draw_numeral(random, low, high, decimal_count=0):
    """Return a positive operand between `low` and `high` with `decimal_count` decimals."""
    scale = 10**decimal_count
    digits = random.randint(round(low * scale), round(high * scale))
    return Numeral(Decimal(digits).scaleb(-decimal_count), is_signed=False)


def round_result(random, exact):
    """Return the numeral of `exact`: all its digits if they are few, or else correctly rounded."""
    exact = Fraction(exact)
    number = Decimal(exact.numerator) / exact.denominator
    shortest = Decimal(f"{number:.13g}").normalize()
    if len(shortest.as_tuple().digits) <= 5 or exact.denominator == 1:
        return Numeral(f"{shortest:f}")
    exponent = min(-1, number.adjusted() - random.randint(2, 4))
    return Numeral(number.quantize(Decimal(1).scaleb(exponent), ROUND_HALF_UP))


class Choice:
    """One of the keys of `values`, such as a unit, with the value that it denotes."""

    def __init__(self, random, category, values, key=None):
        self.category, self.values = category, values
        self.key = random.choice(list(values)) if key is None else key

    @property
    def value(self):
        return self.values[self.key]

    def render(self, style):
        return style.format_word(self.key)

    def mutate(self, random):
        self.key = random.choice([key for key in self.values if key != self.key])
        return self.category


class Markup:
    """Constant text that is spelled differently in TeX and in plain text."""

    def __init__(self, tex, plain):
        self.tex, self.plain = tex, plain

    def render(self, style):
        return self.tex if style.is_tex else self.plain


BACKSLASH = Markup("\\", "")
