"""The literals that decide whether a notation's pattern needs to run."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deckproof.claims.notations.patterns import find_required_literals, translate_names


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("total sums? of squares", ["squares"]),
        ("(error|residual) df", ["error", "residual"]),
        ("(maximum )?log", ["log"]),
        ("rate|(odds|risk) r", ["rate", "odds", "risk"]),
        ("(?!adjusted)r", ["r"]),
        (r"\bx[abcdef]", ["x"]),
        ("(slope)*", [""]),
    ],
)
def test_required_literals(pattern, expected):
    assert find_required_literals(pattern) == expected


PATTERNS = st.recursive(
    st.sampled_from(["ab", "c", "de?", r"\d", "[fg]", "h{0,2}"]),
    lambda parts: st.builds(
        str.format, st.sampled_from(["{}{}", "({}|{})", "({})?{}", "{}|{}"]), parts, parts
    ),
    max_leaves=6,
)


@settings(max_examples=60)
@given(st.data(), PATTERNS)
def test_every_match_has_a_required_literal(data, pattern):
    text = data.draw(st.from_regex(re.compile(pattern), fullmatch=True))
    assert any(literal in text for literal in find_required_literals(pattern))


@pytest.mark.parametrize(("names", "text"), [(("odds ratio",), "a mean"), ((), "a mean")])
def test_pattern_is_not_compiled_for_a_text_without_its_literal(names, text):
    pattern = translate_names.__wrapped__(names)
    assert [*pattern.find_matches(text)] == []
    assert "regex" not in vars(pattern)
