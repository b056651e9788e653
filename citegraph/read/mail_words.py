"""The words of `mail_words.toml`."""

import re
import tomllib
from pathlib import Path

_WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
REPLY, FORWARD = (
    re.compile(rf"(\[[^\]]*\] ?)*({'|'.join(_WORDS['subject_prefixes'][kind])})(\[\d+\])? ?[:：]", re.IGNORECASE)
    for kind in ("reply", "forward")
)
FOLDERS: dict[str, str] = {name: kind for kind, names in _WORDS["folders"].items() for name in names}
"""What a folder or label of this name holds: drafts, deleted mails or spam."""
