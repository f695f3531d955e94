"""Checks and renders one card, as a pure function of its content, its files and the settings."""

import hashlib
import html
from collections.abc import Iterable, Iterator
from functools import lru_cache

import msgspec

from deckproof.anki.built_in import BUILT_IN_FIELDS, BUILT_IN_TYPES
from deckproof.anki.names import normalize_tags
from deckproof.claims.card import check_card
from deckproof.claims.extract.chains import parse_expression
from deckproof.compiler import options, variants
from deckproof.compiler.card_files import CardFiles
from deckproof.compiler.compiled import CompiledCard, CompileResult, serialize_details
from deckproof.compiler.field_texts import get_field_texts
from deckproof.compiler.note import compile_note
from deckproof.core.diagnostics import Diagnostic, FieldDiagnostic, FieldSpan
from deckproof.core.file_resolver import FileResolver
from deckproof.core.model import TEXT_FIELDS, CardContent, Settings
from deckproof.figures.plot import Plot
from deckproof.markup.field import CompiledField, FieldOptions, compile_field, has_clozes
lazy from deckproof.figures.options import FigureScope
lazy from deckproof.figures.planning import plan_figures

# In an exercise, these fields copy another card's text, and that card reports their errors.
_INHERITED_FIELDS = ("context", "back_context")
_ESCAPES = str.maketrans({"[": "&#91;", "{": "&#123;", "}": "&#125;", "\\": "⧵", "\n": " "})
# The fingerprint's leading keys, in the order in which they are hashed.
_FINGERPRINT_ATTRIBUTES = (*TEXT_FIELDS, "citation", "level", "tags", "topic", "reverse", "html")

type _Fields = dict[str, CompiledField]


def compile_card(
    content: CardContent,
    settings: Settings,
    resolver: FileResolver,
    packaged_media: frozenset[str] | None = None,
) -> CompileResult:
    """Return the compiled form of `content`, and its formulas.

    The caller validates the formulas, so that MathJax sees each distinct one only once.
    `packaged_media` lists the media names if the card was read from a package.
    """
    files = CardFiles(resolver, content.source_directory, packaged_media)
    compile_plain = compile_note if content.kind else _compile_built_in
    if packaged_media is None and variants.is_computed(content, settings):
        card, formulas = variants.compile_computed_card(content, settings, files, compile_plain)
    else:
        card, formulas = compile_plain(content, settings, files)
    media, dependencies = tuple(files.media.items()), tuple(files.dependencies.items())
    return card._replace(media=media, file_dependencies=dependencies), formulas


def _compile_built_in(content: CardContent, settings: Settings, files: CardFiles) -> CompileResult:
    field_options = FieldOptions(content.html, settings.macros, files.register_media)
    is_cloze = has_clozes(content.front, content.back, is_html=content.html)
    kind = "cloze" if is_cloze else "basic"
    fields = {
        name: compile_field(name, text, field_options, allow_clozes=is_cloze and name == "front")
        for name, text in get_field_texts(content, settings).items()
        if text or name not in TEXT_FIELDS
    }
    inherited = _INHERITED_FIELDS if content.citation else ()
    reported_fields = [field for name, field in fields.items() if name not in inherited]
    result = check_card(
        content,
        {name: field.segments for name, field in fields.items()},
        texts={name: getattr(content, name) for name in ("front", "back", "extra")},
        answer_fields=BUILT_IN_TYPES[kind].answer_parts,
        settings=settings,
        read_file=files.read_file,
    )
    diagnostics = [item for field in reported_fields for item in field.findings] + result.findings
    plots: list[Plot] = []
    if content.figure:
        plots, plot_errors = plan_figures(
            content.figure, FigureScope(result.scope, parse_expression)
        )
        diagnostics += plot_errors
    diagnostics += _find_errors(content, fields, is_cloze)

    ordinals = tuple(number - 1 for number in fields["front"].cloze_numbers) if is_cloze else ()
    inputs = [item for field in fields.values() for item in field.fingerprint_inputs]
    old_inputs = [files.format1_names.get(item, item) for item in inputs]
    card = CompiledCard(
        kind=kind,
        fields=_render_fields(content, fields, plots),
        tags=normalize_tags((*content.tags, content.level and f"level::{content.level}")),
        ordinals=ordinals or ((0, 1) if content.reverse else (0,)),
        fingerprint=_hash_card(content, inputs, plots),
        findings=tuple(diagnostics),
        claim_counts=result.counts,
        serialized_details=serialize_details(result.claims, result.uncovered_numbers),
        answer_record=tuple(result.answer or ()),
        format1_fingerprint=_hash_card(content, old_inputs, plots) if files.format1_names else "",
        front_image_digest=_hash_front_images(fields.get("front"), files, plots),
        plots=tuple(plots),
    )
    return card, [formula for field in reported_fields for formula in field.formulas]


def _find_errors(
    content: CardContent, fields: _Fields, is_cloze: bool
) -> Iterator[FieldDiagnostic]:
    for name in ("front",) if is_cloze else ("front", "back"):
        if name in fields and fields[name].is_blank:
            message = f"`{name}` has no visible content"
            yield Diagnostic("error", "empty-field", FieldSpan((name,)), message, "add some text")
    if is_cloze and not fields["front"].cloze_numbers and not fields["front"].findings:
        message, hint = "the cloze in `front` has no effect", "move it out of the tag or comment"
        yield Diagnostic("error", "bad-cloze", FieldSpan(("front",)), message, hint)
    if content.options:
        yield from options.validate_options(content, is_cloze=is_cloze)
    if is_cloze and content.reverse:
        message, hint = "a cloze card cannot be reversed", "remove `reverse`"
        yield Diagnostic("warning", "bad-value", FieldSpan(("reverse",)), message, hint)


def _render_fields(content: CardContent, fields: _Fields, plots: list[Plot]) -> str:
    """Return the values of the built-in note fields, joined as Anki stores them."""
    markup = dict.fromkeys(TEXT_FIELDS, "") | {name: field.html for name, field in fields.items()}
    front = markup["front"] + _render_figures(plot for plot in plots if plot.is_on_front)
    back = markup["back"]
    if content.options:
        option_markup = [markup[f"options.{index}"] for index in range(len(content.options))]
        front, back = options.render_options(content, front, back, option_markup)
    tag_titles = (tag.replace("_", " ").replace("::", " › ") for tag in content.tags)
    number, _, title = content.level.partition(" ")
    level_badge = " · ".join(filter(None, (f"Level {number}", title)))
    values = {
        "Front": front,
        "Back": back,
        "Extra": markup["extra"],
        "Figure": _render_figures(plot for plot in plots if not plot.is_on_front),
        "Context": markup["context"],
        "BackContext": markup["back_context"],
        "Reminder": markup["reminder"],
        "Topic": _escape_text(next(tag_titles, content.topic)),
        "Level": _escape_text(level_badge if number.isdigit() else content.level),
        "Citation": _escape_text(content.citation),
        "Reverse": "y" if content.reverse else "",
    }
    return "\x1f".join([values.get(name, "") for name in BUILT_IN_FIELDS[:-1]])


def _render_figures(plots: Iterable[Plot]) -> str:
    images = ((plot.file_name, _escape_text(plot.alt_text)) for plot in plots)
    return "".join(f'<img class="figure" src="{name}" alt="{alt}">' for name, alt in images)


@lru_cache(maxsize=1024)
def _escape_text(text: str) -> str:
    """Return `text` as HTML that contains no Anki or MathJax syntax."""
    return html.escape(text).translate(_ESCAPES)


def _hash_front_images(front: CompiledField | None, files: CardFiles, plots: list[Plot]) -> str:
    names = [name for name in front.fingerprint_inputs if name in files.media] if front else []
    names += (plot.file_name for plot in plots if plot.is_on_front)
    # Each file name ends in a digest of the image.
    return " ".join(name.rpartition("-")[2][:8] for name in names)


def _hash_card(content: CardContent, field_inputs: list[str], plots: list[Plot]) -> str:
    """Return the fingerprint of `content`, with its fields' fingerprint inputs and its `plots`.

    The keys and their order are part of the lock format: a change modifies every learner's notes.
    """
    parts = {name: getattr(content, name) for name in _FINGERPRINT_ATTRIBUTES}
    parts["meanings"], parts["options"] = field_inputs, content.options
    parts["figures"] = [(plot.file_name, plot.alt_text, plot.is_on_front) for plot in plots]
    encoded = msgspec.json.encode({name: value for name, value in parts.items() if value})
    return hashlib.sha256(encoded).hexdigest()[:16]
