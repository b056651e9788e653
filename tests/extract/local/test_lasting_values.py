"""A value of the wrong kind, or a passing one, would end a true fact."""

import pytest


@pytest.mark.parametrize(
    "text",
    [
        "Ylva moved from Project Kite to Project Wren.",
        "I moved to Team Falcon.",
        "I work for Sarah Okoro.",
        "I'm working at Varn this evening.",
        "This week I'm living in Hull.",
        "I'm living in Hull for two weeks.",
        "I moved to Hull for the summer.",
        "I'm staying in Hull.",
        "The script I have is based in Hull.",
    ],
)
def test_what_is_no_home_or_employer(facts, text):
    assert facts(text, speaker="Sam") == ""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I work for Varn Freight.", "Sam works_at Varn Freight"),
        ("I've been working at Varn for two weeks.", "Sam works_at Varn"),
        ("Teld is a firm based in Turin, Italy, which makes lifts.", "Teld headquartered_in Turin"),
        ("Based in Turin, Italy, Teld makes lifts.", "Teld headquartered_in Turin"),
        ("I love the fold out bed. I hate the sign in page.", "Sam likes fold out bed; Sam dislikes sign in page"),
    ],
)
def test_the_right_value_is_read_whole(facts, text, expected):
    assert facts(text, speaker="Sam") == expected
