"""The text that explains a model, and the glossary of the terms and notation in it."""

import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

_FOLDER = Path(__file__).parent
_GLOSSARY = _FOLDER / "glossary.toml"


@cache
def _read(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text("utf-8"))


@dataclass(frozen=True)
class About:
    """The "How it works" text, and the model's row in the side-by-side table."""

    idea: str
    # One sentence that says what the model is, and can be read alone.
    definition: str = ""
    formula: str = ""
    # Sentences that define the formula's symbols, with LaTeX between dollar signs.
    symbols: Sequence[str] = ()
    example: str = ""
    # The address of a lesson's step, such as "margin.1".
    lesson: str = ""
    use: str = ""
    fails: str = ""
    shape: str = ""
    training_cost: str = ""
    prediction_cost: str = ""
    readable: str = ""
    kind: str = "Discriminative"

    @classmethod
    def load(cls, name: str) -> "About":
        """The text in `texts/*/<name>.toml`. What it leaves out comes from its `based_on` file."""
        (path,) = _FOLDER.glob(f"texts/*/{name}.toml")
        parts = dict(_read(path))
        base = parts.pop("based_on", None)
        return replace(cls.load(base), **parts) if base else cls(**parts)

    @property
    def terms(self) -> dict[str, str]:
        """The definition of each term of the glossary that the text uses."""
        words = " ".join([self.idea, *self.symbols, self.example, self.use, self.fails])
        return {
            forms.split(", ")[0]: definition
            for forms, definition in _read(_GLOSSARY)["terms"].items()
            if re.search(rf"\b({forms.replace(', ', '|')})(e?s|d)?\b", words, re.IGNORECASE)
        }

    @property
    def notation(self) -> list[str]:
        """A sentence for each piece of standard notation in the formula."""
        known = _read(_GLOSSARY)["notation"]
        return [sentence for latex, sentence in known.items() if latex in self.formula]
