"""Restates a tree and its rows in the units and categories that went into a pipeline."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from explorer.arrays import Floats
from explorer.foreign.pipeline import Origin, Origins
from explorer.foreign.source import Nodes
from explorer.schema import Column


class Decoding:
    """A column for each of a model's features, except that a category's indicators share one.

    A row reaches the same leaf of `restated(subsets(nodes))` as its library gives it, once it has
    been through `merged` and then `unscaled`.
    """

    def __init__(self, origins: Origins, categories: Mapping[int, Column]) -> None:
        self._origins = origins
        self._encoded = [j for j, origin in enumerate(origins) if origin.encoding]
        groups: dict[object, list[int]] = {}
        for j, origin in enumerate(origins):
            groups.setdefault(j if origin.level is None else origin.encoding, []).append(j)
        self._groups = list(groups.values())
        self._place = np.zeros(len(origins), dtype=np.int64)
        self._scaled: dict[int, Origin] = {}
        self.columns: list[Column] = []
        used: Counter[str] = Counter()
        for at, group in enumerate(self._groups):
            self._place[group], origin = at, origins[group[0]]
            column = categories.get(group[0], Column(""))
            if origin.encoding:
                column = Column("", "category", origin.encoding.levels)
            elif origin.scaled:
                self._scaled[at] = origin
            used[origin.name] += 1
            repeat = f" ({used[origin.name]})" if used[origin.name] > 1 else ""
            self.columns.append(replace(column, name=origin.name + repeat))

    def merged(self, X: Floats) -> Floats:
        """The library's values, with each encoded category as one column of levels."""
        if not self._encoded:
            return X
        merged = np.asfortranarray(X[:, [group[0] for group in self._groups]])
        for at, group in enumerate(self._groups):
            members = [self._origins[j] for j in group]
            if not (encoding := members[0].encoding):
                continue
            cells = merged[:, at]
            if encoding.codes:
                cells[:] = np.where(np.isnan(cells), np.nan, np.searchsorted(encoding.codes, cells))
                continue
            rest = set(range(len(encoding.levels))) - {origin.level for origin in members}
            cells[:] = rest.pop() if len(rest) == 1 else len(encoding.levels)
            for j, origin in zip(group, members, strict=True):
                cells[X[:, j] * origin.scale + origin.shift > 0.5] = origin.level
        return merged

    def subsets(self, nodes: Nodes) -> Nodes:
        """The tree on `merged` rows: a split on an encoded category asks for levels."""
        left_codes, swap = dict(nodes.left_codes), np.zeros(len(nodes.left), dtype=bool)
        encoded = (nodes.left >= 0) & np.isin(nodes.feature, self._encoded)
        for node in np.flatnonzero(encoded).tolist():
            j, threshold = int(nodes.feature[node]), nodes.threshold[node]
            origin, listed = self._origins[j], nodes.left_codes.get(node)
            if origin.level is not None:
                # XGBoost's threshold can be the "on" value itself, give or take rounding.
                on = (1 - origin.shift) / origin.scale
                swap[node] = on + 1e-5 * abs(on) > threshold if listed is None else 1 not in listed
                left_codes[node] = [origin.level]
            elif origin.encoding:
                codes = np.array(origin.encoding.codes)
                left = codes <= threshold if listed is None else np.isin(codes, listed)
                if j in nodes.zero_is_missing:
                    left[codes == 0] = nodes.missing_left[node]
                swap[node] = left.mean() > 0.5  # The shorter list makes the question.
                left_codes[node] = np.flatnonzero(left ^ swap[node]).tolist()
        numeric = (j for j in nodes.zero_is_missing if not self._origins[j].encoding)
        takes_missing = nodes.takes_missing
        if takes_missing is not None:
            filled = [j for j, o in enumerate(self._origins) if o.imputed or o.encoding]
            takes_missing = takes_missing & ~np.isin(nodes.feature, filled)
        return replace(
            nodes,
            takes_missing=takes_missing,
            left=np.where(swap, nodes.right, nodes.left),
            right=np.where(swap, nodes.left, nodes.right),
            missing_left=nodes.missing_left ^ swap,
            feature=self._place[np.where(nodes.left >= 0, nodes.feature, 0)],
            left_codes=left_codes,
            zero_is_missing=frozenset(int(self._place[j]) for j in numeric),
        )

    def restated(self, nodes: Nodes) -> Nodes:
        """A tree from `subsets`, with its thresholds as they were before scaling."""
        threshold, magnitude = nodes.threshold.copy(), np.abs(nodes.threshold)
        for at, origin in self._scaled.items():
            asks, (cuts, plain) = _asking(nodes, at), self._cuts(nodes, at)
            threshold[asks] = plain[np.searchsorted(cuts, threshold[asks])]
            magnitude[asks] = (magnitude[asks] + 1) * origin.scale
        zero = nodes.zero_is_missing - self._scaled.keys()
        return replace(nodes, threshold=threshold, magnitude=magnitude, zero_is_missing=zero)

    def unscaled(self, nodes: Nodes, X: Floats) -> Floats:
        """`merged` rows as they were before scaling, for a tree from `subsets`."""
        X = X.copy(order="F") if self._scaled else X
        for at, origin in self._scaled.items():
            cells, (cuts, plain) = X[:, at], self._cuts(nodes, at)
            if at in nodes.zero_is_missing:
                cells[cells == 0] = np.nan
            # Rounding gives back 3 for 2.9999999999999996, and must carry no row across a split.
            decimals = 12 - int(np.ceil(np.log10(abs(origin.shift) + origin.scale)))
            values = np.round(cells * origin.scale + origin.shift, decimals)
            band = np.searchsorted(cuts, cells)
            low, high = np.append(-np.inf, np.nextafter(plain, np.inf)), np.append(plain, np.inf)
            cells[:] = np.clip(values, low[band], high[band])
        return X

    def _cuts(self, nodes: Nodes, at: int) -> tuple[Floats, Floats]:
        """A column's thresholds, rising: as the library has them, and before scaling."""
        cuts, origin = np.unique(nodes.threshold[_asking(nodes, at)]), self._scaled[at]
        plain = cuts * origin.scale + origin.shift
        for k in range(1, len(plain)):
            plain[k] = max(plain[k], np.nextafter(plain[k - 1], np.inf))
        return cuts, plain


def _asking(nodes: Nodes, at: int) -> np.ndarray:
    return (nodes.feature == at) & (nodes.left >= 0) & np.isfinite(nodes.threshold)
