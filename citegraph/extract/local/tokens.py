"""A sentence as tokens that know their place in the episode."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from citegraph.extract.local.lexicon import (
    AUXILIARIES,
    CLOSED,
    data,
    entry_length,
    is_role,
    is_symptom,
    lemmas,
    listed,
    verb_form,
)

_LETTER = r"[\w\u0300-\u036f\u0900-\u0963]"
_TOKEN = re.compile(
    rf"""[\w.+-]{{1,64}}@[\w-]+(?:\.[\w-]+)+ | https?://\S+
    | (?i:\b(?:[hcrsfdywn]/[opuctva](?:/d|['’]?e?d)?\b | w/ | (?:[a-z]\.){{2,}}))
    | (?i:\b(?:mrs?|ms|mx|dr|prof|st|mt|jr|sr|vs|inc|corp|ltd|co|pt)\.(?=.))
    | \b(?:[A-Z]\ ){{1,4}}[B-HJ-Z]\b(?![.'’/-]\w)(?=\ [a-z])
    | \b[A-Z]\.(?=\s+[^\W\d_])
    | [$£€]?{_LETTER}+(?:(?:[-'’&]|(?<=\d)[.,/:](?=\d)|\.(?=(?:com|io|ai|js|org|net)\b)){_LETTER}+)*(?:[+#]+(?!\w))?
    | \.{{2,}} | -+ | [^\s*`\ufe0f\u200d]""",
    re.VERBOSE,
)
_CLITIC = re.compile(r"(.+?)(n't|'m|'re|'ve|'ll|'d|'s)")
_CLITICS = {"n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "'s": "'s"}
_MARKS = {"“": '"', "”": '"', "’": "'", "‘": "'", "–": "-", "—": "-", "--": "-", "[": "(", "]": ")"}
_DOSE = re.compile(
    r"(?<!\S)(?:[\d.,/-]+ ?(?:{units})(?: / \w+)?|q\d+-?\d*h|(?:once|twice|\w+ times|\dx) (?:a|per) \w+)(?!\S)".format(
        units="|".join(listed("dose_units"))
    )
)
_AGE_AND_SEX = re.compile(
    r"(?<!\S)(?:an? |this |the )?(?:pleasant )?(?:\d{1,3} ?(?:yo)? ?[mf]|\d{1,3}[ -]?(?:yo|y|(?:years?|yrs?)[ -]old)"
    r"(?: (?:\w+ )?(?:[mf]|male|female|man|woman|boy|girl|gentleman|lady|patient)| \w+(?= with ))?)(?!\S)"
)
_ASIDES = listed("adverbs", "interjections", "dose_words")
_ASIDE_STARTS = {entry.split()[0] for entry in _ASIDES}
_SPOUSES = ("wife", "husband")
# Adverbs that change a claim, and words that only end like adverbs.
_NO_ASIDES = {"previously", "formerly", "originally", "hardly", "barely", "rarely", "nearly", "badly", "poorly"}


@dataclass(slots=True)
class Token:
    text: str
    word: str
    """In lower case and in full: "n't" is "not", "Pt" is "patient". Empty past either end of the sentence."""
    start: int
    end: int
    capital: bool = False
    """Written like a name. The first word of a sentence counts."""
    aside: bool = False
    """Can be skipped: an adverb, a time, a dose or a remark in brackets."""
    unsure: bool = False
    """Within a question, wish, hedge or condition."""

    @property
    def open(self) -> bool:
        """Whether it can be a part of a noun phrase."""
        return self.word[:1].isalnum() and self.word not in CLOSED and not self.aside

    @property
    def unknown(self) -> bool:
        """Not in the dictionary, as most names are not."""
        return self.open and self.word[0].isalpha() and not lemmas(self.word.rpartition("-")[2])


_NOTHING = Token("", "", 0, 0)


class Sentence:
    def __init__(self, content: str, start: int, end: int, as_statement: bool = False) -> None:
        """`as_statement` puts a question's subject first: "you are allergic?"."""
        self.content, self.start, self.end = content, start, end
        self.tokens = [token for match in _TOKEN.finditer(content, start, end) for token in _tokens(match)]
        text = content[start:end]
        self.caseless = text[:2].islower() or (text.isupper() and len(self.tokens) > 3)
        """Written without regard to capitals, so that their absence tells nothing."""
        self._settle_capitals(shouting=self.caseless and text.isupper())
        if as_statement:
            self._undo_inversion()
        self._read_signs()
        self._open_descriptions()
        self.words = [token.word for token in self.tokens]
        self.plain = " ".join(self.words)
        self._offsets = [0, *accumulate(len(word) + 1 for word in self.words)]
        self.descriptions = {start: end for start, end, _ in self.find(_AGE_AND_SEX)}
        """Where each "58M" or "a 58-year-old man" starts and ends."""
        self._mark_asides()

    def __len__(self) -> int:
        return len(self.tokens)

    def __getitem__(self, index: int) -> Token:
        return self.tokens[index] if 0 <= index < len(self.tokens) else _NOTHING

    def text(self, start: int, end: int) -> str:
        """Those tokens as they were written, on one line."""
        return " ".join(self.content[self[start].start : self[end - 1].end].split())

    def find(self, pattern: re.Pattern[str]) -> Iterator[tuple[int, int, re.Match[str]]]:
        """The matches in `plain`, with the tokens at which each starts and ends."""
        for match in pattern.finditer(self.plain):
            yield bisect_left(self._offsets, match.start()), bisect_left(self._offsets, match.end()), match

    def past_asides(self, index: int) -> int:
        while self[index].aside:
            index += 1
        return index

    def set_aside(self, start: int, end: int) -> None:
        for token in self.tokens[start:end]:
            token.aside = True

    def _settle_capitals(self, shouting: bool) -> None:
        for index, token in enumerate(self.tokens):
            following = self[index + 1]
            if shouting:
                token.capital = False
            elif token.capital and token.word in CLOSED:
                is_given = (
                    token.word in listed("given_names") and token.word != "an" and self[len(self) - 1].word != "?"
                )
                is_subject = (following.capital and following.open) or verb_form(following.word) in ("s", "past")
                is_object = token.text == "Will" and self[index - 1].text.islower() and not following.word.isalpha()
                if is_given and (is_subject or is_object):
                    token.word = token.text  # Will and May are people here, and must match no rule.
                elif token.text == "US" or (token.text in ("IT", "WHO") and index):
                    token.word = token.text
                else:
                    token.capital = False

    def _undo_inversion(self) -> None:
        for index, token in enumerate(self.tokens):
            subject = index + 1 + (self[index + 1].word == "the")
            if token.word in AUXILIARIES and self[subject].word in ("you", "he", "she", "patient"):
                self.tokens.insert(subject, self.tokens.pop(index))
                return

    def _read_signs(self) -> None:
        """In "+cough, -fever" the signs say which symptoms there are. A dash that opens a line is a bullet."""
        for index, token in enumerate(self.tokens):
            following = self[index + 1]
            is_sign = token.text == "+" or (token.text == "-" and index and self[index - 1].end < token.start)
            if is_sign and token.end == following.start and is_symptom(following.word):
                token.word = "no" if token.word == "-" else "with"

    def _open_descriptions(self) -> None:
        """Reads "Ann Lee (our treasurer)" as "Ann Lee, our treasurer,"."""
        for index, token in enumerate(self.tokens):
            if token.word == "(" and self[index - 1].capital:
                inside = [other.word for other in self.tokens[index + 1 : index + 12]]
                if ")" in inside and any(is_role(word) or word in _SPOUSES for word in inside[: inside.index(")")]):
                    token.word = self[index + 1 + inside.index(")")].word = ","

    def _mark_asides(self) -> None:
        for start, end, _ in self.find(_DOSE):
            self.set_aside(start, end + (self[end].word == "of"))
        opened = None
        for index, token in enumerate(self.tokens):
            word = token.word
            if word == "(":
                opened = index
            elif word == ")" and opened is not None:
                if opened or index < len(self) - 2:
                    self.set_aside(opened, index + 1)
                opened = None
            elif token.capital and not token.text.isupper() and (index or word in listed("given_names")):
                continue
            elif word in _ASIDE_STARTS and (length := entry_length(self.words, index, _ASIDES)):
                if length > 1 or self._is_adverb(index):
                    self.set_aside(index, index + length)
            elif word.endswith("ly") and word not in _NO_ASIDES and set(lemmas(word)) == {"ADV"}:
                token.aside = True

    def _is_adverb(self, index: int) -> bool:
        """Some are so only in places: "so happy" and "has since left", against "so I left" and "since May"."""
        word, following = self.words[index], self[index + 1].word
        if word == "iv":
            return following not in ("dye", "contrast")
        if word == "yet":
            return self[index - 1].word == "not"
        if word in ("long", "since"):
            return self[index - 1].word in listed("have")
        return (
            word != "so"
            or self[index - 1].word in listed("be")
            or set(lemmas(following)) == {"ADJ"}
            or (following in _ASIDES and following != "yes")
        )


def _tokens(match: re.Match[str]) -> Iterator[Token]:
    text, (start, end) = match[0], match.span()
    word = text.lower().replace("’", "'").replace(" ", "")  # Transcribers spell out "I V" and "A C E".
    if word[:-1] in listed("abbreviations", "final_abbreviations") and word.count(".") == 1:
        word = word.removesuffix(".")
    spellings = data("words")["spellings"]
    if word in spellings and text not in ("IM", "U"):
        for part in spellings[word].split():
            yield Token(text, part, start, end)
    elif "'" in word and (clitic := _CLITIC.fullmatch(word)):
        middle = end - len(clitic[2])
        stem = text[: middle - start]
        yield Token(stem, spellings.get(clitic[1], clitic[1]), start, middle, _is_capital(stem))
        yield Token(text[middle - start :], _CLITICS[clitic[2]], middle, end)
    elif word.endswith(("-based", "-headquartered")) and text[0].isupper():
        place = text.rpartition("-")[0]
        yield Token(place, place.lower(), start, start + len(place), capital=True)
        yield Token(text[len(place) :], "-based", start + len(place), end)
    elif word.endswith("-allergic") and not word.startswith("non-"):
        cause = text.rpartition("-")[0]
        yield Token(cause, cause.lower(), start, start + len(cause), _is_capital(cause))
        yield Token(text[len(cause) :], "allergic", start + len(cause), end)
    elif text[0].isalnum() or text[1:2].isdigit():
        yield Token(text, word, start, end, _is_capital(text))
    elif (
        text in "'’" and match.string[start - 1 : start] == "s" and "‘" not in match.string[max(start - 60, 0) : start]
    ):
        yield Token(text, "'s", start, end)
    else:
        # An emoji or a row of dots parts two clauses as a dash does.
        mark = _MARKS.get(text, text)
        yield Token(text, mark if len(mark) == 1 and mark.isascii() else "-", start, end)


def _is_capital(text: str) -> bool:
    """True also of "iPhone", and of scripts that have no capitals."""
    return text[0].isalpha() and not text.islower() and text.lower() != "pt"
