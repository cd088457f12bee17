"""Cross-validated scores over depth and one limit on size, as a table of buttons a criterion."""

from html import escape

import numpy as np

from explorer.evaluation.scorer import Scorer
from explorer.experiments.tune import Search
from explorer.experiments.wording import (
    choices_text,
    is_percent,
    score_text,
    score_unit,
)
from explorer.figures.common import markup, palette
from explorer.figures.common.palette import HELD_OUT
from explorer.figures.tune.curves import BEST, CHOICES_KEY, SIMPLEST
from explorer.schema import CRITERIA
from explorer.settings import SETTINGS
from explorer.text import counted

PALEST, DEEPEST = 0.04, 0.6
PALE_SHARE = 0.15
"""The worst scores share the palest colour, which leaves the rest to tell good ones apart."""


def heat_map(found: Search, current: int | None) -> str:
    """A `settings_map` as tables shaded by score. Each button's `data-pick` is its cell."""
    scores, (criteria, sizes, depths) = found.scores, found.axes.values()
    merit = scores.mean * scores.scorer.sign
    floor = min(np.quantile(merit, PALE_SHARE), merit.max() - 2 * scores.error[scores.best])
    floor = floor if floor < merit.max() else merit.min()
    heat = ((merit - floor) / (merit.max() - floor or 1)).clip(0, 1)
    buttons = iter(_buttons(found, (PALEST + heat * (DEEPEST - PALEST)).tolist(), current))

    head = "".join(f'<th scope="col">{depth or "Any"}</th>' for depth in depths)
    size_name, parts = SETTINGS[list(found.axes)[1]].title, []
    for criterion in criteria:
        rows = [
            f'<th scope="row">{size:,}</th>' + "".join(next(buttons) for _ in depths)
            for size in sizes
        ]
        side = f'<th class="te-upright" rowspan="{len(sizes)}"><span>{size_name}</span></th>'
        table = (
            f'<table class="te-heat"><caption><b>{CRITERIA[criterion].title}</b> Max depth →'
            f'</caption><tr><td colspan="2"></td>{head}</tr>'
            f"<tr>{side}{'</tr><tr>'.join(rows)}</tr></table>"
        )
        parts.append(markup.scrolling(f"Scores with {CRITERIA[criterion].title}", table))
    ramp = ",".join(palette.translucent(HELD_OUT, opacity) for opacity in (PALEST, DEEPEST))
    unit = "%" if is_percent(scores.scorer) else escape(score_unit(scores.scorer))
    if _unit(found) > 1:
        unit = f"{_unit(found):,}s of {unit}" if unit else f"{_unit(found):,}s"
    unit = unit and f" in {unit}"
    key = (
        f'<span>{escape(found.score_name)}{unit}: worse <i class="te-ramp" '
        f'style="background:linear-gradient(90deg,{ramp})"></i> better</span>{CHOICES_KEY}'
        "<span><b>bold</b>: within one standard error</span>"
        '<span><i class="te-yours"></i>your tree</span>'
    )
    return f'{"".join(parts)}<div class="te-key">{key}</div>'


def _unit(found: Search) -> int:
    """A power of 1,000 that keeps large errors, such as those of prices, as narrow as a cell."""
    largest = float(found.scores.mean.max())
    return 1000 ** int(np.log10(largest) // 3) if 1e5 <= largest < np.inf else 1


def _buttons(found: Search, opacities: list[float], current: int | None) -> list[str]:
    scores = found.scores
    best, simplest, errors, sizes = scores.best, scores.simplest, scores.error, scores.size
    good, buttons = set(scores.within(errors[best]).tolist()), []
    # The key names the unit, which would make the cells too wide.
    unit, bare = _unit(found), Scorer(scores.scorer.metric)
    for cell, mean in enumerate(scores.mean.tolist()):
        text = score_text(scores.scorer, mean)
        marks = "".join(mark for mark, at in ((BEST, best), (SIMPLEST, simplest)) if at == cell)
        choices, error = choices_text(found.choices(cell)), score_text(scores.scorer, errors[cell])
        leaves = counted(round(sizes[cell]), "leaf", "leaves")
        about = escape(f"{choices}: {text} ± {error}, about {leaves}")
        shown = score_text(bare, mean).removesuffix("%") if unit == 1 else f"{mean / unit:#.4g}"
        buttons.append(
            f'<td><button data-pick="{cell}" title="{about}"'
            + (' aria-pressed="true"' if cell == current else "")
            + f' style="background:{palette.translucent(HELD_OUT, opacities[cell])}">'
            + (f"<i>{marks}</i>" if marks else "")
            + (f"<b>{shown}</b>" if cell in good else shown)
            + "</button></td>"
        )
    return buttons
