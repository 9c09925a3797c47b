"""Joins the frontend's files into one script and one style sheet, which are sent with the page.

They are not served as files, because a host's own routes could get in the way.
`python pages/ui/bundle.py` prints the script, for `make check`.
"""

import re
import sys
from pathlib import Path

FRONTEND = Path(__file__).resolve().parent / "frontend"
_IMPORTED_PATH = re.compile(r'^import [^;]*from "([^"]+)";$', re.MULTILINE)
_SHEETS = ("layout", "content", "fields", "top-bar", "present", "saving", "internals")


def _modules(path: Path, found: dict[Path, str]) -> dict[Path, str]:
    """The source of that module and of all that it imports, each after those that it imports."""
    source = path.read_text("utf-8")
    for imported in _IMPORTED_PATH.findall(source):
        if (other := (path.parent / imported).resolve()) not in found:
            _modules(other, found)
    found[path] = source
    return found


def script() -> str:
    """The modules in one scope, so their top-level names must all differ."""
    joined = "\n".join(_modules(FRONTEND / "start.js", {}).values())
    return re.sub(r"^import [^;]*;$|^export (?!default)", "", joined, flags=re.MULTILINE)


def styles() -> str:
    """The style sheets, with the minimum font size for presenting applied to every `font-size`."""
    joined = "\n".join((FRONTEND / f"styles/{name}.css").read_text("utf-8") for name in _SHEETS)
    return re.sub(r"(?<=font-size: )[\d.]+(rem|px)", r"max(\g<0>, var(--pg-min-font, 0px))", joined)


if __name__ == "__main__":
    sys.stdout.buffer.write(script().encode())
