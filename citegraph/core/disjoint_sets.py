"""Union-find, as a mapping from each item to its parent. A root has no entry."""

from typing import TypeVar

Item = TypeVar("Item")


def find(parents: dict[Item, Item], item: Item) -> Item:
    while (parent := parents.get(item)) is not None:
        grandparent = parents.get(parent, parent)
        parents[item] = grandparent
        item = grandparent
    return item
