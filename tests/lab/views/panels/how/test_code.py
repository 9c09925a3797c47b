"""The code: every model shows its own source, and a film's frames name lines of it."""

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
from playground_core.explanation.trace import has_trace
from playground_core.lab.figures.diagrams.listing import stages
from tests.experiments import for_entries
from tests.lab.app import App

MAX_LINES = 70


def check_code(link):
    app = App(f"{link}&data.n_samples=40&panel=code")
    shown = re.findall(r'data-stage="(\w*)">(.*?)</code>', app.markup)
    functions = app.fit.entry.code(app.fit.model)
    source = "".join(textwrap.dedent(inspect.getsource(function)) for function in functions)
    assert [html.unescape(re.sub("<.*?>", "", line)) for _, line in shown] == source.splitlines()
    assert 0 < len(shown) <= MAX_LINES
    assert '<span class="k">def</span>' in app.markup
    if has_trace(app.fit.entry.estimator):
        statements = {
            stage for stage, line in shown if stage and not re.match(' *<span class="c1', line)
        }
        for frame in app.frames:
            assert set() < set(frame["stages"]) <= statements, frame["caption"]


@for_entries()
def test_every_model_shows_its_source_and_every_frame_marks_real_lines(entry):
    data = "&data=counts" * (entry.inputs.kind == "counts")
    few = "&model.n_estimators=3" * any(c.name == "n_estimators" for c in entry.controls)
    check_code(f"/{entry.task}?model={entry.id}{data}{few}")


@pytest.mark.parametrize(
    "link",
    [
        "/classify?model=logistic&model.solver=gradient-descent&model.max_iter=5",
        "/classify?model=svm&model.kernel=linear",
        "/classify?model=tree&model.criterion=gain_ratio&model.ccp_alpha=0.1",
        "/classify?model=svm&data=blobs&data.centers=3",
    ],
)
def test_the_code_follows_the_solver(link):
    check_code(link)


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


def test_the_code_on_screen_is_what_runs_after_the_files_change_or_vanish(tmp_path):
    shutil.copytree(Path(playground_core.__file__).parent, tmp_path / "playground_core")
    shutil.copy(inspect.getfile(App), tmp_path)
    shown = subprocess.check_output([sys.executable, "-c", AFTER_A_PUSH], cwd=tmp_path, text=True)
    links = [f"/classify?model={model}&data.n_samples=40&panel=code" for model in ("knn", "tree")]
    assert shown.splitlines() == [ascii(App(link).markup) for link in links]
