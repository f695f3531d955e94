r"""Convert a field to one line of plain text, in which `\frac{\pi}{2}` is π/2."""

import re
import sys
from collections.abc import Mapping
from contextlib import suppress

from deckproof.core import limits
from deckproof.core.diagnostics import InputError
from deckproof.core.source_map import SourceMappedText
from deckproof.expr.syntax.spellings import GREEK_LETTERS, RELATIONS
from deckproof.markup import tags
from deckproof.markup.macros import expand_macros, find_group_end
from deckproof.markup.tokenizer import tokenize_field

_TEX_TOKEN = re.compile(r"\\(?:begin|end)\{[^{}]*\}|\\[A-Za-z]+|\\.|\s+|.", re.S)
_EMPHASIS = re.compile(r"\*\*|(?<![\w*])[*_]+(?=[^\s*_])|(?<=[^\s*_])[*_]+(?![\w*])|^#+ |^> ", re.M)
# An operand that needs no parentheses.
_ATOM = re.compile(
    r"√?(?:[\d.,]+|[^\W\d]+[\u0300-\u036f]?)[⁰-₎²³¹]*!?|\([^()]*\)|[\U000f0000-\U0010ffff]"
)
_VAL = re.compile(r"\\val *(?:\[([^\]\n]*)\] *)?(?=\{)")
# The start of Unicode's private use planes.
_FIRST_PLACEHOLDER = 0xF0000
_MATH_SYMBOLS = dict(
    pair.split(":")
    for pair in (
        "times:× cdot:· div:÷ pm:± mp:∓ infty:∞ sum:∑ prod:∏ int:∫ partial:∂ nabla:∇ to:→ sim:~"
        " rightarrow:→ Rightarrow:⇒ implies:⇒ iff:⇔ in:∈ notin:∉ subset:⊂ subseteq:⊆ cup:∪ cap:∩"
        " equiv:≡ propto:∝ perp:⊥ top:ᵀ circ:° degree:° dots:… ldots:… cdots:… mid:| vert:|"
        " lvert:| rvert:| lVert:‖ rVert:‖ |:‖ langle:⟨ rangle:⟩ lfloor:⌊ rfloor:⌋ lceil:⌈ rceil:⌉"
        " forall:∀ exists:∃ emptyset:∅ prime:′"
    ).split()
)
_ACCENTS = {"bar": "\u0304", "overline": "\u0304", "hat": "\u0302", "widehat": "\u0302"}
_ACCENTS |= {"tilde": "\u0303", "dot": "\u0307", "ddot": "\u0308", "vec": "\u20d7"}
_SEPARATORS = dict.fromkeys((",", ";", ":", " ", "quad", "qquad"), " ") | {"\\": "; "}
_FORMATTING_MACRO = re.compile(
    r"left|right|[bB]igg?[lr]?|!|(?:display|text)style|limits|boxed|boldsymbol|operatorname|mbox"
    r"|text[a-z]*|math[a-z]+|underline"
)
_SCRIPTS = {
    "^": dict(zip("0123456789+-n°ᵀT′", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ°ᵀᵀ′", strict=True)),
    "_": dict(zip("0123456789+-", "₀₁₂₃₄₅₆₇₈₉₊₋", strict=True)),
}
_TAG_TEXT = {"sup": "^", "sub": "_", "br": " "}
TEX_SYMBOLS = _MATH_SYMBOLS | GREEK_LETTERS


def to_plain_text(text: str, macros: Mapping[str, str] = frozendict()) -> str:
    """Return the Markdown `text` as one line of plain text, with `macros` expanded."""
    text, values = (text, {}) if "val" in macros else _extract_values(text)
    parts = []
    for token in tokenize_field(text)[0]:
        if token.kind in ("math", "display"):
            parts.append(_format_formula(token.text, macros))
        elif token.kind == "prose":
            parts.append(_EMPHASIS.sub("", token.text))
        elif token.kind == "tag":
            is_block = token.detail.lstrip("/") in tags.BLOCK_TAGS
            parts.append(" " if is_block else _TAG_TEXT.get(token.detail, ""))
        elif token.kind in ("image", "sound"):
            parts.append(f"[{token.kind}: {token.text[:200]}]")
        else:
            # In code, a `\val` is shown as its source.
            parts.append(token.text.translate(values))
    labels = {code_point: _format_value(value, macros) for code_point, value in values.items()}
    return " ".join("".join(parts).translate(labels).split())


def tex_to_plain_text(tex: str) -> str:
    """Return `tex` as one line of Unicode text."""
    return " ".join(_TexFormatter(tex).read_group().split())


def truncate_text(text: str, width: int = 60) -> str:
    """Return `text` on one line of at most `width` characters, ending in … if truncated."""
    line = " ".join(text[: 4 * width].split())
    return line if len(line) <= width else line[: width - 1] + "…"


def _extract_values(text: str) -> tuple[str, dict[int, str]]:
    r"""Replace each `\val` in `text` with one placeholder, which a formula treats as a symbol.

    Return the new text, and the source of each `\val` by its placeholder's code point.
    """
    parts: list[str] = []
    values: dict[int, str] = {}
    position = 0
    while match := _VAL.search(text, position):
        end, code_point = find_group_end(text, match.end()), _FIRST_PLACEHOLDER + len(values)
        if end is None or code_point > sys.maxunicode:
            break
        values[code_point] = text[match.start() : end]
        parts += text[position : match.start()], chr(code_point)
        position = end
    return "".join(parts) + text[position:], values


def _format_value(value: str, macros: Mapping[str, str]) -> str:
    r"""Format `\val[3]{a/b}` as ⟨a/b⟩, and `\val[yes|no]{x > 1}` as ⟨yes|no: x > 1⟩."""
    _, option, expression = _VAL.split(value, maxsplit=1)
    choices = f"{option}: " if option and "|" in option else ""
    return f"⟨{choices}{_format_formula(expression, macros)}⟩"


def _format_formula(tex: str, macros: Mapping[str, str]) -> str:
    with suppress(InputError):  # The build reports the error; here the macro stays unexpanded.
        tex = expand_macros(SourceMappedText(tex), macros).text
    return tex_to_plain_text(tex)


def _add_parentheses(text: str) -> str:
    text = text.strip()
    return text if _ATOM.fullmatch(text) else f"({text})"


class _TexFormatter:
    """A recursive descent over TeX tokens. Each `read_*` method returns plain text."""

    def __init__(self, tex: str) -> None:
        # A stack, with the next token last.
        self.tokens: list[str] = _TEX_TOKEN.findall(tex)[::-1]
        self.depth = 0

    def read_group(self, closer: str = "}") -> str:
        parts: list[str] = []
        while self.tokens and self.tokens[-1] != closer:
            is_fraction = self.tokens[-1].endswith("frac")
            text = self.read_item()
            # Without parentheses, `2\frac12` would become 21/2.
            follows_operand = parts and parts[-1][-1:].isalnum()
            is_adjacent = follows_operand or (self.tokens and self.tokens[-1][0].isalnum())
            parts.append(f"({text})" if is_fraction and is_adjacent else text)
        del self.tokens[-1:]
        return "".join(parts)

    def read_argument(self) -> str:
        while self.tokens and self.tokens[-1].isspace():
            self.tokens.pop()
        return self.read_item() if self.tokens else ""

    def read_item(self) -> str:
        token = self.tokens.pop()
        if self.depth > limits.MAX_NESTING_DEPTH:
            return token
        self.depth += 1
        if token == "{":
            text = self.read_group()
        elif token in _SCRIPTS:
            text = self.read_script(token)
        elif token in RELATIONS:
            text = f" {RELATIONS[token]} "
        elif token[0] == "\\":
            text = self.read_macro(token[1:])
        else:
            text = " " if token in "&~" else token
        self.depth -= 1
        return text

    def read_script(self, operator: str) -> str:
        text, script_forms = self.read_argument().strip(), _SCRIPTS[operator]
        if all(character in script_forms for character in text):
            return "".join(script_forms[character] for character in text)
        return operator + _add_parentheses(text)

    def read_macro(self, name: str) -> str:
        if name.endswith("frac"):
            return "/".join(_add_parentheses(self.read_argument()) for _ in range(2))
        if name.endswith("binom"):
            return f"C({self.read_argument()}, {self.read_argument()})"
        if name == "sqrt":
            degree = ""
            if self.tokens[-1:] == ["["]:
                self.tokens.pop()
                degree = self.read_group("]").translate(str.maketrans(_SCRIPTS["^"]))
            return f"{degree}√{_add_parentheses(self.read_argument())}"
        if name in _ACCENTS:
            return self.read_argument() + _ACCENTS[name]
        if name.startswith(("begin{", "end{")):
            bracket = "[" if name.startswith("begin") else "]"
            return bracket if "matrix" in name or "cases" in name else " "
        if name.endswith("color"):
            self.read_argument()
            return ""
        if _FORMATTING_MACRO.fullmatch(name):
            return ""
        symbol = _SEPARATORS.get(name) or TEX_SYMBOLS.get(name)
        return symbol or (f" {name} " if name.isalpha() else name)
