"""The 95% interval for a mean."""

import math

_FIRST_QUANTILES = (12.706, 4.303, 3.182, 2.776)


def student_t_95(freedom: int) -> float:
    """The 97.5th percentile of Student's t, to within 0.001."""
    if freedom <= len(_FIRST_QUANTILES):
        return _FIRST_QUANTILES[freedom - 1]
    # The Cornish-Fisher series round the normal quantile.
    terms = (1.959964, 2.372272, 2.822499, 2.555849, 1.589535)
    return sum(term / freedom**power for power, term in enumerate(terms))


def mean_interval(mean: float, variance: float, rows: int) -> tuple[float, float] | None:
    """The interval for the mean of `rows` values with this mean squared deviation, if any."""
    if rows < 2:
        return None
    reach = student_t_95(rows - 1) * math.sqrt(max(variance, 0) / (rows - 1))
    return mean - reach, mean + reach
