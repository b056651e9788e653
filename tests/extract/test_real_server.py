"""A build against a real model. It is collected only if CITEGRAPH_TEST_SERVER gives the server's base URL.

It fails if nothing passes reflection and verification, as with a model that is too small.
"""

import os

from citegraph.extract.spans import fold

TEXTS = ["Tove Lind works at Brandt.", "Noor Aziz takes insulin.", "Is the lift working again?"]


def test_nothing_enters_the_graph_without_its_words(clinic):
    clinic.configure(f"""[extraction]
backend = "openai"
base_url = "{os.environ["CITEGRAPH_TEST_SERVER"]}"
model = "{os.environ.get("CITEGRAPH_TEST_MODEL", "any")}"
concurrency = 1
timeout_seconds = 600
parameters = {{ max_tokens = 200, temperature = 0 }}
""")
    result = clinic.run("build", clinic.write(*({"content": text} for text in TEXTS)))
    assert "Published" in result.stdout, result.stderr
    outcomes = dict(clinic.sql("SELECT extraction, count(*) FROM episodes GROUP BY ALL"))
    rejected = dict(clinic.sql("SELECT reason, count(*) FROM rejections GROUP BY ALL"))
    cited = clinic.sql("""SELECT content, quote, quote_start, quote_end, subject, object
        FROM facts JOIN citations USING (fact_id) JOIN episodes USING (episode_id)""")
    print(outcomes, rejected, cited)
    assert "pending" not in outcomes
    assert cited, f"every triple was rejected: {rejected}"
    for content, quote, start, end, *names in cited:
        assert content[start:end] == quote
        assert all(fold(name) in fold(content) for name in names)
