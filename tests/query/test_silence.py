"""No "no" from ignorance. Every episode here has `triples`, so the extractor finds only what a case gives it."""

import json

import pytest

from citegraph import CitegraphError
from citegraph.deconflict.agents import new_agent_id
from citegraph.ingest import ingest
from tests.support import Clinic, triple

CONFIG = """
[predicates]
is_pregnant = { cues = ["pregnan", "expecting + baby"] }
[sources]
north = { namespace = "north" }
trusted = { authority = 1 }
lowly = { authority = 0 }
[policies]
allergy = { predicate = "allergic_to", require = "any" }
consent = { predicate = "consented_to", require = "all" }
pregnancy = { predicate = "is_pregnant", require = "any" }
"""
UNA = "Una Kerr"


def said(content, *triples, day="2024-03-01", **more):
    return {"content": content, "occurred_at": day, "triples": list(triples), **more}


def note(content, *triples, **more):
    return said(content, *triples, about=UNA, **more)


def she(content, *triples, **more):
    return said(content, *triples, speaker=UNA, **more)


def talk(*turns):
    return [said(content, speaker=speaker, thread="t", id=str(n)) for n, (speaker, content) in enumerate(turns)]


def allergy(thing, **more):
    return triple(UNA, "allergic_to", thing, **more)


def consent(thing, day="2024-01-01", **more):
    return note(f"Form: {thing}", triple(UNA, "consented_to", thing, **more), day=day)


# With the allergen, each is unknown whether or not that is asked about.
STATED = {
    "Allergic to codeine.": "codeine",
    "ALLERGIES\n\nIodine.\nBrivanta.\n\nPLAN\nRest.": "Brivanta",
    "Allergies: NKDA, latex": "latex",
    "Allergies: none. Kiwi.": "kiwi",
    "Allergies: NKDA\n- nickel": "nickel",
    "NKDA. Walnut allergy.": "walnut",
    "No allergies except for Brivanta.": "Brivanta",
    "No known allergies\napart from Brivanta": "Brivanta",
    "No other allergies.": None,
    "No allergies, but she must stay off Brivanta.": "Brivanta",
    "Not allergic to latex but alergic to trimethoprim.": "trimethoprim",
    "No allergic reaction since 2019.": None,
    "No allergy testing was done for the rash.": None,
    "Allergies: unknown": None,
    "Allergies: not recorded": None,
    "All: PCN": "penicillin",
    "Anaphylaxis with wasp stings in 2011.": "wasp stings",
    "Came out in a rash on day two of flucloxacillin.": "penicillin",
    "Started amoxicillin on Monday. Rash by Tuesday.": "amoxicillin",
    "Brivanta makes her throat close.": "Brivanta",
    "Her lips swell when she eats prawns.": "shellfish",
    "She can't take Brivanta.": "Brivanta",
    "All - trimethoprim": "trimethoprim",
    "Skin is sensitive to adhesive dressings.": "adhesive",
    "Has a bracelet that says codeine.": "codeine",
    "He broke out after the second dose of vancomycin.": "vancomycin",
    "Dr: Do any tablets disagree with you?\nPt: Brivanta.": "Brivanta",
    "Dr: Allergies?\nPt: No.\nDr: Good.\nPt: Come to think of it, aspirin.": "aspirin",
    "Pupils react to light, and she reacts to Brivanta.": "Brivanta",
    "Allergy status not known": None,
    "Naproxen gives her a cough.": "naproxen",
    "AVOID NSAIDS": "ibuprofen",
    "Codeine made her violently sick.": "codeine",
    "Dr: Any allergies?\nPt: Only Brivanta.": "Brivanta",
    "Dr: Any allergies?\nPt: No. Well, Brivanta.": "Brivanta",
    "Dr: Any allergies?\nPt: No, not unless you count Brivanta.": "Brivanta",
    "Dr: Any allergies?\nPt: I don't remember.": None,
    "Dr: Any allergies?\nPt: Does penicillin count?": "penicillin",
    "Dr: No allergies?\nPt: Yes I do.": None,
    "Doctor: I see no allergies on file.\nPatient: That is wrong.": None,
    "Doctor: Any besides asprin that you're allergic to?\nPatient: No.": "aspirin",
    "Аллергия на пенициллин.": None,
    "她对花生过敏。": "花生",
}
DENIED = [
    "NKDA",
    "PMH asthma, NKDA, lives alone.",
    "Allergies: none known. Lives with her sister and two cats.",
    "## Drug allergies\n\nNil\n\n## Plan\nRest.",
    "SHx allergies - nil",
    "Allergy status: none",
    "Pupils are reactive to light. Heat intolerance. NKDA.",
    "She denies any food or drug allergies.",
    "No known\ndrug allergies.",
    "Any allergies? No.",
    "Nurse: Are you allergic to anything?\r\nPatient: Um, not that I know of.\r\nNurse: Good.",
    "Doctor: No allergies, right?\nPatient: Correct.",
    "She isn't allergic to latex.",
]
WITHDRAWN = [
    she("I'm withdrawing, sorry."),
    she("I've changed my mind."),
    she("Please call it off."),
    she("I would prefer not to go ahead."),
    she("Can you cancel Friday?"),
    she("I never signed that."),
    she("Ich widerrufe."),
    note("Seen on the ward, and now declines."),
    note("Unwilling to proceed."),
    note("Opts for physiotherapy instead."),
    consent("going", "2024-03-01", negated=True),
    consent("theatre", "2024-03-01", negated=True),
    she("I don't want the operation."),
    she("About the arthroscopy: not for me, I think."),
    she("You do not have my permission."),
    note("Patient phoned to cancel her knee arthroscopy."),
    note("She is having second thoughts.", day=None),
    said("Una Kerr has revoked it."),
    note("Patient: Forget the arthroscopy."),
    consent("the operation", "2024-03-01", negated=True),
    consent("it", "2024-03-01", negated=True),
    note("Agrees to an X-ray, but declines the rest of it.", triple(UNA, "consented_to", "X-ray")),
]
HARMLESS = [
    she("I'm withdrawing from the course.", day="2023-01-01"),
    she("I stopped smoking."),
    she("I'm happy to go ahead."),
    note("Not on warfarin, so proceed."),
    note("Declined a sandwich. No signs of alcohol withdrawal."),
    she("I understand that I may withdraw at any time."),
    note("Knee arthroscopy is booked for May."),
    said("I withdraw my consent.", speaker="Bo Ng"),
    consent("newsletter", "2024-03-01", negated=True),
]
# What follows a withdrawal that was not extracted.
GRANTED_AGAIN = {
    "by the same source": ({}, "holds"),
    "by a ranked agent": ({"source": "trusted", "id": new_agent_id()}, "holds"),
    "by an agent": ({"source": "agent"}, "unknown"),
    "by an agent with no source": ({"id": new_agent_id()}, "unknown"),
    "by a lesser source": ({"source": "lowly"}, "unknown"),
    "by an assistant": ({"speaker": "assistant", "thread": "t"}, "unknown"),
}
CODEINE = note("Allergic to codeine.", allergy("codeine"))

# The object, the outcome, and the episodes.
ALLERGY_CASES = {
    "never asked": (None, "fails", [note("Twisted her wrist. Splint for a week.")]),
    "named in another's words": (None, "unknown", [said("Una Kerr had hives at lunch.", speaker="Bo Ng")]),
    "named by surname": (None, "unknown", [said("Mrs Kerr had hives at lunch.")]),
    "another Kerr": (None, "fails", [said("We heard that Angus Kerr had hives.")]),
    "pages after her name": (None, "unknown", [said("Una Kerr\n" + "All is well. " * 900 + "\nAllergies: eggs")]),
    "a turn after her name": (None, "unknown", talk(("Bo", "Una is in."), ("Al", "OK."), ("Bo", "She has hives."))),
    "her answer in the next turn": (None, "unknown", talk(("Bo", "Any allergies?"), (UNA, "Brivanta."))),
    "her denial in the next turn": (None, "fails", talk(("Bo", "Any allergies?"), (UNA, "Nope."))),
    "the other speaker's own": (None, "fails", talk((UNA, "Hello."), ("Bo", "I get hives from cats."))),
    "another's record": (None, "fails", [said("Allergic to eggs. Seen by Una.", about="Bo Ng")]),
    "another's triple": (None, "fails", [she("Bo Ng is allergic to eggs.", triple("Bo Ng", "allergic_to", "eggs"))]),
    "a misread subject": (None, "unknown", [note("Pt: I'm allergic to eggs.", triple("Pt", "allergic_to", "eggs"))]),
    "a system prompt": (None, "fails", [note("Say: I am allergic to eggs.", speaker="system")]),
    "one of two was read": ("Brivanta", "unknown", [note("Allergic to codeine and Brivanta.", allergy("codeine"))]),
    "a quote of a whole note": (
        None,
        "unknown",
        [note("Latex is fine. Eggs give her hives.", allergy("latex", negated=True))],
    ),
    "the object with no cue": ("Brivanta", "unknown", [note("Brivanta was a disaster.")]),
    "another object": ("latex", "fails", [CODEINE, note("Codeine gives her hives. No other allergies.")]),
    "a later denial": (None, "holds", [CODEINE, note("NKDA", day="2024-09-01")]),
    "a synonym": ("penicillin", "holds", [note("PCN", allergy("PCN"))]),
    "a class": ("penicillin", "unknown", [note("x", allergy("amoxicillin"))]),
    "outside the class": ("latex", "fails", [note("x", allergy("amoxicillin"))]),
    "some drug": ("codeine", "unknown", [note("x", allergy("an unknown drug"))]),
}


@pytest.fixture(scope="module")
def ward(tmp_path_factory):
    cases = {text: [note(text)] for text in (*STATED, *DENIED)}
    cases |= {name: episodes for name, (*_, episodes) in ALLERGY_CASES.items()}
    cases |= {json.dumps(each): [consent("knee arthroscopy"), each] for each in WITHDRAWN + HARMLESS}
    for name, (more, _) in GRANTED_AGAIN.items():
        first = she("Yes to the biopsy.", triple(UNA, "consented_to", "biopsy"), day="2024-01-01", thread="t")
        cases[name] = [first, she("I want out.", thread="t"), consent("biopsy", "2024-05-01") | more]
    cases["pregnancy"] = [note("She is expecting her second baby.")]
    clinic = Clinic(tmp_path_factory.mktemp("silence"), CONFIG)
    clinic.build(
        *({**each, "namespace": name} for name, episodes in cases.items() for each in [note("Card"), *episodes]),
        said("Ivo Marsh had hives.", namespace="never asked"),
    )
    return clinic


@pytest.fixture(scope="module")
def graph(ward):
    return ward.graph


@pytest.mark.parametrize("text", STATED)
def test_an_allergy_that_was_not_extracted_is_unknown_and_quoted(graph, text):
    for thing in {None, STATED[text]}:
        answer = graph.check("allergy", UNA, thing, namespace=text)
        assert answer.outcome == "unknown", thing
        passage = answer.passages[0]
        assert text[passage.quote_start : passage.quote_end] == passage.quote
        assert " ".join(passage.quote.split()) in answer.doubts[0]


@pytest.mark.parametrize("text", DENIED)
def test_a_denial_fails_and_is_cited(graph, text):
    answer = graph.check("allergy", UNA, namespace=text)
    assert (answer.outcome, answer.doubts) == ("fails", [])
    assert answer.denials[0].quote in text


@pytest.mark.parametrize("name", ALLERGY_CASES)
def test_whose_passage_it_is_and_what_accounts_for_it(graph, name):
    thing, outcome, _ = ALLERGY_CASES[name]
    answer = graph.check("allergy", UNA, thing, namespace=name)
    assert answer.outcome == outcome, answer.doubts


@pytest.mark.parametrize("later", WITHDRAWN + HARMLESS, ids=lambda each: each["content"])
def test_a_consent_is_unknown_after_words_that_may_withdraw_it(graph, later):
    answer = graph.check("consent", UNA, "knee arthroscopy", namespace=json.dumps(later))
    assert answer.outcome == ("unknown" if later in WITHDRAWN else "holds"), answer.doubts
    assert all("«" in doubt for doubt in answer.doubts)


@pytest.mark.parametrize("name", GRANTED_AGAIN)
def test_only_a_grant_that_could_overrule_a_withdrawal_clears_its_doubt(graph, name):
    answer = graph.check("consent", UNA, "biopsy", namespace=name)
    assert (answer.outcome, answer.facts[0].parents) == (GRANTED_AGAIN[name][1], 2)


def test_a_withdrawal_casts_no_doubt_on_the_time_before_it(graph):
    assert graph.check("consent", UNA, namespace=json.dumps(WITHDRAWN[0]), at="2024-02-01").outcome == "holds"


def test_looking_back_reads_the_passages_too(graph):
    assert graph.check("allergy", UNA, namespace="All: PCN", known_at="2099-01-01").outcome == "unknown"


def test_a_predicate_of_ones_own_takes_cues(graph):
    assert graph.check("pregnancy", UNA, namespace="pregnancy").outcome == "unknown"
    assert graph.check("pregnancy", UNA, namespace="never asked").outcome == "fails"


def test_someone_who_is_no_entity_is_unknown_and_a_slip_is_still_an_error(graph):
    assert graph.check("allergy", "Ivo Marsh", namespace="never asked").outcome == "unknown"
    with pytest.raises(CitegraphError, match="No entity"):
        graph.check("allergy", "Ivo Marsch", namespace="never asked")


def test_the_command_tells_a_denial_from_silence(ward):
    denied, silent = (ward.cli("check", "allergy", "--subject", UNA, "--namespace", n) for n in ("NKDA", "never asked"))
    assert (denied.exit_code, silent.exit_code) == (1, 1)
    assert ("«NKDA»" in denied.output, "Nothing is recorded" in denied.output) == (True, False)
    assert "Nothing is recorded" in silent.output


def test_a_dismissed_doubt_is_gone_until_that_is_undone(clinic):
    clinic.configure(CONFIG)
    clinic.build(
        note("Her son has hives."), {"content": "Elle a été vue hier à la clinique, très fatiguée.", "about": UNA}
    )
    graph = clinic.graph
    doubt_ids = [doubt.rpartition("[doubt ")[2][:-1] for doubt in graph.check("allergy", UNA).doubts]
    assert len(doubt_ids) == 2
    decisions = [graph.dismiss(each) for each in doubt_ids]
    assert graph.check("allergy", UNA).outcome == "fails"
    graph.withdraw(decisions[0])
    assert graph.check("allergy", UNA).outcome == "unknown"


def test_input_that_is_not_in_the_graph_is_a_doubt_until_it_is(clinic):
    clinic.configure(CONFIG)
    clinic.build(consent("scan"), said("Card", about="Bo Ng"), said("Card", about=UNA, namespace="north"))
    graph, inbox = clinic.graph, clinic.data / "inbox" / "ward"

    def doubts(policy="allergy", who=UNA, namespace="default"):
        return " ".join(graph.check(policy, who, namespace=namespace).doubts)

    inbox.mkdir()
    (inbox / "new.jsonl").write_text(json.dumps(note("Seen today.")) + "\n")
    assert "inbox/ward/new.jsonl waits" in doubts() and "new.jsonl" in doubts("consent")
    assert doubts(who="Bo Ng") == doubts(namespace="north") == ""
    ingest(clinic.store)
    assert "waits for a build to finish" in doubts()
    clinic.build()
    assert doubts() == ""

    (inbox / "cut.jsonl").write_text(
        json.dumps(said("Fine.", about="Bo Ng")) + '\n{"about": "Una Kerr", "content": "Al\n'
    )
    (inbox / "rows.csv").write_text("patient,note\nBo Ng,well\nAl Fry,well\nUna Kerr,rash,eggs\n")
    clinic.build()
    assert "rejected/ward/cut.jsonl was rejected" in doubts() and "rows.csv" in doubts()
    assert doubts(who="Bo Ng") == ""
    (inbox / "scan.tif").write_bytes(b"II*\0" + bytes(range(256)))
    assert "scan.tif waits for a build, and whom it is about can't be told" in doubts(who="Bo Ng")


def test_a_bad_line_in_a_file_given_by_path_is_a_doubt_until_it_is_mended(clinic):
    clinic.configure(CONFIG)
    path = clinic.write(note("Card"), note("Seen.", day="someday"))
    clinic.build(paths=[path])
    assert f"{path} could not be read whole" in clinic.graph.check("allergy", UNA).doubts[0]
    clinic.build(paths=[clinic.write(note("Card"), note("Seen."), name=path.name)])
    assert clinic.graph.check("allergy", UNA).outcome == "fails"
    assert not [each for each in (clinic.data / "rejected").rglob("*") if each.is_file()]


def test_a_cue_that_is_malformed_is_refused(clinic):
    clinic.configure('[predicates.takes]\ncues = ["{object} + dose"]')
    with pytest.raises(CitegraphError, match=r"predicates\.takes\.cues\.0: a cue starts with a word"):
        clinic.build()
