"""From a request's selectors to the episodes and loose files that it means."""

from dataclasses import dataclass, field
from pathlib import Path

from citegraph.core.errors import CitegraphError, NotFoundError, unknown
from citegraph.core.names import define_name_key
from citegraph.core.records import DEFAULT
from citegraph.erase.cuts import FileCut, cut_of
from citegraph.erase.loose_files import cuts_naming, cuts_selected
from citegraph.erase.names import Span
from citegraph.erase.requests import Request
from citegraph.erase.subject import Person
from citegraph.extract.run import ExtractReport, take_supplied
from citegraph.ingest.expiry import Due, Expiry
from citegraph.pipeline.shards import refresh
from citegraph.pipeline.stages import RESOLVE
from citegraph.query.lookup import entities_by_id, find_entity, find_namespace, matching_entities
from citegraph.read.archives import is_archive
from citegraph.store import Session
from citegraph.store.catalog import tables

_NARROWED = """
    FROM stored_episodes
    WHERE ($episodes::VARCHAR[] IS NULL OR episode_id IN (SELECT unnest($episodes)) OR id IN (SELECT unnest($episodes)))
        AND ($source::VARCHAR IS NULL OR source = $source)
        AND ($namespace::VARCHAR IS NULL OR namespace = $namespace)
        AND ($file::VARCHAR IS NULL OR file IN ($file, $path::VARCHAR) OR ends_with(file, '/' || $file)
            OR $is_archive AND (starts_with(file, $path || '/') OR contains('/' || file, '/' || $file || '/')))
        AND ($before::TIMESTAMPTZ IS NULL OR coalesce(occurred_at, ingested_at) < $before)"""


@dataclass
class Selection:
    episodes: set[str] = field(default_factory=set)
    files: list[FileCut] = field(default_factory=list)
    person: Person | None = None
    uncertain: set[str] = field(default_factory=set)
    """Episodes that could be a namesake's, and so are left."""
    uncertain_files: list[str] = field(default_factory=list)
    unsearched_files: list[str] = field(default_factory=list)
    """Those that stay and can't be searched whole: pictures, encrypted files, unknown archives."""
    paths_to_forget: set[str] = field(default_factory=set)
    """Other people's episodes, from a file or folder that is named after the person."""
    named: dict[str, list[Span]] = field(default_factory=dict)
    """The offsets in the content at which another's episode names the person. Empty if only a field does."""
    uncertain_spans: dict[str, list[Span]] = field(default_factory=dict)
    """The same, for the words that may or may not name them."""


def select(session: Session, request: Request) -> Selection:
    """Raises NotFoundError if it means nothing, and CitegraphError if it could mean two things."""
    _require_known(session, "namespace", request.namespace)
    if request.expired:
        return _all_expired(session)
    selection = Selection()
    if request.subject:
        person = selection.person = find_person(session, request.subject, request.namespace)
        selection.episodes, selection.uncertain = person.findings.theirs, person.findings.either
        selection.paths_to_forget = person.findings.in_path_only | _of_sources_naming(session, person)
        selection.named, selection.uncertain_spans = person.findings.named, person.findings.uncertain_spans
        if set(request.selectors) <= {"subject", "namespace", "source", "all"}:
            found = cuts_naming(session, person, request.source)
            selection.files, selection.uncertain_files = found.cuts, found.uncertain
            selection.unsearched_files = found.unsearched
        if set(request.selectors) != {"subject"}:
            allowed = narrowed(session, request)
            selection.episodes, selection.uncertain = selection.episodes & allowed, selection.uncertain & allowed
            selection.paths_to_forget = selection.paths_to_forget & allowed
            selection.named, selection.uncertain_spans = (
                {episode_id: spans for episode_id, spans in found.items() if episode_id in allowed}
                for found in (selection.named, selection.uncertain_spans)
            )
    else:
        selection.episodes = narrowed(session, request)
        selection.files = [] if request.episodes else cuts_selected(session, request)
    if request.file:
        _require_one_file(session, request, selection)
    if request.episodes:
        _require_one_record_each(session, request)
    if not selection.episodes and not selection.files:
        raise _nothing_matches(session, request, selection)
    return selection


def selection_of(session: Session, due: Due) -> Selection:
    return Selection(set(due.episodes), [cut_of(session, file.path, file.source) for file in due.files])


def _all_expired(session: Session) -> Selection:
    if not (due := Expiry(session, confirmed=True).due).sources:
        raise NotFoundError("Nothing is past its retention.")
    return selection_of(session, due)


def narrowed(session: Session, request: Request) -> set[str]:
    """The episodes that meet every selector but the subject."""
    return set(session.column(f"SELECT episode_id {_NARROWED}", _parameters(request)))


def partitions_surely_hit(session: Session, request: Request) -> list[str]:
    """For a person, without searching for them: those where they take part, or have a full name that no one shares."""
    if not request.subject or not set(request.selectors) <= {"subject", "namespace"}:
        return []
    _require_known(session, "namespace", request.namespace)
    namespace, entity_id = _identify(session, request.subject, request.namespace)
    query = """SELECT DISTINCT partition FROM mentions JOIN stored_episodes USING (episode_id)
        WHERE entity_id = $1 AND (is_host OR ' ' IN name AND name_key(name) NOT IN (
            SELECT key FROM names WHERE namespace = $2 AND entity_id <> $1
        )) ORDER BY 1"""
    return session.column(query, [entity_id, namespace]) if entity_id else []


def find_person(session: Session, who: str, namespace: str | None) -> Person:
    namespace, entity_id = _identify(session, who, namespace)
    return Person(session, namespace, who, entity_id)


def _identify(session: Session, who: str, namespace: str | None) -> tuple[str, str | None]:
    """Their namespace, and their entity if they have one."""
    take_supplied(session, ExtractReport())  # What has only just come in may give them another name, or a namesake.
    open_lookups(session)
    namespace = next((each.namespace for each in entities_by_id(session.db, [who]) if not namespace), namespace)
    namespace = find_namespace(session.db, namespace)
    is_entity = entities_by_id(session.db, [who]) or matching_entities(session.db, who, namespace)
    return namespace, find_entity(session.db, who, namespace).entity_id if is_entity else None


def open_lookups(session: Session) -> None:
    """The published graph may be behind the store, so names are looked up in the store, by the same code."""
    refresh(session, RESOLVE)
    define_name_key(session.db)
    session.db.execute(f"CREATE OR REPLACE TEMP VIEW names AS {tables()['names'].query}")
    session.db.execute("CREATE OR REPLACE TEMP VIEW namespaces AS SELECT DISTINCT namespace FROM stored_episodes")


def _of_sources_naming(session: Session, person: Person) -> set[str]:
    sources = session.column("SELECT DISTINCT source FROM stored_episodes")
    query = "SELECT episode_id FROM stored_episodes WHERE namespace = ? AND source IN (SELECT unnest(?::VARCHAR[]))"
    return set(
        session.column(query, [person.namespace, [each for each in sources if person.named_in(each) == "theirs"]])
    )


def _parameters(request: Request) -> dict[str, object]:
    given = request.model_dump(include={"source", "namespace", "file", "before"})
    given["is_archive"] = is_archive(Path(request.file or ""))
    return given | {"episodes": request.episodes or None, "path": request.file and str(Path(request.file).resolve())}


def _require_known(session: Session, column: str, given: str | None) -> None:
    if given is not None and given not in (known := session.column(f"SELECT DISTINCT {column} FROM stored_episodes")):
        raise unknown(column, given, known or [DEFAULT])


def _require_one_record_each(session: Session, request: Request) -> None:
    """Two sources or namespaces may well use one id, for records that have nothing to do with each other."""
    query = f"SELECT id, episode_id, record_id, namespace, source {_NARROWED} ORDER BY position"
    found = session.rows(query, _parameters(request))
    places: dict[str, set[str]] = {given: set() for given in request.episodes}
    records: dict[str, dict[str, str]] = {given: {} for given in request.episodes}
    for row in found:
        for given in {row["id"], row["episode_id"]} & places.keys():
            records[given][row["record_id"]] = row["episode_id"]
            places[given].add(f"--namespace {row['namespace']} --source {row['source']}")
    for given, where in places.items():
        if len(where) > 1:
            raise CitegraphError(f"{len(where)} records have the id {given!r}. Add one of: {'; '.join(sorted(where))}")
        if len(latest := records[given].values()) > 1:
            choice = f"Add --file, or give one of these ids: {', '.join(latest)}"
            raise CitegraphError(f"{len(latest)} records have the id {given!r}, of different people. {choice}")
        if not where and found:
            raise CitegraphError(f"No episode matches the id {given!r}, so none of the others was erased either.")


def _require_one_file(session: Session, request: Request, selection: Selection) -> None:
    """Each patient's folder may have its `notes.txt`."""
    query = "SELECT DISTINCT file FROM stored_episodes WHERE episode_id IN (SELECT unnest(?::VARCHAR[])) ORDER BY 1"
    files = session.column(query, [list(selection.episodes)])
    if is_archive(given := Path(str(request.file))):
        files = sorted({"".join(file.partition(given.name)[:2]) for file in files})
    if len(files) > 1:
        raise CitegraphError(f"{len(files)} files have that name. Give the path of one: {', '.join(files[:20])}")


def _nothing_matches(session: Session, request: Request, selection: Selection) -> CitegraphError:
    if selection.uncertain:
        listed = ", ".join(sorted(selection.uncertain)[:20])
        return CitegraphError(f"These episodes may or may not name that person; erase them by --episode: {listed}")
    _require_known(session, "source", request.source)
    if request.subject and selection.person and not selection.person.findings.theirs:
        find_entity(session.db, request.subject, request.namespace)  # Raises, with the near names.
    return NotFoundError("Nothing matches, so nothing was erased.")
