"""Splitting a sentence into words as the treebank does, since the parser knows no other way."""

import tomllib
from pathlib import Path

import regex

Span = tuple[int, int]

_LISTS = {
    name: words.split() for name, words in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).items()
}


def _any_of(name: str) -> str:
    return f"(?i:{'|'.join(map(regex.escape, _LISTS[name]))})"


_FUSED = "|".join(rf"{first}(?={second}\b)" for first, second in (pair.split("/") for pair in _LISTS["fused"]))
_CLITIC = r"['’](?i:s|m|d|ll|re|ve)\b"
# The first alternative that matches wins.
_TOKEN = regex.compile(
    rf"""
      (?i:https?://|ftp://|www\.|mailto:) [^\s<>"]* [^\s<>".,;:!?)\]'’”]
    | \w[\w.+%'-]{{0,63}} @ \w+ (?:[.-]\w+)*                       # An address
    | (?<!\w) [@\#] \p{{L}}\w*                                     # A handle or a hashtag
    | (?=\p{{Extended_Pictographic}}) \X                           # An emoji, with its modifiers
    | \p{{Regional_Indicator}}{{2}}                                # A flag
    | (?: [:;=]-?[()]+ | (?<!\S) (?:[:;]-?[DPp/] | <3 | \^_*\^) ) (?!\w)
    | (?:\p{{L}}\.){{2,8}} (?!\w) | \p{{Lu}} (?:\.\p{{Lu}}){{1,8}} \b
    | {_any_of("abbreviations")} \. (?![.\w])
    | {_any_of("before_numbers")} \. (?=\ ?\d)
    | (?!I\.) \p{{Lu}} \. (?=\ \p{{Lu}})                           # An initial
    | \p{{L}} (?:\+\+|\#) (?!\w) | (?i: w/o\b | b/c\b | n/a\b | w/(?!\w) )
    | (?: \d+ (?:-\d+){{2,5}} | \d{{3}}-\d{{4}} ) \b               # A date or a phone number
    | (?<!\w) ['’] \d\d s? \b
    | \d++ (?:[.,:/]\d++){{0,8}}+ (?: (?i:st|nd|rd|th|s)\b | (?= (?:\p{{Ll}}*|[AP]M|[KMB]|[KMGT]B) \b ) )
    | \p{{L}}+? (?=(?i:n['’]t)\b) | (?<=\S) {_CLITIC}
    | (?!IM\b) (?i:{_FUSED})                                       # In capitals, that is a route for a drug
    | (?:{_any_of("prefixes")}-(?=\w))? [\p{{L}}\p{{N}}_] \w*
      (?: (?: & | \.(?=[\p{{Ll}}\d]) | (?!{_CLITIC})['’] ) \w+ )*
    | [.!?]+ | ([-=*+~<>\#/$]) \1*
    | [^\s\p{{C}}] \p{{M}}*
    """,
    regex.VERBOSE,
)


def tokenize(text: str) -> list[Span]:
    """Where each word starts and ends. Only spaces and invisible characters are left out."""
    return [match.span() for match in _TOKEN.finditer(text)]
