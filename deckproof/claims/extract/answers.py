"""Locate a card's final answer, its multiple-choice options and the option that it chooses."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from deckproof.claims.extract import conclusion_words, words
from deckproof.claims.extract.field_text import FieldText, TextRange
from deckproof.claims.extract.mentions import find_mentions
from deckproof.claims.extract.units import find_following_unit
from deckproof.core.choices import OPTION_LETTERS
from deckproof.expr.syntax.spellings import normalize_symbol
from deckproof.markup import cloze

# Stands for whatever the question asks for.
ANY_SUBJECT = "it"

_VALUE = re.compile(rf"\x02[^\x03]*\x03%?|(?:[^\s*,;.]|[.,](?=\d))+(?: (?:{words.SCALE}))?")
_UNIT = re.compile(r"\**(?: (?:square|cubic))? ?[^\s,;.*]+")
_CONTINUATION = re.compile(r"\** ?(?:[-+×*/=≈:–]|to\b|\d)")
_LETTER = re.compile(
    r"\x02?(?:\\(?:boxed|text\w*)\{)*\(?([A-Ha-h])(?=[)}.:*\x03]| *(?:\n|$)|,| [-—(])"
)
# The answer ends with a letter: "So option **d**."
_NAMED_OPTION = re.compile(
    r"(?:^|[.,:→⇒\n]|\b(?:so|is|choose|select))[\s*]*(?:option|choice) \**(?=\(?\w[).*\s]*\Z)", re.I
)
_OPTION = re.compile(
    r"(?:^[-* ]*|(?<=\s))\**\(?([A-Ha-h])[.)]\** +(.+?)(?=[,;]?\s+\(?[B-Hb-h][.)] |$)", re.M
)
_FIRST_OPTION = re.compile(r"[Aa][.)]")
_FORMULA = re.compile(r"\x02([^\x03]*)\x03")
_NOUN = re.compile(r"[a-z]{3,}")
# In "find the sum and the product of 4 and 2", the words before "of".
_REQUESTED_PHRASE = re.compile(
    r"(?:(?!\b(?:of|for|at|if|given|when|with|in|from|on|to|by|using|that)\b)[^\d.?\n\x02])*"
)
_RESULT_STATEMENT = re.compile(
    rf"""\b (?P<noun>[a-z]++) \** (?:[ ](?:is|are|equals)|:\**)[ ]
    (?:(?:about|approximately)[ ])? \**
    (?P<result> \x02[^\x03]*\x03 | [-−$£€]?\d[\d.]* | (?:{"|".join(words.CARDINALS)})\b(?![ -]) )
    """,
    re.I | re.X,
)


@lru_cache(maxsize=8)
def find_request(question: str) -> str:
    """Return `question` from its first word such as "find" or "which", or else all of it."""
    verb = conclusion_words.REQUEST.search(question)
    return question[verb.start() :] if verb else question


def find_requested_formulas(question: str) -> set[str]:
    """Return the normalized formulas in the part of `question` that says what to find."""
    return {*map(normalize_symbol, _FORMULA.findall(find_request(question)))}


def find_result_statements(answer: FieldText, question: str) -> dict[str, TextRange]:
    """Return the result in the last "the slope is 2" of each noun that `question` asks for."""
    verbs = conclusion_words.REQUEST.finditer(question)
    phrases = filter(None, (_REQUESTED_PHRASE.match(question, verb.end()) for verb in verbs))
    nouns = {noun for phrase in phrases for noun in _NOUN.findall(phrase[0].lower())}
    nouns = nouns - words.STOP_WORDS - {"there"} | {ANY_SUBJECT}
    results = {
        noun: TextRange(answer, *match.span("result"))
        for match in _RESULT_STATEMENT.finditer(answer.text)
        if (noun := match["noun"].lower()) in nouns
    }
    explicit = (result for result, is_explicit in find_final_answers(answer) if is_explicit)
    marked = [result for result in explicit if any(find_mentions(*result))]
    return results | {ANY_SUBJECT: marked[-1]} if marked else results


def is_outside_clozes(text_range: TextRange, texts: Mapping[str, str]) -> bool:
    """Return whether `text_range` is always visible in a cloze text, given the sources `texts`."""
    field, start, end = text_range
    source = texts.get(field.name, "")
    if "{{" not in source or not cloze.OPENER.search(source):
        return False
    first, last = field.get_source_range(start, end)
    marked = cloze.insert_markers(source, allow_hints=False)
    return 2 * marked.count(cloze.OPEN, 0, last) <= marked.count(cloze.CLOSE, 0, first)


def get_sentence(field: FieldText, position: int) -> TextRange:
    """Return the sentence or line of `field` that contains `position`, without its last stop."""
    start = field.text.rfind("\n", 0, position) + 1
    for stop in conclusion_words.SENTENCE_END.finditer(field.text, start):
        if stop.end() > position:
            return TextRange(field, start, max(stop.start(), position))
        start = stop.end()
    return TextRange(field, start, len(field.text))


def get_clause(word: TextRange) -> TextRange:
    """Return the clause that contains `word`, without a reason that follows `word`."""
    field, start, end = get_sentence(word.field, word.start)
    for boundary in conclusion_words.CLAUSE_BOUNDARY.finditer(field.text, start, end):
        if boundary.start() >= word.end:
            end = boundary.start()
            break
        start = min(boundary.end(), word.start)
    reason = conclusion_words.REASON.search(field.text, word.end, end)
    return TextRange(field, start, reason.start() if reason else end)


def _find_marker_ends(text: str) -> list[int]:
    """Return the position after each marker such as "Answer:" in `text`."""
    if not (keyword := words.ANSWER_KEYWORDS.search(text)):
        return []
    line_start = text.rfind("\n", 0, keyword.start()) + 1
    return [marker.end() for marker in words.ANSWER_MARKER.finditer(text, line_start)]


def find_final_answers(field: FieldText) -> Iterator[tuple[TextRange, bool]]:
    """Yield each final answer in `field`, and whether it is explicit.

    An explicit answer is boxed or follows a marker. Any other is a number in a closing sentence.
    """
    text = field.text
    for box in words.BOXED.finditer(text) if "\\boxed" in text else ():
        yield TextRange(field, *box.span(1)), True
    for start in _find_marker_ends(text):
        if (value := _VALUE.match(text, start)) and not _CONTINUATION.match(text, value.end()):
            unit = (
                _UNIT.match(text, value.end()) if find_following_unit(text, value.end()) else None
            )
            yield TextRange(field, start, (unit or value).end()), True
    if conclusion := words.CONCLUSION.search(text, max(0, len(text) - 300)):
        for mention in find_mentions(field, conclusion.start()):
            if mention.is_integer or "," in mention.text:
                yield mention.range, False


def find_chosen_letters(answers: Iterable[FieldText]) -> Iterator[TextRange]:
    """Yield the range of each option letter that the fields `answers` give as the answer."""
    for field in answers:
        starts = _find_marker_ends(field.text)
        starts += (box.start(1) for box in words.BOXED.finditer(field.text))
        starts = starts or [match.end() for match in _NAMED_OPTION.finditer(field.text)]
        reply = field.text.lstrip("* ")
        # A lowercase "a)" at the start labels the first part of a solution.
        if not starts and field.name == "back" and not reply.lstrip("\x02(")[:1].islower():
            starts = [len(field.text) - len(reply)]
        for start in starts:
            if letter := _LETTER.match(field.text, start):
                yield TextRange(field, *letter.span(1))


def find_lettered_options(front: FieldText) -> list[TextRange]:
    """Return the range of each option's text in `front`, if their letters run A, B, C in order."""
    options = list(_OPTION.finditer(front.text)) if _FIRST_OPTION.search(front.text) else []
    is_in_order = "".join(option[1].upper() for option in options) == OPTION_LETTERS[: len(options)]
    return [TextRange(front, *option.span(2)) for option in options] if is_in_order else []
