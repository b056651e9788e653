import pytest

from citegraph.core.config import Config
from citegraph.extract.interface import Passage
from citegraph.extract.local.extractor import LocalExtractor
from citegraph.extract.reflection import Reflection
from tests.extract.local.conftest import WEDNESDAY

OPENING = """# Harbour Board meeting 2025-09-10

## Present

* Ylva Roe @yroe (chair)
* Bo Ng (member)
* Ann Lee
* Ann Tarn

Apologies: Piet Holm

## Notes

"""


@pytest.fixture(scope="module")
def read(parser):
    extractor = LocalExtractor(Config(), parser)

    def run(content, speaker=None, context=()):
        episode = Passage("now", content, speaker, None, WEDNESDAY)
        found = extractor.extract(episode, context)
        assert all(content.startswith(one.quote, one.quote_start) for one in found)
        findings = Reflection(Config(), episode, context).on(found)
        assert findings.rejections == []
        return findings.triples

    return run


def said(triples):
    return [f"{one.subject} {one.phrase or '!' * one.negated + one.predicate} {one.object}" for one in triples]


def test_who_was_present(facts):
    meeting = "attended Harbour Board meeting 2025-09-10"
    assert facts(OPENING).split("; ") == [
        f"Ylva Roe {meeting}",
        "Ylva Roe has_role chair",
        f"Bo Ng {meeting}",
        "Bo Ng member_of Harbour Board",
        f"Ann Lee {meeting}",
        f"Ann Tarn {meeting}",
        f"Piet Holm !{meeting}",
    ]


def test_signs_that_are_present_are_no_attendees(facts):
    assert "attended" not in facts("Ward round\nPresent: Fever, Cough\nAbsent: Rash")


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("ACTION: Ylva to draft the budget by Friday.", ["Ylva Roe is to draft the budget by Friday"]),
        ("**Action:** @yroe will book the hall", ["Ylva Roe is to book the hall"]),
        ("### Action items\n- [ ] book the hall (Bo)", ["Bo Ng is to book the hall"]),
        ("* Bo and Piet to paint the pier", ["Bo Ng is to paint the pier", "Piet Holm is to paint the pier"]),
        ("ACTION: Ann to paint the pier", ["Ann is to paint the pier"]),
        ("ACTION: Bo to paint the pier?", []),
        ("* Pier repairs\n  * Owner: Bo", ["Bo Ng is the owner of Pier repairs"]),
        ("Decision: close the slipway in winter.", ["Harbour Board decided: close the slipway in winter"]),
        ("* Mooring fees\n  * Agreed to wait a year.", ["Harbour Board decided on Mooring fees: to wait a year"]),
        ("* We agreed not to sell the crane.", ["Harbour Board decided not to sell the crane"]),
        ("* No consensus to sell the crane.", []),
        ("Decision: deferred to May", []),
        ("* Bo: I will repaint the lighthouse.", ["Bo Ng will repaint the lighthouse"]),
        ("yroe: I live in\n  Hull.", ["Ylva Roe lives_in Hull"]),
        ("* Bo\n  * I live in Hull.\n* I live in Derby.", ["Bo Ng lives_in Hull"]),
        ("* Bo, working on the dredging contract", ["Bo Ng is working on the dredging contract"]),
        ("* Bo, moved to Derby", []),
        ("* Bo, Piet lives in Hull.", ["Piet Holm lives_in Hull"]),
        ("* Bo: we use Slack. I live in Hull.", ["Harbour Board uses Slack", "Bo Ng lives_in Hull"]),
        ("* Dredging - Bo, no news", ["Bo Ng reported on Dredging"]),
        ("* Piet Varnak called. Piet lives in Hull.", ["Piet lives_in Hull"]),
    ],
)
def test_lines_of_minutes(read, lines, expected):
    assert said(one for one in read(OPENING + lines) if one.quote_start >= len(OPENING)) == expected


def test_a_turn_is_quoted_with_its_speaker(extract):
    assert extract(OPENING + "* @yroe: I work at [Varn](https://varn.example)")[-1].quote == (
        "@yroe: I work at [Varn](https://varn.example)"
    )


def test_labels_are_read_outside_minutes(read):
    found = read("# Pier repairs\n\nOwner: Ylva Roe\nDecision: use oak piles\n")
    assert said(found) == ["Ylva Roe is the owner of Pier repairs", "Decision is: use oak piles"]


def test_a_first_name_is_an_earlier_senders(read):
    [found] = read("Ylva maintains the scheduler.", "Bo Ng", [Passage("before", "Hello.", "Ylva Roe")])
    assert (found.subject, found.context_ids) == ("Ylva Roe", ("before",))


@pytest.mark.parametrize("link", ["[Varn](https://varn.example/a_(b))", "[[Varn]]", "[[firms/varn|Varn]]", "[Varn][1]"])
def test_links_read_as_their_text(extract, link):
    [found] = extract(f"See [this](a.md). Ylva Roe works at {link}.")
    assert (found.object, found.quote) == ("Varn", f"Ylva Roe works at {link}.")


@pytest.mark.parametrize(
    "rest",
    [
        "```\nAnn Lee works at Varn.\n```",
        "2025-09-10 12:00:01 INFO Ann Lee works at Varn.",
        'x <- 1\nprint(x)\n[1] "Ann Lee works at Varn."',
        "--\nBo Ng\nAnn Lee works at Varn.",
        "Kind regards,\nBo Ng\nVarn is based in Derby.",
        "This email is confidential.\nVarn is based in Derby.",
    ],
)
def test_what_is_not_prose_gives_nothing(facts, rest):
    assert facts(f"I live in Hull.\n\n{rest}", speaker="Bo Ng") == "Bo Ng lives_in Hull"


@pytest.mark.parametrize("before", ["Thanks,", "Regards,\nBo\n\nPS", "```"])
def test_prose_after_them_is_read(facts, before):
    assert facts(f"Hello.\n\n{before}\n\nAnn Lee is allergic to latex.", speaker="Bo Ng") == "Ann Lee allergic_to latex"


@pytest.mark.parametrize(
    "sentence",
    [
        "Ylva Roe added a comment on the issue.",
        "The inner loop reads a character.",
        "I have named the boat Sk?rholm.",
        "the build stopped\nlinker: error: Varn returned 1 exit status",
    ],
)
def test_noise_in_mail_gives_nothing(read, sentence):
    assert said(read(f"Ylva Roe maintains the scheduler.\n\n{sentence}", "Bo Ng")) == [
        "Ylva Roe maintains the scheduler"
    ]
