"""How much of a clustering rests on density valleys.

A clustering tells apart its rows by some number of bits: the entropy of its cluster sizes. Joining the
clusters across their weakest borders first shares those bits out among k - 1 borders.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from clusterviz.kernels.spanning import spanning_tree
from clusterviz.scores.criteria import cluster_means
from clusterviz.scores.terrain import Terrain
from clusterviz.scores.valleys import Group, Valley

_LINKS = 10  # nearest neighbours that count as touching a point
# The standard errors at which a valley is as likely to be chance as not. A border that was drawn wherever
# the points are thinnest needs more than one that merely lies between two centres.
BETWEEN_CENTERS, SOUGHT_OUT = 1.8, 3.8
_DOUBT = 3.0  # the standard errors over which belief in a valley builds up
_PARTING_COST = 2.0  # in bits, were every point parted from all its neighbours


@dataclass(frozen=True)
class Border:
    clusters: tuple[int, int]
    bits: float
    valley: Valley

    def worth(self, needed: float) -> float:
        """Its bits if a valley surely backs them, as many below zero if surely none does."""
        return self.bits * math.tanh((self.valley.evidence - needed) / _DOUBT)


def support(terrain: Terrain, labels: np.ndarray, found: Sequence[Border], needed: float) -> float:
    """The bits that valleys back, less those that they do not, and less a charge for parting neighbours."""
    return sum(border.worth(needed) for border in found) - _PARTING_COST * parted_neighbors(terrain, labels)


def borders(terrain: Terrain, labels: np.ndarray, measure: Callable[[Group, Group], Valley]) -> list[Border]:
    """The k - 1 weakest borders that link all clusters, weakest first. Labels are 0…k-1, all in use."""
    parts = groups(terrain, labels)
    valleys = {(a, b): measure(parts[a], parts[b]) for a, b in touching(terrain, labels)}
    root, shares, found = np.arange(len(parts)), np.bincount(labels) / len(labels), []
    for pair in sorted(valleys, key=lambda pair: valleys[pair].evidence):
        a, b = root[pair[0]], root[pair[1]]
        if a != b:
            found.append(Border(pair, bits_between(shares[a], shares[b]), valleys[pair]))
            shares[a] += shares[b]
            root[root == b] = a
    return found


def bits_between(first: float, second: float) -> float:
    """The entropy lost by joining two clusters that hold these shares of the rows."""
    both = first + second
    return float(first * np.log2(both / first) + second * np.log2(both / second))


def groups(terrain: Terrain, labels: np.ndarray) -> list[Group]:
    order = np.argsort(labels, kind="stable")
    return [Group(terrain, rows) for rows in np.split(order, np.cumsum(np.bincount(labels))[:-1])]


def touching(terrain: Terrain, labels: np.ndarray) -> list[tuple[int, int]]:
    """The pairs of clusters that hold neighbouring points, and enough other near pairs to link them all."""
    k, theirs = labels.max() + 1, labels[terrain.neighbors[:, :_LINKS]]
    rows, ranks = np.nonzero(theirs != labels[:, None])
    links = np.column_stack([labels[rows], theirs[rows, ranks]])
    pairs = np.concatenate([links, spanning_tree(cluster_means(terrain.points, labels))[0]])
    return [divmod(code, int(k)) for code in np.unique(pairs.min(axis=1) * k + pairs.max(axis=1)).tolist()]


def parted_neighbors(terrain: Terrain, labels: np.ndarray) -> float:
    """The share of near neighbours that are in different clusters."""
    return float((labels[terrain.neighbors[:, :_LINKS]] != labels[:, None]).mean())
