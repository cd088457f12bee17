"""A category's gain with one branch for each value, and its gain ratio, as HTML."""

from collections.abc import Mapping
from html import escape

from explorer.cart.node_rows import NodeRows
from explorer.explain.arithmetic import Unit, in_unit
from explorer.explain.multiway import MultiwayScore, binary_gain, identifier_score
from explorer.figures.common import markup
from explorer.number_format import fixed
from explorer.text import shortened

LISTED_CATEGORIES = 8
DECIMALS = 3
"""As the textbooks print them."""


def multiway_story(node_rows: NodeRows, feature: int, score: MultiwayScore, unit: Unit) -> str:
    """A category's gain both ways, and why CART asks yes or no."""
    factor, columns = in_unit("entropy", unit), node_rows.data.columns
    name = escape(shortened(columns[feature].name, 40, [column.name for column in columns]))
    gain, binary = (
        fixed(bits * factor, DECIMALS) for bits in (score.gain, binary_gain(node_rows, feature))
    )
    return (
        f'<div class="te-panel"><p><b>With one branch for each value</b>, as in ID3 and C4.5, '
        f"<b>{name}</b> gains <b>{gain}</b> {unit} of entropy. Its best yes-or-no question gains "
        f"{binary}. CART asks yes or no because many branches leave few rows in each, and it can "
        "ask about the same feature again further down.</p></div>"
    )


def multiway_table(
    node_rows: NodeRows, scores: Mapping[int, MultiwayScore], chosen: int, unit: Unit
) -> str:
    """The leading categories and the `chosen` one, above an ID. `data-pick` is a feature."""
    factor, names = in_unit("entropy", unit), [column.name for column in node_rows.data.columns]
    leading = sorted(scores, key=lambda feature: -scores[feature].gain)[:LISTED_CATEGORIES]

    def cells(score: MultiwayScore) -> list[str]:
        figures = score.gain * factor, score.split_information * factor, score.gain_ratio
        return [f"{score.branches:,}", *(fixed(figure, DECIMALS) for figure in figures)]

    rows = [
        [
            f'<button data-pick="{feature}" aria-pressed="{str(feature == chosen).lower()}">'
            f"{escape(shortened(names[feature], 26, names))}</button>",
            *cells(scores[feature]),
        ]
        for feature in sorted({*leading, chosen})
    ]
    rows.append(["<i>A row ID</i>", *cells(identifier_score(node_rows))])
    head = "Category", "Branches", "Gain", "Split information", "Gain ratio"
    why = markup.note(
        "An ID, such as a row's number, would put each row in a pure branch of its own. It would "
        "gain most, yet predict nothing. Gain ratio divides the gain by the split information, "
        "which grows with the branches. On few rows an ID can still lead."
    )
    table = markup.table("Gain with one branch for each value", head, rows)
    return f'<div class="te-panel te-multiway">{table}{why}</div>'
