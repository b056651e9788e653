from hypothesis import given
from hypothesis import strategies as st

from citegraph.index.passages import LONGEST_PASSAGE, passage_spans
from tests.support import episode, triple


@given(st.lists(st.sampled_from(["word " * 50, "x" * 700, ". ", "\n\n", "。", "🙂" * 90]), min_size=1).map("".join))
def test_passages_tile_the_content(content):
    passages = [content[start:end] for start, end in passage_spans(content)]
    assert "".join(passages) == content
    assert all(0 < len(passage) <= LONGEST_PASSAGE for passage in passages)


def test_a_long_document_is_found_once_and_cited_by_its_best_passage(clinic):
    filler, quote = "The valve 🙂 was checked again. " * 100, "Ida Roe owns the brass valve"
    content = f"{filler}{quote}. {filler}"
    pages = [{"start": 0, "label": "page 1"}, {"start": 2000, "label": "page 2"}]
    owns = triple("Ida Roe", "owns", "brass valve", quote=quote)
    clinic.build(episode("manual", "2024-01-01", owns, content=content, sections=pages))
    (hit,) = clinic.graph.search("brass valve", "episodes")
    (citation,) = hit.citations
    assert quote in hit.text and len(hit.text) <= LONGEST_PASSAGE
    assert content[citation.quote_start : citation.quote_end] == citation.quote == hit.text
    assert citation.place.endswith("page 2")
    assert [fact.statement for fact in hit.facts] == ["Ida Roe owns brass valve"]
