"""Split a formula into canonical fragments, so that MathJax validates each fragment only once.

In plain TeX, a group, a term of a sum and a matrix cell each parse independently of their context,
and all letters and digits are equivalent. If MathJax accepts `\\frac{x}{x}`, `x^0` and `x`, it
accepts `\\frac{a^2+b}{c}`. The converse does not hold, so if a fragment is rejected, the caller
validates the whole formula.
"""

import re
from functools import lru_cache
from string import ascii_letters

from deckproof.expr.syntax.spellings import GREEK_LETTERS

# Macros whose arguments are ordinary math. Others take lengths, colors or names, or span
# several terms, and a formula that uses one of those is not split.
_PRESERVED_MACROS = (
    "frac dfrac tfrac binom sqrt sum prod int lim left right log ln exp sin cos tan max min det hat"
    " bar overline tilde vec text mathrm mathbf mathbb mathcal boldsymbol operatorname boxed quad"
    " qquad lvert rvert lVert rVert lfloor rfloor lceil rceil langle rangle dbinom tbinom dots"
    " implies iff pmod bmod gcd sec csc cot arcsin arccos arctan sinh cosh tanh dot ddot widehat"
    " widetilde underline textbf textit textrm displaystyle"
)
_OPERAND_MACROS = [*GREEK_LETTERS, *"infty partial nabla angle triangle top circ % $".split()]
_OPERATOR_MACROS = (
    "cdot times div pm mp star cap cup approx equiv cong le leq ge geq ne neq in subset subseteq"
    " sim propto mid perp parallel to rightarrow Rightarrow Leftrightarrow ldots cdots"
)
# Placeholders, which sources cannot contain.
_GROUP, _FENCE, _TABLE, _ROW, _BEGIN, _END = map(chr, range(1, 7))
_CANONICAL_MACROS = (
    {f"\\{name}": f"\\{name} " for name in [*_PRESERVED_MACROS.split(), *",;!| "]}
    | {f"\\{name}": "x" for name in _OPERAND_MACROS}
    | {f"\\{name}": "+" for name in _OPERATOR_MACROS.split()}
    | {r"\{": r"\lbrace ", r"\}": r"\rbrace ", "\\\\": _ROW}
)
_MACRO = re.compile(r"(\\(?:[A-Za-z]+|.))", re.S)
_CANONICAL_DIGITS = str.maketrans("123456789", "0" * 9)
_CANONICAL_CHARACTERS = str.maketrans(ascii_letters + "0-=<>", "x" * 53 + "++++", " \n")
_UNSPLITTABLE = re.compile(r"(?<!\\)[$%]|\\\\[%$\[*]|\\sqrt *\[[^\]]*[\[\\{]")
# A run can be shortened, because no preserved macro takes more than two characters as arguments.
_LONG_RUN = re.compile(r"(?<=xxx)[x.]*x")
# Fragments of a longer formula could pass although it exceeds MathJax's expansion limit.
_MAX_LENGTH = 1000

# A formula whose only environment is one of these, which accept any number of columns.
_ENVIRONMENT = re.compile(
    r"(.*?)\\begin\{([pbv]?matrix|aligned|align\*?|cases)\}(?!\s*\[)(.*)\\end\{\2\}(.*)", re.S
)
_CELLS = re.compile(f"{_BEGIN}([^\\n]*){_END}")
_INNERMOST_GROUP = re.compile(r"\{([^{}]*)\}")
_DELIMITER = r"(?:[][().|]|\\(?:[lr]\w+|\|) )"
_FENCED = re.compile(rf"\\left ({_DELIMITER})((?:[^\n\\]|\\(?!left|right))*)\\right ({_DELIMITER})")
_TERM_BOUNDARY = re.compile(
    rf"(?<=[x){_GROUP}{_FENCE}{_TABLE}])(?:[+,/]|(?=[()\\{_FENCE}]))|(?<=[()])(?=x)"
)


def split_formula(tex: str) -> frozenset[str]:
    """Return fragments of `tex` such that, if MathJax accepts them all, it accepts `tex`."""
    return _find_fragments(tex.translate(_CANONICAL_DIGITS)) or frozenset((tex,))


@lru_cache(maxsize=8192)
def _find_fragments(tex: str) -> frozenset[str] | None:
    if len(tex) > _MAX_LENGTH or _UNSPLITTABLE.search(tex):
        return None
    environment = ""
    if "\\begin" in tex and (match := _ENVIRONMENT.fullmatch(tex)):
        environment, tex = match[2], f"{match[1]}{_BEGIN}{match[3]}{_END}{match[4]}"
    parts = _MACRO.split(tex)
    parts[::2] = [text.translate(_CANONICAL_CHARACTERS) for text in parts[::2]]
    try:
        parts[1::2] = [_CANONICAL_MACROS[macro] for macro in parts[1::2]]
    except KeyError:
        return None
    remainder, group_bodies = "".join(parts), []
    while len(parts := _INNERMOST_GROUP.split(remainder)) > 1:
        group_bodies += parts[1::2]
        remainder = _GROUP.join(parts[::2])
    remainder = _LONG_RUN.sub("", "\n".join([remainder, *group_bodies]))
    if environment and len(parts := _CELLS.split(remainder)) == 3:
        cells = parts[1].replace("&", "\n").replace(_ROW, "\n")
        remainder = f"{parts[0]}{_TABLE}{parts[2]}\n{cells}"
    if _ROW in remainder or _BEGIN in remainder:
        return None
    fences: list[str] = []
    while r"\left" in remainder and len(parts := _FENCED.split(remainder)) > 1:
        fences += map(r"\left{}\right{}".format, parts[1::4], parts[3::4], strict=False)
        remainder = "\n".join([_FENCE.join(parts[::4]), *parts[2::4]])
    remainder = _TERM_BOUNDARY.sub("\n", remainder)
    remainder = remainder.replace(_GROUP, "{x}").replace(_FENCE, r"\left(\right)")
    remainder = remainder.replace(_TABLE, rf"\begin{{{environment}}}x\end{{{environment}}}")
    return frozenset([*remainder.split("\n"), *fences])
