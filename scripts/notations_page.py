"""Render docs/notations.md from the notation files."""

from collections.abc import Iterator
from pathlib import Path

from deckproof.claims.notations.loading import load_built_in_notation
from deckproof.claims.notations.schema import Symbol
from deckproof.claims.notations.selection import load_keywords


def _format_code(text: str) -> str:
    return f"`{text.replace('|', r'\|')}`"


def _describe_formulas(symbol: Symbol) -> Iterator[str]:
    for formula in symbol.formulas:
        tolerated = ", ".join(map(_format_code, formula.tolerated))
        yield " or ".join(map(_format_code, formula.forms)) + (
            f" (tolerates {tolerated})" if tolerated else ""
        )


def _render_notation(name: str) -> Iterator[str]:
    notation = load_built_in_notation(name)
    yield from ("", f"## {notation.title}: `{name}`", "")
    if keywords := load_keywords()[name]:
        yield from (f"Keywords: {', '.join(sorted(keywords))}.", "")
    included = [*map(load_built_in_notation, notation.includes)]
    for other in notation.includes:
        yield from (f"It includes `{other}`.", "")
    for equation in notation.equations:
        yield from (f"Defines {_format_code(equation)}.", "")
    for layout in (x for x in notation.tables if not any(x in other.tables for other in included)):
        equations = ", ".join(_format_code(f"{k} = {v}") for k, v in layout.equations.items())
        yield from (f"{layout.title}: {equations or 'its cells are givens'}.", "")
    yield from ("| Name | Meaning | Spellings | Formulas |", "|---|---|---|---|")
    for key, symbol in notation.symbols.items():
        if not any(other.symbols.get(key) is symbol for other in included):
            spellings = " ".join(map(_format_code, symbol.spellings.split()))
            formulas = "; ".join(_describe_formulas(symbol))
            yield f"| `{key}` | {symbol.meaning} | {spellings} | {formulas} |"


def render_notations_page() -> str:
    """Return the Markdown of `notations.md`."""
    lines = (line for name in load_keywords() for line in _render_notation(name))
    introduction = Path(__file__).with_name("notations_introduction.md").read_text("utf-8")
    return introduction + "\n".join(lines) + "\n"
