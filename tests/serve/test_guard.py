"""Nothing here binds any address but loopback: the rules for other addresses are tried on the application itself."""

import base64
import socket

import httpx2
import pytest
from fastapi.testclient import TestClient

from citegraph import CitegraphError
from citegraph.serve.following import Follower
from citegraph.serve.guard import Access
from citegraph.serve.web import create_app

TOKEN = "a-token-of-some-length"


@pytest.fixture(scope="module")
def exposed(clinics):
    return TestClient(create_app(Follower(clinics.data), Access("0.0.0.0", ["graph.example"], TOKEN)))


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.7", "graph.example", "127.0.0.1.example"])
def test_any_other_address_needs_a_token(host):
    with pytest.raises(CitegraphError, match="needs a token"):
        Access(host)


def test_so_does_another_name_and_a_short_token_is_none(clinics):
    refused = clinics.cli("serve", "--port", 0, "--no-token", "--allow-host", "graph.example")
    assert (refused.exit_code, "needs a token" in refused.output) == (2, True)
    with pytest.raises(CitegraphError, match="at least 16"):
        Access(token="short")


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8000", 200),
        ("[::1]:8000", 200),
        ("rebound.example", 400),
        ("localhost.example", 400),
        ("192.0.2.7", 400),
    ],
)
def test_the_host_header_is_checked(web, host, status):
    assert web.get("/api/namespaces", headers={"Host": host}).status_code == status


def test_another_user_of_the_machine_needs_the_printed_token(web):
    with httpx2.Client(base_url=web.base_url, trust_env=False) as other:
        for path in ("/", "/api/namespaces", "/?token=", "/?token=é", web.printed + "x"):
            assert other.get(path).status_code == 401
        assert other.get("/", headers={"Cookie": f"{next(iter(web.cookies))}=guess"}).status_code == 401
        assert other.get(web.printed.replace("/?", "/api/namespaces?")).json()[0]["namespace"] == "north"
        sent_on = other.get(web.printed.replace("/?", "//a?q=b&"), headers={"Accept": "text/html"})
        assert sent_on.headers["Location"] == "/a?q=b"


@pytest.mark.parametrize(("options", "yours", "token"), [([], TOKEN, TOKEN), (["--no-token"], "", None)])
def test_your_own_token_is_not_printed_and_none_is_a_choice(clinics, monkeypatch, options, yours, token):
    monkeypatch.setenv("CITEGRAPH_TOKEN", yours)
    given = []
    monkeypatch.setattr("citegraph.serve.web.run", lambda _, access, __, say: (given.append(access.token), say("URL/")))
    assert clinics.cli("serve", *options).stdout.startswith("The explorer is at URL/ (")
    assert given == [token]


@pytest.mark.parametrize(
    ("authorization", "status"),
    [
        (f"Bearer {TOKEN}", 200),
        ("Basic " + base64.b64encode(f"anyone:{TOKEN}".encode()).decode(), 200),
        ("", 401),
        (TOKEN, 401),
        (f"Bearer {TOKEN}x", 401),
        ("Basic a", 401),
        ("Bearer é".encode(), 401),
    ],
)
@pytest.mark.parametrize("path", ["/api/namespaces", "/openapi.json"])
def test_the_token_is_checked(exposed, path, authorization, status):
    response = exposed.get(path, headers={"Host": "graph.example", "Authorization": authorization})
    assert response.status_code == status
    assert ("WWW-Authenticate" in response.headers) == (status == 401)


@pytest.mark.parametrize(("host", "status"), [("192.0.2.7:8000", 200), ("rebound.example", 400)])
def test_an_exposed_server_answers_to_addresses_but_not_to_strange_names(exposed, host, status):
    assert (
        exposed.get("/api/namespaces", headers={"Host": host, "Authorization": f"Bearer {TOKEN}"}).status_code == status
    )


@pytest.mark.parametrize("path", ["/", "/api/namespaces", "/static/layout.css", "/nowhere"])
def test_no_answer_is_cached_or_may_run_a_script(web, path):
    headers = web.get(path).headers
    assert headers["Cache-Control"] == "no-store"
    assert headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert "script" not in headers["Content-Security-Policy"]


def test_a_crash_shows_and_logs_no_text(clinic, caplog):
    (clinic.data / "graph.duckdb").write_text("Quillfeather is no database")
    response = TestClient(create_app(Follower(clinic.data), Access()), "http://localhost").get("/?q=Quillfeather")
    assert (response.status_code, response.headers["Cache-Control"]) == (500, "no-store")
    assert "IOException" in caplog.text
    logged = [record.getMessage() for record in caplog.records if record.name.startswith("citegraph")]
    assert str(clinic.data) not in response.text + "".join(logged)


def test_before_the_first_build(clinic):
    assert "Run `citegraph build`" in clinic.cli("serve", "--port", 0).output
    response = TestClient(create_app(Follower(clinic.data), Access()), "http://localhost").get("/")
    assert (response.status_code, "There is no graph yet" in response.text) == (503, True)


def test_a_port_in_use_is_named(clinics):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        refused = clinics.cli("serve", "--port", port)
    assert (refused.exit_code, f"port {port}: Address already in use" in refused.output) == (2, True)
