"""Mixed naive Bayes: the factor that it has learnt for each column."""

from typing import Any

import numpy as np

from playground_core.explanation.phrases import sentences
from playground_core.formatting import show
from playground_core.lab.figures import text
from playground_core.lab.views.blocks import Blocks
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.panels.model.bayes import gaussian_chart
from playground_core.lab.views.panels.scores.confusion import class_labels
from playground_core.naive_bayes.explain.likelihoods import divisor_remark
from playground_core.validation.columns import category_name

_MAX_COLUMNS, _MAX_CHARTS, _MAX_CATEGORIES = 20, 3, 12
_NUMERIC = "A numeric feature's factor is a Gaussian, given as the mean ± the standard deviation."
_CATEGORICAL = (
    "A category's factor is its probability given the class, after smoothing. A column of 0s and "
    "1s counts as two categories."
)


def panel(context: FitContext) -> Blocks:
    fit, model, axes = context.fit, context.fit.model, context.dataset.axes
    names, codes = fit.names.features, context.dataset.colours(fit.labels)
    rows: dict[str, Any] = {"prior": model.class_prior_}
    plotted_first = [*axes, *context.dataset.hidden][:_MAX_COLUMNS]
    n_charts, is_cut = 0, len(names) > _MAX_COLUMNS
    for at in plotted_first:
        if at in model.measured_:
            j = model.measured_.searchsorted(at)
            means, sds = model.gaussian_.theta_[:, j], np.sqrt(model.gaussian_.var_[:, j])
            pairs = zip(means, sds, strict=True)
            rows[f"{names[at]} "] = [f"{show(mean)} ± {show(sd)}" for mean, sd in pairs]
            if n_charts < _MAX_CHARTS:
                yield gaussian_chart(n_charts, names[at], means, sds, codes)
                n_charts += 1
        else:
            j, counted = model.counted_.searchsorted(at), model.categorical_
            commonest = np.argsort(-counted.category_count_[j].sum(axis=0), kind="stable")
            is_cut |= len(commonest) > _MAX_CATEGORIES
            for place in np.sort(commonest[:_MAX_CATEGORIES]):
                label = f"{names[at]}: {category_name(counted.categories_[j][place])}"
                rows[label] = np.exp(counted.feature_log_prob_[j][:, place])
    cells = zip(class_labels(context, fit.labels), zip(*rows.values(), strict=True), strict=True)
    note = sentences(
        f"{_NUMERIC} {divisor_remark(model.ddof)}" if len(model.measured_) else "",
        _CATEGORICAL if len(model.counted_) else "",
        "Later columns and rare categories are left out here." if is_cut else "",
    )
    yield text.stack(text.table({"": list(rows), **dict(cells)}, marked=[0]), text.note(note))
