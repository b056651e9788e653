import json

import pytest

from citegraph.core.dates import parse_time
from tests.support import Clinic, episode, triple

ABSENT = "http://terminology.hl7.org/CodeSystem/data-absent-reason"
NULL = "http://terminology.hl7.org/CodeSystem/v3-NullFlavor"
MODIFIER = [{"url": "https://example.org/negates", "valueBoolean": True}]
LIMITS = ("actor", "action", "class", "data", "securityLabel")


def coded(code, **more):
    return {"coding": [{"code": code, **more}]}


def patient(key="p1", given="Tove"):
    name = [{"use": "maiden", "family": "Old"}, {"use": "official", "given": [given], "family": "Lind"}]
    return {
        "resourceType": "Patient",
        "id": key,
        "name": name,
        "identifier": [{"type": coded("MR"), "value": f"0{key}"}],
    }


def resource(kind, **more):
    return {"resourceType": kind, "id": "r1", "subject": {"reference": "Patient/p1"}, **more}


def allergy(clinical="active", verification="confirmed", **more):
    statuses = {"clinicalStatus": coded(clinical), "verificationStatus": coded(verification)}
    return resource("AllergyIntolerance", **{"code": {"text": "Iodine"}, **statuses, **more})


def condition(clinical, verification="confirmed", **more):
    return allergy(clinical, verification, resourceType="Condition", code={"text": "Gout"}, **more)


def order(status, **more):
    return resource("MedicationRequest", status=status, medicationCodeableConcept={"text": "Ramipril"}, **more)


def consent(status, **provision):
    return resource("Consent", status=status, scope=coded("research"), provision=provision)


def bundle(*resources, **more):
    entries = [{"fullUrl": f"urn:uuid:url-{one.get('id')}", "resource": one} for one in resources]
    return {"resourceType": "Bundle", "entry": entries, **more}


@pytest.mark.parametrize(
    ("given", "reads_as"),
    [
        (allergy(), "holds"),
        (allergy(verification="unconfirmed"), "holds"),
        (allergy(verification="refuted"), "negated"),
        (allergy("inactive"), "negated"),
        (allergy("resolved"), "negated"),
        (allergy(verification="entered-in-error"), None),
        (allergy(code=coded("716186003")), None),
        (allergy(code={"text": "No known drug allergies"}), None),
        (allergy(code=None, reaction=[{"substance": {"text": "Iodine"}}]), "holds"),
        (allergy(code=coded("asked-unknown", system=ABSENT, display="Asked But Unknown")), None),
        (allergy(code=coded("NI", system=NULL, display="NoInformation") | {"text": "NoInformation"}), None),
        (allergy(code=coded("OTH", system=NULL) | {"text": "Iodine"}), "holds"),
        (allergy(code={"extension": [{"url": ABSENT, "valueCode": "masked"}]}), None),
        (allergy(code={"text": "Food allergy"}), None),
        (allergy(modifierExtension=MODIFIER), None),
        (allergy(verification="refuted", reaction=[{"modifierExtension": MODIFIER}]), None),
        (allergy(implicitRules="https://example.org/rules"), None),
        (condition("active") | {"code": coded("unknown", system=ABSENT)}, None),
        (order("active", dosageInstruction=[{"timing": {"modifierExtension": MODIFIER}}]), None),
        (order("stopped", doNotPerform=True), None),
        *[(consent("active", **{limit: [{"code": "x"}]}), None) for limit in LIMITS],
        (consent("active", dataPeriod={"end": "2020"}), None),
        (consent("active", provision=[{"type": "permit", "actor": [{}]}]), None),
        (consent("active", purpose=[{"code": "CLINTRCH"}]), None),
        (consent("active", purpose=[{"code": "HRESCH"}]), "holds"),
        (consent("active") | {"policyRule": coded("OPTINR")}, None),
        (consent("active", type="deny", provision=[{"type": "permit"}]), "negated"),
        (condition("active"), "holds"),
        (condition("recurrence", abatementDateTime="2020"), "holds"),
        (condition("resolved", onsetDateTime="2019", abatementDateTime="2020-05"), "ends"),
        (condition("remission"), "negated"),
        (condition("active", "differential"), None),
        (order("active"), "holds"),
        (order("active", doNotPerform=True), "negated"),
        (order("stopped"), "negated"),
        (order("completed", resourceType="MedicationStatement", effectivePeriod={"end": "2020-01-01"}), "ends"),
        (order("cancelled"), None),
        (order("entered-in-error"), None),
        (consent("active", type="permit"), "holds"),
        (consent("active", type="permit", period={"end": "2020-01-01"}), "ends"),
        (consent("active", type="deny"), "negated"),
        (consent("active") | {"policyRule": coded("OPTOUT")}, "negated"),
        (consent("active", type="permit", provision=[{"type": "deny"}]), None),
        (consent("rejected", type="permit"), "negated"),
        (consent("inactive", type="permit"), "negated"),
        (consent("proposed", type="permit"), None),
    ],
)
def test_statuses(read, given, reads_as):
    result = read("a.json", bundle(given, patient()))
    episode = result.episodes[0]
    found = ["negated" if one.negated else "ends" if one.invalid_at else "holds" for one in episode.triples]
    assert found == [reads_as] * bool(reads_as)
    # The id is what lets a resource entered in error replace its earlier version.
    assert (episode.id, episode.about, result.problems) == (f"{given['resourceType']}/r1", "Tove Lind", [])


@pytest.mark.parametrize(
    "subject",
    [
        {"reference": "Patient/p2"},
        {"reference": "urn:uuid:url-p2"},
        {"reference": "https://example.org/fhir/Patient/p2/_history/3"},
        {"identifier": {"value": "0p2"}},
    ],
)
def test_a_resource_goes_to_the_patient_it_refers_to(read, subject):
    result = read("a.json", bundle(patient(), allergy(subject=subject), patient("p2", "Bo")))
    assert result.claims == [("Bo Lind", "allergic_to", "Iodine", False)]
    assert result.episodes[1].about_id == result.episodes[2].about_id == {"fhir_patient_id": "p2", "has_mrn": "0p2"}


def test_a_bulk_export_knows_the_patient_by_id_alone(read):
    lines = [allergy(code=coded("1", display="Allergy to egg (finding)")), allergy(id="r2", subject={})]
    result = read("AllergyIntolerance.ndjson", "\n".join(map(json.dumps, lines)))
    assert (result.claims, result.episodes[0].about_id) == (
        [("p1", "allergic_to", "egg", False)],
        {"fhir_patient_id": "p1"},
    )
    assert [(one.place, "which patient" in one.cause) for one in result.problems] == [("line 2", True)]


def test_an_inactive_duplicate_does_not_end_the_live_allergy(read):
    result = read("a.json", bundle(patient(), allergy("inactive", id="r2"), allergy()))
    assert result.claims == [("Tove Lind", "allergic_to", "Iodine", False)]


def test_a_history_ends_on_its_newest_version(read):
    result = read("a.json", bundle(allergy(verification="entered-in-error"), allergy(), type="history"))
    assert result.episodes[-1].triples == []


def test_a_medication_by_reference_and_other_resources(read):
    request = resource("MedicationRequest", status="active", medicationReference={"reference": "Medication/m1"})
    drug = {"resourceType": "Medication", "id": "m1", "code": {"text": "Ramipril"}}
    result = read("a.json", bundle(request, drug, resource("Observation"), resource("Observation"), patient()))
    assert result.claims == [("Tove Lind", "takes", "Ramipril", False)]
    assert [one.cause for one in result.skipped] == ["left out: Medication (1); Observation (2)"]
    assert "not in this file" in read("a.json", request).problems[0].cause


def lines(*resources):
    return "\n".join(map(json.dumps, resources))


def to(reference):
    return {"subject": {"reference": reference}}


@pytest.mark.parametrize(
    ("code", "objects"),
    [
        ({"text": "Allergy to drug (finding)"}, ["Cefalexin"]),
        (coded("416098002"), ["Cefalexin"]),
        ({"text": "Cephalosporins"}, ["Cefalexin", "Cephalosporins"]),
        ({"text": "cefalexin"}, ["cefalexin"]),
    ],
)
def test_a_reaction_names_the_substance(read, code, objects):
    result = read("a.json", allergy(code=code, reaction=[{"substance": {"text": "Cefalexin"}}]))
    assert [one.object for one in result.triples] == objects


@pytest.mark.parametrize(
    ("end", "over_at"),
    [
        ("2024-02-29", "2024-03-01"),
        ("2024-12", "2025-01-01"),
        ("2024", "2025-01-01"),
        ("2024-02-29T10:00:00Z", "2024-02-29T10:00:00Z"),
        ("9999-12-31", None),
    ],
)
def test_an_end_includes_its_whole_day_month_or_year(read, end, over_at):
    period = {"start": "2024-02-29", "end": end}
    course = order("completed", id="r2", resourceType="MedicationStatement", effectivePeriod=period)
    illness = condition("resolved", onsetDateTime="2024-02-29", abatementPeriod=period)
    result = read("a.json", bundle(consent("active", period=period), course, illness))
    assert [one.invalid_at for one in result.triples] == [over_at and parse_time(over_at)] * 3


@pytest.mark.parametrize(
    "subject",
    [
        {"reference": "Group/p1"},
        {"reference": "https://example.org/Device/p1/_history/2"},
        {"reference": "urn:uuid:url-ward"},
        {"reference": "Group?identifier=0p1"},
        {"reference": "#herd"},
        {"type": "Group", "identifier": {"value": "0p1"}, "display": "Tove Lind"},
    ],
)
def test_a_subject_that_is_no_patient_gives_no_fact(read, subject):
    illness = condition("active", subject=subject, contained=[{"resourceType": "Group", "id": "herd"}])
    result = read("a.json", bundle(illness, patient(), {"resourceType": "Group", "id": "ward"}))
    assert (result.claims, result.episodes[0].about, result.problems) == ([], None, [])


def test_equal_ids_on_two_servers_stay_apart(read):
    entries = [
        {"fullUrl": f"https://{host}.example/{one['resourceType']}/{one['id']}", "resource": one}
        for host, given in (("east", "Tove"), ("west", "Bo"))
        for one in (patient(given=given), allergy())
    ]
    entries.append({"resource": allergy(id="r2", **to("https://south.example/Patient/p1"))})
    result = read("a.json", {"resourceType": "Bundle", "entry": entries})
    assert [claim[0] for claim in result.claims] == ["Tove Lind", "Bo Lind", "https://south.example/Patient/p1"]
    assert len({one.id for one in result.episodes}) == 5
    assert len({one.about_id["fhir_patient_id"] for one in result.episodes}) == 3


@pytest.mark.parametrize(
    "subject",
    [
        {"reference": "Patient/p2"},
        {"reference": "Patient?_id=p2"},
        {"reference": "Patient?identifier=https%3A%2F%2Fexample.org%2Fcard%7C77"},
        {"reference": "https://example.org/Patient?identifier=77&active=true"},
        {"identifier": {"system": "https://example.org/card", "value": "77"}},
    ],
)
def test_references_resolve_across_the_files_of_an_export(read, write, subject):
    bo = patient("p2", "Bo") | {"identifier": [{"system": "https://example.org/card", "value": "77"}]}
    write("1.Patient.ndjson", lines(patient()))
    write("2.Patient.ndjson", lines(bo))
    write("another-clinic.ndjson", lines(patient("p2", "Ulf"), allergy()))
    write("drugs.ndjson", lines({"resourceType": "Medication", "id": "m1", "code": {"text": "Digoxin"}}))
    request = resource("MedicationRequest", status="active", medicationReference={"reference": "Medication/m1"})
    write("live.ndjson", lines(request | {"id": "r3", "subject": subject}))
    stopped = request | {"id": "r2", "status": "stopped", "subject": subject}
    assert read("orders.ndjson", lines(stopped)).claims == []
    result = read("orders.ndjson", lines(request | {"subject": subject}))
    assert result.claims == [("Bo Lind", "takes", "Digoxin", False)]


def test_what_cannot_be_applied_is_reported(read):
    entries = [
        {"request": {"method": "DELETE", "url": "Consent?patient=p1"}},
        {"request": {"method": "PATCH", "url": "Consent/r1"}, "resource": {"resourceType": "Binary"}},
        {"request": {"method": "DELETE", "url": "Consent/r1"}, "response": {"status": "409 Conflict"}},
        {"resource": allergy(**to("Patient?name=Lind"))},
        "nonsense",
        {"resource": allergy()},
    ]
    result = read("a.json", {"resourceType": "Bundle", "type": "batch", "entry": entries})
    assert [one.place for one in result.problems] == ["entry 1", "entry 2", "entry 4", "entry 5"]
    assert [one.id for one in result.episodes] == ["AllergyIntolerance/r1"]


def linked(key, given, kind=None, other=None):
    return patient(key, given) | ({"link": [{"type": kind, "other": {"reference": other}}]} if kind else {})


def agreed(key, status="active", version=None, **provision):
    meta = {"meta": {"versionId": str(version)}} if version else {}
    return consent(status, **provision) | {"id": key, "dateTime": "2024-01-08", **to(f"Patient/{key}"), **meta}


def history(*entries):
    return {"resourceType": "Bundle", "type": "history", "entry": list(entries)}


def deletion(url):
    return {"request": {"method": "DELETE", "url": url}}


LINKS = ("replaced-by", "replaces", "seealso", "refer")
CARD = {"system": "https://example.org/Health-Card", "value": "K5"}
HIVES = {"manifestation": [{"text": "Hives"}], "severity": "mild"}
POLICIES = """
[policies.allergy]
predicate = "allergic_to"
require = "any"
[policies.consent]
predicate = "consented_to"
require = "all"
tags = { verified = true }
[sources.ehr]
tags = { verified = true }
"""


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    """Two builds, so that what belongs together arrives apart."""
    clinic = Clinic(tmp_path_factory.mktemp("fhir"), POLICIES)
    takes = triple("Tove Lind", "takes", "Ramipril")
    first = [
        *[bundle(patient(f"a-{kind}", "Asa"), allergy(id=kind, **to(f"Patient/a-{kind}"))) for kind in LINKS],
        bundle(patient("c1", "Cai"), allergy(id="chain", **to("Patient/c1"))),
        allergy(id="card", subject={"identifier": CARD}),
        agreed("late", "inactive", 10),
        bundle(
            patient("renewed", "Ren") | {"identifier": [CARD | {"value": "K6"}]},
            allergy(id="renewed", **to("Patient/renewed")),
        ),
        agreed("gone"),
        history(deletion("Consent/replayed"), {"resource": agreed("replayed", version=1)}),
        history(deletion("Consent/back"), {"resource": agreed("back", version=1)}),
        agreed("day", period={"end": "2024-06-30"}),
        agreed("narrowed"),
        allergy(id="live", recordedDate="2020-01-01", **to("Patient/twice")),
    ]
    second = [
        *[linked(f"b-{kind}", "Britt", kind, f"Patient/a-{kind}") for kind in LINKS],
        bundle(linked("c2", "Cay", "replaces", "Patient/c1"), linked("c3", "Kai", "replaces", "Patient/c2")),
        linked("mother", "Moa", "seealso", "RelatedPerson/c1"),
        patient("card", "Dag") | {"identifier": [CARD]},
        patient("renewed", "Ren") | {"identifier": [CARD | {"value": "K7"}]},
        agreed("late", "active", 9),
        agreed("back", version=3),
        history(deletion("Consent/gone")),
        bundle(patient("replayed", "Rut"), agreed("replayed", version=1), patient("gone", "Gun")),
        agreed("narrowed", action=[coded("access")]) | {"id": "n2", "dateTime": "2024-05"},
        allergy("inactive", id="duplicate", recordedDate="2021-01-01", **to("Patient/twice")),
        order("stopped", id="s1", authoredOn="2019", meta={"lastUpdated": "2024-01-01T00:00:00Z"}, **to("Patient/s1")),
        order("stopped", id="s2", authoredOn="2019", **to("Patient/s2")),
        allergy(id="absent", code=coded("unknown", system=ABSENT), **to("Patient/absent")),
        allergy(id="modified", verification="refuted", modifierExtension=MODIFIER, **to("Patient/modified")),
        allergy(id="other-drug", type="allergy", reaction=[HIVES], **to("Patient/other-drug")),
        allergy(id="noted", note=[{"text": "Latex does it too."}], **to("Patient/noted")),
        allergy(id="vague", code={"text": "Food allergy"}, **to("Patient/vague")),
        allergy(id="refuted", verification="refuted", reaction=[HIVES], **to("Patient/refuted")),
        allergy(id="worded", code={"text": "No known drug allergy (situation)"}, **to("Patient/worded")),
        agreed("unclear"),
        agreed("unclear") | {"id": "u2", "dateTime": "2024-05", "modifierExtension": MODIFIER},
        allergy(id="denied", code=coded("716186003"), type="allergy", **to("Patient/denied")),
        allergy(id="error", verification="entered-in-error", type="allergy", **to("Patient/error")),
    ]
    notes = [
        episode(key, "2022-02-02", takes, about="Tove Lind", about_id={"fhir_patient_id": key}) for key in ("s1", "s2")
    ]
    likes = triple("Cai Lind", "likes", "tea")
    notes += [episode(key, None, likes, about="Cai Lind", about_id={"has_mrn": key}) for key in ("0c1", "0c3", "0x")]
    for records, files in ((notes, first), ((), second)):
        clinic.build(*records, paths=[clinic.write(one, name=f"{id(one)}.json") for one in files], source="ehr")
    return clinic


def outcome(clinic, policy, key, **more):
    return clinic.graph.check(policy, f"fhir_patient_id={key}", **more).outcome


@pytest.mark.parametrize("key", [*(f"b-{kind}" for kind in LINKS), "c3", "card", "renewed", "twice"])
def test_an_allergy_reaches_its_patient(clinic, key):
    assert outcome(clinic, "allergy", key) == "holds"


def test_linked_records_share_their_numbers_and_nobody_else_does(clinic):
    query = "SELECT list(value ORDER BY value) FROM identifiers GROUP BY entity_id"
    people = [values for (values,) in clinic.sql(query)]
    assert all(one in people for one in (["0c1", "0c2", "0c3", "c1", "c2", "c3"], ["0x"], ["0mother", "mother"]))
    assert sum("0c1" in values for values in people) == 1


@pytest.mark.parametrize(
    ("key", "expected"), [("late", "fails"), ("gone", "fails"), ("replayed", "fails"), ("back", "holds")]
)
def test_the_latest_version_of_a_consent_stands(clinic, key, expected):
    assert outcome(clinic, "consent", key) == expected


@pytest.mark.parametrize(
    ("key", "expected"),
    [
        *[(key, "unknown") for key in ("absent", "modified", "vague", "noted")],
        *[(key, "fails") for key in ("denied", "worded", "error", "refuted", "other-drug")],
    ],
)
def test_only_what_was_understood_rules_an_allergy_out(clinic, key, expected):
    assert outcome(clinic, "allergy", key, object="latex") == expected


@pytest.mark.parametrize("key", ["narrowed", "unclear"])
def test_a_later_consent_that_gives_no_triple_is_a_doubt(clinic, key):
    assert outcome(clinic, "consent", key) == "unknown"


def test_a_consent_holds_on_its_last_day(clinic):
    times = ("2024-06-30T23:00:00Z", "2024-07-01")
    assert [outcome(clinic, "consent", "day", at=at) for at in times] == ["holds", "fails"]


def test_an_order_did_not_stop_on_the_day_it_was_written(clinic):
    for key, expected in (("s1", "ended"), ("s2", "disputed")):
        query = """SELECT status FROM facts JOIN identifiers ON entity_id = subject_id
        WHERE value = ? AND facts.predicate = 'takes' AND NOT negated"""
        assert clinic.sql(query, key) == [(expected,)]


def test_erasing_a_patient_reaches_the_records_that_were_replaced(tmp_path):
    clinic = Clinic(tmp_path)
    records = bundle(patient(), allergy(), linked("p2", "Bo", "replaces", "Patient/p1"), patient("p3", "Ulf"))
    clinic.build(paths=[clinic.write(records, name="a.json")])
    clinic.erase(subject="has_mrn=0p2")
    assert clinic.sql("SELECT id FROM episodes") == [("Patient/p3",)]
