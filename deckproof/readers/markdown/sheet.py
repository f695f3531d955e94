"""Convert an exercise sheet in plain text or Markdown to the record that a JSON sheet would be.

This module only recognizes markers. `exercises.parser` turns the record into cards.
"""

import re
from itertools import takewhile
from typing import Any, NamedTuple

from deckproof.core.diagnostics import InputError
from deckproof.readers.exercises.parser import parse_sheet
from deckproof.readers.exercises.references import KEYWORD_PATTERN, NUMBER_PATTERN
from deckproof.readers.keys import FILE_KEYS
from deckproof.readers.markdown import accounting, inline
from deckproof.readers.markdown.card_builder import CardBuilder
from deckproof.readers.markdown.dialects import blocks, headings
from deckproof.readers.markdown.lines import HEADING, Line, is_blank_or_rule
from deckproof.readers.markdown.parser import Dialect, Document, ParseResult, Score
from deckproof.readers.source import (
    DataPath,
    ParsedFile,
    Record,
    SourceFile,
    SourceSpan,
    SpanLookup,
    normalize_text,
)

# The markup that may precede a marker: a heading, bold type, an Obsidian callout, <details>.
_PREFIX = (
    r"[ \t>]*(?P<block>#{1,6} +|\[![\w-]+\][-+]? *|(?:<details[^>]*> *)?<summary> *)?"
    r"(?P<bold>\*\*|__|\*|<b>|<strong>)?"
)
_CLOSERS = r"(?:\*\*|__|\*|</b>|</strong>|</summary>)*"
_SUFFIX = rf"{_CLOSERS}(?: *(?P<separator>[—–:.)-]){_CLOSERS} *| *$|(?<=[*_>]) +| +(?=\())"
_NUMBER = rf"(?P<number>{NUMBER_PATTERN})(?!\.?\d)"
_LEVEL = re.compile(rf"{_PREFIX}(?:level +|L)(?P<number>\d+){_SUFFIX}", re.I)
_EXERCISE = re.compile(rf"{_PREFIX}{KEYWORD_PATTERN} +{_NUMBER}{_SUFFIX}", re.I)
_SOLUTION = re.compile(
    rf"{_PREFIX}(?:(?:recall|show|reveal|worked|model|the) +)*(?:solution|answer)"
    rf"(?:(?: +(?:to|for))?(?: +{KEYWORD_PATTERN})? +{_NUMBER})?{_SUFFIX}",
    re.I,
)
_SOLUTION_CALLOUT = re.compile(r"[ \t>]*\[!(?:solution|answer|recall|success)\][-+]? *", re.I)
_SOLUTIONS_HEADING = re.compile(rf"{_PREFIX}(?:solutions|answers){_CLOSERS} *$", re.I)
_EXERCISE_PREFIX = re.compile(rf"{_PREFIX}{KEYWORD_PATTERN} +{_NUMBER}", re.I)
# Rules out most lines, which then need not be matched against each marker.
_PREFILTER = re.compile(r"exercise|problem|question|ex\.|solution|answer|level|l\d|\[!|<details")
# A heading with one of these words starts a section of the preamble, not a card.
_PREAMBLE_WORD = re.compile(
    r"intro|instruction|overview|background|notation|definition|formula|set-?up|setting|data"
    r"|preamble|prelim|prereq|objective|goal|remind|recap|review|summary|convention|assumption"
    r"|how to|about|note|hint|example|exercise|problem|question|part |section",
    re.I,
)
_DETAILS_TAG = re.compile(r"[ \t>]*<details[^>]*> *$", re.I)


def _score_document(document: Document) -> Score:
    lines = [line for line in document.lines if not line.in_code_or_math]
    # The answer of a `Q:` card may contain lines such as "Problem 2" and "Solution:".
    opening = takewhile(lambda line: not line.text.startswith("Q:"), lines)
    patterns = (_SOLUTION, _SOLUTION_CALLOUT, _SOLUTIONS_HEADING)
    is_sheet = any(_EXERCISE.match(line.text) for line in opening) and any(
        pattern.match(line.text) for line in lines for pattern in patterns
    )
    return Score.EXERCISE_LABELS if is_sheet else Score.NONE


# Scored and accounted for like any dialect, but parsed by `read_sheet`.
DIALECT = Dialect(
    "an exercise sheet",
    _score_document,
    lambda *_: None,
    lambda line: line.match_marker(_EXERCISE_PREFIX) or line.match_marker(_SOLUTION),
    "start an exercise like `Exercise 3:`, and move other text into the preamble or an exercise",
)


def read_sheet(document: Document) -> ParsedFile:
    """Return the cards of the sheet in `document`. Its title is the default deck name."""
    source, header, body = document.source, document.header, document.lines
    scanner = _SheetScanner(result := ParseResult(source))
    for index, line in enumerate(body):
        scanner.scan_line(line, body[index + 1 : index + 3])
    preamble = [line for line in scanner.preamble if not line.metadata_end]
    result.skip_markup(*preamble)
    accounting.report_result(document, DIALECT, result)
    while preamble and not preamble[0].text.strip():
        del preamble[0]
    has_sections = _check_preamble(source, preamble, len(scanner.exercises))
    names = (header.data[key] for key in header.find_spellings(FILE_KEYS, "deckName"))
    title = deck_name = normalize_text(str(next(names, "")))
    if preamble and (not deck_name or HEADING.match(preamble[0].text)):
        title = normalize_text(HEADING.sub(r"\2", preamble.pop(0).text).strip("*_ "))
    if not deck_name:
        header.data["deckName"] = title
    guess = "an exercise sheet, with its opening sections as the preamble" if has_sections else ""
    cards = parse_sheet(scanner.build_sheet(source, title, preamble))
    return ParsedFile(header, cards, format_guess=guess)


def _check_preamble(source: SourceFile, lines: list[Line], exercise_count: int) -> bool:
    """Report a preamble that looks like cards. Return whether any of its `lines` may be a card."""
    titles = [section[0] for section in headings.find_sections_with_text(lines)]
    if [line for line in lines if line.heading_level == 1] == lines[:1]:
        titles = [line for line in titles if line.heading_level > 1]  # drop the sheet's title
    questions = [line for line in titles if headings.is_question(line.title.text)]
    questions += blocks.find_answered_questions(lines)
    topics = [line for line in titles if not _PREAMBLE_WORD.search(line.text)]
    if questions and len(questions) >= min(2, exercise_count):
        first = questions[0]
    elif len(topics) > max(1, exercise_count):
        first = topics[0]
    else:
        return bool(questions or topics)
    message = "this may be a card, or part of the preamble of the exercises below"
    hint = "move cards to a separate file, or write the preamble without headings and Q: lines"
    source.add_diagnostic("error", "misread", (first.start, first.end), message, hint)
    return True


class _ScannedExercise(NamedTuple):
    builder: CardBuilder
    number: str
    title: Line
    # An index into `_SheetScanner.levels`, or -1 before the first level.
    level_index: int


class _SheetScanner:
    """Assigns each line of a sheet to the preamble or to a side of an exercise."""

    def __init__(self, result: ParseResult) -> None:
        self.result = result
        self.preamble: list[Line] = []
        self.levels: list[dict[str, Any]] = []
        # The span lookup of each level and exercise, by its path in the sheet's record.
        self.lookups: dict[DataPath, SpanLookup] = {}
        self.exercises: list[_ScannedExercise] = []
        self.builders_by_number: dict[str, CardBuilder] = {}
        self.builder: CardBuilder | None = None
        self.side, self.in_solutions_section = "front", False
        self.heading_level = self.quote_depth = self.details_depth = 0

    def scan_line(self, line: Line, next_lines: list[Line]) -> None:
        may_be_marker = not line.in_code_or_math and _PREFILTER.search(line.text[:80].lower())
        if may_be_marker and self.scan_marker(line, next_lines):
            self.result.skip_markup(line)
            return
        heading = None if line.in_code_or_math else HEADING.match(line.text)
        if heading and len(heading[1]) <= self.heading_level:
            self.builder = None  # another section, such as "Further reading"
        else:
            self.add_text(line)

    def scan_marker(self, line: Line, next_lines: list[Line]) -> bool:
        """Apply `line` if it is a marker, and return whether it is."""
        text = line.text
        if (match := _LEVEL.match(text)) and _is_level_heading(match):
            spans: dict[DataPath, SourceSpan] = {(): SourceSpan(line.start, line.end)}
            self.lookups["levels", len(self.levels)] = spans.get
            name, self.builder = _strip_markup(text[match.end() :]), None
            self.levels.append({"level": match["number"], "name": name, "exercises": []})
        elif match := _EXERCISE.match(text):
            if not (self.in_solutions_section and self.start_solution(line, _EXERCISE)):
                self.start_exercise(line, match)
        elif any(self.start_solution(line, marker) for marker in (_SOLUTION, _SOLUTION_CALLOUT)):
            return True
        elif _SOLUTIONS_HEADING.match(text):
            self.builder, self.in_solutions_section = None, True
        else:
            # A <details> tag around a solution is a marker; any other is the author's markup.
            summaries = (_SOLUTION.match(next_line.text) for next_line in next_lines)
            return bool(_DETAILS_TAG.match(text)) and any(summaries)
        return True

    def start_exercise(self, line: Line, match: re.Match[str]) -> None:
        number, bold, rest = match["number"], match["bold"], line.slice_from(match.end())
        self.heading_level = (match["block"] or "").count("#")
        is_all_bold = bold and line.text.count(bold) == 2 and line.text[-1] in "*_"
        has_title = match["block"] or is_all_bold or not (match["separator"] or bold)
        title_text = _strip_markup(rest.text) if has_title else ""
        title = Line(title_text, rest.start + max(0, rest.text.find(title_text)))
        builder = self.builders_by_number[number] = CardBuilder(line.start)
        self.result.cards.append(builder)
        self.exercises.append(_ScannedExercise(builder, number, title, len(self.levels) - 1))
        self.start_side(builder, "front", line)
        if not has_title:
            self.add_text(rest)

    def start_solution(self, line: Line, marker: re.Pattern[str]) -> bool:
        """Start the back of the exercise that `line` numbers, or else of the current one.

        Return False if `marker` does not match, or there is no such exercise without a solution.
        """
        if not (match := marker.match(line.text)):
            return False
        number = match.groupdict().get("number")
        builder = self.builders_by_number.get(number) if number else self.builder
        if not builder or "back" in builder.sides:
            if self.builder and marker is not _EXERCISE:
                self.check_extra_solution(line, self.builder, number if not builder else None)
            return False
        self.start_side(builder, "back", line)
        self.add_text(line.slice_from(match.end()))
        return True

    def check_extra_solution(
        self, line: Line, current: CardBuilder, unknown_number: str | None
    ) -> None:
        """Add an error if the solution at `line`, inside `current`, belongs to another exercise."""
        back = current.sides.get("back", ())
        if unknown_number:
            message = f"this is the solution of exercise {unknown_number}, which is not above it"
        elif any(other.match_marker(_EXERCISE_PREFIX) for other in back[-50:]):
            message = "this is a second solution, so the start of an exercise was not recognized"
        else:
            return
        self.result.add_error(
            line, InputError("misread", message, "start each exercise like `Exercise 3:`")
        )

    def start_side(self, builder: CardBuilder, side: str, marker: Line) -> None:
        self.builder, self.side, self.details_depth = builder, side, 0
        self.quote_depth = marker.text.removesuffix(marker.text.lstrip("> ")).count(">")
        builder.sides[side] = []

    def add_text(self, line: Line) -> None:
        line = line.remove_quotes(self.quote_depth)
        if not line.in_code_or_math:
            self.details_depth += line.text.count("<details") - line.text.count("</details>")
            if self.details_depth < 0:
                # This tag closes the solution's marker.
                self.details_depth, start = 0, line.text.rfind("</details>")
                line = line.remove_range(start, start + len("</details>"))
        if self.builder:
            self.builder.add_line(self.side, line)
        elif not (self.levels or self.exercises):
            self.preamble.append(line)

    def build_sheet(self, source: SourceFile, title: str, preamble: list[Line]) -> Record:
        """Return the record of the scanned sheet, with spans that point into its text."""
        opening = _build_record(source, CardBuilder(0, {"preamble": preamble}))
        data: dict[str, Any] = {"title": title, "exercises": [], "levels": self.levels}
        for builder, number, title_line, level_index in self.exercises:
            keys = {"number": number, "title": title_line.text}
            if title_line.text and all(map(is_blank_or_rule, builder.sides["front"])):
                builder.sides["front"], keys["title"] = [title_line], ""  # it is the statement
            record = _build_record(source, builder)
            path: DataPath = ("levels", level_index) if level_index >= 0 else ()
            siblings = (self.levels[level_index] if path else data)["exercises"]
            self.lookups[*path, "exercises", len(siblings)] = record.find_span
            siblings.append(keys | record.data)

        def find_span(path: DataPath) -> SourceSpan | None:
            length = 4 if path[:4] in self.lookups else 2
            lookup = self.lookups.get(path[:length])
            return lookup(path[length:]) if lookup else opening.find_span(path)

        return Record(source, data | opening.data, find_span)


def _build_record(source: SourceFile, builder: CardBuilder) -> Record:
    return builder.build_record(source, lambda _, text: inline.normalize_markup(text))


def _is_level_heading(match: re.Match[str]) -> bool:
    """Distinguish "Level 2 — Application" from a sentence that starts the same way."""
    rest = match.string[match.end() :].strip()
    is_short = len(rest) < 60 and not rest.endswith(".") and not re.search(r"[=$]", rest)
    return bool(match["block"]) or (is_short and "level" in match[0].lower())


def _strip_markup(text: str) -> str:
    return re.sub(r"</\w+>", "", text).strip("*_() \t")
