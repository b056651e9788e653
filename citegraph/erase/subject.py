"""Everything that is a person's, and nothing that is a namesake's.

An episode is theirs if identity says so, or if any of its fields holds a name or identifier that fits no one else. A
name that others share is theirs only in a thread that they, and none of those others, are in. The rest is left and
listed.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Literal

from citegraph.database import Row
from citegraph.erase.names import fits, identifier_pattern, name_pattern, spellings, unaccented, without, words_of
from citegraph.query.lookup import aliases
from citegraph.records import predicate_name
from citegraph.store import Session

Verdict = Literal["theirs", "either"] | None
Words = tuple[str, ...]
_SENTENCE_START = re.compile(r"(?:^|[.!?\n])[\s\"'(]*$")


@dataclass
class Findings:
    theirs: set[str] = field(default_factory=set)
    either: set[str] = field(default_factory=set)
    in_path_only: set[str] = field(default_factory=set)
    """Other people's episodes, from a file or folder that is named after this person."""


class Person:
    """Needs fresh entities in the session. `entity_id` is None for someone who only speaks or is named in passing."""

    def __init__(self, session: Session, namespace: str, who: str, entity_id: str | None) -> None:
        self._session, self._namespace, self.entity_id = session, namespace, entity_id
        predicate, is_identifier, value = who.partition("=")
        names = aliases(session.db, entity_id) if entity_id else [] if is_identifier else [who]
        identifiers = [(predicate_name(predicate), value.strip())] if is_identifier else []
        query = "SELECT DISTINCT predicate, value FROM identifiers WHERE entity_id = ?"
        identifiers += session.db.execute(query, [entity_id]).fetchall()
        # A record that knows its patient only by number uses that number as a name.
        self._aliases = {words for name in names if (words := words_of(name)) and not "".join(words).isdigit()}
        self._parts = {(word,) for words in self._aliases for word in words if len(word) > 2} - self._aliases
        forms = {form for words in self._aliases for form in spellings(words)} | self._parts
        self._patterns = {form: name_pattern(form) for form in forms}
        self._identifiers = {pair: identifier_pattern(*pair) for pair in identifiers}
        self._is_word: set[Words] = set()

        needles = {max(form, key=len) for form in forms} | {unaccented(value).lower() for _, value in identifiers}
        session.run(
            Path(__file__).with_name("subject.sql"),
            namespace=namespace,
            entity_id=entity_id,
            needles=sorted(needles),
            identifiers=[f"{predicate}={value}" for predicate, value in identifiers],
        )
        self._others = {words_of(name) for name in session.column("SELECT name FROM other_names")} - {()}
        self._others |= {words_of(name) for name in session.column("FROM speakers")} - forms - {()}
        self._shared = {form for form in forms if any(fits(form, other) for other in self._others)}
        self._longer = [name_pattern(other) for other in self._others if self._contains_ours(other)]
        self._shared_identifiers = set(session.db.execute("FROM shared_identifiers").fetchall())
        self.findings = self._find(session.rows("FROM candidates"))

    def named_in(self, text: str) -> Verdict:
        """For text that is no episode's, such as a rejected file."""
        return self._judge("", text, in_their_thread=False)

    def redact(self, text: str | None) -> str | None:
        patterns = [*(self._patterns[form] for form in sorted(self._patterns, key=len, reverse=True))]
        return text and (
            text if not self.named_in(text) else without(unaccented(text), [*patterns, *self._identifiers.values()])
        )

    def _find(self, candidates: list[Row]) -> Findings:
        findings = Findings(theirs=set(self._session.column("FROM mentioning")))
        look_alikes = set(self._session.column("FROM mentioning_look_alikes"))
        candidates = [row for row in candidates if row["episode_id"] not in findings.theirs]
        self._is_word = self._ordinary_words(candidates)
        threads = self._their_threads(candidates)
        files = self._episodes_by_file(candidates)
        for row in candidates:
            path = PurePath(row["file"] or "")
            alone = files[row["file"]] == 1 and not row["about"]
            labels = "\n".join([row["labels"], *([path.name, path.parent.name] if alone else [])])
            # A name that identity gave to someone else is that person's in this episode.
            namesakes = [name_pattern(words) for name in row["other_names"] or () if (words := words_of(name))]
            content, labels = (without(unaccented(text), namesakes) for text in (row["content"], labels))
            verdict = self._judge(content, labels, (row["source"], row["thread"]) in threads)
            if verdict == "theirs":
                findings.theirs.add(row["episode_id"])
                continue
            if verdict == "either":
                findings.either.add(row["episode_id"])
            if self.named_in(str(path)) == "theirs":
                findings.in_path_only.add(row["episode_id"])
        findings.either = (findings.either | look_alikes) - findings.theirs
        return findings

    def _judge(self, prose: str, labels: str, in_their_thread: bool) -> Verdict:
        prose, labels = (without(unaccented(text), self._longer) for text in (prose, labels))
        verdict: Verdict = None
        for pair, pattern in self._identifiers.items():
            if pattern.search(f"{prose}\n{labels}"):
                if pair not in self._shared_identifiers:
                    return "theirs"
                verdict = "either"
        for form, pattern in self._patterns.items():
            hits = list(pattern.finditer(prose))
            as_a_name = bool(pattern.search(labels)) or any(self._reads_as_name(form, hit) for hit in hits)
            if as_a_name and (in_their_thread or (form not in self._shared and form not in self._parts)):
                return "theirs"
            if as_a_name or (hits and form in self._aliases):
                verdict = "either"
        return verdict

    def _reads_as_name(self, form: Words, hit: re.Match[str]) -> bool:
        """ "I will", "Will you?" and "a long way" name no one."""
        if len(form) > 1 and len(form[0]) > 1:
            return True
        if hit[0].islower():
            return False
        return form not in self._is_word or not _SENTENCE_START.search(hit.string[: hit.start()][-20:])

    def _ordinary_words(self, candidates: list[Row]) -> set[Words]:
        """Single names that others' episodes use in lower case."""
        singles = {form: pattern for form, pattern in self._patterns.items() if len(form) == 1}
        texts = [unaccented(row["content"]) for row in candidates]
        return {
            form
            for form, pattern in singles.items()
            if any(hit[0].islower() for text in texts for hit in pattern.finditer(text))
        }

    def _their_threads(self, candidates: list[Row]) -> set[tuple[str, str]]:
        query = (
            "SELECT DISTINCT source, thread FROM episodes SEMI JOIN mentioning USING (episode_id) WHERE thread NOTNULL"
        )
        threads = set(self._session.db.execute(query).fetchall())
        present: dict[tuple[str, str], set[Words]] = defaultdict(set)
        for row in self._session.rows("FROM others_in_threads"):
            present[row["source"], row["thread"]].add(words_of(row["name"]))
        for row in candidates:
            speaker = words_of(row["speaker"] or "")
            if row["thread"] and speaker in self._aliases - self._shared:
                threads.add((row["source"], row["thread"]))
            elif speaker in self._others:
                present[row["source"], row["thread"]].add(speaker)
        return {
            each for each in threads if not any(fits(form, name) for name in present[each] for form in self._shared)
        }

    def _episodes_by_file(self, candidates: list[Row]) -> Counter[str]:
        """Every episode of a file that is named after the person is a candidate, so these counts are whole."""
        return Counter(
            file for file, _ in {(row["file"], row["record_id"]) for row in candidates} | self._their_files()
        )

    def _their_files(self) -> set[tuple[str, str]]:
        query = "SELECT file, record_id FROM stored_episodes SEMI JOIN mentioning USING (episode_id)"
        return set(self._session.db.execute(query).fetchall())

    def _contains_ours(self, other: Words) -> bool:
        """ "John Doe" holds "John", and "Mary Ann Lee" holds "Ann Lee", yet neither names our person."""
        if len(other) < 2 or any(fits(other, words) for words in self._aliases):
            return False
        return any(pattern.search(" ".join(other)) for pattern in self._patterns.values())
