"""Each speed trick gives what the plain algorithm gives. The surfaces have tests of their own."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from playground_core.cluster.dbscan import DBSCAN, dbscan
from playground_core.cluster.dendrogram import Dendrogram
from playground_core.cluster.fast import centroids, cluster_table, density
from playground_core.cluster.hierarchical import LINKAGES, AgglomerativeClustering, agglomerate
from playground_core.cluster.kmeans import KMeans, lloyd
from playground_core.cluster.neighborhoods import Neighborhoods
from playground_core.distances import METRICS, pairwise_distances
from playground_core.naive_bayes import BernoulliNB, MultinomialNB
from playground_core.neighbors import KNeighborsClassifier, KNeighborsRegressor, knn
from playground_core.neural.fast import block_epoch, narrow_epoch
from playground_core.neural.perceptron import one_epoch
from playground_core.numerics import nearest as search
from playground_core.preprocessing import CountVectorizer, TfidfVectorizer, make_pipeline
from tests.core.neighbors.support import awkward_tables

generators = st.integers(0, 10_000).map(np.random.default_rng)
metrics = st.sampled_from(METRICS)
few = settings(max_examples=10)


@given(generators, metrics, st.sampled_from([1, 2, 3, 5, 8, 12]), st.sampled_from([1, 5, 30]))
def test_the_search_finds_what_brute_force_finds(rng, metric, features, k):
    X = rng.standard_t(2, size=(2300, features))
    if rng.random() < 0.5:
        X = X.round() * rng.choice([0.1, 1e-12, 1e100])
    X[: rng.choice([0, 1200, 2300])] += 1.7e9 * (metric != "cosine")
    rows, queries = np.split(X, [2000])
    distances, indices = search.nearest(queries, rows, k, metric)
    for at in range(0, 300, 5):
        expected, places = knn.k_nearest(queries[at], rows, k, metric)
        assert_allclose(distances[at], expected, rtol=1e-9)
        assert_array_equal(indices[at], places)


@given(awkward_tables(), st.sampled_from([1e-12, 0.1, 1, 1e6]), metrics, st.booleans())
def test_dbscan_finds_the_clusters_of_the_full_distance_matrix(X, eps, metric, is_tabled):
    model = DBSCAN(eps, min_samples=3, metric=metric)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(density, "MAX_TABLED_ROWS", 100 * is_tabled)
        near = density.SortedNeighborhoods(X, model.radius, metric)
        model.fit(X)
    assert (near.bits is not None) == is_tabled
    plain = Neighborhoods(X, model.radius, metric)
    assert_array_equal(near.have_at_least(3), plain.have_at_least(3))
    rows, among = np.arange(0, len(X), 7), np.arange(len(X)) % 3 > 0
    assert_array_equal(np.sort(near.around(rows, among)), plain.around(rows, among))
    assert_array_equal(model.labels_, list(dbscan(plain, 3))[-1].labels)


@given(awkward_tables(6), generators, metrics, st.sampled_from(["uniform", "distance"]))
def test_neighbours_vote_and_average_as_in_the_textbook(X, rng, metric, weights):
    rows, y, k = X[:-2], np.arange(len(X) - 2) % 3, rng.integers(1, len(X) - 1)
    params = {"n_neighbors": k, "weights": weights, "metric": metric}
    probabilities = KNeighborsClassifier(**params).fit(rows, y).predict_proba(X)
    means = KNeighborsRegressor(**params).fit(rows, y).predict(X)
    for at, query in enumerate(X):
        distances, indices = knn.k_nearest(query, rows, k, metric)
        w = knn.neighbor_weights(distances, weights)
        assert_allclose(probabilities[at], knn.vote(y[indices], w, 3), atol=1e-9)
        assert means[at] == pytest.approx(knn.average(y[indices], w), abs=1e-9)


@given(
    generators, st.sampled_from([1, 2, 6]), st.sampled_from([0, 9]), st.sampled_from([1e-9, 0.05])
)
def test_k_means_follows_lloyds_algorithm_from_each_start(rng, features, decimals, tol):
    X = (3 * rng.normal(size=(60, features))).round(decimals)
    # Starts that repeat a row leave a cluster empty.
    starts = X[rng.integers(10, size=(3, 4))]
    paths = [list(lloyd(X, start, tol)) for start in starts]
    batch = list(centroids.lloyd_in_batch(centroids.CentredRows(X), starts, tol))
    assert len(batch) == max(map(len, paths))
    for step, (centres, _) in enumerate(batch):
        assert_allclose(centres, [path[step] for path in paths if step < len(path)], atol=1e-12)
    model = KMeans(4, init=starts[0], tol=tol).fit(X)
    assert_allclose(model.cluster_centers_, paths[0][-1], atol=1e-12)


@given(awkward_tables(4), generators)
def test_starts_side_by_side_assign_and_average_as_each_does_alone(X, rng):
    points, centres = centroids.CentredRows(X), X[rng.integers(len(X), size=(3, 4))]
    members = points.members(centres)
    means, sizes = points.means(members)
    for start in range(3):
        labels, _ = centroids.assign(X, centres[start])
        assert_array_equal(members[:, start], np.arange(4)[:, None] == labels)
        for label in set(labels):
            own = X[labels == label]
            assert sizes[start, label] == len(own)
            error = np.abs(means[start, label] - own.mean(axis=0))
            assert (error <= 1e-12 * np.abs(X).max(axis=0)).all()


@given(
    generators,
    st.sampled_from([CountVectorizer, TfidfVectorizer]),
    st.sampled_from(
        [MultinomialNB(), BernoulliNB(), BernoulliNB(binarize=-1), BernoulliNB(binarize=0.6)]
    ),
    st.sampled_from([0, 1]),
    st.sampled_from([None, 4]),
)
def test_word_counts_without_their_zeros_give_what_the_full_table_gives(
    rng, kind, model, alpha, most
):
    messages = [
        " ".join(f"w{at}" for at in rng.zipf(1.6, size)) for size in rng.integers(6, size=40)
    ]
    y, words = np.arange(30) % 3, kind(max_features=most)
    pipeline = make_pipeline(words, model.set_params(alpha=alpha)).fit(messages[:30], y)
    found = pipeline.predict_proba(messages)
    model.fit(words.transform(messages[:30]), y)
    assert_allclose(found, model.predict_proba(words.transform(messages)), atol=1e-12)


def test_a_pipeline_never_builds_the_full_table_of_word_counts():
    messages = [f"word{row} other{row}" for row in range(1000)]
    tracemalloc.start()
    pipeline = make_pipeline(CountVectorizer(), MultinomialNB()).fit(messages, np.arange(1000) % 2)
    assert pipeline.score(messages, np.arange(1000) % 2) == 1
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1000 * 2000


@given(generators, st.sampled_from([1, 2, 7]), st.sampled_from([0, 0.05, 3]), st.booleans())
def test_the_perceptrons_quick_passes_are_the_textbooks(rng, width, noise, has_ties):
    X = rng.normal(size=(rng.integers(1, 200), width))
    X = X.round() / 10 if has_ties else X
    y = np.where(X[:, 0] + noise * rng.normal(size=len(X)) > 0, 1.0, -1.0)
    start = np.eye(width + 1)[0] * rng.choice([0, 20])
    plain = list(one_epoch(X, y, start, 0.7, 1e-10))
    for quick in [block_epoch, *([narrow_epoch] if width <= 2 else [])]:
        weights, count, loss = quick(X, y, start, 0.7, 1e-10)
        assert_allclose(weights, plain[-1].weights if plain else start, atol=1e-12)
        assert (count, loss) == (len(plain), pytest.approx(sum(abs(m.score) for m in plain)))


@pytest.mark.parametrize("linkage", LINKAGES)
@settings(max_examples=25)
@given(generators, st.sampled_from([0, 1, 2, 9]), metrics, st.booleans())
def test_merges_made_early_give_the_textbooks_tree(linkage, rng, decimals, metric, to_the_end):
    X = rng.normal(size=(rng.integers(2, 90), rng.choice([1, 2, 6]))).round(decimals)
    metric = "euclidean" if linkage == "ward" else metric
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cluster_table, "ROUND_COST", 0 if to_the_end else 5)
        patch.setattr(cluster_table, "SMALL_BLOCK", 500)
        patch.setattr(cluster_table, "_SMALL", 10)
        tree = AgglomerativeClustering(1, metric=metric, linkage=linkage).fit(X).dendrogram_
    plain = Dendrogram.of(list(agglomerate(pairwise_distances(X, metric=metric), linkage)))
    assert_array_equal(tree.children, plain.children)
    assert_allclose(tree.heights, plain.heights, rtol=1e-10)
