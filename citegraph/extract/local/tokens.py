"""A sentence as tokens that know their place in the episode."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from citegraph.extract.local.lexicon import CLOSED, data, entry_length, lemmas, listed, verb_form

_LETTER = r"[\w\u0300-\u036f\u0900-\u0963]"
_TOKEN = re.compile(
    rf"""[\w.+-]{{1,64}}@[\w-]+(?:\.[\w-]+)+ | https?://\S+
    | (?i:\b(?:[hcrsfdywn]/[opuctva](?:/d|['’]?e?d)?\b | w/ | (?:mrs?|ms|mx|dr|prof|st|mt|jr|sr|vs)\. | (?:[a-z]\.){{2,}}))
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
_ASIDES = listed("adverbs", "interjections", "dose_words")
_ASIDE_STARTS = {entry.split()[0] for entry in _ASIDES}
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
    def __init__(self, content: str, start: int, end: int) -> None:
        self.content, self.start, self.end = content, start, end
        self.tokens = [token for match in _TOKEN.finditer(content, start, end) for token in _tokens(match)]
        text = content[start:end]
        self.caseless = text[1:].replace("I", "").islower() or (text.isupper() and len(self.tokens) > 3)
        """Written without regard to capitals, so that their absence tells nothing."""
        self._settle_capitals(shouting=self.caseless and text.isupper())
        self.words = [token.word for token in self.tokens]
        self.plain = " ".join(self.words)
        self._offsets = [0, *accumulate(len(word) + 1 for word in self.words)]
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
                is_given = token.word in listed("given_names") and token.word != "an" and self[len(self) - 1].word != "?"
                if is_given and ((following.capital and following.open) or verb_form(following.word) in ("s", "past")):
                    token.word = token.text  # Will and May are people here, and must match no rule.
                elif token.text == "US" or (token.text in ("IT", "WHO") and index):
                    token.word = token.text
                else:
                    token.capital = False

    def _mark_asides(self) -> None:
        for start, end, _ in self.find(_DOSE):
            self.set_aside(start, end)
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
                if not (length == 1 and word in ("long", "well", "super", "straight") and self._modifies(index)):
                    self.set_aside(index, index + length)
            elif word.endswith("ly") and word not in _NO_ASIDES and set(lemmas(word)) == {"ADV"}:
                token.aside = True

    def _modifies(self, index: int) -> bool:
        following = self[index + 1].word
        return self[index].word == "long" and verb_form(following) != "past"


def _tokens(match: re.Match[str]) -> Iterator[Token]:
    text, (start, end) = match[0], match.span()
    word = text.lower().replace("’", "'")
    spellings = data("words")["spellings"]
    if word in spellings and text not in ("IM", "U"):
        for part in spellings[word].split():
            yield Token(text, part, start, end)
    elif "'" in word and (clitic := _CLITIC.fullmatch(word)):
        middle = end - len(clitic[2])
        stem = text[: middle - start]
        yield Token(stem, spellings.get(clitic[1], clitic[1]), start, middle, _is_capital(stem))
        yield Token(text[middle - start :], _CLITICS[clitic[2]], middle, end)
    elif text[0].isalnum() or text[1:2].isdigit():
        is_title = word[:-1] in listed("abbreviations") and word.count(".") == 1
        yield Token(text, word.removesuffix(".") if is_title else word, start, end, _is_capital(text))
    else:
        # An emoji or a row of dots parts two clauses as a dash does.
        mark = _MARKS.get(text, text)
        yield Token(text, mark if len(mark) == 1 and mark.isascii() else "-", start, end)


def _is_capital(text: str) -> bool:
    """True also of "iPhone", and of scripts that have no capitals."""
    return text[0].isalpha() and not text.islower() and text.lower() != "pt"
