"""Test helpers: a project on disk, and compilation of a single card."""

import json
import os
import subprocess
import sys
from pathlib import Path

import deckproof
from deckproof.anki.built_in import BUILT_IN_FIELDS
from deckproof.compiler.batch import compile_batch
from deckproof.compiler.tex_validation import validate_batch_tex
from deckproof.core.file_resolver import FileResolver
from deckproof.core.model import CardContent, Deck, Settings
from deckproof.release.lockfile.reader import read_lock

REPOSITORY = Path(__file__).parent.parent
SAMPLE_SVG = b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"></svg>'
GIT_ENVIRONMENT = {
    f"GIT_{role}_{key}": "author" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")
} | {"GIT_CONFIG_GLOBAL": os.devnull}
_valid_fragments = set()


class Project:
    def __init__(self, root):
        self.root = root
        self.lock = root / "source" / "deck.lock"
        self.package = root / "dist" / "Deck.apkg"
        self.write_file("source/deck.yaml", "name: Deck\n")

    def write_file(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def write_cards(self, *cards, file="cards.json"):
        """Write `cards`, each a mapping or a (front, back) pair, to `file`. Return `self`."""
        cards = [c if isinstance(c, dict) else {"front": c[0], "back": c[1]} for c in cards]
        self.write_file(f"source/{file}", json.dumps({"cards": cards}, indent=1))
        return self

    def check(self, **options):
        return deckproof.check(self.root, **options)

    def build(self, **options):
        report = deckproof.build(self.root, **options)
        assert report.ok, report.diagnostics
        return report.written[0]

    def read_lock_entries(self):
        return [entry for entry in read_lock(self.lock).entries if not entry.retired]

    def read_files(self):
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}

    def run_cli(self, *arguments, **options):
        command = [sys.executable, "-m", "deckproof", *map(str, arguments)]
        return subprocess.run(command, cwd=self.root, capture_output=True, text=True, **options)


def run_git(directory, *commands, check=True):
    for command in commands:
        arguments, environment = ["git", *command.split()], os.environ | GIT_ENVIRONMENT
        subprocess.run(arguments, cwd=directory, env=environment, capture_output=True, check=check)


def get_codes(report):
    """Return the diagnostic codes of `report`, which is a `Report` or a `CompiledCard`."""
    diagnostics = report.diagnostics if isinstance(report, deckproof.Report) else report.findings
    return [item.code for item in diagnostics]


def compile_test_card(back, front="Question", settings=None, root=REPOSITORY / "media", **keys):
    if "checks" in keys or "given" in keys:
        keys |= {name: tuple(keys.get(name, {}).items()) for name in ("checks", "given")}
    deck = Deck("Deck", (), settings or Settings(), None, root, root)
    cards, resolver = [CardContent(front, back, **keys)], FileResolver(root)
    batch = compile_batch(deck.settings, resolver, None, cards)
    return next(validate_batch_tex(cards, batch, deck, resolver, _valid_fragments))


def get_fields(card):
    return dict(zip(BUILT_IN_FIELDS, card.fields.split("\x1f"), strict=False))


def get_worst_verdict(back, front="Question", **keys):
    """Return the most severe verdict on the card, or None if it has no claims."""
    verdicts = {claim.verdict for claim in compile_test_card(back, front, **keys).claims}
    return next((v for v in ("wrong", "doubtful", "unchecked", "verified") if v in verdicts), None)
