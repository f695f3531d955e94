"""Parse a number that is spelled out: "minus three", "two thirds", "one million two hundred"."""

import re

from deckproof.claims.extract import words
from deckproof.claims.extract.words import CARDINALS, DENOMINATORS, OTHER_NUMBERS, SCALES


def parse_number_words(text: str) -> int | float | None:
    """Return the first number spelled out in `text`, or None.

    A cardinal takes precedence over an ordinal: "the first three" is 3.
    """
    # "half-lives" and "third-order" are single tokens, but "two-thirds" is a fraction.
    tokens = re.findall(rf"(?:{'|'.join(DENOMINATORS)})-[a-z]+|[a-z]+", text.lower())
    start = next((index for index, word in enumerate(tokens) if word in CARDINALS), None)
    if start is None:
        return next((OTHER_NUMBERS[word] for word in tokens if word in OTHER_NUMBERS), None)
    number: int | float
    number, rest = _parse_integer(tokens[start:])
    if rest and number < (denominator := DENOMINATORS.get(rest[0].removesuffix("s"), 0)):
        number /= denominator
    elif rest[:2] == [words.AND, "a"] and rest[2:] and rest[2] in DENOMINATORS:
        number += 1 / DENOMINATORS[rest[2]]
    return -number if start and tokens[start - 1] in words.MINUS else number


def _parse_integer(tokens: list[str]) -> tuple[int, list[str]]:
    """Return the integer that `tokens` start with, and the remaining tokens."""
    total = group = 0
    for index, word in enumerate(tokens):
        is_cardinal_next = index + 1 < len(tokens) and tokens[index + 1] in CARDINALS
        if word in SCALES and SCALES[word] < 1000:
            group *= SCALES[word]
        elif word in SCALES:
            total, group = total + group * SCALES[word], 0
        elif word in CARDINALS and group % 10 == 0:
            group += CARDINALS[word]
        elif not (word == words.AND and total + group >= 100 and is_cardinal_next):
            return total + group, tokens[index:]
    return total + group, []
