"""Finds the conclusions in words of an answer, and those of them that no condition proves."""

import re
from collections.abc import Iterator

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.extract import conclusion_words as vocabulary
from deckproof.claims.extract.answers import find_chosen_letters, get_clause, get_sentence
from deckproof.claims.extract.field_text import FieldText, TextRange
from deckproof.claims.log import ClaimLog
from deckproof.claims.status.gap import Gap

_MISSING_CONDITION = "a condition under `checks` for `{}`"
_VALUE = re.compile(r"[\x02\d]")
_BOLD = re.compile(r"\*\*.+?\*\*")
_NEGATION = re.compile(rf"{vocabulary.NEGATION.pattern}|\bnon-", re.I)
# Unlike "keep" or "rises", these take no number, so a recomputed number does not prove them.
_BINARY_CONCLUSION = re.compile(
    r"reject|accept|significant|stationary|outlier|influential|leverage|^\W*(?:yes|no|true|false)\b",
    re.I,
)
# These give the sign of a result, unless the question does.
_CHANGE = re.compile(r"(?:in|de)crease|rise|fall", re.I)
# Anything that may name an option: in brackets, after "option" or "choice", or alone at the end.
_POSSIBLE_LETTER = re.compile(
    r"(?<![\w)\]}])\(([A-Ha-h])\)|\b(?i:option|choice)(?: is)?:? \**([A-H]|[b-h])\b| \**([A-H])\W*$"
)
_SELECTION_REQUEST = re.compile(r"\b(?:which|classify|how many)\b", re.I)
# "Lower is better" and "the drop in deviance" describe a method.
_METHOD = re.compile(
    r"\b(?:\w+er|more|less) is (?:better|worse)|\bthe (?:drop|rise|fall|\w\wcrease) in\b", re.I
)
# So does a statement about any case, if the question asks for no decision.
_GENERIC_SUBJECT = re.compile(r"(?:(?:so|thus|hence|therefore),?)? ?(?:an?|any|each|every) ")


def find_unchecked_conclusions(card: BoundCard, answer: TextRange, log: ClaimLog) -> Iterator[Gap]:
    """Yield each conclusion in `answer` that is neither verified nor proved by a condition."""
    letters = [*find_chosen_letters(card.answers)] if card.option_ranges else []
    if card.option_ranges and not letters and (named := _POSSIBLE_LETTER.search(answer.field.text)):
        letters.append(TextRange(answer.field, *named.span(named.lastindex or 0)))
    for letter in letters:
        if not (log.is_proved(letter) or _is_proved(letter, log, accepts_number=True)):
            yield Gap(letter, "a result that matches option {}, or a condition under `checks`")
    verified = [*letters, *log.conclusion_ranges]

    def is_open(clause: TextRange, *, accepts_number: bool) -> bool:
        is_checked = any(map(clause.overlaps, verified)) or log.is_suppressed(clause)
        return not (is_checked or _is_proved(clause, log, accepts_number=accepts_number))

    question = card.question_text
    asks_for_decision = bool(card.options or vocabulary.DECISION_REQUEST.search(question))
    conclusions = [*_find_conclusions(answer.field)]
    for clause, word in conclusions:
        change = _CHANGE.match(word)
        is_sign = change and change[0].lower() not in question.lower()
        is_binary = bool(is_sign or _BINARY_CONCLUSION.search(word))
        is_generic = not (asks_for_decision or is_binary) and _GENERIC_SUBJECT.match(clause.excerpt)
        if not is_generic and is_open(clause, accepts_number=not is_binary):
            yield Gap(clause, _MISSING_CONDITION)
    is_decided = verified or conclusions or any(map(answer.overlaps, _find_proved_words(log)))
    if asks_for_decision and not is_decided:
        bold = _BOLD.search(answer.field.text)
        reply = answer._replace(start=bold.start(), end=bold.end()) if bold else None
        reply = reply or get_sentence(answer.field, answer.end - 1)
        if is_open(reply, accepts_number=bool(_SELECTION_REQUEST.search(question))):
            yield Gap(reply, _MISSING_CONDITION)


def find_inferred_conclusions(log: ClaimLog) -> Iterator[Gap]:
    """Yield each conclusion that is verified only by the inferred meaning of its words."""
    for clause in map(get_clause, log.conclusion_ranges):
        if not _is_proved(clause, log, accepts_number=False):
            yield Gap(clause, _MISSING_CONDITION, "consistent")


def _find_proved_words(log: ClaimLog) -> list[TextRange]:
    r"""Return the quotes of conditions, and the words that `\val` or a check computes."""
    in_words = (r for r in log.recomputed_ranges if not any(map(str.isdigit, r.excerpt)))
    return [*log.condition_ranges, *in_words]


def _is_proved(clause: TextRange, log: ClaimLog, *, accepts_number: bool) -> bool:
    """Return whether a part of `clause` is proved, and no negation outside it reverses that."""
    proofs = [*_find_proved_words(log), *(log.recomputed_ranges if accepts_number else ())]
    matches = _NEGATION.finditer(clause.field.text, clause.start, clause.end)
    negations = (TextRange(clause.field, *match.span()) for match in matches)
    return all(any(map(part.overlaps, proofs)) for part in (clause, *negations))


def _is_method(word: TextRange, sentence: TextRange) -> bool:
    matches = _METHOD.finditer(word.field.text, sentence.start, sentence.end)
    return any(word.overlaps(TextRange(word.field, *match.span())) for match in matches)


def _find_conclusions(answer: FieldText) -> Iterator[tuple[TextRange, str]]:
    """Yield each clause of `answer` that concludes something in words, with its keyword."""
    text = answer.text
    inferences = [*vocabulary.INFERENCE.find_matches(text)]
    patterns = vocabulary.DECISION_WORD, vocabulary.DIRECTION_WORD
    for pattern, match in ((p, match) for p in patterns for match in p.find_matches(text)):
        word = TextRange(answer, *match.span())
        _, start, end = sentence = get_sentence(answer, word.end - 1)
        is_prominent = (
            not start or end >= len(text.rstrip(".*")) or text.count("**", start, word.start) % 2
        )
        is_inferred = any(start <= m.start() and m.end() <= word.start for m in inferences)
        is_direction = (is_prominent or is_inferred) and not _is_method(word, sentence)
        if pattern is vocabulary.DECISION_WORD or is_direction:
            if not vocabulary.HYPOTHETICAL.search(sentence.excerpt):
                # The reason for a conclusion is a conclusion of its own.
                clause = get_clause(word)
                reasons = vocabulary.REASON.finditer(text, clause.start, word.start)
                starts = (reason.end() for reason in reasons if reason[0] != "as")
                yield clause._replace(start=max(starts, default=clause.start)), match[0]
    for match in inferences:
        clause = get_sentence(answer, match.start())._replace(start=match.start())
        # An inference that has a formula or a number, or introduces one, is checked as that.
        if not _VALUE.search(text, clause.start, clause.end + 3):
            yield clause, match[0]
