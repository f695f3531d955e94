"""Checks the numbers on one card: extract, bind, gather evidence, decide."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from deckproof.claims.bind import givens
from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.bind.definitions import parse_definitions
from deckproof.claims.bind.scopes import bind_chains
from deckproof.claims.conventions import Conventions
from deckproof.claims.extract import mentions, quotes
from deckproof.claims.extract.chains import Chain, extract_chains
from deckproof.claims.extract.field_text import PLACEHOLDER, FieldText, TextRange
from deckproof.claims.log import ClaimLog
from deckproof.claims.notations.selection import select_notations
from deckproof.claims.report.diagnostics import build_diagnostic
from deckproof.claims.rules import RULES
from deckproof.claims.status import decide_status
from deckproof.claims.verdict import (
    VERDICTS,
    Evidence,
    FieldAnswer,
    FieldClaim,
    Outcome,
    UncoveredNumber,
    decide_verdict,
)
from deckproof.core.diagnostics import FieldDiagnostic
from deckproof.core.model import CardContent, Settings
from deckproof.expr.errors import EvaluationError
from deckproof.expr.formatting import to_json_value
from deckproof.expr.scope import BindingSource, Scope
from deckproof.markup.segments import Segment
lazy from deckproof.claims.bind.labeled.exports import bind_notation_results

type FileReader = Callable[[str], bytes]

_BORROWED_FIELDS = ("back_context", "reminder")
_MAX_LINK_COUNT, _MAX_SKIPPED_EXCERPT_LENGTH = 1_000, 80
_MAX_CONVENTION_TRIALS = 4


class CardClaims(NamedTuple):
    """The verdicts on one card."""

    claims: list[FieldClaim]
    findings: list[FieldDiagnostic]
    # How many numbers the answers contain, and those of them that no claim checks.
    number_count: int
    uncovered_numbers: list[UncoveredNumber]
    # None if the card asks for no result or decision.
    answer: FieldAnswer | None
    # For the card's figures.
    scope: Scope

    @property
    def counts(self) -> tuple[int, ...]:
        """The number of claims with each verdict, then of numbers, then of covered numbers."""
        verdicts = [claim.verdict for claim in self.claims]
        covered_count = self.number_count - len(self.uncovered_numbers)
        return *map(verdicts.count, VERDICTS), self.number_count, covered_count


class _ParsedCard:
    """A card's text as chains, which can be bound and checked under any conventions."""

    def __init__(
        self,
        content: CardContent,
        segments: Mapping[str, Sequence[Segment]],
        texts: Mapping[str, str],
        answer_fields: Container[str],
        settings: Settings,
        read_file: FileReader,
    ) -> None:
        self.content, self.texts = content, texts
        self.fields = {
            name: FieldText(name, segments[name], is_answer=name in answer_fields)
            for name in ("context", *texts)
            if name in segments and name not in _BORROWED_FIELDS
        }
        option_names = (name for name in segments if name.startswith("options."))
        self.options = [FieldText(name, segments[name], is_answer=False) for name in option_names]
        self.text = "\n".join([*(field.text for field in self.fields.values()), content.reminder])
        # Expressions that the card does not show follow its conventions too.
        hidden_back = "" if "back" in segments else content.back
        hidden = *content.given, *content.checks, content.figure or "", hidden_back
        convention_text = "\n".join([self.text, *map(str, hidden)])
        self.conventions = Conventions(convention_text, dict(settings.conventions))
        self.suppressed_spans, self.errors = quotes.find_suppressed_spans(content.unchecked, texts)
        self.givens = givens.read_givens(content.given, read_file)
        preamble = [source.text for kind, source in segments.get("reminder", ()) if kind == "math"]
        self.notations, errors = select_notations(convention_text, content, settings, read_file)
        self.errors += errors
        equations = (text for notation, _ in self.notations for text in notation.equations)
        self.definitions = parse_definitions((*equations, *settings.equations, *preamble))
        self.skipped_range: TextRange | None = None
        self.chains = [*self._extract_chains()]

    def _extract_chains(self) -> Iterator[Chain]:
        link_count, has_decimal_comma = 0, self.conventions.has_decimal_comma
        for field in self.fields.values():
            for chain in extract_chains(field, has_decimal_comma=has_decimal_comma):
                if (link_count := link_count + len(chain.relations)) > _MAX_LINK_COUNT:
                    end = min(chain.end, chain.start + _MAX_SKIPPED_EXCERPT_LENGTH)
                    self.skipped_range = TextRange(field, chain.start, end)
                    return
                yield chain

    def bind(self, adopted: frozenset[str] = frozenset()) -> BoundCard:
        """Return the card with its symbols bound, under the `adopted` conventions."""
        scope = Scope(
            {**self.definitions, **self.givens.definitions},
            tables=self.givens.tables,
            fixed_interpretations=self.conventions.interpretations,
            adopted_interpretations=adopted,
        )
        fields, names = [*self.fields.values()], self.givens.names
        lists = {k: v for notation, _ in self.notations for k, v in notation.ranked_lists.items()}
        bound = bind_chains(
            fields, self.chains, scope, names, self.suppressed_spans, self.text, lists
        )
        card = BoundCard(
            self.content,
            self.fields,
            self.texts,
            self.options,
            self.conventions,
            names,
            *bound,
            self.notations,
        )
        is_stated = any(source is BindingSource.STATED for _, source in self.notations)
        return replace(card, scope=bind_notation_results(card)) if is_stated else card

    def run_rules(self, adopted: frozenset[str] = frozenset()) -> tuple[BoundCard, ClaimLog]:
        """Return the bound card and the evidence on it, under the `adopted` conventions."""
        card = self.bind(adopted)
        log = ClaimLog(card.questions, self.suppressed_spans)
        if self.skipped_range:
            caveat = f"the card has more than {_MAX_LINK_COUNT:,} links"
            log.add_claim(self.skipped_range, Evidence.from_caveat(caveat))
        for rule in RULES:
            try:
                rule(card, log)
            except EvaluationError as error:
                log.mark_incomplete(card.answers or card.questions, error)
        return card, log


# A result that is not finite is rejected where it is used.
@np.errstate(all="ignore")
def check_card(
    content: CardContent,
    segments: Mapping[str, Sequence[Segment]],
    *,
    texts: Mapping[str, str],
    answer_fields: Container[str],
    settings: Settings,
    read_file: FileReader,
) -> CardClaims:
    """Return the verdicts on a card, from each field's `segments` and its own fields' `texts`."""
    parsed = _ParsedCard(content, segments, texts, answer_fields, settings, read_file)
    card, log = _adopt_conventions(parsed)
    findings: list[FieldDiagnostic] = [*parsed.errors]
    findings += givens.validate_givens(parsed.givens, card.scope)
    claims = []
    for claim in log.claims:
        decision = decide_verdict(claim.evidence, is_asserted=claim.is_asserted)
        computed = to_json_value(claim.evidence.computed)
        reason = decision.reason.replace(PLACEHOLDER, "an image or code")
        claims.append(FieldClaim(*_locate_range(claim.range), decision.verdict, computed, reason))
        if diagnostic := build_diagnostic(claim, decision, log):
            findings.append(diagnostic)
    findings += log.check_errors
    if "reminder" in segments:
        findings += _check_preamble(segments["reminder"], settings, read_file)
    coverage = _measure_coverage(card, log)
    return CardClaims(claims, findings, *coverage, decide_status(card, log), card.scope)


@np.errstate(all="ignore")
def build_question_scope(
    content: CardContent,
    segments: Mapping[str, Sequence[Segment]],
    settings: Settings,
    read_file: FileReader,
) -> Scope:
    """Return the meanings of symbols after the `front` in `segments`, with no claim checked."""
    return _ParsedCard(content, segments, {"front": ""}, (), settings, read_file).bind().scope


def _locate_range(text_range: TextRange) -> tuple[str, int, int, str]:
    """Return the field name of `text_range`, its start and end in the source, and its text."""
    field, start, end = text_range
    return field.name, *field.get_source_range(start, end), text_range.excerpt


def _adopt_conventions(parsed: _ParsedCard) -> tuple[BoundCard, ClaimLog]:
    """Check the card under the one choice of its open conventions that most claims agree with."""
    card, log = parsed.run_rules()
    tried: set[frozenset[str]] = {frozenset()}
    while len(tried) <= _MAX_CONVENTION_TRIALS:
        adopted = card.scope.adopted_interpretations
        choices = (adopted ^ claim.evidence.other_conventions for claim in log.claims)
        if (choice := next((c for c in choices if c != adopted and c not in tried), None)) is None:
            break
        tried.add(choice)
        other_card, other_log = parsed.run_rules(choice)
        if _count_agreements(other_log) > _count_agreements(log):
            card, log = other_card, other_log
    return card, log


def _count_agreements(log: ClaimLog) -> tuple[int, int]:
    evidence = [claim.evidence for claim in log.claims]
    conflict_count = sum(bool(item.other_conventions) for item in evidence)
    return sum(item.outcome is Outcome.HOLDS for item in evidence), -conflict_count


def _check_preamble(
    segments: Sequence[Segment], settings: Settings, read_file: FileReader
) -> Iterator[FieldDiagnostic]:
    """A preamble is on every card of its sheet, so its claims are checked but not counted."""
    checked = check_card(
        CardContent(""),
        {"back": segments},
        texts={"back": ""},
        answer_fields=("back",),
        settings=Settings(conventions=settings.conventions),
        read_file=read_file,
    )
    for finding in checked.findings:
        yield replace(finding, span=finding.span._replace(path=("reminder",)))


def _measure_coverage(card: BoundCard, log: ClaimLog) -> tuple[int, list[UncoveredNumber]]:
    number_count = 0
    uncovered: list[UncoveredNumber] = []
    for field in card.answers:
        checked = log.checked_ranges.get(field.name, [])
        outside = mentions.find_mentions_outside(field, checked)
        ranges = [mention.range for mention in outside if not mention.is_part_of_formula]
        number_count += mentions.count_mentions(field) - len(outside) + len(ranges)
        if ends := {operand.end for operand in log.untraced_operands if operand.field is field}:
            numbers = mentions.find_mentions(field)
            untraced = (
                n.range for n in numbers if ends.intersection(range(n.start + 1, n.end + 1))
            )
            ranges = sorted({*ranges, *untraced}, key=lambda text_range: text_range.start)
        uncovered += (UncoveredNumber(*_locate_range(text_range)) for text_range in ranges)
    return number_count, uncovered
