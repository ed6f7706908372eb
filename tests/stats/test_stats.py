import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats as scipy_stats
from scipy.linalg import fractional_matrix_power, sqrtm
from statsmodels.stats import inter_rater, multitest

from crossnorm.stats import (
    ClusteredFit,
    adjust_p,
    clustered_mean,
    clustered_regression,
    fleiss_kappa,
    proportion,
)

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)


def test_proportion_is_wilsons_interval():
    expected = scipy_stats.binomtest(80, 100).proportion_ci(method="wilson")
    assert proportion(80, 100)[:3] == pytest.approx((0.8, expected.low, expected.high))
    assert np.isnan(proportion(0, 0).mean)


@pytest.mark.parametrize("right", [0, 10, 25])
def test_copies_of_a_row_add_no_certainty(right):
    questions = np.arange(25).repeat(5)
    expected = scipy_stats.binomtest(right, 25).proportion_ci(method="wilson")
    assert clustered_mean(questions < right, questions)[1:3] == pytest.approx(tuple(expected))


def test_a_weight_counts_like_copies_within_the_cluster():
    values, weights = np.random.default_rng(0).integers([[0], [1]], [[2], [6]], (2, 30))
    copied = clustered_mean(values.repeat(weights), np.arange(30).repeat(weights))
    assert clustered_mean(values, range(30), weights)[:3] == pytest.approx(copied[:3], abs=0.01)


@quick
@given(st.lists(st.tuples(st.sampled_from([0, 0.25, 1]), st.integers(0, 6)), min_size=1))
def test_an_interval_holds_its_mean_and_has_width(rows):
    mean, low, high, n, _ = clustered_mean(*zip(*rows, strict=True))
    assert 0 <= low <= mean <= high <= 1
    assert low < high
    assert n == len(rows)


@pytest.mark.parametrize("truth", [0.05, 0.5, 0.9])
def test_clustered_interval_covers_the_truth(truth):
    rng, questions = np.random.default_rng(0), np.arange(25).repeat(5)
    covered = []
    for _ in range(400):
        ease = rng.beta(truth, 1 - truth, 25)
        estimate = clustered_mean(rng.random(125) < ease[questions], questions)
        covered.append(estimate.low <= truth <= estimate.high)
    assert 0.93 <= np.mean(covered) <= 0.99


def textbook_joint_test(y, x, clusters, weights):
    """CR2 and the Hotelling approximation from their definitions, with n × n matrices."""
    bread = np.linalg.inv(x.T @ x)
    residual_maker = np.eye(len(y)) - x @ bread @ x.T
    weights = fractional_matrix_power(weights @ bread @ weights.T, -0.5) @ weights
    loadings, shared, own = [], 0, 0
    for cluster in np.unique(clusters):
        rows = clusters == cluster
        if rows.sum() > 1:
            products = np.outer(residual_maker[rows] @ y, residual_maker[rows] @ y)
            shared += products[~np.eye(rows.sum(), dtype=bool)].mean()
            own += products.diagonal().mean()
        values, vectors = np.linalg.eigh(residual_maker[np.ix_(rows, rows)])
        root = vectors / np.sqrt(values) @ vectors.T
        loadings.append(residual_maker[:, rows] @ root @ x[rows] @ bread @ weights.T)
    errors = np.where(np.eye(len(y)), 1, np.equal.outer(clusters, clusters) * shared / own)
    whiten = fractional_matrix_power(sum(p.T @ errors @ p for p in loadings), -0.5)
    rescale = sqrtm(weights @ bread @ x.T @ errors @ x @ bread @ weights.T) @ whiten
    covariance = rescale @ sum(np.outer(y @ p, y @ p) for p in loadings) @ rescale.T
    pairs = [whiten @ p.T @ errors @ q @ whiten.T for p in loadings for q in loadings]
    count = len(weights)
    freedom = count * (count + 1) / sum(np.trace(p @ p) + np.trace(p) ** 2 for p in pairs)
    estimates = weights @ bread @ x.T @ y
    wald = estimates @ np.linalg.solve(covariance, estimates)
    return wald * (freedom - count + 1) / (freedom * count), freedom - count + 1


def test_errors_match_their_textbook_definition():
    rng = np.random.default_rng(1)
    clusters = np.arange(12).repeat(rng.integers(1, 15, 12))
    x = sm.add_constant(rng.normal(size=(len(clusters), 3)))
    y = rng.normal(size=len(clusters)) + rng.normal(size=12)[clusters]
    fit = ClusteredFit(y, x, clusters)
    joint, single = fit.joint_test(np.eye(4)[1:]), fit.contrast([0, 1, -1, 0])
    assert (joint.f, joint.df) == pytest.approx(textbook_joint_test(y, x, clusters, np.eye(4)[1:]))
    assert ((single.estimate / single.se) ** 2, single.df) == pytest.approx(
        textbook_joint_test(y, x, clusters, np.array([[0, 1, -1, 0]]))
    )


def test_single_row_clusters_give_statsmodels_hc2_errors():
    rng = np.random.default_rng(2)
    x, y = sm.add_constant(rng.normal(size=(30, 2))), rng.normal(size=30)
    table = ClusteredFit(y, x, np.arange(30)).coefficients()
    expected = sm.OLS(y, x).fit(cov_type="HC2")
    assert table["estimate"].to_numpy() == pytest.approx(expected.params)
    assert table["se"].to_numpy() == pytest.approx(expected.bse)


@pytest.fixture
def grid():
    index = pd.MultiIndex.from_product([range(25), list("abcde")], names=["question", "country"])
    return index.to_frame(index=False).assign(correct=np.random.default_rng(3).random(125) < 0.5)


@pytest.mark.parametrize("formula", ["correct ~ country", "correct ~ country + C(question)"])
def test_a_gap_within_clusters_is_the_paired_t_test(grid, formula):
    fit = clustered_regression(formula, grid, cluster="question")
    wide = grid.pivot(index="question", columns="country", values="correct").astype(float)
    expected = scipy_stats.ttest_rel(wide["b"], wide["a"])
    effect = fit.contrast({"country[T.b]": 1})
    assert (effect.p, effect.df) == pytest.approx((expected.pvalue, 24))
    assert (effect.low, effect.high) == pytest.approx(tuple(expected.confidence_interval()))
    a, b = fit.design_for(grid.head(2))
    assert fit.contrast(b - a) == pytest.approx(effect)
    assert fit.joint_test("country").df == pytest.approx(21)


def test_what_the_design_cannot_tell_is_nan(grid):
    grid = grid.assign(twin=grid["country"] == "b", first=grid["question"] == 0)
    fit = clustered_regression("correct ~ country + twin + first", grid, cluster="question")
    table = fit.coefficients().set_index("term")
    assert np.isnan(table.loc["twin[T.True]", "estimate"])
    assert np.isnan(table.loc["first[T.True]", "p"])
    assert 0 < table.loc["country[T.c]", "p"] <= 1


def test_outcomes_without_noise(grid):
    same = clustered_regression("correct ~ country", grid.assign(correct=1), cluster="question")
    assert same.contrast({"country[T.b]": 1}).p == same.joint_test("country").p == 1
    only_b = grid.assign(correct=grid["country"] == "b")
    apart = clustered_regression("correct ~ country", only_b, cluster="question")
    assert apart.joint_test("country").p < 1e-6


@pytest.mark.parametrize("sizes", [[5] * 25, [150] + [2] * 30], ids=["few", "unequal"])
def test_false_findings_stay_near_five_percent(sizes):
    rng, clusters = np.random.default_rng(4), np.arange(len(sizes)).repeat(sizes)

    def draw():
        return rng.normal(size=len(sizes))[clusters] + rng.normal(size=len(clusters))

    fits = [
        ClusteredFit(draw(), np.c_[np.ones(len(clusters)), draw(), draw()], clusters)
        for _ in range(1000)
    ]
    assert np.mean([fit.contrast([0, 1, 0]).p < 0.05 for fit in fits]) <= 0.07
    assert np.mean([fit.joint_test(np.eye(3)[1:]).p < 0.05 for fit in fits]) <= 0.07


def test_the_detectable_effect_is_found_four_times_in_five():
    rng, ones, clusters = np.random.default_rng(5), np.ones((25, 1)), np.arange(25)
    samples = rng.normal(size=(400, 25))
    size = np.mean([ClusteredFit(y, ones, clusters).contrast([1]).detectable(4) for y in samples])
    found = scipy_stats.ttest_1samp(samples + size, 0, axis=1).pvalue < 0.05 / 4
    assert found.mean() == pytest.approx(0.8, abs=0.05)


@settings(quick, max_examples=10)
@given(st.lists(st.floats(0, 1), min_size=1))
def test_correction_is_holms_and_skips_nan(p_values):
    adjusted = adjust_p([np.nan, *p_values])
    assert np.isnan(adjusted[0])
    assert adjusted[1:] == pytest.approx(multitest.multipletests(p_values, method="holm")[1])


def test_kappa_matches_statsmodels_and_skips_lone_ratings():
    ratings = np.random.default_rng(6).choice(list("xyz"), size=(40, 3))
    expected = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(ratings)[0])
    assert fleiss_kappa(pd.DataFrame([*ratings, ["x", "", None]])) == pytest.approx(expected)


@pytest.mark.parametrize("ratings", [[], [["x", "x"]], [["x"], ["y"]], [["", ""]]])
def test_kappa_is_nan_without_evidence(ratings):
    assert np.isnan(fleiss_kappa(pd.DataFrame(ratings)))
