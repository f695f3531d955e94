"""Write the manual pages that are generated from tables in the code.

python -m scripts.reference
"""

from pathlib import Path

from deckproof.core.codes import load_explanations
from deckproof.expr.library import FORMULA_FUNCTIONS, FUNCTIONS_BY_TOPIC
from scripts.notations_page import render_notations_page

DOCS_DIRECTORY = Path(__file__).resolve().parent.parent / "docs"

OPERATORS_SECTION = r"""
## Operators

These are available in `given`, `checks`, `definitions`, `where`, `\val` and figures, but not in
card text.

| Formula | Gives |
|---|---|
| `x .* y`, `x \odot y` | The elementwise product. `x * y` is the dot or matrix product |
| `x ./ y`, `x .^ y` | The elementwise quotient and power. For vectors, so are `/` and `^` |
| `y[2]` | Element 2 of a vector, counted from 1. After a number, `a[b + c]` is a product |
| `y[2:3]`, `y[2:]`, `y[:3]` | A slice, including both ends |
| `A[:, 2]`, `A[1:2, 1:2]` | Part of a matrix |
| `x[y > 3]` | The elements where a condition is true |
| `a < b`, `0 < a <= 1`, `a = b`, `a != b` | A condition: 1 if true, otherwise 0 |
| `not`, `and`, `or` | Logic, from the highest precedence to the lowest |

Conditions apply to each element of a vector, so `sum(y > 3)` counts. A comparison is exact, with no
allowance for rounding. It is an error if too much precision is lost to decide it.
"""


def render_functions_page() -> str:
    """Return the Markdown of `functions.md`."""
    lines = [
        "# Functions",
        "",
        "For [claims](claims.md), `given`, `checks` and figures. `[x]` is optional; `x…` is one",
        "argument or several. A function of a number also takes a vector, element by element.",
        OPERATORS_SECTION.rstrip(),
    ]
    topics = {"Conditions and indices": tuple(FORMULA_FUNCTIONS.values()), **FUNCTIONS_BY_TOPIC}
    for topic, functions in topics.items():
        lines += ["", f"## {topic}", "", "| Function | Gives |", "|---|---|"]
        for function in functions:
            aliases = "".join(f", `{name}`" for name in function.names[1:])
            lines.append(f"| `{function.signature}`{aliases} | {function.help} |")
    return "\n".join(lines) + "\n"


def render_codes_page() -> str:
    """Return the Markdown of `codes.md`."""
    lines = ["# Codes", "", "`deckproof explain CODE` prints the same.", ""]
    lines += ["| Code | Meaning |", "|---|---|"]
    lines += (f"| `{code}` | {text} |" for code, text in load_explanations().items())
    return "\n".join(lines) + "\n"


PAGES = {
    "functions.md": render_functions_page,
    "codes.md": render_codes_page,
    "notations.md": render_notations_page,
}

if __name__ == "__main__":
    for name, render_page in PAGES.items():
        (DOCS_DIRECTORY / name).write_text(render_page(), "utf-8")
