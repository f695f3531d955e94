"""Matching edited cards to the notes in the lock."""

import os
import pty
import random
import subprocess
import sys

import pytest

import deckproof
from deckproof.release.lockfile.reader import read_lock
from tests.project import SAMPLE_SVG, get_codes

OSLO = {"front": "What is the capital of Norway?", "back": "It is Oslo, on the fjord."}
LIMA = {"front": "Which city governs Peru?", "back": "Lima, by the Pacific."}
TWO_WAY = {"id": "x", "front": "dog", "back": "perro", "reverse": True}
SEVEN_EIGHTS = (r"$7 \times 8$?", r"$7 \times 8 = 56$")
SEVEN_NINES = (r"$7 \times 9$?", r"$7 \times 9 = 63$")
SCALING = (
    "Why should the variables be standardized before a principal component analysis is run?",
    "Because otherwise the variables with the largest variances dominate the first components.",
)
HORMONE = (
    "Which organ of the human body produces the hormone insulin?",
    "It is made in the pancreas, and released from there into the blood.",
)


def build_guids(project, *cards, file="cards.json", **answers):
    """Build `cards` and return their GUIDs by front."""
    project.write_cards(*cards, file=file).build(**answers)
    return {e.front: e.guid for e in project.read_lock_entries()}


def classify_edit(project, old, new):
    """Return "same", "new" or "asks" for a build that replaces card `old` with `new`."""
    for name in ("iran", "iraq", "old/iran"):
        project.write_file(f"media/{name}.svg", SAMPLE_SVG + name.encode())
    project.write_cards(old, LIMA).build()
    before = project.write_cards(LIMA, new).read_files()
    report = deckproof.build(project.root, strict=True)
    if not report.ok:
        assert (get_codes(report), project.read_files()) == (["uncertain-identity"], before)
        return "asks"
    return {2: "same", 3: "new"}[len(read_lock(project.lock).entries)]


def make_cloze(text):
    return {"front": text}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (OSLO, OSLO | {"front": "What is the capitol of Norway?"}),
        (OSLO, OSLO | {"back": "Christiania, as it was once called."}),
        (OSLO, {"front": "What is teh capital of Norway?", "back": "It is Oslo, on a fjord."}),
        (OSLO, OSLO | {"id": "oslo"}),
        (("The dog runs", "verb"), ("The dog **runs**", "verb")),
        (("The *dog* runs", "noun"), ("The **dog** runs", "noun")),
        (TWO_WAY, TWO_WAY | {"front": "the dog", "back": "el perro"}),
        (OSLO | {"id": "oslo"}, OSLO),
        (OSLO | {"id": "oslo"}, OSLO | {"id": "norway"}),
        (OSLO | {"id": "x"}, {"id": "x", "front": "2 + 2", "back": "4"}),
        (OSLO, {"id": "x", "front": "What is the capital of Norway", "back": "Oslo, on the fjord"}),
        (OSLO, OSLO | {"deck": "Elsewhere", "tag": "new", "reverse": True}),
        (("Capital of Norwey?", "Oslo"), ("Capital of Norway?", "Oslo")),
        (("Atomic numbr of carbon?", "6"), ("Atomic number of carbon?", "6")),
        (("Atomic number of carbon?", "7"), ("Atomic number of carbon?", "6")),
        (("hablra, yo", "habo"), ("hablar, yo", "hablo")),
        (("hablar, tu", "hablas"), ("hablar, tú", "hablas")),
        (("hablar, tú", "habla"), ("hablar, tú", "hablas")),
        (("Is PCA suprevised?", "No"), ("Is PCA supervised?", "No")),
        (("7 × 8", "56"), (r"What is $7 \cdot 8$?", "**56**")),
        ((SEVEN_NINES[0], SEVEN_EIGHTS[1]), SEVEN_EIGHTS),
        (("![](iran.svg)", "Iarn"), ("![](iran.svg)", "Iran")),
        (("![](old/iran.svg)", "Iran"), ("![](iran.svg)", "Iran")),
        (
            SCALING,
            (
                "Why must variables be standardized before a principal component analysis is done?",
                "Because the variables with the biggest variances swamp the first components.",
            ),
        ),
        (
            make_cloze("{{c1::Sydney}} is the capital."),
            make_cloze("{{c1::Canberra}} is the capital."),
        ),
        (("7 x 8", "Fifty-six"), (r"$7 \times 8$", "fifty-six")),
        (make_cloze("{{c1::Oslo}} is a port."), make_cloze("{{c1::Oslo}} is a port in Norway.")),
        (
            (
                "What were the effects of the plague on wages?",
                "Labour was scarce, so wages rose fast.",
            ),
            ("How did the plague affect wages?", "Labour became scarce and wages rose."),
        ),
        (make_cloze("{{c1::Oslo}} is teh capital."), make_cloze("{{c1::Oslo}} is the capital.")),
        (
            make_cloze("{{c1::Oslo}} is in Norway."),
            make_cloze("{{c1::Oslo}} is in {{c2::Norway}}."),
        ),
    ],
)
def test_minor_edit_matches_without_a_question(project, old, new):
    assert classify_edit(project, old, new) == "same"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (SEVEN_EIGHTS, SEVEN_NINES),
        (("**The** dog runs", "article"), ("The dog **runs**", "verb")),
        (("The dog runs", "a sentence"), ("The dog **runs**", "verb")),
        (("The <u>dog</u> bit the cat", "noun"), ("The dog bit the <u>cat</u>", "noun")),
        (
            ("*Der* Hund bellt", "It is a kind of article"),
            ("Der *Hund* bellt", "It is a kind of noun"),
        ),
        (("Let us eat, Grandma", "an invitation"), ("Let us eat Grandma", "a threat")),
        (TWO_WAY, TWO_WAY | {"front": "perro", "back": "dog"}),
        (TWO_WAY, TWO_WAY | {"front": "**Perro**", "back": "a hound"}),
        (TWO_WAY | {"reverse": False}, TWO_WAY | {"front": "perro", "back": "dog"}),
        ((r"$3 \times 8$", "24"), (r"$4 \times 6$", "24")),
        (("hablar, yo", "hablo"), ("hablar, tú", "hablas")),
        (("cantar, yo", "canto"), ("contar, yo", "conto")),
        (("he loves", "ama"), ("he loved", "amó")),
        (("Atomic number of carbon?", "6"), ("Atomic number of oxygen?", "8")),
        (("![](iran.svg)", "Iran"), ("![](iraq.svg)", "Iraq")),
        (("Is Iran in Asia?", "Yes"), ("Is Iraq in Asia?", "Yes")),
        (("Continent of Iceland?", "Europe"), ("Continent of Ireland?", "Europe")),
        (("What is Co?", "Cobalt"), ("What is CO?", "Carbon monoxide")),
        (("the dog", "el perro"), ("a dog", "un perro")),
        (("dog", "perro"), ("perro", "dog")),
        (("Who wrote Hamlet?", "Shakespeare"), ("Who married Anne Hathaway?", "Shakespeare")),
        (("Is PCA supervised?", "No"), ("Is principal component analysis supervised?", "No")),
        (OSLO, OSLO | {"front": "Name the seat of the Norwegian government."}),
        (OSLO, {"id": "new", "front": "What is the capital of Sweden?", "back": "Stockholm."}),
        (OSLO | {"id": "a"}, OSLO | {"id": "b", "back": "Oslo"}),
        ({"front": "dog", "back": "perro"}, {"front": "dog", "back": "chien", "deck": "French"}),
        (SCALING, (SCALING[0].replace("should", "should not"), SCALING[1])),
        (HORMONE, (HORMONE[0].replace("insulin", "leptin"), HORMONE[1].replace("pancreas", "fat"))),
        (
            ("Stiffness of two springs $a$ and $b$ in parallel", "$k = a + b$ in all"),
            ("Stiffness of two springs $a$ and $b$ in series", "$k = ab/(a + b)$ in all"),
        ),
        (
            (
                "What is heard from a siren that moves towards you?",
                "Its pitch is higher than at rest.",
            ),
            (
                "What is heard from a siren that moves away from you?",
                "Its pitch is lower than at rest.",
            ),
        ),
        (
            make_cloze("{{c1::Canberra}} dates from 1913."),
            make_cloze("Canberra dates from {{c1::1913}}."),
        ),
        (
            make_cloze("{{c1::Oslo}} is capital of {{c1::N}}"),
            make_cloze("{{c1::Rome}} is capital of {{c1::I}}"),
        ),
        (make_cloze("Carbon has {{c1::6}} protons."), make_cloze("Oxygen has {{c1::8}} protons.")),
        (make_cloze("{{c1::up}} or {{c2::down}}"), make_cloze("{{c2::up}} or {{c1::down}}")),
        (
            ("Was ist die Hauptstadt von Frankreich?", "Paris"),
            ("In welcher Stadt sitzt die französische Regierung?", "In Paris"),
        ),
        (("Столица России?", "Москва"), ("Где заседает правительство?", "В Москве")),
        (("法国的首都是哪里", "巴黎"), ("政府设于何处", "在巴黎")),
        (("Wann fiel die Bastille?", "1789"), ("Beginn der Revolution", "Im Jahr 1789")),
    ],
)
def test_similar_card_is_ambiguous(project, old, new):
    assert classify_edit(project, old, new) == "asks"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (("Is ice cold?", "Yes"), ("Do whales have lungs?", "Yes")),
        (("dog", "perro"), ("house", "casa")),
        (("dog", "el perro"), ("but", "pero")),
        (("How long is a marathon?", "42 km"), ("Dose of drug X?", "42 mg")),
        (("Wann fiel die Bastille?", "1789"), ("Höhe des Berges", "Gut 17890 Meter")),
        (OSLO, HORMONE),
        (OSLO | {"id": "a"}, {"id": "b", "front": "What is the capital of Chad?", "back": "x"}),
    ],
)
def test_unrelated_card_is_a_new_note(project, old, new):
    assert classify_edit(project, old, new) == "new"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("France has {{c1::Paris}}.", "{{c1::France}} has {{c2::Paris}}.", "asks"),
        ("{{c1::up}} or {{c2::down}}", "{{c2::up}} or {{c1::down}}", "asks"),
        ("{{c1::Canberra}} dates from 1913.", "Canberra was founded in {{c1::1913}}.", "asks"),
        ("{{c1::6}} and 16", "6 and {{c1::16}}", "asks"),
        ("habl{{c1::o}}", "{{c1::habl}}o", "asks"),
        ("Two {{c1::kidney}}s", "Two {{c1::kidneys}}", "same"),
        ("{{c1::東京}}都です", "{{c1::東京都}}です", "same"),
        ("Water has {{c1::2}} atoms of H.", "Water (H2O) has {{c1::two}} atoms of H.", "same"),
        ("It is {{c1::6}}.", "It is {{c1::16}}.", "same"),
        ("{{c1::Sydney}} is the capital.", "The capital is {{c1::Canberra}}.", "same"),
        ("It is the {{c1::liver}}.", "It is {{c1::the liver}}.", "same"),
        ("{{c1::red}} and {{c1::bleu}}", "{{c1::red}} and {{c1::blue}}", "same"),
        ("France has {{c1::Paris}}.", "{{c2::France}} has {{c1::Paris}}.", "same"),
    ],
)
def test_cloze_with_id_is_ambiguous_only_if_its_number_moves(project, old, new, expected):
    assert (
        classify_edit(project, make_cloze(old) | {"id": "x"}, make_cloze(new) | {"id": "x"})
        == expected
    )


@pytest.mark.parametrize("answer", ["same", "new"])
def test_answer_for_moved_cloze_is_persisted(project, learner, clock, answer):
    learner.import_package(
        project.write_cards({"id": "x", "front": "Lima is in {{c1::Peru}}."}).build(version="1")
    )
    learner.review_all_cards()
    project.write_cards({"id": "x", "front": "{{c1::Lima}} is in Peru."})
    assert 'c1 hid "Peru" and now hides "Lima"' in project.run_cli("build").stdout
    clock(100)
    project.build(**{answer: "x"})
    release = project.build(version="2")
    learner.import_package(release)
    assert learner.find_note('"c1::Lima"'.replace(":", "\\:")).cards()[0].reps == (answer == "same")
    assert ("stays with the number" in release.with_suffix(".md").read_text()) == (answer == "same")


@pytest.mark.parametrize(("answer", "reviewed"), [("same", "perro"), ("new", "dog")])
def test_answer_for_swapped_sides_is_persisted(project, learner, answer, reviewed):
    learner.import_package(project.write_cards(TWO_WAY).build(version="1"))
    learner.review_all_cards()
    project.write_cards(TWO_WAY | {"front": "perro", "back": "dog"}).build(**{answer: "x"})
    release = project.build(version="2")
    learner.import_package(release)
    assert {card.note()["Front"] for card in learner.get_cards() if card.reps} == {reviewed}
    assert ("were swapped" in release.with_suffix(".md").read_text("utf-8")) == (answer == "same")


def test_question_hint_describes_moved_cloze(project):
    project.write_cards(make_cloze("Lima is in {{c1::Peru}}.")).build()
    (error,) = (
        project.write_cards(make_cloze("{{c1::Lima}} is in {{c2::Peru}}.")).check().diagnostics
    )
    assert 'c1 hid "Peru" and now hides "Lima"' in error.hint


def test_reused_cloze_number_is_ambiguous(project):
    project.write_cards(make_cloze("{{c1::red}}, {{c2::green}}, blue")).build(version="1")
    project.write_cards(make_cloze("{{c1::red}}, green, blue")).build()
    assert project.write_cards(make_cloze("{{c1::red}}, {{c2::green}}, blue")).check().ok
    project.write_cards(make_cloze("{{c1::red}}, green, {{c2::blue}}"))
    assert get_codes(project.check()) == ["uncertain-identity"]


def test_changed_image_and_answer_are_ambiguous(project):
    project.write_file("media/flag.svg", SAMPLE_SVG)
    project.write_cards(("![](flag.svg)", "Iran")).build()
    project.write_file("media/flag.svg", SAMPLE_SVG + b" ")
    assert get_codes(project.write_cards(("![](flag.svg)", "Peru")).check()) == [
        "uncertain-identity"
    ]


@pytest.mark.parametrize(
    ("answer", "is_same"),
    [("--same NOTE", True), ("--same all", True), ("--new NOTE", False), ("--new all", False)],
)
def test_question_shows_both_texts_and_answer_is_persisted(project, learner, answer, is_same):
    learner.import_package(project.write_cards(SEVEN_EIGHTS).build(version="1"))
    learner.review_all_cards()
    guid = learner.find_note("").guid
    result = project.write_cards(SEVEN_NINES).run_cli("release", "2", "--strict")
    assert result.returncode == 1
    for part in ("uncertain-identity", '"7 × 8?" / "7 × 8 = 56"', "7 × 9 = 63", f"--same {guid}"):
        assert part in result.stdout
    for _ in range(2):
        assert project.run_cli("build", *answer.replace("NOTE", guid).split()).returncode == 0
    learner.import_package(project.build(version="2"))
    assert (learner.find_note("Back:*63*").cards()[0].reps, len(learner.find_notes())) == (
        is_same,
        2 - is_same,
    )


def test_guid_as_card_id_resolves_ambiguity(project):
    (guid,) = build_guids(project, SEVEN_EIGHTS).values()
    card = {"front": SEVEN_NINES[0], "back": SEVEN_NINES[1], "id": guid}
    assert build_guids(project, card) == {SEVEN_NINES[0]: guid}


@pytest.mark.parametrize(("same", "new"), [("nothing", ()), ("all", "all")])
def test_unknown_or_contradictory_answer_is_an_error(project, same, new):
    project.write_cards(OSLO).build()
    assert get_codes(deckproof.build(project.root, same=same, new=new)) == ["bad-answer"]


@pytest.mark.parametrize(
    ("keys", "note_count"), [("s\n", 1), ("what\nn\n", 2), ("N\n", 2), ("q\n", 0)]
)
def test_build_prompts_on_a_terminal(project, keys, note_count):
    project.write_cards(SEVEN_EIGHTS).build()
    project.write_cards(SEVEN_NINES)
    controller, terminal = pty.openpty()
    os.write(controller, keys.encode())
    command = [sys.executable, "-m", "deckproof", "build"]
    run = subprocess.run(command, cwd=project.root, stdin=terminal, stdout=terminal, timeout=60)
    assert 'old: "7 × 8?"' in os.read(controller, 9999).decode()
    entries = read_lock(project.lock).entries
    assert (run.returncode, len(entries)) == ((0, note_count) if note_count else (1, 1))


def test_same_all_does_not_resolve_tied_candidates(project):
    before = build_guids(
        project, ("Square of side 4?", "Area 16"), ("Square of side 6?", "Area 36")
    )
    project.write_cards(("Square of side 5?", "Area 26"))
    report = deckproof.build(project.root, same="all")
    assert {question.name for question in report.questions} == set(before.values())
    chosen = before["Square of side 6?"]
    after = build_guids(project, ("Square of side 5?", "Area 26"), same=chosen)
    assert after == {"Square of side 5?": chosen}


def test_second_best_candidate_can_be_selected(project):
    (guid,) = build_guids(project, ("hablar, yo", "hablo")).values()
    cards = ("hablar, tú", "hablas"), ("hablar, first person", "hablo, I speak")
    project.write_cards(*cards)
    assert [question.name for question in project.check().questions] == [guid, f"{guid}:2"]
    assert build_guids(project, *cards, same=f"{guid}:2")[cards[1][0]] == guid


@pytest.mark.parametrize("rows", [[LIMA], [HORMONE, OSLO, LIMA], [LIMA, OSLO]])
def test_shifted_row_ids_are_ambiguous_and_match_by_text(project, rows):
    def add_row_ids(cards):
        cards = [c if isinstance(c, dict) else {"front": c[0], "back": c[1]} for c in cards]
        return [card | {"id": str(number)} for number, card in enumerate(cards)]

    before = build_guids(project, *add_row_ids([OSLO, LIMA]))
    assert set(get_codes(project.write_cards(*add_row_ids(rows)).check())) == {"uncertain-identity"}
    after = build_guids(project, *add_row_ids(rows), same="all")
    assert {front: guid for front, guid in after.items() if guid in before.values()} == {
        front: guid for front, guid in before.items() if front in after
    }


def test_reused_row_id_is_ambiguous(project):
    build_guids(project, OSLO | {"id": "1"}, LIMA | {"id": "2"})
    build_guids(project, OSLO | {"id": "1"})
    project.write_cards(OSLO | {"id": "1"}, {"id": "2", "front": "dog", "back": "perro"})
    assert get_codes(project.check()) == ["uncertain-identity"]


def test_retired_note_is_a_candidate_only_if_one_side_is_nearly_equal(project):
    build_guids(project, SEVEN_EIGHTS, ("Who wrote Hamlet?", "Shakespeare"), LIMA)
    build_guids(project, LIMA)
    assert project.write_cards(LIMA, ("What is 7 by 9?", "63")).check().ok
    project.write_cards(LIMA, ("Who wrote Macbeth?", "Shakespeare"))
    assert get_codes(project.check()) == ["uncertain-identity"]


def test_front_and_back_on_different_cards_are_ambiguous(project):
    build_guids(project, ("hablar, tú", "hablo"))
    project.write_cards(("hablar, yo", "hablo"), ("hablar, tú", "hablas"))
    assert len(project.check().questions) == 2


def test_cards_with_equal_fronts_keep_their_guids(project):
    def get_guids_by_back():
        return {entry.back: entry.guid for entry in read_lock(project.lock).entries}

    project.write_cards(("bank", "a river's edge"), ("bank", "a lender")).build()
    before = get_guids_by_back()
    project.write_cards(("bank", "a lender!"), ("bank", "a river's edge!")).build()
    assert get_guids_by_back() == {f"{back}!": guid for back, guid in before.items()}
    assert (
        len(project.write_cards(("bank", "a lender!"), ("bank", "to tilt")).check().questions) == 1
    )


def test_restored_card_keeps_guid_after_deck_and_file_rename(project):
    before = build_guids(project, OSLO, LIMA)
    build_guids(project, LIMA)
    (project.root / "source" / "cards.json").unlink()
    project.write_file("source/deck.yaml", "name: Renamed")
    assert build_guids(project, OSLO, LIMA, file="other.json") == before


def test_inverted_index_matches_many_edited_cards(project):
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghij", k=6)) for _ in range(150)]
    cards = [(" ".join(rng.sample(words, 5)), " ".join(rng.sample(words, 3))) for _ in range(400)]
    before = build_guids(project, *cards)
    after = build_guids(project, *((f"{front}?", f"x{back}") for front, back in reversed(cards)))
    assert after == {f"{front}?": guid for front, guid in before.items()}


def test_note_fingerprint_is_stable(project):
    project.write_cards({"front": "é $x$", "back": "b", "tag": "t u", "extra": "e"}).build()
    assert read_lock(project.lock).entries[0].fingerprint == "7546845323efb73f"
