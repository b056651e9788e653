"""The one way to fold a name, for identity, look-up, search, erasure and `verify`.

Python and SQL read one table of characters, so they agree. `name_key` is the same function in both.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import chain, groupby

from citegraph.core.database import Connection, literal

TITLES = ("mr", "mrs", "ms", "miss", "mx", "dr", "doctor", "prof", "professor", "sir", "dame", "rev", "nurse")
"""Folded, and without a full stop. The stored keys of decisions leave these out too: see `resolve/normal_forms.sql`."""

WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0963\u0966-\u0e3a\u0e47-\u0e4e])+")
"""Indic and Thai vowel signs are part of a word, though `\\w` doesn't match them."""

# Latin, Greek, Cyrillic, Hebrew and Arabic. In other scripts the marks are vowels, and tell names apart.
_WITH_ACCENTS = (range(0x80, 0x700), range(0x1E00, 0x2000))
# Spaces, numerals, ligatures, wide and narrow forms, and mathematical letters.
_WITH_VARIANTS = (range(0x2000, 0x2190), range(0x3000, 0x3001), range(0xFB00, 0xFFF0), range(0x1D400, 0x1D800))
_INVISIBLE = "\u00ad\u0640\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\ufeff"
_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "æ": "ae", "œ": "oe", "þ": "th"}
# What Unicode does not decompose.
_BY_HAND = {
    **_LETTERS,
    **{letter.upper(): plain.upper() for letter, plain in _LETTERS.items()},
    **{"ß": "ss", "ẞ": "SS", "ı": "i", "ς": "σ"},
    **dict.fromkeys("’‘ʼ", "'"),
    **dict.fromkeys("“”", '"'),
    **dict.fromkeys("‐‑–", "-"),
    **dict.fromkeys("\x85\u2028\u2029", " "),
    **dict.fromkeys(_INVISIBLE, ""),
}


def unaccented(text: str) -> str:
    """Without accents, ligatures or variants of width. Case stays, for those who need it to tell a name from a word."""
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(_plain_characters()))


def fold(text: str) -> str:
    """Unaccented and in lower case: "Søren Weiß" is "soren weiss"."""
    return unaccented(text).lower().replace("ς", "σ")


def name_key(text: str) -> str:
    """Folded, with one space between words."""
    return " ".join(fold(text).split())


def define_name_key(db: Connection) -> None:
    """Makes `name_key` a macro of the current database. It needs no extension, and no other macro."""
    db.execute(_name_key_macro())


@cache
def _plain_characters() -> dict[int, str]:
    plain = {code: _plain(chr(code)) for code in chain(*_WITH_ACCENTS, *_WITH_VARIANTS)}
    return {code: text for code, text in plain.items() if text != chr(code)}


def _plain(character: str) -> str:
    if character in _BY_HAND:
        return _BY_HAND[character]
    # Signs keep their shape, since "10²" is not "102".
    is_sign = unicodedata.category(character).startswith(("S", "P", "No"))
    if is_sign and not unicodedata.decomposition(character).startswith(("<wide>", "<narrow>")):
        return character
    return "".join(_BY_HAND.get(part, part) for part in _without_marks(unicodedata.normalize("NFKD", character)))


def _without_marks(text: str) -> str:
    """What DuckDB's `strip_accents` does, but only in the scripts whose marks are accents."""
    return "".join(
        part
        for part in unicodedata.normalize("NFD", text)
        if not (unicodedata.category(part).startswith("M") and any(ord(part) in block for block in _WITH_ACCENTS))
    )


def _character_class(codes: Iterable[int]) -> str:
    numbered = groupby(enumerate(sorted(codes)), lambda each: each[1] - each[0])
    runs = ([code for _, code in run] for _, run in numbered)
    return "".join(rf"\x{{{run[0]:x}}}-\x{{{run[-1]:x}}}" for run in runs)


@cache
def _name_key_macro() -> str:
    """The text is cut into runs that `strip_accents` gets right, runs that stay, and characters to look up.

    DuckDB's `translate` would rebuild its table for each row, so the table is one string of tab-separated entries.
    """
    plain = {code: chr(code) for code in chain(*_WITH_ACCENTS)} | _plain_characters()
    easy = {code for code in chain(*_WITH_ACCENTS) if plain[code] == _without_marks(chr(code))}
    hard = sorted(plain.keys() - easy)
    stripped, looked_up = _character_class([*range(0x80), *easy]), _character_class(hard)
    table = literal("".join(f"\t{chr(code)}{plain[code]}" for code in hard))
    return rf"""
        CREATE OR REPLACE MACRO name_key(name) AS trim(regexp_replace(lower(CASE
            WHEN strlen(name) = length(name) THEN name
            ELSE nfc_normalize(list_aggregate([
                CASE
                    WHEN regexp_matches(piece, '^[{stripped}]') THEN strip_accents(piece)
                    WHEN NOT regexp_matches(piece, '^[{looked_up}]') THEN piece
                    ELSE string_split(substr({table}, instr({table}, chr(9) || piece) + 2, 20), chr(9))[1]
                END
                FOR piece IN regexp_extract_all(name, '[{stripped}]+|[{looked_up}]|[^{stripped}{looked_up}]+')
            ], 'string_agg', ''))
        END), '[\s\v\x1c-\x1f]+', ' ', 'g'), ' ');
        COMMENT ON MACRO name_key IS 'A name without case, accents or extra spaces, as in names.key.'"""
