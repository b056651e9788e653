"""The handles and addresses that a text ties to a name: "Ann Lee @alee", "Ann Lee <ann at example.org>"."""

import re
from collections.abc import Iterator

from citegraph.erase.names import Identifier, Span, Words

HANDLE = "handle"
MAY_TIE = r"@|\]\(| at "
"""A text without it ties nothing."""

_NAME = r"\w[\w-]*\w"
_ADDRESS = re.compile(r"""["*]*[ ][<(\[](?:mailto:)?([\w.+-]+)(?:@|[ ]at[ ])([\w-]+(?:\.[\w-]+)+)[>)\]]""")
_HANDLE_AFTER = re.compile(rf"\**(?P<gap>[ ,:-]{{1,3}})(?P<bracket>\()?\[?@(?P<handle>{_NAME})(?![\w.]*\.\w)")
_HANDLE_BEFORE = re.compile(rf"(?<![\w.])@({_NAME})(?:\]\(\S+\))?\**[ ][(-] ?\**$")
_PROFILE = re.compile(rf"\]\(https?://(?:www\.)?(?:(?:github|gitlab|twitter|x)\.com/|[^/\s]+/@)({_NAME})/?\)")
_LIST_ITEM_START = re.compile(r"(?:^|\n)[\s*+-]*$")
_LIST_ITEM_END = re.compile(r" *(?:\(|\n|$)")
_REST_OF_ADDRESS = re.compile(r"\]\([^\s)]+\)|[\w.+-]*@[\w-]+(?:\.[\w-]+)+")


def tied_to(text: str, span: Span, words: Words) -> Iterator[Identifier]:
    """What stands beside the name at that span. In "Thanks Ann Lee @otto can you look?" the handle is not hers."""
    start, end = span
    before = text[max(0, start - 120) : start]
    if found := _ADDRESS.match(text, end):
        yield "has_email", f"{found[1]}@{found[2]}".lower()
    if found := _PROFILE.match(text, end):
        yield HANDLE, found[1].lower()
    if (found := _HANDLE_BEFORE.search(before)) and ("(" in found[0][-3:] or _resembles(found[1], words)):
        yield HANDLE, found[1].lower()
    if found := _HANDLE_AFTER.match(text, end):
        is_roll = found["gap"] == " " and _LIST_ITEM_START.search(before) and _LIST_ITEM_END.match(text, found.end())
        is_bracketed = found["bracket"] and text[found.end() : found.end() + 1] in (")", "]")
        if is_roll or is_bracketed or _resembles(found["handle"], words):
            yield HANDLE, found["handle"].lower()


def handle_pattern(handle: str, needs_sign: bool) -> re.Pattern[str]:
    sign = r"(?:(?<![\w.])@|(?<=\.com/))" if needs_sign else r"(?<![\w.@-])@?"
    return re.compile(rf"{sign}{re.escape(handle)}(?![\w-])", re.IGNORECASE)


def with_address(text: str, span: Span) -> Span:
    """A name with the rest of the link or mail address that it opens, or with its @."""
    start, end = span
    if not (rest := _REST_OF_ADDRESS.match(text, end)):
        return start - (text[start - 1 : start] == "@"), end
    return start - (rest[0][0] == "]" and text[start - 1 : start] == "["), rest.end()


def _resembles(handle: str, words: Words) -> bool:
    return any(word in handle.lower() for word in words if len(word) > 2)
