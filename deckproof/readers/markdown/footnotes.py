"""Copy each footnote definition in a file to the card sides that reference it."""

import re
from collections import Counter

from deckproof.core.source_map import SourceMappedText
from deckproof.readers.markdown import inline
from deckproof.readers.markdown.lines import Line

_LABEL = re.compile(r"\[\^[\w-]+\]")
_DEFINITION = re.compile(rf"({_LABEL.pattern}):")


def find_definitions(body: list[Line]) -> dict[str, Line]:
    """Map each footnote label in `body` to the line that defines it.

    A line is ordinary text if its label is defined twice, or is non-numeric and unreferenced.
    """
    defined = [(match[1], line) for line in body if (match := line.match_marker(_DEFINITION))]
    if not defined:
        return {}
    counts = Counter(label for label, _ in defined)
    texts = (
        line.text for line in body if not (line.in_code_or_math or line.match_marker(_DEFINITION))
    )
    referenced = {label for text in texts for label in _find_labels(text)}
    referenced |= {label for label in counts if label[2:-1].isdecimal()}
    return {label: line for label, line in defined if label in referenced and counts[label] == 1}


def append_definitions(text: SourceMappedText, footnotes: dict[str, Line]) -> SourceMappedText:
    """Return `text` followed by the definition, from `footnotes`, of each label in it."""
    for label in dict.fromkeys(_find_labels(text.text)):
        if line := footnotes.get(label):
            separator = SourceMappedText.from_replacement("\n\n", line.start, line.start)
            text = SourceMappedText.join([text, separator, SourceMappedText(line.text, line.start)])
    return text


def _find_labels(text: str) -> list[str]:
    return _LABEL.findall(inline.mask_non_prose(text)) if "[^" in text else []
