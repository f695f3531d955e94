"""Headings or bold lines that name a card's sides: `# Front`, then `# Back`."""

import re
from itertools import pairwise, takewhile

from deckproof.markup.cloze import OPENER
from deckproof.readers.markdown.lines import Line
from deckproof.readers.markdown.parser import Dialect, Document, ParseResult, Score

_LABEL = re.compile(
    r"""(?: \#{1,6}[ ]+ \** | \*\* )
    (?: (?P<front> front|question|q|prompt|term|vorderseite|frage|recto|pregunta|frente )
      | (?P<text> text )
      | (?P<back> back|answer|a|response|definition|rückseite|antwort|verso|respuesta|réponse )
      | (?P<extra> extra|back[ ]extra|explanation ) ) (?:[ ]side)? [*: ]* $
    """,
    re.I | re.X,
)
# A bold label ranks below every heading.
_BOLD_LEVEL = 7


def _find_sides(lines: list[Line]) -> dict[int, str]:
    """Return the side that each label names, by index. `Text` is a label only above a cloze."""
    sides = {
        index: str(label.lastgroup)
        for index, line in enumerate(lines)
        if (label := line.match_marker(_LABEL))
    }
    for start, end in pairwise([*sides, len(lines)]):
        if sides[start] == "text":
            sides[start] = "front" if _has_cloze(lines[start + 1 : end]) else ""
    return {index: side for index, side in sides.items() if side}


def _has_cloze(lines: list[Line]) -> bool:
    """Return whether `lines` have a cloze before their first heading."""
    return any(
        OPENER.search(line.text) for line in takewhile(lambda line: not line.heading_level, lines)
    )


def _find_card_syntax(line: Line) -> re.Match[str] | None:
    label = line.match_marker(_LABEL)
    return label if label and not label["text"] else None


def _score_document(document: Document) -> Score:
    lines = document.lines
    sides = {index: side for index, side in _find_sides(lines).items() if side != "extra"}
    match list(sides.items()):
        case [(_, "front"), (_, "back"), *_]:
            return Score.SIDE_LABELS
        case [(index, "front"), *_] if lines[index].heading_level and _has_cloze(
            lines[index + 1 :]
        ):
            return Score.SIDE_LABELS
    return Score.NONE


def _collect_cards(document: Document, result: ParseResult) -> None:
    lines, label_level = document.lines, 0
    sides = _find_sides(lines)
    for index, line in enumerate(lines):
        if side := sides.get(index):
            label_level = line.heading_level or _BOLD_LEVEL
            if side == "front" or result.current_side:
                result.skip_markup(line)
            if side == "front":
                result.add_card([line.slice_from(len(line.text))])
            else:
                result.add_line(line.slice_from(len(line.text)), side)
            continue
        following = (row for row in range(index + 1, len(lines))[:8] if not lines[row].is_blank)
        precedes_card = (next_index := next(following, None)) and (
            sides.get(next_index) == "front" or 0 < lines[next_index].heading_level < label_level
        )
        is_section = 0 < line.heading_level < label_level < _BOLD_LEVEL
        if is_section or (precedes_card and line.is_heading_or_rule):
            result.end_card()
        else:
            result.add_line(line)


DIALECT = Dialect(
    "headings that name the sides",
    _score_document,
    _collect_cards,
    _find_card_syntax,
    "start each card with a Front heading, and keep other headings out of it",
)
