"""Reports working that reads another row, column or list item than the question names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.bind.stated_values import StatedValue
from deckproof.claims.extract import conclusion_words as vocabulary
from deckproof.claims.log import ClaimLog, FailureDetails
from deckproof.claims.rules.substitutions import Operand, parse_numbers
from deckproof.claims.verdict import Evidence, Outcome

# The values under each heading of one column's rows, of a table's columns, or of a list's items.
type _Entries = dict[str, list[StatedValue]]

_DATA_LINE = re.compile(r"^(?:.*\|.*|[-*•] .*:.*\d.*)$", re.M)
_LIST_ITEM = re.compile(r"^[-*•] ([^:\n|]{1,40}):(.*)", re.M)
_TOKEN = re.compile(r"(?<![\\a-z])[a-z]+|\d+")
_NOTE = re.compile(r"\([^()]*\)")
_MAX_TEXT_LENGTH = 1_500


def check_entries(operands: Sequence[Operand], card: BoundCard, log: ClaimLog) -> None:
    """Add the evidence against those of `operands` that come from the wrong entry to `log`."""
    if len(card.text) > _MAX_TEXT_LENGTH or not _DATA_LINE.search(card.question_text):
        return
    prose = _DATA_LINE.sub("", card.question_text)
    answer = "\n".join(field.text for field in card.answers)
    occurrences = Counter(parse_numbers(card.question_text))
    by_value = {operand.numeral.value: operand for operand in operands[::-1]}
    for entries in _find_entries(card):
        # Only a number that the question has once identifies its entry.
        numbers = {
            heading: [x for value in values if occurrences[x := abs(value.number)] == 1]
            for heading, values in entries.items()
            if not vocabulary.SHARED_ENTRY.search(heading)
        }
        named = [heading for heading in numbers if _is_named(heading, prose)]
        unused = [h for h in named if numbers[h] and not _has_entry(answer, entries[h])]
        unnamed = [
            (heading, by_value[min(used)])
            for heading, own in numbers.items()
            if heading not in named and not _is_named(heading, answer)
            if (used := by_value.keys() & own)
        ]
        if len(unused) == len(unnamed) == 1:
            ((heading, (text_range, _)),) = unnamed
            message = f"{text_range.excerpt} is for {heading}, and the question names {unused[0]}"
            evidence = Evidence(Outcome.FAILS).add_explanation("the result may depend on it")
            log.add_claim(text_range, evidence, FailureDetails(text_range, message))
            return


def _find_entries(card: BoundCard) -> Iterator[_Entries]:
    for field in card.questions:
        columns: _Entries = defaultdict(list)
        items: _Entries = defaultdict(list)
        lines = [*_LIST_ITEM.finditer(field.text)]
        for value in card.get_values(field):
            if value.row_heading and value.row_heading != value.range.excerpt:
                columns[value.label].append(value)
            for line in (m for m in lines if m.start(2) <= value.range.start < m.end(2)):
                items[field.get_excerpt(*line.span(1)).strip("*")].append(value)
        # Within one column, a number may come from the wrong row while the others are right.
        yield from ({value.row_heading: [value] for value in line} for line in columns.values())
        yield from (columns, items)


def _has_entry(text: str, values: Sequence[StatedValue]) -> bool:
    own = (n.numeral.value for value in values for n in value.evaluation.literals)
    forms = {round(x * scale, 12) for x in own for scale in (1, 100, 0.01)}
    return not forms.isdisjoint(parse_numbers(text))


def _is_named(heading: str, text: str) -> bool:
    """Return whether `text` has the words of `heading`, or an ordinal for the 2 of "PC2"."""
    tokens, text = _TOKEN.findall(_NOTE.sub("", heading).lower()), text.lower()
    # A single letter or a number also occurs with other meanings.
    if len("".join(tokens)) < 2 or not any(map(str.isalpha, tokens)):
        return False
    ordinals = {str(index): word for index, word in enumerate(vocabulary.ORDINALS, 1)}
    spellings = filter(None, (r"[\W_]{0,3}".join(tokens), ordinals.get(tokens[-1])))
    return any(re.search(rf"(?<![a-z]){spelling}s?(?![a-z\d])", text) for spelling in spellings)
