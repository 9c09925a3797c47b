import itertools
import tracemalloc

import numpy as np
import pytest
from scipy.cluster import hierarchy
from sklearn import cluster, metrics

from playground_core import AgglomerativeClustering
from playground_core.distances import pairwise_distances
from playground_core.explanation.calculation import Names
from playground_core.explanation.training_steps import explain_steps
from playground_core.metrics import adjusted_rand_score, silhouette_samples
from tests.explanation_checks import assert_reaches, checked_calculation, printed

LINE = [[0], [1], [3], [7]]
HEIGHTS = {
    "single": [1, 2, 4],
    "complete": [1, 3, 7],
    "average": [1, 2.5, 5.667],
    "ward": [1, 2.887, 6.940],
}
each_linkage = pytest.mark.parametrize("linkage", HEIGHTS)


def normal_rows(rows, features=3):
    return np.random.default_rng(rows).normal(size=(rows, features))


@each_linkage
@pytest.mark.parametrize("offset", [0, 1_700_000_000])
def test_the_worked_heights(linkage, offset):
    model = AgglomerativeClustering(linkage=linkage).fit(np.add(LINE, offset))
    assert model.distances_ == pytest.approx(HEIGHTS[linkage], abs=5e-4)
    assert model.children_.tolist() == [[0, 1], [4, 2], [5, 3]]
    assert model.labels_.tolist() == [0, 0, 0, 1]


@each_linkage
@pytest.mark.parametrize("rows", [2, 40, 700])
def test_the_tree_is_scipys(linkage, rows):
    X = normal_rows(rows)
    model, theirs = AgglomerativeClustering(linkage=linkage).fit(X), hierarchy.linkage(X, linkage)
    np.testing.assert_allclose(model.distances_, theirs[:, 2], rtol=1e-10)
    np.testing.assert_array_equal(np.sort(model.children_), theirs[:, :2])


@pytest.mark.parametrize("metric", ["manhattan", "cosine", "precomputed"])
@pytest.mark.parametrize("cut", [{"n_clusters": 4}, {"n_clusters": None, "distance_threshold": 1}])
def test_the_clusters_are_scikit_learns(metric, cut):
    X = pairwise_distances(normal_rows(50)) if metric == "precomputed" else normal_rows(50)
    before, params = X.copy(), {"metric": metric, "linkage": "average", **cut}
    ours, theirs = AgglomerativeClustering(**params), cluster.AgglomerativeClustering(**params)
    assert adjusted_rand_score(ours.fit_predict(X), theirs.fit_predict(X)) == 1
    assert ours.n_clusters_ == theirs.n_clusters_
    assert ours.predict(X).tolist() == ours.labels_.tolist()
    assert (before == X).all()
    np.testing.assert_allclose(
        silhouette_samples(X, ours.labels_, metric=metric),
        metrics.silhouette_samples(X, ours.labels_, metric=metric),
    )


@pytest.mark.parametrize("linkage", ["single", "complete", "average"])
def test_of_pairs_that_tie_on_paper_the_earliest_merges(linkage):
    whole = np.random.default_rng(0).integers(0, 6, (16, 2))
    exact = pairwise_distances(whole, metric="manhattan")
    measure = {"single": np.min, "complete": np.max, "average": np.mean}[linkage]
    tree = AgglomerativeClustering(linkage=linkage, metric="manhattan").fit(whole / 10).dendrogram_
    clusters = [[row] for row in range(len(whole))]
    for children in tree.children:
        a, b = min(itertools.combinations(clusters, 2), key=lambda p: measure(exact[np.ix_(*p)]))
        assert [tree.rows_of(node).tolist() for node in children] == [a, b]
        clusters = sorted([sorted(a + b), *(one for one in clusters if one not in (a, b))])


def test_a_merge_at_the_very_height_of_the_cut_is_not_made():
    for height, count in (0, 3), (0.2, 3), (0.21, 2), (9, 1):
        model = AgglomerativeClustering(None, linkage="single", distance_threshold=height)
        assert model.fit([[0.1], [0.3], [1]]).n_clusters_ == count


def test_one_more_cluster_relabels_only_the_smaller_half_of_one():
    tree = AgglomerativeClustering().fit(normal_rows(60)).dendrogram_
    for k in range(1, 60):
        before, after = tree.labels(k), tree.labels(k + 1)
        assert (after != before).tolist() == (after == k).tolist()
        assert 2 * np.sum(after == k) <= np.sum(before == before[after == k][0])


def test_fewer_distinct_points_than_clusters_is_reported():
    with pytest.warns(UserWarning, match="only 2 distinct points"):
        model = AgglomerativeClustering(3).fit([[2], [2], [2], [9], [9]])
    assert np.isfinite(model.distances_).all()


@pytest.mark.parametrize(
    ("params", "X", "cause"),
    [
        ({"n_clusters": 5}, LINE, "only n_samples=4"),
        ({"distance_threshold": 1}, LINE, "one of n_clusters and distance_threshold"),
        ({"metric": "manhattan"}, LINE, "Euclidean"),
        ({"metric": "precomputed"}, LINE, "square"),
        ({"metric": "precomputed"}, [[0, 1], [2, 0]], "symmetric"),
        ({"metric": "precomputed"}, [[1, 1], [1, 0]], "diagonal"),
    ],
)
def test_what_makes_no_tree_is_refused(params, X, cause):
    with pytest.raises(ValueError, match=cause):
        AgglomerativeClustering(**params).fit(X)


def test_a_fit_holds_one_table_and_keeps_none():
    X, table = normal_rows(1200), 8 * 1200**2
    tracemalloc.start()
    model = AgglomerativeClustering().fit(X)
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert model.n_leaves_ == 1200
    assert peak < 1.25 * table
    assert kept < table / 20


@each_linkage
@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
@pytest.mark.parametrize("rows", [7, 18])
def test_each_merges_calculation_reaches_its_height(linkage, metric, rows):
    X = pairwise_distances(normal_rows(rows)) if metric == "precomputed" else normal_rows(rows)
    model = AgglomerativeClustering(linkage=linkage, metric=metric).fit(X)
    merges = list(explain_steps(model, X, None, Names("abc")))
    assert len(merges) == rows - 1
    for explanation, following in itertools.pairwise([*merges, None]):
        assert_reaches(checked_calculation(explanation), model)
        if rows == 7 and following:
            cells = [cell for cells in following.steps[0].table.values() for cell in cells]
            for line in explanation.steps[-1].lines:
                assert pytest.approx(line.value) in cells


def test_the_calculations_are_those_of_homework():
    model = AgglomerativeClustering(linkage="average").fit(LINE)
    second = printed(explain_steps(model, LINE, None, Names("x", labels="ABCD"))[1])
    assert "d({A, B}, {C}) = (3 + 2) / 2 = 2.5" in second
    assert "d({A, B, C}, {D}) = (2 × 6.5 + 1 × 4) / 3 = 5.667" in second


def test_distances_that_are_clustered_as_points_get_a_note():
    D = pairwise_distances(normal_rows(6))
    for X in D, np.tril(D):
        assert 'metric="precomputed"' in AgglomerativeClustering().fit(X).notes_[0]
    assert not AgglomerativeClustering(metric="precomputed").fit(D).notes_
    assert not AgglomerativeClustering().fit(D + np.arange(6)).notes_
