"""Splits a message into words. Exported scripts copy the function, so it uses none of our code.

A word is a run of two or more letters, digits or underscores, with their combining marks. Writing
that has no spaces between its words gives each pair of neighbouring characters.
"""

import re
import unicodedata


def split_words(message: str) -> list[str]:
    """The words in lower case. A character is a letter (w), a mark (m) or unspaced writing (u)."""
    text = unicodedata.normalize("NFC", message.lower())
    if text.isascii():
        return re.findall(r"\w\w+", text)
    unspaced = r"\b(CJK|IDEOGRAPHIC|HIRAGANA|KATAKANA|THAI|LAO|KHMER|MYANMAR|TIBETAN)\b"
    kinds = {ord(c): "w" if c.isalnum() or c == "_" else " " for c in set(text)}
    for character, name in ((c, unicodedata.name(c, "")) for c in set(text)):
        if unicodedata.category(character)[0] == "M" and "VARIATION" not in name:
            kinds[ord(character)] = "m"
        elif character.isalpha() and re.search(unspaced, name):
            kinds[ord(character)] = "u"
    shape, words = text.translate(kinds), []
    for run in re.finditer("w[wm]+|(?:um*)+", shape):
        starts = [at for at in range(*run.span()) if shape[at] == "u"] or [run.start()]
        words += [text[a:b] for a, b in zip(starts, [*starts[2:], run.end()], strict=False)]
    return words
