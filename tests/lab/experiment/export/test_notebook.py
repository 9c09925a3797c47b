"""The notebook runs, prints the page's scores and draws its plot."""

import re

import nbformat
import pytest
from nbclient import NotebookClient

from playground_core import Experiment
from playground_core.lab.experiment.export import script
from playground_core.lab.figures import text
from tests import tables
from tests.lab.app import App


def notebook_of(app):
    notebook = nbformat.reads(app.download("Notebook"), 4)
    nbformat.validate(notebook)
    return notebook


def printed_scores(printed):
    return {name: float(value) for name, value in re.findall(r"(\w+): (\S+)", printed)}


def run(notebook):
    """Runs the cells in this process, and returns the value of the last line."""
    *code, last = "\n".join(c.source for c in notebook.cells if c.cell_type == "code").splitlines()
    exec("\n".join(code), names := {})
    return eval(last, names)


def test_jupyter_runs_it_with_no_other_file():
    app = App("/classify?data=penguins&model=logistic&panel=share")
    notebook = notebook_of(app)
    NotebookClient(notebook, timeout=120).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    scores = printed_scores("".join(output.get("text", "") for output in outputs))
    assert list(map(text.percent, scores.values())) == list(app.scores.values())
    figure = outputs[-1].data["application/vnd.plotly.v1+json"]
    assert {trace["name"] for trace in figure["data"]} >= set(app.traces())


@pytest.mark.parametrize("library", [script.OURS, script.SKLEARN])
@pytest.mark.parametrize(
    "link", ["/regress?model=ridge", "/cluster?model=dbscan", "/classify?data=spam"]
)
def test_it_prints_the_scores_of_each_task(link, library, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    app = App(f"{link}&panel=share").set("own.library", library)
    figure, experiment = run(notebook_of(app)), Experiment.from_link(app.link)
    assert printed_scores(capsys.readouterr().out) == pytest.approx(experiment.scores())
    assert figure.data[0].x == experiment.figure().data[0].x


@pytest.mark.parametrize("with_data", ["false", "true"])
def test_an_upload_is_inside_only_if_asked_and_its_names_stay_text(
    with_data, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    name, content = 'it\'s "$5" <b>\\.csv', tables.birds(names=("<script>", "R&D", "a\\"))
    app = App("/classify?model=tree").plot(name, content).set("panel", "share")
    notebook = notebook_of(app.set("own.with-data", with_data))
    assert ("b64decode" in str(notebook)) == (with_data == "true")
    assert not re.search("[<$]", "".join(c.source for c in notebook.cells if c.cell_type != "code"))
    if with_data == "false":
        (tmp_path / name).write_text(content)
        (tmp_path / script.DATA_FILE).write_text(app.download("Data as CSV"), "utf-8")
    assert "R&amp;D" in [trace.name for trace in run(notebook).data]
    scores = printed_scores(capsys.readouterr().out)
    assert list(map(text.percent, scores.values())) == list(app.scores.values())
