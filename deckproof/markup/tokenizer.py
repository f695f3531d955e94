"""Tokenize a field into prose, math, code, HTML tags, media references and cloze markers.

The rules for matching delimiters are in `math_delimiters`, `code` and `tags`.
"""

import html
import re
from collections import Counter
from dataclasses import dataclass, field
from re import Match
from typing import Literal, NamedTuple

from deckproof.core import limits
from deckproof.core.diagnostics import InputError
from deckproof.markup import cloze, code, math_delimiters, tags

type TokenKind = Literal[
    "prose",  # rendered as Markdown
    "literal",  # rendered unchanged: an escaped character or an entity
    "verbatim",  # rendered unchanged and not searched for claims: a URL or raw <code>
    "math",
    "display",
    "code",
    "fence",
    "tag",
    "image",
    "sound",
    "cloze",
]
# The start offset, the end offset and the error.
type RangedError = tuple[int, int, InputError]

# The `detail` of a formula in `\\(…\\)` or `\\[…\\]`.
DOUBLED_DELIMITERS = "doubled"


class FieldToken(NamedTuple):
    """A token whose `text` represents the range `start:end` of its field."""

    kind: TokenKind
    text: str
    start: int
    end: int
    # A fence's language, a tag's name (`/b` for a closing tag), an image's attributes, or
    # `DOUBLED_DELIMITERS`.
    detail: str = ""
    # Whether lock format 1 rendered this token differently; see release/lockfile/migration.py.
    differs_from_format1: bool = False


# Each top-level group `name` is dispatched to `_Tokenizer.handle_<name>`.
_HTML_SYNTAX = re.compile(
    r"(?P<math_opener>\\[(\[]|\[\$\$?\])|(?P<math_closer>\\[)\]])"
    r"|(?P<editor_math><anki-mathjax(?P<is_block> block=\"true\")?>"
    r"(?P<tex>(?s:.*?))</anki-mathjax>)"
    r"|(?P<tag><(?P<name>/?[A-Za-z][\w:-]*)(?P<attributes>(?:[\s/][^<>]*)?)>)"
    r"|(?P<comment><!--)"
    r"|(?P<entity>&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[A-Za-z][A-Za-z\d]{1,31});)"
    r"|(?P<sound>\[sound:(?P<track>[^\[\]\n]+)\])"
    r"|(?P<cloze>\{\{c\d[\d,]*::|[{}]|::)"
)
_URL = r"(?:https?://|mailto:)(?:[^\s()<>{}]|\([^\s()]*\))+"
_MARKDOWN_SYNTAX = re.compile(
    r"(?P<dollar>\$)|(?P<environment>\\begin\{(?P<environment_name>[A-Za-z]+\*?)\})"
    r"|(?P<doubled_opener>\\\\(?=[(\[]))|(?P<escape>\\(?![()\[\]])[!-/:-@\[-`{-~])"
    r"|(?P<backticks>`+|~{3,})|(?P<strikethrough>~~)"
    r"|(?P<image>!\[(?P<alt>(?:[^\[\]\n]|\[[^\[\]\n]*\])*+)\]"
    r"\((?P<target>(?:[^()\n]|\([^()\n]*\))*)\))"
    r"|(?P<embed>!\[\[(?P<file>[^\[\]|\n]+?)(?:\\?\|(?P<size>[^\]\n]*))?\]\])"
    r"|(?P<footnote>\[\^(?P<label>[\w-]{1,30})\])"
    rf"|(?P<link>\[(?!\$\$?\])(?=[^\[\]\n]*(?P<tail>\]\((?P<href>{_URL})(?: +\"[^\"\n]*\")?\))))"
    rf"|(?P<autolink><{_URL}>)|(?P<url>(?<=[ps])://[^\s<>{{}}|*]+)|(?P<link_end>\])"
    # Asterisks between operands are operators; as emphasis they would turn 2*3*4 into 234.
    r"|(?P<operator>(?<=[A-Za-z\d)%])\*(?=[A-Za-z\d$]|\.\d)|(?<=[\d)])\*(?=\(|-\d)"
    rf"|(?<=[\d)])\*\*(?=\d))|{_HTML_SYNTAX.pattern}"
)
# Searching for a first character and matching there is several times faster than one search.
_FIRST_CHARACTER = re.compile(r"[$\\`~!\[\]<&{}:*]")
_STRIKETHROUGH_BODY = re.compile(r"[^\s~][^~\n]*~~")
_IMAGE_TITLE = re.compile(r"""\s+(?:"[^"]*"|'[^']*')$""")


def tokenize_field(
    text: str, *, is_html: bool = False, allow_clozes: bool = False
) -> tuple[list[FieldToken], list[RangedError]]:
    """Return the tokens of `text` in order, and its syntax errors.

    `is_html` disables Markdown syntax. Without `allow_clozes`, `{{c1::` is ordinary text.
    """
    tokenizer = _Tokenizer(text, is_html, allow_clozes)
    tokenizer.scan(len(text))
    tokenizer.emit(len(text), len(text))
    for unclosed in tokenizer.open_clozes[: limits.MAX_ERRORS_PER_FIELD]:
        tokenizer.report_unclosed_cloze(*unclosed.opener_range, "end it with }}")
    return tokenizer.tokens, tokenizer.errors


def find_last_token_end(text: str, line_end: int) -> int:
    """Return the end offset of the last non-prose token of `text` that starts before `line_end`."""
    tokenizer = _Tokenizer(text, is_html=False, allow_clozes=False)
    tokenizer.scan(line_end)
    return tokenizer.consumed


def make_unclosed_comment_error() -> InputError:
    """Return the error for a `<!--` whose nearest `-->` belongs to later text."""
    message = "this <!-- comment is not closed, so it would hide the text up to a later -->"
    return InputError("syntax", message, "end it with -->")


@dataclass(slots=True)
class _OpenCloze:
    opener_range: tuple[int, int]
    brace_depth: int = 0
    in_hint: bool = False


@dataclass(slots=True)
class _Tokenizer:
    """Each `handle_*` method takes a match, and emits tokens unless the match is only prose."""

    text: str
    is_html: bool
    allow_clozes: bool
    tokens: list[FieldToken] = field(default_factory=list)
    errors: list[RangedError] = field(default_factory=list)
    # The offset up to which `text` has been emitted.
    consumed: int = 0
    open_clozes: list[_OpenCloze] = field(default_factory=list)
    open_tags: Counter[str] = field(default_factory=Counter)
    in_code: bool = False
    in_strikethrough: bool = False
    # The range of the `](url)` that ends the current link.
    link_tail: tuple[int, int] = (-1, -1)

    def scan(self, end: int) -> None:
        syntax = _HTML_SYNTAX if self.is_html else _MARKDOWN_SYNTAX
        position = 0
        while candidate := _FIRST_CHARACTER.search(self.text, position, end):
            match = syntax.match(self.text, candidate.start())
            if match and (not self.in_code or match.lastgroup in ("tag", "entity", "cloze")):
                try:
                    getattr(self, f"handle_{match.lastgroup}")(match)
                except InputError as error:
                    self.errors.append((*match.span(), error))
            if len(self.errors) >= limits.MAX_ERRORS_PER_FIELD:
                break
            position = max((match or candidate).end(), self.consumed)

    def emit(self, start: int, end: int, *tokens: FieldToken) -> None:
        """Emit the pending text before `start`, then `tokens` in place of `start:end`."""
        if start > self.consumed:
            kind: TokenKind = "verbatim" if self.in_code else "prose"
            pending = self.text[self.consumed : start]
            self.tokens.append(FieldToken(kind, pending, self.consumed, start))
        self.tokens += tokens
        self.consumed = end

    def emit_match(self, match: Match[str], kind: TokenKind, text: str, detail: str = "") -> None:
        self.emit(*match.span(), FieldToken(kind, text, *match.span(), detail))

    def make_math_token(self, start: int, end: int, *, is_display: bool) -> FieldToken:
        tex = self.mark_clozes(self.text[start:end], start, allow_hints=True)
        return FieldToken("display" if is_display else "math", tex, start, end)

    def mark_clozes(self, text: str, offset: int, *, allow_hints: bool) -> str:
        """Return math or code `text` with cloze markers, or unchanged if a cloze is unclosed."""
        if not self.allow_clozes or "{{c" not in text:
            return text
        marked = cloze.insert_markers(text, allow_hints=allow_hints)
        if marked.count(cloze.OPEN) * 2 == marked.count(cloze.CLOSE):
            return marked
        start = marked.index(cloze.OPEN)
        end = marked.index(cloze.BODY, start) + cloze.BODY_LENGTH
        hint = "close it with }} inside the same formula or code, with its braces balanced"
        self.report_unclosed_cloze(offset + start, offset + end, hint)
        return text

    def report_unclosed_cloze(self, start: int, end: int, hint: str) -> None:
        error = InputError("unclosed-cloze", "this cloze has no closing }}", hint)
        self.errors.append((start, end, error))

    def emit_delimited_math(self, start: int, opener: str) -> bool:
        """Emit the formula that `opener` begins at `start`, and return whether it is closed."""
        body_start = start + len(opener)
        if closer := math_delimiters.find_closer(self.text, body_start, opener):
            is_display = opener not in (r"\(", "[$]")
            token = self.make_math_token(body_start, closer[0], is_display=is_display)
            self.emit(start, closer[1], token)
        return bool(closer)

    def handle_dollar(self, match: Match[str]) -> None:
        text, start = self.text, match.start()
        if end := math_delimiters.find_price_rating_end(text, start):
            differs = "$" in text[end:] or end - start > 3
            self.emit(start, end, FieldToken("literal", text[start:end], start, end, "", differs))
        elif text.startswith("$$", start):
            if not self.emit_delimited_math(start, "$$"):
                self.emit(start, start + 2, FieldToken("literal", "$$", start, start + 2))
                if re.search(r"[\\^_=]", text[start:]):
                    error = math_delimiters.make_unclosed_math_error("$$")
                    self.errors.append((start, start + 2, error))
        elif end := math_delimiters.find_closing_dollar(text, start):
            self.emit(start, end + 1, self.make_math_token(start + 1, end, is_display=False))

    def handle_math_opener(self, match: Match[str]) -> None:
        if self.emit_delimited_math(match.start(), match[0]):
            return
        may_be_escape = not self.is_html and match[0][0] == "\\"
        if not (may_be_escape and math_delimiters.is_escaped_opener(self.text, match.start())):
            raise math_delimiters.make_unclosed_math_error(match[0])
        self.handle_escape(match)

    def handle_doubled_opener(self, match: Match[str]) -> None:
        start = match.end() + 1
        if not (formula := math_delimiters.parse_doubled_formula(self.text, start)):
            self.handle_escape(match)
            return
        tex, end = formula
        kind: TokenKind = "math" if self.text[match.end()] == "(" else "display"
        marked = self.mark_clozes(tex, start, allow_hints=True)
        token = FieldToken(kind, marked, start, start + len(tex), DOUBLED_DELIMITERS)
        self.emit(match.start(), end, token)

    def handle_math_closer(self, match: Match[str]) -> None:
        pending = self.text[self.consumed : match.start()]
        if self.is_html or not math_delimiters.is_escaped_closer(pending):
            opener = r"\(" if match[0] == r"\)" else r"\["
            message = f"this {match[0]} has no opening {opener}"
            raise InputError("unclosed-math", message, f"start the formula with {opener}")
        self.handle_escape(match)

    def handle_environment(self, match: Match[str]) -> None:
        closer = f"\\end{{{match['environment_name']}}}"
        if (closer_start := self.text.find(closer, match.end())) < 0:
            raise math_delimiters.make_unclosed_math_error(match[0], closer)
        start, end = match.start(), closer_start + len(closer)
        self.emit(start, end, self.make_math_token(start, end, is_display=True))

    def handle_editor_math(self, match: Match[str]) -> None:
        token = self.make_math_token(*match.span("tex"), is_display=bool(match["is_block"]))
        self.emit(*match.span(), token._replace(differs_from_format1=True))

    def handle_escape(self, match: Match[str]) -> None:
        self.emit_match(match, "literal", match[0][1])

    def handle_operator(self, match: Match[str]) -> None:
        self.emit_match(match, "literal", match[0])

    def handle_entity(self, match: Match[str]) -> None:
        self.emit_match(match, "verbatim" if self.in_code else "literal", html.unescape(match[0]))

    def handle_strikethrough(self, match: Match[str]) -> None:
        if self.in_strikethrough or _STRIKETHROUGH_BODY.match(self.text, match.end()):
            self.in_strikethrough = not self.in_strikethrough
            name = "del" if self.in_strikethrough else "/del"
            self.emit_match(match, "tag", f"<{name}>", name)

    def handle_backticks(self, match: Match[str]) -> None:
        if fence := code.find_fence(match):
            # Errors are located in the source text, because dedenting changes the offsets.
            source = self.text[fence.start + 1 : fence.end]
            body = fence.body
            if self.mark_clozes(source, fence.start + 1, allow_hints=False) != source:
                body = cloze.insert_markers(body, allow_hints=False)
            token = FieldToken("fence", body, fence.start, fence.end, fence.language)
            self.emit(match.start(), fence.closer_end, token)
        elif closer := code.find_span_closer(match):
            body = self.text[match.end() : closer.start()].lstrip()
            start = closer.start() - len(body)
            body = self.mark_clozes(body.rstrip(), start, allow_hints=False)
            self.emit(match.start(), closer.end(), FieldToken("code", body, start, closer.start()))

    def handle_image(self, match: Match[str]) -> None:
        target = _IMAGE_TITLE.sub("", match["target"].strip()).removeprefix("<").removesuffix(">")
        self.emit_match(match, "image", target, f' alt="{html.escape(match["alt"])}"')

    def handle_embed(self, match: Match[str]) -> None:
        width = re.search(r"(?:^|\|) *(\d{1,4})(?:x\d+)? *$", match["size"] or "")
        attributes = f' alt="" width="{width[1]}"' if width else ' alt=""'
        token = FieldToken("image", match["file"], *match.span(), attributes, bool(width))
        self.emit(*match.span(), token)

    def handle_sound(self, match: Match[str]) -> None:
        self.emit_match(match, "sound", html.unescape(match["track"]))

    def handle_footnote(self, match: Match[str]) -> None:
        definition = f"\n{match[0]}:"
        # A footnote requires both a definition and a reference.
        if definition in self.text and self.text.count(match[0]) > 1:
            start = match.start()
            end = match.end() + self.text.startswith(definition, start - 1)
            # The tag is named `small`, so that no claim reads the label as an exponent.
            opener = FieldToken("tag", "<sup>", start, start, "small", True)
            label = FieldToken("verbatim", match["label"], start, end)
            self.emit(start, end, opener, label, FieldToken("tag", "</sup>", end, end, "/small"))

    def handle_link(self, match: Match[str]) -> None:
        self.emit_match(match, "tag", f'<a href="{html.escape(match["href"])}">', "a")
        self.link_tail = match.span("tail")

    def handle_link_end(self, match: Match[str]) -> None:
        if match.start() == self.link_tail[0]:
            self.emit(*self.link_tail, FieldToken("tag", "</a>", *self.link_tail, "/a"))

    def handle_autolink(self, match: Match[str]) -> None:
        url = match[0][1:-1]
        self.emit_match(match, "tag", f'<a href="{html.escape(url)}">', "a")
        self.emit_match(match, "verbatim", url)
        self.tokens.append(FieldToken("tag", "</a>", match.end(), match.end(), "/a"))

    def handle_url(self, match: Match[str]) -> None:
        self.emit_match(match, "verbatim", match[0])

    def handle_comment(self, match: Match[str]) -> None:
        if (end := self.text.find("-->", match.end())) >= 0:
            if self.text.find("<!--", match.end(), end) >= 0:
                raise make_unclosed_comment_error()
            self.emit(match.start(), end + 3)

    def handle_tag(self, match: Match[str]) -> None:
        name = match["name"].lower()
        attributes = tags.parse_attributes(match["attributes"].removesuffix("/"))
        # A rejected tag stays as text, so `List<b>` loses no word.
        if name.lstrip("/") not in tags.ALLOWED_TAGS:
            return
        if not (self.is_html or tags.accept_markdown_tag(match, name, attributes, self.open_tags)):
            return
        if name == "img":
            keys = (key for key in ("alt", "width", "height", "title") if key in attributes)
            detail = "".join(f' {key}="{html.escape(attributes[key] or "")}"' for key in keys)
            self.emit_match(match, "image", attributes.get("src") or "", detail)
        else:
            self.emit_match(match, "tag", match[0], name)
        if name.lstrip("/") in ("code", "pre"):
            self.in_code = not name.startswith("/")

    def handle_cloze(self, match: Match[str]) -> None:
        start = match.start()
        if self.allow_clozes and (opener := cloze.OPENER.fullmatch(match[0])):
            self.open_clozes.append(_OpenCloze(match.span()))
            self.emit_match(match, "cloze", cloze.make_open_marker(opener[1]))
        elif self.open_clozes:
            innermost = self.open_clozes[-1]
            if match[0] == "{":
                innermost.brace_depth += 1
            elif match[0] == "}" and innermost.brace_depth and self.text.find("}}", start + 1) >= 0:
                innermost.brace_depth -= 1
            elif self.text.startswith("}}", start):
                self.open_clozes.pop()
                self.emit(start, start + 2, FieldToken("cloze", cloze.CLOSE * 2, start, start + 2))
            elif match[0] == "::" and not innermost.in_hint:
                innermost.in_hint = True
                self.emit_match(match, "cloze", cloze.HINT * 2)
