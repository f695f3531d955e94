from collections import Counter

import pytest

from tests.learner import Learner
from tests.project import Project
from tests.release.identity.edit_series import FAMILIES, Author


@pytest.mark.parametrize("family", FAMILIES)
def test_edit_series_preserve_review_history_without_duplicates(tmp_path, family):
    total = Counter()
    for seed in range(8):
        author = Author(Project(tmp_path / f"deck{seed}"), family, seed)
        key_by_note_id = {}
        with Learner(tmp_path / f"anki{seed}") as learner:
            for package in author.build_releases():
                history = learner.get_review_history()
                learner.import_package(package)
                notes = learner.find_notes()
                keys = {note["Extra"] for note in notes}
                assert (len(keys), learner.get_review_history()) == (len(notes), history)
                assert all(key_by_note_id.setdefault(n.id, n["Extra"]) == n["Extra"] for n in notes)
                retired = {
                    n["Extra"]
                    for n in learner.find_notes(learner.get_retired_notes_query() or "nid:1")
                }
                assert keys - retired == {card.key for card in author.cards}
                learner.review_all_cards()
        total += author.counts
    assert total["fixes"] > 15
    assert total["questioned"] <= total["fixes"] / 20
