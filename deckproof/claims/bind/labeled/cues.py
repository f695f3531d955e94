"""Finds the words that suggest a symbol, whatever the grammar of their sentence."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from deckproof.claims.bind.labeled.labels import Label, get_prefix
from deckproof.claims.notations import words
from deckproof.claims.notations.patterns import FilteredPattern, translate_stem
from deckproof.claims.notations.schema import Notation

type Span = tuple[int, int]


class Cue(NamedTuple):
    """A label of a symbol, or the last stem of one of its `cues`."""

    label: Label
    # Of two cues that overlap, the one with more words is the more specific.
    word_count: int
    # The matches of its other stems.
    context: Sequence[Span] = ()

    @property
    def spans(self) -> tuple[Span, ...]:
        """The spans of all its words."""
        return self.label.span, *self.context

    def is_outranked(self, others: Sequence[Cue]) -> bool:
        """Return whether a more specific one of `others` overlaps this cue."""
        rivals = (other for other in others if other.word_count > self.word_count)
        return any(_is_overlapping(self.label.span, other.label.span) for other in rivals)


def _is_overlapping(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def is_covered(spans: Iterable[Span], cues: Sequence[Cue]) -> bool:
    """Return whether each of `spans` overlaps a word of `cues`."""
    known = [span for cue in cues for span in cue.spans]
    return all(any(_is_overlapping(span, other) for other in known) for span in spans)


@cache
def _get_cue_patterns(notation: Notation) -> list[tuple[str, list[FilteredPattern]]]:
    return [
        (name, [*map(translate_stem, cue.split())])
        for name, symbol in notation.symbols.items()
        for cue in symbol.cues
    ]


def find_cues(text: str, span: Span, labels: Sequence[Label], notation: Notation) -> list[Cue]:
    """Return the cues in `span` of the plain `text`, whose names and spellings are `labels`."""
    start, end = span
    sentence = text[start:end]

    def find_spans(stem: FilteredPattern) -> list[Span]:
        return [(start + m.start(), start + m.end()) for m in stem.find_matches(sentence)]

    named = [
        Cue(label, len(words.CONTENT_WORD.findall(text, *label.span)))
        for label in labels
        if start <= label.start < end and not words.OPERAND_SUFFIX.match(text, label.end)
    ]
    cues: list[Cue] = []
    for name, (*others, head) in _get_cue_patterns(notation):
        if (heads := find_spans(head)) and all(found := [*map(find_spans, others)]):
            context = [item for spans in found for item in spans]
            cues += (Cue(Label(name, None, *h, True), len(others) + 1, context) for h in heads)
    return [*named, *(cue for cue in cues if not cue.is_outranked(named))]


def find_targets(text: str, labels: Sequence[Label], notation: Notation) -> dict[int, list[Label]]:
    """Return, by the position of each request in the plain `text`, the symbols that it may mean."""
    targets = {}
    for span in find_requests(text):
        cues = find_cues(text, span, labels, notation)
        # A stem of a symbol that is only ever given does not name a result.
        cues = [
            c for c in cues if c.label in labels or notation.symbols[c.label.symbol].definitions
        ]
        cues = sorted((c for c in cues if not c.is_outranked(cues)), key=lambda c: c.label.start)
        indices = {*map(words.parse_index, words.ELEMENT_INDEX.findall(text, *span))}
        for part in words.REQUEST_PART.finditer(text, *span):
            condition = words.CONDITION.search(text, *part.span())
            start, end = part.start(), condition.start() if condition else part.end()
            own = [cue for cue in cues if start <= cue.label.start < end]
            # "Forecast sales" asks for a forecast, and not for the data that `sales` names.
            if words.REQUEST_VERB.match(text, start):
                own = [cue for cue in own if notation.symbols[cue.label.symbol].definitions]
            heads = _find_heads(own, text)
            if heads and _is_asked(heads, text, (start, end)):
                targets[start] = [_add_index(cue.label, indices, notation) for cue in heads]
    return targets


def find_requests(text: str) -> list[Span]:
    """Return the span of each sentence of the plain `text` that asks for something."""
    spans, sentences = [], [*words.SENTENCE.finditer(text)]
    for sentence in sentences:
        start, end = sentence.span()
        if verb := words.REQUEST_START.search(text, start, end):
            spans.append((verb.end(), end))
        elif words.QUESTION_END.search(sentence[0]):
            spans.append((_skip_clauses(sentence), end))
    # With no usual verb, the last sentence has another: "Recover its standard error."
    commands = (item for item in sentences[-1:] if words.COMMAND.match(text, _skip_clauses(item)))
    return spans or [(_skip_clauses(item), item.end()) for item in commands]


def _skip_clauses(sentence: re.Match[str]) -> int:
    clauses = words.LEADING_CLAUSES.match(sentence.string, *sentence.span())
    return clauses.end() if clauses else sentence.start()


def _find_heads(cues: Sequence[Cue], text: str) -> list[Cue]:
    """Return those of the ordered `cues` that are on the head of the first noun phrase.

    The head of "the slope standard error of the model" is "error", the last of the adjacent words.
    """
    heads: list[Cue] = []
    for cue in cues:
        end = max((head.label.end for head in heads), default=cue.label.start + 1)
        if cue.label.start < end:
            heads.append(cue)
        elif words.MODIFIER_GAP.fullmatch(text, end, cue.label.start) and cue.label.is_in_words:
            heads = [cue]
        else:
            break
    return heads


def _is_asked(heads: Sequence[Cue], text: str, request: Span) -> bool:
    """Return whether `request` asks for `heads`, and not for something that follows from them."""
    label = heads[0].label
    prefix = get_prefix(text, label.start)
    if words.CLOSED_QUESTION.match(text, request[0]):
        return False
    inverse = words.INVERSE_REQUEST.search(text, max(0, request[0] - len("for ")), request[1])
    if inverse and not any(start < inverse.end() for cue in heads for start, _ in cue.context):
        return False
    if words.OPERAND_PREFIX.search(prefix) or words.VALUE_SUFFIX.match(text, label.end):
        return False
    prefixes = words.MODIFIER_PREFIX, words.ATTRIBUTE_PREFIX
    modifiers = (
        *filter(None, (pattern.search(text, request[0], label.start) for pattern in prefixes)),
        *words.DERIVED_REQUEST.finditer(text, *request),
        *words.VARIANT.finditer(text, request[0], label.start),
    )
    return is_covered((match.span() for match in modifiers), heads)


def _add_index(label: Label, indices: set[int | None], notation: Notation) -> Label:
    """Return `label` with the only one of the request's `indices`, if it names a whole list."""
    is_list = notation.symbols[label.symbol].shape == "list" and label.element_index is None
    is_indexed = is_list and len(indices) == 1
    return label._replace(element_index=next(iter(indices))) if is_indexed else label
