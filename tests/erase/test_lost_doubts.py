"""The preview warns of each `unknown` of another's that the erasure turns into an answer, and of no other."""

from citegraph.erase.subject import Person
from tests.erase.namespaces import note
from tests.support import episode, triple

POLICIES = """
[policies.allergy]
predicate = "allergic_to"
require = "any"
[policies.consent]
predicate = "consented_to"
require = "all"
"""
ASKED = {
    "Otto Lind": ("allergy", None),
    "Pia Holt": ("consent", None),
    "Una Bell": ("allergy", "amoxicillin"),
    "Bo Marsh": ("allergy", None),
    "Eli Stone": ("allergy", None),
}


def test_the_preview_shows_the_answers_that_stop_being_unknown(clinic, monkeypatch):
    clinic.configure(POLICIES)
    clinic.build(
        *(episode(name, "2020-01-01", triple(name, "likes", "tea")) for name in ("Ida Roy", *ASKED)),
        episode("signed", "2020-01-01", triple("Pia Holt", "consented_to", "the biopsy")),
        episode("latex", "2020-01-01", triple("Una Bell", "allergic_to", "latex")),
        note("otto", "Rounds done.\n\nIda Roy saw Otto Lind come out in hives."),
        note("pia", "Told Ida Roy that she wants to withdraw.", about="Pia Holt", occurred_at="2020-02-01"),
        note("una", "Ida Roy saw hives after amoxicillin.", about="Una Bell"),
        note("bo", "Hives at noon.\n\nIda Roy saw hives again.", about="Bo Marsh"),
        note("eli", "Hives at noon.\n\nIda Roy visited.", about="Eli Stone"),
    )

    def answers():
        return {who: clinic.graph.check(policy, who, thing).outcome for who, (policy, thing) in ASKED.items()}

    assert set(answers().values()) == {"unknown"}
    preview = clinic.graph.preview_erasure(subject="Ida Roy")
    warned = {" ".join(row["statement"].split()[:2]).strip(",:"): row["after"] for row in preview.policies_of_others}
    assert warned == {"Otto Lind": "fails", "Pia Holt": "holds", "Una Bell": "fails"}
    searches, search = [], Person._find
    monkeypatch.setattr(Person, "_find", lambda *arguments: searches.append(1) or search(*arguments))
    clinic.erase(subject="Ida Roy")
    assert len(searches) == 1, "without a preview she is searched for once"
    assert answers() == dict.fromkeys(ASKED, "unknown") | warned
