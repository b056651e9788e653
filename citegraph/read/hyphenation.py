"""Words that were broken at a line's end, in text that was laid out for a page."""

import re

from citegraph.read.omissions import unsaid

_BROKEN = re.compile(r"(?<![^\W\d_])([^\W\d_]{2,40}+)([-\u2010\u00ad])(\n[ \t]*)(?=([^\W\d_]{2,40}+)(.?))")
_HAS_BREAK = re.compile(r"[-\u2010\u00ad]\n")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?")
_KEEP_THEIR_HYPHEN = {"anti", "co", "ex", "non", "self"}
_CONJUNCTIONS = {"and", "or", "und", "oder", "og", "och"}


def mark_broken_words(pages: list[str]) -> list[str]:
    """In "peni-/cillin" the hyphen and the break are marked as unsaid, and in "follow-/up" only the break."""
    if not any(map(_HAS_BREAK.search, pages)):
        return pages
    used = {word[0].lower() for page in pages for word in _WORD.finditer(page)}

    def mark(broken: re.Match[str]) -> str:
        head, hyphen, line_break, tail, following = broken.groups()
        preceding = broken.string[broken.start() - 1 : broken.start()]
        if tail in _CONJUNCTIONS:  # "pre- and post-operative"
            return broken[0]
        is_in_compound = bool({preceding, following} & set("-/@_"))
        is_continued = tail.islower() or (head + tail).isupper()
        if hyphen == "\u00ad" or (
            is_continued and not is_in_compound and _is_one_word(head.lower(), tail.lower(), used)
        ):
            return head + unsaid(hyphen + line_break)
        return head + hyphen + unsaid(line_break)

    return [_BROKEN.sub(mark, page) for page in pages]


def _is_one_word(head: str, tail: str, used: set[str]) -> bool:
    """By the document's own spelling, else by a dictionary. Drugs and names are in none, and nor are their halves."""
    from lemminflect import getAllLemmas as is_english

    if f"{head}-{tail}" in used:
        return False
    if head + tail in used or is_english(head + tail):
        return True
    return head not in _KEEP_THEIR_HYPHEN and not (is_english(head) and is_english(tail))
