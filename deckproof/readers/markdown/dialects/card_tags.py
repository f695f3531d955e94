"""A `#card` tag after the question, as in Logseq and Obsidian's Flashcards plugin."""

import re
from collections.abc import Callable
from functools import partial

from deckproof.core.model import Data
from deckproof.core.source_map import SourceMappedText
from deckproof.markup.cloze import OPENER
from deckproof.readers.markdown import clozes, context, inline, inline_cards
from deckproof.readers.markdown.dialects import blocks
from deckproof.readers.markdown.lines import Line
from deckproof.readers.markdown.parser import Dialect, Document, ParseResult, Score

type _Keys = dict[str, Data]

_TAG = re.compile(
    r"(?:(?<![!->@-~])#(?:card|(?<= #)flashcard)(?P<reverse>[-/]reverse)?|#?\[\[card\]\])(?![\w/-])"
    r"(?P<other_tags>(?: +#[^\s#]+)*)"
)
_BULLET = re.compile(r"(?P<indent>[ \t]*)[-*] +")
_LIST_ITEM = re.compile(r"(?P<indent>[ \t]*)(?:[-*+]|\d+[.)]) +")
_PROPERTY = re.compile(
    r"[ \t]*(?:- )?(?P<key>card-[\w-]+|id|collapsed|deck|tags|heading):: (?P<value>.*)"
)
_ANY_PROPERTY = re.compile(r"[ \t-]*[a-z-]+::(?: |$)")
_NOTE_ID = re.compile(r"[ \t]*\^(\d{13})[ \t]*$")
_MACRO_CLOZE = re.compile(
    r"\{\{(?:cloze|c(?P<number>\d{1,9})) ++(?P<hidden>(?:(?!\{\{c\w* ).)+?)(?<! )"
    r"(?: *\\\\ *(?P<hint>(?:(?!\\\\|\}\}).)+?)(?<! ))? *\}\}(?!\})"
)
_NUMBERED_CLOZE = re.compile(r"(?<!\{)\{(?P<number>\d{1,2}):(?P<hidden>[^{}\n]+)\}")
_CARD_SYNTAX = re.compile(r"^\W*\[!card\]|\{\{cloze |\S ?:::?(?!:)", re.I)
# Kinds of card that are not supported, and so are reported.
_CARD_FENCE = re.compile(r"[ \t]*(?:```+|~~~+)flashcard\s*$")
_REMINDER_TAG = re.compile(r"(?<!\S)#card[-/](?:reminder|spaced)\b")


def _find_tag(line: Line) -> re.Match[str] | None:
    return line.search_prose(_TAG) if "card" in line.text else None


def _has_marker_tag(line: Line) -> bool:
    """Return whether `line` has a tag that is not a word, as it is in "what does #card select?"."""
    if not (tag := _find_tag(line)):
        return False
    before, after = line.text[: tag.start()], line.text[tag.end() :]
    return not (before.rstrip()[-1:].isalpha() and re.match(r",? +[a-z]+(?:[?.,]| +[^\s#])", after))


def _find_unsupported_card(line: Line) -> re.Match[str] | None:
    return line.match_marker(_CARD_FENCE) or line.search_prose(_REMINDER_TAG)


def _find_card_syntax(line: Line) -> re.Match[str] | None:
    is_property = line.match_marker(_ANY_PROPERTY)
    return None if is_property else _find_unsupported_card(line) or line.search_prose(_CARD_SYNTAX)


def _score_document(document: Document) -> Score:
    lines = (line for line in document.lines if "card" in line.text)
    has_marker = any(_has_marker_tag(line) or _find_unsupported_card(line) for line in lines)
    if not (has_marker or ("cards-deck" in document.header.data and DIALECT.parse(document).cards)):
        return Score.NONE
    # In a file with `?` lines, the tag is the Spaced Repetition plugin's deck name.
    has_divider = any(
        line.text.strip() in ("?", "??") and not line.in_code_or_math for line in document.lines
    )
    return Score.NONE if has_divider else Score.PLUGIN_MARKERS


def _collect_cards(document: Document, result: ParseResult) -> None:
    _Parser(document, result).parse()
    context.add_heading_context(document, result)


def _is_outline(lines: list[Line]) -> bool:
    """Return whether `lines` are a Logseq outline, where `==` and `key:: value` make no card."""
    top_lines = [line for line in lines if line.text[:1].strip() and not line.in_code_or_math]
    others = [line for line in top_lines if not (line.match_marker(_BULLET) or line.text == "-")]
    return len(others) < len(top_lines) and all(
        line.is_heading_or_rule or line.match_marker(_ANY_PROPERTY) for line in others
    )


class _Parser:
    """Adds the tagged cards to `result`, then the inline cards and clozes in the other lines."""

    def __init__(self, document: Document, result: ParseResult) -> None:
        self.lines, self.result = document.lines, result
        deck_name = document.header.data.get("cards-deck")
        self.deck_keys: _Keys = {"deck": deck_name} if deck_name else {}
        self.tags = {row: tag for row, line in enumerate(self.lines) if (tag := _find_tag(line))}
        self.block_markers = set(blocks.find_marker_lines(self.lines))
        # The indices of the lines that a card has taken.
        self.taken: set[int] = set()
        self.is_outline = _is_outline(self.lines)
        self.property_pattern = _ANY_PROPERTY if self.is_outline else _PROPERTY

    def parse(self) -> None:
        for index, tag in self.tags.items():
            self.add_tagged_card(index, tag)
        paragraph: list[Line] = []
        for index, line in enumerate(self.lines):
            is_taken = index in self.taken or (
                self.is_inline_card(line) and self.add_inline_card(index, self.deck_keys, line)
            )
            ends_paragraph = is_taken or line.is_blank or line.is_heading_or_rule
            if ends_paragraph or (self.is_outline and line.match_marker(_BULLET)):
                self.add_cloze_card(paragraph)
                paragraph = []
            if not ends_paragraph:
                paragraph.append(line)
        self.add_cloze_card(paragraph)
        self.result.cards.sort(key=lambda card: card.start)

    def is_inline_card(self, line: Line) -> bool:
        return bool(inline_cards.find_separator(line)) and not line.match_marker(
            self.property_pattern
        )

    def add_inline_card(self, index: int, keys: _Keys, line: Line) -> bool:
        """Add `line` if it has the form `Q::A`, with the id, keys or children below `index`."""
        if not inline_cards.add_inline_card(self.result, line, keys):
            return False
        for below in self.lines[index + 1 : index + 2]:
            if below.metadata_end or below.match_marker(_NOTE_ID):
                self.taken.add(index + 1)
                for metadata in self.extract_properties([below], self.result.cards[-1].keys):
                    self.result.add_line(metadata)
        if bullet := line.match_marker(_LIST_ITEM):
            children = self.find_children(index + 1, bullet, is_nested_card=self.is_card) or ()
            rows = [row for row in children if row not in self.taken]
            self.taken.update(rows)
            lines = [self.lines[row] for row in rows]
            for child in _remove_indent(self.extract_properties(lines, self.result.cards[-1].keys)):
                self.result.add_line(child)
        return True

    def is_card(self, index: int) -> bool:
        return index in self.tags or self.is_inline_card(self.lines[index])

    def add_cloze_card(self, paragraph: list[Line]) -> None:
        convert = partial(_convert_clozes, use_highlights=not self.is_outline)
        text = "\n".join(line.text for line in paragraph)
        if "{" not in text and "==" not in text:
            return
        keys, converted = dict(self.deck_keys), convert(SourceMappedText(text)).text
        if OPENER.search(inline.mask_code(converted)) and (
            front := self.extract_properties(paragraph, keys)
        ):
            front = _dedent_block(front) if self.is_outline else front
            self.result.add_card(front, (), keys, convert)

    def add_tagged_card(self, index: int, tag: re.Match[str]) -> None:
        keys = self.deck_keys | {"tags": tag["other_tags"].replace("/", "::")}
        keys |= {"reverse": "true"} if tag["reverse"] else {}
        start, line = self.find_question_start(index), self.lines[index]
        tagged = line.remove_range(*tag.span())
        self.result.skip_markup(line.slice_range(*tag.span()))
        question = self.lines[start:index]
        if tagged.text.strip() or not question:
            question.append(tagged)
        is_property = question[-1].match_marker(_ANY_PROPERTY) and start < index
        if not is_property and self.add_inline_card(index, keys, question[-1]):
            self.taken.update((index, start + len(question) - 1))
            return
        bullet = question[0].match_marker(_BULLET)
        rows = self.find_children(index + 1, bullet, self.tags.__contains__) if bullet else None
        if rows is None:
            rows = self.find_answer(index + 1, question[0].heading_level)
        self.taken.update(range(start, index + 1), rows)
        front = [question[0], *self.extract_properties(question[1:], keys)]
        back = self.extract_properties([self.lines[row] for row in rows], keys)
        if bullet:
            # In an outline, the question continues up to its first child.
            first = next((row for row, child in enumerate(back) if child.match_marker(_BULLET)), 0)
            continuation = (
                part.slice_from(_count_indent(part.text)) for part in front[1:] + back[:first]
            )
            front = [front[0].slice_from(bullet.end()), *continuation]
            back = _dedent_block(back[first:])
        convert = partial(_convert_clozes, use_highlights=not back)
        self.result.add_card([front[0].title, *front[1:]], back, keys, convert)

    def is_standalone_tag(self, index: int) -> bool:
        return index in self.tags and self.tags[index][0] == self.lines[index].text.strip()

    def find_question_start(self, index: int) -> int:
        """Return the index at which the paragraph, heading or bullet tagged at `index` starts."""
        lines, start = self.lines, index
        if index and self.is_standalone_tag(index) and index - 1 not in self.taken:
            start -= 1
            if lines[start].is_blank:
                return start - 1 if start and lines[start - 1].heading_level else index
        while start and not (lines[start].heading_level or lines[start].match_marker(_BULLET)):
            above = lines[start - 1]
            is_other_card = (
                start - 1 in self.taken or self.is_inline_card(above) or above in self.block_markers
            )
            if (
                is_other_card
                or above.is_separator
                or above.heading_level
                or above.match_marker(_NOTE_ID)
            ):
                break
            start -= 1
        return start

    def find_children(
        self, start: int, bullet: re.Match[str], is_nested_card: Callable[[int], bool]
    ) -> list[int] | None:
        """Return the indices of the children of `bullet`, except where `is_nested_card(index)`.

        Return None if it has none and the list ends, so that a paragraph is its answer.
        """
        rows: list[int] = []
        parent_indent, card_indent = len(bullet["indent"].expandtabs(2)), None
        for row in range(start, len(self.lines)):
            line = self.lines[row]
            if line.text.strip() and not line.in_code_or_math:
                if (indent := _count_indent(line.text.expandtabs(2))) <= parent_indent:
                    return rows if row > start or line.match_marker(_BULLET) else None
                if card_indent is None or indent <= card_indent:
                    card_indent = indent if is_nested_card(row) else None
            if card_indent is None:
                rows.append(row)
        return rows

    def find_answer(self, start: int, heading_level: int) -> list[int]:
        """Return the indices of the paragraph at `start` or, below a heading, of its section."""
        lines, end = self.lines, start
        while end < len(lines) and lines[end].is_blank:
            end += 1
        in_first_paragraph = True
        while end < len(lines) and not (end in self.tags or lines[end - 1].match_marker(_NOTE_ID)):
            line = lines[end]
            in_first_paragraph &= not (line.is_blank or line.heading_level)
            # A line above a standalone tag is the next question.
            is_question = self.is_standalone_tag(end + 1)
            is_next_card = self.is_inline_card(line) or _find_unsupported_card(line)
            is_in_section = heading_level and not (
                0 < line.heading_level <= heading_level or is_next_card
            )
            if is_question or not (in_first_paragraph or is_in_section):
                break
            end += 1
        return list(range(start, end))

    def extract_properties(self, lines: list[Line], keys: _Keys) -> list[Line]:
        """Return `lines` without property lines, and store the card's id and deck in `keys`."""
        content_lines: list[Line] = []
        for line in lines:
            if match := line.match_marker(_NOTE_ID):
                keys["id"] = match[1]
            elif not (match := line.match_marker(_PROPERTY)):
                content_lines.append(line)
                continue
            elif match["key"] == "deck" or (match["key"] == "id" and not content_lines):
                keys[match["key"]] = match["value"].strip("[] ").replace("/", "::")
            self.result.skip_markup(line)
        return content_lines


def _count_indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def _remove_indent(lines: list[Line]) -> list[Line]:
    """Return `lines` without their common indent."""
    margin = min((_count_indent(line.text) for line in lines if line.text.strip()), default=0)
    return [line.slice_from(min(margin, len(line.text))) if line.text else line for line in lines]


def _dedent_block(lines: list[Line]) -> list[Line]:
    """Return `lines` without their common indent, and without the bullet if there is only one."""
    lines = _remove_indent(lines)
    bullets = [bullet for line in lines if (bullet := line.match_marker(_BULLET))]
    if len(bullets) != 1 or not lines[0].match_marker(_BULLET):
        return lines
    continuation = (line.slice_from(min(2, _count_indent(line.text))) for line in lines[1:])
    return [lines[0].slice_from(bullets[0].end()), *continuation]


def _convert_clozes(source: SourceMappedText, *, use_highlights: bool) -> SourceMappedText:
    # Unmask `\\`, which is an escape in Markdown but starts a hint in Logseq.
    masked = inline.mask_non_prose(source.text.replace("\\\\", "⧵⧵")).replace("⧵⧵", "\\\\")
    macros = [*_MACRO_CLOZE.finditer(masked)] or [*_MACRO_CLOZE.finditer(source.text)]
    matches = macros or [*_NUMBERED_CLOZE.finditer(masked)]
    if use_highlights and not macros:
        matches += inline.find_highlights(masked)
    return clozes.convert_deletions(source, map(clozes.Deletion.from_match, matches))


DIALECT = Dialect(
    "#card tags",
    _score_document,
    _collect_cards,
    _find_card_syntax,
    "write `Question #card` with the answer below it, or `Question::Answer`",
    is_plugin=True,
)
