"""Checks and renders one note of a custom type, which the deck or a package defines."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import msgspec

from deckproof.anki.templates import compute_card_ordinals
from deckproof.claims.card import check_card
from deckproof.compiler.card_files import CardFiles
from deckproof.compiler.compiled import CompiledCard, CompileResult, serialize_details
from deckproof.compiler.field_texts import get_field_texts
from deckproof.core import limits
from deckproof.core.diagnostics import Diagnostic, FieldDiagnostic, FieldSpan, InputError
from deckproof.core.model import CardContent, Settings
from deckproof.core.note_types import NoteType
from deckproof.markup import raw_html
from deckproof.markup.field import CompiledField, FieldOptions, compile_field

_CONTROLS_TO_SPACES = dict.fromkeys(set(range(32)) - {9, 10}, " ")
# These parts are checked first. The others follow in the note type's field order.
_PART_ORDER = {"context": 0, "front": 1}


def compile_note(content: CardContent, settings: Settings, files: CardFiles) -> CompileResult:
    """Return the compiled form of `content`, whose `kind` is a custom type, and its formulas."""
    note_type, texts = settings.types[content.kind], get_field_texts(content, settings)
    parts = {f"fields.{field.name}": field.part for field in note_type.fields}
    if note_type.is_verbatim:
        fields = dict(_compile_verbatim_fields(note_type, texts, parts))
        hash_inputs, media_errors = _register_media(note_type, texts, files)
        values = list(content.fields)
    else:
        options = FieldOptions(False, settings.macros, files.register_media)
        fields = {
            name: compile_field(name, text, options, allow_clozes=note_type.is_cloze)
            for name, text in texts.items()
            if text
        }
        hash_inputs = [item for field in fields.values() for item in field.fingerprint_inputs]
        values, media_errors = [fields[name].html if name in fields else "" for name in texts], []
    diagnostics = [item for field in fields.values() for item in field.findings] + media_errors

    # The checker expects the first field of each part under the part's name, such as `front`.
    names: dict[str, str] = {}
    for name in sorted(filter(parts.get, fields), key=lambda name: _PART_ORDER.get(parts[name], 2)):
        names[name if parts[name] in names else parts[name]] = name
    aliases = {name: alias for alias, name in names.items()}
    computed = tuple(
        (aliases.get(name, name), start, end, expression)
        for name, start, end, expression in content.computed_ranges
    )
    result = check_card(
        content._replace(computed_ranges=computed),
        {alias: fields[name].segments for alias, name in names.items()},
        texts={alias: texts[name] for alias, name in names.items()},
        answer_fields={alias for alias in names if parts[names[alias]] in note_type.answer_parts},
        settings=settings,
        read_file=files.read_file,
    )
    diagnostics += (_resolve_field_alias(diagnostic, names) for diagnostic in result.findings)
    claims = [claim._replace(field=names[claim.field]) for claim in result.claims]
    uncovered = [number._replace(field=names[number.field]) for number in result.uncovered_numbers]
    answer = result.answer and result.answer._replace(field=names[result.answer.field])

    has_tags = bool(content.tags)
    ordinals = content.ordinals or compute_card_ordinals(note_type, values, has_tags=has_tags)
    if not ordinals:
        span, message = FieldSpan(("fields",)), f"this `{content.kind}` note generates no card"
        hint = "add a {{c1::cloze}}" if note_type.is_cloze else "fill in a field shown on a front"
        diagnostics.append(Diagnostic("error", "empty-field", span, message, hint))
    # This encoding is part of the lock format: a change modifies every learner's notes.
    source = msgspec.json.encode([content.fields, content.tags, hash_inputs, content.ordinals])
    card = CompiledCard(
        kind=content.kind,
        fields="\x1f".join(values),
        tags=content.tags,
        ordinals=ordinals,
        fingerprint=hashlib.sha256(source).hexdigest()[:16],
        findings=tuple(diagnostics),
        claim_counts=result.counts,
        serialized_details=serialize_details(claims, uncovered),
        answer_record=tuple(answer or ()),
    )
    return card, [formula for field in fields.values() for formula in field.formulas]


def has_only_known_macros(content: CardContent, settings: Settings) -> bool:
    """Return False if a template or field of `content` may define macros that were not parsed."""
    if not content.kind:
        return True
    texts = [item.question + item.answer for item in settings.types[content.kind].templates]
    texts += (t for t in content.fields if raw_html.MACRO_DEFINITION.search(t) or "<script" in t)
    return not any(map(raw_html.has_unsupported_macros, texts))


def _resolve_field_alias(diagnostic: FieldDiagnostic, names: dict[str, str]) -> FieldDiagnostic:
    """Return `diagnostic`, moved from the checker's alias to the field that `names` maps it to."""
    if not (path := diagnostic.span.path) or path[0] not in names:
        return diagnostic
    field_name = names[str(path[0])].removeprefix("fields.")
    return replace(diagnostic, span=diagnostic.span._replace(path=("fields", field_name)))


def _compile_verbatim_fields(
    note_type: NoteType, texts: dict[str, str], parts: dict[str, str]
) -> Iterator[tuple[str, CompiledField]]:
    """Yield the name and compiled form of each of `texts` that can be checked."""
    # A macro applies to the whole card, whichever field or template defines it.
    field_macros = raw_html.parse_macro_definitions("\n".join(texts.values()))
    macros = _parse_template_macros(note_type) | field_macros
    options = FieldOptions(True, macros, str, is_packaged=True)
    for name, text in texts.items():
        if not parts[name] or "image-occlusion:" in text or len(text) > limits.MAX_FIELD_CHARS:
            continue
        if masked := raw_html.mask_latex_and_templates(text).translate(_CONTROLS_TO_SPACES):
            field = compile_field(name, masked, options, allow_clozes=note_type.is_cloze)
            field.findings = [item for item in field.findings if item.code != "remote-media"]
            yield name, field


@lru_cache(maxsize=64)
def _parse_template_macros(note_type: NoteType) -> dict[str, str]:
    sources = (template.question + template.answer for template in note_type.templates)
    return raw_html.parse_macro_definitions("\n".join(sources))


def _register_media(
    note_type: NoteType, texts: dict[str, str], files: CardFiles
) -> tuple[list[str], list[FieldDiagnostic]]:
    """Register the media that `texts` reference. Return their digests, and any errors."""
    digests, errors = [], []
    is_svg = ("latexsvg", True) in note_type.settings
    for field_name, text in texts.items():
        for file_name, start, end in raw_html.find_media_references(text, is_svg=is_svg):
            try:
                digests.append(files.register_verbatim_media(file_name))
            except InputError as error:
                errors.append(error.to_diagnostic(FieldSpan.from_field(field_name, start, end)))
    return digests, errors
