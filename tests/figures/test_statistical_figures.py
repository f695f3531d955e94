"""Histograms, heatmaps, dendrograms, residuals, correlograms, groups and forecasts."""

from itertools import combinations

import numpy as np
import pytest
from matplotlib.text import Text
from scipy.linalg import solve_toeplitz

from deckproof.core.model import Settings
from deckproof.figures.render import create_figure, render_svg
from tests.project import compile_test_card

FRONT = "Data $x=(1, 2, 3, 4)$ and $y=(1, 4, 9, 16)$."
DISTANCES = "[[0, 0.3, 0.4, 0.7], [0.3, 0, 0.5, 0.8], [0.4, 0.5, 0, 0.45], [0.7, 0.8, 0.45, 0]]"
LONG_NAMES = [f"Annual household income in region {number}" for number in range(1, 5)]
MANY_VALUES = "sin(cumsum(repeat(1, 200))^2)"
FORECAST = {"kind": "line", "y": {"Observed": "y", "Forecast": "(20, 24)"}, "x": {"Forecast": "5"}}


def compile_plot(front=FRONT, options=frozendict(), **figure):
    card = compile_test_card("A", front, figure=figure, **options)
    assert card.findings == ()
    return card.plots[0]


@pytest.mark.parametrize(
    ("options", "edges", "heights"),
    [
        ({"values": "(1, 2, 2, 4)"}, [0.5, 1.5, 2.5, 3.5, 4.5], [1, 2, 0, 1]),
        ({"values": "(11, 19, 20, 35, 40)"}, [10, 20, 30, 40], [2, 1, 2]),
        ({"values": "x/10", "bins": "3"}, [0.1, 0.2, 0.3, 0.4], [1, 1, 2]),
        ({"values": "y", "bins": "(0, 5, 25)"}, [0, 5, 25], [0.1, 0.025]),
        ({"values": "3.7"}, [3.5, 4], [1]),
    ],
)
def test_histogram_bins_include_their_left_edge(options, edges, heights):
    data = compile_plot(kind="histogram", **options).data
    assert (data["edges"], data["heights"]) == (edges, heights)


@pytest.mark.parametrize(
    ("linkage", "heights", "clusters"),
    [
        ("complete", [0.3, 0.45, 0.8], [[0, 1], [2, 3]]),
        ("single", [0.3, 0.4, 0.45], [[0, 1, 2], [3]]),
    ],
)
def test_dendrogram_merges_at_the_linkage_distances(linkage, heights, clusters):
    data = compile_plot(kind="dendrogram", distances=DISTANCES, linkage=linkage, clusters="2").data
    assert (data["heights"], sorted(map(sorted, data["clusters"]))) == (heights, clusters)


def test_dendrogram_on_the_front_does_not_reveal_its_clusters():
    back, front = (
        compile_plot(kind="dendrogram", data="y", cut="5", side=side) for side in ("back", "front")
    )
    assert back.alt_text.endswith("3, 7, 15, cut at 5 into 3 clusters: 1, 2; 3; 4")
    assert (front.alt_text, "clusters" in front.data) == (
        "Dendrogram of 4 observations, cut at 5",
        False,
    )


@pytest.mark.parametrize(
    ("options", "positions", "residuals"),
    [
        ({"x": "x", "y": "y"}, [0, 5, 10, 15], [1, -1, -1, 1]),
        ({"x": "x", "y": "y", "against": "x"}, [1, 2, 3, 4], [1, -1, -1, 1]),
        ({"x": "(x + 2000, (x + 2000)^2)^T", "y": "y"}, [1, 4, 9, 16], [0, 0, 0, 0]),
        ({"fitted": "4x", "y": "y"}, [4, 8, 12, 16], [-3, -4, -3, 0]),
        ({"residuals": "(0.5, -1)"}, [1, 2], [0.5, -1]),
    ],
)
def test_residuals_are_responses_minus_fitted_values(options, positions, residuals):
    data = compile_plot(kind="residuals", **options).data
    assert (data["x"], data["y"]) == (positions, residuals)


def test_correlogram_has_sample_autocorrelations_and_limits():
    data = compile_plot(kind="acf", values="x").data
    assert (data["correlations"], data["limit"]) == ([0.25, -0.3, -0.45], 0.98)


def test_partial_autocorrelations_solve_the_yule_walker_equations():
    correlations = [1, *compile_plot(kind="acf", values=MANY_VALUES).data["correlations"]]
    actual = compile_plot(kind="acf", values=MANY_VALUES, partial="true").data["correlations"]
    expected = [solve_toeplitz(correlations[:k], correlations[1 : k + 1])[-1] for k in range(1, 24)]
    assert np.allclose(actual, expected, atol=1e-6)


def test_names_come_from_the_data_file(tmp_path):
    (tmp_path / "d.csv").write_text("kind,Age,Pay\ncat,1,2\ndog,2,1\ncat,3,6\n")
    options = {"root": tmp_path, "given": {"X": {"csv": "d.csv"}}}
    heatmap = compile_plot("Q", options, kind="heatmap", values="cov(X)").data
    assert (heatmap["rows"], heatmap["values"]) == (["Age", "Pay"], [[1, 2], [2, 7]])
    columns = {"x": "X[:, 1]", "y": "X[:, 2]"}
    scatter = compile_plot(
        "Q", options, kind="scatter", groups="X", centroids="true", **columns
    ).data
    assert scatter["groups"] == [["cat", [0, 2]], ["dog", [1]]]
    assert (scatter["centroids"], "line" in scatter) == ([[2, 4], [2, 1]], False)


def test_a_forecast_has_its_own_x_values_and_a_band():
    data = compile_plot(**FORECAST, lower="(18, 20)", upper="(22, 28)").data
    assert data["series_x"] == [[1, 2, 3, 4], [5, 6]]
    assert data["bands"] == {"Forecast": [[18, 20], [22, 28]]}


@pytest.mark.parametrize("y", ["y - (5x - 5)", "(y - (5x - 5))/3"])
def test_a_line_through_residuals_is_zero(y):
    assert compile_plot(kind="scatter", x="x/10", y=y).data["equation"] == "ŷ = 0"


@pytest.mark.parametrize(
    ("front", "formula", "end", "expected"),
    [
        ("Graph it in degrees.", "sin(x)", "90", 1),
        ("A shift of 90°.", "sin(x)", "pi/2", 1),
        ("A shift of 90°.", r"sin(x \text{ rad})", "6", np.sin(6)),
        ("Graph it in degrees.", "sin(x°)", "30", 0.5),
        ("Graph it in degrees.", "sin(pi x)", "0.5", 1),
        ("Graph it.", "sin(x)", "6", np.sin(6)),
        ("Thrown at 30°.", "x sin(30)", "6", 3),
    ],
)
def test_a_graph_uses_the_angle_unit_of_the_card(front, formula, end, expected):
    data = compile_plot(front, kind="function", y=formula, to=end, **{"from": "0"}).data
    assert data["series"][0][1][-1] == pytest.approx(expected)


def test_a_short_range_of_a_bare_angle_is_ambiguous_on_a_card_in_degrees():
    figure = {"kind": "function", "y": "sin(x)", "from": "0", "to": "30"}
    (finding,) = compile_test_card("A", "Graph it in degrees.", figure=figure).findings
    assert (finding.code, "sin(x°)" in finding.message) == ("bad-figure", True)


def test_an_option_has_a_decimal_point_in_a_deck_with_decimal_commas():
    options = {"settings": Settings(conventions=(("decimal", "comma"),))}
    assert compile_plot("Q", options, kind="bar", values="1.125").data["series"] == [["", [1.125]]]


@pytest.mark.parametrize(
    "figure",
    [
        {"kind": "histogram", "values": f"10^5 {MANY_VALUES}", "normal": "true"},
        {"kind": "histogram", "values": "7"},
        {"kind": "heatmap", "values": "corr((x, y, 1/x, -y)^T)", "rows": LONG_NAMES},
        {"kind": "heatmap", "values": "diag(cumsum(repeat(-1000, 30)))", "title": LONG_NAMES[0]},
        {"kind": "heatmap", "values": "0"},
        {"kind": "dendrogram", "data": "y", "labels": LONG_NAMES, "clusters": "2"},
        {"kind": "dendrogram", "data": MANY_VALUES, "clusters": "8", "linkage": "ward"},
        {"kind": "dendrogram", "data": "(1, 1)"},
        {"kind": "residuals", "residuals": "0"},
        {"kind": "acf", "values": MANY_VALUES, "lags": "100"},
        {"kind": "scatter", "x": "x", "y": "y", "groups": LONG_NAMES, "labels": LONG_NAMES},
        {"kind": "scatter", "x": "1", "y": "1", "centers": "(1, 1)"},
        FORECAST | {"lower": "(18, 20)", "upper": "(22, 28)", "band": LONG_NAMES[0]},
    ],
)
def test_awkward_data_renders_reproducibly_with_legible_text(figure):
    plot = compile_plot(**figure)
    svg = render_svg(plot)
    assert (svg == render_svg(plot), b"<image" in svg) == (True, False)
    with create_figure(plot) as rendered:
        drawn = {}
        with pytest.MonkeyPatch.context() as patch:
            # Only `draw` tells the visible tick labels from those outside the axis limits.
            patch.setattr(Text, "draw", lambda text, _: drawn.update({text: text.get_text()}))
            rendered.draw_without_rendering()
        visible = [text for text, content in drawn.items() if content and text.get_visible()]
        boxes = [text.get_window_extent().padded(-1) for text in visible]
        assert all(rendered.bbox.count_contains(box.corners()) == 4 for box in boxes)
        assert boxes and not any(a.overlaps(b) for a, b in combinations(boxes, 2))


@pytest.mark.parametrize(
    ("figure", "key", "expected_text"),
    [
        ({"kind": "histogram", "values": "y", "bins": "(0, 10)"}, "bins", "16 is outside"),
        ({"kind": "histogram", "values": "y", "bins": "(20, 0)"}, "bins", "ascending"),
        ({"kind": "histogram", "values": "y", "bins": "2.5"}, "bins", "1 to 100 bins"),
        ({"kind": "histogram", "values": "1", "normal": "true"}, "normal", "do not vary"),
        ({"kind": "heatmap", "values": DISTANCES, "rows": ["a"]}, "rows", "expected 4 values"),
        ({"kind": "heatmap", "values": "repeat(1, 31)"}, "values", "at most 30"),
        ({"kind": "dendrogram"}, "distances", "exactly one of `data` or `distances`"),
        ({"kind": "dendrogram", "data": "1"}, "data", "2 to 200"),
        ({"kind": "dendrogram", "distances": "[[0, 1], [2, 0]]"}, "distances", "symmetric"),
        ({"kind": "dendrogram", "data": "x/10", "clusters": "3"}, "clusters", "tie at 0.1"),
        ({"kind": "dendrogram", "data": "x", "linkage": "mean"}, "linkage", "one of complete"),
        ({"kind": "residuals", "y": "y"}, "y", "`x` or `fitted`"),
        ({"kind": "residuals", "residuals": "y", "against": "x"}, "against", "one of order"),
        ({"kind": "acf", "values": "(2, 2)"}, "values", "does not vary"),
        ({"kind": "acf", "correlations": "0.5", "n": "0"}, "n", "an integer from 1"),
        ({"kind": "acf", "values": "x", "lags": "4"}, "lags", "from 1 to 3"),
        ({"kind": "acf", "correlations": "(0.9, 0)", "partial": "y"}, "partial", "stationary"),
        ({"kind": "scatter", "x": "x", "y": "y", "groups": ["a"]}, "groups", "expected 4"),
        ({"kind": "scatter", "x": "x", "y": "y", "centers": "x"}, "centers", "rows of 2"),
        (FORECAST | {"x": {"Forcast": "5"}}, "x", "no series `Forcast`"),
        (FORECAST | {"lower": "(1, 2)"}, "lower", "both"),
        (FORECAST | {"lower": "(1, 2)", "upper": "(3, 1)"}, "upper", "less than"),
    ],
)
def test_invalid_spec_reports_an_error_at_the_option(figure, key, expected_text):
    (diagnostic,) = compile_test_card("A", FRONT, figure=figure).findings
    assert (diagnostic.code, diagnostic.span.path[-1]) == ("bad-figure", key)
    assert expected_text in diagnostic.message
