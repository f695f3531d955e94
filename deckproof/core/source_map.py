"""Text that maps each character to its source offset, through any number of edits."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple

# (text_start, source_start, source_end): the text from `text_start` up to the next segment came
# from source[source_start:source_end]. Ranges of equal length map character by character, and
# others only as a whole.
type Segment = tuple[int, int, int]
# (start, end, replacement): replaces text[start:end].
type Edit = tuple[int, int, str]

_get_text_start = itemgetter(0)
_to_nfc = partial(unicodedata.normalize, "NFC")
_WORD = re.compile(r"([^ \t\n\r\x85\xa0\u2028\u2029\u3000\ufeff]+)")


class SourceMappedText(NamedTuple):
    """Text with a source map. Without `segments`, it appears verbatim at source offset `start`."""

    text: str
    start: int = 0
    segments: tuple[Segment, ...] = ()

    @classmethod
    def from_replacement(cls, text: str, start: int, end: int) -> SourceMappedText:
        """Return `text` mapped to the source range from `start` to `end`."""
        return cls(text, start, () if len(text) == end - start else ((0, start, end),))

    @classmethod
    def join(cls, parts: Iterable[SourceMappedText]) -> SourceMappedText:
        """Concatenate `parts`, which must map to the same source."""
        texts: list[str] = []
        segments: list[Segment] = []
        length = start = 0
        for part in parts:
            if not texts:
                start = part.start
            if part.text:
                part_segments = part.segments or ((0, part.start, part.start + len(part.text)),)
                segments += ((length + index, first, last) for index, first, last in part_segments)
                texts.append(part.text)
                length += len(part.text)
        return cls("".join(texts), start, tuple(segments))

    def get_source_range(self, start: int, end: int) -> tuple[int, int]:
        """Return the source range that `text[start:end]` came from."""
        if not self.segments:
            return self.start + start, self.start + end
        if start >= len(self.text):
            return self.segments[-1][2], self.segments[-1][2]
        source_start = self._map_character(start)[0]
        if end <= start:
            return source_start, source_start
        return source_start, self._map_character(min(end, len(self.text)) - 1)[1]

    def _map_character(self, index: int) -> tuple[int, int]:
        """Return the source range that `text[index]` came from."""
        next_index = bisect_right(self.segments, index, key=_get_text_start)
        text_start, source_start, source_end = self.segments[next_index - 1]
        is_last = next_index == len(self.segments)
        text_end = len(self.text) if is_last else self.segments[next_index][0]
        if text_end - text_start != source_end - source_start:
            return source_start, source_end
        offset = source_start + index - text_start
        return offset, offset + 1

    def slice_range(self, start: int, end: int) -> SourceMappedText:
        """Return `text[start:end]` with its source map."""
        text = self.text[start:end]
        if not self.segments or not text:
            return SourceMappedText(text, self.get_source_range(start, start)[0])
        segments = self._copy_segments(start, start + len(text), 0)
        return SourceMappedText(text, segments[0][1], tuple(segments))

    def _copy_segments(self, start: int, end: int, new_start: int) -> list[Segment]:
        """Return the segments of the non-empty `text[start:end]`, moved to index `new_start`."""
        if not self.segments:
            return [(new_start, self.start + start, self.start + end)]
        first = bisect_right(self.segments, start, key=_get_text_start)
        inner = self.segments[first : bisect_left(self.segments, end, key=_get_text_start)]
        if not inner:
            return [(new_start, *self.get_source_range(start, end))]
        # Only the first and the last segment can be cropped.
        shift, last_start = new_start - start, inner[-1][0]
        return [
            (new_start, *self.get_source_range(start, inner[0][0])),
            *[(index + shift, low, high) for index, low, high in inner[:-1]],
            (last_start + shift, *self.get_source_range(last_start, end)),
        ]

    def apply_edits(self, edits: Iterable[Edit]) -> SourceMappedText:
        """Return the text after `edits`, which must be sorted and must not overlap."""
        texts: list[str] = []
        segments: list[Segment] = []
        offset = length = 0
        for start, end, replacement in edits:
            if offset < start:
                segments += self._copy_segments(offset, start, length)
                length += start - offset
            if replacement:
                segments.append((length, *self.get_source_range(start, end)))
                length += len(replacement)
            texts += self.text[offset:start], replacement
            offset = end
        if not texts:
            return self
        if offset < len(self.text):
            segments += self._copy_segments(offset, len(self.text), length)
        source_start = segments[0][1] if segments else self.get_source_range(offset, offset)[0]
        return SourceMappedText("".join(texts) + self.text[offset:], source_start, tuple(segments))

    def replace_matches(
        self, pattern: re.Pattern[str], replace: Callable[[re.Match[str]], str]
    ) -> SourceMappedText:
        """Return the text with each match of `pattern` replaced by `replace(match)`."""
        matches = pattern.finditer(self.text)
        return self.apply_edits((*match.span(), replace(match)) for match in matches)

    def align_whitespace(self, text: str) -> SourceMappedText:
        """Return `text` with this source map. The two texts must differ only in whitespace."""
        if text == self.text:
            return self
        if text and text == self.text.strip():
            start = self.text.index(text)
            return self.slice_range(start, start + len(text))
        return self.apply_edits(_diff_whitespace(self.text, text))

    def normalize_unicode(self) -> SourceMappedText:
        """Return the text in Unicode normalization form NFC."""
        is_normalized = unicodedata.is_normalized("NFC", self.text)
        return self if is_normalized else self.apply_edits(_iter_nfc_edits(self.text))


def _diff_whitespace(old: str, new: str) -> Iterator[Edit]:
    """Yield the edits that change the whitespace of `old` to that of `new`."""
    # Even indexes are whitespace, and odd indexes are words.
    old_parts, new_parts = _WORD.split(old), _WORD.split(new)
    old_starts = [0, *accumulate(map(len, old_parts))]
    last = min(len(old_parts), len(new_parts)) - 1
    for index in range(0, last, 2):
        if old_parts[index] != new_parts[index]:
            yield old_starts[index], old_starts[index + 1], new_parts[index]
    yield old_starts[last], len(old), "".join(new_parts[last:])


def _iter_nfc_edits(text: str) -> Iterator[Edit]:
    """Yield an edit for each cluster of a letter and its combining marks that is not in NFC."""
    start = 0
    for end in range(1, len(text) + 1):
        cluster, lookahead = text[start:end], text[end : end + 1]
        is_combining = lookahead and unicodedata.combining(lookahead)
        if not is_combining and _to_nfc(cluster + lookahead) == _to_nfc(cluster) + _to_nfc(
            lookahead
        ):
            if _to_nfc(cluster) != cluster:
                yield start, end, _to_nfc(cluster)
            start = end
