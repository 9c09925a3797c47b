"""The report: an experiment and its result, written for someone who has not seen the app."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from playground_core.explanation.phrases import listed, sentences
from playground_core.lab.experiment.dataset.proposal import propose
from playground_core.lab.experiment.dataset.steps import Fill
from playground_core.lab.experiment.evaluate.scores import headline_interval, headline_scores
from playground_core.lab.experiment.recipe import link
from playground_core.lab.figures import text
from playground_core.lab.state.state import ADDRESS
from playground_core.lab.views import hiding, messages
from playground_core.lab.views.blocks import Blocks, Box, Chart, until_refused
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.controls.model_form import model_in_words
from playground_core.lab.views.data.set_up import how_tested
from playground_core.lab.views.document import document
from playground_core.lab.views.hiding import AnswerKind
from playground_core.lab.views.panels.model.words import informative_words
from playground_core.lab.views.panels.scores import profiles
from playground_core.lab.views.panels.why import importance
from playground_core.lab.views.plot import canvas, captions
from playground_core.lab.views.teaching import saving

_MAX_NAMES = 100
_HIDDEN = "This is hidden, as it would show the answer to an exercise."
# The whole plot, with none of a panel's marks.
_PLAIN_VIEW = {"panel": "about", "view.zoom": None}


def report(context: FitContext) -> Iterator[str]:
    work = context.state.work.with_recipe(context.state.recipe.changed(_PLAIN_VIEW))
    state = replace(context.state, work=work, frame=None, move=None)
    plain = replace(context, state=state).fitted(context.dataset)

    def content() -> Blocks:
        yield from _opening(plain)
        yield from _result(plain)
        yield from _picture(plain)
        yield from _data(plain)
        yield from until_refused(_drivers(plain), "info")
        yield from _caveats(plain)
        yield from _source(context)

    return document(_question(plain), content())


def _section(title: str, *content: text.Html | None) -> text.Html:
    return text.stack(text.tag("h2", title), *content)


def _question(context: FitContext) -> str:
    dataset = context.dataset.as_given
    names = [f"“{text.shorten(column.name, 40)}”" for column in dataset.features]
    features = listed(names) if len(names) <= 3 else text.count(len(names), "feature")
    if context.dataset.distances is not None:
        return "Which clusters do these distances form?"
    if dataset.task == "cluster":
        return f"Which clusters do the rows form, by {features}?"
    return f"How well can “{text.shorten(dataset.target_title, 60)}” be predicted from {features}?"


def _opening(context: FitContext) -> Blocks:
    recipe = context.recipe
    name = recipe.upload.name if recipe.upload else recipe.source.label
    origin = " (generated data)" if recipe.source.maker else ""
    question = recipe["question"]
    yield text.stack(
        text.tag("h1", _question(context)),
        text.note(f"Data: {name}{origin} · Model: {recipe.entry.label}"),
        text.notice(text.with_maths(question), "info") if question else None,
    )


def _result(context: FitContext) -> Blocks:
    yield _section("The result")
    yield from messages.risks(context)
    weak = captions.weak_clusters(context)
    meaning = _about_clusters if context.dataset.task == "cluster" else _about_scores
    if weak:
        yield text.notice(weak)
    yield text.scores(*captions.headline(context), ranges=captions.ranges(context))
    yield text.paragraph(text.tag("b", _verdict(context)), *meaning(context))


def _verdict(context: FitContext) -> str:
    """How the test score's interval compares with the baseline."""
    if hiding.hides(context, AnswerKind.MAIN_SCORES):
        return "The scores are hidden, as they are the answer to an exercise."
    if context.dataset.task == "cluster":
        return ""
    if not len(context.dataset.test):
        return "No rows were held out, so this doesn't show how well new rows are predicted."
    ends = headline_interval(context.scoring, context.fit)
    if ends is None:
        return "No interval can be given for the test score, so treat it with caution."
    baseline = headline_scores(context.recipe, context.fit)["baseline"]
    if ends[0] <= baseline <= ends[1]:
        return "The test rows don't show that the model is better than the baseline."
    is_better = (ends[1] < baseline) == context.scoring.metric.lower_is_better
    return f"On the test rows, the model is {'better' if is_better else 'worse'} than the baseline."


def _about_scores(context: FitContext) -> Iterator[str]:
    metric = context.scoring.metric
    yield f"The {metric.name} is {metric.meaning}."
    yield f"{'Lower' if metric.lower_is_better else 'Higher'} is better."
    yield "The baseline is the score of a guess that ignores the features."
    if len(context.dataset.test):
        yield "The test score is the one to go by, as the model did not learn from those rows."
    if any(captions.ranges(context).values()):
        yield "The range beside it is a 95% interval."
    yield from captions.about_the_score(context)
    if context.threshold is not None:
        positive = context.dataset.classes[context.dataset.positive]
        yield f"A row is predicted “{positive}” if the model's output is above the threshold."


def _about_clusters(context: FitContext) -> Iterator[str]:
    yield (
        "The silhouette runs from −1 to 1. Near 1, rows are much closer to their own cluster than "
        "to any other, and near 0 the clusters overlap."
    )
    if target := context.dataset.target:
        yield (
            f"The adjusted Rand index is 1 if the clusters match the column {target.name}, which "
            "the model never saw, and near 0 for a random grouping."
        )
    if context.fit.entry.has_centroids:
        yield "The inertia is the sum of the rows' squared distances from their clusters' centres."


def _picture(context: FitContext) -> Blocks:
    yield _section("The plot")
    shown = canvas.show(context, context.dataset, context)
    if chart := next((block for block in shown if isinstance(block, Chart)), None):
        yield chart
        key = ["" if context.dataset.is_text else "Each point is a row."]
        if chart.figure["layout"].get("images") and context.dataset.task != "cluster":
            key.append("The shading is the model's prediction for a row at that place.")
        yield text.note(*key, *captions.about_the_plot(context))
    else:
        yield text.note(_HIDDEN)


def _data(context: FitContext) -> Blocks:
    dataset, recipe, table = context.dataset, context.recipe, context.table
    names = [column.name for column in dataset.as_given.features]
    total = len(table) - len(table.erased) + len(table.filtered_out)
    used = (
        f"{'All' if len(dataset) == total else f'{len(dataset):,} of the'} {total:,} rows are used."
    )
    facts = {
        "Rows": sentences(used, *dataset.notes, *captions.moved_rows(context)),
        "Split": _split(context),
        "Features": sentences(f"{listed(names, _MAX_NAMES)}.", *_preparation(context)),
        "Columns left out": sentences(*_left_out(context)),
        "Model": f"{model_in_words(context)}. {recipe.entry.about.definition}",
        "Source": recipe.source.credit and f"{recipe.source.credit}.",
    }
    lines = (text.paragraph(text.tag("b", f"{k}:"), fact) for k, fact in facts.items() if fact)
    yield _section("The data and the model", *lines)


def _preparation(context: FitContext) -> Iterator[str]:
    fit = context.fit.as_given
    columns = *fit.dataset.features, fit.dataset.target
    if coded := [column.name for column in columns if column and column.missing_code]:
        yield f"In {listed(coded, _MAX_NAMES)}, one number was taken as a code for a missing value."
    if fit.dataset.has_missing and fit.step(Fill):
        yield "A missing value is filled in with the training rows' median or commonest category."
    if context.dataset.projection is not None:
        components = text.count(len(context.dataset.features), "principal component")
        yield f"The model is given their first {components} (PC1 and so on) in their place."


def _split(context: FitContext) -> str:
    dataset = context.dataset
    if not len(dataset.test):
        return "None: the model was fitted on all the rows that are used."
    return (
        f"The model learnt from {text.count(len(dataset.train), 'training row')}, and was scored "
        f"on {text.count(len(dataset.test), 'test row')} ({how_tested(dataset)})."
    )


def _left_out(context: FitContext) -> Iterator[str]:
    """The unused columns, grouped by the reason."""
    dataset, recipe = context.dataset.as_given, context.recipe
    used = {column.name for column in (*dataset.features, dataset.target) if column}
    names = [name for name in context.table.by_name if name not in used]
    if not names or recipe.source.maker or context.dataset.distances is not None:
        return
    reasons = propose(recipe, context.table, recipe["data.target"]).unused
    grouped = defaultdict(list)
    for name in names:
        grouped[reasons.get(name, "not chosen as features")].append(name)
    for reason, group in grouped.items():
        yield f"{listed(group, _MAX_NAMES)} ({reason})."


def _drivers(context: FitContext) -> Blocks:
    is_cluster = context.dataset.task == "cluster"
    yield _section("What each cluster is like" if is_cluster else "What drives the prediction")
    if is_cluster:
        is_hidden = hiding.hides_panel(context, "groups")
        yield text.note(_HIDDEN) if is_hidden else profiles.summary(context)
    elif context.dataset.is_text:
        is_hidden = hiding.hides(context, AnswerKind.MODEL)
        yield from [text.note(_HIDDEN)] if is_hidden else informative_words(context)
    elif hiding.hides_panel(context, "importance"):
        yield text.note(_HIDDEN)
    else:
        yield Box("pair", importance.summary(context))


def _caveats(context: FitContext) -> Blocks:
    recipe, is_cluster = context.recipe, context.dataset.task == "cluster"
    found = [] if hiding.hides(context, hiding.FIT_NOTES) else list(context.fit.notes)
    found += [*captions.advice(context), *captions.limits(context)]
    if recipe.upload and recipe.upload.notes:  # They quote cells, so they are only counted.
        notes = text.count(len(recipe.upload.notes), "note")
        found.append(f"The playground's Data page has {notes} on how the file was read.")
    if is_cluster:
        found.append(
            "Other features, scaling or settings can give other clusters, or more or fewer."
        )
    elif len(context.dataset.test):
        found.append(
            "The test score holds only for new rows like these. It is optimistic if it was used to "
            "choose the model, its settings or its features."
        )
    else:
        found.append("A score on the training rows is usually better than that on new rows.")
    items = (text.tag("li", caveat) for caveat in found)
    yield _section("Caveats", text.tag("ul", *items))


def _source(context: FitContext) -> Blocks:
    shared, site = saving.shared_recipe(context), context.state.choices.get(ADDRESS, "")
    address = site + link.write_link(shared)
    if site:
        opening = text.tag("a", "Open this experiment in Classical ML Playground", href=address)
        way = text.stack(text.paragraph(opening), text.details("The link as text", address))
    else:
        words = "To open this experiment, add this to the address of Classical ML Playground:"
        way = text.note(words, text.tag("span", address, class_="pg-link"))
    privacy = (
        "This report holds the file's rows only as its plots show them. Beside them it has only "
        "names of columns and categories, and summaries. The link holds no row, so it asks for the "
        "same file."
    )
    yield _section(
        "The link",
        way,
        text.note("The link can't hold all of this experiment. Ask the sender for a saved file.")
        if link.fit_query(shared)[1]
        else None,
        text.note(privacy) if context.recipe.upload else None,
    )
