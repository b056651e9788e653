"""Whose record an episode is, from who took part in it and, failing that, from its head or its file's name."""

import re
from pathlib import PurePath
from typing import Literal

from citegraph.core.database import Row
from citegraph.core.names import unaccented
from citegraph.erase.names import words_of
from citegraph.erase.recognition import Recognizer, Verdict, strongest
from citegraph.erase.row_holders import Cells, cells_of_episode, holders

_HEAD = 600
HOLDER = (
    r"(?:(?:patient|pt|client|resident|employee|candidate|applicant|student)(?:'s)?(?: full)?(?: name)?|(?:full )?name)"
)
_LABEL_END = r"[ *]*[:|\t][ *|\t\"]*"
_HOLDERS = re.compile(rf"(?:^[\s#*|>-]*|[|\t;] *| {{2}}){HOLDER}(?: #?\d+)?{_LABEL_END}(?P<value>.*)", re.I | re.M)
# What opens a letter, a curriculum or a form.
_OPENING = re.compile(
    rf"^[ #*]*(?:(?:re|mrn|record (?:number|no\.?)){_LABEL_END}|dear |\A(?=.{{1,40}}$))(?P<value>.*)", re.I | re.M
)
_MINUTES = re.compile(r"\b(?:minutes of|agenda|attendees)\b|^[\W_]*(?:present|apologies)\b[ *]*(?::|$)", re.I | re.M)
_MINUTES_TITLE = re.compile(r"minutes|meeting|handover|stand-?up", re.IGNORECASE)
_TABLE_PLACE = re.compile(r"\b(?:row|record|line) \d+$")
_RECIPIENTS = ("to", "cc", "bcc", "member")


class Ownership:
    """Reads the rows of `candidates` in `subject.sql`."""

    def __init__(self, recognizer: Recognizer, single_valued: set[str]) -> None:
        self._recognizer, self._single_valued = recognizer, single_valued
        self._identifiers = {(predicate, value.lower()) for predicate, value in recognizer.sure_identifiers}
        self._predicates = {predicate for predicate, _ in self._identifiers}

    def of(self, row: Row) -> Verdict:
        if verdict := strongest(self._host(row, host) for host in ("speaker", "about")):
            return verdict
        if row["about"] or row["about_id"]:
            return None
        return self._by_participants(row) or self._by_cells(row) or self._by_head(row)

    def holder(self, cells: Cells) -> Verdict | Literal["another"]:
        """Whose a row is. None if no label says."""
        names, ids = holders(cells)
        if not (names or ids):
            return None
        verdicts = {self.party(name, ids) for name in names} or {self.party(None, ids)}
        is_by_number = len(names) == 1 and names[0].isdigit() and self._opens_with_them(names[0], is_all=True)
        if verdicts == {"theirs"} or is_by_number:
            return "theirs"
        return "either" if any(verdicts) or any(self.party(name, None) for name in names) else "another"

    def may_be_their_row(self, row: Row) -> bool:
        """They are all of one cell, and no label says whose the row is. So the other cells may be about them."""
        cells = _cells(row)
        if row["about"] or self.holder(cells):
            return False
        return any(self._opens_with_them(value, is_all=True) for _, value in cells)

    def party(self, name: str | None, ids: dict[str, str] | None) -> Verdict:
        """Whether someone whom identity has not seen is this person: a recipient, or the patient of an old revision."""
        if self._has_their_id(ids):
            return "theirs"
        differing = self._predicates.intersection(ids or ())
        written = name or (ids or {}).get("has_email", "")
        hits = [hit for hit in self._recognizer.hits(written, is_label=True) if hit.use != "another"]
        if not hits or differing & self._single_valued or self._recognizer.names.own(words_of(written)):
            return None
        # Another address may be their second one, or a namesake's. With more words it may be "Ann Lee Ltd".
        words = {word for word in words_of(written) if len(word) > 1}
        is_only_them = "@" in written or words <= {word for alias in self._recognizer.names.aliases for word in alias}
        return "theirs" if is_only_them and not differing and any(hit.use == "sure" for hit in hits) else "either"

    def is_about_another(self, row: Row) -> bool:
        """By its `about`, or by a line such as "Patient: Otto Lind"."""
        if row["about"] or row["about_id"]:
            return not self.party(row["about"], row["about_id"])
        return not all(self._opens_with_them(found["value"]) for found in _HOLDERS.finditer(row["content"]))

    def _has_their_id(self, ids: dict[str, str] | None) -> bool:
        return bool(ids) and any((key, value.lower()) in self._identifiers for key, value in (ids or {}).items())

    def _host(self, row: Row, host: str) -> Verdict:
        name, ids = row[host], row[f"{host}_id"]
        if self._has_their_id(ids):
            return "theirs"
        # Identity passes over old revisions, and over a speaker who has neither an id nor a triple.
        if name and name not in row["their_names"] and all(name != other[0] for other in row["others"]):
            return self.party(name, ids)
        # A father who speaks about a son of his name has his own number.
        is_another = self._predicates.intersection(ids or ()) & self._single_valued
        return "theirs" if name in row["their_names"] and not is_another else None

    def _by_participants(self, row: Row) -> Verdict:
        recipients, owners = [], []
        # A mail with only a Cc went to a list, or to hidden recipients.
        is_addressed = any(each["role"] in ("to", "member") for each in row["participants"] or ())
        for each in row["participants"] or ():
            if each["role"] not in _RECIPIENTS:
                owners.append(self.party(each["name"], each["ids"]))
            elif not _is_the_speaker(each, row):
                recipients.append(self.party(each["name"], each["ids"]))
        if recipients and all(recipients) and is_addressed:
            owners.append("either" if "either" in recipients else "theirs")
        return strongest(owners)

    def _by_cells(self, row: Row) -> Verdict:
        verdict = None if row["protects_another"] else self.holder(_cells(row))
        return None if verdict == "another" else verdict

    def _by_head(self, row: Row) -> Verdict:
        """A list of several patients, minutes, and whatever holds another's protected fact are no one person's."""
        if row["protects_another"] or row["speaker_role"]:
            return None
        content = row["content"]
        heads = [(found.start(), self._opens_with_them(found["value"])) for found in _HOLDERS.finditer(content)]
        if not all(is_them for _, is_them in heads):
            return None
        is_headed = bool(heads) and heads[0][0] < _HEAD
        if not is_headed and (row["speaker"] or not self._is_titled(row)):
            return None
        title = f"{PurePath(row['file'] or '').name} {content.lstrip().partition(chr(10))[0]}"
        return None if _MINUTES.search(content[: 2 * _HEAD]) or _MINUTES_TITLE.search(title) else "theirs"

    def _is_titled(self, row: Row) -> bool:
        """By their name alone at its top, or by the name of its file or folder."""
        for found in _OPENING.finditer(row["content"][:_HEAD]):
            is_bare = not found[0][: found.start("value") - found.start()].strip(" #*")
            if self._opens_with_them(found[0] if "mrn" in found[0].lower() else found["value"], is_all=is_bare):
                return True
        titles = [*re.findall(r'attachment "([^"]+)"', row["place"] or ""), *_own_path(row)]
        return any(hit.use == "sure" for title in titles for hit in self._recognizer.hits(title, is_label=True))

    def _opens_with_them(self, value: str, is_all: bool = False) -> bool:
        """Not "Ann Lee's son", nor "Otto Lind, seen by Ann Lee"."""
        value = unaccented(value).strip(" *#")
        if not (hits := sorted(self._recognizer.hits(value, is_label=True))) or hits[0].use != "sure":
            return False
        start, end = hits[0].span
        has_only_title = not start or words_of(f"{value[:start]} x") in (("x",), ("mrn", "x"))
        return has_only_title and not (value[end:] if is_all else re.match(r"'s| (?:and|&) ", value[end:]))


def _cells(row: Row) -> Cells:
    is_row = _TABLE_PLACE.search(row["place"] or "") and not row["speaker"]
    return cells_of_episode(row["content"]) if is_row else []


def _own_path(row: Row) -> tuple[str, ...]:
    """The file and the two folders above it, if it holds only this record. A home folder says nothing of it."""
    if not row["is_named_by_file"]:
        return ()
    parts = PurePath(row["file"]).parts
    return parts[3:][-3:] if len(parts) > 3 and parts[1] in ("home", "Users") else parts[-3:]


def _is_the_speaker(participant: Row, row: Row) -> bool:
    if participant["ids"] and row["speaker_id"]:
        return bool(participant["ids"].items() & row["speaker_id"].items())
    return bool(participant["name"]) and participant["name"] == row["speaker"]
