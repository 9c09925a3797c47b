"""The one table of settings behind the controls, the link and the saved file."""

from dataclasses import replace

from playground_core.lab.catalogue.controls import (
    AUTO,
    Choice,
    Control,
    NumberText,
    Slider,
    Text,
    Texts,
    seed,
)
from playground_core.lab.catalogue.data.source import TASKS
from playground_core.lab.catalogue.metrics import METRICS
from playground_core.lab.catalogue.places import Drawing, Edits, Rectangle, Weights

PAGES = (*TASKS, "compare")
SLOTS = tuple(f"m{number}" for number in range(1, 7))

TASK = Choice(
    "task",
    "Task",
    "Predict a class, predict a number, or find groups.",
    "classify",
    options={task: task.capitalize() for task in TASKS},
)
TARGET = Text("data.target", "Target", "The column to predict.")
X_AXIS = Text("data.x", "X axis", "The feature on the horizontal axis.")
Y_AXIS = Text("data.y", "Y axis", "The feature on the vertical axis.")
EXTRA = Texts(
    "data.extra",
    "More features",
    "The model uses these too; the plot becomes a slice.",
    folded=True,
)
MISSING_VALUES = Choice(
    "data.gaps",
    "Missing values",
    "Automatic keeps them for a model that takes gaps, and else leaves them out; filling uses the "
    "training rows' median or commonest value.",
    "auto",
    options={"auto": "Automatic", "drop": "Leave out", "fill": "Fill"},
    folded=True,
)
COMPONENTS = Slider(
    "data.components",
    "Principal components",
    "The model gets this many directions of greatest spread in place of the features, and the "
    "plot shows the first two.",
    None,
    low=1,
    high=50,
    integer=True,
    before=(None, "off"),
    folded=True,
    parameter="n_components",
)
DISTANCES = Choice(
    "data.distances",
    "Rows are",
    "A square table with 0 on its diagonal can be read as the distances between its rows.",
    True,
    options={True: "Distances", False: "Points"},
)
UPGRADE = Texts("data.upgrade", "Upgrade", "What an old link must convert once its file is read.")
FILE = (
    Text("data.digest", "File", "Identifies the file.", longest=64),
    Text("data.read", "Reading", "How to read the file.", "", longest=4000),
    UPGRADE,
)
POINTS = Drawing("data.points", "Drawn points", "Rows added or erased by hand.", Edits())
SPLIT = (
    Slider(
        "split.test_size",
        "Test size",
        "Hides this share of the rows from the model, to score it on.",
        0.3,
        low=0,
        high=0.9,
        step=0.05,
        folded=True,
        parameter="test_size",
    ),
    seed("split.random_state", "Split seed", "another choice of test rows"),
    Slider(
        "split.folds",
        "Folds",
        "Cross-validation holds out each of this many parts of the training rows in turn.",
        5,
        low=2,
        high=20,
        integer=True,
        after=(None, "leave one out"),
        parameter="cv",
    ),
    Slider(
        "split.repeats",
        "Repeats",
        "Cuts the folds afresh this many times, which steadies the scores of a small table.",
        None,
        low=1,
        high=10,
        integer=True,
        before=(None, "auto"),
    ),
)
TABLE_SPLIT = (
    Choice(
        "split.by",
        "Test rows",
        "Automatic takes the latest rows of a series in time, and otherwise draws at random.",
        "auto",
        options={
            "auto": "Automatic",
            "random": "At random",
            "last": "The last rows",
            "group": "Whole groups",
            "marked": "Marked in a column",
        },
        folded=True,
    ),
    Text("split.time", "In order of", "Says which rows are the last.", when=("by", ("last",))),
    Text("split.group", "Group", "Rows that agree in this stay together.", when=("by", ("group",))),
    Text("split.marker", "Marked in", "Says which rows to test on.", when=("by", ("marked",))),
    Text("split.mark", "Marked as", "The test rows' value there.", when=("by", ("marked",))),
    Choice(
        "split.copies",
        "Duplicate rows",
        "A test row with a copy among the training rows is not unseen, and flatters the score.",
        "together",
        options={"together": "Keep together", "apart": "Split freely"},
        folded=True,
    ),
)
POSITIVE = Text("positive", "Positive class", "The class that you are looking for.")
SCALING = Choice(
    "prep.scaling",
    "Scaling",
    "Puts the features on a like scale before the model sees them. Automatic is a z-score, unless "
    "that would change no prediction.",
    "none",
    options={
        AUTO: "Automatic",
        "none": "None",
        "z-score": "Z-score",
        "min-max": "Min-max",
        "robust": "Robust",
    },
)
DDOF = Choice(
    "prep.ddof",
    "Z-score divides by",
    "Textbooks differ on this, so match yours.",
    0,
    options={0: "n", 1: "n − 1"},
    folded=True,
    when=("scaling", (AUTO, "z-score")),
)
DEGREE = Slider(
    "prep.degree",
    "Polynomial degree",
    "Adds powers and products of the features, so that straight models can bend.",
    1,
    low=1,
    high=15,
    integer=True,
    parameter="degree",
)
TERMS = Choice(
    "prep.terms",
    "Powers and products",
    "High powers dwarf low ones, and escape a penalty, unless each is made a z-score.",
    "z-score",
    options={"z-score": "Rescaled", "raw": "As they are"},
    folded=True,
    when=("degree", tuple(DEGREE.numbers()[1:])),
)
BINS = Slider(
    "prep.bins",
    "Bins",
    "Cuts each numeric column into this many equal ranges.",
    5,
    low=2,
    high=20,
    integer=True,
)
WORDS = (
    Choice(
        "prep.text",
        "Words as",
        "TF-IDF counts a word for less the more messages use it.",
        "counts",
        options={"counts": "Counts", "tf-idf": "TF-IDF"},
    ),
    Slider(
        "prep.max_features",
        "Vocabulary",
        "Keeps only this many of the commonest words.",
        1000,
        low=5,
        high=1000,
        log=True,
        integer=True,
        parameter="max_features",
    ),
)
CHANCE_THRESHOLD = Slider(
    "threshold",
    "Threshold",
    "The positive class is predicted when its probability is above this.",
    0.5,
    low=0,
    high=1,
    step=0.01,
)
SCORE_THRESHOLD = replace(
    CHANCE_THRESHOLD,
    help="The positive class is predicted when its score is above this.",
    default=0.0,
    low=-3,
    high=3,
    step=0.05,
)
FALSE_ALARM_COST = Slider(
    "cost.false_alarm",
    "False alarm costs",
    "The price of wrongly predicting the positive class.",
    1,
    low=1,
    high=100,
    log=True,
    integer=True,
)
COSTS = (
    FALSE_ALARM_COST,
    replace(
        FALSE_ALARM_COST,
        key="cost.miss",
        label="Miss costs",
        help="The price of missing a row of the positive class.",
    ),
)


def _view_choices(names: str) -> list[Control]:
    """Their options depend on the fit, so the view that offers one checks its value."""
    return [Text(f"view.{name}", name.capitalize(), "") for name in names.split()]


WEIGHTS = Weights("weights", "Your line", "A straight model's weights, in the original units.")
PANEL = Text("panel", "Panel", "The open panel.", longest=40)
COMPARE_VIEW = (PANEL, *_view_choices("solid dashed"))
SCORE_BY_TASK = {
    task: Choice(
        "score",
        "Score",
        "Judges the model everywhere: above the plot, in folds and curves, and on Compare.",
        "auto",
        options={"auto": "Automatic"}
        | {id: metric.title for id, metric in METRICS.items() if metric.task == task},
    )
    for task in ("classify", "regress")
}
VIEW = (
    PANEL,
    Rectangle("view.zoom", "Zoom", "The part of the plot that is in view."),
    *_view_choices(
        "node tree feature pair across up doubt drawn resample film column curve fold data"
    ),
    *_view_choices("level term size unit"),
    *_view_choices("step sums exercise seed"),
    *_view_choices("truth actual given kind positive cutoff"),
    NumberText("view.cut", "Threshold", "Rows at or below this go left."),
    Texts("view.left", "Go left", "Rows of these categories go left, and all others right."),
    Texts("probe", "Probe", "The point whose prediction is explained.", longest=1100),
    Texts("slice", "Slice", "Names and values of the features that are not plotted."),
)
TEACHING = (
    Text("question", "Question", "Shown above the plot. Maths goes between dollar signs."),
    Texts("show", "Controls to show", "Everyone who opens the link sees only these.", longest=2000),
    Texts("hide", "Hide until Reveal", "Panels, the scores or the boundary.", longest=1000),
    Text("lesson", "Lesson", "The open lesson and step.", longest=60),
)
