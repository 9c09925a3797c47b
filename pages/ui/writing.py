"""Text, put on the page."""

from collections.abc import Iterable

import streamlit as st

from playground_core.lab.figures.text import Html, note, stack, table, tag, title
from playground_core.working import Step


def write(*blocks: Html | None) -> None:
    st.html(stack(*blocks))


def write_steps(steps: Iterable[Step], numbered: bool = True) -> None:
    for number, step in enumerate(steps, 1):
        write(title(f"{number}. {step.title}" if numbered else step.title))
        if step.formula:
            st.latex(step.formula)
        sums = [tag("p", str(line), class_="pg-sum") for line in step.lines]
        remark = note(step.remark) if step.remark else None
        write(table(step.table) if step.table else None, *sums, remark)
