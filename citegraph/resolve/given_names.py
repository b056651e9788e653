"""What is known of given names: their nicknames, and where they come second. All take words of normal forms."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nicknames import NickNamer

# The library is made for searching old records, and has "Mary" for Maureen and "Bill" for Robert. That is enough for a
# doubt. To join, a nickname must be the start of the name, or one of these.
_SURE_NICKNAMES = {
    "andrew": "andy",
    "anthony": "tony",
    "charles": "charlie chuck",
    "daniel": "danny",
    "david": "dave",
    "deborah": "debbie",
    "edward": "eddie ted",
    "elizabeth": "beth betty liz lizzie",
    "jacob": "jake",
    "james": "jim jimmy",
    "jennifer": "jenny",
    "john": "johnny",
    "joseph": "joe joey",
    "katherine": "kate kathy katie",
    "kathryn": "kate kathy katie",
    "lawrence": "larry",
    "margaret": "maggie peggy",
    "michael": "mick mike",
    "nicholas": "nick",
    "rebecca": "becky",
    "richard": "dick rick",
    "robert": "bob bobby",
    "stephen": "steve",
    "steven": "steve",
    "susan": "sue susie",
    "thomas": "tom tommy",
    "william": "bill billy",
}
_LONGEST_CLIPPING = 5

# Common Chinese, Korean and Vietnamese family names, which are usually written first.
_LEADING_SURNAME = """cai cao chan chen cheng cheung cho choi deng feng gao guo han he hoang hu huang huynh jang jeong
    jiang jung kang kim lam lau le lee leung li liang lim lin liu lu luo ma ng nguyen park peng pham phan shin song sun
    tan tang tran vu wang wong wu xie xu yang yao ye yi yoon yu yuan zhang zhao zheng zhou zhu"""
LEADING_SURNAMES = frozenset(_LEADING_SURNAME.split())


@cache
def sure_nicknames(name: str) -> frozenset[str]:
    """A clipping drops two letters or more, since "Ann" and "Anna" may be sisters, and is no name like "Carol"."""
    clippings = (
        nick
        for nick in _names().nicknames_of(name)
        if name.startswith(nick) and len(nick) <= min(len(name) - 2, _LONGEST_CLIPPING) and not _is_a_full_name(nick)
    )
    return frozenset({*clippings, *_SURE_NICKNAMES.get(name, "").split()})


@cache
def related_names(name: str) -> frozenset[str]:
    """Whatever else someone of this given name might be called."""
    full_names = _names().canonicals_of(name)
    fellows = (nick for full in full_names if name in sure_nicknames(full) for nick in sure_nicknames(full))
    return frozenset({*_names().nicknames_of(name), *sure_nicknames(name), *full_names, *fellows} - {name})


@cache
def mens_names() -> frozenset[str]:
    """With "Mrs", such a name is her husband's."""
    lines = Path(__file__).with_name("mens_names.txt").read_text("utf-8").splitlines()
    return frozenset(name for line in lines if not line.startswith("#") for name in line.split())


def is_given_name(word: str) -> bool:
    return word not in LEADING_SURNAMES and bool(related_names(word))


def same_given_name(word: str, other: str) -> bool:
    is_initial = word == other[0] or other == word[0]
    return word == other or is_initial or word in sure_nicknames(other) or other in sure_nicknames(word)


def _is_a_full_name(word: str) -> bool:
    return sum(len(nick) < len(word) for nick in _names().nicknames_of(word)) > 1


@cache
def _names() -> "NickNamer":
    from nicknames import NickNamer

    return NickNamer()
