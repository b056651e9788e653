"""Generated episodes for measuring at scale, and their floor: the least that any build of them must do."""

import json
import random
import time
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb

CONFIG = """
[search]
vectors = false
[policies.home]
predicate = "lives_in"
require = "any"
[policies.allergy]
predicate = "allergic_to"
require = "any"
"""
_EPISODES_A_PERSON = 7
_TOWNS, _THINGS, _DAYS = 800, 2_500, 5_500
_MOVES = 0.2
"""How often an episode gives a person's other town."""


def episodes(numbers: Iterable[int], size: int, namespaces: int = 1) -> Iterator[dict[str, Any]]:
    """Some of a corpus of `size` episodes. Each gives one person's record number, their town and a liking."""
    for number in numbers:
        chance, namespace = random.Random(number), number % namespaces
        person = chance.randrange(size // _EPISODES_A_PERSON // namespaces) * namespaces + namespace
        traits = random.Random(f"person {person}")
        name = f"{_word(traits, 2)} {_word(traits, 3)}"
        towns = [f"Town {traits.randrange(_TOWNS)}" for _ in range(2)]
        town, thing = towns[chance.random() < _MOVES], f"Thing {chance.randrange(_THINGS)}"
        objects = {"has_mrn": (str(person), "Identifier"), "lives_in": (town, "Location"), "likes": (thing, "Thing")}
        yield {
            "id": f"e{number}",
            "namespace": f"n{namespace}",
            "occurred_at": str(date(2010, 1, 1) + timedelta(chance.randrange(_DAYS))),
            "content": f"{name} has the record number {person}. {name} lives in {town}. {name} likes {thing}.",
            "triples": [
                {"subject": name, "subject_type": "Person", "predicate": key, "object": value, "object_type": type}
                for key, (value, type) in objects.items()
            ],
        }


def write(path: Path, records: Iterable[dict[str, Any]]) -> Path:
    with path.open("w") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    return path


def floor_seconds(path: Path) -> float:
    start = time.perf_counter()
    with TemporaryDirectory() as folder, duckdb.connect(Path(folder, "floor.duckdb")) as db:
        db.execute("SET VARIABLE path = ?", [str(path)])
        db.execute(Path(__file__).with_name("floor.sql").read_text("utf-8"))
    return time.perf_counter() - start


def _word(chance: random.Random, syllables: int) -> str:
    return "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(syllables)).title()
