"""Leiden's algorithm, run on each namespace alone, so that the result doesn't depend on what shares its shard."""

from typing import Any

import numpy as np
import pyarrow
from graspologic_native import leiden_csr  # type: ignore[import-untyped]
from numpy.typing import NDArray

from citegraph.store import Session

_RESOLUTION = 0.7
"""At the usual 1, a committee and its meetings are cut into arbitrary halves."""
_MOST_TIES = 60_000
"""In one namespace. Beyond it, each entity keeps an even share of its strongest ties, and at least one."""

Array = NDArray[Any]


def define_communities(session: Session, fewest: int) -> None:
    """From the tables `nodes` and `ties`, leaves `communities`: the nodes of those with at least `fewest`."""
    starts = [0, *session.column("SELECT max(node) + 1 FROM nodes GROUP BY namespace ORDER BY 1")]
    one, other, weight = map(np.asarray, session.db.execute("FROM ties").fetchnumpy().values())
    node, other, weight = np.append(one, other), np.append(other, one), np.tile(weight, 2)
    # To share a hub with someone says little. Weights are whole numbers until here, so their order changes no sum.
    degree = np.bincount(node, weight)
    strength = weight / np.sqrt(degree[node] * degree[other])
    order = np.argsort(node.astype(np.int64) * starts[-1] + other)
    node, other, strength = node[order], other[order], strength[order]
    community, bounds = np.arange(starts[-1]), np.searchsorted(node, starts)
    for start, end, first, last in zip(starts, starts[1:], bounds, bounds[1:], strict=False):
        if first < last:
            own = slice(first, last)
            community[start:end] = start + _leiden(end - start, node[own] - start, other[own] - start, strength[own])
    community = _absorb_small(community, node, other, strength, fewest)
    kept = np.flatnonzero(np.bincount(community)[community] >= fewest)
    session.db.register("found", pyarrow.table({"node": kept, "community": community[kept]}))
    session.db.execute("CREATE TEMP TABLE communities AS FROM found")
    session.db.unregister("found")


def _leiden(size: int, node: Array, other: Array, strength: Array) -> Array:
    """Each tie is given both ways, sorted. Returns the community of each node, numbered below `size`."""
    if len(node) > 2 * _MOST_TIES:
        node, other, strength = _strongest(node, other, strength, max(1, _MOST_TIES // size))
    rows = np.searchsorted(node, np.arange(size + 1))
    _, found = leiden_csr(rows, other.astype(np.int32), strength, size, resolution=_RESOLUTION, seed=1)
    return np.fromiter(map(found.get, range(size)), np.intp, size)


def _strongest(node: Array, other: Array, strength: Array, most: int) -> list[Array]:
    """The ties that are among the strongest of either end."""
    import polars as pl

    ties = pl.DataFrame({"node": node, "other": other, "strength": strength})
    ends = [pl.min_horizontal("node", "other").alias("low"), pl.max_horizontal("node", "other").alias("high")]
    is_strong = pl.col("strength").rank("ordinal", descending=True).over("node") <= most
    marked = ties.with_columns(*ends, is_strong=is_strong)
    kept = marked.join(marked.filter("is_strong"), ["low", "high"], "semi", maintain_order="left")
    return [kept[name].to_numpy(writable=True) for name in ties.columns]


def _absorb_small(community: Array, node: Array, other: Array, strength: Array, fewest: int) -> Array:
    """A community that is too small joins the one at the end of its strongest tie."""
    is_way_out = (np.bincount(community)[community[node]] < fewest) & (community[node] != community[other])
    node, other, strength = node[is_way_out], other[is_way_out], strength[is_way_out]
    # Both ends of a tie rank it alike, so the only cycles are pairs that choose each other.
    order = np.lexsort((np.maximum(node, other), np.minimum(node, other), -strength))
    small, best = np.unique(community[node[order]], return_index=True)
    itself = np.arange(len(community))
    into = itself.copy()
    into[small] = community[other[order[best]]]
    into = np.where(into[into] == itself, np.minimum(into, itself), into)
    while (into != into[into]).any():
        into = into[into]
    absorbed: Array = into[community]
    return absorbed
