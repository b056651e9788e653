"""What is cut from another's text. In each case, the words between « and » go."""

import re

import pytest

from citegraph.erase.redaction_spans import Support, spans_about_person, spans_of_fact

ALLERGY = {"subject": "Tom", "object": "latex", "is_erased": False, "is_protected": True}
JOB = {"subject": "Otto", "object": "Tarnwick", "is_erased": False}
HERS = {"subject": "Ida Roy", "object": "gout", "is_erased": True}


def cut(marked, quotes, find):
    content = re.sub("[«»]", "", marked)
    supports = [
        Support(at := content.index(quote or content), at + len(quote or content), **triple) for quote, triple in quotes
    ]
    for start, end in reversed(find(content, supports)):
        content = f"{content[:start]}«{content[start:end]}»{content[end:]}"
    return content


@pytest.mark.parametrize(
    ("marked", "quotes"),
    [
        ("We met at noon. «Ida Roy is ill. It may be long.»\n\nThe budget passed.", []),
        ("«Ida Roy is ill.» Otto works at Tarnwick. «She is back in May.»", [("Otto works at Tarnwick", JOB)]),
        ("«Ida Roy came.»\n\nIt rained.\n\n«She has gout.»", [("She has gout", HERS)]),
        ("«Ida Roy has gout.» Otto works at Tarnwick.", [(None, HERS), (None, JOB)]),
        ("«Otto works at Tarnwick with Ida Roy.»", [("Otto works at Tarnwick", JOB)]),
        ("«Ida Roy» says that Tom is allergic to latex. He is well.", [("Tom is allergic to latex", ALLERGY)]),
        ("«Ida Roy» has «gout», and Tom reacts to latex.", [(None, HERS), (None, ALLERGY)]),
        ("Present: Otto Lind, «Ida Roy (by phone, ill)» and Ann de Wit\nThe budget passed.", []),
        ("Thanks to Otto Lind, «Ida Roy» and Ann Wu for the review. It is merged.", []),
        ("Thanks to «Ida Roy», Otto Lind and Ann Wu for the review.", []),
        ("«Sadly, Ida Roy, Otto says, is ill.»", []),
        ("«Ida Roy, Asthma, Salbutamol»", []),
        ("«Ida Roy: Asthma, Eczema»\nOtto Lind: nothing new", []),
        ("* Otto Lind\n* «Ida Roy @iroy (chair)»\n* Ann Wu", []),
        ("Otto Lind\n«Ida Roy»\nAnn Wu", []),
        ("* «Ida Roy»\n  * «is off sick»\n  * otto: get well\n* the budget", []),
        ("## «Ida Roy\n\nOff sick until May.»\n\n## Budget\n\nIt passed.", []),
        ("| Otto Lind | well |\n| «Ida Roy | Gout |»\n| Ann Wu | well |", []),
        ("Agreed.\n\n«> Ida Roy is ill\n> and at home»\n\nSee you.", []),
        ("«Name: Ida Roy\nGrade: seven\nWarning: final»\nName: Ann Wu\nGrade: nine", []),
        ("«Patient: Ida Roy\nBed: 4»\nOtto: the printer is broken", []),
        ("«Chair: Ida Roy»\nBudget: passed", []),
        (
            "Hi. «Ida Roy came.» Otto works at Tarnwick. «She has gout.»",
            [("Ida Roy came. Otto works at Tarnwick. She has gout", HERS), ("Otto works at Tarnwick", JOB)],
        ),
        ("预算通过了。«Ida Roy病了。»", []),
    ],
)
def test_the_passages_about_a_person(marked, quotes):
    def find(content, supports):
        return spans_about_person(content, [name.span() for name in re.finditer("Ida Roy", content)], supports)

    assert cut(marked, quotes, find) == marked


@pytest.mark.parametrize(
    ("marked", "quotes"),
    [
        ("Hello. «Ida Roy has gout». It rained.", [("Ida Roy has gout", HERS)]),
        ("Hello. «Ida Roy has gout.» Otto works at Tarnwick.", [(None, HERS), (None, JOB)]),
        ("Ida Roy has «gout» and asthma.", [(None, HERS), (None, HERS | {"object": "asthma", "is_erased": False})]),
        ("«Ida Roy» and Tom have gout.", [(None, HERS), (None, ALLERGY | {"object": "gout"})]),
    ],
)
def test_the_words_of_a_fact(marked, quotes):
    assert cut(marked, quotes, spans_of_fact) == marked
