"""The patterns of `wording.toml`, and the words of a name."""

import re
import tomllib
import unicodedata
from functools import lru_cache
from pathlib import Path

import regex

WORDING = tomllib.loads(Path(__file__).with_name("wording.toml").read_text("utf-8"))
SENTENCE_PATTERNS = {name: "|".join(patterns) for name, patterns in WORDING["sentence"].items()}
_WORD = regex.compile(r"[\pL\pM\pN]+[+#]*")


@lru_cache(maxsize=100_000)
def words(name: str) -> tuple[str, ...]:
    """In lower case, with no accents and no leading article."""
    plain = re.sub("[\u0300-\u036f]|^the ", "", unicodedata.normalize("NFKD", name.casefold()))
    return tuple(_WORD.findall(plain))
