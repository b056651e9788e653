"""The patterns of `wording.toml`, and the words of a name."""

import tomllib
from pathlib import Path

from citegraph.core.names import WORD, fold

WORDING = tomllib.loads(Path(__file__).with_name("wording.toml").read_text("utf-8"))
SENTENCE_PATTERNS = {name: "|".join(patterns) for name, patterns in WORDING["sentence"].items()}


def words(name: str) -> list[str]:
    return WORD.findall(fold(name).removeprefix("the "))
