r"""Compiles a card with `\val` or `vary`: each variant as a plain card, then all as one note."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from deckproof.claims.card import build_question_scope
from deckproof.claims.verdict import FieldAnswer, FieldClaim, UncoveredNumber
from deckproof.compiler import compiled
from deckproof.compiler.card_files import CardFiles
from deckproof.compiler.compiled import ClaimCounts, CompileResult, serialize_details
from deckproof.compiler.computed.angles import AngleConvention
from deckproof.compiler.computed.evaluation import CardScope
from deckproof.compiler.computed.sampling import Sample, SamplingError, draw_samples, format_sample
from deckproof.compiler.computed.substitution import ValTemplate
from deckproof.compiler.field_texts import get_field_texts, replace_field_texts
from deckproof.core.diagnostics import Diagnostic, FieldDiagnostic, FieldSpan, Severity
from deckproof.core.model import ANSWER_STATUSES, CardContent, Settings
from deckproof.core.source_map import SourceMappedText
from deckproof.markup.field import FieldOptions, Formula, compile_field

type CardCompiler = Callable[[CardContent, Settings, CardFiles], CompileResult]
# A variant's field texts by name, each mapped to its source.
type _Texts = dict[str, SourceMappedText]


class _Variant(NamedTuple):
    # The ranges in `card` and `formulas` index the source text, before substitution.
    card: compiled.CompiledCard
    formulas: list[Formula]
    rendered: compiled.RenderedVariant


def is_computed(content: CardContent, settings: Settings) -> bool:
    r"""Return whether `content` has variant keys, or a `\val` that `settings` does not redefine."""
    if content.vary or content.where or content.variants:
        return True
    if "val" in settings.macros or (content.kind and settings.types[content.kind].is_verbatim):
        return False
    return any(r"\val" in text for text in get_field_texts(content, settings).values())


def compile_computed_card(
    content: CardContent, settings: Settings, files: CardFiles, compile_plain: CardCompiler
) -> CompileResult:
    """Compile each variant of `content` with `compile_plain`, and return them as one card."""
    template = _CardTemplate(content, settings, files)
    try:
        samples = draw_samples(content, template.build_scope) if content.vary else [()]
    except SamplingError as error:
        card = template.compile_variant((), compile_plain).card
        return card._replace(findings=(error.diagnostic,)), []
    variants = [template.compile_variant(sample, compile_plain) for sample in samples]
    cards = [variant.card for variant in variants]
    # The summary counts each card once, by its worst variant.
    worst = max(cards, key=lambda card: _rank_counts(ClaimCounts(*card.claim_counts)))
    distinct = list({variant.card.fields: variant for variant in variants}.values())
    # This derivation is part of the lock format: a change modifies every learner's notes.
    fingerprint = "".join(variant.card.fingerprint for variant in distinct)
    if len(distinct) > 1:
        fingerprint = hashlib.sha256(fingerprint.encode()).hexdigest()[:16]
    rendered = [variant.rendered for variant in distinct]
    answers = filter(None, (card.answer for card in cards))
    answer = min(answers, key=lambda answer: ANSWER_STATUSES.index(answer.status), default=())
    card = cards[-1]._replace(
        answer_record=tuple(answer),
        fields=_join_variants([variant.fields for variant in rendered], fingerprint),
        fingerprint=fingerprint,
        format1_fingerprint="",
        front_image_digest=distinct[0].card.front_image_digest,
        findings=(*_merge_diagnostics(variants), *_validate_variants(content, variants)),
        claim_counts=worst.claim_counts,
        serialized_details=serialize_details(worst.claims, worst.uncovered_numbers, *rendered),
        plots=tuple({plot.file_name: plot for card in cards for plot in card.plots}.values()),
    )
    formulas = {formula.tex: formula for variant in variants for formula in variant.formulas}
    return card, list(formulas.values())


class _CardTemplate:
    r"""A card whose fields have been scanned for `\val`, to be instantiated for each sample."""

    def __init__(self, content: CardContent, settings: Settings, files: CardFiles) -> None:
        self.content, self.settings, self.files = content, settings, files
        self.question_names = ["context", "front"]
        if content.kind:
            fields = settings.types[content.kind].fields
            self.question_names = [f"fields.{f.name}" for f in fields if f.part == "front"]
        texts = get_field_texts(content, settings)
        self.templates = {
            name: ValTemplate(
                text, settings, is_html=content.html, is_question=name in self.question_names
            )
            for name, text in texts.items()
        }
        printed_angles = (
            command.expression
            for template in self.templates.values()
            for command in filter(template.is_angle, template.commands)
        )
        # The expressions are included because a convention is only looked for if it is needed.
        card_text = "\n".join([*texts.values(), str((content.given, content.where))])
        self.angles = AngleConvention(card_text, printed_angles, settings)
        self.answer_names = [name for name in self.templates if name not in self.question_names]

    def bind_sample(self, sample: Sample) -> CardContent:
        return self.content._replace(given=(*self.content.given, *sample))

    def build_scope(self, sample: Sample, question: str = "") -> CardScope:
        """Return the scope of the card's givens, `sample`, the reminder and `question`."""
        options = FieldOptions(self.content.html, self.settings.macros, str, is_packaged=True)
        segments = {
            name: compile_field(name, text, options, allow_clozes="{{c" in text).segments
            for name, text in (("front", question), ("reminder", self.content.reminder))
            if text
        }
        content = self.bind_sample(sample)
        symbols = build_question_scope(content, segments, self.settings, self.files.read_file)
        return CardScope(symbols, self.angles)

    def substitute_fields(self, sample: Sample) -> tuple[_Texts, list[FieldDiagnostic]]:
        """Return each field's text with the values for `sample`, and the evaluation errors."""
        # The question's values may use its literal equations. The answer's values may also use
        # the equations that substitution has completed.
        texts = {name: template.mask_commands() for name, template in self.templates.items()}
        diagnostics: list[FieldDiagnostic] = []
        for names in (self.question_names, self.answer_names):
            if names := [name for name in names if self.templates[name].commands]:
                question = "\n\n".join(texts[name].text for name in self.question_names)
                scope = self.build_scope(sample, question)
            for name in names:
                texts[name], errors = self.templates[name].substitute_values(scope)
                for start, end, error in errors:
                    diagnostics.append(error.to_diagnostic(FieldSpan.from_field(name, start, end)))
        return texts, diagnostics

    def _find_computed_ranges(self, texts: _Texts) -> Iterator[tuple[str, int, int, str]]:
        for name, text in texts.items():
            yield from ((name, *item) for item in self.templates[name].find_value_ranges(text))

    def compile_variant(self, sample: Sample, compile_plain: CardCompiler) -> _Variant:
        """Compile the variant for `sample`, and map its ranges back to the source text."""
        texts, diagnostics = self.substitute_fields(sample)
        plain_texts = {name: text.text for name, text in texts.items()}
        content = replace_field_texts(self.bind_sample(sample), self.settings, plain_texts)
        content = content._replace(computed_ranges=tuple(self._find_computed_ranges(texts)))
        card, formulas = compile_plain(content, self.settings, self.files)
        diagnostics += (_map_diagnostic(item, texts, sample) for item in card.findings)
        claims = [_map_range(claim, texts) for claim in card.claims]
        # A computed number counts as covered.
        numbers = [_map_range(number, texts) for number in card.uncovered_numbers]
        numbers = [n for n in numbers if not self.templates[n.field].overlaps(n.start, n.end)]
        counts = ClaimCounts(*card.claim_counts)
        mapped_card = card._replace(
            findings=tuple(diagnostics),
            claim_counts=tuple(counts._replace(covered=counts.numbers - len(numbers))),
            serialized_details=serialize_details(claims, numbers),
            answer_record=tuple(_map_range(card.answer, texts) if card.answer else ()),
        )
        segments = {name: text.segments for name, text in texts.items()}
        rendered = compiled.RenderedVariant(
            format_sample(sample), card.fields, plain_texts, list(map(tuple, card.claims)), segments
        )
        return _Variant(mapped_card, [_map_formula(item, texts) for item in formulas], rendered)


def _map_range[T: (FieldAnswer, FieldClaim, UncoveredNumber)](item: T, texts: _Texts) -> T:
    start, end = texts[item.field].get_source_range(item.start, item.end)
    return item._replace(start=start, end=end)


def _map_formula(formula: Formula, texts: _Texts) -> Formula:
    text = formula.source.text
    span = texts[formula.field].get_source_range(*formula.source.get_source_range(0, len(text)))
    return formula._replace(source=SourceMappedText.from_replacement(text, *span))


def _map_diagnostic(diagnostic: FieldDiagnostic, texts: _Texts, sample: Sample) -> FieldDiagnostic:
    span = diagnostic.span
    if span.path[:1] == ("given",) and span.path[-1] in dict(sample):
        span = FieldSpan.from_key("vary", span.path[-1])
    elif span.end is not None and (text := texts.get(span.field_name)):
        span = FieldSpan(span.path, *text.get_source_range(span.start, span.end))
    return replace(diagnostic, span=span)


def _rank_counts(counts: ClaimCounts) -> tuple[int, ...]:
    """Return a sort key that is greater for worse `counts`."""
    return counts.wrong, counts.doubtful, counts.unchecked, counts.numbers - counts.covered


def _merge_diagnostics(variants: Sequence[_Variant]) -> Iterator[FieldDiagnostic]:
    """Yield each diagnostic once, with the first sample that causes it unless all samples do."""
    groups: dict[object, list[tuple[str, FieldDiagnostic]]] = {}
    for card, _, rendered in variants:
        for item in card.findings:
            groups.setdefault((item.code, item.span), []).append((rendered.values, item))
    for (values, first), *others in groups.values():
        if len(others) + 1 >= len(variants) and all(first == other for _, other in others):
            yield first
        else:
            suffix = f", and in {len(others)} more" if others else ""
            yield replace(first, message=f"{first.message} (when {values}{suffix})")


def _validate_variants(content: CardContent, variants: list[_Variant]) -> list[FieldDiagnostic]:
    """Return the first problem that concerns the set of `variants` instead of any one of them."""
    severity: Severity = "error"
    key, cards = "vary", [variant.card for variant in variants]
    if not content.vary and (content.where or content.variants):
        key = "where" if content.where else "variants"
        message, hint = f"`{key}` requires `vary`", f"add `vary`, or remove `{key}`"
    elif len({card.ordinals for card in cards}) > 1:
        message, hint = "the variants have different cloze numbers", "use the same clozes in each"
    elif len(cards) > 1 and any("[sound:" in card.fields for card in cards):
        message, hint = "Anki would play the sounds of every variant", "remove the sound or `vary`"
    elif len(cards) > 1 and len({card.fields for card in cards}) == 1:
        severity, message = "warning", f"all {len(cards)} variants are identical"
        hint = r"show a varied symbol with \val{…}"
    else:
        return []
    return [Diagnostic(severity, "bad-vary", FieldSpan.from_key(key), message, hint)]


def _join_variants(variant_fields: Sequence[str], key: str) -> str:
    """Return one note's fields that hold all of `variant_fields`, identified by `key`.

    Without the template's script, the card shows the first variant.
    """
    start_tag = f'<div class="variants" data-key="{key}" data-count="{len(variant_fields)}">'
    values = []
    for first, *others in zip(*(fields.split("\x1f") for fields in variant_fields), strict=True):
        templates = "".join(f"<template>{other}</template>" for other in others)
        values.append(first if set(others) <= {first} else f"{start_tag}{first}{templates}</div>")
    return "\x1f".join(values)
