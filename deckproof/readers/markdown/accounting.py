"""Account for every character of a Markdown file, in any dialect.

A span is on a card, or is markup that the dialect declared. Any other span is *unused*. Unused
card syntax is an error; other unused text is a note in a plugin's file, and a warning elsewhere.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from deckproof.core.diagnostics import InputError
from deckproof.readers.markdown.lines import LAYOUT_LINE, Line, count_characters
from deckproof.readers.markdown.parser import Dialect, Document, ParseResult
from deckproof.readers.source import SourceFile, TextRange

# Up to this much unused text is only a warning, however short the file is.
_MAX_STRAY_CHARS = 300
_UNUSED_RUN = re.compile(b"\0+")
# Between the parts of a card on one line: `::`, `|`, `> `, `## ` or a list marker.
_DELIMITER = re.compile(r"[\s>]*(?:\d+[.)]|[-*+] \[[ x]\])?[\W_]*")
# What a plugin writes directly after a card that it has reviewed or synced.
_CARD_RECORD = re.compile(
    r"(?P<indent>^[ \t>]*)?(?<!`)(?:<!--(?:SR:|ID: ?\d)|\[!sr\||(?<!\S)\^(?:\d{13}|q-\w+)[ \t]*$)",
    re.M,
)


def report_result(
    document: Document, dialect: Dialect, result: ParseResult, rivals: Sequence[Dialect] = ()
) -> None:
    """Report the errors in `result`, and the text of `document` that `dialect` did not use.

    `rivals` are the other dialects whose markers occur in `document`.
    """
    source = document.source
    unused = list(_find_unused_spans(document, result))
    errors = [
        *_find_unused_records(document, dialect, unused),
        *_find_unused_syntax(dialect, unused),
        *_find_rival_cards(document, dialect, rivals if unused else (), unused),
        *result.errors,
    ]
    # One error for each line, the last being the most specific.
    errors_by_line = {source.get_line_number(error[0][0]): error for error in errors}
    for line_number in sorted(errors_by_line):
        source.report_error(*errors_by_line[line_number])
    if not (dialect.is_plugin or errors):
        strays = [line for line in unused if not line.heading_level]
        _report_stray_text(document, dialect, strays, has_cards=bool(result.cards))


def _find_unused_spans(document: Document, result: ParseResult) -> Iterator[Line]:
    """Yield the lines of `document`, or parts of lines, that are neither on a card nor markup."""
    is_used = bytearray(len(document.source.text) + 1)
    for line in result.iter_used_lines():
        start, end = line.start, max(line.end, line.metadata_end)
        is_used[start:end] = b"\1" * (end - start)
    for line in document.lines:
        start, end = line.start, max(line.end, line.metadata_end)
        if is_used.find(0, start, end) < 0:
            continue
        if is_used.find(1, start, end) >= 0:
            for run in _UNUSED_RUN.finditer(is_used, start, end):
                part = line.slice_range(run.start() - start, run.end() - start)
                if not _DELIMITER.fullmatch(part.text):
                    yield part
        elif line.metadata_end or not _is_layout(line):
            yield line


def _is_layout(line: Line) -> bool:
    """Return whether `line` is a rule, an HTML wrapper or blank, which no dialect reports."""
    return line.is_separator or not line.text.strip(" \t>") or bool(LAYOUT_LINE.match(line.text))


def _find_unused_syntax(
    dialect: Dialect, unused: Iterable[Line]
) -> Iterator[tuple[TextRange, InputError]]:
    """Yield an error for each of the `unused` lines that has the card syntax of `dialect`."""
    for line in unused:
        if match := dialect.find_card_syntax(line):
            message = f"this is card syntax, but read as {dialect.name}, it yields no card"
            text_range = line.start + match.start(), line.start + match.end()
            yield text_range, InputError("misread", message, dialect.hint)


def _find_unused_records(
    document: Document, dialect: Dialect, unused: Iterable[Line]
) -> Iterator[tuple[TextRange, InputError]]:
    """Yield an error for each plugin record on or directly below one of the `unused` lines."""
    source = document.source
    by_number = {source.get_line_number(line.start): line for line in unused if line.text.strip()}
    for record in _CARD_RECORD.finditer(source.text) if by_number else ():
        number = source.get_line_number(record.start())
        line = by_number.get(number - 1 if record["indent"] is not None else number)
        if line and not line.in_code_or_math:
            message = (
                f"a plugin recorded this text as a card, but read as {dialect.name}, it is not"
            )
            hint = f"{dialect.hint}; or delete the record on line {number}"
            yield (line.start, line.end), InputError("misread", message, hint)


def _find_rival_cards(
    document: Document, dialect: Dialect, rivals: Iterable[Dialect], unused: Iterable[Line]
) -> Iterator[tuple[TextRange, InputError]]:
    """Yield an error for each complete card of `rivals` that starts on a wholly `unused` line."""
    by_start = {line.start: line for line in unused}
    for rival in rivals:
        for card in rival.parse(document).cards:
            if (line := by_start.get(card.start)) and ("back" in card.sides or card.convert_clozes):
                message = f"this is a card in {rival.name}, but the file is read as {dialect.name}"
                hint = f"move it to another file, or {dialect.hint}"
                yield (line.start, line.end), InputError("misread", message, hint)


def _report_stray_text(
    document: Document, dialect: Dialect, strays: Sequence[Line], *, has_cards: bool
) -> None:
    """Warn of each run of `strays`. If they are most of `document`, report one error instead."""
    source = document.source
    max_stray_chars = max(_MAX_STRAY_CHARS, count_characters(document.lines) / 2)
    if has_cards and count_characters(strays) > max_stray_chars:
        message = f"this file was read as {dialect.name}, but most of its text is not on any card"
        source.report_error(
            (strays[0].start, strays[0].end), InputError("misread", message, dialect.hint)
        )
    else:
        warn_stray_lines(source, strays, dialect.hint)


def warn_stray_lines(source: SourceFile, stray_lines: Iterable[Line], hint: str) -> None:
    """Add one warning with `hint` to `source` for each run of adjacent `stray_lines`."""
    runs: list[TextRange] = []
    for line in stray_lines:
        is_adjacent = runs and not source.text[runs[-1][1] : line.start].strip(" \t\n-*_")
        runs.append((runs.pop()[0] if is_adjacent else line.start, line.metadata_end or line.end))
    for run in runs:
        message = "this text is not part of any card, so it is ignored"
        source.add_diagnostic("warning", "stray-text", run, message, hint)
