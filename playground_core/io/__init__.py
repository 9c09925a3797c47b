"""Reading tables from text files, workbooks and pasted cells."""

from playground_core.io.reader import read_table

__all__ = ["read_table"]
