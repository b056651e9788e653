"""A source that gives two forms of a name as different values means two things."""

import pytest

from tests.resolve.notes import Resolved
from tests.support import Clinic, episode, triple

FATHER, SON, OTHER = "Otis Vane", "Otis Quill Vane", "Una Marsh"


def said(predicate, name, subject="Mayor of Lind", **more):
    return triple(subject, predicate, name, object_type="Person", **more)


def in_turn(*triples, sources="aaa"):
    return [
        episode(f"{index}", f"{2001 + index}-01-01", each, source=source)
        for index, (each, source) in enumerate(zip(triples, sources, strict=False))
    ]


APART = {
    "another between": in_turn(*(said("reports_to", name) for name in (FATHER, OTHER, SON))),
    "an undeclared predicate": in_turn(*(said("held_by", name) for name in (SON, OTHER, FATHER))),
    "starts of their own": in_turn(said("held_by", FATHER, valid_at="1970"), said("held_by", SON, valid_at="1995")),
    "one episode": [episode("0", "2001-01-01", said("invited", FATHER), said("invited", SON))],
    "one triple": in_turn(said("parent_of", SON, FATHER, subject_type="Person")),
}
JOINED = {
    "said again": in_turn(*(said("held_by", name) for name in (FATHER, SON, OTHER))),
    "two sources": in_turn(*(said("held_by", name) for name in (FATHER, OTHER, SON)), sources="aab"),
    "two subjects": in_turn(said("held_by", FATHER), said("held_by", OTHER), said("held_by", SON, "Dean of Lind")),
    "a start and its end": in_turn(said("held_by", SON, valid_at="1970"), said("held_by", FATHER, invalid_at="1995")),
    "one of many values": in_turn(*(said("likes", name) for name in (FATHER, OTHER, SON))),
}


@pytest.fixture(scope="module")
def resolved(tmp_path_factory):
    records = [each | {"namespace": case} for case, episodes in (APART | JOINED).items() for each in episodes]
    return Resolved(Clinic(tmp_path_factory.mktemp("contrasts")), *records)


@pytest.mark.parametrize("case", APART | JOINED)
def test_case(resolved, case):
    vanes = "FROM entities WHERE namespace = ? AND name LIKE '%Vane'"
    listed = resolved.sql(f"SELECT kind FROM doubtful_pairs SEMI JOIN ({vanes}) USING (entity_id)", case)
    assert (len(resolved.sql(vanes, case)), listed) == ((2, [("short_form",)]) if case in APART else (1, []))
