"""`Q:` and `A:`, `P:` and `S:`, and hashcards' clozes: `C:` with brackets, or `T:` and `D:`."""

import re
from itertools import pairwise

from deckproof.core.diagnostics import InputError
from deckproof.core.source_map import SourceMappedText
from deckproof.readers.markdown import clozes, inline
from deckproof.readers.markdown.lines import HORIZONTAL_RULE, Line, is_blank_or_rule
from deckproof.readers.markdown.parser import Dialect, Document, ParseResult, Score

_MARKER = re.compile(
    r"""(?: [ ]{0,3}(?:\d+\.[ ]+)? | (?P<bullet> [ \t]*[-*+][ ]+ ) | (?P<indent> [ \t]+ ) )
    (?:\*\*)? (?: (?P<question> Q|Question|Front ) | (?P<answer> A|Answer|Back )
                | (?P<cloze> C ) | (?P<problem> P ) | (?P<solution> S )
                | (?-i: (?P<term> T ) | (?P<definition> D ) ) )
    (?:[ ]?\d+)? (?:\*\*)? [ ]?[:：](?![\\:]) (?:\*\*(?=\s|$))? [ \t]*                 # **Q1:**
    """,
    re.I | re.X,
)
# Appears next to `P:` and `S:` in a list of symbols: `N: nitrogen`.
_OTHER_SYMBOL = re.compile(r"(?![QAC]:)[A-Z][a-z]?: ")
# Letters that are markers only as a pair, and the roles that such a pair has.
_PAIRS = {("problem", "solution"): ("question", "answer"), ("term", "definition"): ("term", "text")}
_TERM_AND_DEFINITION = re.compile(
    r"\AT:\s*(?P<term>.*?)\s*^D:\s*(?P<definition>.*?)\s*\Z", re.S | re.M
)
# One or two words, or a phrase that starts in lowercase.
_TERM = re.compile(r"[a-z]{2}[^$=]*|[^\W\d]+(?:[ -][^\W\d]+)?")
# Brackets that are not a link, an image, a sound, a callout or a footnote.
_CLOZE = re.compile(
    r"(?<![!\[\]])\[(?!sound:|!|\[|\^)(?P<hidden>[^\[\]]*[^\[\]\s][^\[\]]*)\](?![(\]])"
)
_TEX_BRACKET = re.compile(r"(?:\\left|\\right|\\sqrt|\\)[\[\]]")
# A bracket alone in a code span is also escaped, because it would otherwise end the cloze.
_ESCAPED_BRACKET = re.compile(r"(?<=`)\\(?=[\[\]]`)")


def _classify_lines(lines: list[Line]) -> dict[int, str]:
    """Map each marker line's index to `question`, `answer`, `cloze`, `term` or `ambiguous`."""
    matches = {
        index: match
        for index, line in enumerate(lines)
        if (":" in line.text or "：" in line.text) and (match := line.match_marker(_MARKER))
    }
    # Cards are list items only if the first card is. Otherwise such a line is part of an answer.
    first = next((match for match in matches.values() if match["question"] or match["cloze"]), None)
    roles = {
        index: match.lastgroup or ""
        for index, match in matches.items()
        if (first and first["bullet"]) or not (match["bullet"] or match["indent"])
    }
    classified = {
        index: role for index, role in roles.items() if role in ("question", "answer", "cloze")
    }
    for pair, (first_role, second_role) in _PAIRS.items():
        previous_role = ""
        for index, next_index in pairwise(
            row for row in roles if row in classified or roles[row] in pair
        ):
            if (roles[index], roles[next_index]) != pair or lines[index].text[0] not in "PT":
                if index in classified:
                    previous_role = "solution" if roles[index] == pair[1] else classified[index]
            elif (role := _classify_pair(lines, index, next_index, previous_role)) == "question":
                classified |= {index: first_role, next_index: second_role}
            elif role:
                classified[index] = role
    return {index: role for index, role in sorted(classified.items()) if role != "text"}


def _classify_pair(lines: list[Line], index: int, solution_index: int, previous: str) -> str:
    """Return `question`, `ambiguous`, or "" if the line at `index` is text like `P: phosphorus`.

    `solution_index` is that of the `S:` or `D:` line, and `previous` is the last marker's role.
    """
    above, problem = lines[index - 1], lines[index].text.partition(":")[2].strip()
    is_separated = is_blank_or_rule(above) or above.heading_level
    is_sentence = problem.endswith((".", "?", "!")) and not problem[0].islower()
    if not previous or problem.endswith("?") or (is_separated and is_sentence):
        return "question"
    if previous == "question" and not is_separated:
        return ""
    solution = lines[solution_index].text.partition(":")[2].strip()
    is_term = bool(_TERM.fullmatch(problem) and _TERM.fullmatch(solution))
    preceding = reversed(lines[max(0, index - 3) : index])
    lead_in = next((line for line in preceding if line.text.strip()), above)
    follows_colon = lead_in.text.rstrip().endswith(":") and not lead_in.heading_level
    neighbors = [above, *lines[index + 1 : solution_index + 2]]
    letters = lines[index].text[0], lines[solution_index].text[0]
    is_in_symbol_list = any(
        line.match_marker(_OTHER_SYMBOL) and not (line.text[0] in letters and line.text[1] == ":")
        for line in neighbors
    )
    if (follows_colon and is_term) or (is_in_symbol_list and (is_term or not is_separated)):
        return ""
    if is_separated or (not follows_colon and (is_sentence or previous == "solution")):
        return "question"
    return "" if is_term else "ambiguous"


def find_marker_lines(lines: list[Line]) -> list[Line]:
    """Return those of `lines` that start with a marker of this dialect."""
    return [lines[index] for index in _classify_lines(lines)]


def find_answered_questions(lines: list[Line]) -> list[Line]:
    """Return each `Q:` line of `lines` whose next marker is `A:`."""
    roles = _classify_lines(lines)
    return [
        lines[index]
        for index, next_index in pairwise(roles)
        if roles[index] == "question" and roles[next_index] == "answer"
    ]


def _score_document(document: Document) -> Score:
    lines, roles = document.lines, _classify_lines(document.lines)
    has_cloze = any(role == "cloze" and "[" in lines[index].text for index, role in roles.items())
    has_cloze |= "term" in roles.values() and sum(bool(line.heading_level) for line in lines) < 2
    has_question = "question" in roles.values() and (
        "answer" in roles.values() or not any(line.heading_level for line in lines)
    )
    return Score.SIDE_LABELS if has_cloze or has_question else Score.NONE


def _collect_cards(document: Document, result: ParseResult) -> None:
    lines, roles = document.lines, _classify_lines(document.lines)
    styles = {"Q", "A", "C", "P", "S"}
    for index, line in enumerate(lines):
        role, side = roles.get(index), result.current_side
        if role == "ambiguous":
            message = (
                f"this {line.text[0]}: line may start a card, or be part of the previous answer"
            )
            hint = "for a card, put a blank line before it; for text, make it a list item"
            result.add_error(line, InputError("misread", message, hint))
            result.add_line(line)
        elif role == "term":
            result.add_card([line], convert_clozes=_convert_definition)
        elif role and (marker := _MARKER.match(line.text)):
            style = re.sub(r"\d+", "0", line.text.partition(":")[0].strip(" \t*-"))
            is_text = _is_choice(lines, index, role) if side else role == "answer"
            is_new_style = side == "back" and style not in styles
            if is_text or (is_new_style and not _starts_card(lines, roles, index)):
                result.add_line(line)
                continue
            styles.add(style)
            result.skip_markup(line.slice_range(*marker.span()))
            if role == "answer":
                result.add_line(line.slice_from(marker.end()), "back")
            else:
                converter = _convert_clozes if role == "cloze" else None
                result.add_card([line.slice_from(marker.end())], convert_clozes=converter)
        elif side and line.is_heading_or_rule:
            is_complete = side == "back" or result.cards[-1].convert_clozes
            if _is_between_cards(lines, roles, index) or (
                is_complete and _precedes_cloze(lines, roles, index)
            ):
                result.end_card()
            result.add_line(line)
        else:
            result.add_line(line)


def _starts_card(lines: list[Line], roles: dict[int, str], index: int) -> bool:
    """Return whether a marker such as `Q1:` in an answer follows a blank line or is answered."""
    next_role = next(filter(None, map(roles.get, range(index + 1, index + 100))), "")
    is_separated = not lines[index - 1].text.strip()
    return roles[index] == "question" and (is_separated or next_role == "answer")


def _is_choice(lines: list[Line], index: int, role: str) -> bool:
    """Return whether the `A:` or `C:` at `index` is an option in a list that also has `B:`."""
    nearby = lines[index + 1 : index + 3] if role == "answer" else lines[max(0, index - 2) : index]
    has_option_b = any(line.text.lstrip(" \t-*")[:2].upper() == "B:" for line in nearby)
    return role != "question" and has_option_b


def _is_between_cards(lines: list[Line], roles: dict[int, str], start: int) -> bool:
    """Return whether there are only rules and headings from index `start` to the next card."""
    for index, line in enumerate(lines[start : start + 50], start):
        if not (line.is_separator or line.heading_level):
            return roles.get(index) in ("question", "cloze", "term")
    return True


def _precedes_cloze(lines: list[Line], roles: dict[int, str], start: int) -> bool:
    """Return whether `lines[start]` is `---`, and the unmarked text below it has a cloze."""
    if lines[start].text.strip() != "---":
        return False
    for index in range(start + 1, len(lines)):
        if index in roles or lines[index].match_marker(HORIZONTAL_RULE):
            break
        if lines[index].search_prose(_CLOZE):
            return True
    return False


def _find_card_syntax(line: Line) -> re.Match[str] | None:
    if (marker := line.match_marker(_MARKER)) and marker["answer"]:
        return marker
    return None if line.heading_level else line.search_prose(_CLOZE)


def _convert_definition(source: SourceMappedText) -> SourceMappedText:
    """Convert `T:` and `D:` to a note with one cloze for the term and one for its definition."""
    if not (match := _TERM_AND_DEFINITION.match(source.text)):
        return source
    return source.apply_edits(
        [
            (0, match.start("term"), "Term: {{c1::"),
            (match.end("term"), match.start("definition"), "}}\n\nDefinition: {{c2::"),
            (match.end("definition"), match.end(), "}}"),
        ]
    )


def _convert_clozes(source: SourceMappedText) -> SourceMappedText:
    """Convert the brackets in the prose of `source` to clozes or, if none, those in its math."""
    text = inline.mask_non_prose(source.text)
    if not _CLOZE.search(text):
        text = _TEX_BRACKET.sub(lambda match: "x" * len(match[0]), inline.mask_code(source.text))
    source = clozes.convert_deletions(
        source, map(clozes.Deletion.from_match, _CLOZE.finditer(text))
    )
    return source.replace_matches(_ESCAPED_BRACKET, lambda _: "")


DIALECT = Dialect(
    "Q: and A: blocks",
    _score_document,
    _collect_cards,
    _find_card_syntax,
    "start a question with Q: and a cloze with C:, or make this a <!-- comment -->",
)
