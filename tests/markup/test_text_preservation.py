"""Rendering never changes or drops a number, an operator or a word."""

import hashlib
import html
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deckproof.markup.field import markdown_to_html
from tests.project import compile_test_card, get_codes, get_fields


def get_visible_text(markup):
    """Return the visible text of `markup`, with list item numbers and without whitespace."""
    counters, parts = [], []
    for tag, text in re.findall(r"<([^>]*)>|([^<]+)", markup):
        if tag.startswith(("ol", "ul")):
            counters.append(int(re.sub(r"\D", "", tag) or 1) if tag[0] == "o" else None)
        elif tag in ("/ol", "/ul"):
            counters.pop()
        elif tag == "li" and counters[-1] is not None:
            parts.append(f"{counters[-1]}.")
            counters[-1] += 1
        parts.append(html.unescape(text))
    return "".join("".join(parts).split())


numbers = st.integers(0, 2100).map(str)
operands = st.one_of(numbers, st.sampled_from(["x", "y", "2.5", "(a)"]))
operators = st.sampled_from(["*", " * ", "**", " + ", " - ", "-", " > ", " < ", "/", " = ", "_"])
expressions = st.builds(
    lambda first, rest: first + "".join(map("".join, rest)),
    operands,
    st.lists(st.tuples(operators, operands), max_size=4),
)
words = st.lists(
    st.sampled_from(["war", "ends", "C#", "A*", "($$)", "5*", "<T>"]),
    min_size=1,
    max_size=4,
).map(" ".join)
lines = st.one_of(
    expressions,
    words,
    st.builds(
        "{}. {}".format, st.one_of(numbers, st.sampled_from("1123")), st.one_of(expressions, words)
    ),
    st.just(""),
)
column_sums = st.builds(
    lambda top, rest: "\n".join([top, *(f"{sign} {number}" for sign, number in rest)]),
    numbers,
    st.lists(st.tuples(st.sampled_from("-+*"), numbers), min_size=1, max_size=3),
)
signed_numbers = st.builds("{} {}".format, st.sampled_from("-+>"), numbers)


@given(st.one_of(st.lists(lines, max_size=6).map("\n".join), column_sums, signed_numbers))
def test_rendering_preserves_digits_operators_and_words(text):
    assert get_visible_text(markdown_to_html(text.strip())) == "".join(text.split())


@pytest.mark.parametrize(
    ("text", "markup"),
    [
        ("1914. War begins\n1918. War ends", "1914. War begins<br>1918. War ends"),
        ("- 5", "- 5"),
        ("100\n- 30\n---\n70", "<p>100<br>- 30</p><hr><p>70</p>"),
        ("> 5", "&gt; 5"),
        ("x**2 + y**2", "x**2 + y**2"),
        ("2 *3* 4 = 24", "2 *3* 4 = 24"),
        ("Very dear ($$$$).", "Very dear ($$$$)."),
        ("Inn ($$)\nHotel ($$$)", "Inn ($$)<br>Hotel ($$$)"),
        ("__init__()", "__init__()"),
        ("<anki-mathjax>\\frac12</anki-mathjax>", "\\(\\frac12\\)"),
        ("2[^1]\n[^1]: Or so", "2<sup>1</sup><br><sup>1</sup> Or so"),
    ],
)
def test_corrected_rendering_changes_fingerprint(text, markup):
    card = compile_test_card(text)
    assert (get_fields(card)["Back"], card.findings) == (markup, ())
    assert card.fingerprint != compute_format1_fingerprint(text)


@pytest.mark.parametrize(
    ("text", "markup"),
    [
        ("1. a\n2. b", "<ol><li>a</li><li>b</li></ol>"),
        ("- 5\n- 3", "<ul><li>5</li><li>3</li></ul>"),
        ("- Paris", "<ul><li>Paris</li></ul>"),
        (
            "> 5 things that we all know",
            "<blockquote><p>5 things that we all know</p></blockquote>",
        ),
        ("it is **big**2", "it is <strong>big</strong>2"),
        ("Sets\n[^abc]: none of them", "Sets<br>[^abc]: none of them"),
        ("**a *b* c** 2*3*4 [^abc]", "<strong>a <em>b</em> c</strong> 2*3*4 [^abc]"),
    ],
)
def test_unchanged_rendering_keeps_fingerprint(text, markup):
    card = compile_test_card(text)
    assert card.fingerprint == compute_format1_fingerprint(text)
    assert get_fields(card)["Back"] == markup


def compute_format1_fingerprint(back):
    """Return the lock format 1 fingerprint of a card with the given `back`."""
    source = json.dumps(
        {"front": "Question", "back": back}, separators=(",", ":"), ensure_ascii=False
    )
    return hashlib.sha256(source.encode()).hexdigest()[:16]


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        (r"\prescript{14}{6}{C}", ["bad-tex"]),
        (r"\sqrt[\left[a\right]^2]{x}", ["bad-tex"]),
        (r'\mmlToken{mi}[href="javascript:x"]{x}', ["tex-html"]),
        (r"\bbox[position:fixed]{x}", ["tex-html"]),
        (r"\bbox[border:1px solid;position:fixed]{x}", ["tex-html"]),
        (r"\bbox[yellow,5px,border:1px solid red]{x}", []),
    ],
)
def test_unsafe_tex_is_rejected(tex, expected):
    assert get_codes(compile_test_card(f"${tex}$")) == expected


def test_anki_preserves_code_sound_deck_name_and_description(project, learner):
    project.write_file("media/a.mp3", b"ID3")
    cloze = {"front": r"Use `\(` and **{{c1::bold}}** then `\)`"}
    project.write_cards(cloze, {"front": "Say [sound:a.mp3]", "back": "Hi", "deck": "List<Item>"})
    project.write_file(
        "source/only.yaml", "description: About\ncards: [{front: q, back: a, deck: In}]"
    )
    learner.import_package(project.build())
    code, sound, _ = learner.get_cards()
    assert "<strong>" in code.answer()
    assert (len(sound.question_av_tags()), len(sound.answer_av_tags())) == (1, 0)
    assert "List&lt;Item&gt;" in sound.question()
    assert "About" in learner.col.decks.by_name("Deck::only")["desc"]


@pytest.mark.parametrize("tag", ["span", "font", "b", "div"])
def test_editor_tags_in_formula_are_removed(tag):
    card = compile_test_card(rf'\(2 + <{tag} style="color:red">2</{tag}> = 5\)', html=True)
    assert (get_fields(card)["Back"], get_codes(card)) == (r"\(2 +  2  = 5\)", ["wrong-number"])
