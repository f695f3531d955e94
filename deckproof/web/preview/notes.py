"""Serializes the part of a preview row that does not depend on the card's position in a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from deckproof.claims.verdict import FieldClaim
from deckproof.compiler.card_files import CardFiles
from deckproof.compiler.compiled import CompiledCard, RenderedVariant
from deckproof.compiler.computed.substitution import ValCommand, find_val_commands
from deckproof.compiler.field_texts import get_field_texts
from deckproof.core.diagnostics import FieldDiagnostic
from deckproof.core.file_resolver import FileResolver
from deckproof.core.model import CardContent, Settings
from deckproof.core.source_map import SourceMappedText
from deckproof.web.cards.renderer import CardRenderer, find_media_names
from deckproof.web.cards.search import to_search_text
from deckproof.web.page import dump_json
from deckproof.web.preview import marks


class NoteInputs(NamedTuple):
    """A note, the name of its deck in Anki, and those of its findings that are accepted."""

    compiled: CompiledCard
    content: CardContent
    deck_name: str
    accepted: tuple[FieldDiagnostic, ...]


@dataclass(frozen=True)
class NoteSerializer:
    """Serializes the notes of one deck. It can be sent to a worker process."""

    renderer: CardRenderer
    settings: Settings
    resolver: FileResolver

    def serialize_notes(self, notes: Sequence[NoteInputs]) -> list[str]:
        """Return the JSON of each of `notes`."""
        return [dump_json(self._note_to_json(note)) for note in notes]

    def _note_to_json(self, note: NoteInputs) -> dict[str, Any]:
        compiled, content, deck_name, _ = note
        source_texts, commands = get_field_texts(content, self.settings), {}
        if variants := compiled.variants:
            commands = {
                name: find_val_commands(text, is_html=content.html)
                for name, text in source_texts.items()
                if "val" not in self.settings.macros
            }
        else:
            variants = [RenderedVariant("", compiled.fields, source_texts, [*compiled.claims], {})]
        answer = compiled.answer
        documents = [self._variant_to_json(note, variant, commands) for variant in variants]
        return {
            "kind": compiled.kind,
            "front": content.front,
            "deckName": deck_name,
            "tags": compiled.tags,
            "uncoveredNumbers": [number.text for number in compiled.uncovered_numbers],
            "answer": answer and {"status": answer.status, "missing": answer.missing},
            "variants": documents,
        }

    def _variant_to_json(
        self, note: NoteInputs, variant: RenderedVariant, commands: dict[str, list[ValCommand]]
    ) -> dict[str, Any]:
        compiled, content, deck_name, accepted = note
        texts = {
            name: SourceMappedText(text, segments=variant.segments.get(name, ()))
            for name, text in variant.texts.items()
        }
        claims = list(map(FieldClaim._make, variant.claims))
        claim_marks = [marks.locate_claim(c, texts, compiled.findings, accepted) for c in claims]
        all_marks = [*claim_marks, *marks.locate_computed_values(commands, texts)]
        files = CardFiles(self.resolver, content.source_directory, None)
        fields = marks.insert_markers(
            variant.fields, texts, all_marks, content, self.settings, files
        )
        cards = self.renderer.render_cards(compiled, fields, deck_name)
        return {
            "values": variant.values,
            "text": to_search_text(variant.fields),
            "cards": [(card.ordinal, card.question, card.answer) for card in cards],
            "hasLatexFallback": any(card.has_latex_fallback for card in cards),
            "media": find_media_names(card.question + card.answer for card in cards),
            "claims": list(map(_claim_to_json, claims, claim_marks, strict=True)),
        }


def _claim_to_json(claim: FieldClaim, mark: marks.Mark) -> dict[str, Any]:
    text = claim.text.replace("**", "") + ")" * (claim.text.count("(") - claim.text.count(")"))
    # JavaScript would round a large integer.
    computed = str(claim.computed) if type(claim.computed) is int else claim.computed
    return {"text": text, "verdict": mark.status, "computed": computed, "reason": claim.reason}
