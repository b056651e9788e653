"""Whether a document or a table that is about to be read with no speakers looks like a conversation."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from citegraph.read.interface import Caution

IN_DOCUMENT = Caution(
    "looks like a conversation in a form that is not known, and was read as one document, without each turn's "
    "speaker and date. Give it as JSON Lines, as .vtt, or as the app's JSON export"
)
IN_TABLE = Caution(
    "looks like a conversation in a form that is not known, and was read as rows of text, without speakers and dates. "
    "Describe it under [[sources.NAME.tables]] or [[sources.NAME.chats]]"
)
_SAMPLE = 20_000
_CLOCK = re.compile(r"(?<!\d)\d\d?:\d\d(?!\d)")
_STAMP = re.compile(
    r"(?i)(?<!\S)\S*\d[:/.-]\d\S*(?:\s[ap]\.?m\b\S*)?|\b(?:jan|feb|mar|apr|may|ju[nl]|aug|sep|oct|nov|dec) \d+,"
)
# "Ann: words", "<ann> words", or a name on a line of its own.
_LABEL = re.compile(
    r"[\W\d_]*?(?:<(?P<nick>[^<>]{1,30})> |(?P<name>[^\W\d_][^:：\t]{0,40})(?:[:：\t]\**\s?|$))(?P<words>.*)"
)
_SPEAKER_COLUMN = re.compile(r"(?i)(?:^|[._ ])(?:sender|author|(?<![_ ])from|speaker|creator|user|who)")
_TEXT_COLUMN = re.compile(r"(?i)(?:^|[._ ])(?:text|message|msg|contents?|body|utterance)$")


def is_conversation(text: str) -> bool:
    """People take turns: two or more come back, each with a time or a sentence, for a good part of the text."""
    lines = [line.strip() for line in text[:_SAMPLE].split("\n") if line.strip()]
    turns, timed = [], []
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        label = _LABEL.fullmatch(_STAMP.sub("", line).strip())
        if not label or len((name := (label["nick"] or label["name"]).strip(" *-–|,[]()")).split()) > 4:
            continue
        is_timed = any(_CLOCK.search(each) for each in ((line,) if label["words"] else (before, line, after)))
        words = label["words"] or (after if line.rstrip("*").endswith(":") else "")
        if is_timed or re.search(r"[.?!。？]$|\bI\b", words):
            turns.append(name)
        if is_timed and words:
            timed.append(name)
    counts = Counter(turns)
    regulars = [name for name in turns if counts[name] > 1]
    changes = sum(one != other for one, other in pairwise(regulars))
    is_short_talk = (len(set(timed)) > 1 and 2 * len(timed) >= len(lines)) or len(lines) == len(turns) > len(counts) > 1
    return is_short_talk or (changes >= 3 and 8 * len(regulars) >= len(lines))


def has_message_columns(columns: Sequence[str]) -> bool:
    return all(any(map(kind.search, columns)) for kind in (_SPEAKER_COLUMN, _TEXT_COLUMN))
