"""The browser runs the modules joined into one scope, so `make check` must check them that way."""

import shutil
import subprocess

import pytest

from benchmarks.support.serving import ROOT


@pytest.mark.skipif(not shutil.which("npm"), reason="No npm on PATH.")
@pytest.mark.parametrize("declaration", ["const twin = 1;", "function twin() {}"])
def test_equal_private_names_in_two_modules_fail_the_check(declaration, tmp_path):
    shutil.copy(ROOT / "package.json", tmp_path)
    ui = shutil.copytree(ROOT / "pages/ui", tmp_path / "pages/ui")
    for module in ui / "frontend/start.js", ui / "frontend/page/dom.js":
        module.write_text(module.read_text("utf-8") + declaration, "utf-8")
    command = ["npm", "run", "--silent", "--no-update-notifier", "check"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode
    assert "'twin' has already been declared" in done.stderr
