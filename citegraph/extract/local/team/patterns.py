"""The regular expressions of patterns.toml."""

import re
from functools import cache

from citegraph.extract.local.lexicon import data


def either(*names: str) -> str:
    return f"(?i:{'|'.join(entry for name in names for entry in data('team/patterns')[name])})"


@cache
def pattern(*names: str) -> re.Pattern[str]:
    return re.compile(either(*names))
