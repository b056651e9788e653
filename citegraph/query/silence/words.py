"""The word lists of `words.toml`."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from citegraph.core.cues import any_of
from citegraph.core.names import WORD


def words_of(text: str) -> list[str]:
    return WORD.findall(text)


@cache
def listed(*names: str) -> frozenset[str]:
    return frozenset(word for name in names for word in _lists()[name].split())


@cache
def phrases(name: str) -> re.Pattern[str]:
    return any_of(_lists()[name])


@cache
def idioms(predicate: str) -> re.Pattern[str]:
    return any_of(_lists()["idioms"].get(predicate, []))


@cache
def _lists() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
