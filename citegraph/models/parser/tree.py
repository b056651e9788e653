"""The best-scoring tree over a sentence's words, by Chu, Liu and Edmonds' algorithm."""

import numpy as np
from numpy.typing import NDArray


def best_tree(arcs: NDArray[np.float32]) -> list[int]:
    """Takes a row for each word and a column for each head, the root first. Gives each word's column; just one is 0."""
    scores = np.vstack([np.zeros(arcs.shape[1]), arcs])
    np.fill_diagonal(scores, -np.inf)
    heads = _spanning_tree(scores)[1:]
    if np.count_nonzero(heads == 0) > 1:
        # A tree can't do without one arc from the root, and at this price it takes no second.
        scores[:, 0] -= len(scores) * float(np.ptp(arcs)) + 1
        heads = _spanning_tree(scores)[1:]
    return [int(head) for head in heads]


def _spanning_tree(scores: NDArray[np.float64]) -> NDArray[np.intp]:
    """Each node takes its best head. A cycle is shrunk to one node, and opened where that loses least."""
    heads: NDArray[np.intp] = scores.argmax(axis=1)
    cycle = np.array(_cycle(heads), np.intp)
    if not cycle.size:
        return heads
    rest = np.setdiff1d(np.arange(len(scores)), cycle)
    head_inside = scores[np.ix_(rest, cycle)]
    head_outside = scores[np.ix_(cycle, rest)] - scores[cycle, heads[cycle]][:, None]
    shrunk = np.full((len(rest) + 1, len(rest) + 1), -np.inf)
    shrunk[:-1, :-1] = scores[np.ix_(rest, rest)]
    shrunk[:-1, -1] = head_inside.max(axis=1)
    shrunk[-1, :-1] = head_outside.max(axis=0)

    *heads_of_rest, head_of_cycle = _spanning_tree(shrunk)
    for row, head in enumerate(heads_of_rest):
        heads[rest[row]] = rest[head] if head < len(rest) else cycle[head_inside[row].argmax()]
    heads[cycle[head_outside[:, head_of_cycle].argmax()]] = rest[head_of_cycle]
    return heads


def _cycle(heads: NDArray[np.intp]) -> list[int]:
    rooted = {0}
    for node in range(len(heads)):
        path: list[int] = []
        while node not in rooted:
            if node in path:
                return path[path.index(node) :]
            path.append(node)
            node = int(heads[node])
        rooted.update(path)
    return []
