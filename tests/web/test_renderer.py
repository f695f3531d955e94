"""Compares the card renderer with Anki's engine and its reviewer."""

import io
import shutil

import pytest
from matplotlib.image import imread
from playwright.sync_api import expect

import deckproof
from tests.commands.test_adopt import add_note, export_package
from tests.learner import Learner
from tests.project import Project
from tests.reviewer import Reviewer
from tests.web.decks import ACTIVE_HTML, create_svg, create_word, open_preview, write_note_type

# Given #qa: its text and colors, and the box of each block relative to the window.
DESCRIBE_SIDE = """async (side) => {
  await Promise.allSettled([...side.querySelectorAll("img")].map((image) => image.decode()));
  await document.fonts.ready;
  const origin = side.closest("anki-html, html").getBoundingClientRect();
  const getBox = (element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return [x - origin.x, y - origin.y, width, height];
  };
  const { color, backgroundColor, fontSize, textAlign } = getComputedStyle(side.parentNode);
  return {
    text: side.innerText.split(/\\s+/).join(" ").trim(),
    style: [color, backgroundColor, fontSize, textAlign],
    filters: [...side.querySelectorAll("img")].map((image) => getComputedStyle(image).filter),
    boxes: [side, ...side.querySelectorAll("img, hr, mjx-container, ruby")].flatMap(getBox),
  };
}"""
CUSTOM_CSS = """
@import url("_extra.css");
:root { --ink: rgb(10, 20, 30) }
html body { font-size: 23px }
.card2 { color: var(--ink) }
.night_mode hr, html.night-mode hr { margin: 3em 0 }
@media (max-width: 400px) { #qa { padding: 7px } }
"""
WHITE_SQUARE = b"""<svg xmlns="http://www.w3.org/2000/svg" width="600" height="600">
<rect width="600" height="600" fill="white"/></svg>"""
OCCLUSION_FIELD = (
    "{{c1::image-occlusion:rect:left=.2:top=.05:angle=700:width=.4:height=.2:oi=1}}<br>"
    "{{c2::image-occlusion:ellipse:left=.6:top=.5:rx=.18:ry=.22:oi=1}}<br>"
    "{{c3::image-occlusion:polygon:left=.05:top=.6:points=.1,.5 .5,.5 .3,.85}}"
)


def adopt_package(package):
    project = Project(package.with_name("adopted"))
    shutil.rmtree(project.root)
    assert deckproof.adopt(package, project.root).written
    return project


def capture_occluded_image(page):
    screenshot = page.locator("#image-occlusion-container").screenshot()
    return imread(io.BytesIO(screenshot))[:316, :316, :3]


def assert_matches_reviewer(project, page, learner, browser):
    """Compare both sides of each card in `learner`'s collection with the preview, at 360 px."""
    open_preview(project, page).keyboard.type("pf")
    with browser.new_page(viewport={"width": 360, "height": 2400}) as reviewer_page:
        reviewer = Reviewer(reviewer_page, learner.col.media.dir())
        for is_night in (False, True):
            for card in learner.get_cards():
                for is_answer, html in ((False, card.question()), (True, card.answer())):
                    options = {"is_answer": is_answer, "ordinal": card.ord, "is_night": is_night}
                    expected = reviewer.show_side(html, **options).evaluate(DESCRIBE_SIDE)
                    expected["boxes"] = pytest.approx(expected["boxes"], abs=1)
                    assert page.locator("#qa").evaluate(DESCRIBE_SIDE) == expected
                    page.keyboard.press("Space")
            page.keyboard.press("n")


def test_built_in_cards_match_the_reviewer(project, page, learner, browser):
    project.write_file("media/wide.svg", create_svg(900))
    project.write_cards(
        {"front": "$x^2$?", "back": "![](wide.svg)", "extra": "More", "reverse": True, "level": 1},
        {"front": r"{{c1::Oslo {{c3::too}}::city}} and $$\sqrt{{c2::x}}$$", "tag": "A::B"},
        {"front": "Pick", "options": ["this", "that"], "back": "that", "deck": "2 Sub"},
    )
    learner.import_package(project.build())
    assert_matches_reviewer(project, page, learner, browser)


def test_adopted_cards_match_the_reviewer(tmp_path, page, learner, browser):
    with Learner(tmp_path / "author") as author:
        col, models = author.col, author.col.models
        custom = models.copy(models.by_name("Basic (and reversed card)"))
        custom["tmpls"][0]["qfmt"] = "{{furigana:Front}} {{^Tags}}no tags{{/Tags}} {{Card}}"
        custom["tmpls"][1]["qfmt"] = (
            "{{=<% %>=}}<%#Back%><%text:Back%> <%kana:Front%><%/Back%> <%Deck%>"
        )
        models.save(custom | {"name": "Custom", "css": CUSTOM_CSS})
        col.media.write_data("_extra.css", b".card { text-align: right }")
        col.media.write_data("wide.svg", create_svg(900).encode())
        basic = models.by_name("Basic")
        models.save(basic | {"latexsvg": True})
        latex = "[latex]$x^2$[/latex] [$]y[/$]"
        for item in col._backend.extract_latex(text=latex, svg=True, expand_clozes=False).latex:
            col.media.write_data(item.filename, create_svg(40).encode())
        add_note(col, "Basic", [latex, '<img src="wide.svg"> ' + "long" * 30])
        add_note(col, "Custom", ["日本[にほん]", "<b>Japan</b>"])
        add_note(col, "Cloze", [r"{{c1::a::hint}} \({{c2::b}}\) {{c1,2::c}}", "Extra"])
        package = export_package(col, tmp_path / "Zoo.apkg")
    learner.import_package(package)
    assert_matches_reviewer(adopt_package(package), page, learner, browser)


def test_image_occlusion_masks_match_the_reviewer(tmp_path, page, learner, browser):
    with Learner(tmp_path / "author") as author:
        author.col.media.write_data("square.svg", WHITE_SQUARE)
        add_note(author.col, "Image Occlusion", [OCCLUSION_FIELD, '<img src="square.svg">'])
        package = export_package(author.col, tmp_path / "Zoo.apkg")
    learner.import_package(package)
    open_preview(adopt_package(package), page).keyboard.type("pf")
    with browser.new_page(viewport={"width": 360, "height": 2400}) as reviewer_page:
        reviewer = Reviewer(reviewer_page, learner.col.media.dir())
        for card in learner.get_cards():
            for is_answer, html in ((False, card.question()), (True, card.answer())):
                reviewer.show_side(html, is_answer=is_answer, ordinal=card.ord)
                reviewer_page.wait_for_selector("canvas[width]")
                expected, actual = map(capture_occluded_image, (reviewer_page, page))
                assert (expected[..., 2] < 0.7).mean() > 0.05
                # Only the pixels on a mask's border may differ.
                assert (abs(actual - expected).max(axis=2) > 0.2).mean() < 0.02
                page.keyboard.press("Space")


def test_latex_without_an_image_is_typeset_and_reported(project, page):
    write_note_type(project, "{{cloze:Word}}", "{{cloze:Word}}", cloze=True)
    open_preview(project, page, create_word("{{c1::So}} [latex]$x^2$[/latex] [$$]y[/$$]", ""))
    expect(page.locator(".card mjx-container")).to_have_count(2)
    expect(page.locator(".card")).not_to_contain_text("[")
    expect(page.locator(".dp-warning")).to_contain_text("no image for this card's [latex]")


def test_cards_cannot_run_scripts_or_restyle_the_page(project, page):
    css = "button, body > header, .nightMode #typeans { display: none }"
    write_note_type(
        project, "{{Word}}{{type:Meaning}}" + ACTIVE_HTML, "{{FrontSide}}{{type:Meaning}}", css
    )
    open_preview(
        project,
        page,
        create_word("Hund", "dog"),
        (r"$\require{missing}$", "A"),
        (r"$\require{physics}\abs{x}$", "B"),
    )
    page.get_by_text("link").click()
    expect(page.locator("code#typeans")).to_have_text("dog")
    expect(page.locator(".question math").last).to_have_text("|x|")
    page.click("#dp-night")
    expect(page.locator("code#typeans")).to_be_hidden()
    assert page.evaluate("window.hacked") is None
    assert page.url.startswith("file:")
