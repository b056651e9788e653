"""Telling what the sender of a mail wrote from what they quoted or forwarded.

Mail programs mark another's words in three ways: ">" before each line, often under "On ..., Ann wrote:"; a rule
such as "Original Message"; or a bare block of From, Sent and Subject lines. The last two claim all that follows.
"""

import re
from dataclasses import dataclass, field, replace

_FORWARDED = "forwarded message|weitergeleitete nachricht|message transféré|mensaje reenviado|doorgestuurd bericht"
_ORIGINAL = "original message|ursprüngliche nachricht|message d.origine|mensaje original|oorspronkelijk bericht"
_RULE = re.compile(
    rf"-{{2,}} ?(?:(?P<forward>{_FORWARDED})|{_ORIGINAL}) ?-{{2,}}|(?P<apple>begin forwarded message):", re.IGNORECASE
)
_VERB = r"wrote|writes|schrieb|a écrit|escribió|escreveu|schreef|geschreven|ha scritto|skrev|napisał|написал|写道"
_ATTRIBUTION = re.compile(rf"(?:{_VERB}|<\S+@\S+>).*[:：]$")
_ATTRIBUTION_START = re.compile(r"(On|Am|Le|El|Em|Op|Il|Den) ")
_DATE_AND_AUTHOR = re.compile(r"(.*\d:\d\d(?:\s?[AP]M)?(?: [+-]\d{4})?),? (.*)", re.IGNORECASE)
_FIELDS = {
    name: meaning
    for meaning, names in {
        "from": "from von de van da från fra от 发件人",
        "sent": "sent gesendet envoyé enviado enviada verzonden inviato skickat sendt отправлено 发送时间",
        "date": "date datum fecha data",
        "subject": "subject betreff objet asunto assunto onderwerp oggetto ämne emne тема 主题",
        "to": "to an à a para aan till til кому 收件人",
        "cc": "cc",
        "bcc": "bcc",
        "other": "reply-to importance attachments",
    }.items()
    for name in names.split()
}
RECIPIENT_FIELDS = ("to", "cc", "bcc")
_LIST_FIELDS = (*RECIPIENT_FIELDS, "other")
_FIELD = re.compile(r"\*?([\w-]{1,12})(?: e[lm])?\s?[:：]\*?\s*(.*)")
# In any language, Outlook's block is a sender, a day and time, recipients, and last a subject.
_LABEL = r"[^\n\d:：]{1,24}[:：] ?"
_FOREIGN_FIELDS = re.compile(
    rf"{_LABEL}(?P<author>.*[<\[]\S+(?:@| at )\S+[>\]])\n"
    rf"(?!(?i:when|time|start)){_LABEL}(?P<date>(?=.*\d{{4}}).*\d[:.]\d\d.*)\n"
    rf"{_LABEL}(?P<to>.+)\n(?:{_LABEL}(?P<cc>.*(?:@| at |;).*)\n)?{_LABEL}(?P<subject>.*)"
)
_LONGEST_MARK = 300
_LINES_OF_FIELDS = 30


@dataclass(frozen=True)
class Quote:
    text: str = ""
    author: str = ""
    date: str = ""
    subject: str = ""
    recipients: dict[str, str] = field(default_factory=dict)
    """Its To, Cc and Bcc lines."""
    is_forward: bool = False
    """Whether it is marked as forwarded, and so is no history of this thread."""


@dataclass
class Body:
    own: str = ""
    quotes: list[Quote] = field(default_factory=list)


def split_body(text: str) -> Body:
    """Answers written between quoted lines are the sender's own. No line is dropped but the marks themselves."""
    lines = [line.rstrip() for line in text.split("\n")]
    own: list[str] = []
    quotes: list[Quote] = []
    signs: tuple[str, ...] = (">",)
    source, at = Quote(), 0
    while at < len(lines):
        if lines[at].startswith(signs):
            end = next((index for index in range(at, len(lines)) if not lines[index].startswith(signs)), len(lines))
            quotes.append(replace(source, text="\n".join(line[1:].removeprefix(" ") for line in lines[at:end])))
            own.append("")
            at = end
        elif mark := _rule(lines, at) or _attribution(lines, at) or _headers(lines, at):
            source, at = mark
            at = _next_written(lines, at)
            # Some programs quote with a bar. A row of a table also ends in one.
            if at < len(lines) and re.fullmatch(r"\|(.*[^|])?", lines[at]):
                signs = (">", "|")
            if at < len(lines) and not lines[at].startswith(signs):
                quotes.append(replace(source, text="\n".join(lines[at:])))
                break
        else:
            own.append(lines[at])
            at += 1
    # Outlook draws a line above what it quotes.
    while quotes and own and not own[-1].strip("_- "):
        own.pop()
    return Body("\n".join(own).strip(), quotes)


Mark = tuple[Quote, int]
"""What a mark says of the quotation below it, and the line after the mark."""


def _rule(lines: list[str], at: int) -> Mark | None:
    if len(lines[at]) > _LONGEST_MARK or not (rule := _RULE.fullmatch(lines[at].strip())):
        return None
    source, end = _fields(lines, _next_written(lines, at + 1), is_expected=True) or (Quote(), at + 1)
    return replace(source, is_forward=bool(rule["forward"] or rule["apple"])), end


def _attribution(lines: list[str], at: int) -> Mark | None:
    line, end = lines[at], at + 1
    start = _ATTRIBUTION_START.match(line)
    if start and not line.endswith((":", ".")) and end < len(lines) and not _ATTRIBUTION_START.match(lines[end]):
        line, end = f"{line} {lines[end]}", end + 1
    if len(line) > _LONGEST_MARK or not line.endswith((":", "：")) or not _ATTRIBUTION.search(line):
        return None
    said = re.sub(rf" ?\b({_VERB})\b|[:：]$", "", line[start.end() if start else 0 :])
    dated, below = _DATE_AND_AUTHOR.fullmatch(said), _next_written(lines, end)
    # With neither a time nor an address it may be the sender's own prose: "The doctor wrote:".
    is_certain = bool(start and (dated or "@" in said))
    if not (is_certain or ((start or "@" in said) and below < len(lines) and lines[below].startswith(">"))):
        return None
    return Quote(date=dated[1], author=dated[2]) if dated else Quote(), end


def _fields(lines: list[str], at: int, is_expected: bool) -> Mark | None:
    found: dict[str, str] = {}
    meaning, end = None, at
    for index in range(at, min(len(lines), at + _LINES_OF_FIELDS)):
        line = lines[index].strip()
        named = _FIELD.match(line)
        if named and (known := _FIELDS.get(named[1].lower())) and (known in _LIST_FIELDS or known not in found):
            meaning, end = known, index + 1
            found[meaning] = named[2]
        elif meaning in ("from", *_LIST_FIELDS) and end == index and re.search(r"[@;]", line):
            # A long list of addresses is wrapped.
            found[meaning], end = f"{found[meaning]} {line}", index + 1
        elif line or not found or ("subject" in found and "from" in found):
            break
        if not is_expected and next(iter(found)) != "from":
            return None
    # "From: Oslo" over "To: Bergen" is a journey.
    is_mail = len(found) > 1 and ("sent" in found or "subject" in found or "@" in found.get("from", ""))
    if not (is_mail or (is_expected and found)):
        return None
    date = found.get("sent") or found.get("date", "")
    recipients = {role: found[role] for role in RECIPIENT_FIELDS if role in found}
    return Quote(author=found.get("from", ""), date=date, subject=found.get("subject", ""), recipients=recipients), end


def _headers(lines: list[str], at: int) -> Mark | None:
    if known := _fields(lines, at, is_expected=False):
        return known
    if len(lines[at]) > _LONGEST_MARK or not lines[at].endswith((">", "]")):
        return None
    if not (block := _FOREIGN_FIELDS.match("\n".join(line[:_LONGEST_MARK] for line in lines[at : at + 5]))):
        return None
    recipients = {role: block[role] for role in ("to", "cc") if block[role]}
    source = Quote(author=block["author"], date=block["date"], subject=block["subject"], recipients=recipients)
    return source, at + block[0].count("\n") + 1


def _next_written(lines: list[str], at: int) -> int:
    return next((index for index in range(at, len(lines)) if lines[index].strip()), len(lines))
