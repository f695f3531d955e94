"""Check generated claims, and print the verdict counts and every unsound verdict.

Usage: python -m scripts.soundness COUNT [--seed SEED] [--kind KIND] [--verbose]
"""

import argparse
import sys
from collections import Counter
from dataclasses import dataclass, field

from tests.claims.generator import KINDS, generate_pair
from tests.project import compile_test_card

VERDICTS = "verified", "unchecked", "doubtful", "wrong"


@dataclass
class Outcome:
    """The verdicts on the generated cards of one kind."""

    true_counts: Counter[str] = field(default_factory=Counter)
    false_counts: Counter[str] = field(default_factory=Counter)
    failures: list[str] = field(default_factory=list)
    undecided: list[str] = field(default_factory=list)


def check_card(card: str) -> str:
    """Return the verdict on `card`. A verified claim or a proved answer makes it verified."""
    front, _, back = card.rpartition(" ||| ")
    compiled = compile_test_card(back, front or "Question")
    verdicts = {claim.verdict for claim in compiled.claims}
    if compiled.answer and compiled.answer.status == "proved":
        verdicts.add("verified")
    return next(
        (name for name in ("wrong", "doubtful", "verified") if name in verdicts), "unchecked"
    )


def check_kind(kind: str, seeds: range) -> Outcome:
    """Check the true card and the false card of `kind` for each of `seeds`."""
    outcome = Outcome()
    for seed in seeds:
        true_card, false_card, mutation = generate_pair(kind, seed)
        for card, label, counts, expected, unsound in (
            (true_card, "true", outcome.true_counts, "verified", "wrong"),
            (false_card, f"false ({mutation})", outcome.false_counts, "wrong", "verified"),
        ):
            verdict = check_card(card)
            counts[verdict] += 1
            if verdict != expected:
                lines = outcome.failures if verdict == unsound else outcome.undecided
                lines.append(f"{kind} {seed}: {label} but {verdict}: {card}")
    return outcome


def print_row(label: str, true_counts: Counter[str], false_counts: Counter[str]) -> None:
    """Print one row of the table."""
    cells = (f"{counts[name]:>10}" for counts in (true_counts, false_counts) for name in VERDICTS)
    print(f"{label:<16}", *cells, sep="", flush=True)


def main() -> int:
    """Run the command, and return 1 if a verdict is unsound."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, help="number of claims, half of them false")
    parser.add_argument("--seed", type=int, default=0, help="first seed")
    parser.add_argument("--kind", action="append", choices=KINDS, help="default: every kind")
    parser.add_argument("--verbose", action="store_true", help="also list the undecided cards")
    arguments = parser.parse_args()
    kinds = arguments.kind or list(KINDS)
    seeds = range(arguments.seed, arguments.seed - (-arguments.count // (2 * len(kinds))))
    print(f"{'':16}{'true claims':>40}{'false claims':>40}")
    print(f"{'':16}", *(f"{name:>10}" for name in VERDICTS * 2), sep="")
    total = Outcome()
    for kind in kinds:
        outcome = check_kind(kind, seeds)
        print_row(kind, outcome.true_counts, outcome.false_counts)
        total.true_counts += outcome.true_counts
        total.false_counts += outcome.false_counts
        total.failures += outcome.failures
        total.undecided += outcome.undecided if arguments.verbose else []
    print_row("total", total.true_counts, total.false_counts)
    print(*total.undecided, f"{len(total.failures)} unsound verdicts", *total.failures, sep="\n")
    return bool(total.failures)


if __name__ == "__main__":
    sys.exit(main())
