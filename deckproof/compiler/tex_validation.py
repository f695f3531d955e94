"""Validates the formulas of compiled cards with MathJax, which only the main process loads."""

from collections.abc import Iterator, Sequence
from itertools import islice

from deckproof.compiler.compiled import CompiledBatch, CompiledCard
from deckproof.core import limits
from deckproof.core.diagnostics import FieldDiagnostic, FieldSpan
from deckproof.core.file_resolver import FileResolver
from deckproof.core.model import CardContent, Deck
lazy from deckproof.compiler.card import compile_card
lazy from deckproof.compiler.note import has_only_known_macros
lazy from deckproof.markup import mathjax


def validate_batch_tex(
    contents: Sequence[CardContent],
    batch: CompiledBatch,
    deck: Deck,
    resolver: FileResolver,
    valid_fragments: set[str],
) -> Iterator[CompiledCard]:
    """Yield each card of `batch`, compiled from `contents`, with its TeX errors appended.

    Fragments in `valid_fragments` are skipped, and those that MathJax accepts are added to it.
    """
    untested = list(set().union(*(fragments for _, fragments in batch)) - valid_fragments)
    results = zip(untested, mathjax.validate_tex(untested), strict=True)
    valid_fragments.update(fragment for fragment, error in results if not error)
    for content, (card, fragments) in zip(contents, batch, strict=True):
        if not fragments <= valid_fragments:
            errors = islice(_find_errors(content, deck, resolver), limits.MAX_ERRORS_PER_FIELD)
            card = card._replace(findings=(*card.findings, *errors))
        yield card


def _find_errors(
    content: CardContent, deck: Deck, resolver: FileResolver
) -> Iterator[FieldDiagnostic]:
    # Errors are rare, so recompiling costs less than sending every formula between processes.
    _, formulas = compile_card(content, deck.settings, resolver, deck.packaged_media)
    reports_macros = has_only_known_macros(content, deck.settings)
    tex_errors = mathjax.validate_tex([formula.tex for formula in formulas])
    for (tex, field, source), tex_error in zip(formulas, tex_errors, strict=True):
        if not tex_error:
            continue
        pattern, error = mathjax.explain_error(tex, tex_error, list(deck.settings.macros))
        if reports_macros or error.code != "unknown-macro":
            match = pattern.search(source.text)
            start, end = source.get_source_range(*match.span() if match else (0, len(source.text)))
            yield error.to_diagnostic(FieldSpan.from_field(field, start, end))
