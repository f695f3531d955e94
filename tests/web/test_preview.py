"""The preview's marks and controls."""

import re

import pytest
from playwright.sync_api import expect

import deckproof
from tests.project import SAMPLE_SVG
from tests.web.decks import CARDS_BY_STATUS, VARIED_SUM, generate_cards, open_preview

CARDS = [
    {"front": "Right?", "back": "$1/4=0.25$ (25%) ![](p.svg)", "tag": "Maths::Shares"},
    {"front": "Wrong?", "back": "$1/4=0.52$", "deck": "Sub", "reverse": True},
    {"front": r"{{c1::Oslo::city}} and $\sqrt{{c2::x}}$", "level": 1},
    {"front": "</script><script>alert(1)</script>", "back": "שלום!", "tag": "<img/src=x>"},
    {"front": "Wide", "back": "$" + "+".join("abcdefghijklmnopqrstuvw") + "$."},
]


@pytest.fixture
def preview(project, page):
    project.write_file("media/p.svg", SAMPLE_SVG)
    return open_preview(project, page, *CARDS)


def test_claims_and_diagnostics_are_shown_with_their_cards(preview):
    right, wrong = (preview.locator(".dp-row", has_text=text) for text in ("Right?", "Wrong?"))
    expect(right.locator(".dp-mark.dp-verified")).to_have_count(2)
    expect(wrong.locator("[title*='0.25'] .dp-mark.dp-wrong").first).to_be_visible()
    expect(wrong.locator(".dp-error")).to_contain_text("1/4 is 0.25, not 0.52")
    expect(right.locator("img")).to_have_js_property("naturalWidth", 9)
    assert preview.evaluate("document.fonts.load('1em MJXTEX').then(fonts => fonts.length)") == 1


def test_each_filter_selects_matching_rows(preview):
    for control, value, front in (
        ("verdict", "wrong", "Wrong?"),
        ("verdict", "problem", "Wrong?"),
        ("deck", "Deck::cards::Sub", "Wrong?"),
        ("tag", "Maths", "Right?"),
    ):
        preview.select_option(f"#dp-{control}", value)
        expect(preview.locator(".dp-row")).to_have_text([re.compile(re.escape(front))])
        preview.click("#dp-clear")
    preview.keyboard.press("/")
    preview.keyboard.type("<script> ALERT")
    expect(preview.locator(".question")).to_have_text([CARDS[3]["front"]])
    expect(preview.locator(".answer")).to_have_css("direction", "rtl")


def test_answer_status_is_shown_and_can_be_filtered(project, page):
    open_preview(project, page, ("Capital of Peru?", "Lima"), *CARDS_BY_STATUS.values())
    for answer, (status, card) in zip(
        project.check().answers, CARDS_BY_STATUS.items(), strict=True
    ):
        page.select_option("#dp-status", status)
        expect(page.locator(".question")).to_have_text([card["front"]])
        expect(page.locator(f".dp-{status}")).to_contain_text(f"Answer {status}")
        expect(page.locator(f".dp-{status}")).to_contain_text(answer.missing)


def test_night_and_phone_views(preview):
    frame = preview.locator(".dp-frame", has_text="Wide")
    preview.keyboard.type("np")
    expect(frame.locator(".card")).to_have_css("background-color", "rgb(32, 34, 37)")
    expect(frame.locator(".card")).to_have_css("font-size", "17px")
    assert frame.evaluate("e => [e.clientWidth, e.scrollWidth]") == [360, 360]
    assert frame.locator("mjx-container").evaluate("e => e.scrollWidth > e.clientWidth + 100")


def test_last_page_is_reachable_and_reload_restores_scroll_position(project, page):
    page.set_viewport_size({"width": 900, "height": 600})
    open_preview(project, page, *((f"Question {number}?", "A") for number in range(230)))
    page.click("#dp-next-page")
    expect(page.get_by_text("Question 100?")).to_be_in_viewport()
    page.select_option("#dp-page", "3")
    page.evaluate("scrollTo(0, document.documentElement.scrollHeight)")
    expect(page.get_by_text("Question 229?")).to_be_in_viewport()
    page.reload()
    expect(page.get_by_text("Question 229?")).to_be_in_viewport()


def test_marks_cover_exact_claim_spans(project, page):
    back = "$12+3=15$, then $2+3=1$. $241/1000=0.241$ (**24.1%**). It costs $5 + $3 = $8 in all."
    open_preview(project, page, ("Q", back))
    expect(page.locator("mjx-container .dp-mark.dp-wrong").first).to_be_visible()
    expect(page.locator(".dp-mark.dp-verified mjx-container")).to_have_count(2)
    expect(page.locator("strong .dp-mark")).to_have_text("24.1%")
    expect(page.locator(".dp-mark", has_text="$3")).to_contain_text("5 + $3 = $8")
    expect(page.locator(".dp-sidebar code", has_text="24.1%")).to_have_text("0.241 (24.1%)")


def test_only_the_wrong_or_computed_number_is_marked(project, page):
    aligned = r"$$\begin{aligned}1+2&=3\\ 3\times 4&=13\\ 5+5&=10\end{aligned}$$"
    varied = {"vary": {"a": [1000]}, "front": r"Take **\val{a}**.", "back": r"$\val{a}+1=1010$"}
    open_preview(project, page, ("Q", aligned), ("R", r"$6/4=\frac{5}{2}$"), varied)
    # MathJax's MathML copy of a formula has its text.
    expect(page.locator("math .dp-wrong")).to_have_text(["13", "52", "1010"])
    expect(page.locator(".dp-mark mjx-container, mjx-merror")).to_have_count(0)
    expect(page.locator(".question .dp-mark.dp-computed")).to_have_text("1000")


def test_accepted_finding_is_shown_as_accepted(project, page):
    varied = {"vary": {"a": [1000]}, "front": r"\val{a}?", "back": r"$\val{a}+1=1010$"}
    deckproof.accept(project.write_cards(("Q", "$1/4=0.52$"), varied).root)
    open_preview(project, page, ("Q", "$1/4=0.52$ and $2+2=7$"), varied)
    verdicts = [re.compile(f"^. {verdict}") for verdict in ("accepted", "wrong", "accepted")]
    expect(page.locator(".dp-claim:has(code)")).to_have_text(verdicts)
    expect(page.locator("math .dp-accepted")).to_have_text(["0.52", "1010"])


def test_search_matches_displayed_text_and_its_usual_spellings(project, page):
    first = (r"$45\%$ of $1{,}200$", r"$\lambda_1+\phi+\sqrt{2}+x^2\text{ it}$")
    open_preview(project, page, first, ("Bayes' rule", "text"), ("L’Hôpital", "A"))
    queries = dict.fromkeys("45% 1,200 λ lambda \\lambda_1 ϕ φ √2 sqrt2 x² x^2".split(), "of")
    for query, front in (queries | {"text": "Bayes", "bayes’": "Bayes", "l'hopital": "L’"}).items():
        page.fill("#dp-search", query)
        expect(page.locator(".question")).to_have_text([re.compile(front)])


def test_filters_show_the_variant_that_matches(project, page):
    open_preview(project, page, VARIED_SUM | {"back": r"$\val{a}+1=\val[34|0]{a != 44}$"})
    for value in (44, 33, 22, 11):
        page.fill("#dp-search", f"is {value} plus")
        expect(page.locator(".question")).to_contain_text(str(value))
    page.click("#dp-clear")
    page.select_option("#dp-verdict", "verified")
    expect(page.locator(".question")).to_contain_text("33")
    page.get_by_label("Next variant").click()
    expect(page.locator(".question")).not_to_contain_text("33")
    page.fill("#dp-search", "plus")
    expect(page.locator(".question")).to_contain_text("33")


def test_back_escape_and_the_button_clear_every_filter(preview):
    rows = preview.locator(".dp-row")
    preview.type("#dp-search", "no such text")
    expect(preview.locator("#dp-empty")).to_contain_text("No card matches")
    preview.go_back()
    expect(rows).to_have_count(5)
    expect(preview.locator("#dp-search")).to_have_value("")
    for clear_filters in (
        lambda: preview.keyboard.press("Escape"),
        preview.locator("#dp-clear").click,
    ):
        preview.fill("#dp-search", "wrong")
        preview.select_option("#dp-deck", "Deck::cards::Sub")
        preview.click("#dp-name")
        expect(rows).to_have_count(1)
        clear_filters()
        expect(rows).to_have_count(5)
        expect(preview.locator("#dp-deck")).to_have_value("")


def test_space_and_arrows_flip_whatever_has_the_focus(project, page):
    open_preview(project, page, *generate_cards(3)).keyboard.press("f")
    card = page.locator("#dp-flip-card")
    page.click("#dp-night")
    page.keyboard.press("Space")
    expect(card.locator(".answer")).to_be_visible()
    expect(page.locator("#dp-night")).to_have_attribute("aria-pressed", "true")
    page.focus("#dp-verdict")
    page.keyboard.press("ArrowRight")
    expect(card.locator(".question")).to_have_text("Question 1?")
    expect(page.locator("#dp-verdict")).to_have_value("")


def test_back_in_flip_mode_restores_the_controls_and_the_card(preview):
    preview.keyboard.press("f")
    preview.keyboard.press("ArrowRight")
    preview.select_option("#dp-tag", "Maths")
    expect(preview.locator("#dp-position")).to_have_text("1 of 1")
    preview.go_back()
    expect(preview.locator("#dp-tag")).to_have_value("")
    expect(preview.locator("#dp-position")).to_have_text("2 of 7")
    expect(preview.locator(".question")).to_have_text("Wrong?")
    preview.go_back()
    expect(preview.locator(".dp-row")).to_have_count(5)
    expect(preview.locator("#dp-flip")).to_have_attribute("aria-pressed", "false")


def test_flip_mode_on_a_phone_hides_answers_and_keeps_next_in_reach(project, page):
    page.set_viewport_size({"width": 360, "height": 640})
    second = {"id": "is-four", "front": "Two", "back": "$2+2=5$"}
    open_preview(project, page, ("One", "A long answer.\n\n" * 60), second).click("#dp-flip")
    button = page.locator("#dp-advance")
    box = button.bounding_box()
    assert box["height"] >= 44
    button.click()
    page.evaluate("scrollTo(0, 800)")
    assert button.bounding_box() == box
    expect(button).to_be_in_viewport(ratio=1)
    button.click()
    assert not re.search("four|is 4", page.inner_text("body"))
    button.click()
    expect(page.locator("#dp-position")).to_contain_text("the last card")
    page.press("#dp-previous", "Enter")
    expect(page.locator(".question")).to_have_text("One")
