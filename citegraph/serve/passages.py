"""A quote in its place in the source text. All slicing is by code point, here, so no browser ever counts offsets."""

from dataclasses import dataclass

_LONGEST_QUOTE = 3000
_LONGEST_WORD = 30


@dataclass(frozen=True)
class Passage:
    before: str
    quote: str
    after: str
    start: int
    end: int
    """Where all three stand in the content."""
    length: int
    """Of the whole content."""
    quote_is_cut: bool


def passage(content: str, quote_start: int, quote_end: int, margin: int) -> Passage:
    """About `margin` characters on either side, in whole words where the script has spaces."""
    quote_start = min(quote_start, len(content))
    quote_end = min(max(quote_start, quote_end), len(content))
    start, end = max(0, quote_start - margin), min(len(content), quote_end + margin)
    if is_cut := quote_end - quote_start > _LONGEST_QUOTE:
        end = quote_end = quote_start + _LONGEST_QUOTE
    if start > 0:
        start = max(start, content.find(" ", start, min(start + _LONGEST_WORD, quote_start)) + 1)
    if end < len(content) and (space := content.rfind(" ", max(end - _LONGEST_WORD, quote_end), end)) >= 0:
        end = space
    parts = content[start:quote_start], content[quote_start:quote_end], content[quote_end:end]
    return Passage(*parts, start, end, len(content), is_cut)
