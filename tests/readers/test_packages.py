import zipfile
from compression import zstd

import pytest
from anki.collection import ExportAnkiPackageOptions

import deckproof
from deckproof.core import limits
from tests.project import SAMPLE_SVG, get_codes


@pytest.mark.parametrize("legacy", [True, False])
def test_errors_in_an_exported_package_are_reported_with_note_ids(learner, tmp_path, legacy):
    collection, note_ids = learner.col, []
    collection.media.write_data("héron.svg", SAMPLE_SVG)
    for back in [
        '12 + 30 = 42 <img src="héron.svg">',
        "12&nbsp;+ 30 = <b>43</b>",
        r"\(\frca12\)",
        r"\(0.5 = 50%\)",
        '<img src="gone.png">',
    ]:
        note = collection.new_note(collection.models.by_name("Basic"))
        note.fields = ["Q", back]
        collection.add_note(note, 1)
        note_ids.append(f"nid:{note.id}")
    options = ExportAnkiPackageOptions(with_media=True, legacy=legacy)
    collection.export_anki_package(out_path=str(tmp_path / "d.apkg"), options=options, limit=None)
    report = deckproof.check(tmp_path / "d.apkg")
    assert get_codes(report) == ["wrong-number", "unknown-macro", "bare-percent", "missing-file"]
    assert [diagnostic.card for diagnostic in report.diagnostics] == note_ids[1:]
    assert "43" in learner.find_note(note_ids[1])["Back"]
    assert get_codes(deckproof.build(tmp_path / "d.apkg"))[0] == "not-a-source"


def test_a_cloze_that_anki_closes_early_is_reported(learner, tmp_path):
    note = learner.col.new_note(learner.col.models.by_name("Cloze"))
    note.fields = [r"{{c1::\(e^{x^{2}}\)}}", ""]
    learner.col.add_note(note, 1)
    path, options = str(tmp_path / "d.apkg"), ExportAnkiPackageOptions()
    learner.col.export_anki_package(out_path=path, options=options, limit=None)
    assert get_codes(deckproof.check(path)) == ["bad-cloze"]


def test_a_built_package_passes_the_check(project):
    package = project.write_cards(
        ("Q", "$1/4=0.25$ (25%)"), {"front": "$x^{2}={{c1::y^{2}}}$"}
    ).build()
    report = deckproof.check(package)
    assert (report.diagnostics, report.cards, report.tally.verified) == ([], 2, 2)


@pytest.mark.parametrize("name", ["collection.anki2", "collection.anki21b"])
def test_a_package_over_the_unpacked_size_limit_is_rejected(tmp_path, monkeypatch, name):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", limits.MB)
    zeros = bytes(3 * limits.MB)
    with zipfile.ZipFile(tmp_path / "d.apkg", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, zstd.compress(zeros) if name.endswith("b") else zeros)
    assert get_codes(deckproof.check(tmp_path / "d.apkg")) == ["limit"]
