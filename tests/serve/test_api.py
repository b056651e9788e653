import pytest

from tests.serve.world import INES, KOREAN_QUOTE, UNREAD, fact_about

NORTH = {"namespace": "north"}


def get(web, path, **parameters):
    response = web.get(f"/api/{path}", params=parameters)
    assert response.status_code == 200, response.text
    return response.json()


def test_a_hit_leads_to_its_fact_and_to_offsets_in_its_episode(web):
    hit = get(web, "search", q="복숭아", **NORTH)[0]
    (citation,) = get(web, f"facts/{hit['fact_id']}")["citations"]
    source = get(web, f"episodes/{citation['episode_id']}")
    assert source["content"][citation["quote_start"] : citation["quote_end"]] == KOREAN_QUOTE
    assert [each["fact_id"] for each in source["cited_by"]] == [hit["fact_id"]]
    assert "bm25" in hit["found_by"]


@pytest.mark.parametrize(("over", "field", "value"), [("entities", "name", "Porto"), ("episodes", "id", "c5")])
def test_each_kind_of_hit_keeps_its_own_fields(web, over, field, value):
    assert get(web, "search", q="Porto", over=over, **NORTH)[0][field] == value


def test_filters_reach_the_graph(web):
    def objects(**filters):
        return {fact["object"] for fact in get(web, "facts", subject=INES, **NORTH, **filters)}

    assert objects(predicate="lives_in", at="2023-06-01") == {"Ghent"}
    assert objects(status=["ended", "disputed"]) == {"Ghent", "latex"}
    assert objects(tag="verified=true", require="all") == {"latex", "bees"}
    assert objects(since="2024-04-01", until="2024-04-02") == {"Porto"}
    assert objects(tag=["kind=chat", "verified=true"]) == set()


def test_a_fact_comes_with_policy_answers_rivals_and_weights(web, clinics):
    (consent,) = get(web, f"facts/{fact_about(clinics, 'biopsy').fact_id}")["policies"]
    assert (consent["outcome"], consent["satisfied"], consent["parents_matching"]) == ("fails", False, 1)
    latex = get(web, f"facts/{fact_about(clinics, 'latex').fact_id}")
    assert latex["policies"][0]["outcome"] == "holds"
    assert [rival["statement"] for rival in latex["rivals"]] == ["Ines Rook is not allergic to latex"]
    assert [weight["kind"] for weight in latex["weights"]] == ["support", "recency"]


def test_the_other_routes(web):
    assert get(web, "check", policy="allergy", subject=INES, object="penicilin", **NORTH)["outcome"] == "unknown"
    assert get(web, "check", policy="allergy", subject="Piet Lund", **NORTH)["passages"][0]["id"] == "p1"
    assert get(web, "check", policy="allergy", subject="Odd Aune", **NORTH)["denials"][0]["quote"] == "NKDA"
    events = get(web, "history", who=INES, predicate="lives_in", **NORTH)["events"]
    assert [event["kind"] for event in events] == ["began", "ended", "began"]
    assert get(web, "entity", who="has_mrn=17", **NORTH)["look_alikes"][0]["entity"]["name"] == "Tom Vale"
    assert len(get(web, "neighbours", who="Hub", limit=7, **NORTH)) == 7
    assert "allergic to penicillin" in get(web, "context", q="penicillin", **NORTH)["text"]
    assert get(web, "disputes", **NORTH)["disputes_total"] == 2
    assert get(web, "receipts") == []
    assert [each["namespace"] for each in get(web, "namespaces")] == ["north", "south"]


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("search?q=x", 400, "name one as `namespace`: north, south"),
        ("search?q=x&namespace=nort", 404, "Did you mean 'north'?"),
        ("search?q=x&namespace=north&limit=0", 400, "limit: "),
        ("search?q=x&namespace=north&tag=verified", 400, "KEY=VALUE"),
        ("search?q=x&namespace=north&tags=verified=true", 400, "Unknown parameter 'tags'"),
        ("search?q=x&namespace=north&at=soon", 400, "'soon'"),
        ("check?policy=alergy&subject=x&namespace=north", 404, "Did you mean 'allergy'?"),
        ("check?policy=allergy", 400, "subject: Field required"),
        ("history?who=Tom+Vale&namespace=north", 400, "fits 3 entities"),
        ("history?namespace=north&who=" + "x" * 5000, 400, "at most 1000"),
        ("facts/a%00b", 400, "NUL"),
        ("facts/it's", 404, "No fact has the id"),
        ("episodes/none", 404, "No episode has the id"),
        ("sql?query=SELECT+1", 404, "no page"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_request_names_its_cause(web, path, status, words):
    response = web.get(f"/api/{path}")
    assert (response.status_code, words in response.json()["error"]) == (status, True), response.text


@pytest.mark.parametrize("query", ["", "?!…", "\0", "zq " * 5000], ids=["empty", "punctuation", "nul", "enormous"])
def test_an_odd_query_finds_nothing(web, query):
    assert get(web, "search", q=query, **NORTH) == []
    assert web.get("/", params={"q": query, **NORTH}).status_code == 200


def test_nothing_writes(web):
    paths = web.get("/openapi.json").json()["paths"]
    assert {method for methods in paths.values() for method in methods} == {"get"}
    assert web.post("/api/facts").status_code == web.delete("/api/facts/x").status_code == 405


def test_the_reference_page_covers_the_document(web):
    spec, page = web.get("/openapi.json").json(), web.get("/docs").text
    assert all(f"<code>{path}</code>" in page for path in spec["paths"])
    assert all(f'id="schema-{name}"' in page for name in spec["components"]["schemas"])


def test_the_command_line_points_to_passages_when_no_fact_fits(clinics):
    def printed(query):
        return clinics.cli("search", query, "--namespace", "north").stdout

    assert UNREAD in printed("What did Ines research?").partition("No fact fits well")[2]
    assert "Nothing fits well" in printed("Ines xqzv")
    assert "fits well" not in printed("Ines penicillin")
