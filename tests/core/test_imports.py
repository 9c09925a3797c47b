"""The core stands on NumPy alone."""

import ast
import subprocess
import sys
from pathlib import Path

import playground_core

CORE = Path(playground_core.__file__).parent
UI = {"streamlit", "plotly", "graphviz", "pages", "app"}
LOADED_PACKAGES = """
import sys
before = set(sys.modules)
import playground_core
from playground_core import datasets, distances, metrics, model_selection, preprocessing
playground_core.Experiment().scores()
loaded = [name for name in set(sys.modules) - before if getattr(sys.modules[name], "__file__", 0)]
print(*sorted({name.partition(".")[0] for name in loaded} - sys.stdlib_module_names))
"""


def packages_imported_by(path):
    names = set()
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names.add(node.module or "")
    return {name.partition(".")[0] for name in names}


def files_importing(packages):
    paths = [path for path in CORE.rglob("*.py") if packages & packages_imported_by(path)]
    return {path.relative_to(CORE).parts[0] for path in paths}


def test_only_the_launcher_knows_of_the_user_interface():
    assert files_importing(UI) <= {"launcher.py"}


def test_only_the_table_reader_imports_pandas():
    assert files_importing({"pandas", "pyarrow", "scipy"}) == {"io"}


def test_importing_and_using_the_core_loads_only_numpy():
    command = [sys.executable, "-c", LOADED_PACKAGES]
    done = subprocess.run(command, cwd=CORE.parent, capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["numpy", "playground_core"]
