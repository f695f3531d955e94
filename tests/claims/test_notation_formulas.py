"""Each formula of a notation holds in an example whose values another library computes.

The solver takes the shortest derivation, so a test of a result exercises only one of its formulas.
"""

from collections import defaultdict

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.cluster import hierarchy
from scipy.spatial import distance
from sklearn import decomposition, linear_model, metrics, tree
from statsmodels.stats.outliers_influence import variance_inflation_factor
from statsmodels.tsa.holtwinters import SimpleExpSmoothing

from deckproof.claims.notations.loading import load_built_in_notation
from deckproof.claims.notations.solver import find_inputs
from deckproof.expr.evaluate import try_evaluate
from deckproof.expr.formula import parse_formula
from deckproof.expr.scope import Binding, Scope
from deckproof.expr.values import to_floats, to_value


def fit_line(rng, predictor_count=1, sign=1):
    design = sm.add_constant(rng.normal(size=(14, predictor_count)))
    return sm.OLS(2 * sign * design[:, 1] + rng.normal(size=14), design).fit()


def make_simple_regression(rng, sign):
    fit = fit_line(rng, sign=sign)
    x, y, influence = fit.model.exog[:, 1], fit.model.endog, fit.get_influence()
    prediction = fit.get_prediction([1, x[0]])
    return {
        "x": x,
        "y": y,
        "n": 14,
        "p": 1,
        "df": 12,
        "df_total": 13,
        "total_x": x.sum(),
        "total_y": y.sum(),
        "total_yy": y @ y,
        "xbar": x.mean(),
        "ybar": y.mean(),
        "sx": x.std(ddof=1),
        "sy": y.std(ddof=1),
        "variance_x": x.var(ddof=1),
        "variance_y": y.var(ddof=1),
        "covariance": np.cov(x, y)[0, 1],
        "r": np.corrcoef(x, y)[0, 1],
        "Sxx": 14 * x.var(),
        "Sxy": 13 * np.cov(x, y)[0, 1],
        "TSS": fit.centered_tss,
        "RSS": fit.ssr,
        "RegSS": fit.ess,
        "SSR": fit.ess,
        "Rsq": fit.rsquared,
        "MSR": fit.mse_model,
        "MSE": fit.mse_resid,
        "mean_square": fit.mse_resid,
        "intercept": fit.params[0],
        "slope": fit.params[1],
        "SE_slope": fit.bse[1],
        "coefficient_variance": fit.cov_params()[1, 1],
        "SE_coefficient": fit.bse[1],
        "t": fit.tvalues[1],
        "F": fit.fvalue,
        "residuals": fit.resid,
        "leverage_all": influence.hat_matrix_diag,
        "PRESS": influence.ess_press,
        "standardized": influence.resid_studentized_internal[0],
        "studentized": influence.resid_studentized_external[0],
        "SE_mean": prediction.se_mean[0],
        "SE_prediction": prediction.se_obs[0],
        "adjusted_Rsq": fit.rsquared_adj,
        "unexplained": fit.ssr / fit.centered_tss,
        "SE_intercept": fit.bse[0],
        "intercept_variance": fit.cov_params()[0, 0],
        "multiplier": stats.t.isf(0.025, 12),
        "margin": np.ptp(fit.conf_int()[1]) / 2,
    }


def list_regression_examples(rng):
    yield from (make_simple_regression(rng, sign) for sign in (1, -1))
    fit = fit_line(rng, 2)
    design, covariance = fit.model.exog, fit.cov_params()
    inflation, r = variance_inflation_factor(design, 1), np.corrcoef(design[:, 1:].T)[0, 1]
    yield {"VIF": inflation, "tolerance": 1 - r**2, "r": r, "Rsq": r**2, "auxiliary_Rsq": r**2}
    yield {
        "VIF": inflation,
        "SE_slope": fit.bse[1],
        "Sxx": 14 * design[:, 1].var(),
        "MSE": fit.mse_resid,
    }
    yield {"VIF": 4, "SE": 0.3, "SE_collinear": 0.6}
    for sign in (1, -1):
        yield {
            "coefficient_variance_all": np.diag(covariance)[1:],
            "coefficient_covariance": covariance[1, 2],
            "contrast_variance": fit.t_test([0, 1, sign]).sd.item() ** 2,
        }
    contrast = fit.t_test([0, 1, -1])
    yield dict(zip(("slope", "second_slope"), fit.params[1:], strict=True)) | {
        "SE_contrast": contrast.sd.item(),
        "contrast_t": contrast.tvalue.item(),
    }
    yield {"residual_autocorrelation": 0.25, "durbin_watson": 1.5}
    yield from ({"mean_leverage": 0.1, "leverage_cutoff": cutoff} for cutoff in (0.2, 0.3))
    yield {"n": 30, "parameters_all": [3, 7], "extra_predictors": 4, "full_df": 23}
    yield {"numeric_predictors": 2, "levels_all": [3, 4], "parameters": 8}
    yield {"significance": 0.05, "df": 9, "test_critical": stats.t.isf(0.05, 9)}
    yield {"significance": 0.1, "level": 0.9, "df": 9, "test_critical": stats.t.isf(0.05, 9)}


def list_model_selection_examples(rng):
    design, y = sm.add_constant(rng.normal(size=(40, 2))), rng.integers(2, size=40)
    fit = sm.GLM(y, design, sm.families.Binomial()).fit()
    yield {
        "n": 40,
        "k": 3,
        "loglik": fit.llf,
        "minus_twice_loglik": -2 * fit.llf,
        "AIC": fit.aic,
        "BIC": fit.bic_llf,
        "deviance": fit.deviance,
    }
    counts = rng.integers(1, 9, size=40)
    fit = sm.GLM(counts, design, sm.families.Poisson()).fit()
    yield {
        "loglik": fit.llf,
        "null_loglik": fit.llnull,
        "deviance": fit.deviance,
        "saturated_loglik": stats.poisson.logpmf(counts, counts).sum(),
        "null_deviance": fit.null_deviance,
        "LRT": 2 * (fit.llf - fit.llnull),
    }
    yield {"loglik": -60, "null_loglik": -100, "saturated_loglik": -20, "pseudo_Rsq": 0.5}
    yield {"loglik": -60, "null_loglik": -100, "pseudo_Rsq": 0.4}
    fit = fit_line(rng, 2)
    influence = fit.get_influence()
    yield {"n": 14, "k": 3, "p": 2, "df": 11, "RSS": fit.ssr, "AIC": fit.aic, "BIC": fit.bic} | {
        "residual_all": fit.resid,
        "leverage_all": influence.hat_matrix_diag,
        "LOOCV": influence.ess_press / 14,
    }
    yield {"n": 50, "d": 3, "k": 4, "RSS": 240, "variance": 4, "deviation": 2, "AIC": 1.32}
    yield {"n": 50, "d": 3, "k": 4, "RSS": 240, "variance": 4, "BIC": 60 + 3 * np.log(50)}
    yield {"levels": 4, "model_sizes": [2, 5], "p_all": [2, 5], "parameters_all": [2, 5]} | {
        "test_df": 3,
        "significance": 0.05,
        "test_critical": stats.chi2.isf(0.05, 3),
    }
    yield {"test_error": 12, "squared_bias": 4, "fit_variance": 3, "irreducible": 5}
    yield {"noise_deviation": 3, "irreducible": 9, "dispersion": 2.25, "SE_factor": 1.5}


def list_glm_examples(rng):
    yield {"intercept": -2, "slope": 0.4, "step": 3, "η": -0.8}
    yield {"intercept": -2, "slope": 0.4, "η": -1.6}
    yield {"level": 0.95, "critical": 1.96}
    design, counts = sm.add_constant(rng.normal(size=30)), rng.integers(1, 9, size=30)
    model = sm.GLM(counts, design, sm.families.Poisson())
    plain, quasi = model.fit(), model.fit(scale="X2")
    yield {"SE": plain.bse[1], "dispersion": quasi.scale, "SE_dispersed": quasi.bse[1]}
    gamma = stats.gamma(4, scale=5)
    yield {"dispersion": 1 / 4, "unit_variance": 400, "variance": gamma.var(), "deviation": 10}
    for family, y, name, mean in (
        (sm.families.Poisson(), 6, "expected_count", 2.5),
        (sm.families.Gamma(), 6, "expected_count", 8),
        (sm.families.Binomial(), 0, "probability", 0.3),
    ):
        residual = family.resid_dev(np.array([y]), np.array([mean]))[0]
        yield {"y": y, name: mean, "unit_deviance": residual**2, "deviance_residual": residual}
    yield {"η": 0.25, "expected_count": sm.families.links.InversePower().inverse(0.25)}
    yield {"η": np.log(3), "exposure": 1, "expected_count": 3}
    yield {"probability": 0.2, "odds_ratio": 4, "changed_odds": 1, "changed_probability": 0.5}
    yield {"unit_ratio": np.exp(0.2), "step": 3, "odds_ratio": np.exp(0.6)}


def list_pca_examples(rng):
    data = rng.normal(size=(20, 3))
    center, scale = data.mean(axis=0), data.std(axis=0, ddof=1)
    standardized = (data - center) / scale
    fit = decomposition.PCA(1).fit(standardized)
    loadings, scores = fit.components_[0], fit.transform(standardized)
    score = {"loadings": loadings, "score": scores[0, 0]}
    yield score | {"observation": data[0], "center": center, "scale": scale}
    yield score | {"observation": center + standardized[0], "center": center}
    yield score | {"reconstruction": fit.inverse_transform(scores)[0]}
    yield (
        score
        | dict.fromkeys(("observation", "coordinate_all"), standardized[0])
        | {"first_column": loadings}
    )
    variance = fit.explained_variance_[0]
    yield {"singular_value": fit.singular_values_[0], "n": 20, "component_variance": variance}
    yield {"component_variance": variance, "component_deviation": scores.std(ddof=1)}
    yield {"A": np.corrcoef(data.T), "weights": loadings, "combination_variance": variance}
    yield {"unscaled": 3 * loadings, "normalized": loadings}
    yield {"PVE": [0.5, 0.3, 0.2], "kept": 1, "lost": 0.5}
    yield {"variances": [1.5, 1.2, 0.3], "kaiser_count": 2}
    yield {"correlation": -0.4, "variances": np.linalg.eigvalsh([[1, -0.4], [-0.4, 1]])[::-1]}
    yield {"loadings": loadings[:2], "missing_loading": loadings[2]}
    yield {
        "loading": loadings[0],
        "variances_first": fit.explained_variance_[0],
        "variable_correlation": np.corrcoef(data[:, 0], scores[:, 0])[0, 1],
    }


def list_time_series_examples(rng):
    yield {"level": 10, "φ": 0.6, "constant": 4}
    yield {"latest": 50, "drift": 3, "forecasts": np.arange(53, 123, 3)}
    yield {"forecast": 20, "multiplier": 2.5, "forecast_error": 4, "forecast_interval": [10, 30]}
    yield {"forecast": 20, "forecast_error": 5, "forecast_interval": [10.2, 29.8]}
    yield {"MSE": 9, "RMSE": 3}
    covariances = sm.tsa.ArmaProcess([1, -0.6]).acovf(25)
    yield {"φ": 0.6, "stationary_variance": covariances[0], "autocovariance": covariances[1:]}
    yield {"observed_all": [30, 54], "observed_time_all": [2, 10], "origin": 10, "drift": 3}
    y = rng.normal(size=6)
    yield {"autocovariances": sm.tsa.acovf(y), "sample_acf": sm.tsa.acf(y, nlags=5)[1:]}
    model = SimpleExpSmoothing(y, initialization_method="known", initial_level=2)
    fit = model.fit(0.3, optimized=False)
    yield {"observed_all": y, "weight": 0.3, "previous": 2} | {
        "smoothed": fit.level[-1],
        "forecast": fit.forecast(1)[0],
    }


def list_tree_examples(rng):
    for criterion in ("gini", "entropy"):
        model = tree.DecisionTreeClassifier(criterion=criterion, max_depth=1)
        nodes = model.fit(rng.normal(size=(50, 1)), rng.integers(3, size=50)).tree_
        decrease = nodes.compute_feature_importances(normalize=False)[0]
        yield {
            "parent_impurity": nodes.impurity[0],
            "size_all": nodes.n_node_samples[1:],
            f"{criterion}_all": nodes.impurity[1:],
            f"{criterion}_decrease": decrease,
            f"weighted_{criterion}": nodes.impurity[0] - decrease,
        }
    yield {"error_all": [0.1, 0.4], "size_all": [20, 10], "weighted_error": 0.2}
    yield {"points": [[3], [5], [10], [14], [18]], "groups": [1, 1, 1, 2, 2], "RSS": 34}
    yield {"RSS_all": [80, 140], "leaves": 4, "critical_α": 20}


def list_classification_examples(rng):
    actual, predicted = rng.integers(2, size=(2, 50))
    cells = metrics.confusion_matrix(actual, predicted, labels=[1, 0]).ravel()
    yield dict(zip(("TP", "FN", "FP", "TN"), cells, strict=True)) | {
        "cells": cells,
        "n": 50,
        "negative_predictive_value": metrics.precision_score(actual, predicted, pos_label=0),
        "false_negative_rate": 1 - metrics.recall_score(actual, predicted),
        "accuracy": metrics.accuracy_score(actual, predicted),
        "error_rate": metrics.zero_one_loss(actual, predicted),
    }


def list_sample_examples(rng):
    x = rng.normal(size=7)
    yield from ({"x": x, "s": x.std(ddof=d), "variance": x.var(ddof=d)} for d in (0, 1))


def list_interest_examples(rng):
    yield {"i": 0.25, "v": 0.8, "d": 0.2, "δ": np.log(1.25)}


def list_critical_value_examples(rng):
    yield {
        "level": 0.9,
        "df": 4,
        "denominator_df": 11,
        "z": stats.norm.ppf(0.9),
        "t": stats.t.ppf(0.9, 4),
        "χ": stats.chi2.ppf(0.9, 4),
        "F": stats.f.ppf(0.9, 4, 11),
    }


def list_clustering_examples(rng):
    points = rng.normal(size=(6, 2))
    for metric in ("cityblock", "euclidean"):
        yield {"X": points, "D": distance.cdist(points, points, metric)}
    yield {"X": points, "squared": distance.pdist(points, "sqeuclidean")}
    merges = hierarchy.linkage(points, "centroid")
    groups = hierarchy.fcluster(merges, 2, "maxclust")
    yield {"X": points, "groups": groups, "between_centroids": merges[-1, 2]}
    yield from ({name: 3, "linkage": 3} for name in ("single", "complete"))
    x = points[:, 0]
    for old, new in ((x[1:], x), (x, x[1:])):
        centroids = {"old_centroid": old.mean(), "updated_centroid": new.mean()}
        yield centroids | {"size": len(old), "moved": x[0]}
    yield {"between": [6, 14], "size_all": [3, 1], "average": 8}
    yield {"between": [6, 14], "average": 10}


def list_resampling_examples(rng):
    estimates = rng.normal(size=9)
    yield {"estimates": estimates, "SE": stats.tstd(estimates)}
    yield {"n": 8, "included": stats.binom.sf(0, 8, 1 / 8)}
    predictions = {"tree_prediction": 8, "tree_prediction_all": [5, 3]}
    yield predictions | {"current": 50, "shrinkage": 0.1, "boosted": 50.8}


def list_regularization_examples(rng):
    yield from ({"λ": 2, "penalized": [3, -4], "penalty": penalty} for penalty in (50, 14))
    x, y = rng.normal(size=(2, 9))
    fit = linear_model.Ridge(2, fit_intercept=False).fit(x[:, None], y)
    yield {"λ": 2, "Sxx": x @ x, "Sxy": x @ y, "ridge_slope": fit.coef_[0]}


EXAMPLES = {
    "regression": list_regression_examples,
    "model-selection": list_model_selection_examples,
    "glm": list_glm_examples,
    "pca": list_pca_examples,
    "time-series": list_time_series_examples,
    "trees": list_tree_examples,
    "classification": list_classification_examples,
    "sample": list_sample_examples,
    "interest": list_interest_examples,
    "critical-values": list_critical_value_examples,
    "clustering": list_clustering_examples,
    "resampling": list_resampling_examples,
    "regularization": list_regularization_examples,
}


def is_satisfied(form, name, example):
    values = {key: to_value(np.array(value, dtype=float)) for key, value in example.items()}
    scope = Scope(bindings={key: Binding(value) for key, value in values.items()})
    result = try_evaluate(parse_formula(form), scope)
    expected = pytest.approx(np.ravel(example[name]))
    return bool(result) and np.ravel(to_floats(result.value)) == expected


@pytest.mark.filterwarnings("ignore:.*numpy.require:DeprecationWarning")
@pytest.mark.parametrize("notation_name", EXAMPLES)
def test_each_applicable_formula_holds_in_an_example(notation_name):
    symbols, outcomes = load_built_in_notation(notation_name).symbols, defaultdict(list)
    for example in EXAMPLES[notation_name](np.random.default_rng(1)):
        for name in example.keys() & symbols.keys():
            for forms in (formula.forms for formula in symbols[name].formulas):
                # A constant is only a default.
                if set() < find_inputs(forms) <= example.keys():
                    outcomes[name, forms] += (is_satisfied(form, name, example) for form in forms)
    assert outcomes
    assert [formula for formula, results in outcomes.items() if not any(results)] == []
