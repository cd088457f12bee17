"""A made-up node of so many rows of each class, for the lesson on impurity."""

from collections.abc import Sequence

import numpy as np

from explorer.cart.node_rows import NodeRows
from explorer.cart.presorted import presort
from explorer.figures.common import markup
from explorer.figures.common.palette import class_colour, class_glyph
from explorer.number_format import rounded
from explorer.schema import CRITERIA, Column, Criterion
from explorer.tables.shapes import CLASS_NAMES
from explorer.text import joined


def mixed_node(counts: Sequence[int], criterion: Criterion) -> NodeRows:
    """A node with `counts` rows of each class."""
    labels = np.repeat(np.arange(len(counts)), counts)
    rows = presort(np.zeros((len(labels), 1)), (Column(""),), labels, len(counts))
    return NodeRows(rows, criterion, np.arange(len(labels)))


def _measure(criterion: Criterion) -> str:
    info = CRITERIA[criterion]
    return f"{info.label}, in {info.unit}" if info.unit else info.label


def mix_panel(counts: Sequence[int], criteria: Sequence[Criterion]) -> str:
    """The node's rows as shapes, and its impurity by each of `criteria`."""
    shapes = "".join(
        f'<i style="color:{class_colour(code)}">{class_glyph(code)}</i>' * count
        for code, count in enumerate(counts)
    )
    alt = joined([f"{count} of {name}" for count, name in zip(counts, CLASS_NAMES, strict=False)])
    tiles = "".join(
        markup.tile(rounded(mixed_node(counts, criterion).impurity, 3), _measure(criterion))
        for criterion in criteria
    )
    return (
        f'<div class="te-mixed"><div role="img" aria-label="A node with {alt}">{shapes}</div>'
        f'<div class="te-headline" role="status">{tiles}</div></div>'
    )
