"""The kinds of claim. A new kind is a module with a `check_…` function, and a line in `RULES`."""

from collections.abc import Callable

from deckproof.claims.bind.bound_card import BoundCard
from deckproof.claims.log import ClaimLog
from deckproof.claims.rules import (
    answers,
    chains,
    checks,
    choices,
    columns,
    comparisons,
    decisions,
    directions,
    drills,
    identities,
    inputs,
    notations,
    options,
    provenance,
    restatements,
    selections,
    solutions,
    tasks,
    totals,
)

type Rule = Callable[[BoundCard, ClaimLog], None]

# In order: each rule sees the evidence that those before it have added to the log.
RULES: tuple[Rule, ...] = (
    chains.check_chains,
    identities.check_identities,
    drills.check_drill,
    tasks.check_task,
    solutions.check_solutions,
    totals.check_totals,
    checks.check_quotes,
    notations.check_notations,
    inputs.trace_inputs,
    columns.check_columns,
    comparisons.check_comparisons,
    comparisons.check_aggregates,
    comparisons.check_intervals,
    selections.check_selections,
    decisions.check_test_decisions,
    decisions.check_containment,
    decisions.check_findings,
    directions.check_directions,
    choices.check_choices,
    answers.check_final_answers,
    options.check_chosen_option,
    answers.check_prose_answer,
    restatements.check_restatements,
    provenance.trace_operands,
)
