"""A function's own source, highlighted, with the stage of the algorithm that each line is in.

A comment such as `# Assign: …` labels a stage, which runs to the next blank line, the next label
or the first line that is indented less. An animation's frames name the stages that they run.
"""

import re
import textwrap
from collections.abc import Callable, Iterator
from functools import cache

from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from playground_core.lab.experiment.export.running_source import file_of, source_of
from playground_core.lab.figures.text import Html, tag

_LABEL = re.compile(r" *# ([A-Z][a-z]+):")


@cache
def listing(function: Callable[..., object]) -> Html:
    source = textwrap.dedent(source_of(function))
    lines = source.splitlines()
    coloured = highlight(source, PythonLexer(), HtmlFormatter(nowrap=True)).splitlines()
    rows = [
        tag("code", Html(markup), style=f"--indent:{_indent(line)}ch", **{"data-stage": stage})
        for line, markup, stage in zip(lines, coloured, stages(lines), strict=True)
    ]
    return tag("figure", tag("figcaption", file_of(function)), *rows)


def stages(lines: list[str]) -> Iterator[str]:
    """Each line's stage, or "" if it is in none."""
    stage, depth = "", 0
    for line in lines:
        if label := _LABEL.match(line):
            stage, depth = label[1], _indent(line)
        elif not line or _indent(line) < depth:
            stage = ""
        yield stage


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
