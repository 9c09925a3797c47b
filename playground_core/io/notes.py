"""The sentences that tell the user what was skipped or assumed."""

from collections.abc import Iterable


class Notes:
    """Keeps the list short: after a few columns with the same remark, the rest are only named."""

    def __init__(self) -> None:
        self._sentences: list[str] = []
        self._remarks: dict[str, dict[str, str]] = {}
        self.last: list[str] = []

    def add(self, sentence: str) -> None:
        self._sentences.append(sentence)

    def about(self, column: str, remark: str, *values: object) -> None:
        said = f"Column {quote(column)} {remark.format(*values)}"
        self._remarks.setdefault(remark, {})[column] = said

    def sentences(self) -> tuple[str, ...]:
        sentences = list(self._sentences)
        for remarks in self._remarks.values():
            said, alike = list(remarks.values()), quoted(list(remarks)[1:], 12)
            sentences += said if len(said) <= 3 else [said[0], f"Columns {alike} are like it."]
        return (*sentences, *self.last)


def quote(value: object) -> str:
    text = " ".join(str(value)[:200].encode(errors="replace").decode().split())
    return f"“{text if len(text) <= 50 else text[:49] + '…'}”"


def listed(items: Iterable[object], most: int = 3) -> str:
    """Such as "1, 2, 3 and 4 more"."""
    words = [str(item) for item in items]
    if len(words) > most + 1:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def quoted(items: Iterable[object], most: int = 3) -> str:
    return listed(map(quote, items), most)
