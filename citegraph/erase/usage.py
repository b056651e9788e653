"""Whether words that spell a name are used as one: "ask May", and not "12 May", "#ward" or "I will cook"."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

from citegraph.core.names import TITLES, WORD
from citegraph.erase.names import Words, is_initial, is_unspaced
from citegraph.extract.local.lexicon import CLOSED, lemmas, listed, verb_form
from citegraph.resolve.given_names import mens_names

Use = Literal["sure", "likely", "doubtful", "faint"]
"""`likely` is theirs in a record or thread that they are in and no namesake is, and is listed elsewhere.
`doubtful` is always listed, and `faint` only in a record or thread that they are in."""

_REACH = 40
_SENTENCE_START = re.compile(r"[.!?\n:*•>|]|\s-\s")
_WITHIN_AN_ADDRESS = (".", "/", "_", "-", "@", "\\")
# "IV" is far oftener a drip, and "SR" a heart's rhythm.
_GENERATION = re.compile(
    r"(?:(?:,? |_)(?P<short>[JSjs]n?r|JR)|[ _](?:(?P<long>Junior|Senior)|(?P<numeral>III?)))(?![^\W_]|-)"
    r"(?:\.? (?P<following>\w+))?"
)
_AFTER_A_SPEAKER = re.compile(r"\**(?::| ?[-—]+ )")


class Neighbour(NamedTuple):
    gap: str
    word: str

    @property
    def adjacent(self) -> str:
        """In lower case, if only a space lies between."""
        return self.word.lower() if self.gap == " " else ""


def neighbours(hit: re.Match[str]) -> tuple[Neighbour, Neighbour]:
    gap, word = _first_word(hit.string[max(0, hit.start() - _REACH) : hit.start()][::-1])
    return Neighbour(gap[::-1], word[::-1]), _first_word(hit.string[hit.end() : hit.end() + _REACH])


def is_ordinary(word: str) -> bool:
    return word in CLOSED or word in _words("months") or bool(lemmas(word))


def may_be_a_name(word: str) -> bool:
    folded = word.lower()
    is_known = folded in listed("given_names") and folded not in CLOSED
    return word.istitle() and not _is_no_name(folded) and (is_known or not is_ordinary(folded))


def use_of_full_name(hit: re.Match[str], form: Words, is_label: bool) -> Use | None:
    """In a label, such as a tag or a file's name, case means nothing."""
    before, after = neighbours(hit)
    if is_unspaced(form[0]):
        return "sure" if len("".join(form)) > 2 or _ends_a_short_name(after) else "doubtful"
    if is_label or not re.search(r"\s", hit[0]):
        return "sure"
    written = WORD.findall(hit[0])
    first, lower = written[0].lower(), [word for word in written if word.islower()]
    if is_initial(form[0]) or is_initial(form[-1]):
        return None if lower else "likely" if is_ordinary(form[-1]) and before.adjacent else "sure"
    if first in CLOSED and before.adjacent in _words("subjects") - {"that"}:
        return None
    if any(is_ordinary(word) and word not in listed("name_particles") for word in lower):
        return _use_in_lower_case(written, before)
    is_date = first in _words("months") and (before.adjacent[:1].isdigit() or before.adjacent in ("in", "since"))
    is_hyphenated = any(each.gap == "-" and each.word.istitle() for each in (before, after))
    is_middle_name = before.word.istitle() and _is_only_a_given_name(before.adjacent)
    return "likely" if is_date else "doubtful" if is_hyphenated or is_middle_name else "sure"


def generation_at(text: str, position: int) -> str | None:
    """The "jr" or "iii" that ends a name there. Before a noun or a name it starts something else: "Sr. Nurse"."""
    if not (found := _GENERATION.match(text, position)):
        return None
    following = found["following"] or ""
    if following and following.lower() not in CLOSED and verb_form(following) not in ("s", "past"):
        return None
    return (found["numeral"] or (found["short"] or found["long"])[0] + "r").lower()


def generations_in(name: str) -> set[str]:
    return {found for position in range(len(name)) if (found := generation_at(name, position))}


def name_around(before: Neighbour, words: Words, after: Neighbour, is_first_name: bool) -> Words | None:
    """The other person's name that these words are a part of: "Tom Baker", "Tom B", "Lucy Ward"."""
    word = after.word.lower()
    if after.gap in (" ", "-") and after.word.istitle() and not _is_no_name(word):
        return (*words, word)
    word = before.word.lower()
    if before.gap in (" ", "-") and before.word.istitle() and not _is_no_name(word):
        is_name = not is_ordinary(word) and (not is_first_name or before.gap == "-")
        return (word, *words) if is_name or word in listed("given_names") else None
    return None


def use_of_part(hit: re.Match[str], before: Neighbour, after: Neighbour, first_names: set[str]) -> Use | None:
    """A first name or a surname alone."""
    written, word = hit[0], hit[0].lower()
    if before.gap.endswith("#"):
        return None
    if is_unspaced(word):
        return "likely" if len(word) > 2 or _ends_a_short_name(after) else "faint"
    if before.gap.endswith("@") and (before.gap != "@" or not before.word):
        return "likely"
    if before.word.lower() in TITLES and before.gap in (" ", ". ") and not (written.islower() and is_ordinary(word)):
        is_his_wife = before.word.lower() in _words("womens_titles") and first_names & mens_names()
        return "faint" if is_his_wife else "likely"
    if written.islower():
        if len(word) < 3 or all(map(is_ordinary, WORD.findall(word))):
            return "faint" if word in first_names and before.adjacent in _words("before_a_person") else None
        return "faint" if any(each.word and each.gap in _WITHIN_AN_ADDRESS for each in (before, after)) else "likely"
    if not all(map(is_ordinary, WORD.findall(word))) or written[-2:-1] == " ":  # "Mark P"
        return "faint" if len(word) < 4 and written.isupper() else "likely"
    return _use_of_ordinary_word(word, before, after, is_first_name=word in first_names, is_shouted=written.isupper())


def _use_of_ordinary_word(
    word: str, before: Neighbour, after: Neighbour, *, is_first_name: bool, is_shouted: bool
) -> Use | None:
    """It has a capital, as has a month, the first word of a sentence, and "Ward 5"."""
    is_numbered = after.word[:1].isdigit() and after.gap in (" ", "-", "/", ", ")
    if is_numbered or before.adjacent in listed("determiners", "possessives") - {"that", "both", "either"}:
        return None
    opens = not before.word or bool(_SENTENCE_START.search(before.gap))
    acts = after.adjacent in _words("finite_verbs") or verb_form(after.adjacent) in ("s", "past")
    if word in _words("months") and not opens:
        if before.word[:1].isdigit() or before.word.lower() in _words("before_a_month") | _words("months"):
            return None
        if before.adjacent in _words("before_a_month_or_a_person"):
            return "faint"
    if is_shouted or not is_first_name:
        return "faint" if acts or (not opens and before.adjacent in _words("before_a_person")) else None
    if not opens or _AFTER_A_SPEAKER.match(after.gap) or after.gap.startswith((",", "'")):
        return "likely"
    if acts or not after.adjacent or after.adjacent in _words("after_a_person"):
        return "faint" if word in _words("months") and after.adjacent in ("is", "was") else "likely"
    if after.adjacent in CLOSED:
        return None if "VERB" in lemmas(word) else "likely"
    return None if word in CLOSED else "faint"


def _use_in_lower_case(written: list[str], before: Neighbour) -> Use | None:
    """In a chat "ask mark price" is a name. "Please mark price changes" and "on the ward, Tom" are not."""
    first = written[0].lower()
    if not all(word.islower() for word in written[1:]) or before.adjacent in listed("determiners", "possessives"):
        return None
    if not all(is_ordinary(word.lower()) for word in written) or not lemmas(first).keys() & {"VERB", "ADJ"}:
        return "sure" if written[0].islower() else "likely"
    return "likely" if before.adjacent in _words("before_a_person") else None


def _ends_a_short_name(after: Neighbour) -> bool:
    """王伟 is also the start of 王伟明."""
    is_kana = "\u3040" <= after.word[:1] <= "\u30ff"
    if after.gap or not after.word or is_kana or not is_unspaced(after.word):
        return True
    return after.word.startswith(tuple(_words("after_a_short_name")))


def _is_only_a_given_name(word: str) -> bool:
    return word in listed("given_names") and not is_ordinary(word)


def _is_no_name(word: str) -> bool:
    return word in CLOSED or word in TITLES or word in _words("weekdays")


def _first_word(text: str) -> Neighbour:
    found = WORD.search(text)
    return Neighbour(text[: found.start()], found[0]) if found else Neighbour(text, "")


@cache
def _words(name: str) -> frozenset[str]:
    return frozenset(tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))[name].split())
