import pytest

from citegraph.models.errors import EpisodeError


@pytest.mark.parametrize(
    "value",
    [
        "NKDA",
        "none",
        "None known.",
        "No known drug allergies",
        "N/A",
        "Nil",
        "Unknown",
        "see chart",
        "not recorded",
        "-",
    ],
)
def test_no_allergy_is_not_an_allergy(facts, value):
    assert facts(f"Allergies: {value}", about="Ann") == ""
    assert facts(f"## Allergies\n\n- {value}\n", about="Ann") == ""


@pytest.mark.parametrize(
    "text",
    [
        "Allergies: Codeine (hives), Latex - rash, swelling",
        "Allergies: NKDA, Codeine; Latex",
        "## Allergies\n\n- Codeine (hives)\n- **Latex**: rash\n- No food allergies\n\n## Plan\n\n- Aspirin",
        "ALLERGIES\r\nCodeine\r\nLatex\r\nVITAL SIGNS\r\nPulse 70",
        "# Allergies\n| Substance | Reaction |\n|---|---|\n| Codeine | Hives |\n| Latex | Rash |",
        "The patient was seen in the clinic today and told us that she is\nallergic to Codeine\nand Latex.",
    ],
)
def test_lists_in_any_layout(facts, text):
    assert facts(text, about="Ann") == "Ann allergic_to Codeine; Ann allergic_to Latex"


def test_a_bullet_is_quoted_with_its_heading(extract):
    [found] = extract("Intro.\n\n## Allergies\n- Latex", about="Ann")
    assert found.quote == "Allergies\n- Latex"


def test_a_list_ends_with_its_section(facts):
    text = "Allergies: latex. Metformin 500 mg daily.\n\n## Medications\n1. Aspirin - stopped\n2. Ramipril 5 mg\n"
    text += "\n## Family history\n- Diabetes\n- Allergic to codeine"
    assert facts(text, about="Ann") == "Ann allergic_to latex; Ann !takes Aspirin; Ann takes Ramipril"


@pytest.mark.parametrize(
    "header", ["Patient: Ann Roe\nMRN: 81\nDOB: 1960-02-03\n", "Patient: Ann Roe   MRN: 81   DOB: 1960-02-03\n"]
)
def test_a_header_names_the_patient(facts, header):
    expected = "Ann Roe has_mrn 81; Ann Roe born_on 1960-02-03; Ann Roe takes insulin"
    assert facts(header + "\nThe patient takes insulin.") == expected


def test_other_peoples_details_are_not_the_patients(facts):
    text = "Patient: Ann Roe\nNext of kin: Bo Roe\nDOB: 1958-01-01\nEmail: bo@example.org\n\nEmail: lab@example.org"
    assert facts(text) == ""


@pytest.mark.parametrize(
    "text",
    [
        "Patient: Ann Roe\nAllergies: eggs\n\nPatient: Tom Ng\nAllergies: latex",
        "## Ann Roe\nAllergies: eggs\n## Tom Ng\nAllergies: latex",
        "Patient Ann Roe is allergic to eggs. Patient Tom Ng came next. The patient is allergic to latex.",
    ],
)
def test_each_patient_gets_their_own_allergy(facts, text):
    assert facts(text) == "Ann Roe allergic_to eggs; Tom Ng allergic_to latex"


@pytest.mark.parametrize(
    "turn", ["Tom Ng", "Next we saw Tom Ng.", "Patient: unknown", "Tom Ng is a 40-year-old man.", "## Tom Ng"]
)
def test_the_first_patient_never_gets_the_next_ones_allergy(facts, turn):
    assert "Ann Roe" not in facts(f"Patient: Ann Roe\n\n{turn}\n\nAllergies: latex")


def test_staff_are_not_the_next_patient(facts):
    assert facts("Patient: Ann Roe\nSeen by Sarah Ng, RN.\nAllergies: latex") == "Ann Roe allergic_to latex"


def test_record_numbers_may_come_before_names(facts):
    text = "MRN: 81\nPatient: Ann Roe\nMRN: 82\nPatient: Tom Ng"
    assert facts(text) == "Ann Roe has_mrn 81; Tom Ng has_mrn 82"


def test_namesakes_in_one_episode_are_refused(extract):
    with pytest.raises(EpisodeError, match="one episode for each person"):
        extract("Patient: Ann Roe\nMRN: 81\nAllergies: eggs\n\nPatient: Ann Roe\nMRN: 82")


def test_i_is_whoever_wrote_the_line(facts):
    text = "Tom: I live in Hull.\nI work at Varn.\n\n--- Forwarded message ---\nI take insulin."
    assert facts(text, speaker="Sam") == "Tom lives_in Hull; Sam works_at Varn"
