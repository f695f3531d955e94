"""`publish`: the files that it writes, and the site in a browser."""

import hashlib
import re
import shutil
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest
import yaml
from playwright.sync_api import expect

import deckproof
from tests.project import REPOSITORY, get_codes, run_git
from tests.web.decks import (
    ACTIVE_HTML,
    CARDS_BY_STATUS,
    VARIED_SUM,
    create_word,
    generate_cards,
    write_note_type,
)

SITE_URL = "http://site.test/my/deck/"
CARDS = [
    {"id": "capital", "front": "Capital of Peru?", "back": "Cusco", "deck": "Maps", "tag": "Andes"},
    {"front": "A root?", "back": r"$\sqrt{2}$", "figure": {"kind": "scree", "eigenvalues": [2, 1]}},
    VARIED_SUM | {"deck": "Sums"},
]


def publish_release(project, version="1.0"):
    project.build(version=version)
    report = deckproof.publish(project.root)
    assert report.ok, report.diagnostics
    return report.written[0].parent


def read_directory(directory):
    files = (path for path in directory.rglob("*") if path.is_file())
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in files}


def open_site(page, directory, fragment=""):
    """Open the site in `directory` under a subpath, and return the list of requested files."""
    requested = []

    def serve_file(route):
        assert route.request.url.startswith(SITE_URL)
        requested.append(unquote(urlsplit(route.request.url).path).removeprefix("/my/deck/"))
        route.fulfill(path=directory / (requested[-1] or "index.html"))

    page.route("**/*", serve_file)
    page.goto(SITE_URL + fragment)
    return requested


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda project: project.write_cards(("Q", "Other")), "version-reused"),
        (lambda project: project.write_cards(("Q", "A"), ("New", "A")).build(), "version-reused"),
        (lambda project: project.write_file("source/deck.yaml", "css: 'b {}'"), "version-reused"),
        (lambda project: project.write_cards(("Q", "$1+1=7$")), "wrong-number"),
        (lambda project: project.lock.unlink(), "bad-version"),
    ],
)
def test_nothing_is_published_unless_the_sources_match_a_release(project, change, code):
    project.write_cards(("Q", "A")).build(version="1.0")
    change(project)
    files = project.read_files()
    assert get_codes(deckproof.publish(project.root)) == [code]
    assert project.read_files() == files


def test_documented_workflow_rebuilds_the_same_bytes_in_a_clone(project, tmp_path):
    page = (REPOSITORY / "docs" / "sharing.md").read_text("utf-8")
    steps = yaml.safe_load(re.search(r"```yaml\n(name:.*?)```", page, re.S)[1])["jobs"]["site"][
        "steps"
    ]
    (command,) = (step["run"] for step in steps if step.get("run", "").startswith("deckproof"))
    (upload,) = (step for step in steps if "upload-pages" in step.get("uses", ""))
    files = read_directory(publish_release(project.write_cards(*CARDS)))
    project.write_file(".gitignore", "dist/")
    run_git(project.root, "init", "add .", "commit -m release", f"clone . {tmp_path / 'clone'}")
    project.root = tmp_path / "clone"
    assert project.run_cli(*command.split()[1:]).returncode == 0
    assert read_directory(project.root / upload["with"]["path"]) == files
    assert not [name for name, data in files.items() if b"cards.json" in data]


def test_only_files_that_publish_wrote_are_replaced_or_deleted(project):
    project.write_file("dist/site/CNAME", "mine")
    directory = publish_release(project.write_cards(("Q", "A")))
    outside = project.write_file("notes.txt", "mine")
    with (directory / ".deckproof-files").open("a") as manifest:
        manifest.write(f"{hashlib.sha256(b'mine').hexdigest()}  ../../notes.txt\n")
    publish_release(project.write_cards(("Q", "A"), ("R", "B")), "1.1")
    assert {path.name for path in directory.glob("*.apkg")} == {"Deck-1.1.apkg"}
    assert len(list(directory.glob("data-*"))) == 1
    assert (directory / "CNAME").read_text() == outside.read_text() == "mine"
    (directory / "index.html").write_text("edited")
    project.write_file("other/index.html", "mine")
    (project.root / "linked").mkdir()
    (project.root / "linked/mathjax").symlink_to(project.root / "other")
    files = project.read_files()
    for name in ("dist/site", "other", "linked", "source/site"):
        assert get_codes(deckproof.publish(project.root, project.root / name)) == ["bad-output"]
    assert project.read_files() == files


def test_front_page_has_the_download_and_every_correction_as_text(project, page):
    project.write_file(
        "source/deck.yaml", 'name: A <i>B</i> $c\ndescription: "**On** $x$ <script>"'
    )
    project.write_cards(*CARDS, ("Retired?", "Yes")).build(version="1.0")
    corrected = CARDS[0] | {"back": "Lima", "erratum": "`<img src=x>` was wrong"}
    project.write_cards(corrected, *CARDS[1:]).build(version="1.1")
    directory = publish_release(project.write_cards(corrected, *CARDS[1:], ("New?", "A")), "1.2")
    open_site(page, directory)
    expect(page.get_by_role("heading", level=1)).to_have_text("A <i>B</i> $c")
    expect(page.locator("#dp-description mjx-container")).to_be_visible()
    expect(page.locator("#dp-description")).to_contain_text("<script>")
    page.get_by_text("Version 1.1").click()
    expect(page.locator(".dp-release li").first).to_contain_text(
        "Cusco → Lima<img src=x> was wrong"
    )
    expect(page.locator("#dp-home")).to_contain_text("ProofId:re:")
    link = page.get_by_role("link", name="Download for Anki").get_attribute("href")
    package = (directory / unquote(link)).read_bytes()
    assert package == (project.root / "dist" / unquote(link)).read_bytes()
    expect(page.locator("#dp-home")).to_contain_text(hashlib.sha256(package).hexdigest())


def test_front_page_counts_the_answers_by_status(project):
    project.write_cards(("Capital of Peru?", "Lima"))
    assert "proved" not in (publish_release(project) / "index.html").read_text("utf-8")
    project.write_cards(
        *CARDS_BY_STATUS.values(), ("How many legs do 2 birds have?", "4"), file="more.json"
    )
    html = (publish_release(project, "2") / "index.html").read_text("utf-8")
    assert re.findall(r"<li><b>(.*?)</b>", html) == ["1 proved", "1 consistent", "2 unproved"]


def test_browse_search_and_link_from_a_file_on_a_phone(project, page):
    page.set_viewport_size({"width": 360, "height": 640})
    page.emulate_media(color_scheme="dark")
    index = publish_release(project.write_cards(*CARDS)) / "index.html"
    page.goto(index.as_uri())
    questions = page.locator(".question")
    page.get_by_role("link", name="Browse").click()
    page.select_option("#dp-tag", "Andes")
    expect(questions).to_have_text(["Capital of Peru?"])
    page.go_back()
    page.select_option("#dp-chapter", "cards::Sums")
    page.fill("#dp-search", "44 plus")
    expect(questions).to_have_text(["What is 44 plus one?"])
    page.get_by_role("button", name="New numbers").click()
    expect(questions).not_to_contain_text("44")
    page.get_by_role("button", name="Show all cards").click()
    page.fill("#dp-search", "√2")
    expect(questions).to_have_text(["A root?"])
    page.get_by_role("link", name="Link to card").click()
    # The link must outlive an edit of its card, and a change in its position.
    publish_release(
        project.write_cards(("First", "A"), CARDS[0], CARDS[1] | {"extra": "E"}, CARDS[2]), "2"
    )
    page.reload()
    expect(questions).to_have_text(["A root?"])
    expect(page.locator(".answer")).to_have_count(0)
    page.get_by_role("button", name="Show answer").press("Enter")
    expect(page.locator(".answer mjx-container")).to_be_visible()
    page.locator("img.figure").evaluate("image => image.decode()")
    expect(page.locator(".card")).to_have_css("background-color", "rgb(32, 34, 37)")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.goto(f"{index.as_uri()}#card=gone")
    expect(page.get_by_role("status")).to_have_text("This card is no longer in the deck.")


def test_practice_by_keyboard_repeats_a_missed_card_with_new_numbers(project, page):
    open_site(page, publish_release(project.write_cards(VARIED_SUM)), "#view=practice")
    values = []
    for key in ("1", "1", "1", "1", "1", "Space"):
        expect(page.locator(".answer")).to_have_count(0)
        values.append(int(page.locator(".question").inner_text().split()[2]))
        page.keyboard.press("Space")
        expect(page.locator(".answer math")).to_have_text(f"{values[-1]}+1={values[-1] + 1}")
        page.keyboard.press(key)
    assert all(first != second for first, second in pairwise(values))
    expect(page.locator(".dp-round-summary")).to_contain_text("0 of 1")
    page.keyboard.press("Space")
    expect(page.locator(".question")).to_be_visible()


def test_a_view_loads_only_the_cards_that_it_shows(project, page):
    directory = publish_release(project.write_cards(*generate_cards(90)))
    requested = open_site(page, directory)
    assert requested == [""]
    page.get_by_role("link", name="Browse").click()
    page.select_option("#dp-page", "5")
    expect(page.locator(".question").last).to_have_text("Question 89?")
    names = [name.partition("/")[2] for name in requested if name.startswith("data-")]
    assert names == ["catalog.js", "cards-0.js", "cards-4.js"]


def test_missing_data_is_reported(project, page):
    directory = publish_release(project.write_cards(("Q", "A")))
    shutil.rmtree(next(directory.glob("data-*")))
    page.goto((directory / "index.html").as_uri() + "#view=browse")
    expect(page.get_by_role("alert")).to_contain_text("could not be loaded")


def test_scripts_of_an_adopted_deck_do_not_reach_the_site(project, page):
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="7"><script>hacked = 5</script></svg>'
    project.write_file("media/_logo.svg", svg)
    project.write_file("media/_code.js", "hacked = 6")
    project.write_file("source/deck.yaml", f"description: {'<!-- html -->' + ACTIVE_HTML!r}")
    write_note_type(
        project, '{{Word}}<img id="logo" src="_logo.svg"><script src="_code.js"></script>'
    )
    directory = publish_release(project.write_cards(create_word("Hund" + ACTIVE_HTML, "dog")))
    open_site(page, directory, "#view=browse")
    expect(page.locator("#logo")).to_have_js_property("naturalWidth", 7)
    page.locator(".card").get_by_text("link").click()
    page.get_by_role("button", name="Show answer").click()
    expect(page.locator(".card")).to_contain_text("dog")
    expect(page.get_by_role("banner")).to_be_visible()
    assert page.evaluate("window.hacked") is None
    assert not (directory / "media").exists()
