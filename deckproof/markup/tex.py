"""Repair or reject TeX that MathJax accepts but Anki displays incorrectly."""

import re
from collections.abc import Iterator

from deckproof.core.diagnostics import InputError
from deckproof.core.source_map import Edit, SourceMappedText
from deckproof.markup import cloze
from deckproof.markup.macros import find_group_end
from deckproof.markup.tokenizer import RangedError

# A range of the TeX, its replacement if it can be repaired, and its error if it is not repaired.
type _Issue = tuple[int, int, str | None, InputError | None]

_TEXT_MACRO = r"\\(?:text(?:rm|it|bf|sf|tt|up|normal)?|[mhf]box)\s*\{"
_STATEFUL_MACROS = (
    "newcommand|renewcommand|newenvironment|renewenvironment|def|let|require|definecolor"
    "|DeclareMathOperator|DeclarePairedDelimiters?X?|Newextarrow|mathtoolsset|newtagform|usetagform"
)
# In the options of `\unicode` and `\bbox`, anything but a color, length or border is raw CSS.
_HTML_MACROS = (
    r"href|style|class|cssId|mmlToken|unicode(?=\s*(?:\[[^\]]*\]\s*)?\[[^\]]*[;:(])"
    r"|bbox(?=\s*\[[^\]]*(?:(?<!border)(?<!border ):|;(?!\s*[\],])|url))"
)
_ISSUE = re.compile(
    rf"(?P<text>{_TEXT_MACRO})|\\(?P<state>{_STATEFUL_MACROS})(?![A-Za-z])"
    rf"|\\(?P<label>label|ref|eqref)(?![A-Za-z])|\\(?P<html>{_HTML_MACROS})(?![A-Za-z])"
    r"|\\.|(?P<comment>(?<=\s)(?<!\d )%[^\n]*(?=\n))|(?P<percent>%)"
    rf"|(?P<open>{cloze.OPEN})|(?P<close>{cloze.CLOSE}{{2}})",
    re.S,
)
# A fast test that most formulas fail.
_POSSIBLE_ISSUE = re.compile(
    rf"%(?<!\\%)|\\\\%|{cloze.OPEN}|{_TEXT_MACRO}[^}}]*[\\{{]"
    rf"|\\(?:{_STATEFUL_MACROS}|label|ref|eqref|{_HTML_MACROS})(?![A-Za-z])"
)
_MACRO_IN_TEXT = re.compile(r"\$[^$]*\$|\\\(.*?\\\)|\\([%&#_ ,;:!])|(\\[A-Za-z]+)|\\.", re.S)


def fix_formula(formula: SourceMappedText, *, repair: bool = True) -> tuple[str, list[RangedError]]:
    """Return the TeX of `formula` for Anki, and its errors with their ranges in the field.

    Without `repair`, as for a finished package, a required repair is reported as an error.
    """
    if not _POSSIBLE_ISSUE.search(formula.text):
        return formula.text, []
    edits: list[Edit] = []
    errors: list[RangedError] = []
    for start, end, replacement, error in _find_issues(formula.text):
        if repair and replacement is not None:
            edits.append((start, end, replacement))
        elif error:
            errors.append((*formula.get_source_range(start, end), error))
    return formula.apply_edits(edits).text, errors


def _find_issues(tex: str) -> Iterator[_Issue]:
    end = 0
    while match := _ISSUE.search(tex, end):
        start, end = match.span()
        match match.lastgroup:
            case "text":
                end = find_group_end(tex, end - 1) or end
                yield from _find_issues_in_text(tex, match.end(), end)
            case "percent" | "comment":
                message = "Anki hides this % and the rest of its line"
                error = InputError("bare-percent", message, r"write \%")
                replacement = r"\%" if match["percent"] else ""
                yield start, end, replacement, error if match[0] == "%" else None
            # Anki's `[...]` is not a group: `\sqrt{{c1::x}}` would become `\sqrtx`.
            case "open":
                yield start, start, "{ ", None
            case "close":
                yield end, end, " }", None
            case "state":
                message = f"{match[0]} would also apply to the cards studied after this one"
                hint = "define macros under `macros` in deck.yaml"
                yield start, end, None, InputError("tex-state", message, hint)
            case "label":
                message = f"{match[0]} fails in Anki when the card is rendered a second time"
                yield start, end, None, InputError("tex-state", message, r"number it with \tag{1}")
            case "html":
                message = f"{match[0]} inserts unsanitized HTML into the card"
                hint = r"use a Markdown link, or \color and \bbox for styling"
                yield start, end, None, InputError("tex-html", message, hint)


def _find_issues_in_text(tex: str, start: int, end: int) -> Iterator[_Issue]:
    r"""Yield the macros in `tex[start:end]`, a `\text` body, where Anki prints them literally."""
    for match in _MACRO_IN_TEXT.finditer(tex, start, end):
        if match[1] or match[2]:
            replacement = match[1] and (match[1] if match[1] in "%&#_" else " ")
            message = f"Anki shows {match[0]} literally inside \\text"
            hint = (
                "remove the backslash" if match[1] else f"close the \\text{{…}} before {match[0]}"
            )
            yield *match.span(), replacement, InputError("tex-in-text", message, hint)
