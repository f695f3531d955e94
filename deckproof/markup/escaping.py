"""Escape numbers and operators that Markdown would parse as markup: `1918.`, `- 5`, `x**2`."""

import re
from collections.abc import Iterator
from itertools import groupby

# Sources cannot contain these. `_LINE_ESCAPE` hides a line's prefix from Markdown.
_LINE_ESCAPE, _ASTERISK, _UNDERSCORE = "\x08", "\x12", "\x13"
UNESCAPE_TABLE = str.maketrans({_LINE_ESCAPE: None, _ASTERISK: "*", _UNDERSCORE: "_"})

_AMBIGUOUS_PREFIX = re.compile(
    r"^[ \t>]*(?:\d+\. |[-+*>] +(?:[-−$£€(.\d\x01\x04]|\w\b)|# of )", re.M
)
_ORDERED_ITEM = re.compile(r"( *(?:> *)*(?:[-*+] +)?)(\d{1,9})\. +\S")
_BULLET = re.compile(r"([ \t]*)([-+*]) +(?=\S)")
_OPERAND = r"(?:[-−$£€(]|\x01\d+\x06)*\.?\d"
# A number with its unit, an arithmetic expression, or a single letter.
_TERM = re.compile(rf"(?:{_OPERAND}[^A-Za-z]*(?:[A-Za-z]{{1,3}}\b[^A-Za-z]*)?|[a-z]\b[^A-Za-z]*)")
_COMPARISON = re.compile(rf" *> +{_OPERAND}\S*(?: \S+){{0,3}}")
_UNDERLINE = re.compile(r" *(?:-+|=+) *")
# A longer number would be clipped in the list's margin.
_MAX_FIRST_ITEM_NUMBER = 99
_ASTERISKS_OR_BREAK = re.compile(r"\*+|\n *\n")
_UNAMBIGUOUS_BOLD = re.compile(r"\*\*(?<![^\s(]..)[^\s*][^*\n]*(?<!\s)\*\*(?![\w*])")
_INFIX_OPERATOR = re.compile(r"(?<=[^\W_]|\))\*++(?:[-(]?\d|[a-z]\b(?!\*)|\()")
_OPERATOR_AFTER_NUMBER = re.compile(r"(?<=[\d)] )\*(?!\*)|(?<=[\d)])\*\*")
_DUNDER = re.compile(r"__(?<!\w__)[a-z]+__(?=\(|\.py)")


def escape_math_syntax(text: str) -> str:
    """Return `text` with its numbers and operators escaped. `UNESCAPE_TABLE` reverses this."""
    if _AMBIGUOUS_PREFIX.search(text):
        lines = text.split("\n")
        for index, column in [*_find_renumbered_items(lines), *_find_operator_prefixes(lines)]:
            prefix, rest = lines[index][:column], lines[index][column:]
            lines[index] = prefix + _LINE_ESCAPE + rest.replace("* ", f"{_ASTERISK} ", 1)
            if _UNDERLINE.fullmatch("".join(lines[index + 1 : index + 2])):
                lines[index] += "\n"  # The line under a sum would otherwise make it a heading.
        text = "\n".join(lines)
    if "*" in _UNAMBIGUOUS_BOLD.sub("", text):
        characters = list(text)
        for run in _find_literal_asterisks(text):
            characters[run.start() : run.end()] = _ASTERISK * len(run[0])
        text = "".join(characters)
    return _DUNDER.sub(lambda match: match[0].replace("_", _UNDERSCORE), text)


def _find_renumbered_items(lines: list[str]) -> Iterator[tuple[int, int]]:
    """Yield the line index and column of each item of a list that HTML would renumber."""
    # An item is a line index and the text of its number.
    lists: list[list[tuple[int, str]]] = []
    open_lists: dict[int, list[tuple[int, str]]] = {}  # by indent
    for index, line in enumerate(lines):
        if item := _ORDERED_ITEM.match(line.expandtabs(4)):
            indent = next((key for key in open_lists if abs(key - len(item[1])) < 2), len(item[1]))
            open_lists = {key: items for key, items in open_lists.items() if key <= indent}
            if indent not in open_lists:
                lists.append(open_lists.setdefault(indent, []))
            open_lists[indent].append((index, item[2]))
        elif line.strip(" >"):
            indent = len(line) - len(line.lstrip(" \t>"))
            open_lists = {key: items for key, items in open_lists.items() if key < indent}
    for items in lists:
        first = int(items[0][1])
        has_gap = any(number != str(expected) for expected, (_, number) in enumerate(items, first))
        if has_gap or first > _MAX_FIRST_ITEM_NUMBER:
            yield from ((index, lines[index].index(number)) for index, number in items)


def _find_operator_prefixes(lines: list[str]) -> Iterator[tuple[int, int]]:
    """Yield the line index and column of each bullet, `>` or `#` that is not markup."""
    for index, line in enumerate(lines):
        if _COMPARISON.fullmatch(line):
            context = lines[max(0, index - 1) : index + 2]
            is_isolated = sum(other.startswith(">") for other in context) < 2
            if is_isolated or all(map(_COMPARISON.fullmatch, context)):
                yield index, 0
        elif line.startswith("# of "):
            yield index, 0
    for is_list, (*run,) in groupby(range(len(lines)), lambda row: bool(_BULLET.match(lines[row]))):
        if is_list and _is_arithmetic(lines, run[0], run[-1] + 1):
            yield from ((row, len(lines[row]) - len(lines[row].lstrip())) for row in run)


def _is_arithmetic(lines: list[str], start: int, end: int) -> bool:
    """Return whether the bulleted `lines[start:end]` are signed terms rather than a list.

    They are if they follow a number, have mixed signs, or are the field's only list item.
    """
    bullets = [bullet for line in lines[start:end] if (bullet := _BULLET.match(line))]
    if not all(_TERM.fullmatch(bullet.string, bullet.end()) for bullet in bullets):
        return False
    previous = lines[start - 1].strip() if start else ""
    if _TERM.fullmatch(previous) and not _ORDERED_ITEM.match(previous):
        return True
    if len(bullets) > 1:
        return len({bullet[2] for bullet in bullets}) > 1
    others = lines[:start] + lines[end:]
    return not any(_BULLET.match(line) or _ORDERED_ITEM.match(line) for line in others[:200])


def _find_literal_asterisks(text: str) -> Iterator[re.Match[str]]:
    """Yield the runs of asterisks in `text` that do not delimit emphasis."""
    openers: list[re.Match[str]] = []
    for run in _ASTERISKS_OR_BREAK.finditer(text):
        start, end = run.span()
        before, after = text[max(0, start - 1) : start].strip(), text[end : end + 1].strip()
        if run[0][0] == "\n":
            yield from openers
            openers.clear()
        elif not before and not after:
            continue  # a bullet, a horizontal rule, or an operator between spaces
        elif openers and before:
            opener = openers[-1]
            if _is_factor(text, opener, run):
                yield from (opener, run)
            if len(run[0]) >= len(opener[0]):
                openers.pop()
            if len(run[0]) > len(opener[0]) and openers:
                openers.pop()
        elif not after or _INFIX_OPERATOR.match(text, start):
            yield run
        else:
            openers.append(run)
    yield from openers


def _is_factor(text: str, opener: re.Match[str], closer: re.Match[str]) -> bool:
    """Return whether `opener` and `closer` enclose a factor, as in `2 *3* 4` or `2**n**2`."""
    is_after_number = _OPERATOR_AFTER_NUMBER.match(text, opener.start())
    is_before_number = re.compile(r" ?[\d(]").match(text, closer.end())
    is_term = _TERM.fullmatch(text, opener.end(), closer.start())
    return bool(is_after_number and is_before_number and is_term)
