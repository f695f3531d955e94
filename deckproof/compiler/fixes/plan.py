"""Plans the fixes for one card, and verifies each by recompiling the edited card."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from deckproof.claims.report.replacement import NUMBER
from deckproof.compiler.compiled import CompiledCard
from deckproof.compiler.deck import EditCompiler
from deckproof.compiler.field_texts import get_field_texts, replace_field_texts
from deckproof.compiler.fixes import source_syntax
from deckproof.compiler.variants import is_computed
from deckproof.core.codes import NUMBER_CODES
from deckproof.core.diagnostics import Diagnostic, FieldDiagnostic, FieldSpan, Fix, Location
from deckproof.core.model import Card, Settings
from deckproof.core.source_map import SourceMappedText
from deckproof.readers.formats import WORKBOOK_SUFFIXES
from deckproof.readers.source import Record, TextRange

_MAX_PROPAGATION_STEPS = 30
_SHARED_REASON = "a YAML alias or merge key shares this text, so it would change elsewhere too"
_ENDS_WITH_EQUALS = re.compile(r"(?:=|≈|\\approx)[\s$£€\\]*\Z")
# Code, link targets, media references, URLs and HTML tags, whose numbers are never edited.
_NON_PROSE = re.compile(
    r"```(?s:.*?)```|`[^`\n]*`|\]\([^()\n]*\)|!\[\[.*?\]\]|\[sound:.*?\]|https?://\S+"
    r"|</?[A-Za-z]+(?: [^<>]*)?>"
)
# A field name, and start and end offsets into that field's unedited text.
type _Range = tuple[str, int, int]


class SourceEdit(NamedTuple):
    """Replaces the text `old` at `location` with `new`."""

    location: Location
    old: str
    new: str


class SourceFix(NamedTuple):
    """The edits to a source file that correct one diagnostic and the values derived from it."""

    # The text of the whole file when it was read.
    source_text: str
    edits: list[SourceEdit]
    # Why the fix needs the author's confirmation; "" for a safe fix.
    unsafe_reason: str
    # A YAML alias repeats the edited text, so `fix` does not apply this even on confirmation.
    is_shared: bool = False


@dataclass(frozen=True)
class _EditedCard:
    """A card with `edits` applied, compiled on demand."""

    card: Card
    unedited: CompiledCard
    settings: Settings
    compiler: EditCompiler
    edits: dict[_Range, str]

    @cached_property
    def original_texts(self) -> dict[str, str]:
        """The fields, and the quotes under `checks`, which must change with the quoted number."""
        quotes = {f"checks.{quote}": quote for quote, _ in self.card.content.checks}
        return get_field_texts(self.card.content, self.settings) | quotes

    @cached_property
    def texts(self) -> dict[str, SourceMappedText]:
        edits = sorted(self.edits.items())
        return {
            name: SourceMappedText(text).apply_edits(
                (start, end, new) for (field, start, end), new in edits if field == name
            )
            for name, text in self.original_texts.items()
        }

    @cached_property
    def compiled(self) -> CompiledCard:
        if not self.edits:
            return self.unedited
        content, settings = self.card.content, self.settings
        texts = {name: self.texts[name].text for name in get_field_texts(content, settings)}
        checks = tuple((self.texts[f"checks.{q}"].text, value) for q, value in content.checks)
        edited = replace_field_texts(content, settings, texts)._replace(checks=checks)
        return self.compiler.compile_content(edited)

    @cached_property
    def findings(self) -> dict[tuple[str, _Range], FieldDiagnostic]:
        return {self.get_key(finding): finding for finding in self.compiled.findings}

    def get_key(self, finding: FieldDiagnostic) -> tuple[str, _Range]:
        """Return a key for `finding` that is stable across edits."""
        return finding.code, self.get_original_range(finding.span)

    def get_original_range(self, span: FieldSpan) -> _Range:
        name = span.field_name
        if name not in self.texts or span.end is None:
            return name, 0, 0
        return name, *self.texts[name].get_source_range(span.start, span.end)

    def is_inside_claim(self, number_range: _Range) -> bool:
        name, start, end = number_range
        spans = (FieldSpan.from_field(*claim[:3]) for claim in self.compiled.claims)
        return any(
            field == name and claim_start <= start and end <= claim_end
            for field, claim_start, claim_end in map(self.get_original_range, spans)
        )

    def follows_equals_sign(self, number_range: _Range) -> bool:
        name, start, _ = number_range
        return bool(_ENDS_WITH_EQUALS.search(self.original_texts[name][max(0, start - 12) : start]))

    def iter_numbers(self) -> Iterator[tuple[_Range, str]]:
        """Yield the range and current text of each number, in reading order."""
        for name, mapped in self.texts.items():
            prose = _NON_PROSE.sub(lambda match: " " * len(match[0]), mapped.text)
            for match in NUMBER.finditer(prose):
                yield (name, *mapped.get_source_range(*match.span())), match[0]


def plan_fixes(
    card: Card,
    compiled: CompiledCard,
    settings: Settings,
    compiler: EditCompiler,
    confirm_fix: Callable[[Diagnostic, SourceFix | None, str], bool],
) -> None:
    """Call `confirm_fix(diagnostic, fix, reason)` for each finding of `card`.

    `reason` says why the fix is missing or unsafe. The callback returns whether the fix is
    applied; later findings that an applied fix resolves are skipped.
    """
    original = current = _EditedCard(card, compiled, settings, compiler, {})
    blocker = _find_blocker(card, settings)
    has_unfixed_error = False
    for finding in sorted(compiled.findings, key=_is_in_extra_field):
        key = original.get_key(finding)
        if current.edits and finding.code in NUMBER_CODES and key not in current.findings:
            continue
        latest = current.findings.get(key, finding) if current.edits else finding
        edited, reason = (None, blocker) if blocker else _propagate_fix(current, latest)
        if has_unfixed_error and not reason:
            reason = "an earlier finding on this card may be the cause"
        fix, reason = _to_source_fix(current, edited, reason) if edited else (None, reason)
        if confirm_fix(finding.resolve(card.origin, card.id), fix, reason) and fix and edited:
            current = edited
        else:
            has_unfixed_error |= finding.code == "wrong-number"


def _is_in_extra_field(finding: FieldDiagnostic) -> bool:
    return finding.span.path[:1] == ("extra",)


def _find_blocker(card: Card, settings: Settings) -> str:
    """Return why no finding on `card` can be fixed automatically, or ""."""
    if is_computed(card.content, settings):
        return r"a card with \val or `vary` must be fixed manually"
    if card.origin.file.lower().endswith(WORKBOOK_SUFFIXES):
        return "a workbook must be fixed manually"
    return ""


def _propagate_fix(before: _EditedCard, finding: FieldDiagnostic) -> tuple[_EditedCard | None, str]:
    """Fix `finding`, then each new finding that this causes.

    Return the edited card and why the fix is unsafe ("" if safe), or None and why it failed.
    """
    if not finding.fix:
        return None, "cannot determine which number to change, or its correct value"
    # The findings that follow agreed with the old number, so only the first needs a proof.
    after, unsafe_reason, key = before, finding.fix.unsafe_reason, before.get_key(finding)
    for _ in range(_MAX_PROPAGATION_STEPS):
        if not finding.fix:
            break
        after, copy_reason = _apply_with_copies(after, finding.span, finding.fix)
        unsafe_reason = unsafe_reason or copy_reason
        caused = [item for other, item in after.findings.items() if other not in before.findings]
        if not caused:
            if key in after.findings:
                break
            return after, unsafe_reason or ""
        finding = min(caused, key=lambda item: (_is_in_extra_field(item), item.span.start))
    return None, "the rest of the card would fail its checks with the correct number"


def _apply_with_copies(card: _EditedCard, span: FieldSpan, fix: Fix) -> tuple[_EditedCard, str]:
    """Apply `fix` to the field of `span`, to later copies of its number, and to `checks` quotes.

    Return the edited card, and why editing the copies is unsafe ("" if safe).
    """
    edits = {
        card.get_original_range(FieldSpan(span.path, start, end)): new
        for start, end, new in fix.edits
    }
    start, end, new = fix.edits[-1]
    old = card.texts[span.field_name].text[start:end]
    numbers, target = list(card.iter_numbers()), list(edits)[-1]
    index = next((i for i, (other, _) in enumerate(numbers) if other == target), len(numbers))
    quoted = {other: text for other, text in numbers if other[0].startswith("checks.")}
    later = [(other, text) for other, text in numbers[index + 1 :] if other not in quoted]
    copies = [r for r, text in later if _is_same_number(text, old) and r not in card.edits]
    occurs_earlier = any(_is_same_number(text, old) for _, text in numbers[:index])
    changes_sign = new.startswith("-") or not fix.edits[0][2]
    unsafe_reason = ""
    if copies and changes_sign:
        copies, unsafe_reason = [], f"a later {old} may need its sign changed too"
    elif any(_is_same_number(text, new) for _, text in later):
        # The later steps use the correct value, so an equal number there is not a copy.
        copies = []
    elif copies and (len(edits) > 1 or occurs_earlier):
        copies, unsafe_reason = [], f"a later {old} may be a copy or an unrelated number"
    elif any(map(card.follows_equals_sign, copies)):
        unsafe_reason = f"a later {old} may be the result of a separate calculation"
    elif copies and (len(old) == 1 or not all(map(card.is_inside_claim, copies))):
        unsafe_reason = f"a later {old} may be an unrelated number"
    copies += (other for other, text in quoted.items() if text == old)
    return replace(card, edits=card.edits | edits | dict.fromkeys(copies, new)), unsafe_reason


def _is_same_number(first: str, second: str) -> bool:
    """Compare two numerals, ignoring sign, thousands separators and insignificant zeros."""

    def normalize_numeral(text: str) -> str:
        text = re.sub(r"\D+(?=\d{3}(?!\d))(?<!\.)", "", text.lstrip("-"))
        return (text.rstrip("0").rstrip(".") if "." in text else text).lstrip("0")

    return normalize_numeral(first) == normalize_numeral(second)


def _to_source_fix(
    before: _EditedCard, after: _EditedCard, unsafe_reason: str
) -> tuple[SourceFix | None, str]:
    """Map the edits that `after` adds to the file. Return the fix, and why it is unsafe or None."""
    record, edits, is_shared = after.card.origin, [], False
    assert isinstance(record, Record)
    source = record.source
    for (name, start, end), new in after.edits.items():
        if before.edits.get((name, start, end)) == new:
            continue
        text = after.original_texts[name]
        old = text[start:end]
        value_range, (file_start, file_end) = _locate_number(record, text, (name, start, end))
        raw_old = source.text[file_start:file_end]
        if raw_old != source_syntax.escape_text(old, source, file_start):
            return None, "the file has this number as an escape sequence or through a YAML alias"
        if "," in new and source_syntax.is_comma_delimited(source, *value_range):
            return None, f"the comma in {new} would split this value; put the value in quotes"
        is_shared |= source_syntax.is_shared_by_alias(source, file_start)
        raw_new = source_syntax.escape_text(new, source, file_start)
        edits.append(SourceEdit(source.get_location(file_start, file_end), raw_old, raw_new))
    reason = _SHARED_REASON if is_shared else unsafe_reason
    return SourceFix(source.text, edits, reason, is_shared), reason


def _locate_number(record: Record, text: str, number_range: _Range) -> tuple[TextRange, TextRange]:
    """Return the ranges in the file of the field `text`, and of `number_range` in that field."""
    name, start, end = number_range
    if not name.startswith("checks."):
        span = FieldSpan.from_field(name, start, end)
        return record.get_range(FieldSpan(span.path)), record.get_range(span)
    # A key has no source map, but it can differ only by doubled backslashes.
    key_range = key_start, _ = record.get_range(FieldSpan.from_key("checks", text))
    key_start += record.source.text.startswith(("'", '"'), key_start)
    file_start, file_end = (
        key_start + len(source_syntax.escape_text(text[:offset], record.source, key_start))
        for offset in (start, end)
    )
    return key_range, (file_start, file_end)
