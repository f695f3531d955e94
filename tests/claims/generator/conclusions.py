"""Comparisons, decisions, choices and intervals in words. Each card has no other claim."""

import operator

from tests.claims.generator.claim import Claim, combine_results
from tests.claims.generator.slots import Choice, draw_numeral, round_result


def evaluate_order(first, second, relation):
    """Return whether `first` has `relation` to `second`, or None for a tie."""
    return None if first == second else relation(first, second)


def build_comparison(random):
    first, second = draw_numeral(random, 1, 9, 2), draw_numeral(random, 1, 9, 2)
    relation = Choice(random, "operator", {
        "exceeds": operator.gt,
        "is greater than": operator.gt,
        "is not below": operator.ge,
        "is less than": operator.lt,
        "is at most": operator.le,
        "does not exceed": operator.le,
    })  # fmt: skip
    return Claim(
        t"Compare them. ||| Here «{first}» {relation} «{second}».",
        lambda: evaluate_order(first.value, second.value, relation.value),
    )


def build_test_decision(random):
    if random.random() < 0.5:
        smaller, larger = draw_numeral(random, 1.7, 2.9, 3), draw_numeral(random, 0.5, 4, 2)
        givens = t"The test statistic is «{larger}» and the critical value is «{smaller}»."
    else:
        smaller = draw_numeral(random, 0.001, 0.12, 3)
        larger = Choice(random, "level", {"1%": 0.01, "5%": 0.05, "10%": 0.1})
        givens = t"A test at the {larger} level has a p-value of «{smaller}»."
    decision = Choice(random, "decision", {
        "We reject the null hypothesis": operator.lt,
        "The result is significant": operator.lt,
        "We fail to reject the null hypothesis": operator.gt,
        "The result is not significant": operator.gt,
    })  # fmt: skip
    return Claim(
        t"{givens} What do you conclude? ||| {decision}.",
        lambda: evaluate_order(float(smaller.value), float(larger.value), decision.value),
    )


def build_model_choice(random):
    criterion = Choice(random, "criterion", {"AIC": min, "test error": min, "accuracy": max})
    values = a, b, c = [draw_numeral(random, 0.1, 0.9, 2) for _ in range(3)]
    name, chosen = criterion.key, Choice(random, "candidate", dict(zip("ABC", values, strict=True)))

    def is_best():
        numbers = [value.value for value in values]
        return chosen.value.value == criterion.value(numbers) if len({*numbers}) == 3 else None

    return Claim(
        t"Model A has {name} «{a}», Model B has {name} «{b}» and Model C has {name} «{c}». "
        t"Which is best? ||| We prefer Model {chosen}.",
        is_best,
    )


def build_interval(random):
    center, margin = draw_numeral(random, 20, 90, 1), draw_numeral(random, 2, 9, 1)
    ends = {sign: round_result(random, center.value + sign * margin.value) for sign in (-1, 1)}
    return Claim(
        t"Give the interval. ||| «{center} ± {margin}», so from «{ends[-1]}» to «{ends[1]}».",
        lambda: combine_results(
            end.matches(center.value + sign * margin.value) for sign, end in ends.items()
        ),
    )


def build_selection(random):
    values = a, b = [draw_numeral(random, 0.001, 0.12, 3) for _ in range(2)]
    reply = Choice(random, "candidate", {
        "Only Age is significant": [True, False],
        "Only Size is significant": [False, True],
        "Age and Size are significant": [True, True],
        "Neither Age nor Size is significant": [False, False],
    })  # fmt: skip

    def is_right():
        passes = [evaluate_order(float(value.value), 0.05, operator.lt) for value in values]
        return None if None in passes else passes == reply.value

    return Claim(
        t"Which are significant at 5%?\n\n| Term | p-value |\n|---|---|\n"
        t"| Age | {a} |\n| Size | {b} |"
        t" ||| {reply}.",
        is_right,
    )


def build_direction(random):
    sign, size = random.choice(["", "-"]), random.randint(2, 90)
    change = Choice(random, "direction", {"an increase": "", "a decrease": "-"})
    return Claim(
        t"The slope is «{sign}{size}». Interpret it. ||| Each unit brings {change} of {size}.",
        lambda: change.value == sign,
    )


def build_lookup(random):
    # From a printed table of t at the two-sided 5% level, by the error degrees of freedom.
    entries = {"2.228": 10, "2.131": 15, "2.086": 20}
    df, entry = random.choice([*entries.values()]), Choice(random, "entry", entries)
    return Claim(
        t"A simple regression has {df + 2} observations. Which of 2.228, 2.131 and 2.086 is used "
        t"to test its slope at the 5% level? ||| Use {entry}.",
        lambda: entry.value == df,
    )


KINDS = {
    "comparisons": build_comparison,
    "test decisions": build_test_decision,
    "model choices": build_model_choice,
    "intervals": build_interval,
    "selections": build_selection,
    "directions": build_direction,
    "lookups": build_lookup,
}
