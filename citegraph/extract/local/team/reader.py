"""Hands an episode's prose to the extractor, and each turn of minutes under its speaker."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from citegraph.extract.interface import Candidate, Passage
from citegraph.extract.local.document import LONGEST_QUOTE
from citegraph.extract.local.layout import segments
from citegraph.extract.local.team.edited import Edit, Edited
from citegraph.extract.local.team.items import Item, items
from citegraph.extract.local.team.meeting import Meeting, Turn
from citegraph.extract.local.team.noise import is_noise
from citegraph.extract.local.team.patterns import either
from citegraph.extract.local.team.prose import links, not_prose
from citegraph.extract.local.team.records import Records, is_whole
from citegraph.extract.local.team.roster import Roster

Read = Callable[[Passage], list[Candidate]]

_MAY_RECORD = re.compile(rf"\b{either('present', 'meeting', 'action', 'decision', 'owner')}\b")
_BOLD = re.compile(r"\*\*(?=\S)([^*\n]{1,200})\*\*")
_HANDLE = re.compile(r"(?<![\w/])@([\w-]+)")
_OWN_NEWS = re.compile(rf"(?:{either('own_news')}|(?P<will>will(?! be\b)))\b")
_WRAP = re.compile(r"\n\s*")
_OF_GROUPS = ("uses", "made", "owns", "bought", "acquired")
_I = re.compile(r"\b(?:I|[Mm]y|me)\b")
_WE = re.compile(r"\b(?:[Ww]e|[Oo]ur|us)\b")


def read_team_prose(episode: Passage, context: Sequence[Passage], read: Read, *, coins: bool) -> list[Candidate]:
    """Without `coins`, only the ontology's predicates are recorded."""
    prose = Edited(
        episode.content, not_prose(episode.content, may_be_signed=bool(episode.speaker and not episode.about))
    )
    linked = Edited(prose.text, links(prose.text))
    passage = replace(episode, content=linked.text)
    if episode.about:
        found = read(passage)
    else:
        read = partial(_without_noise, read) if "\n" in passage.content.strip() else read
        found = _with_records(passage, read, coins) if _MAY_RECORD.search(passage.content) else read(passage)
        # An earlier sender's first name. The grammar's facts weigh too much to rest on that.
        senders = {turn.speaker for turn in (*context, episode) if turn.speaker and " " in turn.speaker}
        roster = Roster([(name, None) for name in senders], linked.text)
        own = episode.speaker
        resolved = [(one, roster.resolve(one) if one.phrase else one) for one in found]
        found = [one if own in {new.subject, new.object} - {one.subject, one.object} else new for one, new in resolved]
    return [prose.restore(linked.restore(one)) for one in found]


def _without_noise(read: Read, passage: Passage) -> list[Candidate]:
    return [one for one in read(passage) if not is_noise(one)]


def _with_records(episode: Passage, read: Read, coins: bool) -> list[Candidate]:
    plain = Edited(episode.content, ((*bold.span(), bold[1]) for bold in _BOLD.finditer(episode.content)))
    outline = items(plain.text)
    meeting = Meeting(outline, plain.text, has_author=bool(episode.speaker))
    named = Edited(plain.text, _handles(plain.text, meeting))
    if named.text != plain.text:
        outline = items(named.text)
        meeting = Meeting(outline, named.text, has_author=bool(episode.speaker))
    records = Records(named.text, meeting)
    recorded = [
        *(records.attendance() if meeting.is_minuted else ()),
        *(one for item in outline for one in records.of(item)),
    ]
    recorded = [one for one in recorded if is_whole(one) and (coins or not one.phrase)]
    if not (recorded or meeting.is_minuted):
        return read(episode)
    passage = replace(episode, content=named.text)
    found = _minutes(passage, outline, meeting, read) if meeting.is_minuted else read(passage)
    ends = {one.quote_end for one in recorded if one.predicate != "reported_on"}
    found = [meeting.roster.resolve(one) for one in found if not (one.phrase and one.quote_end in ends)]
    return [plain.restore(named.restore(one)) for one in recorded + found]


def _handles(text: str, meeting: Meeting) -> Iterator[Edit]:
    for handle in _HANDLE.finditer(text):
        name = meeting.roster.full_name(handle[1])
        # In the list of those present, it follows the name.
        if name and name not in text[max(handle.start() - len(name) - 2, 0) : handle.start()]:
            yield *handle.span(), name


def _minutes(episode: Passage, outline: list[Item], meeting: Meeting, read: Read) -> list[Candidate]:
    """Turns, and lines that say "we", are read apart. The rest stays one document, with its headings and fields."""
    found: list[Candidate] = []
    apart: list[Edit] = []
    listed = {one.item for one in meeting.attendees}
    for item in outline:
        turns = ((one, turn) for one in (item, *item.above()) if (turn := meeting.turn(one)))
        owner, turn = next(turns, (item, None))
        if item in listed:
            apart.append((item.start, item.end, ""))
        elif not item.is_heading and ((turn and (owner is item or _I.search(item.text))) or _WE.search(item.text)):
            apart.append((item.start, item.end, ""))
            for one in _turn(episode, item, turn if owner is item else turn and Turn(turn.speaker, 0), meeting, read):
                start, end = one.quote_start or 0, one.quote_end
                start = next((at for at in (owner.start, item.start) if end - at <= LONGEST_QUOTE), start)
                found.append(replace(one, quote=episode.content[start:end], quote_start=start))
    rest = Edited(episode.content, apart)
    return [*map(rest.restore, read(replace(episode, content=rest.text))), *found]


def _turn(episode: Passage, item: Item, turn: Turn | None, meeting: Meeting, read: Read) -> Iterator[Candidate]:
    person, at = (turn.speaker, turn.at) if turn else (episode.speaker, 0)
    text = item.text[at:]
    is_mixed = _I.search(text) and _WE.search(text)
    for start, end in [(one.start, one.end) for one in segments(text)] if is_mixed else [(0, len(text))]:
        part = text[start:end]
        says_i, says_we = _I.search(part), _WE.search(part)
        speaker = None if says_i and says_we else meeting.group if says_we else person
        # "Ida, working on the release" is her own news, whereas "Ida, moved to Friday" may be of anything.
        news = _OWN_NEWS.match(part) if at and not (start or says_we or "?" in part) else None
        opening = [(0, news.end(), f"I {'' if news['will'] else 'am '}{news[0].lower()}")] if news else []
        said = Edited(part, [*opening, *((*wrap.span(), " ") for wrap in _WRAP.finditer(part))])
        for one in read(replace(episode, content=said.text, speaker=speaker)):
            if one.subject == speaker and not (_I.search(one.quote) or _WE.search(one.quote)):
                continue
            is_group = says_we and one.subject == speaker
            if not is_group or one.phrase or one.predicate in _OF_GROUPS:
                restored = said.restore(replace(one, subject_type="Organization") if is_group else one)
                yield replace(restored, quote_start=item.start + at + start + (restored.quote_start or 0))
