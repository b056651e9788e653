"""A person's copy holds what is theirs, and no canary of anyone else's."""

import json
import re
import stat

import pytest
from lxml import html

from tests.erase.namespaces import hand_over, note
from tests.support import Clinic, episode, triple

HER = "Ines Kroll"
HOSTILE = '<script>alert("own")</script> <a href="https://x.example">&amp;'
MINUTES = """# Board

Present: Ines Kroll, Otto Zqlisted, Pia Holt

Ines Kroll will chair the audit. She wants it done by spring. Otto was Zqfollowing.

The door code is zqelsewhere.

Ines Kroll heard that Pia might be allergic to zqunextracted."""


def allergy(who, what, **more):
    return triple(who, "allergic_to", what, **more)


RECORDS = [
    episode("chart", "2024-01-05", allergy(HER, "latex"), about=HER, about_id={"has_mrn": "17"}, source="ehr"),
    note("hostile", HOSTILE, speaker=HER, tags={HOSTILE: HOSTILE}),
    episode(
        "told",
        "2024-02-01",
        allergy("Pia Holt", "zqinherown", quote="Pia Holt is allergic to zqinherown."),
        content="I am moving house. Pia Holt is allergic to zqinherown. See you soon.",
        speaker=HER,
    ),
    note("zqid", MINUTES, speaker="Zqauthor Marr", tags={"room": "zqtag"}),
    episode(
        "shared sentence",
        "2024-03-01",
        triple(HER, "likes", "rowing"),
        allergy("Otto Lind", "zqprotected"),
        triple("Otto Lind", "lives_in", "Zqtown"),
        content="Ines Kroll likes rowing, and Otto Lind of Zqtown is allergic to zqprotected.",
    ),
    note("she wrote", "Has zqpatient.", speaker=HER, about="Otto Lind"),
    note("his chart", "Zqdiagnosis confirmed by Ines Kroll.", about="Otto Lind"),
    note("his letter", "Patient: Otto Lind\n\nInes Kroll found zqheaded."),
    note("pay", "Pay: Otto Lind zqmore; Ines Kroll 62000; Pia Holt zqless."),
    note("met", "Ines Kroll met Pia Holt."),
    note("doubt", "Ines has zquncertain."),
    note("south", "Ines Kroll has zqsouth.", namespace="south"),
]


@pytest.fixture(scope="module")
def copied(tmp_path_factory):
    folder = tmp_path_factory.mktemp("access")
    clinic = Clinic(folder, "[sources.ehr]\nretain_days = 36500")
    hand_over(clinic, "ehr/bad.jsonl", '{"content": "Ines Kroll zqrejected\n')
    clinic.build(*({"namespace": "default"} | record for record in RECORDS))
    clinic.copy = folder / "copy"
    told = clinic.cli("export", "subject", clinic.copy, "--subject", "has_mrn=17", "--namespace", "default", "--json")
    clinic.told, clinic.json = json.loads(told.stdout), json.loads((clinic.copy / "data.json").read_text())
    return clinic


def test_the_operator_is_told_of_passages_that_name_others(copied):
    ids = dict(copied.sql("SELECT id, episode_id FROM episodes"))
    assert ids["met"] in copied.told["shared"] and ids["pay"] not in copied.told["shared"]


def test_the_copy_holds_no_canary_of_anothers(copied):
    assert sorted(path.name for path in copied.copy.iterdir()) == ["data.json", "index.html"]
    for path in copied.copy.iterdir():
        assert re.findall(r"\bzq[a-z]+\b", path.read_text().lower()) == []
        assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_it_has_their_records_passages_facts_and_retention(copied):
    copy = copied.json
    assert {each["text"] for each in copy["records"]} == {
        "chart: Ines Kroll allergic_to latex.",
        HOSTILE,
        "I am moving house.  […]  See you soon.",
    }
    passages = {passage for each in copy["passages"] for passage in each["passages"]}
    audit = "Ines Kroll will chair the audit. She wants it done by spring."
    assert passages == {HER, audit, "rowing", "Ines Kroll 62000;", "Ines Kroll met Pia Holt."}
    assert [(fact["statement"], fact["sources"][0]["source"]) for fact in copy["facts"]] == [
        ("Ines Kroll is allergic to latex", "ehr"),
        ("Ines Kroll likes rowing", "default"),
    ]
    assert {each["source"]: each["retain_days"] for each in copy["sources"]} == {"default": None, "ehr": 36500}


def test_the_operator_is_told_what_was_left_out(copied):
    ids = dict(copied.sql("SELECT episode_id, id FROM episodes"))
    assert [ids[each] for each in copied.told["uncertain"]] == ["doubt"]
    assert {ids[each] for each in copied.told["shortened"]} >= {"told", "zqid", "she wrote", "his chart"}
    assert copied.told["unread_files"] == ["rejected/ehr/bad.jsonl"]


def test_users_text_stays_text_in_the_page(copied):
    page = html.parse(copied.copy / "index.html").getroot()
    assert HOSTILE in page.text_content()
    assert "36,500 days" in page.text_content()
    assert page.xpath("//script") == []
    assert {link for link in page.xpath("//@href") if not page.xpath("//*[@id=$id]", id=link[1:])} == {"data.json"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["subject"], "give --subject"),
        (["markdown", "--subject", HER], "everyone's data"),
        (["subject", "--subject", "Ines Krol", "--namespace", "default"], "Nothing is surely"),
    ],
)
def test_a_bad_request_writes_nothing(copied, tmp_path, words, message):
    result = copied.cli("export", words[0], tmp_path / "copy", *words[1:])
    assert (result.exit_code, message in result.output, list(tmp_path.iterdir())) == (2, True, [])


def test_a_later_receipt_names_the_copy(copied):
    receipt = copied.erase(episodes=["chart"])
    assert any(copied.told["export_id"] in each for each in receipt.beyond_reach)
