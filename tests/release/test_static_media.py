"""Changes to files named `_*`, which Anki never replaces, reach learners under new names."""

import re
import shutil
from pathlib import Path

import pytest

import deckproof
from tests.commands.test_adopt import add_note, export_package
from tests.learner import Learner
from tests.project import Project, get_codes

FILES = {
    "_lib.js": 'import "./_util.js"; // lib 1',
    "_util.js": "// util 1",
    "_my font.woff": "font 1",
    "_inline.js": "// inline 1",
    "_dynamic1.png": "dynamic 1",
}
REMOTE_SCRIPT = '<script src="https://example.test/_lib.js"></script>'


@pytest.fixture
def adopted(learner, tmp_path):
    col = learner.col
    model = col.models.by_name("Basic")
    model["tmpls"][0]["qfmt"] += f'<script type="module" src="_lib.js"></script>{REMOTE_SCRIPT}'
    model["css"] += "@font-face { src: url(_my%20font.woff) }"
    col.models.save(model)
    for name, text in FILES.items():
        col.media.write_data(name, text.encode())
    add_note(col, "Basic", ["plain", "A"])
    add_note(col, "Basic", ["scripted", '<script src="_inline.js"></script>B'])
    project = Project(tmp_path / "adopted")
    shutil.rmtree(project.root)
    assert deckproof.adopt(export_package(col, tmp_path / "zoo.apkg"), project.root).ok
    # Anki exports only the files that a card or template names.
    for name, text in FILES.items():
        project.write_file(f"media/{name}", text)
    learner.import_package(project.build(version="1"))
    return project


def read_loaded_files(learner):
    """Return the contents of the files that the learner's cards load, directly or not."""
    pending, contents = [card.answer() for card in learner.get_cards()], set()
    while pending:
        for name in re.findall(r'(?:src="|url\(|"\./)(_[^")]+)', pending.pop()):
            text = Path(learner.col.media.dir(), name.replace("%20", " ")).read_text()
            contents.add(text.rpartition("// ")[2])
            pending.append(text)
    return contents


def edit_media(project, name):
    project.write_file(f"media/{name}", FILES[name].replace(" 1", " 2"))


@pytest.mark.parametrize(
    ("name", "updated_count"),
    [("_lib.js", 0), ("_util.js", 0), ("_my font.woff", 0), ("_inline.js", 1)],
)
def test_edit_and_its_reversal_reach_learners(adopted, learner, tmp_path, name, updated_count):
    original = {"lib 1", "util 1", "font 1", "inline 1"}
    expected = {text.replace("1", "2") if text[:-2] in name else text for text in original}
    edit_media(adopted, name)
    package = adopted.build(version="2")
    assert len(learner.import_package(package).updated) == updated_count
    assert read_loaded_files(learner) == expected
    assert REMOTE_SCRIPT in learner.get_cards()[0].question()
    adopted.write_file(f"media/{name}", FILES[name])
    with Learner(tmp_path / "late") as late_learner:
        late_learner.import_package(package)
        for each in (learner, late_learner):
            each.import_package(adopted.build(version="3"))
            assert read_loaded_files(each) == original


def test_edit_reaches_learners_after_relock(adopted, learner):
    edit_media(adopted, "_lib.js")
    adopted.lock.unlink()
    assert deckproof.relock(adopted.root / "dist/Zoo-1.apkg", adopted.root).ok
    learner.import_package(adopted.build(version="2"))
    assert "lib 2" in read_loaded_files(learner)


@pytest.mark.parametrize("is_edited", [False, True])
def test_format_2_lock_is_compared_with_its_package(adopted, learner, is_edited):
    text = re.sub(r'\{"is":"media".*\n', "", adopted.lock.read_text())
    adopted.lock.write_text(text.replace('"format":3', '"format":2'))
    if is_edited:
        edit_media(adopted, "_lib.js")
    report = deckproof.build(adopted.root, version="2")
    assert not learner.import_package(report.written[0]).updated
    assert report.changes.style_changed == ("lib 2" in read_loaded_files(learner)) == is_edited


def test_line_endings_are_not_a_change(adopted):
    adopted.write_file("media/_new.js", "a\n")
    adopted.build()
    lock = adopted.lock.read_bytes()
    adopted.write_file("media/_new.js", "a\r\n")
    adopted.build()
    assert adopted.lock.read_bytes() == lock


def test_changed_file_without_a_reference_is_reported_once(adopted):
    edit_media(adopted, "_dynamic1.png")
    report = deckproof.build(adopted.root, version="2")
    assert get_codes(report) == ["not-carried-over"]
    assert "dynamic1.png changed" in report.written[-1].read_text("utf-8")
    assert deckproof.diff(adopted.root).diagnostics == []
