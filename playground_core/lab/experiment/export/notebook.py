"""An experiment as a Jupyter notebook: the script in cells, and then the page's plot."""

import base64
import json
import zlib
from typing import Any
from urllib.parse import urlencode

from playground_core.lab.experiment.export import script
from playground_core.lab.experiment.export.downloads import data_csv
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.recipe.migration import VERSION
from playground_core.lab.experiment.recipe.recipe import Recipe

_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}
_INSTALL = "install the playground with `pip install .` in its folder"


def write_notebook(recipe: Recipe, fit: Fit, library: str, with_upload: bool) -> str:
    """The notebook holds the data that it needs, but an upload's only if `with_upload`."""
    upload, packed = recipe.upload, dict[str, bytes]()
    if upload is None or with_upload:
        if script.needs_data_file(recipe, fit, library):
            packed["data_file"] = "".join(data_csv(fit.dataset)).encode()
        if upload is not None:
            packed["uploaded_file"] = upload.raw
    source = "io.BytesIO(data_file)" if packed else None
    code = script.build_script(recipe, fit, library, source)
    needs = f"To run it, {_INSTALL}." if library == script.OURS else ""
    if upload is not None and not with_upload:
        needs += f" Keep `{script.DATA_FILE}` and the file that you uploaded in its folder."
    cells = [_words(f"# {fit.entry.label}\n\nAs set up in the Classical ML Playground. {needs}")]
    cells.append(_code("\n".join(code.imports())))
    if packed:
        cells.append(_code(_unpacking(packed), jupyter={"source_hidden": True}))
    for title, lines in code.sections():
        cells += [_words(f"## {title}"), _code(lines)]
    note = "" if library == script.OURS else f" To run this cell, {_INSTALL}."
    cells += [
        _words(f"## Draw the plot\n\nThe playground fits the model again for this.{note}"),
        _code(_plot(recipe, with_upload)),
    ]
    cells = [{"id": f"cell-{at}"} | cell for at, cell in enumerate(cells)]
    whole = {"nbformat": 4, "nbformat_minor": 5, "metadata": {"kernelspec": _KERNEL}}
    return json.dumps(whole | {"cells": cells}, indent=1)


def _words(markdown: str) -> dict[str, Any]:
    """A cell of our own text. A user's would be read as Markdown, HTML and LaTeX."""
    return {"cell_type": "markdown", "metadata": {}, "source": markdown.strip()}


def _code(python: str, **metadata: Any) -> dict[str, Any]:
    unrun: dict[str, Any] = {"execution_count": None, "outputs": []}
    return {"cell_type": "code", "metadata": metadata, "source": python, **unrun}


def _unpacking(files: dict[str, bytes]) -> str:
    lines = ["# The data, compressed.", "import base64, io, zlib"]
    for name, content in files.items():
        packed = base64.encodebytes(zlib.compress(content)).decode()
        lines.append(f'{name} = zlib.decompress(base64.b64decode("""\n{packed}"""))')
    return "\n".join(lines)


def _plot(recipe: Recipe, with_upload: bool) -> str:
    # Every setting, as a notebook has no limit on the length of its link.
    query = urlencode({"v": VERSION, **recipe.changed({"panel": None}).texts}, safe=",")
    file = ""
    if recipe.upload is not None:
        file = f", file={'uploaded_file' if with_upload else repr(recipe.upload.name)}"
    return (
        "from playground_core import Experiment\n\n"
        f'link = "/{recipe.page}?{query}"\n'
        f"Experiment.from_link(link{file}).figure()"
    )
