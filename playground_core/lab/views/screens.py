"""Every page and every download, by name."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from playground_core.lab.experiment.export import downloads, script
from playground_core.lab.experiment.recipe.settings import PAGES
from playground_core.lab.figures import gif
from playground_core.lab.views import compare, data, report, top_bar, workbench
from playground_core.lab.views.blocks import Screen
from playground_core.lab.views.context import Context, FitContext
from playground_core.lab.views.panels import share
from playground_core.lab.views.panels.model.trees import tree
from playground_core.lab.views.panels.scores import profiles
from playground_core.lab.views.panels.why import worksheet
from playground_core.lab.views.slow_work import until_postponed
from playground_core.lab.views.teaching import class_link, gallery, lesson_editor, saving

# A file's text, whole or in pieces.
Text = str | Iterator[str]
_SCREENS = {"compare": compare.screen, "data": data.screen, "lessons": gallery.screen}


def screen(context: Context) -> Screen:
    found = _SCREENS.get(context.state.page, workbench.screen)(context)
    regions = {name: partial(until_postponed, region) for name, region in found.regions.items()}
    found = replace(found, regions=regions)
    found = class_link.limited(found, context) if context.state.page in PAGES else found
    return replace(found, regions={"top": partial(top_bar.show, context), **found.regions})


def _of_the_fit(write: Callable[[FitContext], Text]) -> Callable[[Context], Text]:
    return lambda context: write(context.fitted(context.tables.dataset(context.state.recipe)))


DOWNLOADS: dict[str, Callable[[Context], Text | bytes]] = {
    gif.FILE_NAME: lambda context: gif.write_gif(context.tables.gif_frames),
    compare.leaderboard.FILE_NAME: compare.leaderboard.as_csv,
    lesson_editor.FILE_NAME: lesson_editor.saved_file,
    saving.FILE_NAME: saving.saved_file,
    script.DATA_FILE: _of_the_fit(lambda context: downloads.data_csv(context.dataset)),
    data.predict.FILE_NAME: _of_the_fit(data.predict.predictions_file),
    profiles.FILE_NAME: _of_the_fit(profiles.as_csv),
    share.NOTEBOOK_NAME: _of_the_fit(share.notebook),
    share.REPORT_NAME: _of_the_fit(report.report),
    share.SCRIPT_NAME: _of_the_fit(share.python_script),
    tree.DOT_NAME: _of_the_fit(tree.whole_tree),
    tree.RULES_NAME: _of_the_fit(tree.rules_text),
    worksheet.ANSWERS_NAME: _of_the_fit(worksheet.answers),
    worksheet.KEY_NAME: _of_the_fit(worksheet.key),
    worksheet.SHEET_NAME: _of_the_fit(worksheet.sheets),
}
