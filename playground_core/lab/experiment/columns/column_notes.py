"""What a person should know about the choice of columns before believing a score."""

from collections.abc import Sequence

from playground_core.explanation.phrases import listed, shorten
from playground_core.formatting import show
from playground_core.lab.experiment.columns.identifiers import is_identifier, is_named_identifier
from playground_core.lab.experiment.columns.leakage import leaking_columns
from playground_core.lab.experiment.tables.table import Column, Table


def column_notes(
    table: Table, features: Sequence[Column], target: Column | None, task: str
) -> list[str]:
    used = {column.name for column in (*features, target) if column}
    spare = [column for column in table if column.name not in used and not column.is_text]
    notes = _codes([*features, *filter(None, [target])])
    # In a table of x and y alone, a perfect fit is the finding.
    if target and task != "cluster" and len(table.columns) > 2:
        notes += _about(
            leaking_columns(features, target),
            f"alone all but gives {target.name} away. If it is worked out from {target.name}, or "
            "known only afterwards, leave it out.",
            f"each all but give {target.name} away. Leave out any that is worked out from it, or "
            "known only afterwards.",
        )
    notes += _about(
        [column.name for column in features if is_named_identifier(column)],
        "looks like an id, and what is learnt from it won't hold for new rows.",
        "look like ids, and what is learnt from them won't hold for new rows.",
    )
    ids = [column.name for column in spare if is_identifier(column, task)]
    return notes + _about(ids, "was left out as an id.", "were left out as ids.")


def _codes(columns: Sequence[Column]) -> list[str]:
    """Two sensors that both write −200 when they fail seem to predict each other."""
    from playground_core.io.numbers import likely_missing_code

    codes = {c.name: likely_missing_code(c.values) for c in columns if c.is_number and not c.origin}
    return [
        f"{show(code, 10)} lies far from the other values of "
        f"{listed([shorten(name, 40) for name in codes if codes[name] == code], 3)}. If it means "
        "missing, the scores mislead until it is entered as a Missing-value code on the Data page."
        for code in list(dict.fromkeys(filter(None, codes.values())))[:2]
    ]


def _about(names: Sequence[str], of_one: str, of_several: str) -> list[str]:
    if not names:
        return []
    subject = listed([shorten(name, 40) for name in names], 6)
    return [f"{subject} {of_one if len(names) == 1 else of_several}"]
