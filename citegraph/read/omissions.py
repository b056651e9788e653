"""What a document has in it and does not say: struck text, and the hyphens that break words at a line's end.

A reader marks these where it meets them. Noncharacters serve as the marks, since Unicode keeps them out of texts.
"""

import re

STRUCK, _UNSAID, _END = "\ufdd0", "\ufdd1", "\ufdd2"
_SOFT_HYPHEN = "\u00ad"
_WORDS_OF_LINE = re.compile(r"\S(?:.*\S)?")
_UNSAID_SPAN = re.compile(f"{_UNSAID}[^{_UNSAID}{_END}]*{_END}|{_SOFT_HYPHEN}")
_STRUCK_SPAN = f"{STRUCK}[^{STRUCK}{_END}]*{_END}"
_STRUCK_RUN = re.compile(f"( ?){_STRUCK_SPAN}(?: *{_STRUCK_SPAN})*+( *)(?=(.?))")
_STRUCK_LINE = re.compile(rf"^(?:[ \t]*\d+[.)])?(?:[^\w\n{STRUCK}]*+{_STRUCK_SPAN})++[^\w\n]*+$\n?", re.MULTILINE)


def struck(text: str) -> str:
    """White space stays outside the marks, where a reader can still trim it."""
    return _WORDS_OF_LINE.sub(f"{STRUCK}\\g<0>{_END}", text)


def unsaid(text: str) -> str:
    return f"{_UNSAID}{text}{_END}"


def count_struck(marked: str) -> int:
    return len(_STRUCK_RUN.findall(marked)) if STRUCK in marked else 0


def as_meant(marked: str) -> str:
    if marked.isascii():
        return marked
    text = _UNSAID_SPAN.sub("", marked)
    if STRUCK in text:
        text = re.sub(r"\n{3,}", "\n\n", _STRUCK_RUN.sub(_gap, _STRUCK_LINE.sub("", text))).lstrip("\n")
    return as_written(text)


def as_written(marked: str) -> str:
    return marked.replace(STRUCK, "").replace(_UNSAID, "").replace(_END, "")


def _gap(run: re.Match[str]) -> str:
    before, after, following = run.groups()
    is_line_start = not run.start() or run.string[run.start() - 1] == "\n"
    return "" if is_line_start or following in ".,;:!?)" else before or after
