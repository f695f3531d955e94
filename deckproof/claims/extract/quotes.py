"""Locate the text that a card's `checks` and `unchecked` keys quote."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from deckproof.claims.extract.field_text import TextRange
from deckproof.core.diagnostics import Diagnostic, FieldDiagnostic, FieldSpan, find_closest_match


def find_quote(quote: str, text: str) -> Iterator[tuple[int, int]]:
    """Yield the range of each occurrence of `quote` in `text`, ignoring `*` and `$` inside it.

    An occurrence cannot start or end inside a word or a number: "8.9%" is not in "18.9%".
    """
    if not quote:
        return
    words = (r"[*$]*".join(map(re.escape, word)) for word in quote.split())
    body = r"[*$]*\s[\s*$]*".join(words)
    prefix = r"(?<![\d.])" if quote[0].isdigit() else r"(?<![^\W_])" if quote[0].isalpha() else ""
    suffix = r"(?!\.?\d)" if quote[-1].isdigit() else r"(?![^\W_])" if quote[-1].isalpha() else ""
    yield from (match.span() for match in re.finditer(prefix + body + suffix, text))


def report_stale_quote(quote: str, texts: Mapping[str, str], span: FieldSpan) -> FieldDiagnostic:
    """Return the error at `span` for a `quote` that is in none of the field `texts`."""
    words = " ".join(texts.values()).replace("*", "").replace("$", " ").split()[:2000]
    size = max(1, len(quote.split()))
    phrases = {" ".join(words[start : start + size]).strip(".,;:()") for start in range(len(words))}
    hint = "copy the text exactly as it is written on the card"
    if len(quote) < 200 and (closest := find_closest_match(quote, phrases, cutoff=0.55)):
        hint = f'the card has "{closest}"; correct the quote or the card'
    return Diagnostic("error", "stale-quote", span, f'"{quote}" is not on this card', hint)


class SuppressedSpans(NamedTuple):
    """The source ranges that a card's `unchecked` key marks as intentionally false."""

    # Each is a field name, and a start and an end in that field's source.
    ranges: tuple[tuple[str, int, int], ...] = ()

    def overlaps_range(self, text_range: TextRange) -> bool:
        """Return whether any suppressed range overlaps `text_range`."""
        if not self.ranges:
            return False
        first, last = text_range.field.get_source_range(text_range.start, text_range.end)
        return any(
            name == text_range.field.name and start < last and first < end
            for name, start, end in self.ranges
        )


def find_suppressed_spans(
    quotes: Iterable[str], texts: Mapping[str, str]
) -> tuple[SuppressedSpans, list[FieldDiagnostic]]:
    """Return the ranges of `quotes` in the field `texts`, and an error for each missing quote."""
    ranges: list[tuple[str, int, int]] = []
    diagnostics = []
    for index, quote in enumerate(quotes):
        matches = [(name, *span) for name in texts for span in find_quote(quote, texts[name])]
        ranges += matches
        if not matches:
            diagnostics.append(report_stale_quote(quote, texts, FieldSpan(("unchecked", index))))
    return SuppressedSpans(tuple(ranges)), diagnostics
