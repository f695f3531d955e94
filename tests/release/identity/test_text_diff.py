"""Classifying edits."""

import pytest

from deckproof.release.identity.text_diff import is_correction


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("necesary", "necessary", True),
        ("mean", "the mean", False),
        ("It is a lack of vitamin A in the diet", "It is a lack of vitamin in the diet", True),
        ("A lack of iron in the diet causes it", "Lack of iron in the diet causes it", False),
    ],
)
def test_is_correction_detects_changed_answers(old, new, expected):
    assert is_correction(old, new, is_answer=True) is expected
