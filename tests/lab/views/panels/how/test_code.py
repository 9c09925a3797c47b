"""The code: every model shows its own source, and each frame of an animation marks lines of it."""

import ast
import html
import inspect
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import playground_core
from playground_core.base import clone
from playground_core.cluster.fast.centroids import lloyd_in_batch
from playground_core.cluster.kmeans import kmeans_plus_plus
from playground_core.explanation.trace import has_trace
from playground_core.lab.figures.diagrams.listing import stages
from playground_core.lab.views.blocks import Player
from playground_core.resources import progress
from tests.experiments import for_entries
from tests.lab.app import App

MAX_LINES, MAX_FUNCTION_LINES = 70, 35
# The panel says this when the app does not run the code exactly as it is shown.
DISCLOSURE = "The app runs a faster form of this code"


def names_from_fast(function):
    """The names in a function's source, annotations included, that come from a `fast` module."""
    tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    origins = {function.__name__: function.__module__} | {
        alias.asname or alias.name: f"{node.module}.{alias.name}"
        for node in ast.parse(inspect.getsource(inspect.getmodule(function))).body
        if isinstance(node, ast.ImportFrom)
        for alias in node.names
    }
    used.add(function.__name__)
    return {name for name in used if "fast" in origins.get(name, "").split(".")}


def code_that_runs(fit):
    """The code of every function that runs as the model is fitted again, and then applied."""
    called, previous = set(), sys.getprofile()
    model, X = clone(fit.model), fit.X_train
    sys.setprofile(lambda frame, event, arg: called.add(frame.f_code))
    try:
        with progress.watch():
            model.fit(X, None if fit.entry.task == "cluster" else fit.y_train).predict(X)
            if hasattr(model, "transform"):
                model.transform(X)
    finally:
        sys.setprofile(previous)
    return called


def check_code(link):
    app = App(f"{link}&data.n_samples=40&panel=code")
    shown = re.findall(r'data-stage="(\w*)">(.*?)</code>', app.markup)
    functions = app.fit.entry.code(app.fit.model)
    source = "".join(textwrap.dedent(inspect.getsource(function)) for function in functions)
    assert [html.unescape(re.sub("<.*?>", "", line)) for _, line in shown] == source.splitlines()
    assert 0 < len(shown) <= MAX_LINES
    assert '<span class="k">def</span>' in app.markup
    called = code_that_runs(app.fit)
    for function in functions:
        assert len(inspect.getsourcelines(function)[0]) <= MAX_FUNCTION_LINES, function
        assert not names_from_fast(function), function
        assert function.__code__ in called or DISCLOSURE in app.markup, function
    if has_trace(app.fit.entry.estimator):
        statements = {
            stage for stage, line in shown if stage and not re.match(' *<span class="c1', line)
        }
        assert not app.frames
        assert app.send(app.of_kind(Player)[0].request).frames
        for frame in app.frames:
            assert set() < set(frame["stages"]) <= statements, frame["caption"]


@for_entries()
def test_every_model_shows_its_source_and_every_frame_marks_real_lines(entry):
    data = "&data=counts" if entry.inputs.kind == "counts" else ""
    few = "&model.n_estimators=3" if any(c.name == "n_estimators" for c in entry.controls) else ""
    check_code(f"/{entry.task}?model={entry.id}{data}{few}")


@pytest.mark.parametrize(
    "link",
    [
        "/classify?model=logistic&model.solver=gradient-descent&model.max_iter=5",
        "/classify?model=svm&model.kernel=linear",
        "/classify?model=mixed-nb&data=weather",
        "/classify?model=tree&model.criterion=gain_ratio&model.ccp_alpha=0.1",
        "/classify?model=c45&model.pruning=cost-complexity&model.ccp_alpha=0.1",
        "/classify?model=svm&data=blobs&data.centers=3",
    ],
)
def test_the_code_follows_the_solver(link):
    check_code(link)


def test_code_that_uses_a_fast_module_is_detected():
    assert names_from_fast(kmeans_plus_plus) == {"CentredRows"}
    assert "lloyd_in_batch" in names_from_fast(lloyd_in_batch)


def test_a_model_that_runs_its_code_as_shown_mentions_no_faster_form():
    assert DISCLOSURE not in App("/classify?model=qda&data.n_samples=40&panel=code").markup


def test_a_stage_ends_at_a_blank_line_a_label_or_a_dedent():
    lines = ["a", "  # One: x", "  b", "    c", "  # Two: y", "  d", "e", "# Three: z", "", "f"]
    assert list(stages(lines)) == ["", "One", "One", "One", "Two", "Two", "", "Three", "", ""]


AFTER_A_PUSH = """
from pathlib import Path
from playground_core.lab.views import screens
from app import App

for path in Path("playground_core/trees").glob("*.py"):
    path.unlink()
for path in Path("playground_core/neighbors").glob("*.py"):
    path.write_text("# Pushed\\n" * 5 + path.read_text("utf-8"), "utf-8")
for model in "knn", "tree":
    print(ascii(App(f"/classify?model={model}&data.n_samples=40&panel=code").markup))
"""


def test_the_code_on_screen_stays_the_same_after_the_files_change_or_vanish(tmp_path):
    shutil.copytree(Path(playground_core.__file__).parent, tmp_path / "playground_core")
    shutil.copy(inspect.getfile(App), tmp_path)
    shown = subprocess.check_output([sys.executable, "-c", AFTER_A_PUSH], cwd=tmp_path, text=True)
    links = [f"/classify?model={model}&data.n_samples=40&panel=code" for model in ("knn", "tree")]
    assert shown.splitlines() == [ascii(App(link).markup) for link in links]
