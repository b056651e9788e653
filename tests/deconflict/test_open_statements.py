"""What becomes of open statements, whichever rules read them: a stand-in extractor proposes them here."""

from citegraph.extract.interface import Candidate
from citegraph.extract.local import LocalExtractor
from tests.support import Clinic


def test_a_fact_is_worded_as_its_earliest_surviving_source_words_it(tmp_path, monkeypatch):
    def extract(self, episode, context):
        subject, phrase, value = episode.content.split("|")
        verb = "lives_in" if "dwells" in phrase else "paint"
        return [
            Candidate(subject, "Person", verb, value, "Value", episode.content, negated="not" in phrase, phrase=phrase)
        ]

    monkeypatch.setattr(LocalExtractor, "extract", extract)
    clinic = Clinic(tmp_path)
    texts = ["Oda|painted|murals", "Oda|has been painting|murals", "Oda|did not paint|boats", "Oda|dwells in|Leeds"]
    clinic.build(
        *({"id": f"n{day}", "occurred_at": f"2024-01-0{day}", "content": text} for day, text in enumerate(texts, 1))
    )
    statements = "SELECT statement FROM facts ORDER BY ALL"
    assert clinic.sql(statements) == [("Oda did not paint boats",), ("Oda lives in Leeds",), ("Oda painted murals",)]
    clinic.erase(episodes=["n1"])
    assert ("Oda has been painting murals",) in clinic.sql(statements)
