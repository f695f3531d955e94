r"""`\val`, `vary`, and how a variant is displayed in Anki."""

import re
from fractions import Fraction
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import deckproof
from deckproof.compiler.card import compile_card
from deckproof.core.file_resolver import FileResolver
from deckproof.core.model import CardContent, Settings
from tests.project import compile_test_card, get_codes
from tests.reviewer import Reviewer

GIVEN = {"a": "-3", "b": "2", "v": "(1, -2.5)", "M": "[[1, 2], [3, 4]]"}
GIVEN |= {"w": "(2500.35, 2500.45)", "d": r"12 \text{ km}", "t": r"3 \text{ h}"}
SUM_CARD = {
    "id": "sum",
    "vary": {"a": {"from": 11, "to": 19}, "b": [20, 30]},
    "front": r"A=\val{a}: what is $\val{a}+\val{b}$?",
    "back": r"A=\val{a}: $\val{a}+\val{b}=\val{a+b}$",
    "figure": {"kind": "bar", "labels": ["a", "b"], "values": "(a, b)"},
}


def render_back(text, directory, symbols=GIVEN):
    content = CardContent("Q", text, given=tuple(symbols.items()))
    card, _ = compile_card(content, Settings(), FileResolver(directory))
    assert card.findings == ()
    return card.variants[0].texts["back"]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"$x+\val{a}$, $x - \val{a}$, $\val{a}^2$", "$x-3$, $x - (-3)$, $(-3)^2$"),
        (r"$1 + \val{a}^2$, $2\val{b}$, $\val{b}\val{a}$", "$1 + (-3)^2$, $2(2)$, $2(-3)$"),
        (r"$x^\val{a}$, $2\times\val{a}$, $y=\val{a}x$", r"$x^{-3}$, $2\times(-3)$, $y=-3x$"),
        (r"$\frac{\val{a}}{\val{b}}$, $x\approx\val{a}$", r"$\frac{-3}{2}$, $x\approx-3$"),
        (r"It is \val{a}, or 5 + \val{a}; PC\val{b}", "It is −3, or 5 − 3; PC2"),
        (r"\val{1/8} \val{2/3} \val{1000/3} \val{2^40}", "0.125 0.6667 333.3 1099511627776"),
        (r"\val[2]{1/8} \val[0]{2.5} \val[2]{-0.001} \val[3]{b}", "0.13 3 0.00 2.000"),
        (r"\val[1%]{2/3} $\val[%]{1/4}$", r"66.7% $25\%$"),
        (r"$\val{v}$ $\val{M}$", r"$(1, -2.5)$ $\begin{pmatrix}1 & 2 \\ 3 & 4\end{pmatrix}$"),
        (r"\val{d/t}, $\val{d}^2$", r"4 km/h, $(12\,\text{km})^2$"),
        (r"$\val{b/3 * 10^{-9}}$", r"$6.667\times10^{-10}$"),
        (r"\val[Words]{b}, \val[up|down]{a > 0}, \val[1st|2nd]{b}", "Two, down, 2nd"),
        (r"$\lambda\val{a}$, $\sqrt{4}\val{a}$, 2\val{b}", r"$\lambda(-3)$, $\sqrt{4}(-3)$, 2(2)"),
        (
            r"${\val{a}}^2$, $2\,\val{a}$, $\text{so }\val{a}$",
            r"${(-3)}^2$, $2\,(-3)$, $\text{so }-3$",
        ),
        (r"\val[far|near]{d > 300 \text{ m}}; \val{d/t * 30 \text{ min}}", "far; 2 km"),
        (r"\val{20 \text{ °C}}; \val{\$5}; \val{d/(3 \text{ m})}", r"20 °C; \$5; 4000"),
        (r"\val[1]{2500.35-2500} \val[2]{500(1+0.00175)-500}", "0.4 0.88"),
        (r"\val[1]{w - (2500, 2500)} \val[1]{w[1] - 2500}", "(0.4, 0.5) 0.4"),
        (r"\val[1]{sum(250000.35, -250000)} \val[2]{sqrt(2)^2/16}", "0.4 0.13"),
        (r"$\val{b*10^{15}}$ $\val{6.02e23}$", r"$2000000000000000$ $6.02\times10^{23}$"),
        (r"\val[15]{1/3} \val[14]{pi}", "0.333333333333333 3.14159265358979"),
        (r"\val{w[1:2] - 2500} \val{M[:, 2]} \val{qbinom(0, 5, 0.5)}", "(0.35, 0.45) (2, 4) 0"),
        (r"\val{qgeom(0, 0.5)} \val{qpois(0, 2)} \val{qhyper(0, 5, 2, 4)}", "0 0 2"),
        (r"\val[yes|no]{not (a > 0 or b < 0)} \val[1st|2nd]{argmin(v)}", "yes 2nd"),
        (r"`\val{a}` is \val{b}", r"`\val{a}` is 2"),
    ],
)
def test_values_are_formatted_for_their_context(tmp_path, source, expected):
    assert render_back(source, tmp_path) == expected


@given(st.integers(-999, 999), st.integers(1, 999), st.integers(0, 5))
def test_printed_values_agree_with_exact_fractions(
    tmp_path_factory, numerator, denominator, decimals
):
    symbols = {"p": str(numerator), "q": str(denominator)}
    directory = tmp_path_factory.getbasetemp()
    text = render_back(rf"$\val[{decimals}]{{p/q}}$", directory, symbols).strip("$")
    units = int(abs(Fraction(numerator, denominator)) * 10**decimals + Fraction(1, 2))
    assert Fraction(text) == Fraction(units if numerator > 0 else -units, 10**decimals)
    assert len(text.partition(".")[2]) == decimals


def render_sides(directory, front, back, symbols, **conventions):
    content = CardContent(front, back, given=tuple(symbols.items()))
    settings = Settings(conventions=tuple(conventions.items()))
    card, _ = compile_card(content, settings, FileResolver(directory))
    assert card.findings == ()
    return card.variants[0].texts["front"], card.variants[0].texts["back"]


@pytest.mark.parametrize(
    ("source", "expected_front", "expected_back"),
    [
        ("12000.25", "12000.25", "12000.25"),
        ("(12000.25, -1.0000005)", "(12000.25, −1.0000005)", "(12000.25, −1.0000005)"),
        (r"1234.5678 \text{ km}", "1234.5678 km", "1234.5678 km"),
        ("12000 + 1/4", "12000.25", "12000"),
        ("2/3", "0.6667", "0.6667"),
        ("sqrt((2, 3))", "(1.414, 1.732)", "(1.414, 1.732)"),
    ],
)
def test_an_input_is_printed_exactly(tmp_path, source, expected_front, expected_back):
    sides = render_sides(tmp_path, r"\val{a}", r"\val{a}", {"a": source})
    assert sides == (expected_front, expected_back)


@pytest.mark.parametrize(
    ("front", "back", "expected"),
    [
        (r"The sine of \val{a}°?", r"\val[3]{sin(a)}", "0.500"),
        (r"$\cos(2\cdot\val{a}^\circ)$?", r"\val[3]{cos(2a)}", "0.500"),
        (r"A slope of $\val{a}$ degrees", r"\val{pi sin(a)}", "1.571"),
        (r"A slope of \val{a}°", r"\val{sin(r)}, \val{sin(a*3.14159/180)}", "0.5, 0.5000"),
        (r"A slope of \val{a}°", r"\val{sin(b°)}, \val{cos(1 \text{ rad})}", "0.5, 0.5403"),
        ("Work in degrees.", r"\val{sin(a)}, \val{arcsin(0.5) 180/pi}", "0.5, 30"),
        ("Which angle?", r"$\val{arcsin(0.5)}^\circ$", r"$30^\circ$"),
        ("No unit is mentioned.", r"\val[3]{sin(a)}", "−0.988"),
        (r"It is \val{a} °C.", r"\val[3]{sin(a)}", "−0.988"),
    ],
)
def test_an_angle_has_the_unit_that_the_card_shows(tmp_path, front, back, expected):
    symbols = {"a": "30", "b": "30", "r": "a pi/180"}
    assert render_sides(tmp_path, front, back, symbols)[1] == expected


def test_an_angle_that_is_converted_to_degrees_is_not_reused_as_radians():
    card = compile_test_card(r"\val{sin(a)}", r"\val{a}°", given={"a": "arcsin(0.5) 180/pi"})
    assert ["mixes degrees" in item.message for item in card.findings] == [True]


def test_a_large_value_keeps_the_notation_of_its_inputs(tmp_path):
    front = r"$N=6.02\times10^{23}$, $k=2^{50}$"
    _, back = render_sides(tmp_path, front, r"$\val{2N}$, $\val{k/2}$", {})
    assert back == r"$1.204\times10^{24}$, $562949953421312$"


def test_val_follows_the_conventions_of_the_deck(tmp_path):
    back = r"\val{sin(30)}, \val{log(100)}, $\val{a}+1=\val{a+1}$"
    conventions = {"angle": "degrees", "log": "10", "decimal": "comma"}
    _, text = render_sides(tmp_path, "Q", back, {"a": "1.125"}, **conventions)
    assert text == "0,5, 2, $1{,}125+1=2{,}125$"


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("sin(y1) > 0.6", ["y1 = 60"]),
        ("(y1, 45) > 40 or (y1, 35) < 40", ["y1 = 30", "y1 = 60"]),
        ("y1 != 30 and 1/(y1 - 30) > 0", ["y1 = 60"]),
        ("10^400 > y1 > 30", ["y1 = 60"]),
    ],
)
def test_where_selects_the_samples(project, where, expected):
    card = {"vary": {"y1": [30, 60]}, "where": where, "front": r"\val{y1}°", "back": r"\val{2 y1}"}
    report = project.write_cards(card).check()
    assert get_codes(report) == []
    assert sorted(variant.values for variant in report.compiled_cards[0].variants) == expected


def test_the_front_binds_symbols_and_a_deck_macro_overrides_val(project):
    card = (r"$n=4$", r"$\val{n^2}$")
    assert r"\(16\)" in project.write_cards(card).check().compiled_cards[0].fields
    project.write_file("source/deck.yaml", r"macros: {val: '|#1|'}")
    assert r"|n^2|" in project.check().compiled_cards[0].fields


@pytest.mark.parametrize(
    ("change", "code", "substring"),
    [
        ({"back": r"$\val{a}+\val{b}=\val{a+20}$"}, "wrong-number", "b = 30"),
        ({"back": r"\val{1/(b-20)}"}, "bad-val", "divides by zero (when a = "),
        ({"back": r"It is \val{a"}, "bad-val", "unclosed brace"),
        ({"back": r"\val[x]{a}"}, "bad-val", "[x]"),
        ({"back": r"$\val{a}\frca$"}, "unknown-macro", "frca"),
        ({"back": r"\val{log(100)}"}, "bad-val", "more than one meaning"),
        ({"where": "a + 1"}, "bad-vary", "compares nothing"),
        ({"back": r"\val{a > b}"}, "bad-val", "text for true"),
        ({"back": r"At 45°, \val{cos(1)}"}, "bad-val", "degrees or in radians"),
        ({"vary": {"a": [1], "b": [2], "sum": [3]}}, "bad-vary", "`sum` is not a valid symbol"),
        ({"where": "a > b"}, "bad-vary", "none of 18"),
        ({"where": "a > c"}, "bad-vary", "`c` has no value"),
        ({"variants": 51}, "limit", "50 variants"),
        ({"vary": {"a": {"from": 1, "to": 1e9}, "b": [1]}}, "limit", "10,000"),
        ({"vary": {"a": {"from": "x"}, "b": [1]}}, "bad-vary", "`a`"),
        ({"given": {"a": 1}}, "bad-vary", "also under `given`"),
    ],
)
def test_an_error_in_any_variant_is_reported(project, change, code, substring):
    (diagnostic,) = project.write_cards(SUM_CARD | change | {"figure": None}).check().diagnostics
    assert (diagnostic.code, substring in diagnostic.message) == (code, True)


def test_sampling_is_stable_across_releases(project):
    card = SUM_CARD | {"where": "a != 12", "variants": 3}
    compiled = project.write_cards(card).check().compiled_cards[0]
    values = [variant.values for variant in compiled.variants]
    assert values == ["a = 13, b = 20", "a = 17, b = 20", "a = 18, b = 30"]


def test_a_rebuild_updates_no_note_and_the_package_has_no_diagnostics(project, learner):
    learner.import_package(project.write_cards(SUM_CARD).build())
    package = project.build()
    assert (len(learner.get_cards()), len(learner.import_package(package).updated)) == (1, 0)
    assert get_codes(deckproof.check(package)) == []


BROKEN_STORAGE = "".join(
    f"Object.defineProperty(window, '{store}', {{get() {{ throw Error() }}}});"
    for store in ("sessionStorage", "localStorage")
)


@pytest.mark.parametrize("client", ["desktop", "new page each side", "no storage"])
@pytest.mark.parametrize("front", [SUM_CARD["front"], r"A=\val{a}: $\val{a}$ {{c1::\val{b} }}"])
def test_each_review_shows_one_variant_on_both_sides(project, learner, browser, client, front):
    learner.import_package(project.write_cards(SUM_CARD | {"front": front, "variants": 4}).build())
    (card,), displayed = learner.get_cards(), []
    with browser.new_page() as page:
        if client == "no storage":
            page.add_init_script(BROKEN_STORAGE)
        reloads = client == "new page each side"
        reviewer = Reviewer(page, learner.col.media.dir(), reload_each_side=reloads)
        for _ in range(3):
            (value,) = re.findall(
                r"A=(\d+)", reviewer.show_side(card.question(), is_answer=False).inner_text()
            )
            back = reviewer.show_side(card.answer(), is_answer=True)
            assert re.findall(r"A=(\d+)", back.inner_text()) == [value, value]
            assert back.locator("mjx-container").count() == 2
            displayed.append((value, back.locator("img").get_attribute("src")))
    repeats = [first == second for first, second in pairwise(displayed)]
    assert repeats == [client == "no storage"] * 2


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "Q: FRONT\nA: BACK\n"),
        ("a.csv", "front,back\nFRONT,BACK\n"),
        ("a.txt", "Title\n\nExercise 1\nFRONT\nSolution\nBACK\n"),
        ("a.yaml", "- front: FRONT\n  back: BACK\n"),
    ],
)
def test_val_works_in_every_format(project, name, text):
    source = text.replace("FRONT", "Square $n=12$.").replace("BACK", r"It is \val{n^2}.")
    report = deckproof.check(project.write_file(name, source))
    assert (get_codes(report), "It is 144." in report.compiled_cards[0].fields) == ([], True)
