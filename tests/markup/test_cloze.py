"""Cloze deletions, as Anki renders them."""

import html
import re

import pytest
from anki.collection import ExportAnkiPackageOptions

import deckproof
from tests.project import compile_test_card, get_codes


def get_question_text(side):
    question = re.search(r'<div class="question" dir="auto">(.*?)</div>', side, re.S)[1]
    return "".join(html.unescape(re.sub(r"<[^>]*>", "", question)).split())


@pytest.mark.parametrize(
    ("front", "questions", "answer"),
    [
        ("{{c1::$a^{b^{3}}$}}", ["[...]"], r"\(a^{b^{3}}\)"),
        ("$z={{c1::s^{3}}}$", [r"\(z={[...]}\)"], r"\(z={s^{3}}\)"),
        (r"$\sqrt{{c1::y}}$", [r"\(\sqrt{[...]}\)"], r"\(\sqrt{y}\)"),
        (r"$\text{so {{c1::on}}}$", [r"\(\text{so[...]}\)"], r"\(\text{soon}\)"),
        ("$a {{c1::<}} b$", [r"\(a{[...]}b\)"], r"\(a{<}b\)"),
        ("{{c1::`std::vec`}}", ["[...]"], "std::vec"),
        ("`let {{c1::a::b}} = {{1}}`", ["let[...]={{1}}"], "leta::b={{1}}"),
        ("{{c1::p {{c2::q}} }}", ["[...]", "p[...]"], "pq"),
        ("{{c1::p::a letter}}", ["[aletter]"], "p"),
        (r"{{c1::`\(`}} {{c2::`\)`}}", [r"[...]\)", r"\([...]"], r"\(\)"),
        ("{{c1::{1, 2}}}", ["[...]"], "{1,2}"),
    ],
)
def test_anki_hides_exactly_the_deletion(project, learner, front, questions, answer):
    learner.import_package(project.write_cards({"front": front}).build())
    cards = learner.get_cards()
    assert [get_question_text(card.question()) for card in cards] == questions
    assert {get_question_text(card.answer()) for card in cards} == {answer}
    learner.assert_integrity()


@pytest.mark.parametrize(
    ("front", "code"),
    [
        ("{{c1::open", "unclosed-cloze"),
        ("{{c0::a}}", "bad-cloze"),
        ("{{c1,2::a}}", "bad-cloze"),
        (r"$\left( a {{c1::\right)}}$", "bad-tex"),
    ],
)
def test_invalid_cloze_is_an_error(front, code):
    assert set(get_codes(compile_test_card("", front))) == {code}


def test_cloze_marker_in_code_is_text_if_card_has_back():
    assert compile_test_card("A cloze.", "What is `{{c1::x}}`?").kind == "basic"


@pytest.mark.parametrize(
    ("text", "severities"),
    [
        (r"{{c1::\(\frac{1}{\sqrt{\pi}}\)}}", ["warning"]),
        (r"{{c1::\[e^{x^{2}}\]}}", ["warning"]),
        (r"\({{c1::e^{x^{2}} y}}\)", ["error"]),
        (r"{{c1::<code>\(</code>}} and {{c2::<code>\)</code>}}", ["error"]),
        (r"{{c1::<code>\[</code>}} opens \[x\]", ["error"]),
        (r"{{c1::<code><span>\</span>(</code>}} and {{c2::<code>\)</code>}}", []),
        (r"{{c1::<code>\(</code>}} and {{c2::<code>\]</code>}}", []),
        (r"<code>\(</code> {{c1::x}} <code>\)</code>", []),
    ],
)
def test_packaged_cloze_is_an_error_only_if_anki_misreads_it(learner, tmp_path, text, severities):
    note = learner.col.new_note(learner.col.models.by_name("Cloze"))
    note.fields = [text, ""]
    learner.col.add_note(note, 1)
    path, options = str(tmp_path / "d.apkg"), ExportAnkiPackageOptions()
    learner.col.export_anki_package(out_path=path, options=options, limit=None)
    diagnostics = deckproof.check(path).diagnostics
    assert [(item.code, item.severity) for item in diagnostics] == [
        ("bad-cloze", severity) for severity in severities
    ]
    question = re.sub(r"<[^>]*>", "", note.cards()[0].question())
    assert ("No cloze" in question or "}}" in question) == ("error" in severities)
