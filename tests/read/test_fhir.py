import json

import pytest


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
