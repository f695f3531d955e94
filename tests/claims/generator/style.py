"""The typographic style of one generated card: TeX or plain text, and the spelling of symbols."""

import re
from dataclasses import dataclass

TEX_COMMANDS = {
    "×": r"\times ", "·": r"\cdot ", "÷": r"\div ", "≈": r"\approx ", "≤": r"\le ", "≥": r"\ge ",
    "≠": r"\ne ", "±": r"\pm ", "%": r"\%", "$": r"\$", "°": r"^\circ ", "²": "^2", "³": "^3",
    "~": r"\sim ", "π": r"\pi ", "μ": r"\mu ", "σ": r"\sigma ", "λ": r"\lambda ", "∞": r"\infty ",
    "∫": r"\int", "→": r"\to ", "∑": r"\sum",
}  # fmt: skip


@dataclass(frozen=True)
class Style:
    is_tex: bool
    delimiters: tuple
    times: str
    divide: str
    minus: str
    space: str
    thousands_separator: str
    uses_unicode: bool

    def format_math(self, text):
        """Return `text`, which uses Unicode symbols, as one span of mathematics."""
        if not self.is_tex:
            return text.replace("-", self.minus)
        opening, closing = self.delimiters
        return opening + text.translate(str.maketrans(TEX_COMMANDS)).strip() + closing

    def format_number(self, number):
        """Return the `Decimal` `number` with all its digits."""
        return f"{number:,f}".replace(",", self.thousands_separator)

    def format_word(self, word):
        """Return the unit or scale `word` as it is written after a number in mathematics."""
        if not self.is_tex or not word.startswith(" "):
            return word
        name, exponent = re.fullmatch(r" (.*?)([²³]?)", word).groups()
        return (rf"\,\mathrm{{{name}}}" if self.uses_unicode else rf"\text{{ {name}}}") + exponent


def draw_style(random):
    is_tex = random.random() < 0.5
    return Style(
        is_tex=is_tex,
        delimiters=random.choice([("$", "$"), ("$", "$"), (r"\(", r"\)"), ("$$", "$$")]),
        times=random.choice("×·" if is_tex else "×××·"),
        divide=random.choice(["frac", "frac", "dfrac", "/", "÷"] if is_tex else "//÷"),
        minus=random.choice("-−"),
        space=random.choice([" ", " ", ""]),
        thousands_separator=random.choice(["", "{,}", r"\,"] if is_tex else ["", ","]),
        uses_unicode=random.random() < 0.5,
    )
