"""An agent's whole day, over stdio, while a real build waits for its model."""

import threading

from citegraph.erase.scan import find_text
from tests.extract.oracle import oracle
from tests.model_server import ModelServer
from tests.pipeline.comparing import differences, in_the_file, of_a_whole_build
from tests.processes import PATIENCE_SECONDS, running
from tests.serve.agent import over_stdio


def test_an_agent_adds_recalls_corrects_and_forgets(clinic):
    is_waiting, may_finish = threading.Event(), threading.Event()

    def slow_for_the_build(request):
        if "Tom" in request.text:
            is_waiting.set()
            may_finish.wait(PATIENCE_SECONDS)
        return oracle(request)

    def homes():
        facts = agent.call("facts", who="Ida")["facts"]
        return [fact["statement"] for fact in facts if fact["status"] == "current"]

    nightly = clinic.write({"id": "t", "content": "Tom lives in Tring."})
    with ModelServer(slow_for_the_build) as server:
        clinic.configure(server.config())
        with running(clinic.command("build", nightly), clinic.files / "log") as build, over_stdio(clinic) as agent:
            assert is_waiting.wait(PATIENCE_SECONDS)
            agent.call("add", content="Ida lives in Leeds.")
            assert homes() == ["Ida lives in Leeds"]
            agent.call("add", content="Ida lives in York.")
            assert homes() == ["Ida lives in York"]
            secret = agent.call("add", content="Ida takes zqpills.")
            assert agent.call("search", query="zqpills")["hits"][0]["fact_id"] in secret["facts"]
            assert agent.call("forget", episode_id=secret["id"])["outcome"] == "erased"
            assert (build.poll(), find_text(clinic.store.folder, "zqpills")) == (None, [])

            may_finish.set()
            assert build.wait(PATIENCE_SECONDS) == 0, (clinic.files / "log").read_text()
            assert homes() == ["Ida lives in York"]

    assert clinic.sql("SELECT object FROM current_facts ORDER BY 1") == [("Tring",), ("York",)]
    assert find_text(clinic.store.folder, "zqpills") == []
    assert differences(in_the_file(clinic), of_a_whole_build(clinic)) == {}
