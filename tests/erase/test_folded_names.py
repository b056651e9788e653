"""Erasure finds a name however it is folded, and keeps the marks that tell two names apart."""

from tests.support import episode, triple

SPELLINGS = {"Søren Lindqvist": "Soren Lindqvist", "Jutta Weiß": "JUTTA WEISS", "Ηλίας Βλάχος": "ΗΛΙΑΣ ΒΛΑΧΟΣ"}


def test_every_spelling_goes_and_a_name_with_other_vowels_stays(clinic):
    written = [*SPELLINGS.values(), "सुनील वर्मा", "सोनल वर्मी"]
    clinic.build(
        *(
            episode(name, "2025-01-01", triple(name, "likes", "tea"), triple(name, "has_mrn", "4471"))
            for name in SPELLINGS
        ),
        episode("alias", "2025-01-01", triple("सुनील वर्मा", "has_email", "s@x.org")),
        *(
            episode(f"note {index}", "2025-01-02", content=f"I rang {name} twice.")
            for index, name in enumerate(written)
        ),
    )
    for who in ("has_mrn=4471", "सुनील वर्मा"):
        clinic.erase(subject=who)
    left = " ".join(content for (content,) in clinic.sql("SELECT content FROM episodes"))
    assert [name for name in written if name in left] == ["सोनल वर्मी"]
