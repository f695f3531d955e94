"""Formatting of labels and numbers for figures and their alt text."""

import re
import textwrap
from collections.abc import Sequence

from deckproof.expr.values import Array
from deckproof.markup.plain_text import tex_to_plain_text

_MAX_LABEL_LENGTH, _KEPT_SUFFIX_LENGTH = 60, 3
_TEX_SPACE = re.compile(r"[\s~]|\\(?:[,;:\\]|q?quad)")
_FORMULA = re.compile(r"\$(\S[^$]*?)\$(?!\d)")


def format_label(text: str) -> str:
    r"""Return `text` as one truncated line of plain Unicode: `$\lambda_1$` becomes `λ₁`."""
    text = " ".join(_FORMULA.sub(_convert_formula, text).split())
    return text if len(text) <= _MAX_LABEL_LENGTH else text[: _MAX_LABEL_LENGTH - 1] + "…"


def wrap_labels(texts: Sequence[str], width: int, max_line_count: int = 1) -> list[str]:
    """Return each of `texts` in at most `max_line_count` lines of at most `width` characters."""
    labels = [_wrap_label(text, width, max_line_count, 0) for text in texts]
    if len(set(labels)) == len(set(texts)):
        return labels
    # Only their ends tell these texts apart.
    return [_wrap_label(text, width, max_line_count, _KEPT_SUFFIX_LENGTH) for text in texts]


def _wrap_label(text: str, width: int, max_line_count: int, suffix_length: int) -> str:
    lines = textwrap.wrap(text, width) if max_line_count > 1 else [text]
    rest = " ".join(lines[max_line_count - 1 :])
    if len(rest) > width:
        prefix, suffix = rest[: width - 1 - suffix_length], rest[len(rest) - suffix_length :]
        rest = f"{prefix.rstrip()}…{suffix.lstrip()}"
    return "\n".join([*lines[: max_line_count - 1], rest]).strip()


def _convert_formula(formula: re.Match[str]) -> str:
    text = tex_to_plain_text(formula[1])
    # A label is part of its figure's hash, so spacing out `k=3` would update released notes.
    return text if _TEX_SPACE.search(formula[1]) else text.replace(" ", "")


def format_number(value: float) -> str:
    """Return `value` to three significant digits, or as an integer from 1000 up to 1e12."""
    return f"{value:.0f}" if 999.5 <= abs(value) < 1e12 else f"{value:.3g}"


def format_numbers(values: Array) -> str:
    """Return the first eight `values`, separated by commas, with an ellipsis for any others."""
    return ", ".join(map(format_number, values[:8])) + (", …" if len(values) > 8 else "")
