"""Measure how often an error in one decimal or percentage of a deck's answers fails its build.

    python scripts/spoil.py [PATH] [--seed N] [--show]

Each number is perturbed in turn, by changing its leading digit, swapping two digits or moving the
decimal point. The perturbation counts as caught if the card then has an error.
"""

import argparse
import random
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import deckproof
from deckproof.compiler.card import compile_card
from deckproof.compiler.computed.substitution import find_val_commands
from deckproof.core.diagnostics import FieldSpan
from deckproof.core.file_resolver import FileResolver
from deckproof.core.model import CardContent
from deckproof.markup.tokenizer import tokenize_field

NUMBER = re.compile(r"(?<![\d.])(?:\d+\.\d+|\d+(?= ?\\?%))")


def perturb_number(number: str, rng: random.Random) -> str:
    """Return `number` with one typing error, chosen by `rng`."""
    indices = [index for index, character in enumerate(number) if character.isdigit()]
    # Leading zeros are not significant.
    first, *rest = [index for index in indices if number[: index + 1].strip("0.")] or indices[-1:]
    characters = list(number)
    method = rng.choice(("digit", "swap", "point"))
    if method == "swap" and rest and number[rest[0]] not in (number[first], "0"):
        characters[first], characters[rest[0]] = number[rest[0]], number[first]
    elif method == "point" and number.startswith("0.") and float(number):
        characters.insert(2, "0")
    else:
        characters[first] = rng.choice([digit for digit in "123456789" if digit != number[first]])
    return "".join(characters)


def find_numbers(content: CardContent, is_cloze: bool) -> Iterator[tuple[str, int, str]]:
    """Yield the field name, offset and text of each decimal or percentage in `content`'s answers.

    Numbers in code, file names and computed values are excluded.
    """
    for name in ("front", "back", "extra") if is_cloze else ("back", "extra"):
        text = getattr(content, name)
        for command in find_val_commands(text, is_html=content.html):
            text = text[: command.start] + "x" * (command.end - command.start) + text[command.end :]
        for token in tokenize_field(text, is_html=content.html)[0]:
            if token.kind in ("prose", "math", "display"):
                for match in NUMBER.finditer(token.text):
                    yield name, token.start + match.start(), match[0]


def main() -> None:
    """Perturb each number of the deck named on the command line, and print the fraction caught."""
    parser = argparse.ArgumentParser(description=(__doc__ or "").splitlines()[0])
    parser.add_argument("path", nargs="?", default=".", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", action="store_true", help="list the errors that are not caught")
    args = parser.parse_args()
    report = deckproof.check(args.path)
    if not report.ok:
        sys.exit(f"{args.path} already has errors; run `deckproof check {args.path}` and fix them")
    deck, rng = report.deck, random.Random(args.seed)
    resolver = FileResolver(deck.root)
    caught_count = total_count = 0
    for card, compiled in zip(deck.cards, report.compiled_cards, strict=True):
        for name, index, number in find_numbers(card.content, compiled.kind == "cloze"):
            text, perturbed = getattr(card.content, name), perturb_number(number, rng)
            edit: dict[str, Any] = {name: text[:index] + perturbed + text[index + len(number) :]}
            result, _ = compile_card(card.content._replace(**edit), deck.settings, resolver)
            is_caught = any(diagnostic.severity == "error" for diagnostic in result.findings)
            caught_count, total_count = caught_count + is_caught, total_count + 1
            if args.show and not is_caught:
                location = card.origin.resolve_span(FieldSpan((name,), index, index))
                context = " ".join(text[max(0, index - 50) : index].split())
                position = f"{location.file}:{location.line}:{location.column}"
                print(f"{position}: {context} [{number} → {perturbed}]")
    fraction = caught_count / max(total_count, 1)
    print(f"{caught_count} of {total_count} perturbed numbers fail the build ({fraction:.1%})")


if __name__ == "__main__":
    main()
