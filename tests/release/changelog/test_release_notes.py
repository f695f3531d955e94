"""The content of the release notes and of `diff`."""

import markdown
import pytest

import deckproof
from deckproof.markup.plain_text import to_plain_text

LONG_TEXT = (
    "The share is worked out from the first eigenvalue and the total, which here gives {}, " * 2
)


def build_release_notes(project, version, *cards):
    return project.write_cards(*cards).build(version=version).with_suffix(".md").read_text("utf-8")


def test_corrections_come_first_as_old_to_new_with_their_erratum(project):
    share = {"front": "Share of $\\lambda_1$?", "back": r"About $\frac{3}{7}$"}
    typo = ("Who wrote teh Iliad?", "Homer")
    build_release_notes(project, "1", typo, share)
    share |= {"back": r"About $\frac{3}{8}$", "erratum": "The total is $8$."}
    cards = ("Who wrote the Iliad?", "Homer"), share, ("new", "card")
    output = project.write_cards(*cards).run_cli("diff").stdout
    assert "corrected Share of λ₁?\n              About 3/7 → About 3/8\n" in output
    text = build_release_notes(project, "2", *cards)
    assert text.split("\n\n")[2:4] == [
        "## Corrections",
        "- Share of λ₁?\n  - About 3/7 → About 3/8\n  - The total is 8.",
    ]
    assert "## Changed\n\n- Who wrote the Iliad?\n  - Who wrote teh Iliad? → Who" in text


def test_correction_is_relative_to_release_not_draft(project):
    build_release_notes(project, "1", ("Q", "5"))
    project.write_cards(("Q", "6")).build()
    assert "5 → 7" in build_release_notes(project, "2", ("Q", "7"))


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({"extra": "Of 12."}, {"extra": "Of 21."}, "Of 12. → Of 21."),
        (
            {"back": LONG_TEXT.format(1, 2)},
            {"back": LONG_TEXT.format(1, 3)},
            "gives 2, → …total, which",
        ),
        ({"front": "{{c1::5}} m", "back": ""}, {"front": "{{c1::6}} m", "back": ""}, "5 m → 6 m"),
        ({}, {"erratum": "It was wrong in 0.9."}, "It was wrong in 0.9."),
    ],
)
def test_a_correction_anywhere_on_the_card_is_listed_once(project, before, after, expected):
    card = {"front": "Q", "back": "A"}
    build_release_notes(project, "1", card | before)
    corrections = (
        build_release_notes(project, "2", card | after).split("## Corrections")[1].split("##")[0]
    )
    assert expected in corrections
    assert "## Corrections" not in build_release_notes(project, "3", card | after)


def test_a_number_corrected_in_a_macro_is_listed(project):
    project.write_file("source/deck.yaml", "name: Deck\nmacros: {rate: '0.05'}")
    build_release_notes(project, "1", ("Rate?", r"$\rate$"))
    project.write_file("source/deck.yaml", "name: Deck\nmacros: {rate: '0.06'}")
    assert "0.05 → 0.06" in build_release_notes(project, "2", ("Rate?", r"$\rate$"))


def test_corrections_are_not_truncated(project):
    build_release_notes(project, "1", *((f"Q{n}", f"{n}") for n in range(300)))
    assert (
        build_release_notes(project, "2", *((f"Q{n}", f"{n}.5") for n in range(300))).count("→")
        == 300
    )


def test_notes_include_earlier_corrections_and_caveats(project):
    build_release_notes(project, "1", ("Q", "5"), ("R", "B"), ("S", "C"))
    project.write_file("source/deck.yaml", "name: Other")
    build_release_notes(project, "2", ("Q", "6"), ("R", "B"), ("S", "C"))
    skipped = build_release_notes(project, "3", ("Q", "6"), ("R", "B")).split("older than 2")[1]
    assert "5 → 6" in skipped
    assert 'renamed from "Deck" to "Other"' in skipped


def test_card_text_is_escaped(project):
    build_release_notes(project, "1", ("Q", "A"))
    front = r"1. `<script>` [a](b) \*x\* List<Item> & `_y_`"
    page = markdown.markdown(build_release_notes(project, "2", ("Q", "A"), (front, "B")))
    assert "<li>1. &lt;script&gt; [a](b) *x* List&lt;Item&gt; &amp; _y_</li>" in page


def test_a_computed_value_is_shown_as_a_placeholder(project):
    build_release_notes(project, "1", ("Q", "A"))
    card = {"front": r"Twice $\val{a}$?", "back": r"\val{2a}", "vary": {"a": [1, 2]}}
    assert "added     Twice ⟨a⟩?" in project.write_cards(("Q", "A"), card).run_cli("diff").stdout
    assert "- Twice ⟨a⟩?" in build_release_notes(project, "2", ("Q", "A"), card)
    assert "⟨2a⟩ → ⟨3a⟩" in build_release_notes(
        project, "3", ("Q", "A"), card | {"back": r"\val{3a}"}
    )


def test_erratum_updates_no_note(project, learner, clock):
    learner.import_package(project.write_cards(("Q", "A")).build(version="1"))
    clock(100)
    project.write_cards({"front": "Q", "back": "A", "erratum": "Sorry."})
    assert deckproof.diff(project.root).changes.changed == []
    assert not learner.import_package(project.build(version="2")).updated


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"$\frac{a+b}{2}\le\sqrt{x^2+1}$", "(a+b)/2 ≤ √(x²+1)"),
        (r"$2\frac12\times\sqrt[3]{8}$", "2(1/2)×³√8"),
        (r"**So** $\text{PVE}_{1}\approx 1{,}200\%$", "So PVE₁ ≈ 1,200%"),
        (r"$e^{-rt}\bar{x}\binom{n}{k}$", "e^(-rt)x̄C(n, k)"),
        (r"$\begin{pmatrix}1&2\\3&4\end{pmatrix}$", "[1 2; 3 4]"),
        ("2*3*4, snake_case, x<sup>2</sup> ![](a.png)", "2*3*4, snake_case, x^2 [image: a.png]"),
        (r"$x^\val{n}=\val[3]{\frac{a}{b}}$, \val{\lambda}", "x^⟨n⟩ = ⟨a/b⟩, ⟨λ⟩"),
        (r"\val[yes|no]{x>1}, as `\val{x}` says", r"⟨yes|no: x > 1⟩, as \val{x} says"),
        ("$" + "{" * 900 + "$", "{" * 849),
    ],
    ids=range(9),
)
def test_formulas_are_readable_as_plain_text(source, expected):
    assert to_plain_text(source) == expected
