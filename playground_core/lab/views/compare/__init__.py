"""Several models side by side, on the same data and the same folds."""

from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.figures import text
from playground_core.lab.state import events
from playground_core.lab.views import forms, hiding, messages
from playground_core.lab.views.blocks import PAUSE, Blocks, Form, Screen, form, until_refused
from playground_core.lab.views.compare import disagreement, leaderboard, models, overviews, roc
from playground_core.lab.views.context import Context
from playground_core.lab.views.controls import data_form, presenting, score_form, undo
from playground_core.lab.views.hiding import AnswerKind, Reveals
from playground_core.lab.views.teaching import lesson_card, lesson_editor, saving

VIEWS = {
    "models": (
        "Side by side",
        models.side_by_side,
        Reveals(AnswerKind.MAIN_SCORES | AnswerKind.CROSS_VALIDATION, by_block=True),
    ),
    "leaderboard": (
        "Leaderboard",
        leaderboard.show,
        Reveals(AnswerKind.BEST_SETTING, AnswerKind.CROSS_VALIDATION),
    ),
    "roc": (
        "Compare by ROC",
        roc.show,
        Reveals(AnswerKind.ROC, AnswerKind.CONFUSION | AnswerKind.MAIN_SCORES),
    ),
    "disagreement": (
        "Where two disagree",
        disagreement.compare_two,
        Reveals(also=AnswerKind.BOUNDARY),
    ),
    "gallery": (
        "Gallery",
        overviews.gallery,
        Reveals(also=AnswerKind.OTHER_SCORES | AnswerKind.BOUNDARY),
    ),
    "algorithms": ("The algorithms", overviews.algorithms, Reveals()),
}
hiding.declare({id: reveals for id, (_, _, reveals) in VIEWS.items()})


def on_offer(recipe: Recipe) -> dict[str, str]:
    """The label of each view that this task has."""
    return {id: view[0] for id, view in VIEWS.items() if id != "roc" or recipe.task == "classify"}


def screen(context: Context) -> Screen:
    recipe = context.recipe
    dataset, problem = context.dataset_or_problem()

    def controls() -> Blocks:
        yield from lesson_card.show(context)
        if context.state.is_presenting:
            return
        task = context.setting("task", bare=True) | forms.sends(events.ChangeTask())
        if recipe["show"] is not None and context.state.step is None:
            yield form(forms.row(forms.button("Show all controls", events.ShowAll())))
        yield from data_form.show(context, dataset, task)
        yield _shared_controls(context, dataset)

    def panel() -> Blocks:
        opened = recipe["panel"] if recipe["panel"] in on_offer(recipe) else "models"
        tabs = forms.choice("panel", "View", on_offer(recipe), opened, "tabs", bare=True)
        yield form(
            forms.row(tabs, *undo.buttons(context), presenting.way_out(context), forms.save_menu())
        )
        yield from messages.show(context, problem)
        yield from hiding.reveal(context)
        yield PAUSE
        if hiding.hides_panel(context, opened):
            yield from hiding.stand_in()
        elif dataset is not None:
            yield from until_refused(VIEWS[opened][1](context, recipe, dataset))

    return Screen("two-columns", {"controls": controls, "panel": panel})


def _shared_controls(context: Context, dataset: Dataset | None) -> Form:
    recipe, is_text, judging = context.recipe, dataset is not None and dataset.is_text, []
    if dataset is not None and recipe.task != "cluster":
        moved = any(own.threshold is not None for own in recipe.compared().values())
        judging = score_form.score_fields(context, dataset, moved or recipe["panel"] == "roc")
        judging += score_form.cost_fields(context) if recipe["score"] == "cost" else []
        judging += score_form.fold_fields(context, dataset)[:1]
    keys = ("prep.text", "prep.max_features") if is_text else ("prep.scaling",)
    name = recipe.upload.name if recipe.upload else recipe.source.label
    scaling = forms.value_label(recipe.controls["prep.scaling"], recipe["prep.scaling"])
    slide = forms.button(
        "Slide as PNG",
        local="saveSlide",
        help="The plots on this page, side by side.",
        caption=f"Data: {text.shorten(name, 60)}. Scaling: {scaling.lower()}.",
    )
    question, save = saving.fields(context)
    editor = lesson_editor.fold(context)
    more = forms.fold(
        "More ways to share",
        question,
        forms.row(save),
        saving.class_fold(context, on_offer(recipe)),
        editor,
        saving.embed_fold(context),
        open=bool(editor and editor["open"]),
    )
    return form(
        forms.heading("For every model"),
        *map(context.setting, keys),
        *judging,
        forms.heading("Share"),
        forms.row(saving.copy_button(context), presenting.switch(context), slide),
        saving.link_caveat(context),
        more,
    )
