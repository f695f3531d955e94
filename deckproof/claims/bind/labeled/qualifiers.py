"""Detects a question that asks for a variant of a quantity, which the usual formula does not give.

Its nouns cannot show that, since any noun may occur. Its prepositions and conjunctions can: they
are few, and in a plain request each one introduces a given or a symbol.
"""

from collections.abc import Iterator, Sequence

from deckproof.claims.bind.labeled.cues import Span, find_cues, find_requests, is_covered
from deckproof.claims.bind.labeled.labels import Label
from deckproof.claims.extract.field_text import TextRange
from deckproof.claims.notations import words
from deckproof.claims.notations.plain_text import PlainText
from deckproof.claims.notations.schema import Notation
from deckproof.claims.notations.selection import is_suggested


def is_qualified(text: str, labels: Sequence[Label], notation: Notation) -> bool:
    """Return whether the plain `text`, which has `labels`, asks for more than `notation` reads."""
    time_units = {unit.lower() for unit in words.TIME_UNIT.findall(text)}
    if len(time_units) > 1 or words.OWN_DEFINITION.search(text):
        return True
    for request in find_requests(text):
        qualifiers = [*_find_qualifiers(text, request, notation)]
        if qualifiers and not is_covered(qualifiers, find_cues(text, request, labels, notation)):
            return True
    return False


def has_unread_modifier(
    plain: PlainText, labels: Sequence[Label], given_ranges: Sequence[TextRange]
) -> bool:
    """Return whether a request has a word such as "minus" outside `labels` and `given_ranges`."""
    known = [*given_ranges, *(plain.get_range(*label.span) for label in labels)]
    return any(
        not any(map(plain.get_range(*match.span()).overlaps, known))
        for request in find_requests(plain.text)
        for pattern in (words.DERIVED_REQUEST, words.VARIANT, words.SPELLED_COUNT)
        for match in pattern.finditer(plain.text, *request)
    )


def _find_qualifiers(text: str, request: Span, notation: Notation) -> Iterator[Span]:
    """Yield each word in `request` that changes the quantity, unless it is part of a name."""
    yield from (match.span() for match in words.QUALIFIER.finditer(text, *request))
    for clause in words.QUALIFYING_CLAUSE.finditer(text, *request):
        # A clause with a number states a given, and a keyword may name the method.
        has_given = any(map(str.isdigit, clause[0]))
        if not (has_given or is_suggested(notation, clause["last"])):
            yield clause.span("last")
