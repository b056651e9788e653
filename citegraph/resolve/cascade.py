"""The cascade, surest and cheapest first, over the profiles that SQL could not settle."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations

from citegraph.resolve.by_names import join_named
from citegraph.resolve.by_records import join_similar_records
from citegraph.resolve.by_traits import holders, join_decided, join_identified
from citegraph.resolve.clusters import TELLING, Clusters, Group, Part, Traits
from citegraph.resolve.contrasts import Contrasts
from citegraph.resolve.doubts import Doubt, Pairs, doubtful_pairs, misspellings, ordered, variants
from citegraph.resolve.given_names import mens_names
from citegraph.store import Session

_SEX_OF_TITLE = {"mr": "male", "sir": "male", "mrs": "female", "ms": "female", "miss": "female", "dame": "female"}
_PROFILES_WITH_PROTECTED_FACTS = """
    SELECT DISTINCT profile, scope FROM profiled_mentions AS mentioned
    JOIN numbered_triples AS said ON (said.episode, subject) = (mentioned.episode, spelling)
    JOIN predicates USING (predicate) WHERE protected AND NOT negated"""

Places = dict[tuple[int, int], Part]


def run_cascade(session: Session) -> None:
    """Reads `profiles_to_resolve`, and leaves the temporary tables `placements`, `links` and `doubts`."""
    parts = list(_load_parts(session))
    decided = session.db.execute("SELECT DISTINCT decision_id, decided_at, kind FROM standing_decisions").fetchall()
    clusters = Clusters()
    _mark_husbands(parts)

    join_decided(clusters, parts, {decision_id: decided_at for decision_id, decided_at, _ in decided})
    doubts = join_identified(clusters, parts, session.config.resolution.shared_identifiers)
    rare = session.column("SELECT predicate FROM predicates WHERE object_type IN ('Address', 'Identifier')")
    doubts.extend(join_similar_records(clusters, parts, frozenset(rare)))
    parts, of_names = join_named(clusters, parts, Contrasts(session))
    doubts = [*_of_erasures(parts, {row[0] for row in decided if row[2] == "erasure"}), *doubts, *of_names]
    doubts += [*misspellings(parts), *variants(parts), *_of_types(session, parts)]
    places = {(part.profile, part.scope): part for part in parts}

    @cache
    def urgent() -> set[Part]:
        found = (_part_at(places, *row) for row in session.db.execute(_PROFILES_WITH_PROTECTED_FACTS).fetchall())
        return set(clusters.roots(filter(None, found)))

    pairs = _apply_verdicts(session, clusters, places, doubtful_pairs(clusters, doubts, urgent))
    _store(session, clusters, parts, pairs)


def _load_parts(session: Session) -> Iterator[Part]:
    rows = session.db.execute("FROM profiles_to_resolve").fetchall()
    for number, (profile, namespace, family, form, title, scopes, held, *described) in enumerate(rows):
        traits: Traits = {}
        for kind, predicate, value in sorted(held):
            traits[kind, predicate] = traits.get((kind, predicate), frozenset()) | {value}
        if title in _SEX_OF_TITLE:
            traits["title", "sex"] = frozenset({_SEX_OF_TITLE[title]})
        # Record 17 of one system is not record 17 of another, though both go by "17".
        if named_by := frozenset(predicate for _, predicate, value in held if value == form):
            traits["title", form] = named_by
        yield Part(number, profile, namespace, family, form, title, sorted(scopes), traits, *described)


def _mark_husbands(parts: Sequence[Part]) -> None:
    """Where there is a "Mrs Ned Roy", a "Ned Roy" is a man, and no rule joins the two."""
    men = [part for part in parts if part.family == "person" and part.form.partition(" ")[0] in mens_names()]
    wives = {(part.namespace, part.form.split()[-1]) for part in men if part.title == "mrs" and " " in part.form}
    for part in men:
        if " " in part.form and (part.namespace, part.form.split()[-1]) in wives:
            part.traits.setdefault(("title", "sex"), frozenset({"male"}))


def _of_types(session: Session, parts: Sequence[Part]) -> Iterator[Doubt]:
    named = defaultdict(list)
    for part in parts:
        named[part.profile & 0xFFFFFFFF].append(part)
    for one, other in session.db.execute("FROM twice_typed ORDER BY ALL").fetchall():
        yield Doubt(named[one], named[other], "namesake", "they have one name, but different types")


def _part_at(places: Places, profile: int, scope: int) -> Part | None:
    return places.get((profile, scope)) or places.get((profile, 0))


def _of_erasures(parts: Sequence[Part], erasures: set[str]) -> Iterator[Doubt]:
    """Nobody has looked at the pairs that an erasure keeps apart, so they are listed."""
    sides: dict[str, list[Part]] = {}
    for (_, split_id, _), holding in holders(parts, "split").items():
        if split_id in erasures:
            sides.setdefault(split_id, []).extend(holding)
    for holding in sides.values():
        reason = "they would be one, but something that has been erased kept them apart"
        yield Doubt(holding, holding, "erasure", reason, despite=frozenset(erasures))


def _apply_verdicts(session: Session, clusters: Clusters, places: Places, pairs: Pairs) -> Pairs:
    """A verdict counts only while its two mentions are in a doubtful pair. Returns the pairs still in doubt."""
    same, different = [], []
    verdicts = session.db.execute("FROM verdicts_to_apply").fetchall() if pairs else []
    for profile, scope, other_profile, other_scope, verdict, model in verdicts:
        one, other = _part_at(places, profile, scope), _part_at(places, other_profile, other_scope)
        if one and other and (doubt := pairs.get(ordered(clusters.root(one), clusters.root(other)))):
            if verdict == "same":
                same.append(Group((one, other), f"{model} judged them to be one"))
            elif verdict == "different" and doubt.kind != "erasure":
                different.append((one, other))
    if not same and not different:
        return pairs
    clusters.join(_without_chains(clusters, same), "judge", TELLING)
    cleared = {ordered(*map(clusters.root, pair)) for pair in different}
    left = doubtful_pairs(clusters, (doubt._replace(parts=[a], others=[b]) for (a, b), doubt in pairs.items()), set)
    return {pair: doubt for pair, doubt in left.items() if pair not in cleared}


def _without_chains(clusters: Clusters, groups: list[Group]) -> list[Group]:
    """If "J. Hale" was judged to be both John and Jun, neither verdict counts."""
    matches: dict[Part, dict[Part, str]] = defaultdict(dict)
    for (one, other), _ in groups:
        matches[clusters.root(one)][clusters.root(other)] = other.form
        matches[clusters.root(other)][clusters.root(one)] = one.form
    torn = {
        root
        for root, theirs in matches.items()
        if any(theirs[one] != theirs[other] and other not in matches[one] for one, other in combinations(theirs, 2))
    }
    return [group for group in groups if torn.isdisjoint(clusters.roots(group.parts))]


def _store(session: Session, clusters: Clusters, parts: Sequence[Part], pairs: Pairs) -> None:
    def cluster(part: Part) -> int:
        """Negative, so that it is no profile's number."""
        return -1 - clusters.root(part).number

    place = {"profile": "BIGINT", "scope": "INTEGER"}
    session.load_rows(
        "placements",
        [{"profile": part.profile, "scope": part.scope, "cluster": cluster(part)} for part in parts],
        place | {"cluster": "BIGINT"},
    )
    session.load_rows(
        "links",
        [
            {"profile": part.profile, "scope": part.scope, "other_profile": other.profile, "other_scope": other.scope}
            | {"rule": rule, "evidence": evidence}
            for part, other, rule, evidence in clusters.links
        ],
        place | {"other_profile": "BIGINT", "other_scope": "INTEGER", "rule": "VARCHAR", "evidence": "VARCHAR"},
    )
    session.load_rows(
        "doubts",
        [
            {"cluster": cluster(one), "other_cluster": cluster(other), "kind": doubt.kind, "reason": doubt.reason}
            for (one, other), doubt in pairs.items()
        ],
        {"cluster": "BIGINT", "other_cluster": "BIGINT", "kind": "VARCHAR", "reason": "VARCHAR"},
    )
