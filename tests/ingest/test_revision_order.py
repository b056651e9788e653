from itertools import permutations

from tests.support import Clinic

ORDERS = {
    "numbers": [{"revision_number": number} for number in (2, 9, 10)],
    "times": [{"revised_at": f"2025-03-01T{time}"} for time in ("12:00+05:00", "08:00Z", "05:00-05:00")],
    "one-second": [{"revised_at": "2025-03-01T08:00Z", "revision_number": number} for number in (1, 2, 3)],
    "some-times": [{"revision_number": 1, "revised_at": "2025-03-01"}, {"revision_number": 2}, {"revision_number": 3}],
}


def revision(key, content, **order):
    return {"id": key, "content": content, "triples": [], **order}


def test_the_latest_revision_stands_in_any_order_of_arrival(tmp_path):
    clinic, builds = Clinic(tmp_path), [[], [], []]
    for name, orders in ORDERS.items():
        for arrival in permutations(range(3)):
            for spread in ((0, 0, 0), (0, 1, 1), (0, 0, 1), (0, 1, 2)):
                for build, age in zip(spread, arrival, strict=True):
                    builds[build].append(revision(f"{name} {arrival} {spread}", f"Take {age}", **orders[age]))
    builds[0].append(revision("replayed", "Take 0", revision_number=1))
    builds[1].append(revision("replayed", "Take 2"))
    builds[2].append(revision("replayed", "Take 0", revision_number=1))
    for records in builds:
        clinic.build(*records)
    assert clinic.sql("SELECT content, count(*) FROM episodes GROUP BY ALL") == [("Take 2", 4 * 6 * 4 + 1)]
