"""Planning and rendering of figures."""

import subprocess
import sys
import warnings
import xml.etree.ElementTree as ET
from itertools import combinations

import numpy as np
import pytest

from deckproof.figures.kinds import FIGURE_KINDS
from deckproof.figures.render import create_figure, render_svg
from tests.project import SAMPLE_SVG, compile_test_card, get_fields

FRONT = r"Eigenvalues $\lambda=(5, 3, 1.5, 0.5)$ and $k=2$."
SCREE = {"kind": "scree", "eigenvalues": r"\lambda"}
DATA = "[[1, 2, 0], [2, 1, 1], [3, 6, 0], [6, 3, 2]]"


def compile_plot(figure):
    card = compile_test_card("A", FRONT, figure=figure)
    assert card.findings == ()
    return card.plots[0]


@pytest.mark.parametrize(
    ("figure", "expected_texts"),
    [
        (SCREE | {"threshold": "90%", "kaiser": "true"}, ["k = 3", "90%", "Kaiser: λ = 1"]),
        (SCREE | {"keep": "k", "title": r"$\lambda_1$ <b> & 中文"}, ["k = 2", "λ₁ <b> & 中文"]),
        ({"kind": "scree", "eigenvalues": {"Wide": ["9", "1"], "Round": "[5, 5]"}}, ["Round"]),
        ({"kind": "biplot", "data": DATA, "variables": ["Age", "Pay", "Kids"]}, ["Kids"]),
        ({"kind": "cloud", "covariance": "[[2, 1], [1, 2]]"}, ["PC1", "PC2"]),
        ({"kind": "function", "y": ["k/x", r"\ln x"], "from": "-1", "to": "3"}, ["k/x"]),
        ({"kind": "line", "y": r"\lambda", "xlabel": "Year"}, ["Year"]),
        ({"kind": "bar", "values": ["3", "-4"], "labels": ["Cats", "$5"]}, ["Cats", "$5"]),
    ],
)
def test_each_kind_renders_its_labels_reproducibly(figure, expected_texts):
    svg = render_svg(compile_plot(figure))
    texts = [element.text for element in ET.fromstring(svg).findall(".//{*}text")]
    assert set(expected_texts) <= set(texts)
    assert svg == render_svg(compile_plot(figure))
    assert len(compile_plot(figure).alt_text) > 15


def test_rendering_suppresses_only_missing_glyph_warnings(monkeypatch):
    warning_kind = FIGURE_KINDS["scree"]._replace(
        draw=lambda *_: warnings.warn("collapsed", stacklevel=1)
    )
    monkeypatch.setitem(FIGURE_KINDS, "scree", warning_kind)
    with pytest.warns(UserWarning, match="collapsed"):
        render_svg(compile_plot(SCREE))


def test_planning_does_not_import_matplotlib():
    code = "import sys, deckproof.figures.planning; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_biplot_scores_are_the_principal_components():
    data = compile_plot({"kind": "biplot", "data": DATA}).data
    values = np.linalg.eigvalsh(np.corrcoef(np.array(eval(DATA)), rowvar=False))[::-1]
    assert np.allclose(np.cov(data["scores"], rowvar=False), np.diag(values[:2]), atol=1e-5)


def test_figure_is_on_the_back_by_default():
    assert "<img" not in get_fields(compile_test_card("A", FRONT, figure=SCREE))["Front"]
    front_spec = SCREE | {"side": "front", "threshold": "0.9"}
    assert (
        'alt="Scree plot' in get_fields(compile_test_card("A", FRONT, figure=front_spec))["Front"]
    )
    assert compile_plot(front_spec).data["kept"] == []


@pytest.mark.parametrize(
    ("figure", "key", "expected_text"),
    [
        ({"kind": "scre"}, "kind", "did you mean `scree`?"),
        (SCREE | {"treshold": "0.9"}, "treshold", "did you mean `threshold`?"),
        (SCREE | {"threshold": "90"}, "threshold", "at most 1"),
        (SCREE | {"keep": "9"}, "keep", "one of the components"),
        (SCREE | {"side": "left"}, "side", "front or back"),
        ({"kind": "scree", "eigenvalues": r"\mu"}, "eigenvalues", "`μ` has no value"),
        ({"kind": "scree", "eigenvalues": ["1", "-1"]}, "eigenvalues", "negative"),
        ({"kind": "scree"}, "figure", "needs `eigenvalues`"),
        ({"kind": "cloud", "covariance": "[[1, 2], [2, 1]]"}, "covariance", "no data"),
        ({"kind": "biplot", "data": "[[1, 2], [1, 3], [1, 4]]"}, "data", "does not vary"),
        ({"kind": "line", "x": "[1, 2]", "y": "[1, 2, 3]"}, "y", "needs 2 values"),
        ({"kind": "function", "y": "t", "from": "0", "to": "1"}, "y", "`t` has no value"),
        ({"kind": "distribution", "family": "exp", "parameters": ["0"]}, "parameters", "domain"),
        ({"kind": "distribution", "family": "norm", "from": "1e99"}, "from", "too far outside"),
    ],
)
def test_invalid_spec_reports_an_error_at_the_option(figure, key, expected_text):
    (diagnostic,) = compile_test_card("A", FRONT, figure=figure).findings
    assert (diagnostic.code, diagnostic.span.path[-1]) == ("bad-figure", key)
    assert expected_text in f"{diagnostic.message} {diagnostic.hint}"


def test_figure_file_is_replaced_only_when_its_data_changes(project):
    figure_directory = project.root / "media" / "figures"
    user_file = project.write_file("media/figures/scree-0123456789abcdef.svg", SAMPLE_SVG)
    project.write_cards({"front": FRONT, "back": "A", "figure": SCREE}).build()
    (first_file,) = set(figure_directory.iterdir()) - {user_file}
    modified_time = first_file.stat().st_mtime_ns
    project.write_cards({"front": FRONT, "back": "B", "figure": SCREE}).build()
    assert first_file.stat().st_mtime_ns == modified_time
    project.write_cards({"front": FRONT.replace("5, 3", "6, 3"), "back": "B", "figure": SCREE})
    project.build(same="all")
    assert (first_file.exists(), user_file.exists(), len(list(figure_directory.iterdir()))) == (
        False,
        True,
        2,
    )


@pytest.mark.parametrize(
    ("spec", "expected_text"),
    [
        ({"kind": "scatter", "x": "[1,2,3]", "y": "[5,3,1]"}, "ŷ = 7 − 2x"),
        ({"kind": "distribution", "family": "normal", "from": "1.96"}, "Probability 0.0250"),
        (
            {"kind": "distribution", "family": "binom", "parameters": "[2,0.5]", "from": "1"},
            "0.7500",
        ),
        (
            {
                "kind": "distribution",
                "family": "t",
                "parameters": "1",
                "from": "-1",
                "to": "1",
                "outside": "yes",
            },
            "0.5000",
        ),
    ],
)
def test_equation_and_probability_appear_only_on_the_back(spec, expected_text):
    (back,), (front,) = (
        compile_test_card("A", figure=spec | {"side": side}).plots for side in ("back", "front")
    )
    assert (back.alt_text.endswith(expected_text), expected_text in front.alt_text) == (True, False)
    assert (
        expected_text in render_svg(back).decode(),
        expected_text in render_svg(front).decode(),
    ) == (True, False)


@pytest.mark.parametrize("seed", range(4))
def test_biplot_labels_overlap_no_point_and_no_other_label(tmp_path, seed):
    random = np.random.default_rng(seed)
    data = random.normal(size=(15, 1)) + 0.4 * random.normal(size=(15, 6))
    rows = [f"Place {index}," + ",".join(map(str, row)) for index, row in enumerate(data)]
    (tmp_path / "d.csv").write_text("\n".join(["name,Height,Weight,Reach,Stride,Age,Pulse", *rows]))
    figure = {"kind": "biplot", "data": "X"}
    (plot,) = compile_test_card(
        "A", root=tmp_path, given={"X": {"csv": "d.csv"}}, figure=figure
    ).plots
    with create_figure(plot) as rendered_figure:
        axes = rendered_figure.axes[0]
        boxes = [text.get_window_extent() for text in axes.texts if text.get_text()]
        points = axes.transData.transform(plot.data["scores"])
    assert len(boxes) == 21
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert not any(box.padded(3).contains(*point) for box in boxes for point in points)


@pytest.mark.parametrize(
    ("label", "expected"),
    [
        (r"$\hat{y}$ at $\bar x$", "y\u0302 at x\u0304"),
        ("$e^{-2x}$", "e^(-2x)"),
        (r"$\sqrt{n}\,\sigma^2$", "√n σ²"),
        (r"$\frac{a+b}{2} \le 1$", "(a+b)/2 ≤ 1"),
        (r"$\lambda=1$, $k = 2$, $\ln(x)$", "λ=1, k = 2, ln(x)"),
        ("From $5 to $6, a*b*c", "From $5 to $6, a*b*c"),
    ],
)
def test_formula_in_label_keeps_its_meaning(label, expected):
    assert compile_plot(SCREE | {"title": label}).data["title"] == expected


def test_values_that_differ_only_in_late_digits_stay_distinct():
    figure = {"kind": "line", "x": "(20240101, 20240102, 20240103)", "y": "(1, 1, 1) / 3"}
    data = compile_plot(figure).data
    assert data["x"] == [20240101, 20240102, 20240103]
    assert data["series"] == [["", [0.3333333] * 3]]


def test_value_that_rounds_to_1000_has_no_exponent():
    assert compile_plot({"kind": "bar", "values": ["999.7"]}).alt_text.endswith(": 1000")
