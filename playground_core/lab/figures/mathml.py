"""LaTeX as MathML, which a browser typesets with no script."""

import html
from functools import lru_cache
from xml.etree.ElementTree import Element

from playground_core.lab.figures import text

# A user's formula must not bring links or styles with it.
_UNSAFE = ("href", "src", "style", "class", "id")


@lru_cache(maxsize=256)
def mathml(latex: str) -> text.Html:
    """The typeset formula or, if it can't be typeset, its text."""
    from latex2mathml.converter import convert_to_element

    try:
        return _markup(convert_to_element(latex))
    except Exception:  # The converter's errors have no base class of their own.
        return text.escape(latex)


def _markup(element: Element) -> text.Html:
    """Written here, as the converter's own writer would pass on any HTML inside \\text."""
    kept = {key: value for key, value in element.items() if key not in _UNSAFE}
    words = html.unescape(element.text or "")
    if element.tag == "mi" and len(words) > 1:  # The style sheet puts space around ln or exp.
        kept["class"] = "word"
    return text.tag(element.tag, words, *map(_markup, element), **kept)
