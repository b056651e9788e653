"""One person in one namespace: the records that are theirs, and the words at which other people's name them.

`subject.sql` finds the candidates, `own_records.py` says whose each is, and `recognition.py` reads its words.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from citegraph.core.database import Row
from citegraph.core.names import unaccented
from citegraph.core.records import predicate_name
from citegraph.erase.garbling import MOJIBAKE, WORD_BREAK
from citegraph.erase.handles import MAY_TIE
from citegraph.erase.names import Identifier, Span, Words, as_written, fits, name_pattern, words_of
from citegraph.erase.own_records import Ownership
from citegraph.erase.recognition import Company, Hit, Names, Recognizer, Verdict, strongest
from citegraph.erase.row_holders import Cells
from citegraph.erase.usage import generations_in
from citegraph.query.lookup import aliases
from citegraph.store import Session

# A record that knows its patient only by number uses that number as a name, and a chat its user's role.
_NO_NAME = re.compile(r"\d+|(?:user|human|speaker|participant|caller|patient|customer|unknown)\d*")


@dataclass
class Findings:
    own: set[str] = field(default_factory=set)
    named: dict[str, list[Span]] = field(default_factory=dict)
    """Where other people's episodes name them. The list is empty if only a field does, or a pronoun."""
    uncertain_spans: dict[str, list[Span]] = field(default_factory=dict)
    """The same, for what may be either's. An episode can name them in one place and be uncertain in another."""
    in_path_only: set[str] = field(default_factory=set)
    """Other people's episodes, from a file or folder that is named after this person."""

    @property
    def theirs(self) -> set[str]:
        return self.own | self.named.keys()

    @property
    def either(self) -> set[str]:
        return set(self.uncertain_spans)


class Person:
    """Needs fresh entities in the session. `entity_id` is None for someone who is only named in passing."""

    def __init__(self, session: Session, namespace: str, who: str, entity_id: str | None) -> None:
        self.namespace, self.entity_id = namespace, entity_id
        names = _names_of(session, who, entity_id)
        rows = [{"predicate": predicate, "value": value} for predicate, value in names.identifiers]
        session.load_rows("their_identifiers", rows, {"predicate": "VARCHAR", "value": "VARCHAR"})
        script = Path(__file__).with_name("subject.sql")
        garbling = {"mojibake": MOJIBAKE, "word_break": WORD_BREAK}
        session.run(script, namespace=namespace, entity_id=entity_id, **garbling, **_needles(names))
        self._recognizer = _recognizer_of(session, names)
        self._names = self._recognizer.names
        for variable, needle in _needles(self._names).items():
            session.db.execute(f"SET VARIABLE {variable} = ?", [needle])
        single_valued = set(session.column("SELECT predicate FROM predicates WHERE single_valued"))
        self._ownership = Ownership(self._recognizer, single_valued)
        self.findings = self._find(session, session.rows("FROM candidates"))

    @property
    def identifiers(self) -> set[Identifier]:
        return self._names.identifiers

    def named_in(self, text: str) -> Verdict:
        """For text that is no episode's, such as a rejected file."""
        is_label = len(text.split(maxsplit=2)) < 3
        hits = [hit for each in self._names.passages(text) if each for hit in self._recognizer.hits(each, is_label)]
        company = Company()
        company.meet(hits)
        return strongest(map(company.verdict, hits))

    def is_party(self, name: str | None, ids: dict[str, str] | None) -> bool:
        return self._ownership.party(name, ids) == "theirs"

    def holder(self, cells: Cells) -> Verdict | Literal["another"]:
        return self._ownership.holder(cells)

    def is_about_another(self, episode: Row) -> bool:
        return self._ownership.is_about_another(episode)

    def redact(self, text: str) -> str:
        """A short field of a record that names them, with "…" for each of their names and identifiers."""
        hits = self._recognizer.hits(text, is_label=True)
        for start, end in reversed(as_written(text, (hit.span for hit in hits if hit.use in ("sure", "likely")))):
            text = f"{text[:start]}…{text[end:]}"
        return text

    def _find(self, session: Session, candidates: list[Row]) -> Findings:
        owners = {row["episode_id"]: self._ownership.of(row) for row in candidates}
        their_threads = {_scope(row) for row in candidates if owners[row["episode_id"]] == "theirs"}
        companies = {scope: Company(has_them=scope in their_threads) for scope in map(_scope, candidates)}
        hits = {row["episode_id"]: self._read(row, companies[_scope(row)]) for row in candidates}
        for row in candidates:
            # A speaker who is only "Ann", or has a shared name, is them only in a thread that they took part in.
            if owners[row["episode_id"]] == "either" and row["speaker"] and not row["speaker_id"]:
                company, in_speaker = companies[_scope(row)], self._recognizer.hits(row["speaker"], is_label=True)
                is_them = {company.verdict(hit) for hit in in_speaker if hit.use != "sure"} == {"theirs"}
                owners[row["episode_id"]] = "theirs" if is_them and _scope(row) in their_threads else "either"

        findings = Findings({episode_id for episode_id, verdict in owners.items() if verdict == "theirs"})
        doubted = {episode_id for episode_id, verdict in owners.items() if verdict == "either"}
        session.load_rows("own", [{"episode_id": each} for each in findings.own], {"episode_id": "VARCHAR"})
        script = Path(__file__).with_name("other_side.sql").read_text("utf-8")
        for row in session.rows(script, {"namespace": self.namespace}):
            (findings.own if row["is_sure"] else doubted).add(row["episode_id"])
        findings.uncertain_spans = {episode_id: [] for episode_id in doubted - findings.own}

        for row in (row for row in candidates if row["episode_id"] not in findings.own):
            in_content, in_fields = hits[row["episode_id"]]
            if owners[row["episode_id"]] == "either":  # If it is a namesake's, so is the name in it.
                in_content, in_fields = [*map(_in_doubt, in_content)], [*map(_in_doubt, in_fields)]
            self._decide(findings, row, companies[_scope(row)], in_content, in_fields)
        files = {row["file"] for row in candidates if row["file"]}
        paths = {file for file in files if any(hit.use == "sure" for hit in self._recognizer.hits(file, is_label=True))}
        findings.in_path_only = {row["episode_id"] for row in candidates if row["file"] in paths} - findings.own
        return findings

    def _read(self, row: Row, company: Company) -> tuple[list[Hit], list[Hit]]:
        """The hits in its content and in its fields. A full name that identity gave to someone is theirs here."""
        given = {words_of(name) for name in row["their_names"]}
        others: set[Words] = set()
        for name, full_name, is_person in row["others"]:
            words = words_of(full_name)
            is_host = name in (row["speaker"], row["about"]) and not self._names.own(words)
            if is_host or ((is_person or words in self._names.aliases) and self._names.could_be_namesake(words, True)):
                others.add(words)
        company.others |= others
        company.has_them |= bool(given)

        def with_identity(hit: Hit) -> Hit:
            if hit.use not in ("likely", "doubtful") or not hit.words:
                return hit
            is_theirs = hit.use == "likely" and hit.words in given and len(hit.words) > 1
            is_others = hit.words in others and hit.words in self._names.in_full
            return hit if is_theirs == is_others else hit._replace(use="sure" if is_theirs else "another")

        in_content = [*map(with_identity, self._recognizer.hits(row["content"]))]
        in_fields = [*map(with_identity, self._recognizer.hits(row["labels"], is_label=True))]
        in_fields += self._recognizer.hits(row["headings"]) if row["headings"] else []
        company.meet([*in_content, *in_fields])
        return in_content, in_fields

    def _decide(self, findings: Findings, row: Row, company: Company, hits: list[Hit], in_fields: list[Hit]) -> None:
        content = row["content"]
        spans: dict[Verdict, list[Span]] = defaultdict(list)
        for hit in hits:
            spans[company.verdict(hit)].append(hit.span)
        verdicts = {*spans, *map(company.verdict, in_fields)}
        # Identity may have taken a "Tom" for them where another Tom is present too.
        is_contested = any(fits(words_of(name), other) for name in row["their_names"] for other in company.others)
        if "theirs" in verdicts or (row["their_names"] and not (is_contested and "either" in verdicts)):
            findings.named[row["episode_id"]] = as_written(content, spans["theirs"])
        elif row["look_alikes"]:
            verdicts.add("either")
            for words in filter(None, map(words_of, row["look_alikes"])):
                spans["either"] += [hit.span() for hit in name_pattern(words).finditer(unaccented(content))]
        if "either" in verdicts:
            findings.uncertain_spans[row["episode_id"]] = as_written(content, spans["either"])
        elif self._ownership.may_be_their_row(row):
            findings.uncertain_spans[row["episode_id"]] = as_written(content, spans["theirs"])


def _scope(row: Row) -> tuple[str, str]:
    return row["source"], row["thread"] or row["episode_id"]


def _in_doubt(hit: Hit) -> Hit:
    return hit._replace(use="doubtful") if hit.words and hit.use in ("sure", "likely") else hit


def _needles(names: Names) -> dict[str, str]:
    first_name = max(sorted(names.first_names - names.mononyms), key=len, default="")
    return {
        "needle": names.needle.pattern,
        "first_name": first_name,
        "beyond_first_name": names.needle_without(first_name),
    }


def _names_of(session: Session, who: str, entity_id: str | None) -> Names:
    predicate, is_identifier, value = who.partition("=")
    written = aliases(session.db, entity_id) if entity_id else [] if is_identifier else [who]
    query = "SELECT DISTINCT predicate, value FROM identifiers WHERE entity_id = ?"
    identifiers = set(session.db.execute(query, [entity_id]).fetchall())
    if is_identifier:
        identifiers.add((predicate_name(predicate), value.strip()))
    addresses = {name for name in written if re.fullmatch(r"\S+@\S+", name)}
    values = {value for _, value in identifiers}
    names = {words_of(name) for name in written if name not in addresses | values}
    identifiers |= {("has_email", address.lower()) for address in addresses}
    return Names(
        {words for words in names if words and not _NO_NAME.fullmatch("".join(words))},
        identifiers,
        {each for name in written for each in generations_in(name)},
    )


def _recognizer_of(session: Session, names: Names) -> Recognizer:
    """It knows the handles and addresses that any text ties to their name, unless they are someone else's."""
    query = "SELECT name, is_person FROM other_names UNION SELECT name, true FROM former_namesakes"
    others = {(words_of(name), is_person) for name, is_person in session.db.execute(query).fetchall()}
    shared = set(
        session.db.execute("FROM others_identifiers SEMI JOIN their_identifiers USING (predicate, value)").fetchall()
    )
    # A telephone number tells no one apart, since a household or an office may share it. So it is listed.
    shared |= set(session.db.execute("FROM their_numbers").fetchall()) - names.identifiers
    names = replace(names, identifiers=names.identifiers | shared)
    recognizer = Recognizer(names, others, shared)
    # A recipient's address is tied to the name too, but where one is known, a second may be a namesake's.
    query = """SELECT concat_ws(chr(10), content, if($with_fields, labels, NULL)) AS text FROM labelled
        WHERE regexp_matches(text, $may_tie) AND regexp_matches(name_key(text), $surnames)"""
    surnames = "|".join(form[-1] for form in names.in_full)
    has_address = any(predicate == "has_email" for predicate, _ in names.identifiers)
    texts = session.column(query, {"with_fields": not has_address, "may_tie": MAY_TIE, "surnames": surnames})
    if not (tied := {each for text in texts for each in recognizer.ties(text)} - names.identifiers):
        return recognizer
    tied -= set(session.db.execute("SELECT predicate, lower(value) FROM others_identifiers").fetchall())
    return Recognizer(replace(names, identifiers=names.identifiers | tied), others, shared)
