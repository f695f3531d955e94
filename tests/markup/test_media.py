"""Resolution and packaging of media files."""

import re
import unicodedata

import pytest

import deckproof
from tests.project import SAMPLE_SVG, get_codes


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("media/blue jay.svg", "![](blue%20jay.svg)"),
        ("media/blue jay.svg", "![a jay](blue jay.svg)"),
        ("source/art/jay.svg", "![](art/jay.svg)"),
        ("source/art/jay.svg", r"![](art\jay.svg)"),
        ("media/Jay.SVG", '<img src="jay.svg" width="9">'),
        ("source/art/jay.svg", "![](@/art/jay.svg)"),
        ("media/jay.svg", "![[jay.svg]]"),
        (unicodedata.normalize("NFD", "media/mésange.svg"), "![](mésange.svg)"),
        ("media/song.mp3", "![](song.mp3)"),
        ("media/calls/_b_.mp3", "[sound:calls/_b_.mp3]"),
    ],
)
def test_media_file_is_resolved_and_imported(project, learner, file, text):
    project.write_file(file, SAMPLE_SVG)
    learner.import_package(project.write_cards(("Q", text)).build())
    note = learner.find_note("")
    (name,) = learner.col.media.files_in_str(note.mid, note["Back"])
    assert re.fullmatch(r"[a-z0-9-]+\.(svg|mp3)", name)
    assert bool(note.cards()[0].answer_av_tags()) == file.endswith("mp3")
    learner.assert_integrity()


def test_files_with_equal_names_are_packaged_separately(project, learner):
    project.write_file("media/a/fig.svg", SAMPLE_SVG)
    project.write_file("media/b/fig.svg", SAMPLE_SVG + b" ")
    learner.import_package(project.write_cards(("Q", "![](a/fig.svg) ![](b/fig.svg)")).build())
    assert len(set(re.findall(r'src="(.*?)"', learner.find_note("")["Back"]))) == 2


def test_missing_file_hint_suggests_closest_name(project):
    project.write_file("media/heron.svg", SAMPLE_SVG)
    (diagnostic,) = project.write_cards(("Q", "![](herron.svg)")).check().diagnostics
    assert (diagnostic.code, diagnostic.hint) == ("missing-file", "did you mean heron.svg?")


def test_files_outside_deck_are_rejected(project):
    outside = project.write_file("../outside.svg", SAMPLE_SVG).resolve()
    project.write_file("media/keys.txt", "secret")
    (project.root / "media" / "link.svg").symlink_to(outside)
    back = f"![](../../outside.svg) ![]({outside}) ![](link.svg) ![](keys.txt)"
    report = project.write_cards(("Q", back)).check()
    assert get_codes(report) == ["outside-deck"] * 3 + ["bad-media"]


@pytest.mark.parametrize(
    ("target", "expected_codes"),
    [
        ("../../Assets/a.svg", []),
        ("../../assets/A.svg", []),
        ("/Assets/a.svg", []),
        ("../../Assets/b.svg", ["missing-file"]),
        ("../../../outside.svg", ["outside-deck"]),
        ("../../Assets/link.svg", ["outside-deck"]),
    ],
)
def test_vault_subdirectory_resolves_paths_within_vault(project, target, expected_codes):
    project.write_file("Vault/.obsidian/app.json", "{}")
    image = project.write_file("Vault/Assets/a.svg", SAMPLE_SVG)
    image.with_name("link.svg").symlink_to(project.write_file("outside.svg", SAMPLE_SVG))
    note = project.write_file("Vault/Zoo/Cats/a.md", f"#flashcards\nWhich cat?::![]({target})")
    assert get_codes(deckproof.build(note.parent)) == expected_codes


@pytest.mark.parametrize(
    ("target", "code"),
    [
        ("Herons", "bad-media"),
        ("Herons.md#Diet", "bad-media"),
        ("Sketch 10.15.excalidraw", "bad-media"),
        ("heron.png", "missing-file"),
    ],
)
def test_embedded_note_is_not_reported_as_a_missing_file(project, target, code):
    assert get_codes(project.write_cards(("Q", f"![[{target}]]")).check()) == [code]


@pytest.mark.parametrize("export", ["Map.excalidraw.svg", "Map.excalidraw.light.svg"])
@pytest.mark.parametrize("embed", ["![[Map.excalidraw|300]]", "![](Map.excalidraw.md)"])
def test_excalidraw_embed_uses_its_export(project, embed, export):
    project.write_file("Vault/.obsidian/app.json", "{}")
    vault = project.write_file("Vault/a.md", f"#flashcards\nWhere?::{embed}").parent
    assert get_codes(deckproof.check(vault)) == ["bad-media"]
    project.write_file(f"Vault/Excalidraw/{export}", SAMPLE_SVG)
    report = deckproof.build(vault)
    assert report.diagnostics == []
    assert [path for _, path in report.compiled_cards[0].media] == [f"Excalidraw/{export}"]
