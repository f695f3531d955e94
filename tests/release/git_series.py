"""Simulates authors who edit and release a deck on git branches, and merge, revert and relock.

After each series, a learner of each release imports the final one into Anki's engine.
`python -m tests.release.git_series [FIRST_SEED] [COUNT]` runs COUNT series of each card family.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import traceback
from collections import Counter
from dataclasses import replace
from pathlib import Path
from unittest import mock

import deckproof
from deckproof.core.diagnostics import FieldSpan
from deckproof.release.lockfile import ids
from tests.learner import Learner
from tests.project import GIT_ENVIRONMENT, Project, get_codes, run_git
from tests.release.identity.edit_series import FAMILIES, Author

STEP_COUNT = 12
LOCK, CARDS = "source/deck.lock", "source/cards.json"


class GitAuthor(Author):
    """Works in two clones, so that a release can be invisible until the next fetch."""

    def __init__(self, directory, family, seed):
        super().__init__(Project(directory / "a"), family, seed)
        self.directory, self.uses_ids = directory, seed % 2 == 1
        self.time, self.branches = 1_790_000_000, {"a": ["main"], "b": ["main"]}
        self.cards_by_key, self.ids, self.keys_by_guid, self.packages = {}, {}, {}, {}
        self.project.write_file(".gitignore", "dist")
        self.run_git("init -b main")
        self.release_deck()
        run_git(directory, "clone a b")
        self.run_git(f"remote add origin {directory / 'b'}")

    def run_git(self, command, check=True):
        arguments, environment = ["git", *command.split()], os.environ | GIT_ENVIRONMENT
        options = {"env": environment, "capture_output": True, "text": True, "check": check}
        return subprocess.run(arguments, cwd=self.project.root, **options).stdout

    def read_cards(self, revision):
        cards = json.loads(self.run_git(f"show {revision}:{CARDS}"))["cards"]
        return {card["extra"]: card for card in cards}

    def load_cards(self, sources):
        self.ids = {key: source["id"] for key, source in sources.items() if "id" in source}
        self.cards = [
            replace(self.cards_by_key[key], front=source["front"], back=source["back"])
            for key, source in sources.items()
        ]
        self.removed = []

    def write_cards(self):
        """Write the cards. With ids, a new card and a duplicate id get the next free number."""
        used_ids, sources = set(), []
        for card in self.cards:
            self.cards_by_key[card.key] = card
            if self.uses_ids and self.ids.get(card.key) in {None, *used_ids}:
                self.ids[card.key] = str(1 + max(map(int, self.ids.values()), default=0))
            used_ids.add(self.ids.get(card.key))
            sources.append(card.to_source() | ({"id": self.ids[card.key]} if self.uses_ids else {}))
        self.project.write_cards(*sources)

    def build(self, **options):
        """Build, answering each question correctly, and commit."""
        self.write_cards()
        # Builds in the same second produce equal timestamps in the two clones.
        self.time += self.rng.choice([0, 0, 100])
        same, new = [], []
        with mock.patch.dict(os.environ, SOURCE_DATE_EPOCH=str(self.time)):
            while not (
                report := deckproof.build(self.project.root, same=same, new=new, **options)
            ).ok:
                assert report.questions, report.diagnostics
                lines = (card.origin.resolve_span(FieldSpan()).line for card in report.deck.cards)
                keys = dict(zip(lines, (card.key for card in self.cards), strict=True))
                for question in report.questions:
                    is_same = self.keys_by_guid[question.note_guid] == keys[question.location.line]
                    (same if is_same else new).append(question.name)
                    self.counts["questions"] += 1
        for entry in self.project.read_lock_entries():
            self.keys_by_guid.setdefault(entry.guid, entry.extra)
        self.commit_files()
        return report

    def commit_files(self):
        self.run_git("add -A")
        self.run_git("commit --allow-empty -m step")

    def release_deck(self):
        version = str(len(self.packages) + 1)
        report = self.build(version=version)
        self.packages[version] = shutil.copy(report.written[0], self.directory)
        self.counts.update(releases=1, recoveries="lock-merged" in get_codes(report))
        return report

    def apply_edits(self):
        for _ in range(self.rng.randint(1, 4)):
            self.edit_deck()
        self.release_deck() if self.rng.random() < 0.7 else self.build()

    def switch_branch(self):
        self.project = Project(self.directory / self.rng.choice("ab"))
        branches = self.branches[self.project.root.name]
        if self.rng.random() < 0.4:
            branches.append(f"branch{len(branches)}")
            start = self.rng.choice(self.run_git("rev-list -3 HEAD").split())
            self.run_git(f"checkout -b {branches[-1]} {start}")
        else:
            self.run_git(f"checkout {self.rng.choice(branches)}")
        self.load_cards(self.read_cards("HEAD"))

    def merge_branch(self):
        self.run_git("fetch origin")
        names = self.run_git("branch --all --no-merged HEAD --format=%(refname)").split()
        if names:
            other = self.rng.choice(names)
            base = self.run_git(f"merge-base HEAD {other}").strip()
            self.apply_change(f"merge --no-commit --no-ff {other}", base, other)
            self.counts["merges"] += 1

    def revert_commit(self):
        if commits := self.run_git("rev-list -2 --min-parents=1 --max-parents=1 HEAD").split():
            commit = self.rng.choice(commits)
            self.apply_change(f"revert --no-commit {commit}", commit, f"{commit}~")
            self.counts["reverts"] += 1

    def apply_change(self, command, old_revision, new_revision):
        """Run the git `command`, and resolve the sources as a three-way merge by card."""
        cards, old, new = map(self.read_cards, ("HEAD", old_revision, new_revision))
        self.run_git(command, check=False)
        for key in dict.fromkeys([*old, *new]):
            if key not in new and len(cards) > 2:
                cards.pop(key, None)
            elif key in new and new[key] != old.get(key):
                cards[key] = new[key]
        self.load_cards(cards)
        self.write_cards()
        # The lock keeps its conflict markers, or the author takes one side of it.
        side = self.rng.choice([None, None, "HEAD", new_revision])
        if not side and "lock-damaged" in get_codes(self.project.check()):
            side = "HEAD"
            self.counts["restored locks"] += 1
        if side:
            self.run_git(f"checkout {side} -- {LOCK}")
        self.release_deck() if self.rng.random() < 0.5 else self.build()

    def relock_deck(self):
        self.project.lock.unlink()
        package = self.rng.choice(list(self.packages.values()))
        self.run_git("fetch origin")
        if deckproof.relock(package, self.project.root).ok:
            self.counts["relocks"] += 1
            self.release_deck() if self.rng.random() < 0.5 else self.build()
        else:
            self.run_git(f"checkout HEAD -- {LOCK}")

    def delete_packages(self):
        shutil.rmtree(self.project.root / "dist", ignore_errors=True)

    def run_series(self):
        """Run random steps, and return the report of a final release."""
        steps = [self.apply_edits] * 5 + [self.switch_branch] * 3 + [self.merge_branch] * 2
        steps += [self.revert_commit] * 2 + [self.relock_deck, self.delete_packages]
        for step in self.rng.choices(steps, k=STEP_COUNT):
            step()
        self.run_git("fetch origin")
        return self.release_deck()


def read_fields_by_key(learner):
    notes = learner.find_notes()
    fields = {note["Extra"]: note.fields for note in notes}
    assert len(fields) == len(notes), "a card has two notes"
    return fields


def verify_learners(directory, packages, report):
    """Assert that a learner of each of `packages` ends with the release of `report`."""
    *earlier, (_, final) = packages.items()
    with Learner(directory / "new") as learner:
        learner.import_package(final)
        expected = read_fields_by_key(learner)
    histories = [[version] for version, _ in earlier] + [[version for version, _ in earlier]]
    for index, versions in enumerate(histories):
        with Learner(directory / f"learner{index}") as learner:
            for version in versions:
                learner.import_package(packages[version])
            learner.review_all_cards()
            before, reviews = read_fields_by_key(learner), learner.get_review_history()
            log = learner.import_package(final)
            after = read_fields_by_key(learner)
            assert {key: after.get(key) for key in expected} == expected, versions
            # The last field is the GUID, so each card is still on the note that has its reviews.
            assert {(k, v[-1]) for k, v in before.items()} <= {(k, v[-1]) for k, v in after.items()}
            assert learner.get_review_history() == reviews
            retired = learner.find_notes(learner.get_retired_notes_query() or "nid:1")
            assert {note["Extra"] for note in retired} == after.keys() - expected.keys(), versions
            if versions == [report.changes.since]:
                changed_count = sum(after[key] != fields for key, fields in before.items())
                assert changed_count <= len(report.changes.changed) <= len(log.updated)
                assert len(report.changes.added) == len(log.new)
                assert len(report.changes.retired) == len(retired)
    return len(histories)


def run_git_series(directory, family, seed):
    """Run and verify one series in the empty `directory`. Return the counts of its events."""
    # The identity determines the order of the lock's lines, and so the merge conflicts.
    with mock.patch.object(ids, "generate_identity", return_value=str(2**47 + seed)):
        author = GitAuthor(directory, family, seed)
        report = author.run_series()
    return author.counts + Counter(learners=verify_learners(directory, author.packages, report))


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:] or (1000, 50))
    total = Counter()
    for seed in range(first, first + count):
        for family in FAMILIES:
            with tempfile.TemporaryDirectory() as directory:
                try:
                    total += run_git_series(Path(directory), family, seed) + Counter(passed=1)
                except AssertionError:
                    total["failed"] += 1
                    print(family, seed, traceback.format_exc(-1), flush=True)
    print(dict(total))
