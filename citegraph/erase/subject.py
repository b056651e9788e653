"""Everything that is a person's, and nothing that is a namesake's.

An episode is theirs if identity says so, or if any of its fields holds a name or identifier that fits no one else. A
name that others share is theirs only in a thread that they, and none of those others, are in. The rest is left and
listed. `subject.sql` finds the candidates, and `recognition.py` reads each one.
"""

from dataclasses import dataclass, field
from pathlib import Path, PurePath

from citegraph.core.database import Row
from citegraph.core.names import unaccented
from citegraph.core.records import predicate_name
from citegraph.erase.names import Span, fits, name_pattern, without, words_of
from citegraph.erase.recognition import Identifier, Names, Recognizer, Verdict, strongest
from citegraph.query.lookup import aliases
from citegraph.store import Session

Thread = tuple[str, str]
"""A source, and a thread of it."""


@dataclass
class Findings:
    theirs: set[str] = field(default_factory=set)
    either: set[str] = field(default_factory=set)
    in_path_only: set[str] = field(default_factory=set)
    """Other people's episodes, from a file or folder that is named after this person."""
    named: dict[str, list[Span]] = field(default_factory=dict)
    """Where other people's episodes name them. The list is empty if only a field does."""
    uncertain_spans: dict[str, list[Span]] = field(default_factory=dict)


class Person:
    """Needs fresh entities in the session. `entity_id` is None for someone who only speaks or is named in passing."""

    def __init__(self, session: Session, namespace: str, who: str, entity_id: str | None) -> None:
        self.namespace, self.entity_id = namespace, entity_id
        self._names = names = _names_of(session, who, entity_id)
        rows = [{"predicate": predicate, "value": value} for predicate, value in names.identifiers]
        session.load_rows("their_identifiers", rows, {"predicate": "VARCHAR", "value": "VARCHAR"})
        script = Path(__file__).with_name("subject.sql")
        session.run(script, namespace=namespace, entity_id=entity_id, needle=names.needle.pattern)
        candidates = session.rows("FROM candidates")

        written = session.db.execute(
            "SELECT name, is_person FROM other_names UNION SELECT name, true FROM former_namesakes"
        )
        others = {(words_of(name), is_person) for name, is_person in written.fetchall()}
        shared_identifiers = set(session.db.execute("FROM shared_identifiers").fetchall())
        self._recognizer = Recognizer(names, others, shared_identifiers, (row["content"] for row in candidates))
        self.findings = self._find(session, candidates)

    @property
    def identifiers(self) -> set[Identifier]:
        return self._names.identifiers

    def named_in(self, text: str) -> Verdict:
        """For text that is no episode's, such as a rejected file."""
        return strongest(self._recognizer.judge("", labels=each) for each in self._names.passages(text) if each)

    def redact(self, text: str) -> str:
        return self._names.redact(text) if self.named_in(text) else text

    def _find(self, session: Session, candidates: list[Row]) -> Findings:
        findings = Findings(set(session.column("FROM mentioning")), set(session.column("FROM mentioning_look_alikes")))
        threads = self._their_threads(session, candidates)
        their_paths = {file for file in {row["file"] for row in candidates} if self.named_in(file or "") == "theirs"}
        for row in candidates:
            verdict = self._judge(row, (row["source"], row["thread"]) in threads)
            if verdict:
                (findings.theirs if verdict == "theirs" else findings.either).add(row["episode_id"])
            if verdict != "theirs" and row["file"] in their_paths:
                findings.in_path_only.add(row["episode_id"])
        findings.either -= findings.theirs
        query = "SELECT episode_id, speaker, about, content FROM stored_episodes WHERE episode_id IN (SELECT unnest(?))"
        for row in session.rows(query, [[*findings.theirs, *findings.either, ""]]):
            if row["episode_id"] in findings.either:
                findings.uncertain_spans[row["episode_id"]] = self._names.spans(row["content"])
            elif not any(self.named_in(row[party] or "") for party in ("speaker", "about")):
                findings.named[row["episode_id"]] = self._names.spans(row["content"])
        return findings

    def _judge(self, row: Row, in_their_thread: bool) -> Verdict:
        labels = row["labels"]
        if row["is_named_by_file"]:
            labels = "\n".join([labels, *PurePath(row["file"]).parts[-2:]])
        # A name that identity gave to someone else is that person's in this episode.
        mentioned = [(words_of(name), is_person) for name, is_person in row["others"]]
        others = [name_pattern(other[0]) for other in mentioned if self._names.could_be_namesake(*other)]
        content, labels = (without(unaccented(text), others) for text in (row["content"], labels))
        return self._recognizer.judge(content, labels, in_their_thread)

    def _their_threads(self, session: Session, candidates: list[Row]) -> set[Thread]:
        """Those that they are mentioned or speak in, and that no namesake is in."""
        shared = self._recognizer.shared
        threads: set[Thread] = set(session.db.execute("FROM mentioning_threads").fetchall())
        threads |= {
            (row["source"], row["thread"])
            for row in candidates
            if row["thread"] and words_of(row["speaker"] or "") in self._names.aliases - shared
        }
        return threads - {
            (source, thread)
            for source, thread, name in session.db.execute("FROM others_in_threads").fetchall()
            if (source, thread) in threads and any(fits(form, words_of(name)) for form in shared)
        }


def _names_of(session: Session, who: str, entity_id: str | None) -> Names:
    predicate, is_identifier, value = who.partition("=")
    written = aliases(session.db, entity_id) if entity_id else [] if is_identifier else [who]
    query = "SELECT DISTINCT predicate, value FROM identifiers WHERE entity_id = ?"
    identifiers = set(session.db.execute(query, [entity_id]).fetchall())
    if is_identifier:
        identifiers.add((predicate_name(predicate), value.strip()))
    # A record that knows its patient only by number uses that number as a name.
    return Names({words for words in map(words_of, written) if words and not "".join(words).isdigit()}, identifiers)
