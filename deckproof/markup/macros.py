"""Expand a deck's TeX macros at build time, because definitions in Anki leak between cards."""

import re
from collections.abc import Iterator, Mapping

from deckproof.core import limits
from deckproof.core.diagnostics import InputError
from deckproof.core.source_map import Edit, SourceMappedText

_MACRO = re.compile(r"\\([A-Za-z]+|.)", re.S)
_PARAMETER = re.compile(r"(?<!\\)#([1-9])")
_TOKEN = re.compile(r"\s*(\\[A-Za-z]+|\\.|.)", re.S)
_BRACE = re.compile(r"\\.|[{}]", re.S)
_TRAILING_MACRO = re.compile(r"\\[A-Za-z]+\Z")


def expand_macros(formula: SourceMappedText, macros: Mapping[str, str]) -> SourceMappedText:
    """Return `formula` with `macros` expanded, or the same object if it uses none.

    Raise `InputError` for a missing argument or an expansion that exceeds the limits.
    """
    for _ in range(limits.MAX_NESTING_DEPTH):
        if not (macros and (edits := list(_find_expansions(formula.text, macros)))):
            return formula
        if sum(len(expansion) for _, _, expansion in edits) > limits.MAX_FORMULA_CHARS:
            break
        formula = formula.apply_edits(edits)
    message = "macro expansion in this formula exceeds the depth or length limit"
    raise InputError("macro-loop", message, "check `macros` in deck.yaml for a recursive macro")


def find_group_end(tex: str, start: int) -> int | None:
    """Return the offset after the `}` that matches the `{` at `start` in `tex`, or None."""
    depth = 0
    for match in _BRACE.finditer(tex, start):
        depth += (match[0] == "{") - (match[0] == "}")
        if not depth:
            return match.end()
    return None


def _find_expansions(tex: str, macros: Mapping[str, str]) -> Iterator[Edit]:
    end = 0
    for call in _MACRO.finditer(tex):
        if call[1] not in macros or (start := call.start()) < end:
            continue
        parts = _PARAMETER.split(macros[call[1]])
        arguments, end = _parse_arguments(tex, call, max(map(int, parts[1::2]), default=0))
        parts[1::2] = [arguments[int(number) - 1] for number in parts[1::2]]
        # A space prevents `\alpha` and a following `x` from merging into `\alphax`.
        spaced = (f"{part} " if _TRAILING_MACRO.search(part) else part for part in parts)
        prefix = " " if _TRAILING_MACRO.search(tex[max(0, start - 40) : start]) else ""
        yield start, end, prefix + "".join(spaced)


def _parse_arguments(tex: str, call: re.Match[str], count: int) -> tuple[list[str], int]:
    """Return the `count` arguments of the macro `call`, and the offset after the last."""
    arguments, position = [], call.end()
    for _ in range(count):
        token = _TOKEN.match(tex, position)
        end = token and (find_group_end(tex, token.start(1)) if token[1] == "{" else token.end())
        if not token or not end or token[1] == "}":
            expected = "an argument" if count == 1 else f"{count} arguments"
            raise InputError("bad-tex", f"{call[0]} needs {expected}", "put each one in braces")
        arguments.append(tex[token.end() : end - 1] if token[1] == "{" else token[1])
        position = end
    return arguments, position
