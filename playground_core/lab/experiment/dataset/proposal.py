"""What Set up proposes for a table: which columns are features, and why the others are not."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playground_core.lab.experiment.columns.identifiers import unusable
from playground_core.lab.experiment.columns.leakage import leaking_columns
from playground_core.lab.experiment.columns.pairs import best_pair, sample_rows
from playground_core.lab.experiment.columns.series import is_time
from playground_core.lab.experiment.columns.strength import Relation, as_outputs, relation
from playground_core.lab.experiment.dataset.dataset import MAX_FEATURES, n_inputs
from playground_core.lab.experiment.dataset.roles import as_classes, is_real_table
from playground_core.lab.experiment.dataset.splits import Split, choose_test_rows, plan_split
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.tables.table import Column, Table
from playground_core.validation.checks import Ints

# The columns are ranked on a sample of this many training rows.
_MAX_RANKED_ROWS = 10_000
_ROLES = {
    "group": "the group: its rows stay on one side of the split",
    "last": "the time: the test rows are the latest",
    "marked": "marks the test rows",
}


@dataclass(frozen=True, eq=False)
class Proposal:
    """All that looks at the target here sees only `train`, so the test score stays honest."""

    table: Table
    task: str
    # For clustering, the true labels. They are never a feature, and nothing is ranked by them.
    target: Column | None
    split: Split
    train: Ints
    is_real: bool

    @cached_property
    def columns(self) -> list[Column]:
        return [c for c in self.table if self.target is None or c.name != self.target.name]

    @cached_property
    def relations(self) -> dict[str, Relation]:
        """How the target changes with each column."""
        rows = self._ranked_rows
        if self.task == "cluster" or self.target is None or not len(rows):
            return {}
        outputs = as_outputs(self.target.take(rows))
        return {column.name: relation(column.take(rows), outputs) for column in self.columns}

    @cached_property
    def _ranked_rows(self) -> Ints:
        return self.train[sample_rows(len(self.train), _MAX_RANKED_ROWS)]

    @cached_property
    def leaks(self) -> dict[str, str]:
        """Why each column that leaks the target does. A small table may be exact on purpose."""
        if not self.is_real or self.task == "cluster" or self.target is None:
            return {}
        return leaking_columns(self.columns, self.target, self.train)

    @cached_property
    def unused(self) -> dict[str, str]:
        """The reason for each column that starts unused, by its name."""
        reasons = {c.name: reason for c in self.columns if (reason := self._unsuited(c))}
        left = [column for column in self.columns if column.name not in reasons]
        # If every column leaks, the table is an exact formula, and that is what there is to find.
        if any(column.name not in self.leaks for column in left):
            reasons |= {
                name: f"leaks the target: {reason}"
                for name, reason in self.leaks.items()
                if reasons.get(name) not in (*_ROLES.values(), "an id")
            }
        numbers = [column for column in left if column.is_number]
        if self.task == "cluster" and self.is_real and len(numbers) >= 2:
            advice = "a category, which would outweigh the numbers in a distance"
            reasons |= {column.name: advice for column in left if not column.is_number}
        return reasons | self._beyond_the_limit([c for c in left if c.name not in reasons])

    def _unsuited(self, column: Column) -> str:
        if column.name == self.split.column and (self.is_real or self.split.by != "last"):
            return _ROLES[self.split.by]
        if self.is_real and column.origin and is_time(column) and not column.is_whole:
            return "a timestamp"
        return unusable(column, self.task)

    def _beyond_the_limit(self, columns: list[Column]) -> dict[str, str]:
        ranked = self.ranked(columns)
        totals = np.cumsum([n_inputs(column) for column in ranked])
        reason = f"a model takes at most {MAX_FEATURES:,} inputs"
        return {c.name: reason for c, n in zip(ranked, totals, strict=True) if n > MAX_FEATURES}

    @property
    def features(self) -> list[Column]:
        return [column for column in self.columns if column.name not in self.unused]

    def ranked(self, columns: list[Column]) -> list[Column]:
        """The strongest first. For clustering, those with many values come first."""
        if not self.relations:
            return sorted(columns, key=lambda c: not c.is_number or c.n_distinct <= 10)
        return sorted(columns, key=lambda column: -self.relations[column.name].strength)

    def best_two(self, columns: list[Column]) -> list[str]:
        """The names of the two of `columns` that make the best plot."""
        if len(columns) <= 2:
            return [column.name for column in sorted(columns, key=lambda c: not c.is_number)]
        rows, ranked = self._ranked_rows, self.ranked(columns)
        target = self.target.take(rows) if self.target and self.relations else None
        return best_pair([column.take(rows) for column in ranked[:20]], target)


def propose(recipe: Recipe, table: Table, target_name: str) -> Proposal:
    """For the recipe's task and split. The table keeps the last one, as it is asked for often."""

    def make() -> Proposal:
        whole = table.unmoved or table
        target = whole[target_name] if target_name else None
        if target is not None and recipe.task != "regress":
            target = as_classes(target)
        whole, target = whole.passing, target and target.take(table.passing_rows)
        split = plan_split(recipe, whole, target, list(whole.by_name))
        rows = np.arange(len(whole))
        rows = rows if target is None else rows[~np.isnan(target.values)]
        labels = target.values if target and not target.is_number else None
        tested = choose_test_rows(split, whole, rows, recipe.get("split.test_size", 0), labels)
        train = rows[~np.isin(split.originals[rows], split.originals[tested])]
        train = train[~np.isin(table.passing_rows[train], table.erased)]
        return Proposal(whole, recipe.task, target, split, train, is_real_table(recipe, table))

    return table.remembered("proposal", (target_name, recipe.key("split.")), make)
