"""The geometry of an entity's neighbourhood: a few facts as labelled spokes, laid out so that nothing overlaps."""

import unicodedata
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate

from citegraph.core.database import Connection
from citegraph.query.entity import Neighbour, closest_neighbours

_NODE_HEIGHT, _ARROW = 32, 9
_LETTER_WIDTH, _PADDING = 7.6, 24


@dataclass(frozen=True)
class Box:
    x: int
    y: int
    """Its left edge and its middle."""
    width: int
    text: str
    height: int = _NODE_HEIGHT


@dataclass(frozen=True)
class Spoke:
    neighbour: Neighbour
    node: Box
    label: Box
    line: str
    arrow: str


@dataclass(frozen=True)
class Drawing:
    width: int
    height: int
    centre: Box
    spokes: list[Spoke]


@dataclass(frozen=True)
class Picture:
    wide: Drawing
    narrow: Drawing
    total: int
    """How many facts hold, drawn or not."""


def draw_neighbourhood(db: Connection, entity_id: str, name: str, at: datetime) -> Picture | None:
    neighbours, total = closest_neighbours(db, entity_id, at)
    return Picture(_fan(name, neighbours), _tree(name, neighbours), total) if neighbours else None


def _fan(name: str, neighbours: list[Neighbour]) -> Drawing:
    """The entity in the middle, with half its neighbours on each side."""
    width, row, node_width, centre_width, run, bend = 1040, 48, 190, 190, 150, 80
    half = (len(neighbours) + 1) // 2
    height = half * row + 16
    middle_x, middle_y = width // 2, height // 2
    spokes = []
    for side, group in ((1, neighbours[:half]), (-1, neighbours[half:])):
        for number, each in enumerate(group):
            y = middle_y + (2 * number + 1 - len(group)) * row // 2
            start = middle_x + side * centre_width // 2
            knee, turn, tip = start + side * bend, start + side * bend // 2, start + side * (bend + run)
            spokes.append(
                Spoke(
                    each,
                    _box(min(tip, tip + side * node_width), y, node_width, each.name),
                    _box(min(knee, tip), y - 12, run, _label(each), padding=0),
                    f"M{start} {middle_y} C{turn} {middle_y} {turn} {y} {knee} {y} H{tip}",
                    _arrow(tip, y, side, each.is_outgoing),
                )
            )
    return Drawing(width, height, _box(middle_x - centre_width // 2, middle_y, centre_width, name), spokes)


def _tree(name: str, neighbours: list[Neighbour]) -> Drawing:
    """For a phone: the entity on top, and its neighbours down a trunk."""
    width, row, top, trunk, tip = 340, 48, 20, 12, 160
    spokes = []
    for number, each in enumerate(neighbours, 1):
        y = top + number * row + 6
        line = f"M{trunk} {y - row - 10 if number > 1 else top} V{y - 10} q0 10 10 10 H{tip}"
        label = _box(trunk + 4, y - 12, tip - trunk - 8, _label(each), padding=0)
        spokes.append(
            Spoke(each, _box(tip, y, width - tip - 3, each.name), label, line, _arrow(tip, y, 1, each.is_outgoing))
        )
    return Drawing(width, top + len(neighbours) * row + 26, _box(1, top, 240, name), spokes)


def _label(neighbour: Neighbour) -> str:
    return neighbour.predicate.replace("_", " ") + "?" * (neighbour.status == "disputed")


def _arrow(tip: int, y: int, side: int, is_outgoing: bool) -> str:
    """It points from the subject to the object."""
    point, base = (tip, tip - side * _ARROW) if is_outgoing else (tip - side * (_ARROW + 4), tip - side * 4)
    return f"M{point} {y} L{base} {y - 4} V{y + 4} Z"


def _box(x: int, y: int, width: int, text: str, padding: int = _PADDING) -> Box:
    """SVG doesn't shorten text to fit. Capitals are wider than other letters, and an East Asian one counts as two."""
    room, text = (width - padding) / _LETTER_WIDTH, text[:width]
    widths = list(accumulate(2 if unicodedata.east_asian_width(c) in "WF" else 1.3 if c.isupper() else 1 for c in text))
    if widths and widths[-1] > room:
        text = text[: sum(each <= room - 1 for each in widths)].rstrip() + "…"
    return Box(x, y, width, text)
