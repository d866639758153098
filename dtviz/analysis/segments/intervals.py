"""95% intervals and quantiles, for many groups of rows at once."""

import numpy as np

from dtviz.kernels import Floats, Longs

_Z = 1.959963984540054
_T_OF_FEW = (12.7062, 4.3027, 3.1824, 2.7764, 2.5706)  # for 1 to 5 degrees of freedom


def wilson(rates: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    """Wilson's score interval. Unlike rate ± error, it holds for few rows and for rates near 0."""
    middle = sizes * rates + _Z**2 / 2
    reach = _Z * np.sqrt(sizes * rates * (1 - rates) + _Z**2 / 4)
    low, high = (middle - reach) / (sizes + _Z**2), (middle + reach) / (sizes + _Z**2)
    return np.clip(low, 0, rates), np.clip(high, rates, 1)


def around_mean(means: Floats, variances: Floats, sizes: Floats) -> tuple[Floats, Floats]:
    """Student's interval. ``variances`` are mean squared deviations. One row gives no interval."""
    freedom = np.where(sizes > 1 + 1e-9, sizes - 1, np.nan)
    reach = _student(freedom) * np.sqrt(variances / freedom)
    return means - reach, means + reach


def _student(freedom: Floats) -> Floats:
    """The 97.5% point of Student's t: from a table, and beyond it by Fisher's expansion."""
    terms = (
        (79 * _Z**9 + 776 * _Z**7 + 1482 * _Z**5 - 1920 * _Z**3 - 945 * _Z) / 92160,
        (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
        (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
        (_Z**3 + _Z) / 4,
        _Z,
    )
    from_table = np.interp(freedom, range(1, len(_T_OF_FEW) + 1), _T_OF_FEW)
    return np.where(freedom <= len(_T_OF_FEW), from_table, np.polyval(terms, 1 / freedom))


def quartiles(groups: Longs, values: Floats, weights: Floats, sizes: Floats) -> list[Floats]:
    """Each group's least value, quartiles and greatest value, as pandas finds them among repeated
    rows.

    A group's weights are scaled to add up to its size, which is its number of cases.
    """
    order = np.lexsort((values, groups))
    groups, values, weights = groups[order], values[order], weights[order]
    ends = np.cumsum(weights * sizes[groups] / np.bincount(groups, weights)[groups])
    starts = sizes.cumsum() - sizes

    def case_at(places: Floats) -> Floats:
        found = np.searchsorted(ends, starts + places + 0.5)
        return np.asarray(values.take(found, mode="clip"))

    def quantile(share: float) -> Floats:
        places = (sizes - 1) * share
        below, above = case_at(np.floor(places)), case_at(np.ceil(places))
        return np.where(sizes > 0, below + places % 1 * (above - below), np.nan)

    firsts, lasts = (np.searchsorted(groups, np.arange(len(sizes)) + n) for n in (0, 1))
    least, most = (
        np.where(sizes > 0, values.take(at, mode="clip"), np.nan) for at in (firsts, lasts - 1)
    )
    return [least, quantile(0.25), quantile(0.5), quantile(0.75), most]
