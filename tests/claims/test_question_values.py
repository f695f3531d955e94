"""A question's equation is a claim if a quantile or `given` defines its symbol."""

import pytest

from tests.project import compile_test_card


@pytest.mark.parametrize(
    ("symbol", "right", "wrong", "given"),
    [
        ("F_{0.95,3,20}", 3.10, 4.13, {}),
        ("t_{0.975,20}", 2.086, 2.86, {}),
        (r"\chi^2_{0.95,2}", 5.99, 7.81, {}),
        ("z_{0.025}", 1.96, 1.645, {}),
        ("m", 15, 14, {"m": "15"}),
    ],
)
def test_wrong_value_in_a_question_is_a_warning(symbol, right, wrong, given):
    for value, severities in ((right, []), (wrong, ["warning"])):
        card = compile_test_card("Text", f"Use ${symbol}={value}$.", given=given)
        assert [finding.severity for finding in card.findings] == severities
