"""For text: the words that separate the classes, and each word's part in one prediction."""

import numpy as np

from playground_core.formatting import show
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.figures import text
from playground_core.lab.figures.diagrams import charts
from playground_core.lab.figures.palette import style
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import Blocks, Chart, form
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.panels.scores.confusion import class_labels
from playground_core.validation.checks import Array, Floats

_WORDS_A_SIDE = 8


def _word_scores(fit: Fit) -> Floats:
    """What one use of each word adds to each class's score, shaped (classes, words)."""
    if fit.entry.picture.terms == "weights":
        weights = fit.model.coef_
        return weights if len(weights) > 1 else np.vstack([np.zeros_like(weights), weights])
    logs = fit.model.feature_log_prob_
    if fit.entry.picture.terms == "presence":  # A word that is present also stops being absent.
        with np.errstate(divide="ignore"):
            return logs - np.log1p(-np.exp(logs))
    return logs


def _leads(fit: Fit, favoured: int, rival: int) -> Floats:
    scores = _word_scores(fit)
    with np.errstate(invalid="ignore"):
        return np.nan_to_num(scores[favoured] - scores[rival], nan=0, posinf=np.inf, neginf=-np.inf)


def _bars(
    context: FitContext, name: str, labels: list[str], leads: Floats, favoured: int, rival: int
) -> Blocks:
    fit = context.fit
    finite = np.abs(leads[np.isfinite(leads)])
    longest = 1.3 * finite.max() if finite.any() else 1.0
    labels = [
        label + (" (∞)" if np.isinf(lead) else "")
        for label, lead in zip(labels, leads, strict=True)
    ]
    codes = context.dataset.colours(fit.labels[[rival, favoured]])
    colours = [style(codes[int(lead > 0)]).colour for lead in leads]
    title = (
        f"← {text.shorten(str(fit.labels[rival]), 14)}   log-odds   "
        f"{text.shorten(str(fit.labels[favoured]), 14)} →"
    )
    figure = charts.bars(labels, leads.clip(-longest, longest), title, colours)
    summary = "; ".join(
        f"{label} {show(lead, 3)}" for label, lead in zip(labels, leads, strict=True)
    )
    yield Chart(name, figure, summary, charts.bars_height(len(labels)))
    if np.isinf(leads).any():
        yield text.note(
            "∞: one class never used this word in training. With no smoothing that rules the "
            "class out, whatever the other words say."
        )


def informative_words(context: FitContext) -> Blocks:
    fit = context.fit
    yield text.title("The most informative words")
    if len(fit.labels) > 2:
        with np.errstate(invalid="ignore"):
            scores = np.nan_to_num(_word_scores(fit), neginf=-1e9, posinf=1e9)
        leads = [own - np.delete(scores, at, axis=0).max(axis=0) for at, own in enumerate(scores)]
        best = [
            ", ".join(fit.names.features[at] for at in np.argsort(-lead)[:_WORDS_A_SIDE])
            for lead in leads
        ]
        yield text.table({"class": class_labels(context, fit.labels), "words": best})
        return
    lead = _leads(fit, 1, 0)
    uses = 0 if fit.entry.picture.terms == "weights" else fit.model.feature_count_.sum(axis=0)
    order = np.lexsort((-uses * np.sign(lead), -lead))
    shown = list(dict.fromkeys([*order[:_WORDS_A_SIDE], *order[-_WORDS_A_SIDE:]]))
    yield from _bars(context, "words", [fit.names.features[at] for at in shown], lead[shown], 1, 0)
    yield form(forms.note("Open Why to type a message of your own."))


def word_shares(context: FitContext, message: Array) -> Blocks:
    """How far each word of the message moves the odds between the two leading classes."""
    fit = context.fit
    counts = fit.prepare(message)[0]
    if fit.entry.picture.terms == "presence":
        counts = (counts > fit.model.binarize).astype(float)
    rival, favoured = sorted(np.argsort(-fit.respond(message)[0], kind="stable")[:2].tolist())
    used = np.flatnonzero(counts)
    leads = _leads(fit, favoured, rival)[used] * counts[used]
    order = np.argsort(-np.abs(leads), kind="stable")[: 2 * _WORDS_A_SIDE]
    if len(order):
        words = [fit.names.features[at] for at in used[order]]
        yield from _bars(context, "shares", words, leads[order], favoured, rival)
