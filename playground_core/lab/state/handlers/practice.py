"""A student's attempts. They survive a reload, as part of the work, but enter no link."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from playground_core.lab.catalogue.controls import Text
from playground_core.lab.experiment.practice.small_table import MAX_SEED, small_table
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.state import events
from playground_core.lab.state.changes.change import change
from playground_core.lab.state.changes.switching import PLACES, ROLES, UNDO_HINT
from playground_core.lab.state.state import State
from playground_core.lab.state.tables import Tables
from playground_core.validation.refusal import Refusal

PANEL, EXERCISE, SEED = "practice", "view.exercise", "view.seed"
POINT, FIT, TABLE, PCA = "point", "fit", "table", "pca"
HINTED, SHOWN = 1, 2
LONGEST_ANSWER = 40
_MAX_ATTEMPTS, _MAX_BLANKS = 12, 2000
_PREFIX = "practice "


@dataclass(frozen=True)
class Attempt:
    """One exercise's answers. Blank 3 has the keys "typed 3", "checked 3" and "help 3"."""

    texts: Mapping[str, str]

    @classmethod
    def at(cls, state: State, exercise: str) -> "Attempt":
        return cls(state.work.remembered.get(_PREFIX + exercise, {}))

    def _by_blank(self, kind: str) -> dict[int, str]:
        parts = ((key.partition(" "), text) for key, text in self.texts.items())
        return {int(blank): text for (name, _, blank), text in parts if name == kind and text}

    @property
    def typed(self) -> dict[int, str]:
        return self._by_blank("typed")

    @property
    def checked(self) -> dict[int, str]:
        """The answers as they were at the last Check."""
        return self._by_blank("checked")

    @property
    def edited(self) -> set[int]:
        """The blanks that were typed in or emptied since the last Check."""
        return {blank for blank, _ in self.typed.items() ^ self.checked.items()}

    @property
    def standing(self) -> dict[int, str]:
        """The checked answers that have not been edited since."""
        return dict(self.typed.items() & self.checked.items())

    @property
    def help(self) -> dict[int, int]:
        return {blank: int(level) for blank, level in self._by_blank("help").items()}

    @property
    def checks(self) -> int:
        return int(self.texts.get("checks", 0))


def _with_attempt(state: State, exercise: str, texts: Mapping[str, str]) -> State:
    """Add `texts` to the exercise's attempt, and drop the oldest attempts beyond the limit."""
    key, kept = _PREFIX + exercise[:20], dict(state.work.remembered)
    kept[key] = {**kept.pop(key, {}), **texts}
    for old in [name for name in kept if name.startswith(_PREFIX)][:-_MAX_ATTEMPTS]:
        del kept[old]
    return state.with_work(remembered=kept)


def answer(state: State, event: events.Answer, tables: Tables) -> State:
    if event.blank not in range(_MAX_BLANKS):
        return state
    text = event.value.strip()[:LONGEST_ANSWER]
    return _with_attempt(state, event.exercise, {f"typed {event.blank}": text})


def check(state: State, event: events.Check, tables: Tables) -> State:
    attempt = Attempt.at(state, event.exercise)
    typed, is_new = attempt.typed, attempt.typed != attempt.checked
    texts = {f"checked {blank}": typed.get(blank, "") for blank in {*typed, *attempt.checked}}
    return _with_attempt(state, event.exercise, texts | {"checks": str(attempt.checks + is_new)})


def give_help(state: State, event: events.Help, tables: Tables) -> State:
    """Show the hint for a blank, or its answer if the hint is already shown."""
    had = Attempt.at(state, event.exercise).help.get(event.blank, 0)
    if event.blank not in range(_MAX_BLANKS) or event.level != had + 1 or had == SHOWN:
        return state
    return _with_attempt(state, event.exercise, {f"help {event.blank}": str(event.level)})


def seed_in_use(recipe: Recipe) -> int | None:
    """The link's seed, or None if the table is no longer the one that the seed generates."""
    seed = _seed(recipe[SEED] or "")
    if seed is None or not recipe.source.is_drawn:
        return None
    return seed if small_table(recipe.entry, seed).rows == recipe["data.points"] else None


def _seed(text: str) -> int | None:
    text = text.strip()
    return int(text) if text.isdecimal() and len(text) < 20 and int(text) < MAX_SEED else None


def another(state: State, event: events.AnotherOne, tables: Tables) -> State:
    """Generate a practice table. The default seed is the event's number, which is clock-based."""
    recipe = state.recipe
    if "model" not in recipe.settings:
        return state
    seed = _seed(event.value) if event.value.strip() else event.number % 100_000
    if seed is None:
        raise Refusal(
            "A seed is a whole number of up to 12 digits, such as a student number.", SEED
        )
    rows, probe = small_table(recipe.entry, seed)
    was_own = recipe.source.own and seed_in_use(recipe) is None
    state = change(state, {"data": "draw"}, tables)
    was_own = was_own or (state.recipe["data.points"] and seed_in_use(state.recipe) is None)
    outdated, controls = {*PLACES, *ROLES, "positive", "split.test_size"}, state.recipe.controls
    fresh = {key: controls[key].default for key in controls if key in outdated}
    # Whatever was typed for the model, such as its starting weights, was for the old table.
    fresh |= {c.key: c.default for c in recipe.entry.controls if isinstance(c, Text)}
    small = recipe.entry.tuning.by_hand
    if all(recipe[key] == controls[key].default and recipe.offers(key) for key in small):
        fresh |= small
    fresh |= {
        "data.points": rows,
        "probe": probe,
        SEED: str(seed),
        # A class link fixes the step to practise. Any other exercise starts at the first.
        "view.step": None if recipe["show"] is None else recipe["view.step"],
    }
    if recipe[EXERCISE] == PCA and recipe["data.components"]:
        # The point is in the table's own columns, so it has no place among the components.
        fresh |= {"data.components": 2, "probe": controls["probe"].default, "panel": PANEL}
    state = change(state, fresh, tables)
    notice = f"The practice table has replaced yours. {UNDO_HINT}"
    return replace(state, notices=(notice,) if was_own else ())
