"""The TeX and plain-text spellings of operators, relations and letters."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from deckproof.expr.syntax.tokens import Relation, TokenKind
from deckproof.expr.syntax.tree import Operator


def _index_by_spelling[T](table: Mapping[T, str]) -> dict[str, T]:
    """Invert `table`, whose values are space-separated spellings."""
    return {spelling: key for key, spellings in table.items() for spelling in spellings.split()}


RELATIONS = _index_by_spelling(
    {
        Relation.EQUAL: r"= == := ＝ \coloneqq",
        Relation.APPROXIMATELY_EQUAL: r"≈ ≃ ≅ ≐ ≒ ~= =~ \approx \simeq \doteq \cong"
        r" \approxeq \thickapprox",
        Relation.LESS: r"< \lt \ll",
        Relation.GREATER: r"> \gt \gg",
        Relation.LESS_EQUAL: r"≤ <= ⩽ \le \leq \leqslant",
        Relation.GREATER_EQUAL: r"≥ >= ⩾ \ge \geq \geqslant",
        Relation.NOT_EQUAL: r"≠ != \ne \neq",
    }
)


def build_relation_pattern(relations: Iterable[Relation] = Relation) -> str:
    """Return a regular expression for the one-character and TeX spellings of `relations`."""
    selected = set(relations)
    spellings = [spelling for spelling, relation in RELATIONS.items() if relation in selected]
    # `re` skips ahead to the first character of an alternative only if none is a class.
    characters = "|".join(spelling for spelling in spellings if len(spelling) == 1)
    macros = "|".join(spelling[1:] for spelling in spellings if spelling[0] == "\\")
    return rf"(?:{characters}|\\(?:{macros})(?![A-Za-z]))"


TOKEN_KINDS = _index_by_spelling(
    {
        TokenKind.PLUS: "+",
        TokenKind.MINUS: "- − – ‒",
        TokenKind.PLUS_MINUS: r"± \pm +/- +/−",
        TokenKind.STAR: r"* · ⋅ ∙ ∗ \cdot \ast",
        TokenKind.CROSS: r"× ✕ \times",
        TokenKind.SLASH: "/ ⁄ ∕",
        TokenKind.DIVIDE: r"÷ \div",
        TokenKind.CARET: "^",
        TokenKind.DOUBLE_STAR: "**",
        TokenKind.UNDERSCORE: "_",
        TokenKind.BANG: "!",
        TokenKind.PERCENT: r"% \%",
        TokenKind.DEGREE: r"° º \degree",
        TokenKind.PRIME: "' ′",
        TokenKind.COMMA: ",",
        TokenKind.COLON: ":",
        TokenKind.AMPERSAND: "&",
        TokenKind.BAR: r"| \vert",
        TokenKind.DOUBLE_BAR: r"‖ \| \Vert",
        TokenKind.OPEN: r"( [ \{ \lbrack \lvert \lVert \lfloor ⌊ \lceil ⌈ \langle ⟨",
        TokenKind.CLOSE: r") ] \} \rbrack \rvert \rVert \rfloor ⌋ \rceil ⌉ \rangle ⟩",
        TokenKind.OPEN_BRACE: "{",
        TokenKind.CLOSE_BRACE: "}",
        TokenKind.FRAC: r"\frac \dfrac \tfrac \cfrac",
        TokenKind.FRACTION: "½ ⅓ ⅔ ¼ ¾ ⅕ ⅖ ⅗ ⅘ ⅙ ⅚ ⅛ ⅜ ⅝ ⅞",
        TokenKind.BINOM: r"\binom \dbinom \tbinom",
        TokenKind.OVER: r"\over \choose",
        TokenKind.ROOT: r"\sqrt √",
        TokenKind.SERIES: r"\sum ∑ \prod ∏",
        TokenKind.INTEGRAL: r"\int ∫",
        TokenKind.LIMIT: r"\lim",
        # A cancelled number may or may not still count.
        TokenKind.AMBIGUOUS: r"\cancel \bcancel \xcancel",
        TokenKind.NAME: r"\infty ∞ \Pr",
        TokenKind.UNDERBRACE: r"\underbrace \overbrace",
        TokenKind.ACCENT: r"\hat \widehat \bar \overline \tilde \widetilde \vec \dot \ddot",
        TokenKind.TRANSPOSE: r"\top \intercal ⊤ ᵀ",
        TokenKind.DOTS: r"... … ⋯ \dots \ldots \cdots",
        TokenKind.CURRENCY: r"$ \$ £ € ¥ ₹ \textdollar",
        TokenKind.STOP: r"; . ? — \quad \qquad \Rightarrow \implies \Longrightarrow \Leftrightarrow"
        r" \iff \Longleftrightarrow \rightarrow \longrightarrow \to \mapsto \therefore \because"
        r" \hline \pmod \checkmark \land \lor ⇒ → ← ⟹ ∴ ✓ ✔ => -> “ ” \" • 。 ，",
    }
) | {'"': TokenKind.STOP, "\n": TokenKind.STOP}
# These are operators in a formula, but not in card text.
FORMULA_TOKEN_KINDS = _index_by_spelling(
    {
        TokenKind.AND: r"and ∧ \land \wedge",
        TokenKind.OR: r"or ∨ \lor \vee",
        TokenKind.NOT: r"not ¬ \lnot \neg",
        TokenKind.DOT_STAR: r".* ⊙ \odot",
        TokenKind.DOT_SLASH: r"./ ⊘ \oslash",
        TokenKind.DOT_CARET: ".^",
    }
)

# Spacing and font commands, which do not affect a value.
IGNORED_COMMANDS = frozenset(
    r"\, \; \: \! ~ \left \right \big \Big \bigg \Bigg \bigl \bigr \Bigl \Bigr \biggl \biggr \Biggl"
    r" \Biggr \displaystyle \textstyle \limits \nolimits \boxed \fbox \mathbf \boldsymbol \mathit"
    r" \mathsf \bf \rm \underline \nonumber \notag \small \thinspace \enspace"
    r" \bold".split()
) | {"\\ "}

# The function that each of these opening brackets applies to its contents.
BRACKET_FUNCTIONS = _index_by_spelling(
    {
        Operator.BARS: r"| \vert \lvert",
        "norm": r"‖ \| \Vert \lVert",
        "floor": r"\lfloor ⌊",
        "ceil": r"\lceil ⌈",
    }
)

GREEK_LETTERS = dict(
    zip(
        "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu"
        " xi pi rho sigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma"
        " Phi Psi Omega ell".split(),
        "αβγδεεζηθθικλμνξπρστυφφχψωΓΔΘΛΞΠΣΦΨΩℓ",
        strict=True,
    )
)
# Before a bracket, these names are usually functions instead of factors.
FUNCTION_LETTERS = frozenset("f F E Var Cov".split())
SI_UNIT_PATTERN = re.compile(r"([numµckMG]?)(?:[msglLMNJWVAKΩ]|Hz|Pa|mol|Wh|eV|cal)(?![A-Za-z])")

_DECORATION = re.compile(
    r"\\(?:text\w*|math\w+|boldsymbol|operatorname|left|right|[,;:! ])|[{}\s\x02\x03~]"
)
_WORD = re.compile(r"\\?([A-Za-z]{2,})")
_SUBSCRIPTS = str.maketrans({digit: f"_{value}" for value, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")})


@lru_cache(maxsize=16384)
@lru_cache(maxsize=4096)
def normalize_symbol(text: str) -> str:
    """Return the canonical spelling of `text`: `\\lambda_{1}` and `λ₁` both give `λ_1`."""
    text = text.replace("ϕ", "φ").replace("\\infty", "∞").replace("ȳ", "\\bary")
    text = _WORD.sub(lambda match: GREEK_LETTERS.get(match[1], match[0]), text)
    if "\u0304" in text:
        text = re.sub("(.)\u0304", r"\\bar\1", text)
    text = _DECORATION.sub("", text).replace("\\overline", "\\bar")
    return text if text.isascii() else text.translate(_SUBSCRIPTS)
