"""One note per file, as in Yanki: the front, a rule, then the back. Two rules add the reverse.

Without a rule, `~~strikethrough~~` is a cloze, and final `_emphasis_` is the answer.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile

from deckproof.core.diagnostics import InputError
from deckproof.core.model import Data
from deckproof.core.source_map import SourceMappedText
from deckproof.markup.cloze import OPENER
from deckproof.readers.markdown import clozes, inline
from deckproof.readers.markdown.dialects import headings
from deckproof.readers.markdown.lines import HORIZONTAL_RULE, Line, split_paragraphs
from deckproof.readers.markdown.parser import Dialect, Document, ParseResult, Score

_EMPHASIS = (
    r"(?:\*(?=[^\s*])|(?<!\w)_(?=[^\s_]))"
    r"(?P<hint>(?:[^*_~\n]|(?<=\w)_(?=\w)|\*\*[^*\n]+\*\*)+)(?<!\s)[*_]"
)
_CLOZE = re.compile(
    rf"""~~(?![\s~]) (?: [(|]?(?P<number>\d\d?)(?:[\s)|]|\.(?!\d))[ ]* )?
    (?P<hidden>(?:[^~\n]|~(?!~))+?) (?: (?<!\s)\s*(?<!\*){_EMPHASIS} )? ~~""",
    re.X,
)
_FINAL_EMPHASIS = re.compile(rf"(?<!\S){_EMPHASIS}\s*$")


def _split_sections(lines: list[Line]) -> list[list[Line]]:
    """Split `lines` at its first rule and, if a second is adjacent, at that and the third."""
    sections: list[list[Line]] = [[]]
    for line in dropwhile(lambda line: line.is_separator and not line.metadata_end, lines):
        is_divider = line.match_marker(HORIZONTAL_RULE) and len(sections) < 4
        if is_divider and (len(sections) == 1 or not _has_text(sections[1])):
            sections.append([])
        else:
            sections[-1].append(line)
    return sections


def _has_text(lines: list[Line]) -> bool:
    return not all(line.is_separator for line in lines)


def _score_document(document: Document) -> Score:
    lines = document.lines
    if "noteId" in document.header.data:
        return Score.LAYOUT if _has_text(lines) else Score.NONE
    front, *rest = _split_sections(lines)
    back = [line for section in rest for line in section]
    if not _has_text(back):
        is_short = len(split_paragraphs(front)) <= 2 and not any(
            line.heading_level for line in front
        )
        is_note = is_short and bool(_find_cloze_line(front) or _split_final_emphasis(front))
    else:
        is_note = _are_sides(front, back)
    return Score.LAYOUT if is_note else Score.NONE


def _are_sides(front: list[Line], back: list[Line]) -> bool:
    """Return whether the rule between `front` and `back` is inside a card, not between cards."""
    back = [line for line in back if not line.is_blank]
    while back[-1].is_separator:
        back.pop()
    titles, subheadings = ([line for line in side if line.heading_level] for side in (front, back))
    is_answered = any(line.text.strip() and not line.heading_level for line in front)
    if len(titles) == 1 and not is_answered and not back[0].heading_level:
        # A lone `#` title names a deck, and questions below it are its cards.
        level, title = titles[0].heading_level, titles[0].title.text
        if (level > 1 or headings.is_question(title)) and all(
            line.heading_level > level and not headings.is_question(line.title.text)
            for line in subheadings
        ):
            return True
    if any(line.is_separator for line in back):
        return False
    return not titles or not (
        len(titles) > 1 or subheadings or (is_answered and titles[0].heading_level > 1)
    )


def _collect_cards(document: Document, result: ParseResult) -> None:
    front, *rest = _split_sections(document.lines)
    keys: dict[str, Data] = {"reverse": "true"} if len(rest) > 1 else {}
    sections = iter(rest[1:] if keys else rest)
    back, extra = next(sections, []), next(sections, [])
    note_id = document.header.data.get("noteId")
    if note_id and str(note_id).isdigit():
        keys["id"] = note_id
    if cloze_line := _find_cloze_line(front):
        keys.pop("reverse", None)
        if _has_text(back) and "noteId" not in document.header.data:
            message = "this ~~text~~ may be a cloze deletion, as in Yanki, or strikethrough"
            hint = "for a cloze, add `noteId:` to the front matter; otherwise write <del>…</del>"
            result.add_error(cloze_line, InputError("misread", message, hint))
    elif not rest and (sides := _split_final_emphasis(front)):
        front, back = sides
    if sum(not line.is_blank for line in front) == 1:
        front = [line.title for line in front]
    result.add_card(front, back, keys, _convert_clozes)
    for line in extra:
        result.add_line(line, "extra")


def _find_cloze_line(lines: list[Line]) -> Line | None:
    candidates = (line for line in lines if "~~" in line.text and not line.in_code_or_math)
    return next(
        (line for line in candidates if _CLOZE.search(_mask_except_tildes(line.text))), None
    )


def _mask_except_tildes(text: str) -> str:
    """Return `text` as `inline.mask_non_prose` does, but with its `~~` delimiters."""
    masked = inline.mask_non_prose(text.replace("~~", "≈≈"))
    return masked.replace("≈≈", "~~")


def _split_final_emphasis(lines: list[Line]) -> tuple[list[Line], list[Line]] | None:
    """Return the front and the back of a type-in note in `lines`, or None if it is not one."""
    rows = [index for index, line in enumerate(lines) if line.text.strip()]
    if not rows or any(OPENER.search(line.text) for line in lines):
        return None
    last = lines[rows[-1]]
    if not (match := last.search_prose(_FINAL_EMPHASIS)) or not (match.start() or rows[1:]):
        return None
    front = [*lines[: rows[-1]], last.slice_range(0, match.start())]
    return front, [last.slice_range(*match.span("hint")), *lines[rows[-1] + 1 :]]


def _convert_clozes(source: SourceMappedText) -> SourceMappedText:
    if OPENER.search(source.text) or not _CLOZE.search(masked := _mask_except_tildes(source.text)):
        return source
    # Anki would start a hint at `::`, which is text in Yanki.
    colons = (match.start() + 1 for match in re.finditer("(?=::)", masked))
    source = source.apply_edits((offset, offset + 1, "\\:") for offset in colons)
    deletions = map(clozes.Deletion.from_match, _CLOZE.finditer(_mask_except_tildes(source.text)))
    return clozes.convert_deletions(source, deletions, _assign_numbers)


def _assign_numbers(explicit_numbers: Sequence[int]) -> Iterator[int]:
    """Give an unnumbered deletion the number after that of the previous deletion."""
    previous = 0
    for number in explicit_numbers:
        yield (previous := number or previous + 1)


_NAME = "one note, with a rule between its sides"
DIALECT = Dialect(_NAME, _score_document, _collect_cards, is_implicit=True, is_one_card=True)
