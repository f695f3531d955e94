"""Mask the text that must not appear on a card: Obsidian's `%%comments%%` and review schedules."""

import re

from deckproof.core.diagnostics import InputError
from deckproof.readers.source import SourceFile

# Replaces each hidden character, so that offsets are preserved.
HIDDEN_CHARACTER = "\ufdd0"
_TOKEN = re.compile(
    r"""(?P<code> ^[ \t>]*(?P<fence>```+|~~~+) (?s:.*?) ^[ \t>]*(?P=fence) | `[^`\n]+` )
    | (?P<modulo> (?<!\S)[(]?(?:\d+|[A-Za-z])[ ]?%%[ ]?                             # x %% 2, in R,
                  (?![aAI][ ][a-z]) (?:\d+|[A-Za-z])\b )                            # not %% I think
    | (?P<comment> (?<!\d) %% )
    | (?P<schedule> <!--SR: .*? --> | ^>[ ]?\[!sr\|.*(?:\n>.*)* )
    """,
    re.M | re.X,
)
# A later line that may start a card or a side, in any dialect.
_CARD_LINE = re.compile(
    r"""\n (?: [-*>\d. \t]*+ (?: (?:[QACPS]|Question|Answer|Front|Back)[ ]?\d*\**[ ]?[:：]
                               | (?:Exercise|Problem|Question)[ ]\d | \[! | <details | \| )
             | [ ]{0,3}\#{1,6}[ ] | (?:\?\??|START|---+)[ \t]*$ | .*(?:::|;;|\#card) )""",
    re.I | re.M | re.X,
)
# An IPython cell magic such as `%%timeit`, which does not close a comment.
_CELL_MAGIC = re.compile(r"(?<![^\s(\"'])%%[a-z]")
_LINE_END = re.compile(r"[ \t]*$", re.M)


def mask_hidden_text(source: SourceFile) -> str:
    """Return the text of `source` with comments and schedules masked by `HIDDEN_CHARACTER`."""
    text = source.text
    if not ("%%" in text or "SR:" in text or "[!sr" in text):
        return text
    parts: list[str] = []
    copied = end = 0
    while match := _TOKEN.search(text, end):
        start, end = match.span()
        if match["comment"] and (comment_end := _find_comment_end(source, start)):
            end = comment_end
        elif not match["schedule"]:
            continue
        parts += text[copied:start], HIDDEN_CHARACTER * (end - start)
        copied = end
    return "".join(parts) + text[copied:]


def _find_comment_end(source: SourceFile, start: int) -> int | None:
    """Return the end offset of the comment that `%%` opens at `start`, or None if it is text."""
    text = source.text
    closer = text.find("%%", start + 2)
    if closer >= 0 and _CELL_MAGIC.match(text, start) and _CELL_MAGIC.match(text, closer):
        return None
    if closer >= 0 and not _CARD_LINE.search(text, start, closer):
        return closer + 2
    starts_line = not text[text.rfind("\n", 0, start) + 1 : start].strip("> \t")
    if closer < 0:
        # An unclosed `%%` on its own line hides the rest of the file.
        if not (starts_line and _LINE_END.match(text, start + 2)):
            return None
        if _CARD_LINE.search(text, start):
            _report_ambiguous_comment(source, start, "the end of the file")
        return len(text)
    # A comment may hide whole cards, but cannot run from inside one card into another.
    ends_line = bool(_LINE_END.match(text, closer + 2))
    is_at_line_boundary = starts_line or ends_line or text[closer - 1] == "\n"
    if not is_at_line_boundary or (_CELL_MAGIC.match(text, closer) and not starts_line):
        return None
    if not (starts_line and ends_line):
        _report_ambiguous_comment(source, start, f"line {source.get_line_number(closer)}")
    return closer + 2


def _report_ambiguous_comment(source: SourceFile, start: int, end_description: str) -> None:
    message = f"this %% may be text, or a comment that hides the cards up to {end_description}"
    hint = "for text, put it in `backticks`; for a comment, open and close it on lines of their own"
    source.report_error((start, start + 2), InputError("misread", message, hint))
