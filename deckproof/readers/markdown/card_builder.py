"""Accumulate the lines of a card in a Markdown file, and convert them to a `Record`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from deckproof.core.diagnostics import FieldSpan
from deckproof.core.model import Data
from deckproof.core.source_map import SourceMappedText
from deckproof.readers.markdown.front_matter import parse_yaml_keys
from deckproof.readers.markdown.hidden_text import HIDDEN_CHARACTER
from deckproof.readers.markdown.lines import Line
from deckproof.readers.source import (
    CONTROL_CHARACTER,
    DataPath,
    Record,
    SourceFile,
    SourceSpan,
    SpanLookup,
    normalize_text,
)

type TextConverter = Callable[[SourceMappedText], SourceMappedText]

_HIDDEN_RUN = re.compile(f" *{HIDDEN_CHARACTER}+")
_NEWLINE = re.compile("\n")


@dataclass(slots=True)
class CardBuilder:
    """The lines of the card that begins at offset `start`, by side."""

    start: int
    sides: dict[str, list[Line]] = field(default_factory=dict)
    metadata_lines: list[Line] = field(default_factory=list)
    # The titles of the headings to show above the question, outermost first.
    context_lines: list[Line] = field(default_factory=list)
    # Keys implied by the dialect's syntax, such as `reverse`. Metadata comments override them.
    keys: dict[str, Data] = field(default_factory=dict)
    # Converts the dialect's cloze syntax on the front to Anki's.
    convert_clozes: TextConverter | None = None

    def add_line(self, side: str, line: Line) -> None:
        """Append `line` to `side`, unless it is a metadata comment."""
        (self.metadata_lines if line.metadata_end else self.sides.setdefault(side, [])).append(line)

    def build_record(
        self, source: SourceFile, rewrite: Callable[[str, SourceMappedText], SourceMappedText]
    ) -> Record:
        """Return the card as a record of `source`, with `rewrite(side, text)` for each side."""
        data: dict[str, Data] = {}
        spans: dict[DataPath, SourceSpan] = {}
        for side, lines in self.sides.items():
            while lines and lines[-1].is_separator:
                lines.pop()
            if lines:
                text = rewrite(side, _join_lines(lines))
                data[side], spans[side,] = text.text, SourceSpan.from_mapped_text(text)
        end = max((span.end for span in spans.values()), default=self.start)
        spans[()] = SourceSpan(self.start, end)
        overrides = None
        if self.context_lines:
            text = rewrite("context", _join_lines(self.context_lines))
            text = text.replace_matches(_NEWLINE, lambda _: " › ")
            overrides = {"context": CONTROL_CHARACTER.sub(" ", normalize_text(text.text))}
            spans["context",] = SourceSpan.from_mapped_text(text)
        metadata_lookups: dict[str | int, SpanLookup] = {}

        def find_span(path: DataPath) -> SourceSpan | None:
            lookup = metadata_lookups.get(path[0]) if path else None
            return lookup((0, *path)) if lookup else spans.get(path)

        for line in self.metadata_lines:
            metadata = parse_yaml_keys(source, line.start, line.metadata_end)
            for key, value in metadata.data.items():
                if key in data:
                    key_range = metadata.get_range(FieldSpan.from_key(key))
                    first_span = find_span((key,)) or spans[()]
                    source.report_duplicate_key(key, key_range, first_span.start)
                data[key], metadata_lookups[key] = value, metadata.find_span
        return Record(source, self.keys | data, find_span, content_overrides=overrides)


def _join_lines(lines: list[Line]) -> SourceMappedText:
    """Return the text of `lines`, without hidden text."""
    text = "\n".join(line.text for line in lines)
    joined = SourceMappedText(text, lines[0].start)
    if len(text) != lines[-1].end - lines[0].start:
        parts: list[SourceMappedText] = []
        for line in lines:
            gap_start, gap_end = line.gap or (line.end, line.end)
            parts.append(SourceMappedText(line.text[: gap_start - line.start], line.start))
            parts.append(SourceMappedText(line.text[gap_start - line.start :] + "\n", gap_end))
        joined = SourceMappedText.join(parts).slice_range(0, len(text))
    return joined.replace_matches(_HIDDEN_RUN, lambda _: "") if HIDDEN_CHARACTER in text else joined
