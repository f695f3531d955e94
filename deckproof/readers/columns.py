"""Classification of column headings, and assignment of columns to card keys.

`assign_columns` decides which column holds which key for every format. A reader supplies only the
candidate columns and the keys that their headings name.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from deckproof.core.diagnostics import InputError, find_closest_match
from deckproof.readers.keys import CARD_KEYS
from deckproof.readers.stock_note_types import get_field_role

SIDES = ("front", "back")
# The number of leading rows from which a column's content is inferred.
SAMPLE_ROW_COUNT = 200

_FRONT_WORDS = frozenset(
    "question front term word prompt frage vorderseite begriff wort pregunta anverso palabra recto"
    " mot pergunta frente domanda vraag pytanie вопрос слово"
    " 问题 正面 单词 問題 表 質問 単語 질문".split()
)
_BACK_WORDS = frozenset(
    "answer back definition meaning translation solution correct description antwort rückseite"
    " bedeutung übersetzung respuesta reverso significado traducción réponse verso traduction"
    " resposta risposta antwoord odpowiedź ответ перевод 答案 背面 释义 裏 答え 意味 답".split()
)
_LANGUAGE_NAMES = (
    "english spanish french german italian portuguese dutch russian polish czech swedish norwegian"
    " danish finnish greek latin turkish arabic hebrew hindi chinese mandarin cantonese japanese"
    " korean vietnamese thai indonesian ukrainian hungarian romanian irish welsh esperanto swahili"
    " deutsch englisch französisch spanisch español espanol inglés ingles français francais anglais"
    " italiano inglese português inglês nederlands engels русский английский polski 中文 英文 英語"
    " 日本語 한국어 en es fr de it pt ru ja jp zh ko nl"
    " kanji kana hiragana katakana romaji hanzi pinyin"
)
_SUBJECT_WORDS = (
    "country capital state city flag name title symbol element formula concept acronym abbreviation"
    " expansion command shortcut action function phrase sentence expression character reading"
    " pronunciation example note hint verb infinitive noun vocabulary vocab date year event author"
    " work drug class muscle origin code key value source target native foreign side input output"
    " text content explanation category topic tag type difficulty level chapter lesson image audio"
    " land hauptstadt país pays capitale"
)
# These also occur as the sides of cards, so they suggest a header but do not establish one.
_ATTRIBUTE_WORDS = frozenset(
    "antonym application artist attribute brand cause characteristic classification"
    " composer condition continent currency detail diagnosis disease dose effect equation fact"
    " feature gender indication ingredient insertion inventor item kind language location mechanism"
    " method mnemonic object organ person plural population position principle property purpose"
    " quantity quote region result role rule significance singular species structure subject"
    " summary symptom synonym syntax tense theorem treatment unit usage use".split()
)
_ANSWER_WORDS = frozenset(("answer", "solution", "response", "correct"))
_HEADING_WORDS = _FRONT_WORDS | _BACK_WORDS | {*_LANGUAGE_NAMES.split(), *_SUBJECT_WORDS.split()}
# Matches the normalized "No.", "Question Number" or "cardId", but not "Atomic number".
_ROW_ID_HEADING = re.compile(
    r"""no | nr | sno | \# | № | index | rank | row | (?:\w+[ ])? id
    | (?:question|ques|q|card|flashcard|note|item|entry|word|term|row|line|serial|s|sl|sr)
      [ ](?:number|num|no)""",
    re.X,
)
# Next to "question" or "answer", these words denote metadata and not the side itself.
_METADATA_WORDS = frozenset(
    "number num no id type image audio count category wrong incorrect option".split()
)


class ColumnSelection(NamedTuple):
    """The columns that the user selected as sides, each by heading, key or 1-based number."""

    front: str = ""
    back: str = ""

    def find_indices(self, headings: Sequence[str]) -> dict[str, int]:
        """Map each selected side to its index in `headings`; empty if one is missing or shared."""
        matches = {side: _find_index(name, headings) for side, name in self._asdict().items()}
        indices = {side: index for side, index in matches.items() if index is not None}
        return indices if len(set(indices.values())) == sum(map(bool, self)) else {}

    def is_reversed(self, headings: Sequence[str]) -> bool:
        """Return whether the first of the two `headings` is selected as the back."""
        indices = self.find_indices(headings)
        return indices.get("front") == 1 or indices.get("back") == 0

    def matches_headings(self, headings: Sequence[str]) -> bool:
        """Return whether columns are selected by name and `headings` contains all those names."""
        names = {name.casefold() for name in self if name and not name.isdecimal()}
        return bool(names) and names <= {heading.casefold() for heading in headings}

    def validate_columns(self, headings: Sequence[str]) -> None:
        """Raise `InputError` unless each selected side is a distinct column among `headings`."""
        if self.find_indices(headings):
            return
        missing = [name for name in self if name and _find_index(name, headings) is None]
        if not missing:
            message = f"front `{self.front}` and back `{self.back}` select the same column"
            raise InputError("bad-value", message, "select two different columns")
        names = [heading for heading in headings if heading]
        if suggestion := find_closest_match(missing[0], names):
            hint = f"did you mean `{suggestion}`?"
        elif names:
            hint = f"use one of {', '.join(names[:20])}"
        elif headings:
            hint = f"the file has no header, so use a column number from 1 to {len(headings)}"
        else:
            hint = "the file's cards are not in columns, so omit --front and --back"
        raise InputError("unknown-key", f"this file has no column or key `{missing[0]}`", hint)


def _find_index(name: str, headings: Sequence[str]) -> int | None:
    folded_headings = [heading.casefold() for heading in headings]
    if name and name.casefold() in folded_headings:
        return folded_headings.index(name.casefold())
    if name.isdecimal() and len(name) < 5 and 0 < int(name) <= len(headings):
        return int(name) - 1
    return None


def assign_columns(
    candidates: Mapping[int, str],
    fixed_indices: Mapping[str, int],
    positional_keys: Sequence[str] = SIDES,
    *,
    back_follows_front: bool = False,
) -> dict[str, int]:
    """Return the column index of each card key. No column is assigned twice.

    `candidates` maps each usable column's index, in order of preference, to the key that its
    heading names, or to "". A key takes its entry in `fixed_indices`, or else the leftmost column
    that names it. Each of `positional_keys` that is still unassigned takes the first free
    candidate. With `back_follows_front`, the back prefers a column to the right of the front.
    """
    indices = dict(fixed_indices)
    for index, key in sorted(candidates.items()):
        if key and index not in indices.values():
            indices.setdefault(key, index)
    for key in positional_keys:
        free_indices = [index for index in candidates if index not in indices.values()]
        if key == "back" and back_follows_front:
            free_indices.sort(key=lambda index: index < indices["front"])
        if free_indices:
            indices.setdefault(key, free_indices[0])
    return indices


def infer_side_indices(
    headings: Sequence[str],
    rows: Sequence[Sequence[str]],
    selected_indices: Mapping[str, int] = frozendict(),
) -> tuple[int, int]:
    """Return the front and back indices of a table with `rows` and at least two `headings`.

    `selected_indices` take precedence. Empty and row-number columns are skipped if two others
    remain, and metadata columns such as `tags` are the last choice.
    """
    usable = []
    for index, heading in enumerate(headings):
        cells = [row[index] for row in rows[:SAMPLE_ROW_COUNT] if index < len(row)]
        if any(cells) and not is_row_number_column(heading, cells):
            usable.append(index)
    if len({*usable, *selected_indices.values()}) < 2:
        usable = list(range(len(headings)))
    usable.sort(key=lambda index: _is_reserved_heading(headings[index]))
    candidates = {index: classify_side(headings[index]) for index in usable}
    fixed_indices = selected_indices or find_stock_side_indices(headings)
    indices = assign_columns(candidates, fixed_indices, back_follows_front=True)
    return indices["front"], indices["back"]


def find_stock_side_indices(headings: Sequence[str]) -> dict[str, int]:
    """Map each side to the index of Anki's name for it in `headings`; empty unless both exist."""
    roles = [get_field_role(heading) for heading in headings]
    return {side: roles.index(side) for side in SIDES} if set(SIDES) <= set(roles) else {}


def find_row_id_indices(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> set[int]:
    """Return the indices of the `headings` whose columns only identify or number the `rows`."""
    indices = set()
    for index, heading in enumerate(headings):
        cells = [row[index] for row in rows if index < len(row) and row[index]]
        if _is_row_id_heading(heading) or is_row_number_column(heading, cells):
            indices.add(index)
    return indices


def split_words(heading: str) -> list[str]:
    """Split `heading` into lowercase singular words: `correctAnswers` gives correct, answer."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).casefold()
    return [_strip_plural(word) for word in re.findall(r"[^\W\d_]+|\d+|[#№]", spaced)]


def _strip_plural(word: str) -> str:
    is_plural = word[-1] in "sn" and word[:-1] in _HEADING_WORDS and word not in _HEADING_WORDS
    return word[:-1] if is_plural else word


def normalize_heading(heading: str) -> str:
    """Return the words of `heading`, as `split_words` gives them, joined by spaces."""
    return " ".join(split_words(heading))


def get_key_name(heading: str) -> str:
    """Return the card key of which `heading` is a name or an alias, or ""."""
    key = CARD_KEYS.find_key(heading)
    return key.name if key else ""


def _is_card_key(heading: str) -> bool:
    # The aliases `q` and `a` are excluded: a one-letter heading may be a quiz option.
    return len(heading) > 1 and bool(get_key_name(heading))


def _is_reserved_heading(heading: str) -> bool:
    return _is_card_key(heading) or not _METADATA_WORDS.isdisjoint(split_words(heading))


def classify_side(heading: str) -> str:
    """Return the side that `heading` names: "front", "back", or "" for neither."""
    if _is_card_key(heading):
        return key if (key := get_key_name(heading)) in SIDES else ""
    words = set(split_words(heading))
    is_front, is_back = bool(words & _FRONT_WORDS), bool(words & _BACK_WORDS)
    if words & _METADATA_WORDS or len(words) > 3 or is_front == is_back:
        return ""
    return "front" if is_front else "back"


def _is_common_heading(cell: str) -> bool:
    words = [word for word in split_words(re.sub(r"\(.*\)", "", cell)) if not word.isdigit()]
    if not 0 < len(words) <= 3 or cell.endswith("?"):
        return False
    return _is_card_key(cell) or set(words) - _METADATA_WORDS <= _HEADING_WORDS


def is_category_name(cell: str) -> bool:
    """Return whether `cell` names a kind of thing, as a heading does: "Drug", but not "Aspirin"."""
    is_attribute = {cell.casefold(), cell.casefold().removesuffix("s")} & _ATTRIBUTE_WORDS
    # Two-letter language codes are ordinary words too.
    return len(cell) > 2 and (bool(is_attribute) or _is_common_heading(cell))


def is_language_name(cell: str) -> bool:
    """Return whether `cell` is the name of a language."""
    return len(cell) > 2 and cell.casefold() in _LANGUAGE_NAMES.split()


def is_question(cell: str) -> bool:
    """Return whether `cell` ends in a question mark."""
    return cell.endswith(("?", "？", "؟"))


def is_question_heading(heading: str) -> bool:
    """Return whether `heading`, such as "Question Text", names a question."""
    return classify_side(heading) == "front" and bool({"question", "q"} & {*split_words(heading)})


def is_answer_heading(heading: str) -> bool:
    """Return whether `heading` names the answer to a question, as opposed to a term's meaning."""
    return not _ANSWER_WORDS.isdisjoint(split_words(heading))


def is_header_row(cells: Sequence[str]) -> bool:
    """Return whether at least two distinct `cells` are common column headings."""
    return sum(map(_is_common_heading, set(cells))) > 1


def _is_row_id_heading(heading: str) -> bool:
    """Return whether `heading`, such as "ID" or "#", names a row identifier."""
    return bool(_ROW_ID_HEADING.fullmatch(normalize_heading(heading)))


def is_row_number_column(heading: str, cells: Sequence[str]) -> bool:
    """Return whether `cells` number the rows. Without a `heading` they must count from 0 or 1."""
    numbers, name = _parse_integers(cells), normalize_heading(heading)
    if len(numbers) < len(cells):
        return False
    # These headings may also name data, so their numbers must increase.
    if name in ("n", "num", "number"):
        return all(previous < current for previous, current in pairwise(numbers))
    if name:
        return _is_row_id_heading(heading)
    is_consecutive = all(previous + 1 == current for previous, current in pairwise(numbers))
    return len(numbers) > 1 and numbers[0] < 2 and is_consecutive


def is_number_column_heading(heading: str, cells: Sequence[str]) -> bool:
    """Return whether `heading`, such as "No." or "Atomic number", labels the integer `cells`."""
    if re.fullmatch(r"(?:\S+ )?(?:number|num|no|n)", normalize_heading(heading)):
        return len(_parse_integers(cells)) == len(cells)
    return not heading.isdecimal() and is_row_number_column(heading, cells)


def _parse_integers(cells: Sequence[str]) -> list[int]:
    matches = (re.fullmatch(r"\s*(\d{1,15})(?:\.0*)?\s*", cell) for cell in cells)
    return [int(match[1]) for match in matches if match]
