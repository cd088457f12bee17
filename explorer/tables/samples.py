"""The catalogue of sample tables. `sample_data/make.py` writes their files."""

from dataclasses import dataclass, replace

from explorer.locate import project_file
from explorer.schema import ExplorerError, Task
from explorer.settings import Settings
from explorer.tables.drawing import DRAWN, drawn_table
from explorer.tables.read import read_table, table_from_frame
from explorer.tables.shapes import make_shape
from explorer.tables.table import Table
from explorer.text import shortened

CC_BY = "CC BY 4.0"
OUR_OWN = "Part of Tree Explorer"


@dataclass(frozen=True)
class Sample:
    """A sample table, what it teaches, and where it is from."""

    title: str
    teaches: str
    source: str
    licence: str
    target: str
    """Always the last column."""
    task: Task = "classification"
    generated: bool = False
    """Whether it is a shape made on request, to which `size` and `noise` apply."""


def _uci(credit: str, doi: str) -> str:
    return f"{credit}, UCI Machine Learning Repository, doi:10.24432/{doi}"


def _shape(title: str, teaches: str) -> Sample:
    return Sample(title, teaches, "Generated points", OUR_OWN, "class", generated=True)


SAMPLES: dict[str, Sample] = {
    "iris": Sample(
        "Iris flowers",
        "A first tree: two questions about petals tell three species apart.",
        _uci("R. A. Fisher, Iris", "C56C76"),
        CC_BY,
        "species",
    ),
    "wine": Sample(
        "Wine cultivars",
        "A tree picks its own features: it needs only a few of 13 measurements.",
        _uci("S. Aeberhard and M. Forina, Wine", "C5PC7J"),
        CC_BY,
        "cultivar",
    ),
    "breast_cancer": Sample(
        "Breast cancer",
        "Mistakes are not equal: missing a malignant tumour is worse than a false alarm.",
        _uci(
            "W. Wolberg, O. Mangasarian and N. Street, Breast Cancer Wisconsin (Diagnostic)",
            "C5DW2B",
        ),
        CC_BY,
        "diagnosis",
    ),
    "penguins": Sample(
        "Penguins",
        "Numbers, categories and missing values go into a tree as they are.",
        "K. Gorman and Palmer Station LTER; compiled by A. Horst, A. Hill and K. Gorman",
        "CC0",
        "species",
    ),
    "heart": Sample(
        "Heart disease",
        "Overfitting: a deep tree gets every training patient right, but not new ones.",
        _uci(
            "A. Janosi, W. Steinbrunn, M. Pfisterer and R. Detrano, Heart Disease (Cleveland)",
            "C52P4X",
        ),
        CC_BY,
        "diagnosis",
    ),
    "churn": Sample(
        "Telecom churn (simulated)",
        "A rare class: always guessing that customers stay looks accurate and finds no leaver.",
        "Simulated: no real customers",
        OUR_OWN,
        "churn",
    ),
    "concrete": Sample(
        "Concrete strength",
        "Regression: each leaf predicts a number, the average of its rows.",
        _uci("Copyright Prof. I-Cheng Yeh, Concrete Compressive Strength", "C5PK67")
        + '; I-Cheng Yeh, "Modeling of strength of high performance concrete using artificial '
        'neural networks", Cement and Concrete Research 28(12), 1797-1808 (1998)',
        CC_BY,
        "strength (MPa)",
        "regression",
    ),
    "purchases": Sample(
        "Ten purchases",
        "Small enough to check every split by hand.",
        "A made-up teaching example",
        OUR_OWN,
        "bought",
    ),
    "tennis": Sample(
        "Play tennis",
        "The textbook example of entropy, information gain and gain ratio.",
        'J. R. Quinlan, "Induction of Decision Trees", Machine Learning 1, 81-106 (1986)',
        "Published facts, quoted with credit",
        "play",
    ),
    "wifi": Sample(
        "Wi-Fi rooms (simulated)",
        "Four classes: which room is a phone in, given the signal from seven routers?",
        "Simulated: no real measurements",
        OUR_OWN,
        "room",
    ),
    "moons": _shape("Moons", "A tree follows a curve with rectangles; more depth, finer steps."),
    "circles": _shape("Circles", "It takes four questions to box in the inner ring."),
    "xor": _shape("XOR", "Neither feature helps alone, so the first question is a blind guess."),
    "blobs": _shape("Blobs", "Three clusters need two questions. Further ones only chase noise."),
    "diagonal": _shape("Diagonal", "A tree's weak spot: one slanted line becomes a staircase."),
}


def needs_no_file(dataset: str) -> bool:
    """Whether `load_sample` can make this table from the settings alone."""
    return dataset in SAMPLES or dataset == DRAWN


def load_sample(settings: Settings) -> Table:
    """The sample that `settings.dataset` names, read as an upload would be."""
    key = settings.dataset
    if key == DRAWN:
        return drawn_table(settings.drawing)
    if key not in SAMPLES:
        raise ExplorerError(
            f'There is no sample called "{shortened(key, 40)}". Use {", ".join(SAMPLES)}.'
        )
    if SAMPLES[key].generated:
        table = table_from_frame(make_shape(key, settings.size, settings.noise), key, settings)
    else:
        # The layout of our own files is known, so choices made for an upload must not apply to it.
        columns_only = Settings(kinds=settings.kinds, orders=settings.orders)
        file = project_file("sample_data", f"{key}.csv")
        table = read_table(file.read_bytes(), file.name, columns_only)
    return replace(table, reading=replace(table.reading, target=SAMPLES[key].target))
