"""Random cards, written in each Markdown dialect as its tool documents, are read back unchanged."""

import re
import tempfile
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deckproof.readers import read_deck

# `@` becomes a unique word. Some phrases have another dialect's markers inside code or math.
PHRASES = [
    *("@", "@ and @", "Is @ true?", "The **@** of *@* here", "@, año 北京", "@ (12.5%)", "@: 3"),
    *("@ `a::b;;c`", "@ `Q: [x] #card`", "@ $x_{1} == y == z$", r"@ $\frac{a}{b}$", "@ $[0, 1]$"),
]
BLOCKS = ["- @\n- @", "1. @\n2. @", "$$\n@ = 1\n$$", "```\nQ: @\n\n?\n## START\n---\n```"]
SCHEDULE = "<!--SR:!2026-01-05,3,250-->"


class Card(NamedTuple):
    front: str
    back: str = ""
    reverse: bool = False
    extra: str = ""
    context: str = ""


class Writer:
    """Draws random text. Each `write_*` function returns a file's text and its expected cards."""

    def __init__(self, data):
        self.data, self.numbers = data, count()

    def choose(self, *options):
        return self.data.draw(st.sampled_from(options))

    def make_phrase(self, templates=PHRASES):
        return re.sub("@", lambda _: f"word{next(self.numbers)}x", self.choose(*templates))

    def make_word(self):
        return self.make_phrase(["@", "@ @", "@ $a^{2}$"])

    def make_paragraph(self):
        """Return text that has a blank line only inside code."""
        rest = [self.make_phrase(PHRASES + BLOCKS) for _ in range(self.choose(0, 1, 2))]
        return "\n".join([self.make_phrase(), *rest])

    def make_paragraphs(self):
        return "\n\n".join(self.make_paragraph() for _ in range(self.choose(1, 2)))

    def make_cloze(self, format_deletion, numbers, has_hints=False):
        """Return a sentence in a dialect's syntax and in Anki's, with the cloze `numbers`."""
        source = expected = self.make_phrase(["@", "@ `==a== [b] {c}`"])
        for index, number in enumerate(numbers):
            hidden = self.make_word()
            hint = self.make_phrase(["@"]) if has_hints and self.choose(False, True) else ""
            source += f" {format_deletion(index, hidden, hint)} then"
            expected += f" {{{{c{number}::{hidden}{hint and '::' + hint}}}}} then"
        return source, expected

    def repeat(self, write_card, separators=("\n\n", "\n\n\n")):
        """Return the joined texts and the cards from several calls of `write_card`."""
        items = [write_card() for _ in range(self.choose(1, 2, 3, 4))]
        text = self.choose(*separators).join(text for text, _ in items)
        return text, [card for _, card in items]


def write_hashcards(writer):
    def write_card():
        kind, space = writer.choose("Q", "C", "T"), writer.choose(" ", "\n")
        if kind == "C":
            source, expected = writer.make_cloze(lambda _, text, __: f"[{text}]", (1, 2))
            return f"C: {source}", Card(expected)
        front, back = writer.make_paragraphs(), writer.make_paragraphs()
        if kind == "Q":
            return f"Q:{space}{front}\nA:{space}{back}", Card(front, back)
        term, definition = writer.make_word(), writer.make_phrase()
        expected = f"Term: {{{{c1::{term}}}}}\n\nDefinition: {{{{c2::{definition}}}}}"
        return f"T: {term}\nD: {definition}", Card(expected)

    text, cards = writer.repeat(write_card, ("\n\n", "\n\n---\n\n"))
    return writer.choose("", '---\nname = "Deck"\n---\n\n') + text, cards


def write_headings(writer):
    marker = writer.choose("##", "###")

    def write_card():
        front, back = writer.make_phrase(), writer.make_paragraphs()
        if writer.choose(False, True):
            rest = writer.make_paragraph()
            return f"{marker} {front}\n{rest}\n\n%\n\n{back}", Card(f"{front}\n{rest}", back)
        return f"{marker} {front}\n{back}", Card(front, back)

    text, cards = writer.repeat(write_card)
    return writer.choose("", "# Deck\n\n") + text, cards


def write_spaced_repetition(writer):
    character, end_marker = writer.choose(":", ";"), writer.choose("", "\n+++")
    context = ""

    def write_card():
        nonlocal context
        prefix = writer.choose("", f"{writer.make_phrase()}\n\n")
        if writer.choose(False, True):
            context = writer.make_phrase(["@", "@ @"])
            prefix += f"## {context}" + writer.choose("\n", "\n\n")
        schedule = writer.choose("", f"\n{SCHEDULE}", f"\n{SCHEDULE}\n{SCHEDULE}")
        kind, reverse = writer.choose("inline", "multiline", "cloze"), writer.choose(False, True)
        if kind == "inline":
            card = Card(writer.make_phrase(), writer.make_phrase(), reverse, context=context)
            separator = writer.choose("{}", " {} ").format(character * (2 + reverse))
            return prefix + card.front + separator + card.back + schedule, card
        if kind == "multiline":
            back = writer.make_paragraphs() if end_marker else writer.make_paragraph()
            card = Card(writer.make_paragraph(), back, reverse, context=context)
            text = f"{card.front}\n{'?' * (1 + reverse)}\n{back}"
        else:
            numbers = writer.choose(None, (1, 1), (2, 1))

            def format_deletion(index, hidden, hint):
                return (
                    f"=={f'{numbers[index]};;' if numbers else ''}{hidden}{hint and ';;' + hint}=="
                )

            text, expected = writer.make_cloze(format_deletion, numbers or (1, 2), has_hints=True)
            card = Card(expected, context=context)
        return prefix + text + schedule + end_marker, card

    text, cards = writer.repeat(write_card)
    return writer.choose("#flashcards\n\n", "---\ntags: [flashcards/a]\n---\n") + text, cards


def write_obsidian_to_anki(writer):
    def write_card():
        is_inline, kind = writer.choose(False, True), writer.choose("Basic", "reversed", "Cloze")
        make_text = writer.make_phrase if is_inline else writer.make_paragraphs
        if kind == "Cloze":
            prefixes, numbers = writer.choose((("", ""), (1, 2)), (("3:", "", "c1|"), (3, 1, 1)))
            source, expected = writer.make_cloze(
                lambda i, text, _: f"{{{prefixes[i]}{text}}}", numbers
            )
            card = Card(expected, extra=make_text())
            fields = [writer.choose("", "Text: ") + source, f"Back Extra: {card.extra}"]
        else:
            card = Card(make_text(), make_text(), kind == "reversed")
            kind = "Basic (and reversed card)" if card.reverse else kind
            fields = [writer.choose("", "Front: ") + card.front, f"Back: {card.back}"]
        fields += writer.choose([], ["Tags: a b"], [f"<!--ID: {next(writer.numbers) + 1}-->"])
        note = writer.choose("", f"{writer.make_phrase()}\n\n")
        if is_inline:
            return f"{note}STARTI{writer.choose('', ' ')}[{kind}] {' '.join(fields)} ENDI", card
        return note + "\n".join(["START", kind, *fields, "END"]), card

    text, cards = writer.repeat(write_card, ("\n", "\n\n"))
    return writer.choose("", "TARGET DECK: Deck\n\n", "TARGET DECK\nDeck\n\n") + text, cards


def write_obsidian_flashcards(writer):
    def write_card(kinds=("tag", "inline", "cloze")):
        kind, reverse = writer.choose(*kinds), writer.choose(False, True)
        if kind == "tag":
            front = "\n".join(writer.make_phrase() for _ in range(writer.choose(1, 2)))
            card = Card(front, writer.make_paragraph(), reverse)
            tag = (
                writer.choose(" ", "\n") + "#card" + writer.choose("-reverse", "/reverse") * reverse
            )
            text = f"{front}{tag}\n{card.back}"
        elif kind == "inline":
            card = Card(writer.make_phrase(["The @", "Is @?"]), writer.make_phrase(), reverse)
            text = card.front + ":" * (2 + reverse) + card.back
        else:
            template, numbers = writer.choose(("=={}==", (1, 2)), ("{{2:{}}}", (2, 2)))
            text, expected = writer.make_cloze(
                lambda _, hidden, __: template.format(hidden), numbers
            )
            card = Card(expected)
        note = writer.choose("", f"{writer.make_phrase()}\n\n")
        return note + text + writer.choose("", f"\n^{10**12 + next(writer.numbers)}"), card

    (first_text, first_card), (text, cards) = write_card(["tag"]), writer.repeat(write_card)
    return f"{first_text}\n\n{text}", [first_card, *cards]


def write_logseq(writer):
    indent = writer.choose("\t", "  ")

    def write_card():
        properties = writer.choose("", "\n  card-last-interval:: 4\n  card-repeats:: 1")
        if writer.choose(False, True):
            source, expected = writer.make_cloze(
                lambda _, text, hint: f"{{{{cloze {text}{hint and r'\\' + hint}}}}}",
                (1, 2),
                has_hints=True,
            )
            text, card = f"- {source} #card{properties}", Card(expected)
        else:
            front, children = (
                writer.make_phrase(),
                [writer.make_phrase() for _ in range(writer.choose(1, 2))],
            )
            text = f"- {front} {writer.choose('#card', '[[card]]')}{properties}"
            text += "".join(f"\n{indent}- {child}" for child in children)
            card = Card(
                front,
                "\n".join(f"- {child}" for child in children) if children[1:] else children[0],
            )
        if writer.choose(False, True):
            text = f"- {writer.make_phrase()}\n" + re.sub("(?m)^", indent, text)
        return text, card

    return writer.repeat(write_card, ["\n"])


def write_yanki(writer):
    header, rule = writer.choose("", "---\nnoteId: 1\n---\n\n"), "\n\n---\n\n"
    kind = writer.choose("basic", "reversed", "extra", "type-in", "cloze")
    front, back, extra = (writer.make_paragraphs() for _ in range(3))
    if kind == "cloze":
        prefixes, numbers = writer.choose((("", ""), (1, 2)), (("3 ", "", "(1) "), (3, 4, 1)))
        mark = writer.choose("*", "_")
        source, expected = writer.make_cloze(
            lambda i, text, hint: f"~~{prefixes[i]}{text}{hint and f' {mark}{hint}{mark}'}~~",
            numbers,
            has_hints=True,
        )
        return header + source + (header and rule + back), [Card(expected, header and back)]
    if kind == "type-in":
        card = Card(writer.make_paragraph(), writer.make_word())
        return f"{header}{card.front}\n\n_{card.back}_", [card]
    sides = {
        "basic": [front, back],
        "reversed": [front, "", back],
        "extra": [front, "", back, extra],
    }
    return header + rule.join(sides[kind]), [
        Card(front, back, kind != "basic", extra * (kind == "extra"))
    ]


def write_named_sides(writer):
    labels = writer.choose(
        ("# Front", "# Back"), ("## Question", "## Answer"), ("**Front**", "**Back**")
    )

    def write_card():
        card = Card(writer.make_paragraphs(), writer.make_paragraphs())
        return f"{labels[0]}\n{card.front}\n\n{labels[1]}\n{card.back}", card

    return writer.repeat(write_card, ("\n\n", "\n\n---\n\n"))


def write_collapsibles(writer):
    def write_card():
        card = Card(writer.make_phrase(), writer.make_paragraphs())
        if writer.choose(False, True):
            return re.sub("(?m)^", "> ", f"[!question]- {card.front}\n{card.back}"), card
        summary = writer.choose("{}", "<b>{}</b>").format(card.front)
        return f"<details>\n<summary>{summary}</summary>\n\n{card.back}\n\n</details>", card

    return writer.repeat(write_card)


def write_table(writer):
    border = writer.choose("|", "")

    def write_card():
        card = Card(writer.make_phrase(), writer.make_phrase(), extra=writer.make_phrase())
        return f"{border} {card.front} | {card.back} | {card.extra} {border}", card

    text, cards = writer.repeat(write_card, ["\n"])
    return (
        f"{border} Question | Answer | Notes {border}\n{border}---|:-:|---{border}\n{text}",
        cards,
    )


def write_exercise_sheet(writer):
    exercise = writer.choose(
        "Exercise {}\n", "### Problem {}\n\n", "**Exercise {}.** ", "Exercise {}: "
    )
    solution = writer.choose(
        "Solution\n{}",
        "**Solution.** {}",
        "#### Answer\n{}",
        "<details>\n<summary>Solution</summary>\n\n{}\n\n</details>",
    )
    numbers = count(1)

    def write_card():
        card, number = Card(writer.make_paragraphs(), writer.make_paragraphs()), next(numbers)
        level = writer.choose("", f"## Level {number} — Recall\n\n")
        return f"{level}{exercise.format(number)}{card.front}\n\n{solution.format(card.back)}", card

    text, cards = writer.repeat(write_card)
    return f"# Sheet\n\n{text}", cards


PLUGIN_WRITERS = [
    write_spaced_repetition,
    write_obsidian_to_anki,
    write_obsidian_flashcards,
    write_logseq,
]
# In these dialects, a file has no notes between its cards.
DECK_WRITERS = [
    *(write_hashcards, write_headings, write_yanki, write_named_sides),
    *(write_collapsibles, write_table, write_exercise_sheet),
]


def read_text(text):
    with tempfile.TemporaryDirectory() as directory:
        (path := Path(directory, "cards.md")).write_text(text, "utf-8")
        return read_deck(path)


@pytest.mark.parametrize("write_file", PLUGIN_WRITERS + DECK_WRITERS)
@settings(max_examples=settings().max_examples // 2)
@given(data=st.data())
def test_written_cards_are_read_back(write_file, data):
    text, expected = write_file(Writer(data))
    deck, diagnostics = read_text(text)
    cards = [Card(*(getattr(card.content, key) for key in Card._fields)) for card in deck.cards]
    assert (cards, diagnostics) == (expected, []), text


@pytest.mark.parametrize("write_file", DECK_WRITERS)
@settings(max_examples=settings().max_examples // 2)
@given(data=st.data())
def test_damaged_file_loses_no_word_without_diagnostic(write_file, data):
    writer = Writer(data)
    lines = write_file(writer)[0].split("\n")
    index = writer.choose(*range(len(lines)))
    line, word = lines[index], writer.make_phrase(["@"])
    lines[index] = writer.choose(
        "", line[1:], f"{line} {word}", f"{line}\n{word}", f"{line}\n\n{word}"
    )
    deck, diagnostics = read_text(text := "\n".join(lines))
    # Headings, a table's header and front matter may be on no card.
    words = re.findall(
        r"word\d+x", re.sub(r"(?m)^#.*|\A.*Question \|.*|\A---(?s:.*?)---", "", text)
    )
    on_cards = repr([deck.name, *(card.content for card in deck.cards)])
    assert diagnostics or [word for word in words if word not in on_cards] == [], text
