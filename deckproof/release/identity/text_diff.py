"""Classifies an edit to one side of a card, from a corrected typo to a changed number."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

lazy from rapidfuzz.distance import OSA, Indel

from deckproof.markup.plain_text import to_plain_text
from deckproof.release.identity import word_lists
from deckproof.release.identity.word_lists import CANONICAL_SYNONYMS, CONTRAST_WORDS, FILLER_WORDS


class EditSize(IntEnum):
    """How much an edit can change the meaning of a text, in increasing order."""

    NONE = 0  # punctuation, spacing or markup
    FILLER = 1  # "the", "is", "show" for "display"
    TYPO = 2  # "teh", "untill"
    LIKELY_TYPO = 3  # "Norwey"
    NEAR_WORD = 4  # a typo or a different word: "Iran", "Iraq"
    WORDS = 5
    CONTRAST = 6  # a number, a symbol, a name, an image, "not"


# Returns whether the rest of the deck indicates that the first word misspells the second.
type MisspellingPredicate = Callable[[str, str], bool]


class Token(NamedTuple):
    """A token of plain text. `kind` is "word", "name", "number", "symbol" or "media"."""

    kind: str
    text: str


_TOKEN = re.compile(
    r"""(?P<media>\[(?:image|sound):\ [^\]]*\])
    | (?P<number>\d+(?:[.,:]\d+)*)
    | (?P<word>[^\W\d_²³¹⁰-₎\u2e80-\ud7ff]+)             # in CJK, each character is a symbol
    | \((?=[^()]*[^\W\d]{3}) | (?<=[^\W\d]{3})[)!]       # next to words, these are punctuation
    | (?<=[^\W\d]{2})-(?=[^\W\d]) | ['’](?=[^\W\d])
    | (?P<symbol>[^\s.,;:?"“”‘’«»¿¡…—。？])
    """,
    re.X,
)
_CANONICAL_OPERATORS = str.maketrans("·⋅*−–÷", "×××--/")
_X_AS_TIMES = re.compile(r"(?<=\d) ?x ?(?=\d)")
_VOWELS = frozenset("aeiouy")
_FUNCTION_WORDS = FILLER_WORDS | CONTRAST_WORDS


@dataclass(slots=True)
class TextDiff:
    """The differences between an old and a new text."""

    size: EditSize = EditSize.NONE
    # The token count of the longer text, and the fraction that is unchanged or only respelled.
    length: int = 0
    kept_ratio: float = 1.0
    # These exclude filler words and typos.
    removed: list[Token] = field(default_factory=list)
    added: list[Token] = field(default_factory=list)
    # Pairs of an old word and the new word that replaced it.
    substitutions: set[tuple[str, str]] = field(default_factory=set)
    # The number of changes that involve only filler words or synonyms.
    filler_count: int = 0
    # The removed and the added letters of each respelled word.
    letter_changes: set[tuple[str, str]] = field(default_factory=set)
    # A word ending changed, as with a tense or a plural.
    is_inflected: bool = False

    @property
    def is_only_numbers(self) -> bool:
        """Whether a number changed, and nothing else but symbols."""
        kinds = {token.kind for token in self.removed + self.added}
        return "number" in kinds and kinds <= {"number", "symbol"}


@lru_cache(maxsize=1024)
def tokenize_text(source: str) -> list[Token]:
    """Return the tokens of the Markdown `source`, without punctuation or markup."""
    text = _X_AS_TIMES.sub("×", to_plain_text(source).translate(_CANONICAL_OPERATORS))
    return [_create_token(match, text) for match in _TOKEN.finditer(text) if match.lastgroup]


def _create_token(match: re.Match[str], text: str) -> Token:
    word, lowercase = match[0], match[0].lower()
    if match.lastgroup != "word":
        return Token(str(match.lastgroup), word)
    preceding = text[max(0, match.start() - 3) : match.start()].rstrip()
    is_sentence_case = preceding[-1:] in ("", ".", "?", "!") and word.istitle()
    if len(word) == 1:
        precedes_word = text[match.end() + 1 : match.end() + 3].isalpha()
        is_article = precedes_word and (word == "a" or (word == "A" and is_sentence_case))
        is_word = is_article or preceding.endswith(("'", "’"))
        return Token("word", lowercase) if is_word else Token("symbol", word)
    is_synonym = is_sentence_case and lowercase in CANONICAL_SYNONYMS
    if lowercase in _FUNCTION_WORDS or word.islower() or is_synonym:
        return Token("word", lowercase)
    return Token("word" if is_sentence_case else "name", word)


def diff_texts(old: str, new: str, is_misspelling: MisspellingPredicate | None = None) -> TextDiff:
    """Return the diff from `old` to `new`. `is_misspelling` can confirm a possible typo."""
    old_tokens, new_tokens = tokenize_text(old), tokenize_text(new)
    diff = TextDiff(length=max(len(old_tokens), len(new_tokens)))
    changed_count = old_start = new_start = 0
    # The last matching block is empty, and marks the end of both sequences.
    for block in Indel.opcodes(old_tokens, new_tokens).as_matching_blocks():
        removed, added = old_tokens[old_start : block.a], new_tokens[new_start : block.b]
        if removed or added:
            changed_count += _record_hunk(diff, removed, added, is_misspelling)
        old_start, new_start = block.a + block.size, block.b + block.size
    diff.kept_ratio = max(0.0, 1 - changed_count / max(diff.length, 1))
    return diff


def is_correction(old: str, new: str, *, is_answer: bool) -> bool:
    """Return whether changing `old` to `new` invalidates what a learner memorized."""
    diff = diff_texts(old, new)
    if any(token.kind in ("number", "symbol") for token in diff.removed):
        return True
    if not is_answer or diff.size <= EditSize.FILLER:
        return False
    # In a very short answer, the spelling is what the learner memorizes.
    return diff.length <= 3 or bool(diff.substitutions) or diff.size is EditSize.CONTRAST


def _record_hunk(
    diff: TextDiff, old: list[Token], new: list[Token], is_misspelling: MisspellingPredicate | None
) -> int:
    """Record in `diff` that `new` replaced `old`; return the count of significant tokens."""
    old_text, new_text = ("".join(token.text for token in tokens) for tokens in (old, new))
    if old_text == new_text and old_text.isalpha() and len(old_text) > 3:
        diff.size = max(diff.size, EditSize.TYPO)  # "data set", "dataset"
        return 0
    for old_token in old[:20]:
        for new_token in new[:20]:
            if size := _classify_respelling(old_token, new_token):
                words = old_token.text.lower(), new_token.text.lower()
                _record_respelling(diff, *words, size, is_misspelling)
                old.remove(old_token)
                new.remove(new_token)
                break
    removed, added = ([t for t in tokens if t.text not in FILLER_WORDS] for tokens in (old, new))
    if len(removed) + len(added) < len(old) + len(new):
        diff.size = max(diff.size, EditSize.FILLER)
        diff.filler_count += not (removed or added)
    for token in removed + added:
        diff.size = max(diff.size, EditSize.CONTRAST if is_contrast(token) else EditSize.WORDS)
    diff.removed += removed
    diff.added += added
    diff.substitutions |= {(a.text.lower(), b.text.lower()) for a in removed[:5] for b in added[:5]}
    return max(len(removed), len(added))


def is_contrast(token: Token) -> bool:
    """Return whether adding or removing `token` changes what a question asks."""
    return token.kind != "word" or token.text in CONTRAST_WORDS


def _record_respelling(
    diff: TextDiff, old: str, new: str, size: EditSize, is_misspelling: MisspellingPredicate | None
) -> None:
    if size > EditSize.TYPO:
        removed, added = Counter(old) - Counter(new), Counter(new) - Counter(old)
        diff.letter_changes.add(("".join(removed), "".join(added)))
        diff.is_inflected |= old[-1] != new[-1]
        size = EditSize.TYPO if is_misspelling and is_misspelling(old, new) else size
    if size is EditSize.NEAR_WORD:
        diff.substitutions.add((old, new))
    diff.size = max(diff.size, size)
    diff.filler_count += size is EditSize.FILLER


def _classify_respelling(old_token: Token, new_token: Token) -> EditSize | None:
    """Return the size of the edit, or None if the tokens are clearly different words."""
    old, new = old_token.text.lower(), new_token.text.lower()
    kinds = {old_token.kind, new_token.kind}
    if "symbol" in kinds:
        # "s" for "is"
        word, letter = (old, new) if len(old) > len(new) else (new, old)
        return EditSize.TYPO if len(word) == 2 and word in FILLER_WORDS and letter in word else None
    if kinds - {"word", "name"}:
        return None
    if old == new:
        is_capitalized = old_token.text[1:] == new_token.text[1:] and new_token.text[1:].islower()
        return EditSize.TYPO if len(old) > 3 or is_capitalized else EditSize.NEAR_WORD  # mW, MW
    if old in CANONICAL_SYNONYMS and new in CANONICAL_SYNONYMS:
        return EditSize.FILLER if CANONICAL_SYNONYMS[old] == CANONICAL_SYNONYMS[new] else None
    function_words = {old, new} & _FUNCTION_WORDS
    if len(function_words) == 2 or old_token.text.isupper() or new_token.text.isupper():
        return None
    distance = OSA.distance(old, new, score_cutoff=2)
    if distance == 1:
        if any(_is_common_word(word) for word in function_words):
            return EditSize.TYPO
        return _classify_keystroke(old, new, is_name=new_token.text.istitle())
    if distance > 2 or min(len(old), len(new)) < 7 or old[:2] != new[:2]:
        return None
    has_same_consonants = _get_consonants(old) == _get_consonants(new)
    return EditSize.LIKELY_TYPO if has_same_consonants else EditSize.NEAR_WORD


def _is_common_word(word: str) -> bool:
    return word in FILLER_WORDS or word in word_lists.QUESTION_WORDS or len(word) > 3


def _classify_keystroke(old: str, new: str, *, is_name: bool) -> EditSize:
    """Return the size of the edit between two words whose edit distance is 1."""
    max_length = max(len(old), len(new))
    if sorted(old) == sorted(new) or _collapse_doubles(old) == _collapse_doubles(new):
        return EditSize.TYPO if max_length > 2 else EditSize.NEAR_WORD
    if _strip_accents(old) == _strip_accents(new):
        return EditSize.LIKELY_TYPO
    if old[0] != new[0] or max_length <= 4:
        return EditSize.NEAR_WORD
    substitutions = [{a, b} for a, b in zip(old, new, strict=False) if a != b]
    if len(old) == len(new) and is_name and not substitutions[0] & _VOWELS:
        return EditSize.NEAR_WORD  # Iceland, Ireland
    return EditSize.LIKELY_TYPO


def _collapse_doubles(word: str) -> str:
    return re.sub(r"(.)\1", r"\1", word)


def _get_consonants(word: str) -> list[str]:
    return [letter for letter in _collapse_doubles(word) if letter not in _VOWELS]


def _strip_accents(word: str) -> str:
    letters = unicodedata.normalize("NFD", word)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
