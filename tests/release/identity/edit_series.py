"""Simulates an author who edits cards without ids and answers each identity question correctly."""

import random
import re
from collections import Counter
from dataclasses import dataclass
from itertools import product

import deckproof
from deckproof.core.diagnostics import FieldSpan
from tests.project import SAMPLE_SVG

PERSONS = {"yo": "o", "tú": "as", "él": "a", "nosotros": "amos", "ellos": "an"}
COUNTRIES = "Iran Iraq Iceland Ireland Niger Nigeria Austria Australia Gambia Zambia Mali Malawi"
PROSE = """
Why are variables standardized before a principal component analysis? | So that the variables with the largest variances do not dominate the components.
What does the first principal component maximize among all unit vectors? | It maximizes the variance of the data projected onto that direction.
What does the second principal component maximize among all unit vectors? | It maximizes the variance that remains once the first is removed.
How does the lasso choose variables in a linear regression model? | Its penalty sets some of the coefficients exactly to zero.
How does ridge regression treat the coefficients of a linear model? | Its penalty shrinks all of the coefficients towards zero.
What happens to the price of a bond when interest rates rise? | The price falls, because its fixed payments are discounted more heavily.
What happens to the price of a bond when interest rates fall? | The price rises, because its fixed payments are discounted less heavily.
Which organ of the human body produces the hormone insulin? | The pancreas produces it, in small clusters of cells called islets.
Which organ of the human body produces the hormone cortisol? | The adrenal gland produces it, in the outer layer called the cortex.
Why does a large sample give a narrow confidence interval? | The standard error shrinks with the square root of the sample size.
What is the purpose of holding out a test set when fitting a model? | It shows how well the model predicts data that it has never seen.
Who wrote the tragedy Hamlet? | William Shakespeare
Who married Anne Hathaway? | William Shakespeare
Is clustering a supervised method? | No
Is regression a supervised method? | Yes
"""
REWORDINGS = {
    " does ": " exactly does ",
    "Why are": "Why are the",
    " produces ": " makes ",
    " largest ": " biggest ",
    " because ": " since ",
    " all of the ": " all ",
    " happens ": " occurs ",
    " called ": " known as ",
    " purpose ": " point ",
    "The ": "In short, the ",
    " that it has": " it has",
    " choose ": " select ",
}
FAMILIES = {
    "drills": [
        (rf"What is ${a} \times {b}$?", rf"${a} \times {b} = {a * b}$")
        for a, b in product(range(6, 10), range(3, 10))
    ],
    "conjugations": [
        (f"{stem}ar, {person}", stem + ending)
        for stem, (person, ending) in product(("habl", "cant", "cont", "bail"), PERSONS.items())
    ],
    "pictures": [(f"Whose flag? ![](flag-{name.lower()}.svg)", name) for name in COUNTRIES.split()],
    "prose": [tuple(line.split(" | ")) for line in PROSE.strip().splitlines()],
}


@dataclass
class Card:
    """A simulated card. `key` identifies it to the test, in `extra`, which matching ignores."""

    correct: tuple[str, str]
    key: str
    front: str
    back: str

    def to_source(self):
        unchecked = [self.back] if "=" in self.back and self.back != self.correct[1] else []
        return {"front": self.front, "back": self.back, "extra": self.key, "unchecked": unchecked}


def add_typo(text, rng):
    words = list(re.finditer(r"(?<![\\\w(-.])[^\W\d]{3,}", text))
    if not words:
        return text
    word = rng.choice(words)
    index = rng.randrange(word.start() + 1, word.end() - 1)
    first, second = text[index], text[index + 1]
    typos = [second + first, second, first + first + second, rng.choice("aeioustrn") + second]
    return text[:index] + rng.choice(typos) + text[index + 2 :]


def reword_text(text, rng):
    options = [pair for pair in REWORDINGS.items() if pair[0] in text]
    return text.replace(*rng.choice(options), 1) if options else text


class Author:
    def __init__(self, project, family, seed):
        self.project, self.rng = project, random.Random(f"{family} {seed}")
        self.remaining = self.rng.sample(FAMILIES[family], len(FAMILIES[family]))
        self.cards, self.removed, self.fixed_keys = [], [], set()
        # Each card's GUID at the last build that contained it.
        self.guids = {}
        self.counts = Counter()
        for name in COUNTRIES.lower().split():
            project.write_file(f"media/flag-{name}.svg", SAMPLE_SVG + name.encode())
        for _ in range(7):
            self.add_card()

    def add_card(self):
        """Add a card with errors for later edits to fix."""
        if not self.remaining:
            return
        correct = front, back = self.remaining.pop()
        error_kind = self.rng.choice(["front", "back", "both", "answer", "none"])
        if error_kind in ("front", "both"):
            front = add_typo(front, self.rng)
        if error_kind in ("back", "both"):
            back = add_typo(back, self.rng)
        if error_kind == "answer":
            back = re.sub(r"\d+\$$", "11$", back) if "=" in back else back[::-1].lower()
        card = Card(correct, f"k{len(self.remaining)}", front, back)
        self.cards.insert(self.rng.randint(0, len(self.cards)), card)

    def fix_card(self, card):
        before = card.front, card.back
        if before == card.correct:
            card.correct = reword_text(card.front, self.rng), reword_text(card.back, self.rng)
        card.front, card.back = card.correct
        if before != card.correct and card.key in self.guids:
            self.fixed_keys.add(card.key)

    def edit_deck(self):
        card = self.rng.choice(self.cards)
        action = self.rng.choice(["fix"] * 4 + ["replace", "add", "remove", "restore", "shuffle"])
        if action == "fix":
            self.fix_card(card)
        if action in ("remove", "replace") and len(self.cards) > 2:
            self.cards.remove(card)
            self.removed.append(card)
        if action in ("add", "replace"):
            self.add_card()
        if action == "restore" and self.removed:
            self.cards.append(self.removed.pop(0))
        if action == "shuffle":
            self.rng.shuffle(self.cards)

    def build(self, **options):
        self.project.write_cards(*(card.to_source() for card in self.cards))
        report = deckproof.build(self.project.root, **options)
        keys = {
            card.origin.resolve_span(FieldSpan()).line: card.content.extra
            for card in report.deck.cards
        }
        answers = {"same": [], "new": []}
        for question in report.questions:
            is_same = self.guids.get(keys[question.location.line]) == question.note_guid
            answers["same" if is_same else "new"].append(question.name)
        fixed = self.fixed_keys & set(keys.values())
        questioned = {keys[question.location.line] for question in report.questions}
        self.counts.update(fixes=len(fixed), questioned=len(fixed & questioned))
        self.fixed_keys -= fixed
        package = report.written[0] if report.ok else self.project.build(**answers, **options)
        for entry in self.project.read_lock_entries():
            is_first_with_guid = entry.guid not in self.guids.values()
            expected_guid = self.guids.get(entry.extra, entry.guid if is_first_with_guid else None)
            assert expected_guid == entry.guid, f"{entry.front} has the wrong note"
            self.guids[entry.extra] = entry.guid
        return package

    def build_releases(self):
        for version in range(5):
            yield self.build(version=str(version))
            for _ in range(self.rng.randint(2, 5)):
                self.edit_deck()
                if self.rng.random() < 0.3:
                    self.build()
