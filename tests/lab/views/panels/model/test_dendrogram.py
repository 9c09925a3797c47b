"""Hierarchical clustering on the page: the dendrogram, its animation, and tables of distances."""

import contextlib
import io

import pytest

from playground_core.lab.experiment.evaluate.scores import headline_scores
from playground_core.lab.experiment.export import script
from playground_core.lab.experiment.fit.fitting import fit_model
from tests.lab.app import App

# No map has these distances: from C to E is shorter by way of D.
CITIES = "city,A,B,C,D,E\nA,0,2,6,10,9\nB,2,0,5,9,8\nC,6,5,0,4,12\nD,10,9,4,0,3\nE,9,8,12,3,0"


def typed(table):
    app = App("/data?task=cluster&data=draw").paste(0, 0, table).open("/cluster")
    return app.set("model", "hierarchical")


@pytest.mark.parametrize(
    "table",
    [
        "x\n0\n1\n3\n7",
        "point,x,y\nA,0,5\nB,1,5\nC,3,5\nD,7,5",
        "A,B,C,D\n0,,,\n1,0,,\n3,2,0,\n7,6,4,0",
        "from\tA\tB\tC\nB\t1\nC\t3\t2\nD\t7\t6\t4",
        "city\tA\tB\tC\tD\nA\t-\t1\t3\t7\nB\t\t-\t2\t6\nC\t\t\t-\t4\nD\t\t\t\t-",
        "\t1\t2\t3\t4\n1\t0\t1\t3\t7\n2\t1\t0\t2\t6\n3\t3\t2\t0\t4\n4\t7\t6\t4\t0",
    ],
    ids=["one feature", "named points", "triangle", "trimmed", "dashes", "numbered"],
)
def test_the_worked_heights_are_on_screen_however_the_table_is_typed(table):
    app = typed(table)
    assert " 2.887 " in app.text
    assert " 6.940 " in app.text
    assert "(2 × 6.5 + 1 × 4) / 3 = 5.667" in (
        app.set("model.linkage", "average").set("view.node", "2").text
    )


def test_a_dragged_cut_sets_the_clusters_and_travels_in_the_link():
    app = typed("x\n0\n1\n3\n7").set("model.linkage", "complete")
    cut = app.charts["dendrogram"]["layout"]["meta"]["cut"]
    for height, count in ("0", "4"), ("5", "2"), ("3", "2"), ("2.9", "3"), ("7.5", "1"):
        app.send({"set": cut["with"] | {cut["key"]: height}})
        assert app.scores["Clusters"] == App(app.link).scores["Clusters"] == count
    assert app.set(cut["key"], "auto").scores["Clusters"] == "2"


def test_branches_have_the_colours_of_their_points():
    app = App("/cluster?model=hierarchical&data.n_samples=30&model.n_clusters=4")
    tree = app.charts["dendrogram"]["data"]
    leaves = {t["marker"]["color"]: len(t["x"]) for t in tree if t["mode"] == "markers"}
    for name in "1234":
        points = app.traces()[f"Cluster {name}"]
        assert leaves[points["marker"]["color"]] == len(points["x"])


def test_a_cut_that_leaves_a_crowd_of_clusters_keeps_the_page_light():
    app = App("/cluster?model=hierarchical&model.cut=height&model.distance_threshold=0")
    assert app.scores["Clusters"] == "300"
    assert len(app.charts["main"]["data"]) < 25
    assert not app.charts["main"]["layout"]["images"]


def test_the_animation_makes_one_merge_a_frame():
    app = typed(CITIES).set("model.linkage", "single").set("model.n_clusters", "1")
    assert [frame["caption"].partition(". ")[0] for frame in app.set("panel", "play").frames][
        1:
    ] == [
        "{A} and {B} merge, at a height of 2",
        "{D} and {E} merge, at a height of 3",
        "{C} and {D, E} merge, at a height of 4",
        "{A, B} and {C, D, E} merge, at a height of 5",
    ]


def test_distances_are_clustered_as_typed_and_not_as_mapped(tmp_path, monkeypatch):
    app = typed(CITIES).set("model.linkage", "complete").set("model.n_clusters", "2")
    assert app.fit.model.distances_.tolist() == [2, 3, 6, 12]
    assert "is out by up to" in app.text
    assert "This is C, in Cluster 1" in app.point("probe", *app.dataset.values[2]).text
    assert "a = (6 + 5) / 2 = 5.5" in app.text
    assert all(app.scores for _ in app.panels())
    assert "D,10,9,4,0,3,Cluster 2" in app.download("Predictions as CSV")
    monkeypatch.chdir(tmp_path)
    (tmp_path / script.DATA_FILE).write_text(app.download("Data as CSV"), "utf-8")
    for library in script.OURS, script.SKLEARN:
        with contextlib.redirect_stdout(io.StringIO()) as output:
            exec(script.write_script(app.state.recipe, app.fit, library), {})
        silhouette = headline_scores(app.state.recipe, app.fit)["silhouette"]
        assert float(output.getvalue().split()[-1]) == pytest.approx(silhouette)


def test_a_typing_mistake_in_the_distances_is_named():
    assert "From A to B is 2, but the way back is 20" in typed(CITIES.replace("B,2", "B,20")).text
    blank = CITIES.replace("B,2", "B,").replace("A,0,2", "A,0,")
    assert "between A and B is missing" in typed(blank).text


def test_other_models_need_points_and_old_links_still_have_them():
    app = typed(CITIES).set("model", "kmeans")
    assert "k-means needs points" in app.text
    assert App(app.link.replace("v=3", "v=1").replace("&data.distances=true", "")).scores
    assert app.set("data.distances", "false").scores


def test_an_uploaded_table_of_distances_opens_on_its_dendrogram():
    app = App("/data").upload("cities.csv", CITIES).open("/cluster")
    assert "dendrogram" in app.charts


def test_moving_the_cut_keeps_the_tree_and_another_linkage_grows_it_again():
    app = typed("x\n2\n2\n2\n9\n30")
    recipe = app.state.recipe
    dataset = app.tables.dataset(recipe)

    def fitted(**changes):
        return fit_model(recipe.changed({f"model.{k}": v for k, v in changes.items()}), dataset)

    first, too_many = fitted(n_clusters=2), fitted(n_clusters=4)
    by_height = fitted(cut="height", distance_threshold=1)
    assert first.model.dendrogram_ is too_many.model.dendrogram_ is by_height.model.dendrogram_
    assert [fit.model.n_clusters_ for fit in (first, too_many, by_height)] == [2, 4, 3]
    assert [len(fit.notes) for fit in (first, too_many, by_height)] == [0, 1, 0]
    assert fitted(linkage="single").model.distances_.tolist() == pytest.approx([0, 0, 7, 21])


def uploaded(table):
    return App("/cluster?model=hierarchical").upload("distances.txt", table)


@pytest.mark.parametrize("read", [typed, uploaded])
@pytest.mark.parametrize(
    "table",
    [
        "   A  B  C\nB  1      \nC  3  2   \nD  7  6  4\n",
        "  1 2 3\n2 1    \n3 3 2  \n4 7 6 4\n",
        ",A,B,C,D\nA,0\nB,1,0\nC,3,2,0\nD,7,6,4,0",
        "A\nB 1\nC 3 2\nD 7 6 4",
        "0\n1,0\n3,2,0\n7,6,4,0",
        "1\n3\t2\n7\t6\t4",
        "0,1,3,7\n1,0,2,6\n3,2,0,4\n7,6,4,0",
        "> dist(x)\n    Le Mans Rome New York\nRome  1\nNew York  3 2\nOslo 7 6 4",
        "A B C D\n0 1 3 7\n0 2 6\n0 4\n0",
    ],
)
def test_a_triangle_is_read_as_distances(read, table):
    assert read(table).set("model.linkage", "single").fit.model.distances_.tolist() == [1, 2, 4]


@pytest.mark.parametrize("read", [typed, uploaded])
@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (
            "A,B,C,D\n0,1,3,7\n1,0,2,6\n3,20,0,4\n7,6,4,0",
            "From B to C is 2, but the way back is 20",
        ),
        ("A,B,C,D\n0,1,3,7\n1,9,2,6\n3,2,0,4\n7,6,4,0", "From B to itself is 9"),
        ("A,B,C\n0,1,3\n-1,0,2\n3,2,0", "From B to A is −1"),
        (",A,B,C\nA,1,0.8,-0.2\nB,0.8,1,0.1\nC,-0.2,0.1,1", "similarities or correlations"),
        ("A,B,C\n1,,\n0.8,1,\n0.2,0.1,1", "similarities or correlations"),
        ("A,B,C\n9,4,1\n4,7,2\n1,2,8", "similarities or correlations"),
    ],
)
def test_a_matrix_that_is_not_sound_is_never_clustered_as_points(read, table, cause):
    app = read(table)
    assert cause in app.alerts
    assert not app.scores
    assert app.set("data.distances", "false").set("model.n_clusters", "2").scores


@pytest.mark.parametrize("table", ["a,b,c\n1,5,2\n4,1,7\n3,9,6", "a,b,c\n1,0,0\n0,1,0\n0,0,1"])
def test_a_square_table_of_points_stays_points(table):
    assert typed(table).dataset.distances is None


def test_the_table_of_merges_says_when_a_tie_was_broken():
    tied = typed("x\n0\n1\n2\n9").set("model.linkage", "complete")
    assert "A tie was broken at merge 1:" in tied.text
    assert "A tie" not in typed("x\n0\n1\n3\n7").text


def test_a_cut_at_a_merge_makes_it_in_the_scripts_too():
    app = typed("x\n0.1\n0.3\n1").set("model.linkage", "single").set("model.cut", "height")
    assert app.set("model.distance_threshold", "0.2").scores["Clusters"] == "2"
    assert "threshold=0.2000000" in script.write_script(app.state.recipe, app.fit, script.SKLEARN)


def test_a_large_distance_matrix_opens_on_its_dendrogram_from_any_task():
    rows = "\n".join(",".join(str(abs(i * i - j * j)) for j in range(40)) for i in range(40))
    assert "dendrogram" in App("/classify").upload("distances.csv", rows).charts
