"""`preview --watch`: the page must show the current cards, or say that it does not."""

import http.client
import re
import shutil
import signal
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest
from playwright.sync_api import expect

from deckproof.commands import preview
from deckproof.commands.preview import file_watcher
from deckproof.core.diagnostics import InputError
from tests.web.decks import VARIED_SUM, create_svg, create_word, generate_cards, write_note_type

FIGURE_CARD = {"front": "Q", "back": "A", "figure": {"kind": "scree", "eigenvalues": [2, 1]}}


@pytest.fixture
def start_watch(project, page, monkeypatch):
    """Return a function that opens the served page, and returns one that waits for an update."""
    wait_for_change = file_watcher.wait_for_change

    def require_change(take_snapshot, previous, timeout):
        snapshot = wait_for_change(take_snapshot, previous, 5)
        assert snapshot != previous, "the watcher missed the change"
        return snapshot

    def open_page(fragment=""):
        page.goto(next(updates)[0] + fragment)
        return lambda: next(updates)

    monkeypatch.setattr(file_watcher, "wait_for_change", require_change)
    with closing(preview.watch_deck(project.root)) as updates:
        yield open_page


@contextmanager
def run_server_process(project):
    command = [sys.executable, "-m", "deckproof", "preview", "--watch"]
    with subprocess.Popen(command, cwd=project.root, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[1]
        finally:
            server.send_signal(signal.SIGINT)
            server.wait()
    assert server.returncode == 130


def test_error_above_the_first_card_does_not_freeze_the_file(project, page, start_watch):
    sheet = "# Sheet\n\nRecall $3/8=0.357$.\n\n### Exercise 1\nAdd.\n\n#### Solution\n$1+1={}$\n"
    project.write_file("source/sheet.md", sheet.format(2))
    wait_for_update = start_watch()
    expect(page.locator(".answer .dp-verified")).to_have_count(1)
    added = "\n### Exercise 2\nA new card\n\n#### Solution\nYes\n"
    project.write_file("source/sheet.md", sheet.format(7) + added)
    wait_for_update()
    expect(page.locator(".question")).to_have_text(["Add.", "A new card"])
    expect(page.locator(".answer math .dp-wrong")).to_have_text("7")
    expect(page.locator(".dp-old")).to_have_count(0)


def test_broken_settings_pin_one_error_and_mark_the_cards_as_old(project, page, start_watch):
    project.write_file("source/deck.yaml", r"macros: {R: '\mathbb{R}'}")
    write_note_type(project, "{{Word}}")
    project.write_cards((r"$\R$?", "Reals"), create_word("Hund", "dog"))
    wait_for_update = start_watch()
    for name in ("deck.yaml", "_types/Word/type.yaml"):
        file = project.root / "source" / name
        valid_text = file.read_text()
        file.write_text("a: [\n" + valid_text)
        wait_for_update()
        expect(page.locator(".dp-old")).to_have_count(2)
        expect(page.locator(".dp-error")).to_have_text([re.compile(name)])
        expect(page.locator("#dp-diagnostics .dp-error")).to_be_in_viewport()
        expect(page.locator("#dp-stopped")).to_be_hidden()
        file.write_text(valid_text)
        wait_for_update()
        expect(page.locator(".dp-old, .dp-error")).to_have_count(0)


def test_data_file_of_a_broken_source_does_not_become_cards(project, page, start_watch):
    project.write_file("source/x.csv", "x,y\n1,2\n3,4\n")
    project.write_cards({"front": "Q", "back": "A", "given": {"X": {"csv": "x.csv"}}})
    wait_for_update = start_watch()
    for text in ("{,", "\n{,"):
        project.write_file("source/cards.json", text)
        wait_for_update()
        expect(page.locator(".dp-error")).to_have_text([re.compile(f"cards.json:{len(text) - 1}")])
        expect(page.locator(".dp-row")).to_have_class(["dp-row dp-old"])


def test_overwritten_image_and_figure_are_reloaded(project, page, start_watch):
    write_note_type(project, "{{Word}}")
    project.write_file("media/a.svg", create_svg(10))
    project.write_cards(create_word('<img src="a.svg">', "A"), FIGURE_CARD).build()
    (figure_file,) = project.root.glob("media/figures/*.svg")
    wait_for_update = start_watch()
    image, figure = page.locator("img").first, page.locator("img.figure")
    expect(image).to_have_js_property("naturalWidth", 10)
    project.write_file("media/a.svg", create_svg(20))
    wait_for_update()
    expect(image).to_have_js_property("naturalWidth", 20)
    figure_file.write_text(create_svg(30))
    wait_for_update()
    expect(figure).to_have_js_property("naturalWidth", 30)


def test_failure_to_render_a_figure_is_reported(project, page, start_watch, monkeypatch):
    def raise_error(*_):
        raise InputError("worker-died", "no figures today")

    project.write_cards(("Q", "A"))
    wait_for_update = start_watch()
    monkeypatch.setattr(preview, "load_or_render_figures", raise_error)
    project.write_cards(FIGURE_CARD | {"front": "Changed"})
    wait_for_update()
    expect(page.locator("#dp-diagnostics")).to_contain_text("no figures today")
    expect(page.locator(".question")).to_have_text("Changed")


def test_renamed_file_keeps_the_same_cards(project, page, start_watch):
    project.write_cards(*generate_cards(2))
    wait_for_update = start_watch()
    (project.root / "source/cards.json").rename(project.root / "source/renamed.json")
    wait_for_update()
    expect(page.locator(".dp-label")).to_have_text([re.compile("renamed.json")] * 2)
    expect(page.locator("#dp-diagnostics")).to_be_empty()


def test_save_keeps_the_selected_variant(project, page, start_watch):
    project.write_cards(("First", "A"), VARIED_SUM)
    wait_for_update = start_watch()
    page.get_by_label("Previous variant").click()
    value = page.locator(".question").last.inner_text().split()[2]
    project.write_cards(("Added", "A"), ("First", "A"), VARIED_SUM | {"front": r"Add to \val{a}"})
    wait_for_update()
    expect(page.locator(".question").last).to_have_text(f"Add to {value}")


def test_scroll_position_survives_saves_and_invalid_files(project, page, start_watch):
    page.set_viewport_size({"width": 400, "height": 600})
    cards = generate_cards(30)
    project.write_cards(*cards).write_cards(("Q", "A"), file="other.json")
    wait_for_update = start_watch("#deck=Deck::cards")
    row = page.locator(".dp-row", has_text="Question 20?")
    row.evaluate("row => row.scrollIntoView({block: 'center'})")
    top = row.bounding_box()["y"]
    cards[20] = ("Question 20?", "$20+1=27$")
    project.write_cards(("Added", "above"), *cards)
    wait_for_update()
    expect(row).to_contain_text("20+1 is 21")
    assert row.bounding_box()["y"] == pytest.approx(top, abs=2)
    file = project.root / "source" / "cards.json"
    for break_file, message in ((lambda: file.write_text("{,"), "JSON"), (file.unlink, "missing")):
        break_file()
        wait_for_update()
        expect(page.locator("#dp-diagnostics", has_text=message)).to_be_in_viewport()
        expect(row).to_be_in_viewport()
        expect(page.locator("#dp-deck")).to_have_value("Deck::cards")


def test_data_files_and_stylesheets_are_watched(project, page, start_watch):
    data = project.write_file("numbers/x.csv", "x\n1\n3\n")
    style = project.write_file("look/a.css", "")
    project.write_file("source/deck.yaml", "css: look/a.css")
    card = {"front": "Q", "back": "It is 2", "given": {"X": {"csv": "numbers/x.csv"}}}
    project.write_cards(card | {"checks": {"2": "mean(X)"}})
    wait_for_update = start_watch()
    expect(page.locator(".dp-mark.dp-verified")).to_have_count(1)
    style.write_text(".answer { color: rgb(1, 2, 3) }")
    wait_for_update()
    expect(page.locator(".answer")).to_have_css("color", "rgb(1, 2, 3)")
    shutil.rmtree(data.parent)
    project.write_file("numbers/x.csv", "x\n1\n9\n")
    wait_for_update()
    expect(page.locator(".dp-mark.dp-wrong")).to_have_count(1)


def test_unrelated_files_are_not_watched(project):
    report = project.write_cards(("Q", "A")).check()
    take_snapshot = file_watcher.create_file_scanner(project.root, report)
    before = take_snapshot()
    project.write_file("source/preview.log", "x")
    assert take_snapshot() == before
    project.write_file("source/new.md", "Q: a\nA: b")
    assert take_snapshot() != before


def test_stopped_server_is_announced_until_it_restarts(project, page):
    page.set_viewport_size({"width": 720, "height": 500})
    notice = page.locator("#dp-stopped")
    with run_server_process(project.write_cards(*generate_cards(10))) as url:
        page.goto(url)
        page.get_by_text("Question 9?").scroll_into_view_if_needed()
        for path, host, status in (("/", "elsewhere.test:80", 403), ("/media/../source", "", 404)):
            with closing(http.client.HTTPConnection(url.split("/")[2])) as connection:
                connection.request("GET", path, headers={"Host": host} if host else {})
                assert connection.getresponse().status == status
    expect(notice).to_be_in_viewport(ratio=1)
    page.keyboard.press("f")
    expect(notice).to_be_in_viewport(ratio=1)
    with run_server_process(project.write_cards(("Again", "A"))) as second_url:
        assert second_url == url
        expect(page.locator(".question")).to_have_text("Again")
        expect(notice).to_be_hidden()
