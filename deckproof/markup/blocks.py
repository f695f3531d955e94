"""Normalize the whitespace of lists, tables and blockquotes for Python-Markdown.

It requires a blank line around every block, and four spaces for each level of a list.
"""

import re

from deckproof.core import limits

# Matches a heading's text up to any closing `#` characters, in linear time.
HEADING_TEXT = r"(?:[^ \t\n]++|[ \t]++(?!#*+[ \t]*+(?:\n|$)))*+"
# The lookahead excludes a horizontal rule such as `- - -`.
_LIST_ITEM = re.compile(r"(?! *([-*_])(?: *\1){2,} *$) *(?P<marker>[-*+]|\d{1,9}\.) +(?=\S)")
_DELIMITER_ROW = re.compile(r" *\|? *:?-+:? *(?:\| *:?-+:? *)*\|? *")
_BLOCKQUOTE = re.compile(r" *>(?: |$)")
_MAX_DEPTH = limits.MAX_NESTING_DEPTH // 5


def normalize_blocks(text: str, depth: int = 0) -> str:
    """Return `text` with normalized block spacing. `depth` counts the enclosing blockquotes."""
    lines = text.expandtabs(4).split("\n")
    blocks: list[list[str]] = []
    index = 0
    # Each `_read_*` function returns a block's lines and the index of the line after it.
    while index < len(lines):
        if _starts_table(lines, index):
            block, index = _read_table(lines, index)
        elif _LIST_ITEM.match(lines[index]):
            block, index = _read_list(lines, index)
        elif _BLOCKQUOTE.match(lines[index]) and depth < _MAX_DEPTH:
            block, index = _read_blockquote(lines, index, depth)
        else:
            block, index = _read_paragraph(lines, index)
        blocks.append(block)
    return "\n\n".join("\n".join(block) for block in blocks if any(block))


def _starts_table(lines: list[str], index: int) -> bool:
    next_line = lines[index + 1] if index + 1 < len(lines) else ""
    return "|" in lines[index] and "|" in next_line and bool(_DELIMITER_ROW.fullmatch(next_line))


def _normalize_line(line: str) -> str:
    """Strip `line`, and escape a leading `>`, which here means "greater than"."""
    line = line.strip()
    return "&gt;" + line[1:] if line.startswith(">") else line


def _read_paragraph(lines: list[str], start: int) -> tuple[list[str], int]:
    end = start + 1
    while end < len(lines) and (line := lines[end]).strip() and lines[start].strip():
        if _LIST_ITEM.match(line) or _BLOCKQUOTE.match(line) or _starts_table(lines, end):
            break
        end += 1
    return [_normalize_line(line) for line in lines[start:end]], end


def _read_blockquote(lines: list[str], index: int, depth: int) -> tuple[list[str], int]:
    body = []
    while index < len(lines) and (marker := _BLOCKQUOTE.match(lines[index])):
        body.append(lines[index][marker.end() :])
        index += 1
    return [f"> {line}" for line in normalize_blocks("\n".join(body), depth + 1).split("\n")], index


def _read_table(lines: list[str], start: int) -> tuple[list[str], int]:
    end = next((end for end in range(start + 2, len(lines)) if "|" not in lines[end]), len(lines))
    rows = [row.strip().removeprefix("|").removesuffix("|").split("|") for row in lines[start:end]]
    # Pad the rows, because Python-Markdown drops cells that have no header column.
    column_count = max(map(len, rows))
    for index, row in enumerate(rows):
        row += ["-" if index == 1 else " "] * (column_count - len(row))
    return ["|" + "|".join(row) + "|" for row in rows], end


def _read_list(lines: list[str], start: int) -> tuple[list[str], int]:
    block: list[str] = []
    indents: list[int] = []
    is_ordered = None
    for index in range(start, len(lines)):
        line = lines[index]
        indent = len(line) - len(line.lstrip())
        if not line.strip():
            continue
        if item := _LIST_ITEM.match(line):
            while indents and indent < indents[-1] - 1:
                indents.pop()
            if not indents or (indent > indents[-1] + 1 and len(indents) < _MAX_DEPTH):
                indents.append(indent)
            if len(indents) == 1:
                if is_ordered not in (None, item["marker"].endswith(".")):
                    return block, index
                is_ordered = item["marker"].endswith(".")
            line = f"{item['marker']} {_normalize_line(line[item.end() :])}"
        elif indent <= indents[0] or _starts_table(lines, index):
            return block, index
        block.append("    " * (len(indents) - 1) + _normalize_line(line))
    return block, len(lines)
