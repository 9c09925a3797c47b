"""The report: what it says, for every model, and what it keeps to itself."""

import html
import re

import numpy as np
import pytest

from playground_core import Experiment
from playground_core.lab.catalogue import ENTRIES
from playground_core.lab.catalogue.metrics import METRICS
from playground_core.lab.figures import text
from playground_core.lab.views.blocks import Formula
from playground_core.lab.views.document import document
from playground_core.lab.views.search.index import index
from playground_core.lab.views.search.matching import best_matches
from tests.lab.app import App, charts_of, with_table, without_scripts, words_of

AWKWARD = ["<script>", "</script>", "R&D", "$5 to $9", "a\\", 'it\'s "so"', "two\nlines"]


def report_of(link):
    return App(f"{link}&panel=share").download("Report")


def as_csv(columns):
    def line(cells):
        return ",".join('"{}"'.format(str(cell).replace('"', '""')) for cell in cells)

    return "\n".join(map(line, [columns, *zip(*columns.values(), strict=True)]))


def customers(**more):
    rng = np.random.default_rng(0)
    age, spend, visits = rng.normal(size=(3, 120)).round(3)
    left = np.where(age + 0.5 * rng.normal(size=120) > 0, "yes", "no")
    names = [f"Secret{at}x" for at in range(120)]
    return {"name": names, "age": age, "spend": spend, "visits": visits, **more, "left": left}


def test_it_names_the_columns_in_which_a_code_was_taken_for_missing():
    sensor = np.where(np.arange(120) % 9, np.linspace(1, 2, 120).round(3), -200)
    app = App().upload("t.csv", as_csv(customers(sensor=sensor))).open("/classify")
    words = words_of(app.set("panel", "share").download("Report"))
    assert "In sensor, one number was taken as a code for a missing value." in words


def written(tmp_path, experiment):
    experiment.report(tmp_path / "report.html")
    return (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: f"{entry.task}-{entry.id}")
def test_it_has_the_pages_scores_and_every_part(entry):
    app = App(f"/{entry.task}?model={entry.id}&data.n_samples=50&panel=share")
    if entry.inputs.kind == "counts":
        app.set("data", "spam")
    page = app.download("Report")
    words = words_of(page)
    for label, value in app.scores.items():
        assert f"{label} {value}" in words
    drivers = "What each cluster is like" if entry.task == "cluster" else "What drives"
    for part in entry.label, "rows are used", "Split:", drivers, "Caveats", f"model={entry.id}":
        assert part in words
    assert len(charts_of(page)) >= (1 if entry.task == "cluster" else 2)
    assert not re.search(r"\b(nan|None of|click|hover)\b|pg-refusal", words)
    assert not re.search(r'(src|href)="', without_scripts(page))


@pytest.mark.parametrize(
    ("link", "verdict"),
    [
        ("/classify?model=knn", "the model is better than the baseline"),
        ("/regress?score=root_mean_squared_error", "the model is better than the baseline"),
        ("/classify?data=circles&model=logistic", "don't show that the model is better"),
        ("/classify?model=logistic&data.imbalance=4&threshold=0.01&score=accuracy", "is worse"),
        ("/classify?split.test_size=0", "No rows were held out"),
    ],
)
def test_its_verdict_follows_the_interval(link, verdict):
    assert verdict in words_of(report_of(link))


def test_every_score_is_explained():
    assert len({metric.meaning for metric in METRICS.values()}) == len(METRICS)


def test_it_says_what_was_left_out_and_why_and_warns_of_a_leak(tmp_path):
    table = customers()
    table["refund"] = np.where(table["left"] == "yes", "paid", "none due")
    table["left"][:3] = ""
    file = as_csv(table).encode()
    words = words_of(written(tmp_path, Experiment.for_file(file, target="left")))
    for part in "117 of the 120 rows", "3 rows were left out for missing", "name (an id)":
        assert part in words
    assert "refund (leaks the target" in words
    assert "clearly relies on age" in words
    chosen = {"data": "upload", "data.target": "left", "data.x": "age", "data.y": "refund"}
    words = words_of(written(tmp_path, Experiment("classify", chosen, file=file)))
    assert words.index("The target leaks through refund") < words.index("Test accuracy")
    assert "spend and visits (not chosen" in words


@pytest.mark.parametrize("page", ["classify", "cluster"])
def test_it_holds_no_cell_that_its_plots_do_not_show(tmp_path, page):
    table = customers(note=["Total: 424242", *["a", "b"] * 59, "a"])
    table["age"] = ["", *table["age"][1:]]
    table["spend"][0] = 2.71828
    settings = {"data": "upload", "data.x": "age", "data.y": "spend", "view.zoom": "0,1,0,1"}
    settings |= {"data.target": "left", "model": "tree"} if page == "classify" else {}
    found = without_scripts(
        written(tmp_path, Experiment(page, settings, file=as_csv(table).encode()))
    )
    assert not re.search(r"Secret|424242|customdata|hovertemplate", found)
    assert "only as its plots show them" in found
    main = charts_of("<body>" + found)[0]
    assert main["layout"]["xaxis"]["range"][0] < -2
    dots = [trace for trace in main["data"] if trace.get("mode") == "markers"]
    assert all(
        (x is None) == (y is None) for t in dots for x, y in zip(t["x"], t["y"], strict=True)
    )


def test_a_cluster_of_one_row_has_no_profile(tmp_path):
    table = customers()
    table["visits"][5] = 77.7
    settings = {"data": "upload", "data.target": "", "model": "hierarchical"}
    settings |= {"model.linkage": "single", "model.n_clusters": 2}
    words = words_of(
        written(tmp_path, Experiment("cluster", settings, file=as_csv(table).encode()))
    )
    assert "77.7" not in words
    assert "too small: 1 cluster" in words


def test_a_distance_table_lists_each_clusters_rows():
    table = " A B C D\nA 0 2 6 9\nB 2 0 5 9\nC 6 5 0 4\nD 9 9 4 0"
    app = with_table("cluster", table.replace(" ", "\t"))
    assert "Cluster 1 A and B" in words_of(app.set("panel", "share").download("Report"))


def test_hidden_answers_stay_hidden():
    link = "/classify?model=logistic&data.n_samples=97"
    page = report_of(f"{link}&hide=scores,boundary")
    assert App(link).scores["Test accuracy"] not in html.unescape(without_scripts(page))
    assert "than the baseline" not in words_of(page)
    (main,) = charts_of(page)
    assert not main["layout"]["images"]
    assert {trace["name"] for trace in main["data"]} <= {"A", "B", "", "test row"}


def test_the_link_opens_the_same_experiment_at_the_apps_address():
    app = App("/regress?model=ridge&model.alpha=3&panel=share")
    app.send(app.button("Download")["event"] | {"site": "https://example.org/lab/"})
    address = html.unescape(re.search(r'href="([^"]*)"', app.download("Report"))[1])
    assert address.startswith("https://example.org/lab/regress?")
    assert App(address).scores == app.scores


@pytest.mark.parametrize("name", AWKWARD)
def test_users_text_stays_text(tmp_path, name):
    table = customers()
    table |= {f"x {name}": table.pop("age"), "left": np.where(table["left"] == "yes", name, "no")}
    settings = {"data": "upload", "data.target": "left", "question": f"Why {name}?"}
    page = written(tmp_path, Experiment("classify", settings, file=as_csv(table).encode()))
    flat = " ".join(name.split())
    assert f"Why {flat}?" in words_of(page)
    assert f"x {flat}" in words_of(page)
    assert page.count("<script>") == page.count("</script>") == 2
    assert len(charts_of(page)) == 3


@pytest.mark.parametrize(
    "latex", [r"\text{<script>alert(1)</script>}", r"\text{&lt;img src=x&gt;}", r"\frac{<b>", "a^^"]
)
def test_a_users_formula_brings_no_html(latex):
    page = "".join(document("</title>", [text.paragraph(text.with_maths(f"${latex}$"))]))
    assert not re.search("<(script|img|b)\\b", page)
    assert page.count("</title>") == 1


def test_formulas_need_no_script():
    page = "".join(document("", [Formula(r"\frac{a}{b}"), text.with_maths("$x^2$")]))
    assert "<mfrac>" in page
    assert "<msup>" in page
    assert "<script" not in page


def test_a_comparison_is_refused(tmp_path):
    with pytest.raises(ValueError, match="several models"):
        Experiment("compare").report(tmp_path / "report.html")


@pytest.mark.parametrize(
    ("query", "file"),
    [("report", "report.html"), ("jupyter", "experiment.ipynb"), ("answer key", "worksheet.html")],
)
def test_search_leads_to_each_file(query, file):
    app = App("/classify?model=logistic")
    app.do(best_matches(query, index(), 1)[0].event(app.state))
    assert file in [(field.get("event") or {}).get("name") for field in app.fields]
