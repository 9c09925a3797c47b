"""What a link's `hide` keeps from view until Reveal, by every route that would show it."""

from collections.abc import Collection

from playground_core.lab.figures import text
from playground_core.lab.state import events, practice
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import Blocks, form
from playground_core.lab.views.context import Context
from playground_core.phrases import listed

SCORES, BOUNDARY = "scores", "boundary"
PARTS = {SCORES: "Scores", BOUNDARY: "Boundary"}
# Beside the panels and Compare's views, these can give an answer away.
SWEEPS, PREDICTIONS, SCRIPT, BEST_COLUMNS = "sweeps", "predictions", "script", "best columns"
# What a model draws of itself on the plot, beyond its prediction.
OVERLAY = "overlay"

_TELL_NOTHING = {"about", "code", "share", "models", "algorithms", "practice"}
_TELL_NOTHING |= {"pca", "pca-sums", "pca-about"}
# Only these stay open, so a new panel is withheld until it is known to be safe.
_SAFE = {
    SCORES: {
        *_TELL_NOTHING,
        *(OVERLAY, BOUNDARY, PREDICTIONS, "why", "equation", "path", "bells", "likelihoods"),
        *("margin", "tube", "tree", "split", "rules", "members", "3d", "reach", "disagreement"),
        *("factors", "fisher", "clouds", "dendrogram", "network"),
    },
    BOUNDARY: {
        *_TELL_NOTHING,
        *(SCORES, BEST_COLUMNS, "confusion", "threshold", "folds", "curves", "choose-k"),
        *("out-of-bag", "elbow", "bic", "reach", "leaderboard"),
    },
}
_BEST_SETTING = {"choose-k", "curves", "elbow", "bic", "cuts", "prune", "leaderboard", SWEEPS}
# What else would show a hidden panel's answer.
_ALSO_SHOWN_BY = {
    **dict.fromkeys(("choose-k", "curves", "elbow", "bic", "cuts", "prune"), _BEST_SETTING),
    "tree": {"split", "prune", "rules", "why", "play"},
    "split": {"play"},
    "equation": {"why", "contours", "path", "play", "updates", "your-line", "inference"},
    "updates": {"play", "your-line", "equation", "why"},
    "network": {"play", "why"},
    **{id: {"loss", "epochs", "play"} for id in ("loss", "epochs")},
    "stages": {"play"},
    "pca": {"pca-sums", "why"},
    **{id: {"why", "play", "your-line"} for id in ("likelihoods", "fisher")},
    **{
        id: {"why", "play", "your-line", OVERLAY}
        for id in ("bells", "factors", "clouds", "rounds", "margin", "tube")
    },
    "dendrogram": {"cuts", "play", OVERLAY},
    "confusion": {"threshold"},
    "folds": {"curves", "leaderboard"},
    "why": {PREDICTIONS},
    "play": {SWEEPS},
}
# An exercise gives the fitted model's own numbers to start from, as the sums under Play do.
_ALSO_SHOWN_BY |= {id: {*by, practice.PANEL} for id, by in _ALSO_SHOWN_BY.items() if "play" in by}


def _is_practising(context: Context) -> bool:
    return context.state.page == context.state.task and context.recipe["panel"] == practice.PANEL


def hides(context: Context, part: str) -> bool:
    if part in (*PARTS, "pca") and _is_practising(context):
        return True
    return part != "share" and any(
        part == name
        or part in _ALSO_SHOWN_BY.get(name, ())
        or (name in _SAFE and part not in _SAFE[name])
        for name in context.state.withheld
    )


def stand_in() -> Blocks:
    yield text.stack(
        text.notice("This would give the answer away, so it waits for Reveal.", "info")
    )


def reveal(context: Context) -> Blocks:
    if names := context.state.withheld:
        what = [f"the {name}" for name in PARTS if name in names]
        what += ["what would give the answer away"] * bool(set(names) - set(PARTS))
        # At a desk, PageDown is for scrolling, and must not spoil the exercise.
        key = "PageDown" if context.state.is_presenting else None
        button = forms.button("Reveal", events.Reveal(), primary=True, shortcut=key)
        yield form(forms.row(button, forms.note(f"Hidden for now: {listed(what)}.")))


def misspelt(context: Context, ids: Collection[str]) -> Blocks:
    """A slip in `hide` would show the answer, so the sender must hear of it."""
    known = {*PARTS, *ids}
    if unknown := [text.shorten(name, 40) for name in context.state.withheld if name not in known]:
        yield text.stack(
            text.notice(
                f"The link can't hide {listed(unknown, 5)}: hide takes scores, boundary and the "
                "ids of panels."
            )
        )
