"""The two kinds of fact whose loss does most harm, in the words that people use for them."""

import pytest


@pytest.mark.parametrize(
    ("text", "refused"),
    [
        ("I no longer consent.", "consent"),
        ("I'd like to withdraw my consent.", "consent"),
        ("Please revoke my permission.", "consent"),
        ("You no longer have my consent.", "consent"),
        ("Consider my consent withdrawn.", "consent"),
        ("I am writing to withdraw my consent for the scan.", "scan"),
        ("My consent to the scan is hereby revoked.", "scan"),
        ("I consented to the scan, but I've changed my mind.", "scan"),
        ("I don't want the scan any more.", "scan"),
        ("I've decided against the scan.", "scan"),
        ("I wish to withdraw from the trial.", "trial"),
        ("Take me off the newsletter.", "newsletter"),
        ("Stop sharing my records.", "sharing my records"),
        ("I withdraw my consent for you to store my photos.", "store my photos"),
        ("The patient no longer consents.", "consent"),
        ("Pt rang. She wants to withdraw consent for dialysis.", "dialysis"),
        ("Consent for dialysis was given but later revoked.", "dialysis"),
        ("Consent to dialysis: no", "dialysis"),
    ],
)
def test_a_withdrawal_in_plain_words(facts, text, refused):
    assert facts(text, speaker="Sam", about="Sam") == f"Sam !consented_to {refused}"


@pytest.mark.parametrize(
    "text",
    [
        "I know that I can stop and withdraw my consent.",
        "I don't want to withdraw my consent. My consent is not withdrawn.",
        "I consent to the scan until it is withdrawn.",
        "I consent to the scan, and I may withdraw it.",
        "I withdrew her consent. My wife does not consent.",
        "I don't want the scan to be delayed. I didn't want the scan.",
        "I don't have permission. I cancelled the authorization.",
    ],
)
def test_what_withdraws_nothing(facts, text):
    assert "!" not in facts(text, speaker="Sam")


@pytest.mark.parametrize(
    "text",
    [
        "Don't give me codeine, I'm allergic.",
        "I think you should know I'm alergic to codeine.",
        "I'm allergic to codeine if that matters.",
        "I took codeine and broke out in hives.",
        "Patient is codeine-allergic.",
        "Avoid codeine due to allergy.",
        "Allergic: codeine",
        "Allergies: codeine (itching, no anaphylaxis)",
        "Allergies: codeine (tolerates morphine)",
        "Allergies: latex (not confirmed), codeine",
        "Known codeine allergy - not severe.",
    ],
)
def test_an_allergy_in_plain_words(facts, text):
    assert facts(text, speaker="Sam", about="Sam") == "Sam allergic_to codeine"


@pytest.mark.parametrize(
    "text",
    [
        "I take loratadine, I'm very allergic.",
        "I take prednisone and have a rash.",
        "Allergies: codeine (ruled out)",
        "Allergies: codeine (tolerates codeine now)",
    ],
)
def test_what_is_no_allergy(facts, text):
    assert "allergic_to" not in facts(text, speaker="Sam", about="Sam")
