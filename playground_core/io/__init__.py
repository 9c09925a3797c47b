"""Reading tables from text files, workbooks and pasted cells."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from playground_core.io.reader import read_table

__all__ = ["read_table"]


def __getattr__(name: str) -> Any:
    """Loads the reader on first use, so that a page with no file doesn't wait for pandas."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from playground_core.io import reader

    return getattr(reader, name)
