"""Generate decks of any size for benchmarks, and serialize them in each source format.

No two cards share their prose, numbers or symbolic formula, so caches do not skew the results.
"""

import csv
import io
import json
import random
from collections.abc import Callable
from itertools import accumulate
from typing import Any

import yaml
lazy from openpyxl import Workbook

type Card = dict[str, Any]
_WORDS = (
    "variance component loading score matrix sample feature predictor scale direction estimate"
    " model error share total weight response centered linear orthogonal reduces explains measures"
    " follows the of a each its with when because and is for in from"
).split()
_LETTERS = [*"abcdnpqrstuwxyz", r"\alpha", r"\beta", r"\sigma", r"\mu", r"\theta", r"\phi"]
_TEMPLATES = (
    r"\frac{#1}{#2}",
    r"#1 + #2",
    r"#1 - #2",
    r"\sqrt{#1} #2",
    r"\left(#1\right)^{2} #2",
    r"\sum_{j=1}^{p} #1 \cdot #2",
    r"\log(#1) + #2",
    r"e^{#1} #2",
)


def _generate_sentence(rng: random.Random, word_count: int) -> str:
    words = rng.choices(_WORDS, k=word_count)
    if rng.random() < 0.6:
        words[word_count // 2] = f"**{words[word_count // 2]}**"
    return " ".join(words).capitalize()


def _generate_formula(rng: random.Random, leaf_count: int) -> str:
    if leaf_count == 1:
        return rng.choice(_LETTERS) + rng.choice(["", "_i", "_{jm}", "^2"])
    left_count = rng.randint(1, leaf_count - 1)
    parts = _generate_formula(rng, left_count), _generate_formula(rng, leaf_count - left_count)
    return rng.choice(_TEMPLATES).replace("#1", parts[0]).replace("#2", parts[1])


def _generate_variance_exercise(rng: random.Random) -> tuple[str, str]:
    values = sorted((rng.randint(1, 999) / 10 for _ in range(rng.randint(3, 5))), reverse=True)
    total, retained = round(sum(values), 1), round(list(accumulate(values))[1], 1)
    share = values[0] / total
    return rf"Eigenvalues are $\lambda=({', '.join(map(str, values))})$.", (
        f"Total $={'+'.join(map(str, values))}={total}$.\n"
        rf"$\text{{PVE}}_1={values[0]}/{total}={share:.3f}$ ({100 * share:.1f}%)."
        "\n"
        rf"The first two give $\frac{{{retained}}}{{{total}}}\approx {retained / total:.3f}$."
    )


def _generate_score_exercise(rng: random.Random) -> tuple[str, str]:
    a, b, x, y = (rng.randint(1, 99) / 100 for _ in range(4))
    return f"The values are $x_1={x}$ and $x_2=-{y}$.", (
        f"Score: $z_1={a}x_1+{b}x_2={a}({x})+{b}(-{y})"
        f"={a * x:.4f}-{b * y:.4f}={a * x - b * y:.4f}$."
    )


def _generate_interest_exercise(rng: random.Random) -> tuple[str, str]:
    amount, rate, years = rng.randint(100, 9999), rng.randint(1, 19), rng.randint(2, 30)
    value = amount * (1 + rate / 100) ** years
    return f"It starts at ${amount}$ and grows by ${rate}\\%$ for ${years}$ years.", (
        rf"- $A={amount}(1.{rate:02})^{{{years}}}\approx {value:.2f}$"
        f"\n- The gain is ${value:.2f}-{amount}={round(value, 2) - amount:.2f}$.\n"
    )


def generate_cards(count: int, seed: int = 0) -> list[Card]:
    """Return `count` cards of prose, correct arithmetic and a formula, determined by `seed`."""
    rng = random.Random(seed)
    generators = _generate_variance_exercise, _generate_score_exercise, _generate_interest_exercise
    cards = []
    for number in range(count):
        premise, solution = rng.choice(generators)(rng)
        formula = f"{rng.choice(_LETTERS)} = {_generate_formula(rng, rng.randint(4, 6))}"
        first, second, question = (_generate_sentence(rng, size) for size in (14, 12, 11))
        front, back = f"{premise} {question}?", f"{solution}\n{first} ${formula}$.\n{second}."
        cards.append({"front": front, "back": back, "tag": f"Topic {number % 7}"})
    return cards


def generate_calculus_cards(count: int) -> list[Card]:
    """Return `count` distinct cards, each with a derivative, an integral or a limit."""

    def make_fields(n: int) -> tuple[str, str]:
        return [
            (rf"Differentiate ${n}x^2\sin x$.", rf"${2 * n}x\sin x+{n}x^2\cos x$"),
            (rf"Integrate, with rate {n}.", rf"$\int_0^\infty e^{{-{n}x}}\,dx=\frac{{1}}{{{n}}}$"),
            (rf"Find the limit for {n}.", rf"$\lim_{{x\to0}}\frac{{\sin({n}x)}}{{x}}={n}$"),
        ][n % 3]

    return [dict(zip(("front", "back"), make_fields(n), strict=True)) for n in range(2, count + 2)]


def generate_variant_cards(count: int) -> list[Card]:
    """Return `count` distinct cards with computed values and ten variants each."""
    return [
        {
            "vary": {"a": {"from": n + 4, "to": n + 9}, "b": [1, 2, 3]},
            "given": {r"\lambda": "(a, b, 0.5)"},
            "front": r"A PCA has eigenvalues $\val{\lambda}$. What share does PC1 explain?",
            "back": r"$\val{a}/\val{sum(\lambda)}\approx\val[3]{PVE_1}$, or \val[1%]{PVE_1}.",
        }
        for n in range(count)
    ]


def generate_notation_cards(count: int) -> list[Card]:
    """Return `count` distinct cards whose answers the regression notation recomputes."""
    return [
        {
            "notation": ["regression"],
            "front": f"A regression has RSS = {n} and TSS = {3 * n + 7}. Find $R^2$.",
            "back": rf"$R^2 = 1 - {n}/{3 * n + 7} \approx {1 - n / (3 * n + 7):.4f}$",
        }
        for n in range(20, count + 20)
    ]


def generate_conclusion_cards(count: int) -> list[Card]:
    """Return `count` distinct cards, each with a hypothesis test and its decision."""
    return [
        {
            "front": f"An estimate is {n} with standard error 8, and the critical value is 1.96."
            " Is the null hypothesis rejected?",
            "back": f"$t = {n}/8 = {n / 8}$. Since ${n / 8} > 1.96$, reject $H_0$.",
        }
        for n in range(20, count + 20)
    ]


def generate_figure_cards(count: int) -> list[Card]:
    """Return `count` cards, each with its own figure; the kinds of figure alternate."""

    def make_figure(n: int) -> Card:
        values = [n + 9, 7, 8, 4, 5, 1]
        matrix = [[value, index**2, index % 3] for index, value in enumerate(values)]
        options: dict[str, Card] = {
            "scree": {"eigenvalues": values, "threshold": 0.9},
            "histogram": {"values": values},
            "heatmap": {"values": matrix},
            "dendrogram": {"data": matrix},
            "residuals": {"x": [1, 2, 3, 4, 5, 6], "y": values},
            "acf": {"values": values, "lags": 3},
            "biplot": {"data": matrix},
            "scatter": {"x": [1, 2, 3, 4, 5, 6], "y": values},
            "line": {"y": values},
            "bar": {"values": values},
            "cloud": {"covariance": [[n + 2, 1], [1, 2]]},
            "function": {"y": f"x^2 + {n}", "from": 0, "to": 3},
            "distribution": {"family": "norm", "parameters": [n, 1], "from": n},
        }
        kind = list(options)[n % len(options)]
        return {"kind": kind} | options[kind]

    return [
        {"front": f"Describe figure {n}.", "back": "See the figure.", "figure": make_figure(n)}
        for n in range(count)
    ]


def generate_cards_with_errors(count: int) -> list[Card]:
    """Return `count` cards, of which one in ten has an arithmetic error with a safe fix."""
    cards = generate_cards(count)
    for number, card in enumerate(cards[::10], 300):
        product = str(number * 37)
        card["front"] += f" Multiply {number} by 37."
        typo = product[:-3] + str((int(product[-3]) + 1) % 10) + product[-2:]
        card["back"] += rf" Also ${number} \times 37={typo}$."
    return cards


def _to_workbook(cards: list[Card]) -> bytes:
    book, data = Workbook(), io.BytesIO()
    for row in (("front", "back"), *((card["front"], card["back"]) for card in cards)):
        book.active.append(row)
    book.save(data)
    return data.getvalue()


def _to_plugin_markdown(cards: list[Card]) -> str:
    blocks = (f"{card['front']}\n?\n{card['back']}".replace("\n\n", "\n") for card in cards)
    return "#flashcards\n\n" + "".join(f"{block}\n\n" for block in blocks)


def _to_csv(cards: list[Card], separator: str) -> str:
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows([*card.values()] for card in cards)
    return table.getvalue()


def _to_exercise_sheet(cards: list[Card]) -> str:
    return "# Bench\n\n" + "".join(
        f"## Exercise {number}\n{card['front']}\n\n### Solution\n{card['back']}\n\n"
        for number, card in enumerate(cards, 1)
    )


# The serializer for each source format, by file name.
SERIALIZERS: dict[str, Callable[[list[Card]], str | bytes]] = {
    "cards.xlsx": _to_workbook,
    "cards-plugin.md": _to_plugin_markdown,
    "cards.json": lambda cards: json.dumps({"deckName": "Bench", "cards": cards}, indent=2),
    "cards.jsonl": lambda cards: "".join(f"{json.dumps(card)}\n" for card in cards),
    "cards.yaml": lambda cards: yaml.dump({"cards": cards}, Dumper=yaml.CSafeDumper),
    "cards.csv": lambda cards: "front,back,tag\n" + _to_csv(cards, ","),
    "export.txt": lambda cards: (
        "#separator:tab\n#html:false\n#tags column:3\n" + _to_csv(cards, "\t")
    ),
    "cards.md": lambda cards: "".join(
        f"Q: {card['front']}\nA: {card['back']}\n\n" for card in cards
    ),
    "sheet.md": _to_exercise_sheet,
}
