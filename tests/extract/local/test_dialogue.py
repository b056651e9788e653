"""Transcripts, and questions with their replies."""

import pytest

from citegraph.extract.interface import Passage


def transcript(*turns):
    """The doctor and the patient speak in turn, unless a turn has a label of its own."""
    labels = ("Doctor: ", "Patient: ")
    return "\n".join(turn if ": " in turn else labels[number % 2] + turn for number, turn in enumerate(turns))


@pytest.fixture
def allergens(extract):
    def run(text):
        found = [one for one in extract(text, about="Ann Roe") if one.predicate == "allergic_to" and not one.negated]
        assert {one.subject for one in found} <= {"Ann Roe"}
        return ", ".join(dict.fromkeys(one.object.lower() for one in found))

    return run


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (("Allergies at all?", "I'm allergic to tramadol."), "tramadol"),
        (("Is there a drug you're allergic to?", "There is. Morphine."), "morphine"),
        (("Allergic to much?", "Um, sulfa antibiotics and, uh, Zelvora."), "sulfa, zelvora"),
        (("Allergies?", "Yes.", "To what?", "Morphine.", "Anything else?", "Latex too."), "morphine, latex"),
        (("Allergies?", "No.", "What about latex?", "Oh yes."), "latex"),
        (("Allergies?", "Sorry?", "Allergies.", "Oh, codeine."), "codeine"),
        (("Allergies?", "It was called Trima-", "You mean trimethoprim?", "That's it."), "trimethoprim"),
        (("Allergies?", "Peanuts.", "What do you take for it?", "Cetirizine."), "peanuts"),
        (("Are you allergic to latex?", "I am."), "latex"),
        (("Are you allergic to latex or iodine?", "Yes, iodine."), "iodine"),
        (("Apart from latex, any allergies?", "No."), "latex"),
        (("What happens when you eat shrimp?", "My lips swell."), "shrimp"),
        (("I have you down as allergic to iodine.", "Correct."), "iodine"),
        (("Does your father have allergies?", "Yes, nuts.", "And you?", "Just latex."), "latex"),
        (("Is she allergic to anything?", "Guest_family: Yes, eggs."), "eggs"),
        (("Patient: I'm allergic to codeine. And latex.",), "codeine, latex"),
        (("D: Allergies?", "P: yeah codeine"), "codeine"),
        (("[doctor] any allergies ?\n[patient] yeah , codeine . Doctor: Fine.",), "codeine"),
        (("Nurse: Any allergies, Mrs Roe?", "Ann: Latex, I'm afraid."), "latex"),
    ],
)
def test_an_allergy_in_a_dialogue(allergens, turns, expected):
    assert allergens(transcript(*turns)) == expected


@pytest.mark.parametrize(
    "turns",
    [
        ("Allergies?", "Nah."),
        ("Allergies?", "No. My wife has. Codeine."),
        ("Allergies?", "Codeine. Actually no, that's my brother."),
        ("Allergies?", "Only seasonal ones. I take loratadine."),
        ("Allergies?", "Codeine is fine."),
        ("Allergies?", "No.", "Medications?", "Ramipril."),
        ("Allergies?", "No.", "How about ibuprofen for the pain?", "Yes."),
        ("Do you take anything for your allergies?", "Yes, loratadine."),
        ("Are you allergic to latex?", "Yes, I think so, maybe."),
        ("Are you allergic to latex?", "Yeah, my brother is."),
        ("Is anyone in your family allergic to latex?", "Yes."),
        ("I see you are allergic to latex.", "No, that's my sister."),
        ("Stop it when you get a rash from the amoxicillin.", "Yes."),
        ("What happens when you take cetirizine?", "The rash gets better."),
        ("I'm allergic to cats myself.", "Oh."),
        ("How is your daughter?", "She is allergic to nuts."),
        ("Is he allergic to anything?", "Guest_family: No, but I'm allergic to eggs."),
        ("Do you have allergies?", "Guest_family: Latex."),
    ],
)
def test_what_is_no_allergy_of_the_patients(allergens, turns):
    assert allergens(transcript(*turns)) == ""


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        (("Are you allergic to latex?", "No."), "Ann !allergic_to latex"),
        (("Do you have any allergies?", "No."), ""),
        (("Are you still taking digoxin?", "No."), "Ann !takes digoxin"),
        (("Did you take your digoxin?", "No."), ""),
        (("What do you take?", "Digoxin."), "Ann takes Digoxin"),
        (("Do you have asthma?", "Yes."), "Ann diagnosed_with asthma"),
        (("Do you consent to the scan?", "Yes, I do."), "Ann consented_to scan"),
        (("Do you consent to the scan?", "No."), "Ann !consented_to scan"),
        (("Do you consent to the scan?", "Yes. But only if I am asleep."), ""),
        (("Does she consent to the scan?", "Guest_family: Yes."), ""),
        (("Do you want to withdraw your consent?", "Yes."), "Ann !consented_to consent"),
        (("You consented to the scan.", "Hm."), ""),
    ],
)
def test_a_short_reply_settles_its_question(facts, turns, expected):
    assert facts(transcript(*turns), about="Ann") == expected


def test_a_reply_is_quoted_with_its_question(extract):
    [found] = extract(transcript("Hello. Any allergies?", "Latex."), about="Ann")
    assert (found.quote, found.context_ids) == ("Any allergies?\nPatient: Latex.", ())


@pytest.mark.parametrize(("asker", "speaker", "about"), [("Doctor", "Patient", "Ann"), ("assistant", "Ann", None)])
@pytest.mark.parametrize(("question", "reply"), [("Any allergies?", "Latex."), ("Are you allergic to latex?", "Yes")])
def test_a_reply_cites_the_turn_that_asked(extract, asker, speaker, about, question, reply):
    context = [Passage("hello", "Hello.", speaker, about), Passage("asked", question, asker, about)]
    [found] = extract(reply, speaker=speaker, about=about, context=context)
    assert (found.subject, found.object.lower(), found.quote, found.context_ids) == ("Ann", "latex", reply, ("asked",))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("FH: nil\nAllergic to mustard", "mustard"),
        ("FH: father gout\nDHx - allergic to mustard", "mustard"),
        ("Fhx - father allergic to mustard", ""),
        ("Allergies: He has a history of allergy to codeine.", "codeine"),
        ("Allergies: Latex and film coated naproxen", "latex, naproxen"),
        ("ALLERGIES\n\nLatex.\nZelvora.\n\nEXAM\n\nNormal.", "latex, zelvora"),
        ("Medications: (mild) allergy to codeine", "codeine"),
        ("Allergies: Codeine causes nausea. Admits allergy to tape resulting in rash.", "codeine, tape"),
        ("PMH: eczema, nut allergy, gout", "nut"),
        ("Plan: doxycycline (penicillin allergic)", "penicillin"),
        ("Pt allergic to codeine - rash as child", "codeine"),
        ("You are allergic to codeine", "codeine"),
        ("Dear Dr Ng,\nYou are allergic to codeine", ""),
        ("PMHx allergies - nil", ""),
        ("Latex allergy - nil known", ""),
        ("Meds: none (?) allergy to codeine", ""),
        ("ALLERGIES\nLATEX.\nZELVORA.\nNeuro\nAlert", "latex, zelvora"),
        ("Nil codeine allergy", ""),
        ("Allergies: No drug, food or latex allergies.", ""),
        ("Allergies: Lactose intolerant.", ""),
        ("S: sore throat\nA: tonsillitis\nP: penicillin", ""),
    ],
)
def test_ward_shorthand(allergens, text, expected):
    assert allergens(text) == expected
