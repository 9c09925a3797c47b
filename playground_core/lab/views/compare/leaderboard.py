"""Every suitable model, ranked by nested cross-validation. A click opens one."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from playground_core.explanation.phrases import listed
from playground_core.lab.catalogue.entry import Entry
from playground_core.lab.catalogue.metrics import Metric
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.evaluate import leaderboard
from playground_core.lab.experiment.evaluate.cross_validation import Estimate
from playground_core.lab.experiment.evaluate.leaderboard import Entrant
from playground_core.lab.experiment.evaluate.scores import Scoring
from playground_core.lab.experiment.evaluate.tuning import Ranking, rank_estimates
from playground_core.lab.experiment.export.downloads import to_csv
from playground_core.lab.experiment.recipe.recipe import SHARED, Recipe
from playground_core.lab.figures import text
from playground_core.lab.state import events
from playground_core.lab.views import forms, verdicts
from playground_core.lab.views.blocks import PAUSE, Blocks, Box, form
from playground_core.lab.views.context import Context
from playground_core.validation.refusal import Refusal

FILE_NAME = "leaderboard.csv"
_OPENED_WITH = ("data.extra", "data.gaps", "prep.", "model")


@dataclass(frozen=True)
class Board:
    """The entrants that have a score, best first, and those that have none."""

    metric: Metric
    ranked: list[Entrant]
    scores: list[Estimate]
    ranking: Ranking
    baseline: Estimate
    unfit: list[Entrant]

    def verdict(self, at: int) -> str:
        if at in self.ranking.close:
            return "no significant difference"
        return "behind" if at else "best"


def _contest(context: Context) -> tuple[Recipe, Dataset]:
    if context.recipe.task == "cluster":
        raise Refusal("Clusters have no target to score against. Choose Classify or Regress.")
    key = context.recipe.key(*SHARED)
    return context.cache.get(
        "contest", key, lambda: leaderboard.contest(context.recipe, context.table)
    )


def _board(context: Context, shared: Recipe, dataset: Dataset) -> Board:
    """Scores every model, the quickest first, and ranks them."""
    entries = leaderboard.entries(shared, dataset)
    queue = sorted(entries, key=lambda entry: (entry.tuning.is_slow, len(entry.tuning.search)))
    entrants = context.one_by_one(
        "Scoring every model",
        {(shared.key(*SHARED), entry.id): entry for entry in queue},
        lambda entry: leaderboard.enter(shared, dataset, entry),
        lambda found: _so_far(context, shared, dataset, found, queue[len(found) :]),
        keep=len(queue),
    )
    entrants.sort(key=lambda one: entries.index(one.recipe.entry))
    return _ranked(shared, dataset, entrants)


def _so_far(
    context: Context, shared: Recipe, dataset: Dataset, found: list[Entrant], waiting: list[Entry]
) -> Blocks:
    """The finished rows, with no verdict, as a model that is still waiting may be the best."""
    try:
        board = _ranked(shared, dataset, found) if found else None
    except Refusal:
        board = None
    rows = list(_rows(board, context.recipe["show"] is None, is_whole=False)) if board else []
    for entry in waiting:
        rows += [text.paragraph(entry.label), text.note("Not scored yet")]
    yield Box("ranks", rows)


def _ranked(shared: Recipe, dataset: Dataset, entrants: list[Entrant]) -> Board:
    metric = Scoring.of(shared, dataset).metric
    scored = [(one, one.score) for one in entrants if one.score and np.isfinite(one.score.value)]
    if not scored:
        cause = entrants[0].problem or f"The {metric.name} is undefined on these rows."
        raise Refusal(f"No model has a score. {cause}")
    scored.sort(key=lambda pair: round(pair[1].value, 12), reverse=not metric.lower_is_better)
    ranked, scores = map(list, zip(*scored, strict=True))
    unfit = [one for one in entrants if not any(one is other for other in ranked)]
    baseline = leaderboard.baseline(shared, dataset)
    return Board(metric, ranked, scores, rank_estimates(metric, scores), baseline, unfit)


def show(context: Context, recipe: Recipe, _: Dataset) -> Blocks:
    shared, dataset = _contest(context)
    names = [text.shorten(column.name, 30) for column in dataset.features]
    n_folds, target = len(dataset.folds()), dataset.target.name if dataset.target else ""
    yield text.paragraph(
        f"Every suitable model predicts {target} from the chosen features "
        f"({listed(names, 12)}), in the same {n_folds} folds of "
        f"{text.count(len(dataset.train), 'training row')}."
    )
    yield PAUSE
    board = _board(context, shared, dataset)
    metric, labels = board.metric, [one.recipe.entry.label for one in board.ranked]
    verdict = verdicts.winner(metric, board.ranking, labels, board.scores[0], board.baseline)
    yield text.notice(verdict, "info")
    yield Box("ranks", list(_rows(board)))
    yield form(forms.row(forms.download("Leaderboard as CSV", FILE_NAME)))
    yield text.note(
        "Bars are 95% intervals. A model is “behind” only if the best model beats it "
        "significantly on the same folds. Each fold tunes its settings on its own training "
        "rows, and the test rows are not used. Click a model to open it with the settings "
        "shown, which were tuned on all the training rows. Its own cross-validated score can "
        "then differ, so compare models by the scores here."
    )
    for one in board.unfit:
        yield text.note(f"{one.recipe.entry.label} has no score. {one.problem}")
    yield from map(text.note, dataset.notes)


def _settings(entrant: Entrant) -> str:
    controls = [entrant.recipe.controls[key] for key in entrant.tuned]
    return ", ".join(
        f"{control.label} {forms.value_label(control, entrant.recipe[control.key])}"
        + (" (at the end of the range tried)" if control.key in entrant.at_edge else "")
        for control in controls
    )


def _rows(board: Board, can_open: bool = True, is_whole: bool = True) -> Blocks:
    metric, scores = board.metric, [*board.scores, board.baseline]
    # The scale leaves out the models behind the baseline, so that a very bad one can't stretch it.
    floor = board.baseline.value
    better = (one for one in scores if (one.value < floor) == metric.lower_is_better)
    ends = [(one.value, *one.interval(metric)) for one in (scores[0], board.baseline, *better)]
    low, high = np.nanmin(ends), np.nanmax(ends)

    def cells(score: Estimate, verdict: str, settings: str) -> text.Html:
        places = np.array([*score.interval(metric), score.value])
        start, end, dot = np.clip(
            100 * (np.nan_to_num(places, nan=score.value) - low) / (high - low or 1), 0, 100
        )
        bar = text.tag("i", style=f"left:{start:.1f}%;width:{end - start:.1f}%")
        return text.tag(
            "div",
            text.tag("b", text.score(metric, score.value)),
            text.tag("span", verdicts.interval(metric, score)),
            text.tag("div", bar, text.tag("u", style=f"left:{dot:.1f}%"), class_="pg-interval"),
            text.tag("span", verdict),
            text.tag("span", settings),
            class_="pg-ranking" + (" behind" if verdict in ("behind", "") else ""),
        )

    for at, entrant in enumerate(board.ranked):
        texts = entrant.recipe.texts
        opening = events.OpenModel({k: v for k, v in texts.items() if k.startswith(_OPENED_WITH)})
        yield form(
            forms.row(forms.button(entrant.recipe.entry.label, opening, disabled=not can_open))
        )
        yield cells(scores[at], board.verdict(at) if is_whole else "", _settings(entrant))
    yield text.paragraph("Baseline")
    yield cells(board.baseline, "", "")


def as_csv(context: Context) -> Iterator[str]:
    board = _board(context, *_contest(context))
    scores = [*board.scores, board.baseline]
    lows, highs = np.transpose([one.interval(board.metric) for one in scores])
    columns = {
        "model": [*(one.recipe.entry.label for one in board.ranked), "Baseline"],
        board.metric.id: [one.value for one in scores],
        "low (95%)": lows.tolist(),
        "high (95%)": highs.tolist(),
        "against the best": [*map(board.verdict, range(len(board.ranked))), ""],
        "settings": [*map(_settings, board.ranked), ""],
    }
    named = [(name, np.array(cells, dtype=object)) for name, cells in columns.items()]
    return to_csv(named, np.arange(len(scores)))
