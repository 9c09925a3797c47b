"""The sentences that tell the user what was skipped or assumed."""

from collections.abc import Iterable, Iterator

from playground_core.explanation.phrases import listed


class Notes:
    """Collects the sentences. A remark on many columns is given in full only for the first."""

    def __init__(self) -> None:
        self._sentences: list[str] = []
        self.remarks: dict[str, dict[str, str]] = {}  # by wording, then by column
        self.last: list[str] = []
        self.add = self._sentences.append

    def __iter__(self) -> Iterator[str]:
        yield from self._sentences
        for remarks in self.remarks.values():
            if len(said := list(remarks.values())) > 3:
                said[1:] = [f"Columns {quoted(list(remarks)[1:], 12)} are like it."]
            yield from said
        yield from self.last


def quote(value: object) -> str:
    text = " ".join(str(value)[:200].encode(errors="replace").decode().split())
    return f"“{text if len(text) <= 50 else text[:49] + '…'}”"


def quoted(items: Iterable[object], limit: int = 3) -> str:
    return listed(map(quote, items), limit + 1)
