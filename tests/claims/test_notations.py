"""Notations recompute an answer's results from its question."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import entropy, norm
from sklearn import cluster, decomposition, linear_model, metrics, tree
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.tsa.arima_process import ArmaProcess
from statsmodels.tsa.holtwinters import SimpleExpSmoothing

from deckproof.claims.notations.loading import load_built_in_notation, validate_notation
from deckproof.claims.notations.selection import load_keywords
from deckproof.claims.notations.solver import Solver
from deckproof.expr.values import to_floats, to_value
from tests.project import Project, compile_test_card, get_codes, get_worst_verdict

CARD_LINES = [
    line
    for line in Path(__file__).with_name("notation_cards.txt").read_text("utf-8").splitlines()
    if line and not line.startswith("#")
]
TWINS = re.compile("«(.*?)¦(.*?)»")
SUMS_OF_SQUARES = "A regression has $RSS = 20$ and $TSS = 80$. Find $R^2$."
ANOVA = """| Source | SS | df | MS | F |
|---|---|---|---|---|
| Regression | 480 | 4 | {} | {} |
| Error | 200 | 25 | 8 | |
| Total | 680 | 29 | | |"""
OWN_NOTATION = """title = "Circuits"
[symbols.V]
meaning = "the voltage"
spellings = "V"
names = ["voltage"]
[symbols.R]
meaning = "the resistance"
names = ["resistance"]
[symbols.current]
meaning = "the current"
spellings = "I"
names = ["current"]
definitions = ["V / R"]
"""


def compile_twin(line, group):
    text = TWINS.sub(lambda match: match[group], line).replace("⏎", "\n")
    front, _, back = text.rpartition(" ||| ")
    return compile_test_card(back, front)


def get_alarms(card):
    return [finding.message for finding in card.findings if finding.severity != "note"]


def make_solver(name, question="", **givens):
    """Return a function from a symbol to its value in the first form."""
    values = {key: to_value(value) for key, value in givens.items()}
    solver = Solver(load_built_in_notation(name), [values], question)
    return lambda symbol: to_floats(solver.solve_symbol(symbol)[0].value)


def assert_values(solve, expected):
    for symbol, value in expected.items():
        assert solve(symbol) == pytest.approx(value), symbol


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.mark.parametrize("line", CARD_LINES, ids=lambda line: line[:50])
def test_only_the_wrong_twin_is_flagged(line):
    assert get_alarms(compile_twin(line, 1)) == []
    if TWINS.search(line):
        wrong = compile_twin(line, 2)
        assert get_alarms(wrong)
        assert not wrong.answer or wrong.answer.status != "proved"


@pytest.mark.parametrize("name", load_keywords())
def test_built_in_notation_is_valid(name):
    notation = load_built_in_notation(name)
    validate_notation(notation)
    assert notation.symbols


def test_simple_regression_agrees_with_statsmodels(rng):
    x, y = rng.normal(size=(2, 12))
    fit = sm.OLS(y, sm.add_constant(x)).fit()
    influence, prediction = fit.get_influence(), fit.get_prediction([1, x[3]])
    solve = make_solver("regression", "simple", x=x, y=y, level=0.95)
    expected = {
        "intercept": fit.params[0],
        "slope": fit.params[1],
        "SE_intercept": fit.bse[0],
        "SE_slope": fit.bse[1],
        "t": fit.tvalues[1],
        "slope_interval": fit.conf_int()[1],
        "RSS": fit.ssr,
        "RegSS": fit.ess,
        "MSE": fit.mse_resid,
        "Rsq": fit.rsquared,
        "adjusted_Rsq": fit.rsquared_adj,
        "F": fit.fvalue,
        "leverages": influence.hat_matrix_diag,
    }
    assert_values(solve, expected)
    solve = make_solver("regression", "simple x = 1", x=x, y=y, point=x[3], y_0=y[3], level=0.95)
    expected = {
        "standardized": influence.resid_studentized_internal[3],
        "cook": influence.cooks_distance[0][3],
        "deleted_residual": influence.resid_press[3],
        "mean_interval": prediction.conf_int()[0],
        "prediction_interval": prediction.conf_int(obs=True)[0],
    }
    assert_values(solve, expected)


def test_model_selection_agrees_with_statsmodels(rng):
    design, y = sm.add_constant(rng.normal(size=(40, 2))), rng.integers(2, size=40)
    fit = sm.Logit(y, design).fit(disp=False)
    solve = make_solver(
        "model-selection", "logistic", loglik=fit.llf, null_loglik=fit.llnull, p=2, n=40
    )
    assert_values(
        solve, {"AIC": fit.aic, "BIC": fit.bic, "LRT": fit.llr, "pseudo_Rsq": fit.prsquared}
    )
    solve = make_solver("glm", equation=fit.params, x=design[0, 1:])
    assert_values(solve, {"probability": fit.predict(design)[0]})


def test_partial_f_agrees_with_statsmodels(rng):
    design, y = sm.add_constant(rng.normal(size=(30, 4))), rng.normal(size=30)
    full, reduced = sm.OLS(y, design).fit(), sm.OLS(y, design[:, :3]).fit()
    sums, sizes = np.array([full.ssr, reduced.ssr]), np.array([4.0, 2])
    solve = make_solver("regression", "partial", RSS_all=sums, p_all=sizes, n=30)
    assert_values(solve, {"F": full.compare_f_test(reduced)[0]})


def test_principal_components_agree_with_scikit_learn(rng):
    data = rng.normal(size=(20, 3))
    fit = decomposition.PCA().fit(data)
    solve = make_solver(
        "pca", "covariance", A=np.cov(data.T), observation=data[0], center=fit.mean_
    )
    assert_values(
        solve, {"variances": fit.explained_variance_, "PVE": fit.explained_variance_ratio_}
    )
    assert abs(solve("loadings")) == pytest.approx(abs(fit.components_))


@pytest.mark.filterwarnings("ignore:.*numpy.require:DeprecationWarning")
def test_time_series_agree_with_statsmodels(rng):
    y = rng.normal(size=15)
    smoothing = SimpleExpSmoothing(y, initialization_method="known", initial_level=2)
    solve = make_solver("time-series", y=y, α=0.3, previous=2)
    expected = {
        "sample_acf": sm.tsa.acf(y, nlags=14)[1:],
        "smoothed": smoothing.fit(0.3, optimized=False).level[-1],
    }
    assert_values(solve, expected)
    forecast = sm.tsa.ARIMA(y, order=(1, 0, 0)).filter([5, 0.6, 2]).get_forecast(3)
    solve = make_solver("time-series", level=5, φ=0.6, noise_variance=2, latest=y[-1], horizon=3)
    expected = {
        "forecast": forecast.predicted_mean[-1],
        "forecast_error": forecast.se_mean[-1],
        "stationary_variance": 2 * ArmaProcess([1, -0.6]).acovf(1)[0],
    }
    assert_values(solve, expected)


@pytest.mark.parametrize("criterion", ["gini", "entropy"])
def test_impurity_agrees_with_scikit_learn(criterion, rng):
    model = tree.DecisionTreeClassifier(criterion=criterion, max_depth=1)
    nodes = model.fit(rng.normal(size=(50, 1)), rng.integers(3, size=50)).tree_
    counts = nodes.value[:, 0] * nodes.n_node_samples[:, None]
    weighted = nodes.impurity[1:] @ nodes.n_node_samples[1:] / 50
    solve = make_solver("trees", "bits", counts=counts)
    assert solve(criterion)[:3] == pytest.approx(nodes.impurity)
    assert_values(
        solve,
        {f"weighted_{criterion}": weighted, f"{criterion}_decrease": nodes.impurity[0] - weighted},
    )
    assert make_solver("trees", "natural", counts=counts)("entropy")[0] == pytest.approx(
        entropy(counts[0])
    )


def test_clusters_agree_with_scikit_learn(rng):
    points = rng.normal(size=(9, 2))
    fit = cluster.KMeans(3, random_state=0, tol=0).fit(points)
    solve = make_solver("clustering", X=points, groups=fit.labels_ + 1.0)
    assert_values(solve, {"centroid": fit.cluster_centers_, "total_within": fit.inertia_})
    for linkage in ("single", "complete", "average"):
        fit = cluster.AgglomerativeClustering(2, linkage=linkage, compute_distances=True).fit(
            points
        )
        solve = make_solver("clustering", X=points, groups=fit.labels_ + 1.0)
        assert_values(solve, {linkage: fit.distances_[-1]})
        solve = make_solver("clustering", f"{linkage} linkage", X=points)
        assert_values(solve, {"fusion_height": fit.distances_})


def test_classification_rates_agree_with_scikit_learn(rng):
    actual, predicted = rng.integers(2, size=(2, 50))
    cells = metrics.confusion_matrix(actual, predicted).ravel().tolist()
    solve = make_solver("classification", **dict(zip(("TN", "FP", "FN", "TP"), cells, strict=True)))
    expected = {
        "sensitivity": metrics.recall_score(actual, predicted),
        "specificity": metrics.recall_score(actual, predicted, pos_label=0),
        "precision": metrics.precision_score(actual, predicted),
        "F_score": metrics.f1_score(actual, predicted),
    }
    assert_values(solve, expected)


def test_diagnostics_agree_with_statsmodels(rng):
    design, y = sm.add_constant(rng.normal(size=(15, 2))), rng.normal(size=15)
    fit = sm.OLS(y, design).fit()
    influence, covariance = fit.get_influence(), fit.cov_params()
    solve = make_solver("regression", "simple", residuals=fit.resid[:-1])
    assert_values(solve, {"missing_residual": fit.resid[-1]})
    solve = make_solver("regression", residuals=fit.resid)
    assert_values(solve, {"durbin_watson": sm.stats.durbin_watson(fit.resid)})
    solve = make_solver("regression", leverage_all=influence.hat_matrix_diag[:-1], p=2)
    assert_values(solve, {"missing_leverage": influence.hat_matrix_diag[-1]})
    solve = make_solver(
        "regression",
        residual=fit.resid[0],
        leverage=influence.hat_matrix_diag[0],
        RSE_deleted=np.sqrt(influence.sigma2_not_obsi[0]),
    )
    assert_values(solve, {"studentized": influence.resid_studentized_external[0]})
    solve = make_solver(
        "regression",
        "difference",
        coefficient_variance_all=np.diag(covariance)[1:],
        coefficient_covariance=covariance[1, 2],
    )
    assert_values(solve, {"SE_contrast": fit.t_test([0, 1, -1]).sd.item()})
    others = (sm.OLS(v, design[:, :2]).fit().resid for v in (y, design[:, 2]))
    solve = make_solver("regression", t=fit.tvalues[2], df=fit.df_resid)
    assert_values(solve, {"partial_r": np.corrcoef(*others)[0, 1]})
    inflation = variance_inflation_factor(design, 1)
    squares = 15 * design[:, 1].var()
    solve = make_solver("regression", VIF=inflation, Sxx=squares, RSE=np.sqrt(fit.mse_resid))
    assert_values(solve, {"SE_collinear": fit.bse[1]})


def test_line_through_the_origin_agrees_with_statsmodels(rng):
    x, y = rng.normal(size=(2, 12))
    solve = make_solver("origin", "through the origin", x=x, y=y)
    assert_values(solve, {"slope": sm.OLS(y, x).fit().params[0]})
    solve = make_solver("regression", r=np.corrcoef(x, y)[0, 1], n=12)
    assert_values(solve, {"t": sm.OLS(y, sm.add_constant(x)).fit().tvalues[1]})


@pytest.mark.parametrize(
    ("name", "family"),
    [
        ("Poisson", sm.families.Poisson),
        ("gamma", sm.families.Gamma),
        ("inverse Gaussian", sm.families.InverseGaussian),
    ],
)
def test_glm_agrees_with_statsmodels(name, family, rng):
    design, y = sm.add_constant(rng.normal(size=30)), rng.integers(1, 9, size=30).astype(float)
    fit = sm.GLM(y, design, family(sm.families.links.Log())).fit()
    solve = make_solver("glm", name, y=y[0], expected_count=fit.mu[0])
    assert_values(solve, {"pearson_residual": fit.resid_pearson[0]})
    solve = make_solver("glm", slope=fit.params[1], SE=fit.bse[1], critical=norm.ppf(0.975))
    assert_values(solve, {"wald": fit.tvalues[1], "ratio_interval": np.exp(fit.conf_int()[1])})


@pytest.mark.parametrize(
    ("name", "link"),
    [("probit", sm.families.links.Probit), ("complementary log-log", sm.families.links.CLogLog)],
)
def test_link_agrees_with_statsmodels(name, link):
    assert_values(make_solver("glm", name, η=0.4), {"probability": link().inverse(0.4)})


def test_portmanteau_statistics_agree_with_statsmodels(rng):
    y = rng.normal(size=40)
    expected = sm.stats.acorr_ljungbox(y, [3], boxpierce=True).iloc[0]
    for name, column in [("Ljung", "lb_stat"), ("Pierce", "bp_stat")]:
        solve = make_solver("time-series", name, sample_acf=sm.tsa.acf(y, nlags=3)[1:], n=40)
        assert_values(solve, {"portmanteau": expected[column]})


def test_reconstruction_and_shrinkage_agree_with_scikit_learn(rng):
    data = rng.normal(size=(20, 3))
    fit, full = decomposition.PCA(1).fit(data), decomposition.PCA().fit(data)
    scores = fit.transform(data)
    solve = make_solver("pca", center=fit.mean_, loadings=fit.components_[0], score=scores[0, 0])
    assert_values(solve, {"reconstruction": fit.inverse_transform(scores)[0]})
    solve = make_solver("pca", singular=full.singular_values_)
    assert_values(solve, {"PVE": full.explained_variance_ratio_})
    # scikit-learn's lasso halves the RSS.
    ridge = linear_model.Ridge(0.8, fit_intercept=False).fit([[1]], [3])
    lasso = linear_model.Lasso(0.4, fit_intercept=False).fit([[1]], [3])
    solve = make_solver("regularization", "orthonormal", unpenalized=3, λ=0.8)
    assert_values(solve, {"ridge_estimate": ridge.coef_[0], "lasso_estimate": lasso.coef_[0]})


@pytest.mark.parametrize("notation", [(), ("regression",)])
def test_searched_reading_only_warns(notation):
    front = "In a regression, the covariance of the two variables is 18 and the predictor has "
    front += "variance 12. Find the slope."
    assert compile_test_card("$18/12=1.5$", front, notation=notation).answer.status == "consistent"
    assert get_worst_verdict("$12/18=0.667$", front, notation=notation) == "doubtful"


@pytest.mark.parametrize("notation", [(), ("glm",)])
def test_huge_given_is_not_an_error(notation):
    front = f"A logit is $-1+0.5x$, with an exposure of {'9' * 400}. Find the probability."
    assert get_alarms(compile_test_card("$1/2=0.5$", front, notation=notation)) == []


def test_recomputed_answer_is_proved():
    assert compile_test_card("$R^2 = 0.75$", SUMS_OF_SQUARES).answer.status == "proved"


@pytest.mark.parametrize(
    ("front", "back"),
    [
        ("$RSS = 20$ and $TSS = 80$. Adding a predictor halves the RSS. Find $R^2$.", "$R^2=0.75$"),
        (SUMS_OF_SQUARES, "$R^2$ is not 0.75."),
        ("The log-likelihood is −100 with 4 parameters. Find the AIC per case.", "AIC = 208"),
    ],
)
def test_value_of_another_quantity_is_not_verified(front, back):
    assert "verified" not in {claim.verdict for claim in compile_test_card(back, front).claims}


@pytest.mark.parametrize(
    ("front", "back"),
    [
        ("A regression has $RSS = 20$ and $TSS = 80$. Find one minus $R^2$.", "$R^2=0.75$"),
        ("A regression has $RSS = 20$, $TSS = 80$ and 6 outliers. Find $R^2$.", "$R^2=0.75$"),
        (
            "A logistic coefficient is 0.06. What is the odds ratio between ages 30 and 40?",
            "$e^{0.06}=1.062$",
        ),
    ],
)
def test_question_that_is_read_in_part_proves_no_answer(front, back):
    assert compile_test_card(back, front).answer.status != "proved"


def test_message_names_the_givens():
    card = compile_test_card("$R^2 = 20/80 = 0.25$", SUMS_OF_SQUARES)
    assert get_alarms(card) == ["R² is 0.75, not 0.25 (with RSS = 20, TSS = 80)"]


def test_only_a_stated_notation_makes_an_error():
    assert get_worst_verdict("$R^2 = 0.25$", SUMS_OF_SQUARES) == "doubtful"
    assert get_worst_verdict("$R^2 = 0.25$", SUMS_OF_SQUARES, notation=("regression",)) == "wrong"
    # Which number is the reply is still a guess.
    assert get_worst_verdict("0.25", SUMS_OF_SQUARES, notation=("regression",)) == "doubtful"


def test_value_that_the_answer_asserts_is_no_given():
    front = "A regression has $TSS = 80$. Find $R^2$."
    card = compile_test_card("$RSS = 20$, so $R^2 = 0.75$.", front)
    assert [claim.verdict for claim in card.claims] == ["unchecked"]


def test_tolerated_reading_is_not_verified():
    front = "A regression has $k = 4$, $n = 25$ and SSE = 420. Find the residual standard error."
    assert get_worst_verdict("It is 4.583.", front) == "verified"
    assert get_worst_verdict("RSE = 4.472", front) == "unchecked"


def test_check_can_name_a_result_of_a_stated_notation():
    keys = {"notation": ("regression",), "checks": {"25%": "1 - Rsq"}}
    assert get_worst_verdict("$R^2=0.75$, which leaves 25%.", SUMS_OF_SQUARES, **keys) == "verified"


@pytest.mark.parametrize(
    ("cells", "alarms"),
    [
        ((120, 15), []),
        ((120, 12.5), ["MS_model / MS_error is 15, not 12.5"]),
        ((160, 20), ["SS / df is 120, not 160"]),
    ],
)
def test_anova_table_reports_its_first_wrong_cell(cells, alarms):
    assert get_alarms(compile_test_card(ANOVA.format(*cells))) == alarms


def test_deck_adds_its_own_notation(tmp_path):
    project = Project(tmp_path).write_cards(
        ("The voltage is 12 and the resistance is 4.", "$I = 48$")
    )
    project.write_file("source/deck.yaml", "name: Deck\nnotation: _circuits.toml\n")
    project.write_file("source/_circuits.toml", OWN_NOTATION)
    assert get_codes(project.check()) == ["wrong-number"]
    project.write_file("source/_circuits.toml", OWN_NOTATION.replace("V / R", "V * R"))
    assert get_codes(project.check()) == []


@pytest.mark.parametrize("key_owner", ["deck", "card"])
@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("regresion", "", "unknown notation `regresion`"),
        ("_own.toml", "title = ", "invalid notation file"),
        ("_own.toml", OWN_NOTATION + "color = 1", "unknown field `color`"),
        ("_own.toml", OWN_NOTATION.replace("V / R", "V / Q"), "unknown symbol `Q`"),
        ("_own.toml", OWN_NOTATION.replace('["voltage"]', '["(voltage"]'), "invalid notation file"),
        ("missing.toml", "", "missing.toml"),
    ],
)
def test_invalid_notation_is_one_error(tmp_path, key_owner, name, content, message):
    card = {"front": "Q", "back": "A"} | ({"notation": [name]} if key_owner == "card" else {})
    project = Project(tmp_path).write_cards(card)
    project.write_file("source/_own.toml", content)
    if key_owner == "deck":
        project.write_file("source/deck.yaml", f"name: Deck\nnotation: [{name}]\n")
    (diagnostic,) = project.check().diagnostics
    assert diagnostic.severity == "error"
    assert message in diagnostic.message


def test_card_without_keywords_loads_no_notation():
    program = (
        "import sys; from tests.project import compile_test_card; compile_test_card('$1 + 1 = 2$');"
        "sys.exit('deckproof.claims.notations.loading' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


MODELS = """| Model | Parameters | Log-likelihood |
|---|---|---|
| A | 3 | -154 |
| B | 5 | -150.5 |"""
LINE_DATA = "$x=(1, 2, 3, 4, 5)$ and $y=(3, 4, 8, 9, 11)$"


@pytest.mark.parametrize(
    ("notation", "front", "back"),
    [
        ("regression", f"Find the least-squares line for {LINE_DATA}.", "$b_1=2.1$ and $b_0=0.7$"),
        (
            "regression",
            "With $n=30$, find the partial F statistic.\n\n| Model | Predictors | RSS |\n"
            "|---|---|---|\n| Reduced | 2 | 620 |\n| Full | 5 | 480 |",
            r"$F\approx2.33$",
        ),
        (
            "regression",
            "$n=21$, $p=2$, $RSS=120$ and $TSS=500$. Find the adjusted $R^2$.",
            r"$R^2_{\text{adj}}=1-\frac{120/18}{500/20}\approx0.733$",
        ),
    ],
)
def test_stated_notation_proves_every_claim(notation, front, back):
    card = compile_test_card(back, front, notation=(notation,))
    assert card.answer.status == "proved"
    assert {claim.verdict for claim in card.claims} == {"verified"}


@pytest.mark.parametrize(
    ("notation", "front", "formula", "expected"),
    [
        ("model-selection", MODELS, "argmin(AIC)", "2"),
        ("model-selection", MODELS, "max(AIC_all)", "314"),
        ("model-selection", MODELS, "min(loglik_all)", "-154"),
        ("regression", rf"{LINE_DATA} give $\hat{{y}}=0.7+2.1x$.", "intercept", "0.7"),
        ("regression", ANOVA.format(120, 15), "p", "4"),
        (
            "clustering",
            "| Point | x | y | Cluster |\n|---|---|---|---|\n| A | 1 | 2 | 1 |\n| B | 3 | 7 | 2 |",
            "sum(column(X, 2)) + max(groups)",
            "11",
        ),
    ],
)
def test_check_can_name_givens_and_cases(notation, front, formula, expected):
    keys = {"notation": (notation,), "checks": {expected: formula}}
    card = compile_test_card(f"It is ${expected}$.", f"What is it?\n\n{front}", **keys)
    assert get_alarms(card) == []
    assert ("back", "verified") in {(claim.field, claim.verdict) for claim in card.claims}


def test_extra_and_given_can_name_a_result(tmp_path):
    card = {"front": SUMS_OF_SQUARES, "back": r"$R^2=0.75$, which leaves $\val{u}$."}
    card |= {"extra": r"$\val{RegSS}$ is explained.", "given": {"u": "1 - Rsq"}}
    assert get_codes(Project(tmp_path).write_cards(card | {"notation": "regression"}).check()) == []
