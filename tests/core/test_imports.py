"""The core stands on NumPy alone."""

import subprocess
import sys
from pathlib import Path

import playground_core

CORE = Path(playground_core.__file__).parent
LOADED_PACKAGES = """
import sys
before = set(sys.modules)
import playground_core
from playground_core import datasets, distances, metrics, model_selection, preprocessing
playground_core.Experiment().scores()
loaded = [name for name in set(sys.modules) - before if getattr(sys.modules[name], "__file__", 0)]
print(*sorted({name.partition(".")[0] for name in loaded} - sys.stdlib_module_names))
"""


def test_importing_and_using_the_core_loads_only_numpy():
    command = [sys.executable, "-c", LOADED_PACKAGES]
    done = subprocess.run(command, cwd=CORE.parent, capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["numpy", "playground_core"]
