"""Statements that technical mail and terse minutes give, and that are misread or tell a colleague nothing."""

import re

from citegraph.core.config.ontology import VALUE
from citegraph.extract.interface import Candidate
from citegraph.extract.local.lexicon import CLOSED, lemmas
from citegraph.extract.local.team.patterns import pattern

_WORD = re.compile(r"\w+")
# Marks around what a parser takes for no word, and so leaves out.
_LEFT_OUT = re.compile(r"[\"“<]|://|, but\b")
_PRESENT = re.compile(r"(?!(?:is|was|has)\b)\w+s\b")


def is_noise(statement: Candidate) -> bool:
    if not statement.phrase:
        return False
    if pattern("wish").search(statement.quote) or _is_garbled(statement):
        return True
    if statement.object in statement.subject or pattern("argument").fullmatch(statement.subject):
        return True
    # "The loop reads a line" explains a program, whereas "the fee is $40" is news.
    is_general = statement.subject_type == VALUE and statement.object_type == VALUE and _PRESENT.match(statement.phrase)
    return bool(is_general and not re.search(r"[\dA-Z]", statement.object)) or _is_vague(statement)


def _is_garbled(statement: Candidate) -> bool:
    """Whether the object stops within a word, or joins words that a quotation or an address stood between."""
    words = _WORD.findall(statement.object)
    quote, at, gaps = statement.quote, statement.quote.find(" ".join(words[:2])), []
    for word in words if at >= 0 else ():
        if (found := quote.find(word, at)) < 0:
            return False  # It was reworded.
        gaps.append(quote[at:found])
        at = found + len(word)
    is_cut = at >= 0 and re.match(r"[^\s'’,/—–.]\w", quote[at : at + 2])
    return bool(is_cut) or any(_LEFT_OUT.search(gap) and _WORD.search(gap) for gap in gaps)


def _is_vague(statement: Candidate) -> bool:
    """ "Added a comment on the issue" does not say which."""
    words = [word for word in _WORD.findall(statement.object) if word not in CLOSED]
    vague = [word for word in words if pattern("vague").fullmatch(word)]
    return bool(vague) and all(word in vague or "ADJ" in lemmas(word) for word in words)
