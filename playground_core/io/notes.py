"""The sentences that tell the user what was skipped or assumed."""

from collections.abc import Iterable

SHOWN = 3


class Notes:
    """Keeps the list short: after a few columns with the same remark, the rest are only named."""

    def __init__(self) -> None:
        self._sentences: list[str] = []
        self._by_topic: dict[str, dict[str, str]] = {}

    def add(self, sentence: str) -> None:
        self._sentences.append(sentence)

    def about(self, column: str, topic: str, remark: str) -> None:
        """`topic` completes "There are also ... in columns a and b"."""
        self._by_topic.setdefault(topic, {})[column] = f"Column {quote(column)} {remark}"

    def sentences(self) -> tuple[str, ...]:
        sentences = list(self._sentences)
        for topic, remarks in self._by_topic.items():
            shown = SHOWN if len(remarks) <= SHOWN else 1
            sentences += list(remarks.values())[:shown]
            if others := list(remarks)[shown:]:
                sentences.append(f"There are also {topic} in columns {quoted(others, 12)}.")
        return tuple(sentences)


def quote(value: object) -> str:
    text = " ".join(str(value)[:200].split())
    return f"“{text if len(text) <= 50 else text[:49] + '…'}”"


def listed(items: Iterable[object], most: int = SHOWN) -> str:
    """Such as "1, 2, 3 and 4 more"."""
    words = [str(item) for item in items]
    if len(words) > most + 1:
        words[most:] = [f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def quoted(items: Iterable[object], most: int = SHOWN) -> str:
    return listed(map(quote, items), most)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
