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
_ARROW, _ARROW_OR_BAR, _INDENTED = map(re.compile, ("^> ?", "^[>|] ?", r"^ {2,8}(?:[A-Z]\w{0,14})?>(?: |(?=>)|$)"))
_ANY_FIELD = re.compile(r"\*?([^\d:：@>]{1,24})[:：]\*?\s*(.*)")
_ANY_RULE = re.compile(r"_{8,}|-{2,} ?[^-]{3,60}-{2,}")
_BRACKETED_ADDRESS = re.compile(r"[<\[(]\S+(?:@| at )\S+[>\])]")
_TIME = re.compile(r"\d[:.h]\d\d(?![./-]\d)")
_DAY = re.compile(r"\d{4}|\d[./-]\d\d?[./-]\d\d")
_OPENS_WITH_DATE = re.compile(r"\W?(?:[^\s\d]{1,12} ){0,3}\d")
# Headers in English are known by their names. Under these labels stands an appointment.
_APPOINTMENT = ("when", "time", "start", "starts", "date")
_OWN_WORDS = re.compile(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur|[Tt]he|is|was|has|had)\b")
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


def split_body(text: str, subject: str = "") -> Body:
    """Answers written between quoted lines are the sender's own. No line is dropped but the marks themselves."""
    lines = [line.rstrip() for line in text.split("\n")]
    own: list[str] = []
    quotes: list[Quote] = []
    source, signs, at = Quote(), _ARROW, 0
    while at < len(lines):
        # Emacs indents what it quotes, below a line of its own that is not indented.
        if sign := signs.match(lines[at]) or (_INDENTED.match(lines[at]) if quotes else None):
            end = next((index for index in range(at, len(lines)) if not sign.re.match(lines[index])), len(lines))
            quotes.append(replace(source, text="\n".join(sign.re.sub("", line) for line in lines[at:end])))
            own.append("")
            at = end
        elif (
            mark := _rule(lines, at, subject)
            or _attribution(lines, at)
            or _dated_attribution(lines, at)
            or _headers(lines, at, subject)
        ):
            source, at = mark
            at = _next_written(lines, at)
            # Some programs quote with a bar. A row of a table also ends in one.
            if at < len(lines) and re.fullmatch(r"\|(.*[^|])?", lines[at]):
                signs = _ARROW_OR_BAR
            if at < len(lines) and not signs.match(lines[at]):
                quotes.append(replace(source, text="\n".join(lines[at:])))
                break
        else:
            own.append(lines[at])
            at += 1
    # Outlook draws a line above what it quotes.
    while quotes and own and (not own[-1].strip("_- ") or _ANY_RULE.fullmatch(own[-1])):
        own.pop()
    return Body("\n".join(own).strip(), quotes)


Mark = tuple[Quote, int]
"""What a mark says of the quotation below it, and the line after the mark."""


def _rule(lines: list[str], at: int, subject: str) -> Mark | None:
    if len(lines[at]) > _LONGEST_MARK or not (rule := _RULE.fullmatch(lines[at].strip())):
        return None
    below = _next_written(lines, at + 1)
    source, end = _fields(lines, below, is_expected=True) or _headers(lines, below, subject) or (Quote(), at + 1)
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


def _dated_attribution(lines: list[str], at: int) -> Mark | None:
    """In any language: a day and a time, a name or an address, and a colon. It may be wrapped onto a second line."""
    if not _OPENS_WITH_DATE.match(lines[at]) and "@" not in lines[at]:
        return None
    end = at + 1 if lines[at].endswith((":", "：")) else at + 2
    line, below = " ".join(lines[at:end]), _next_written(lines, end)
    if (
        len(line) > _LONGEST_MARK
        or not line.endswith((":", "："))
        or not (_DAY.search(lines[at]) and _TIME.search(line))
    ):
        return None
    has_address = bool(_BRACKETED_ADDRESS.search(line.replace("< ", "<")))
    is_above_quotation = below < len(lines) and lines[below].startswith(">")
    # The sender's own sentence may give a time too.
    is_prose = _OWN_WORDS.search(line) or (end > at + 1 and _DAY.search(lines[at + 1]))
    return (Quote(), end) if not is_prose and (has_address or (is_above_quotation and end == at + 1)) else None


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


def _headers(lines: list[str], at: int, subject: str) -> Mark | None:
    return _fields(lines, at, is_expected=False) or _fields_by_shape(lines, at, subject)


def _fields_by_shape(lines: list[str], at: int, subject: str) -> Mark | None:
    """In any language: labelled lines with a sender, a day and time, recipients and a subject."""
    fields, end = _labelled(lines, at)
    dates = [value for label, value in fields[1:3] if _is_date(value) and label.strip().lower() not in _APPOINTMENT]
    if len(fields) < 3 or not dates:
        return None
    # A line of the sender's own, such as "Allergy: nuts", may stand right above the block.
    if fields[1][1] != dates[0] and not _BRACKETED_ADDRESS.search(fields[0][1][:_LONGEST_MARK]):
        return None
    others = [value for _, value in fields if value != dates[0]]
    has_address = any(_BRACKETED_ADDRESS.search(value[:_LONGEST_MARK]) for value in others)
    repeated = [value for value in others if value and subject.endswith((f": {value}", f":{value}"))]
    is_outlooks = len(fields) > 3 and _BRACKETED_ADDRESS.search(others[0][:_LONGEST_MARK]) and fields[1][1] == dates[0]
    is_under_rule = any(_ANY_RULE.fullmatch(line.strip()) for line in lines[max(at - 2, 0) : at])
    if len(others) < 2 or not (repeated or is_outlooks or (is_under_rule and has_address)):
        return None
    topic = [*repeated, *(value for value in reversed(others[1:]) if "@" not in value), ""][0]
    author, *people = [value for value in others if value != topic] or [""]
    recipients = dict(
        zip(("to", "cc"), people[:1] + [each for each in people[1:] if re.search("@| at |;", each)], strict=False)
    )
    return Quote(author=author, date=dates[0], subject=topic, recipients=recipients), end


def _labelled(lines: list[str], at: int) -> tuple[list[tuple[str, str]], int]:
    """The labels and values of a run of lines, and the line after them."""
    fields: list[tuple[str, str]] = []
    end = at
    for line in lines[at : at + _LINES_OF_FIELDS]:
        if (named := _ANY_FIELD.match(line.strip())) and (fields or named[2]):
            fields.append((named[1], named[2]))
        elif fields and re.search(r"[@;]", line) and re.search(r"[@;<]", fields[-1][1]):
            fields[-1] = fields[-1][0], f"{fields[-1][1]} {line.strip()}"  # A long list of addresses is wrapped.
        else:
            break
        end += 1
    return fields, end


def _is_date(value: str) -> bool:
    return len(value) < _LONGEST_MARK and "@" not in value and bool(_DAY.search(value) and _TIME.search(value))


def _next_written(lines: list[str], at: int) -> int:
    return next((index for index in range(at, len(lines)) if lines[index].strip()), len(lines))
