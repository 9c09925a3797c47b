"""The working behind an SVM's prediction: a score, its sign, and with several classes a vote."""

import numpy as np

from playground_core.arithmetic import show
from playground_core.checks import Array, Floats
from playground_core.svm.classifier import SVC, settle_ties
from playground_core.svm.regressor import SVR
from playground_core.svm.score_steps import Scored, distance_step, score_steps
from playground_core.working import Evidence, Names, Step, Working, explain

# With more pairs than this, only the winner's contests are listed.
MOST_CONTESTS = 15


@explain.register
def _regression(model: SVR, row: Array, names: Names) -> Working:
    x = model.check_query([row])[0]
    signs = "Here y is +1 for a row above the tube and −1 for one below; rows inside have α = 0."
    scored = score_steps(model, model._machines[0], x, names, f"predicted {names.target}", signs)
    count = len(model.support_)
    sentence = (
        f"The predicted {names.target} is {show(scored.score)}: the bias plus a pull from each of "
        f"the {count:,} support vectors, the rows on or outside the tube."
    )
    return Working(sentence, scored.steps, scored.score, evidence=Evidence(scored.heaviest))


@explain.register
def _classification(model: SVC, row: Array, names: Names) -> Working:
    x = model.check_query([row])[0]
    if len(model.classes_) > 2:
        return _vote(model, x, names)
    scored = _contest(model, 0, x, names)
    winner, size = model.classes_[int(scored.score > 0)], abs(scored.score)
    if size == 0:
        reason = "the score is 0, so the point is on the boundary: a tie goes to the first class"
    else:
        place = "on the edge of" if abs(size - 1) < 1e-9 else "inside" if size < 1 else "outside"
        side = "above" if scored.score > 0 else "below"
        reason = f"the score of {show(scored.score)} is {side} 0; the point is {place} the margin"
    sentence = f"Predicted {winner}, as {reason}."
    return Working(sentence, scored.steps, winner, evidence=Evidence(scored.heaviest))


def _contest(model: SVC, index: int, x: Floats, names: Names) -> Scored:
    machine, (first, second) = model._machines[index], model.classes_[list(model._pairs()[index])]
    signs = f"y is +1 for {second} and −1 for {first}."
    scored = score_steps(model, machine, x, names, "score", signs)
    score, steps = float(settle_ties(np.array([scored.score]))[0]), scored.steps
    if model._kernel.name == "linear" and machine.w is not None and machine.norm:
        steps = [*steps, distance_step(machine.w, score)]
    return Scored(steps, score, scored.heaviest)


def _vote(model: SVC, x: Floats, names: Names) -> Working:
    labels, pairs = model.classes_, model._pairs()
    scores = settle_ties(model._scores(x[None])[0])
    victors = [pair[int(score > 0)] for pair, score in zip(pairs, scores, strict=True)]
    votes = np.bincount(victors, minlength=len(labels))
    best, runner_up = np.argsort(-votes, kind="stable")[:2].tolist()
    first, second = sorted((best, runner_up))
    scored = _contest(model, pairs.index((first, second)), x, names)

    listed = [i for i, pair in enumerate(pairs) if len(pairs) <= MOST_CONTESTS or best in pair]
    contests = {
        "−1": [str(labels[pairs[index][0]]) for index in listed],
        "+1": [str(labels[pairs[index][1]]) for index in listed],
        "score": scores[listed].tolist(),
        "vote": [str(labels[victors[index]]) for index in listed],
    }
    remark = "A score above 0 votes for the +1 class, and any other for the −1 class."
    if len(listed) < len(pairs):
        remark += f" Of the {len(pairs)} pairs, these are the ones with {labels[best]}."
    opening = (
        f"Each pair of classes has its own SVM and one vote. Here is the one for {labels[first]} "
        f"against {labels[second]}, the two leading classes, in full."
    )
    steps = [
        Step("Take the classes in pairs", remark=opening),
        *scored.steps,
        Step("Score every pair in the same way", table=contests, remark=remark),
        Step("Count the votes", table={"class": list(map(str, labels)), "votes": votes.tolist()}),
    ]
    sentence = (
        f"Predicted {labels[best]}, which wins {votes[best]} of its {len(labels) - 1} contests"
    )
    if votes[runner_up] == votes[best]:
        rivals = ", ".join(map(str, labels[votes == votes[best]][1:]))
        sentence += f": a tie with {rivals}, which goes to the first class"
    return Working(f"{sentence}.", steps, labels[best], evidence=Evidence(scored.heaviest))
