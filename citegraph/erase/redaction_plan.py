"""The cuts that erase a person from others' episodes, or a fact from its sources; and what a queued request spares."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path

from citegraph.core.cues import key_words, plain
from citegraph.core.database import Row
from citegraph.core.errors import NotFoundError
from citegraph.erase.redacted_episode import Redaction, StoredEpisode, TextCut, support_of
from citegraph.erase.redaction_spans import Support, overlap, spans_about_person, spans_of_fact
from citegraph.erase.subject import Person
from citegraph.extract.spans import Span, Text, fold
from citegraph.pipeline.shards import refresh
from citegraph.pipeline.stages import DECONFLICT
from citegraph.store import Session

Cuts = dict[str, set[TextCut]]
"""By episode."""

_HERE = Path(__file__).parent
_AMONG = "episode_id IN (SELECT unnest($1::VARCHAR[]))"
# Without an id of its own, a record has an unkeyed digest, against which anyone could test a guess at what was cut.
_EPISODES = f"""
    SELECT *, opaque_id(record_id || id[:32]) = episode_id
        OR place IS NULL AND starts_with(file, 'inbox') AND regexp_full_match(id, '[0-9a-f]{{32}}') AS is_id_a_digest,
        source = 'default' OR source IN (SELECT source FROM sources) AS is_source_declared
    FROM stored_episodes WHERE {_AMONG}"""


def stored_episodes(session: Session, episode_ids: Collection[str]) -> dict[str, StoredEpisode]:
    if not episode_ids:
        return {}
    rows = session.rows(_EPISODES, [list(episode_ids)])
    episodes = {row["episode_id"]: StoredEpisode(row, [], session.manifest.key) for row in rows}
    for triple in session.rows(f"FROM stored_triples WHERE {_AMONG}", [list(episode_ids)]):
        episodes[triple["episode_id"]].triples.append(triple)
    return episodes


def person_cuts(session: Session, person: Person, named: dict[str, list[Span]]) -> Cuts:
    """`named` is where each of the episodes names them."""
    cuts, stakes = {}, _Stakes(session, named)
    for episode_id, episode in stored_episodes(session, named).items():
        content, triples = episode.row["content"], episode.triples or episode.supplied()
        theirs = [each for each in triples if stakes.involves(person, each, content, named[episode_id])]
        lent = [each for each in stakes.protected_by(episode_id) if not stakes.involves(person, each, "", [])]
        spans = spans_about_person(content, named[episode_id], stakes.supports(episode, theirs, lent))
        cuts[episode_id] = episode.cuts_of_spans(spans) | set(map(episode.cut_of_triple, theirs))
        cuts[episode_id] |= episode.cuts_of_fields(lambda text: person.named_in(text) == "theirs")
    return cuts


def fact_cuts(session: Session, fact_id: str, allowed: set[str]) -> tuple[Cuts, str]:
    """Within the episodes that are allowed, earlier revisions too. Returns the fact's subject as well."""
    refresh(session, DECONFLICT)
    said = session.rows((_HERE / "redaction_of_fact.sql").read_text("utf-8"), [fact_id])
    if not said:
        raise NotFoundError(f"No fact has the id {fact_id!r}, so nothing was erased.")
    by_episode = defaultdict(list)
    for row in (row for row in said if row["episode_id"] in allowed):
        by_episode[row["episode_id"]].append(row)
    cuts, stakes = {}, _Stakes(session, by_episode)
    for episode_id, episode in stored_episodes(session, by_episode).items():
        content, wanted = episode.row["content"], by_episode[episode_id]
        erased = [each for each in episode.triples or episode.supplied() if any(_is(row, each) for row in wanted)]
        supports = stakes.supports(episode, erased, stakes.protected_by(episode_id))
        if not episode.triples and episode.row["supplied"] is None:  # A revision that nothing was extracted from.
            unread = [row for row in wanted if Text(content).find(row["object"])]
            supports += [Support(0, len(content), row["subject"], row["object"], is_erased=True) for row in unread]
        cuts[episode_id] = episode.cuts_of_spans(spans_of_fact(content, supports))
        cuts[episode_id] |= set(map(episode.cut_of_triple, erased))
    return {episode_id: each for episode_id, each in cuts.items() if each}, said[0]["subject_id"]


def protecting_others(session: Session, person: Person, whole: set[str], redactions: dict[str, Redaction]) -> set[str]:
    """The episodes whose erasure or redaction would take another's protected fact, or may once they are extracted."""
    stakes = _Stakes(session, [*whole, *redactions])
    lost = {triple["triple_id"] for redaction in redactions.values() for triple in redaction.lost_triples}
    spared = {
        episode_id
        for episode_id in [*whole, *redactions]
        for triple in stakes.protected_by(episode_id)
        if (episode_id in whole or triple["triple_id"] in lost) and not stakes.is_subject(person, triple)
    }
    cues = key_words(tuple(cue for each in session.config.predicates.values() if each.protected for cue in each.cues))
    unread = f"""SELECT episode_id, about, content
        FROM episodes ANTI JOIN (FROM extractions WHERE status = 'done') USING (episode_id) WHERE {_AMONG}"""
    for row in session.rows(unread, [[*whole, *redactions]]):
        redaction = redactions.get(row["episode_id"])
        is_anothers = redaction or (row["about"] and not person.named_in(row["about"]))
        if is_anothers and cues.search(plain(" ".join(redaction.lost_words) if redaction else row["content"])):
            spared.add(row["episode_id"])
    return spared


def inherited_id_cuts(session: Session, staying: set[str], erased: set[str]) -> Cuts:
    """What was forwarded in a message, or attached to it, has the message's id within its own."""
    query = """SELECT part.episode_id, whole.id FROM stored_episodes AS part
        JOIN stored_episodes AS whole USING (namespace, source)
        WHERE whole.id = whole_of(part.id) AND part.episode_id IN $1 AND whole.episode_id IN (SELECT unnest($2))"""
    wholes = dict(session.db.execute(query, [list(staying), list(erased)]).fetchall()) if staying and erased else {}
    parts = stored_episodes(session, wholes)
    return {each: {TextCut("field", part.digest("id", wholes[each]))} for each, part in parts.items()}


def _is(wanted: Row, triple: Row) -> bool:
    """An earlier revision's triples are in no fact, so they are known by their words."""
    if wanted["stands"]:
        return bool(triple.get("triple_id") == wanted["triple_id"])
    is_worded_so = all(fold(wanted[name]) == fold(triple[name]) for name in ("subject", "predicate", "object"))
    return is_worded_so and wanted["negated"] == triple["negated"]


class _Stakes:
    """Whose the triples are that some episodes support, or were needed to read."""

    def __init__(self, session: Session, episode_ids: Collection[str]) -> None:
        self._protected = {name for name, rules in session.config.predicates.items() if rules.protected}
        self._triples: dict[str, Row] = {}
        self._protected_by: defaultdict[str, list[Row]] = defaultdict(list)
        query = """SELECT * EXCLUDE (quote) FROM triples JOIN triple_entities USING (triple_id)
            WHERE triple_id IN (
                SELECT triple_id FROM (SELECT triple_id, unnest([episode_id] || context_ids) AS episode_id FROM triples)
                WHERE episode_id IN (SELECT unnest(?::VARCHAR[]))
            )"""
        for triple in session.rows(query, [list(episode_ids)]) if episode_ids else ():
            self._triples[triple["triple_id"]] = triple
            for episode_id in (triple["episode_id"], *triple["context_ids"]):
                self._protected_by[episode_id] += [triple] * (triple["predicate"] in self._protected)

    def protected_by(self, episode_id: str) -> list[Row]:
        return self._protected_by[episode_id]

    def is_subject(self, person: Person, triple: Row) -> bool:
        if triple["subject_id"] == person.entity_id:
            return True
        is_only_their_name = not any(map(str.isalnum, person.redact(triple["subject"])))
        return is_only_their_name and person.named_in(triple["subject"]) == "theirs"

    def involves(self, person: Person, triple: Row, content: str, names: list[Span]) -> bool:
        """By identity, or by a name in it: "Ann Lee's sister", or the "Ann" that is cut from its quote."""
        resolved = self._triples.get(triple.get("triple_id", ""), {})
        if person.entity_id and person.entity_id in (resolved.get("subject_id"), resolved.get("object_id")):
            return True
        ends = triple["subject"], f"{triple['predicate']}={triple['object']}"
        quote = triple["quote_start"], triple["quote_end"]
        quoted = {fold(content[start:end]) for start, end in names if overlap((start, end), quote)}
        is_cut = any(fold(triple[end]).partition("'s ")[0] in quoted for end in ("subject", "object"))
        return is_cut or any(person.named_in(end) == "theirs" for end in ends)

    def supports(self, episode: StoredEpisode, erased: list[Row], protected: list[Row]) -> list[Support]:
        """Its own triples, and the names that it lends to the protected facts of later turns."""
        own = [
            support_of(each, is_erased=each in erased, is_protected=each["predicate"] in self._protected)
            for each in episode.triples or episode.supplied()
        ]
        lent = (each for each in protected if each["episode_id"] != episode.row["episode_id"])
        return own + [support for each in lent for support in _lent_names(episode.row["content"], each)]


def _lent_names(content: str, triple: Row) -> Iterator[Support]:
    for name in (triple["subject"], triple["object"]):
        if span := Text(content).find(name):
            yield Support(*span, triple["subject"], triple["object"], is_erased=False, is_protected=True)
