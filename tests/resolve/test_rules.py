"""Each case is a namespace of one graph: its notes, the entities that they should make, and the doubts."""

import pytest

from tests.resolve.notes import Resolved, doubts, grouping, note, numbered, subjects
from tests.support import Clinic, episode, triple

HOME = {"born": "1988-06-02", "home": "4 Tanner Row", "town": "Selby"}
JOHN_17, JOHN_52 = note("John Smith", mrn="17"), note("John Smith", mrn="52")
CHART_17 = {"about": "John Smith", "about_id": {"has_mrn": "17"}}


def names(*written, type="Person", **more):
    return [note(name, type, **more) for name in written]


CASES = {
    # Equal names
    "titles and order": (
        names("Smith, John", "Dr John Smith", "JOHN  SMITH", "John Smith, MD", "Prof. Dr. John Smith"),
        "abcde",
        "",
    ),
    "accents": (names("Zoë Ørn", "Zoe\u0308 Ørn", "zoe orn"), "abc", ""),
    "marks that are vowels": (names("रमा", "राम"), "a b", ""),
    "company suffixes": (names("Acme, Inc.", "ACME Inc", "The Acme Company", type="Company"), "abc", ""),
    "families": ([note("Lumet", "Company"), note("Lumet", "Organisation"), note("Lumet", "City")], "ab c", ""),
    "an untyped name": ([note("Boston", "City"), note("boston", None), JOHN_17, note("John Smith", None)], "ab cd", ""),
    "an untyped name in two families": ([note("Lumet", kind) for kind in ("Company", "City", None)], "a b c", ""),
    "a title for each sex": (names("Mr Alex Hale", "Mrs Alex Hale"), "a b", "a?b"),
    # Values
    "serial numbers": (names("Notice HS-2031-044", "Notice HS-2031-045", type="Thing"), "a b", ""),
    "conditions": (names("hypothyroidism", "hyperthyroidism", "Hypothyroidism.", type="Condition"), "ac b", ""),
    "signs": (names("Galaxy S9", "Galaxy S9+", "dose 1.5", "dose 15", "O-", "O+", type="Product"), "a b c d e f", ""),
    "no short forms of drugs": (names("insulin glargine", "insulin", "IG", type="Medication", thread="t"), "a b c", ""),
    "dates": (names("1956-04-09", "19560409", "9th April 1956", "Apr 9, 1956", "9/4/1956", type="Date"), "abcd e", ""),
    # Identifiers
    "an identifier joins any names": ([note("Skip", mrn="9"), note("Robert Hale", mrn="9")], "ab", ""),
    "namesakes": ([JOHN_17, JOHN_52, note("John Smith")], "a b c", "a?c b?c"),
    "leading zeros": ([JOHN_17, note("John Smith", mrn="017")], "a b", ""),
    "no chain through a short form": (
        [note("Jo Hale", mrn="17"), note("J. Hale"), note("Jun Hale", mrn="52")],
        "a b c",
        "a?b b?c",
    ),
    "no chain through a mailbox": (
        [note("Jo Hale", mrn="17", email="h@x.org"), note("Jo Hale", mrn="52", email="h@x.org")],
        "a b",
        "",
    ),
    "no chain through two numbers": (
        [JOHN_17, JOHN_52, note("John Smith", mrn="17", also=[triple("John Smith", "has_mrn", "52")])],
        "a b c",
        "a?c b?c",
    ),
    "an undeclared key": ([note("Al Roy", about="Al Roy", about_id={"crm": key}) for key in "121"], "ac b", ""),
    "one id in two systems": ([note("17", about="17", about_id={key: "17"}) for key in ("crm", "lab")], "a b", None),
    "a speaker's id": ([note("Al Roy", speaker="Al Roy", speaker_id={"seat": key}) for key in "121"], "ac b", ""),
    "two mailboxes": ([note("Al Roy", email="al@x.org"), note("Al Roy", email="roy@y.org")], "a b", "a?b"),
    "one mailbox": ([note("Bobby", email="RH@x.org"), note("Robert Hale", email="rh@x.org")], "ab", ""),
    "a household's mailbox": (names("Ida Roy", "Ned Roy", "Ida Roy", email="roys@x.org"), "ac b", "ac?b"),
    "a father's and son's mailbox": (
        [note("Ned Roy", email="roys@x.org", born=day) for day in ("1950-01-02", "1981-07-19")],
        "a b",
        "",
    ),
    "noreply": (names("Ida Roy", "Kit Vance", "Ida Lowe", email="noreply@x.org"), "a b c", ""),
    "a placeholder number": (names("Ida Roy", "Kit Vance", mrn="000"), "a b", ""),
    "a stand-in number": (names("Ida Roy", "Kit Vance", "Omar Diop", "Sun Li", mrn="12345"), "a b c d", None),
    "a placeholder name": (
        [*names("Unknown", "unknown", "N/A"), *names("Unknown", "Ida Roy", mrn="3")],
        "a b c de",
        "",
    ),
    # Birth dates
    "one date, spelt three ways": (
        [note("Ida Roy", born=d) for d in ("1956-04-09", "19560409", "9 April 1956")],
        "abc",
        "",
    ),
    "two dates": ([note("Ida Roy", born="1956-04-09"), note("Ida Roy", born="1990-11-23")], "a b", ""),
    "day and month swapped": ([note("Ida Roy", born="1956-04-09"), note("Ida Roy", born="1956-09-04")], "a b", "a?b"),
    "a date picks a namesake": (
        [
            note("Ida Roy", mrn="1", born="1956-04-09"),
            note("Ida Roy", mrn="2", born="1990-11-23"),
            note("Ida Roy", born="19901123"),
        ],
        "a bc",
        "",
    ),
    "a mistyped surname": (names("Ida Pemberton", "Ida Pembreton", **HOME), "ab", ""),
    "a mistyped surname alone": (names("Ida Pemberton", "Ida Pembreton"), "a b", "a?b"),
    "a new surname": (names("Ida Pemberton", "Ida Roy", also=(), **HOME), "a b", "a?b"),
    "twins": (names("John Hale", "Joan Hale", **HOME), "a b", "a?b"),
    "twins with the surname first": (names("Wang Wei", "Wang Wen", **HOME), "a b", "a?b"),
    "twins by their middle names": (names("Ana Eva Roy", "Ana Ava Roy", **HOME), "a b", "a?b"),
    "father and son": ([note("Ned Roy", mrn=mrn, home="4 Tanner Row") for mrn in ("100431", "100432")], "a b", ""),
    "junior": (names("Ned Roy Jr.", "Ned Roy", "Roy, Ned, Jr"), "ac b", "ac?b"),
    "John and Joan": (names("John Smith", "Joan Smith"), "a b", "a?b"),
    "twins with a long name last": (names("Zhang Xiaoming", "Zhang Xiaoling", **HOME), "a b", "a?b"),
    "twins whose surname is a given name too": (names("Kim Minjun", "Kim Minseo", **HOME), "a b", "a?b"),
    "twins by a letter": (names("Ana Roy A", "Ana Roy B", **HOME), "a b", "a?b"),
    "no chain between twins": (names("Ana E. Roy", "Ana A. Roy", "Ana Roy", **HOME), "a b c", None),
    # Relatives
    "a wife at his mailbox": (names("Ned Roy", "Mrs Roy", "Ned", email="roys@x.org"), "ac b", "ac?b"),
    "a wife at her mailbox": (names("Mrs Ida Roy", "Mrs Roy", email="roys@x.org"), "ab", ""),
    "generations at one mailbox": (names("Ned Roy Jr", "Ned Roy Sr", "Ned Roy", email="r@x.org"), "a b c", None),
    "sisters at one mailbox": (names("Mary Roy", "Maureen Roy", email="roys@x.org"), "a b", "a?b"),
    "middle names at one mailbox": (names("Ana Eva Roy", "Ana Luz Roy", email="roys@x.org"), "a b", "a?b"),
    "a mailbox, with the surname first": (names("Wang Wei", "Wang Fang", email="wang@x.org"), "a b", "a?b"),
    "a new surname at one mailbox": (names("Oda Roy", "Oda M. Lowe", email="oda@x.org"), "ab", ""),
    "Mrs and an initial": ([note("Mrs N. Roy"), note("Ned Roy"), note("N. Roy")], "a bc", "a?bc"),
    "Mrs and initials alone": (names("Mrs N. Roy", "N. Roy"), "a b", "a?b"),
    "Mrs twice": (names("Mrs I. Roy", "Mrs Ida Roy"), "ab", ""),
    "junior in full": (names("Ned Roy Junior", "Ned Roy", "Roy, Ned, Jnr", thread="t"), "ac b", "ac?b"),
    "an initial that may be the son's": (names("N. Roy", "Nan Roy", "Ned Roy Jr"), "a b c", None),
    "a baby and its mother": (names("Baby of Ida Roy", "Ida Roy", "B. Roy", thread="t"), "a b c", ""),
    "a mother in her baby's chart": ([note(n, about="Baby Ida Roy") for n in ("Baby Ida Roy", "Ida Roy")], "a b", ""),
    "someone's father": (names("Ned Roy (father)", "Ned Roy", thread="t"), "a b", ""),
    "a couple": (names("Ned and Ida Roy", "Ned Roy", "Ida Roy", thread="t"), "a b c", ""),
    "an aunt": (names("Aunt Ida Roy", "A. Roy", "Mr and Mrs Roy"), "a b c", ""),
    "unnamed babies": (names("Baby Boy", "Baby Boy"), "a b", ""),
    "a middle name as a first": (names("Mary Ann Roy", "Ann Roy", thread="t"), "a b", "a?b"),
    "two surnames": (names("Ida Soler Pons", "Soler Pons", thread="t"), "ab", ""),
    "the first of two surnames": (names("Ida Soler Pons", "Ida Soler", thread="t"), "ab", ""),
    "half a given name": (names("Wu Xiao Lan", "Wu Lan"), "a b", "a?b"),
    "one of two middle names": (names("Evan W. Roy", "Evan H. W. Roy", thread="t"), "a b", "a?b"),
    "the other of two middle names": (names("Evan Hal Roy", "Evan Hal Wyn Roy", thread="t"), "a b", "a?b"),
    "both middle names or neither": (names("Evan H. W. Roy", "Evan Hal Wyn Roy", "Evan Roy"), "abc", ""),
    "relatives in a chart": (
        names("Evan H. W. Roy", "Evan W. Roy", "W. Roy", "E. H. W. Roy", "Evan Roy", about="Evan H. W. Roy"),
        "ade b c",
        None,
    ),
    "a father in his son's chart": (
        names("Ned Roy Jr", "Ned Roy", "Ned", "N. Roy Jr", about="Ned Roy Jr"),
        "acd b",
        None,
    ),
    "generations in other words": (
        names("Ned Roy", "Ned Roy the Younger", "Ned Roy fils", "Little Ned Roy", "Ned Roy's cousin", thread="t"),
        "a b c d e",
        None,
    ),
    "her husband's name": (names("Mrs Ned Roy", "Ned Roy", "Mrs. Ned Roy", "Mr Ned Roy"), "ac bd", "ac?bd"),
    "his name, in full": (names("Mrs Edgar Roy", "Edgar Quill Roy", thread="t"), "a b", "a?b"),
    "his name, in his chart": (names("Mrs Ned Roy", "Ned Roy", about="Ned Roy"), "a b", "a?b"),
    "his name, in her chart": (names("Mrs Ned Roy", "Ned Roy", "Ned", about="Mrs Ned Roy"), "a b c", None),
    "his name, at their mailbox": (names("Mrs Ned Roy", "Ned Roy", email="roys@x.org"), "a b", "a?b"),
    "his name, in French": (names("Mme Luc Roy", "Luc Roy", "M. Roy", thread="t"), "a b c", "a?b"),
    "her own name": ([note("Mrs Ida Roy"), note("Ida Roy"), note("Mrs Ida Roy", about="Ida Roy")], "abc", ""),
    "a doctor with his initial": ([JOHN_17, note("Dr J. Smith", **CHART_17)], "a b", "a?b"),
    "a doctor by her initial": (names("Dr R. Ames", "Dr Ruth Ames", "R. Ames"), "abc", ""),
    # Stand-ins
    "two unidentified men": (names("John Doe", "DOE, JOHN"), "a b", "a?b"),
    "a stand-in lasts for a thread": ([note("Jane Doe", thread=thread) for thread in "ttu"], "ab c", "ab?c"),
    "numbered stand-ins": ([note("John Doe", mrn=mrn) for mrn in "112"] + [note("John Doe")], "ab c d", "ab?d c?d"),
    "a stand-in beside one with a number": ([note("John Doe", mrn="1"), note("John Doe")], "a b", "a?b"),
    "unnamed twins": (names("Baby Girl Roy", "Roy, Baby Girl", **HOME), "a b", "a?b"),
    "other stand-ins": (
        names(*2 * ["Unknown Male", "Unidentified Female 2", "Infant Roy", "Baby of Ida Roy", "Patient X"]),
        "a b c d e f g h i j",
        None,
    ),
    # Types
    "an invented type": ([note("ODA LUND", "Creature"), note("Lund, Oda")], "a b", "a?b"),
    "an invented type and a title": ([note("Dr. Oda Lund", "Physician"), note("Oda Lund")], "a b", "a?b"),
    "a person taken for a company": ([note("Oda Lund", "Company"), note("Oda Lund")], "a b", "a?b"),
    "two types and two numbers": ([note("Oda Lund", "Creature", mrn="1"), note("Oda Lund", mrn="2")], "a b", ""),
    "a group and its company": (names("Tarn Holdings", "Tarn", type="Company", thread="t"), "a b", "a?b"),
    "a province and its town": (names("Province of Lind", "Lind", type="Place", thread="t"), "a b", "a?b"),
    "a saint and a first name": (names("Saint Otto", "Otto", thread="t"), "a b", "a?b"),
    "a body by its kind": (names("Society of Tanners", "the Society", type="Company", thread="t"), "ab", ""),
    "an untyped acronym": (names("Quay Road Prize", "QRP", type=None, thread="t"), "ab", ""),
    "a word that could be an acronym": (names("Tarn Eel Award", "tea", type=None, thread="t"), "a b", ""),
    "no acronyms of drugs": (names("Slow Release Iron", "SRI", type="Medication", thread="t"), "a b", ""),
    # Numerals
    "kings": (names("Otto I of Lind", "Otto II of Lind", "Otto of Lind", "Otto III of Lind"), "a b c d", None),
    "a numeral within a name": (names("Otto I Lind", "Otto II Lind", "Otto Lind"), "a b c", None),
    "a numeral last": (names("Otto V", "Otto VIII", "Otto", "O. VIII", thread="t"), "a b c d", None),
    "popes": (names("Pope Leo Mark II", "Pope Mark II", "Pope Leo II", thread="t"), "a b c", None),
    "the fifth of his name": (names("Ned Roy V", "Ned Roy", thread="t"), "a b", "a?b"),
    "a numeral in a chart": ([note(name, about="Otto VIII") for name in ("Otto VIII", "Otto V")], "a b", ""),
    "an initial that could be a numeral": (names("Ned V. Roy", "Ned Victor Roy", "Ned Roy"), "abc", ""),
    "a king without his country": (names("Otto II of Lind", "Otto II", "Otto I", thread="t"), "ab c", None),
    # Short forms
    "an initial": (names("J. Smith", "John Smith", "John Paul Smith", "J. P. Smith"), "abcd", ""),
    "an initial that fits two": (names("J. Smith", "John Smith", "Jay Smith"), "a b c", "a?b a?c"),
    "an initial beside one of two": ([*names("J. Smith", "John Smith", thread="t"), note("Jay Smith")], "ab c", ""),
    "an initial with a number": (
        [note("Jo Hale", mrn="17"), note("J. Hale", mrn="17"), note("Jun Hale", mrn="52"), note("J. Hale")],
        "ab c d",
        "ab?d c?d",
    ),
    "a nickname": (names("Bob Hale", "Robert Hale"), "ab", ""),
    "a nickname that fits two": (names("Chris Hale", "Christopher Hale", "Christine Hale"), "a b c", "a?b a?c"),
    "a clipped name": (names("Matt Hale", "Matthew Hale"), "ab", ""),
    "names in their own right": (
        names("Mary Roy", "Marilyn Roy", "John Li", "Jonathan Li", "Ann Ames", "Anna Ames", "Bill Ng", "Robert Ng"),
        "a b c d e f g h",
        "a?b c?d e?f g?h",
    ),
    "a nickname that may fit another": (names("Chris Hale", "Christopher Hale", "Kristen Hale"), "a b c", "a?b a?c"),
    "two nicknames": (names("Bobby Li", "Rob Li", "Jack Roy", "John Roy"), "a b c d", "a?b c?d"),
    "a name the other way round": (names("Roy Ida", "Ida Roy"), "a b", "a?b"),
    "a surname that comes first": (names("Zhou Lan", "Zhou", thread="t"), "ab", ""),
    "institutions": (
        names(
            "Tarn Hospital",
            "Tarn",
            "Selby Health Trust",
            "the Trust",
            "Selby Otters",
            "Otters",
            type="Company",
            thread="t",
        ),
        "ab cd ef",
        "",
    ),
    "a surname": ([*names("Ida van Dam", "van Dam", thread="t"), note("van Dam", thread="u")], "ab c", "ab?c"),
    "a surname that fits two": (names("Ida Roy", "Ned Roy", "Roy", thread="t"), "a b c", "a?c b?c"),
    "a first name": (names("Ida Roy", "Ida", thread="t"), "a b", "a?b"),
    "Mrs": (names("Mrs Smith", "John Smith", thread="t"), "a b", "a?b"),
    "a title that both have": (names("Dr Ames", "Dr Ruth Ames", "Mr Ames", thread="t"), "ab c", "ab?c"),
    "an acronym": (
        [
            *names("Quay Road Veterans Association", "QRVA", type="Organization", thread="t"),
            note("QRVA", "Organization"),
        ],
        "ab c",
        "ab?c",
    ),
    # Threads and hosts
    "a namesake's thread": ([JOHN_17 | {"thread": "t"}, JOHN_52, note("John Smith", thread="t")], "ac b", ""),
    "bare namesakes": (
        [JOHN_17, JOHN_52, *(note("John Smith", thread=thread) for thread in "ttu")],
        "a b cd e",
        "a?cd a?e b?cd b?e",
    ),
    "a thread of another source": (
        [JOHN_17 | {"thread": "t"}, JOHN_52, note("John Smith", thread="t", source="chat")],
        "a b c",
        "a?c b?c",
    ),
    "short forms of about": ([JOHN_17, JOHN_52, *names("John", "J. Smith", "Smith", **CHART_17)], "acde b", ""),
    "a relative in the chart": ([JOHN_17, *names("Mrs Smith", "Dr Smith", **CHART_17)], "a b c", "a?b a?c"),
    "a son in the chart": (
        [JOHN_17, note("John", also=[triple("John Smith", "parent_of", "John")], **CHART_17)],
        "a b",
        "a?b",
    ),
    "a short form of the speaker": ([note("Ida Roy"), note("Ida", speaker="Ida Roy")], "ab", ""),
    "a record's id as about": (
        [note("P-0017-AB", about="P-0017-AB", about_id={"has_mrn": "17"}), note("Al Li", mrn="17")],
        "ab",
        "",
    ),
    "explained": (
        [note("Ida Pemberton", mrn="9", tags={"ward": "[red]"}), note("I. Pemberton"), note("Ida Pembreton")],
        "ab c",
        "ab?c",
    ),
    "a name with digits": (names("0b1e7c52-9d3a-4f60-8a77-52c1de0a9b44", "Ida42 Roy7", mrn="17"), "ab", ""),
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    clinic = Clinic(tmp_path_factory.mktemp("rules"))
    hosts = [
        episode("a", "2025-01-01", about="Ida Roy", speaker="night desk", namespace="hosts"),
        episode("b", "2025-01-02", speaker="Ned Roy", speaker_id={"has_email": "Ned@x.org"}, namespace="hosts"),
    ]
    clinic.build(*hosts, *(each for case, (notes, *_) in CASES.items() for each in numbered(*notes, namespace=case)))
    return clinic


@pytest.fixture(scope="module")
def resolved(graph):
    return Resolved(graph)


@pytest.mark.parametrize("case", CASES)
def test_case(resolved, case):
    _, entities, doubtful = CASES[case]
    assert grouping(resolved, case) == entities
    assert doubtful is None or doubts(resolved, case) == doubtful


@pytest.mark.parametrize(
    ("case", "name", "type"),
    [
        ("a record's id as about", "Al Li", "Person"),
        ("a name with digits", "Ida42 Roy7", "Person"),
        ("an initial", "John Paul Smith", "Person"),
        ("an untyped name", "Boston", "City"),
    ],
)
def test_an_entity_takes_its_fullest_human_name_and_a_stated_type(graph, case, name, type):
    assert graph.sql("SELECT name, type FROM entities WHERE entity_id = ?", subjects(graph, case)["a"]) == [
        (name, type)
    ]


def test_about_is_a_mention_and_a_speaker_only_with_an_id(graph):
    assert graph.sql("SELECT name FROM entities WHERE namespace = 'hosts' ORDER BY 1") == [("Ida Roy",), ("Ned Roy",)]


def test_an_identifier_finds_its_entity(graph):
    for who, id in (("has_mrn=17", "a"), ("has_mrn=017", "b")):
        found = graph.graph.facts(who, namespace="leading zeros")
        assert {fact.subject_id for fact in found} == {subjects(graph, "leading zeros")[id]}


def test_merges_link_every_mention_of_an_entity(graph):
    unlinked = """FROM (SELECT entity_id, count(*) AS total FROM mentions GROUP BY ALL)
        LEFT JOIN (SELECT entity_id, sum(mentions) AS linked FROM merges GROUP BY ALL) USING (entity_id)
        WHERE total <> coalesce(linked, 0) + 1"""
    assert graph.sql(unlinked) == []
    assert (
        graph.sql("FROM merges WHERE rule = 'identifier' AND (name, episode_id) = (other_name, other_episode_id)") == []
    )
    rules = {"identifier", "same_name", "same_thread", "host", "short_form", "similar_record"}
    assert {rule for (rule,) in graph.sql("SELECT rule FROM merges")} == rules


def test_an_entity_is_explained_by_its_merges(graph):
    account = graph.graph.entity("has_mrn=9", namespace="explained")
    assert (account.names, account.identifiers) == (["I. Pemberton", "Ida Pemberton"], ["has_mrn=9"])
    assert [mention.id for mention in account.mentions] == ["a", "b"]
    assert [(merge.mention.id, merge.joined.id, merge.rule) for merge in account.merges] == [("b", "a", "short_form")]
    assert [(each.entity.name, each.kind) for each in account.look_alikes] == [("Ida Pembreton", "spelling")]

    printed = graph.cli("why", "has_mrn=9", "--namespace", "explained").output
    assert 'is short for "ida pemberton"' in printed and "ward=[red] (1 of 2)" in printed
    assert "2 episodes, latest default/b" in graph.cli("review", "--namespace", "explained").output
    assert graph.cli("why", "Ida Pembertin", "--namespace", "explained").output.startswith("Error: No entity")


def test_a_later_build_undoes_a_short_form_and_keeps_an_id(clinic):
    """Each of four builds names QRVA in a thread of its own."""
    people = numbered(note("J. Smith"), note("John Smith"), note("Jay Smith"), note("Ida Roy"))
    acronyms = numbered(*(note("QRVA", "Organization", thread=thread) for thread in "tuvw"), namespace="club")
    builds = [Resolved(clinic, *records) for records in zip(people, acronyms, strict=True)]
    assert (grouping(builds[1]), grouping(builds[2]), doubts(builds[2])) == ("ab", "a b c", "a?b a?c")
    assert len({entity_id for each in builds for entity_id in subjects(each, "club").values()}) == 1
