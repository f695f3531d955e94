"""Builds the example project under examples/, unmodified and with one error at a time."""

import shutil
from collections import Counter

import pytest

import deckproof
from tests.project import REPOSITORY

EXAMPLE_DIRECTORY = REPOSITORY / "examples" / "statistical-learning"
NOTE_COUNT = 33
ANSWER_COUNT = 30


@pytest.fixture
def example_copy(tmp_path):
    root = tmp_path / "example"
    for name in ("source", "media"):
        shutil.copytree(EXAMPLE_DIRECTORY / name, root / name)
    return root


def read_generated_files(root):
    paths = [root / "source" / "deck.lock", *(root / "media" / "figures").iterdir()]
    return {path.name: path.read_bytes() for path in paths}


def test_example_imports_with_every_answer_proved(example_copy, learner):
    report = deckproof.build(example_copy, strict=True)
    assert report.diagnostics == []
    assert Counter(answer.status for answer in report.answers) == {"proved": ANSWER_COUNT}
    assert read_generated_files(example_copy) == read_generated_files(EXAMPLE_DIRECTORY)
    learner.import_package(report.written[0])
    assert len(learner.find_notes()) == NOTE_COUNT
    learner.assert_integrity()


# Each edit leaves the card's arithmetic correct, so only a comparison with the question detects it.
EDITS = [
    ("1-regression", "least-squares-line", "9, 11)$.", "9, 12)$."),
    ("1-regression", "prediction-interval", "$b_1=3$", "$b_1=2$"),
    ("1-regression", "coefficient-table", "[0.24, 0.30, 1.04]", "[0.24, 0.20, 1.04]"),
    ("2-model-selection", "partial-f-test", "[620, 480]", "[720, 480]"),
    ("3-glm", "odds-ratio", r"e^{0.12\times5}\approx1.82", r"1+0.12\times5=1.6"),
    ("4-time-series", "random-walk-interval", "29, 30)$", "29, 35)$"),
    ("5-trees", "cost-complexity", r"\alpha=15", r"\alpha=5"),
    ("5-trees", "gini-split", r"40\times0.375+60\times0.32}{100}=0.342", "0.375+0.32}{2}=0.3475"),
    ("6-clustering", "dendrogram-cut", "[1, 2, 5, 7, 14, 17]", "[1, 2, 5, 7, 14, 19]"),
]


@pytest.mark.parametrize(("file", "card_id", "old", "new"), EDITS, ids=[edit[1] for edit in EDITS])
def test_wrong_given_or_answer_stops_the_build(example_copy, file, card_id, old, new):
    path = example_copy / "source" / f"{file}.yaml"
    text = path.read_text("utf-8")
    assert text.count(old) == 1
    path.write_text(text.replace(old, new), "utf-8")
    report = deckproof.build(example_copy)
    assert {item.card for item in report.diagnostics if item.severity == "error"} == {card_id}
    assert not report.ok
    assert not (example_copy / "dist").exists()
