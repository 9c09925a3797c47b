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
    count_slider,
    fraction_slider,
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
    "Predict a class, predict a number, or find clusters.",
    "classify",
    options={task: task.capitalize() for task in TASKS},
)
TARGET = Text("data.target", "Target", "The column to predict.")
LOG_TARGET = Choice(
    "data.log_target",
    "Log of the target",
    "Fits the logarithm of a skewed target. Predictions and scores stay in the original units.",
    False,
    folded=True,
)
X_AXIS = Text("data.x", "X axis", "The feature on the horizontal axis.")
Y_AXIS = Text("data.y", "Y axis", "The feature on the vertical axis.")
EXTRA = Texts(
    "data.extra",
    "Features",
    "The columns that the model learns from, beside the plotted ones.",
    longest=200_000,
    folded=True,
)
MISSING_VALUES = Choice(
    "data.gaps",
    "Missing values",
    "Keep lets a model skip a missing value if it can, and otherwise fills in the training rows' "
    "median or most common category. Automatic leaves the row out, except for C4.5.",
    "auto",
    options={"auto": "Automatic", "keep": "Keep", "drop": "Leave out", "fill": "Fill"},
    folded=True,
)
FILTER = (
    Text("data.filter", "Only rows where", "The other rows are left out, before the split."),
    Choice(
        "data.filter_by",
        "Comparison",
        "A row with a missing value passes only “is not”.",
        "eq",
        options={"eq": "is", "ne": "is not", "lt": "<", "le": "≤", "gt": ">", "ge": "≥"},
    ),
    Text("data.filter_value", "Value", "A category, a number, or a date as year-month-day."),
)
COMPONENTS = count_slider(
    "data.components",
    "Principal components",
    "PCA replaces the features with this many directions of greatest variance (n_components). "
    "The plot shows the first two.",
    None,
    high=50,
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
# The step of UPGRADE for an experiment that was saved before its axes were chosen.
OPEN_AXES = "axes"
RARE_CATEGORIES = Choice(
    "data.rare",
    "Rare categories",
    "Pool gives a column's rare and unseen categories one input, “other”, in one-hot encoding.",
    "pool",
    options={"pool": "Pool", "keep": "Keep apart"},
    folded=True,
)
FILE = (
    RARE_CATEGORIES,
    Text("data.digest", "File", "Identifies the file.", longest=64),
    Text("data.read", "Reading", "How to read the file.", "", longest=4000),
    Texts("data.missing", "Missing-value codes", "Column names, each with its code for missing."),
    UPGRADE,
)
POINTS = Drawing("data.points", "Drawn points", "Rows added or erased by hand.", Edits())
SPLIT = (
    Slider(
        "split.test_size",
        "Test size",
        "The fraction of the rows that is held out from training, to test the model (test_size).",
        0.3,
        low=0,
        high=0.9,
        step=0.05,
        folded=True,
        parameter="test_size",
    ),
    seed("split.random_state", "Split seed", "another choice of test rows"),
    count_slider(
        "split.folds",
        "Folds",
        "Cross-validation holds out each of this many parts of the training rows in turn.",
        5,
        low=2,
        high=20,
        after=(None, "leave one out"),
        parameter="cv",
    ),
    count_slider(
        "split.repeats",
        "Repeats",
        "Repeats cross-validation with new folds, which makes a small table's scores vary less.",
        None,
        high=10,
        before=(None, "auto"),
    ),
)
TABLE_SPLIT = (
    Choice(
        "split.by",
        "Test rows",
        "Automatic keeps repeated measures together, and tests a time series on its latest rows.",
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
    Text("split.time", "In order of", "The column that orders the rows.", when=("by", ("last",))),
    Text("split.group", "Group", "Each group's rows stay together.", when=("by", ("group",))),
    Text("split.marker", "Marked in", "The column that marks them.", when=("by", ("marked",))),
    Text("split.mark", "Marked as", "The value that marks a test row.", when=("by", ("marked",))),
    Choice(
        "split.copies",
        "Duplicate rows",
        "A test row that also occurs among the training rows makes the test score too optimistic.",
        "together",
        options={"together": "Keep together", "apart": "Split freely"},
        folded=True,
    ),
)
POSITIVE = Text("positive", "Positive class", "The class that you are looking for.")
SCALING = Choice(
    "prep.scaling",
    "Scaling",
    "Puts the features on a similar scale before training. Automatic uses z-scores "
    "(standardisation), unless that would change no prediction.",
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
    "The variance divides by n or by n − 1 (ddof). Choose the one that your textbook uses.",
    0,
    options={0: "n", 1: "n − 1"},
    folded=True,
    when=("scaling", (AUTO, "z-score")),
)
DEGREE = count_slider(
    "prep.degree",
    "Polynomial degree",
    "Adds powers and products of the features, so that a linear model can fit a curve (degree).",
    1,
    high=15,
    parameter="degree",
)
TERMS = Choice(
    "prep.terms",
    "Powers and products",
    "Rescaling makes each term a z-score, so that a penalty treats high and low powers alike.",
    "z-score",
    options={"z-score": "Rescaled", "raw": "As they are"},
    folded=True,
    when=("degree", tuple(DEGREE.numbers()[1:])),
)
SLOPES = Choice(
    "prep.slopes",
    "Slopes",
    "A slope of its own for each category adds an interaction: the number times the category.",
    "same",
    options={"same": "The same", "own": "One each"},
    when=("degree", (1,)),
)
BINS = count_slider(
    "prep.bins", "Bins", "Cuts each numeric column into this many equal ranges.", 5, low=2, high=20
)
WORDS = (
    Choice(
        "prep.text",
        "Words as",
        "TF-IDF gives less weight to a word that occurs in many messages.",
        "counts",
        options={"counts": "Counts", "tf-idf": "TF-IDF"},
    ),
    count_slider(
        "prep.max_features",
        "Vocabulary",
        "Keeps only this many of the most frequent words (max_features).",
        1000,
        low=5,
        high=1000,
        log=True,
        parameter="max_features",
    ),
)
PROBABILITY_THRESHOLD = fraction_slider(
    "threshold",
    "Threshold",
    "The positive class is predicted when its probability is above this.",
    0.5,
)
SCORE_THRESHOLD = replace(
    PROBABILITY_THRESHOLD,
    help="The positive class is predicted when its score is above this.",
    default=0.0,
    low=-3,
    high=3,
    step=0.05,
)
FALSE_ALARM_COST = count_slider(
    "cost.false_alarm",
    "False alarm costs",
    "The cost of a false positive: wrongly predicting the positive class.",
    1,
    high=100,
    log=True,
)
COSTS = (
    FALSE_ALARM_COST,
    replace(
        FALSE_ALARM_COST,
        key="cost.miss",
        label="Miss costs",
        help="The cost of a false negative: missing a row of the positive class.",
    ),
)


def _view_choices(names: str) -> list[Control]:
    """Free-text settings. Their options depend on the fit, so each panel checks its own."""
    return [Text(f"view.{name}", name.capitalize(), "") for name in names.split()]


WEIGHTS = Weights("weights", "Your line", "A linear model's weights, in the original units.")
PANEL = Text("panel", "Panel", "The open panel.", longest=40)
PLOT = Text("view.plot", "Plot", "The whole model, or a slice through it.", longest=40)
COMPARE_VIEW = (PANEL, PLOT, *_view_choices("solid dashed"))
_CLASS_METRICS = [id for id, metric in METRICS.items() if metric.task == "classify"]
_MAIN_METRICS = 6
SCORE_BY_TASK = {
    task: Choice(
        "score",
        "Score",
        "The metric used above the plot, in cross-validation and learning curves, and on Compare.",
        "auto",
        options={"auto": "Automatic"}
        | {id: metric.title for id, metric in METRICS.items() if metric.task == task},
        groups=dict.fromkeys(_CLASS_METRICS[_MAIN_METRICS:], "More scores"),
    )
    for task in ("classify", "regress")
}
RANKING = ("view.rank", "view.top", "view.among")
VIEW = (
    PANEL,
    PLOT,
    Rectangle("view.zoom", "Zoom", "The part of the plot that is in view."),
    *_view_choices(
        "node tree feature pair across up doubt drawn resample film column curve fold data"
    ),
    *_view_choices("level term size unit"),
    *_view_choices("step sums exercise seed"),
    *_view_choices("truth actual given kind positive cutoff"),
    *_view_choices("rank top among"),
    *_view_choices("chart bins binning statistic margin grid_x grid_y"),
    *_view_choices("family coefficients names point solve goal"),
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
