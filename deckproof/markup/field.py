"""Compile one field to its HTML, its text segments for claims, its formulas and its diagnostics."""

import html
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from deckproof.anki.templates import MAX_CLOZE_NUMBER
from deckproof.core import limits
from deckproof.core.diagnostics import Diagnostic, FieldDiagnostic, FieldSpan, InputError, Severity
from deckproof.core.source_map import SourceMappedText
from deckproof.markup import cloze, media, prose, raw_html, tex
from deckproof.markup.macros import expand_macros
from deckproof.markup.render import render_tokens
from deckproof.markup.segments import Segment, build_segments
from deckproof.markup.tokenizer import DOUBLED_DELIMITERS, FieldToken, tokenize_field

_HTML_IN_MATH = re.compile(r"&#?\w+;|</?(?:br|div|p|span|b|i|u|font)\b[^<>]*>", re.I)
_INERT_MARKER = re.compile(r"\{\{ ?[cC](\d+) ?::?|\[latex\]")
_BARE_TEX = re.compile(r"\\[A-Za-z]{2,}(?=[{^]|_(?![A-Za-z]{2}))")
_CLOZE_BOUNDARY = re.compile(f"{cloze.OPEN}|{cloze.CLOSE}{{2}}|}}(?=[}}{cloze.CLOSE}])")
# What Anki's cloze parser takes for a formula, even inside `<code>`.
_ANKI_FORMULA = re.compile(r"\\\(.*?\\\)|\\\[.*?\\\]", re.S)


class FieldOptions(NamedTuple):
    """The settings that apply to every field of a card."""

    is_html: bool
    macros: Mapping[str, str]
    # Maps a file name in the text to the file's name in Anki.
    resolve_media: Callable[[str], str]
    # The text ships unchanged, so it is validated but not rendered or repaired.
    is_packaged: bool = False


class Formula(NamedTuple):
    """The `tex` that one card passes to MathJax, and the `field` that contains it."""

    tex: str
    field: str
    # The source text after macro expansion.
    source: SourceMappedText


@dataclass(slots=True)
class CompiledField:
    """The result of compiling the field called `name`."""

    name: str
    html: str = ""
    segments: list[Segment] = field(default_factory=list)
    formulas: list[Formula] = field(default_factory=list)
    findings: list[FieldDiagnostic] = field(default_factory=list)
    cloze_numbers: list[int] = field(default_factory=list)
    # Macro expansions and resolved file names, because a change in them changes the note.
    fingerprint_inputs: list[str] = field(default_factory=list)
    is_blank: bool = True

    def add_error(self, start: int, end: int, error: InputError) -> None:
        """Record `error` for the range `start:end` of this field."""
        self.findings.append(error.to_diagnostic(FieldSpan.from_field(self.name, start, end)))


def has_clozes(front: str, back: str, *, is_html: bool) -> bool:
    """Return whether `front` has a cloze. If there is a `back`, `{{c1::` in code is not one."""
    if not cloze.OPENER.search(front):
        return False
    tokens, _ = tokenize_field(front, is_html=is_html)
    outside_code = (token.text for token in tokens if token.kind not in ("code", "fence"))
    return not back or any(map(cloze.OPENER.search, outside_code))


def compile_field(
    name: str, text: str, options: FieldOptions, *, allow_clozes: bool = False
) -> CompiledField:
    """Compile the `text` of the field `name`. Errors are returned in the result's `findings`."""
    tokens, errors = tokenize_field(text, is_html=options.is_html, allow_clozes=allow_clozes)
    is_blank = not any(token.text.strip() for token in tokens if token.kind != "tag")
    result = CompiledField(name, is_blank=is_blank)
    for ranged_error in errors:
        result.add_error(*ranged_error)
    formulas: list[SourceMappedText] = []
    resolved_texts: list[str] = []
    for token in tokens:
        if token.kind in ("math", "display"):
            formulas.append(_expand_formula(token, options, result))
            resolved_texts.append(_fix_formula(formulas[-1], options, result))
        elif token.kind == "image" and _is_note_embed(token, text):
            result.add_error(token.start, token.end, media.make_note_embed_error(token.text))
            resolved_texts.append("")
        elif token.kind in ("image", "sound"):
            resolved_texts.append(_resolve_media(token, options, result))
    result.segments = build_segments(tokens, formulas)
    if allow_clozes:
        _collect_cloze_numbers(tokens, options, result)
    if allow_clozes and options.is_packaged:
        _check_cloze_closers(text, tokens, result)
    if options.is_packaged:
        return result
    _check_inert_markers(tokens, result)
    if not errors:  # An unclosed formula is already reported.
        _check_bare_tex(tokens, result)
    result.fingerprint_inputs += _find_rendering_changes(tokens)
    try:
        result.html, has_changed = render_tokens(tokens, resolved_texts, is_html=options.is_html)
        if has_changed:
            # This string is hashed into existing locks, and must not change.
            result.fingerprint_inputs.append("as typed")
    except InputError as error:
        result.add_error(0, len(text), error)
    return result


def _find_rendering_changes(tokens: list[FieldToken]) -> Iterator[str]:
    """Yield a fingerprint input for each of `tokens` that existing locks shipped as raw text."""
    for token in tokens:
        if token.detail == DOUBLED_DELIMITERS and token.kind in ("math", "display"):
            yield "doubled delimiters"
        elif token.kind == "prose" and "[!" in token.text and prose.CALLOUT.search(token.text):
            yield "callout"


def _expand_formula(
    token: FieldToken, options: FieldOptions, result: CompiledField
) -> SourceMappedText:
    """Return the TeX of `token` with its macros expanded, or empty text if it is unusable."""
    formula = SourceMappedText(token.text, token.start)
    if options.is_html:
        formula = formula.replace_matches(_HTML_IN_MATH, _decode_html)
    if options.is_packaged and raw_html.MACRO_DEFINITION.search(formula.text):
        return SourceMappedText("", token.start)
    try:
        expanded = expand_macros(formula, options.macros)
        if expanded is not formula:
            result.fingerprint_inputs.append(expanded.text)
        if (length := len(expanded.text)) > (limit := limits.MAX_FORMULA_CHARS):
            message = f"this formula has {length:,} characters, over the limit of {limit:,}"
            raise InputError("limit", message, "split it into several formulas")
    except InputError as error:
        result.add_error(token.start, token.end, error)
        return SourceMappedText("", token.start)
    return expanded


def _fix_formula(formula: SourceMappedText, options: FieldOptions, result: CompiledField) -> str:
    """Return the final TeX of `formula`, and queue it for MathJax if it has no error."""
    fixed, errors = tex.fix_formula(formula, repair=not options.is_packaged)
    # A packaged field is already raw HTML, so HTML in its TeX is not an error.
    errors = [item for item in errors if not (options.is_packaged and item[2].code == "tex-html")]
    for ranged_error in errors:
        result.add_error(*ranged_error)
    if fixed and not errors:
        sides = cloze.render_sides(fixed) if cloze.OPEN in fixed else [fixed]
        result.formulas += (Formula(side, result.name, formula) for side in sides)
    return fixed


def _decode_html(match: re.Match[str]) -> str:
    return " " if match[0][0] == "<" else html.unescape(match[0]).replace("\xa0", " ")


def _is_note_embed(token: FieldToken, text: str) -> bool:
    """Return whether `token` is `![[…]]` in `text`, and names a note."""
    return text.startswith("![[", token.start) and media.is_note_name(token.text)


def _resolve_media(token: FieldToken, options: FieldOptions, result: CompiledField) -> str:
    """Return the URL or packaged file name for `token`, or "" after reporting an error."""
    if media.DATA_URL.match(token.text):
        return token.text
    if media.REMOTE_URL.match(token.text) and token.kind == "image":
        span = FieldSpan.from_field(result.name, token.start, token.end)
        message = "this image is not packaged, so it is shown only while its URL is reachable"
        hint = "save it in media/"
        result.findings.append(Diagnostic("warning", "remote-media", span, message, hint))
        return token.text
    try:
        result.fingerprint_inputs.append(media.resolve_name(token.text, options.resolve_media))
    except InputError as error:
        result.add_error(token.start, token.end, error)
        return ""
    return result.fingerprint_inputs[-1]


def _find_matches(
    pattern: re.Pattern[str], tokens: list[FieldToken]
) -> list[tuple[int, int, re.Match[str]]]:
    """Return each match of `pattern` within one of `tokens`, after its range in the field."""
    return [
        (token.start + match.start(), token.start + match.end(), match)
        for token in tokens
        for match in pattern.finditer(token.text)
    ]


def _collect_cloze_numbers(
    tokens: list[FieldToken], options: FieldOptions, result: CompiledField
) -> None:
    all_numbers: set[int] = set()
    for start, end, marker in _find_matches(cloze.OPEN_MARKER, tokens):
        numbers = list(cloze.find_numbers(marker[0]))
        all_numbers.update(numbers)
        if len(numbers) > 1 and not options.is_packaged:
            message = f"Anki before 25.09 makes no card from a cloze numbered {marker[1]}"
            hint = "nest one cloze for each number: {{c1::{{c2::…}}}}"
            result.add_error(start, end, InputError("bad-cloze", message, hint))
        elif not all(1 <= number <= MAX_CLOZE_NUMBER for number in numbers):
            message = f"cloze number {marker[1]} is outside the range 1 to {MAX_CLOZE_NUMBER}"
            result.add_error(start, end, InputError("bad-cloze", message, "start with {{c1::…}}"))
    result.cloze_numbers = sorted(all_numbers)


def _check_inert_markers(tokens: list[FieldToken], result: CompiledField) -> None:
    prose_tokens = [token for token in tokens if token.kind == "prose"]
    for start, end, marker in _find_matches(_INERT_MARKER, prose_tokens):
        span = FieldSpan.from_field(result.name, start, end)
        message = f"{marker[0]} has no effect here, and is shown as text"
        hint = "write a cloze as {{c1::…}}, on the front" if marker[1] else r"use \(…\) for math"
        result.findings.append(Diagnostic("warning", "inert-marker", span, message, hint))


def _check_bare_tex(tokens: list[FieldToken], result: CompiledField) -> None:
    """Warn of the first TeX macro in the prose of `tokens`."""
    prose_tokens = [token for token in tokens if token.kind == "prose"]
    for start, end, macro in _find_matches(_BARE_TEX, prose_tokens)[:1]:
        span = FieldSpan.from_field(result.name, start, end)
        message = f"{macro[0]} is outside math, and is shown as text"
        hint = "put the formula in $…$, or literal TeX in `backticks`"
        result.findings.append(Diagnostic("warning", "inert-marker", span, message, hint))


def _check_cloze_closers(text: str, tokens: list[FieldToken], result: CompiledField) -> None:
    """Report each `}}` in `text` that Anki pairs differently from the balanced braces of `tokens`.

    Up to version 26.9, the first `}}` ends a cloze. From 26.11, a `}}` inside a formula ends only
    a cloze that starts in that formula.
    """
    boundaries = [offset for match in _ANKI_FORMULA.finditer(text) for offset in match.span()]
    openers: list[int] = []
    for start, _, marker in _find_matches(_CLOZE_BOUNDARY, tokens):
        if marker[0] == cloze.OPEN:
            openers.append(start)
        if marker[0] == cloze.OPEN or not openers:
            continue
        is_closer, index = marker[0] != "}", bisect_right(boundaries, start)
        opener = openers.pop() if is_closer else openers[-1]
        is_skipped = index % 2 == 1 and opener < boundaries[index - 1]
        span = FieldSpan.from_field(result.name, start, start + 2)
        if is_closer and is_skipped:
            delimiter = text[boundaries[index - 1] : boundaries[index - 1] + 2]
            message = (
                f"Anki does not end the cloze at this }}}}, because {delimiter} opens a formula"
            )
            hint = f"split the delimiter: <span>\\</span>{delimiter[1]}"
            result.findings.append(Diagnostic("error", "bad-cloze", span, message, hint))
        elif not is_closer:
            message = f"Anki {'before 26.11 ' * is_skipped}ends the cloze at this }}}}"
            severity: Severity = "warning" if is_skipped else "error"
            result.findings.append(Diagnostic(severity, "bad-cloze", span, message, "write } }"))


def markdown_to_html(text: str) -> str:
    """Render `text` that is not part of a card, without media or validation."""
    tokens = [token for token in tokenize_field(text)[0] if token.kind not in ("image", "sound")]
    formulas = [token.text for token in tokens if token.kind in ("math", "display")]
    return render_tokens(tokens, formulas, is_html=False).html
