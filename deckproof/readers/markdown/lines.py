"""Split a Markdown file into lines, with hidden text masked and metadata comments identified."""

import re
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from deckproof.core.limits import MAX_FIELD_CHARS, MAX_FORMULA_CHARS
from deckproof.markup.blocks import HEADING_TEXT
from deckproof.markup.tokenizer import find_last_token_end, make_unclosed_comment_error
from deckproof.readers.keys import CARD_KEYS
from deckproof.readers.markdown import inline
from deckproof.readers.markdown.hidden_text import HIDDEN_CHARACTER, mask_hidden_text
from deckproof.readers.source import SourceFile, TextRange

_FIRST_KEY = re.compile(r"<!--\s*\{?\s*[\"']?(\w+)[\"']?\s*:")
_MULTILINE_OPENER = re.compile(r"```|~~~|\$\$|\\[(\[]|\\begin\{|<!--")
_QUOTE_MARKER = re.compile(r" *> ?")
_NEXT_CARD = re.compile(r"\n\n(?:[QC]:|#+) ")
# An HTML wrapper element, or an MDX import or export.
LAYOUT_LINE = re.compile(
    r"\s*</?(?:div|center|p)\b[^<>]*>\s*$|(?:import|export) .* from ['\"]", re.I
)
HEADING = re.compile(rf" {{0,3}}(#{{1,6}})[ \t]++({HEADING_TEXT}).*")
HORIZONTAL_RULE = re.compile(r" {0,3}([-*_])(?: *\1){2,} *$")


class Line(NamedTuple):
    """A line, or part of one, whose `text` begins at offset `start` of the file."""

    text: str
    start: int
    # Inside code or math that began on an earlier line, where markers are text.
    in_code_or_math: bool = False
    # If this represents a whole metadata comment, the offset at which its YAML ends.
    metadata_end: int = 0
    # A range of the file that this line spans but omits from `text`.
    gap: TextRange | None = None

    @property
    def end(self) -> int:
        """The file offset after the last character."""
        return self.start + len(self.text) + (self.gap[1] - self.gap[0] if self.gap else 0)

    @property
    def is_blank(self) -> bool:
        """Whether this is a blank line outside code and math."""
        return not (self.text.strip() or self.metadata_end or self.in_code_or_math)

    @property
    def is_separator(self) -> bool:
        """Whether this is empty or a horizontal rule, outside code and math."""
        return not self.in_code_or_math and is_blank_or_rule(self)

    @property
    def is_heading_or_rule(self) -> bool:
        """Whether this is a heading or a horizontal rule, outside code and math."""
        return bool(self.heading_level or self.match_marker(HORIZONTAL_RULE))

    @property
    def is_hidden(self) -> bool:
        """Whether this contains only hidden text."""
        return HIDDEN_CHARACTER in self.text and not self.text.strip(f" \t>{HIDDEN_CHARACTER}")

    @property
    def heading_level(self) -> int:
        """The heading level, or 0 if this is not a heading."""
        heading = "#" in self.text[:4] and self.match_marker(HEADING)
        return len(heading[1]) if heading else 0

    @property
    def title(self) -> Line:
        """This line without any heading markers."""
        heading = self.match_marker(HEADING)
        return self.slice_range(*heading.span(2)) if heading else self

    def remove_range(self, start: int, end: int) -> Line:
        """Return this line without `text[start:end]`."""
        gap = self.start + start, self.start + end
        return self._replace(text=self.text[:start] + self.text[end:], gap=gap)

    def remove_prefix(self, pattern: re.Pattern[str]) -> Line:
        """Return this line without the match of `pattern` at its start, if there is one."""
        prefix = pattern.match(self.text)
        return self.slice_from(prefix.end()) if prefix else self

    def remove_quotes(self, depth: int) -> Line:
        """Return this line without up to `depth` leading blockquote markers."""
        line = self
        for _ in range(depth):
            line = line.remove_prefix(_QUOTE_MARKER)
        return line

    def slice_from(self, index: int) -> Line:
        """Return the line for `text[index:]`."""
        if self.gap and self.start + index > self.gap[0]:
            return Line(self.text[index:], self.start + index + self.gap[1] - self.gap[0])
        return Line(self.text[index:], self.start + index, self.in_code_or_math, 0, self.gap)

    def slice_range(self, start: int, end: int) -> Line:
        """Return the line for `text[start:end]`."""
        suffix = self.slice_from(start)
        spans_gap = suffix.gap and self.start + end > suffix.gap[0]
        return Line(self.text[start:end], suffix.start, gap=suffix.gap if spans_gap else None)

    def match_marker(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Match `pattern` at the start of `text`. Inside code or math, return None."""
        return None if self.in_code_or_math else pattern.match(self.text)

    def search_prose(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Search `text` for `pattern`, outside code and math."""
        if self.in_code_or_math or not pattern.search(self.text):
            return None
        return pattern.search(inline.mask_non_prose(self.text))


def split_lines(source: SourceFile, start: int) -> list[Line]:
    """Return the lines of `source` from offset `start`, and report unclosed syntax.

    A comment that starts a line becomes one empty `Line` if it has card keys, or is dropped.
    """
    text = mask_hidden_text(source) + "\n"
    lines: list[Line] = []
    token_end = 0
    while start < len(text):
        end = text.index("\n", start)
        line = Line(text[start:end], start, start < token_end)
        if not line.in_code_or_math and _may_open_multiline_token(line.text):
            opener = end - len(line.text.lstrip("> \t"))
            if text.startswith("<!--", opener) and (closer := text.find("-->", opener)) >= 0:
                _check_comment_is_closed(source, opener, closer)
                key = _FIRST_KEY.match(text, opener)
                if key and (CARD_KEYS.find_key(key[1]) or CARD_KEYS.suggest_key(key[1])):
                    lines.append(Line("", opener + 4, metadata_end=closer))
                start = closer + 4 if source.text.startswith("\n", closer + 3) else closer + 3
                continue
            lookahead = MAX_FIELD_CHARS if re.search("``|~~", line.text) else MAX_FORMULA_CHARS
            window = text[start : min(end + lookahead, len(source.text))]
            token_end = start + find_last_token_end(window, end - start)
            _check_token_is_closed(source, end, token_end)
        # Metadata directly above a line, and separated from earlier text, belongs to that line.
        if lines and lines[-1].metadata_end and line.text.strip() and not _has_text(lines[-2:-1]):
            lines.insert(-1, line)
        else:
            lines.append(line)
        start = end + 1
    return lines


def _may_open_multiline_token(text: str) -> bool:
    opens_inline_math = text.count("$") % 2 == 1 and "\\" in text.rpartition("$")[2]
    return opens_inline_math or bool(_MULTILINE_OPENER.search(text))


def _has_text(lines: list[Line]) -> bool:
    return any(line.metadata_end or not is_blank_or_rule(line) for line in lines)


def _check_comment_is_closed(source: SourceFile, opener: int, closer: int) -> None:
    """Report an error if the `-->` at `closer` ends another comment or is an arrow in a card."""
    text = source.text
    is_arrow = text[closer + 3 : closer + 5].strip(" ")[:1] not in ("", "\n")
    contains_card = is_arrow and re.compile(r"\n(?:[QC]:|#+ )").search(text, opener, closer)
    if contains_card or text.find("<!--", opener + 4, closer) >= 0:
        source.report_error((opener, opener + 4), make_unclosed_comment_error())


def _check_token_is_closed(source: SourceFile, start: int, end: int) -> None:
    """Warn if the math or code in `start:end` appears to end at a later card's delimiter."""
    text = source.text
    card = _NEXT_CARD.search(text, start, end)
    is_fence = text.endswith("```", 0, end) and not text.endswith("````", 0, end)
    is_code = text.endswith(("```", "~~~"), 0, end)
    if card and (not is_code or (is_fence and text.find("```", card.end(), end - 3) >= 0)):
        marker_range = card.start() + 2, card.end() - 1
        message = "this looks like the start of a card, but is inside math or code"
        hint = f"close the math or code that opens on line {source.get_line_number(start)}"
        source.add_diagnostic("warning", "stray-text", marker_range, message, hint)


def is_blank_or_rule(line: Line) -> bool:
    """Return whether the text of `line` is whitespace or a horizontal rule."""
    return not line.text.strip() or bool(HORIZONTAL_RULE.match(line.text))


def split_paragraphs(lines: Iterable[Line]) -> list[list[Line]]:
    """Return the runs of non-blank `lines`."""
    runs = groupby(lines, lambda line: line.is_blank)
    return [list(run) for is_blank, run in runs if not is_blank]


def count_characters(lines: Iterable[Line]) -> int:
    """Return the number of characters in `lines`, excluding headings and outer whitespace."""
    return sum(len(line.text.strip()) for line in lines if not line.heading_level)
