import socket
import subprocess
from pathlib import Path

import httpx
import pytest

from tests.emulator.cdata.arc import TOKEN, Connector, entry, serve_connectors
from tests.emulator.helpers import wait_until
from tests.support import START
from tests.support.programs import program

JSON = {"content-type": "application/json"}
ALLOWED = JSON | {"x-cdata-authtoken": TOKEN}


@pytest.fixture(scope="module")
def server(folder):
    users = [{"name": "crm", "authtoken": TOKEN}, {"name": "zoë", "authtoken": "sec:ond"}]
    with serve_connectors(
        folder,
        entry("Contacts", users=users),
        entry("Contacts", workspace="Sales", users=[{"name": "crm", "authtoken": "other-token"}]),
        entry("Orders", format="xml"),
    ) as served:
        yield served.api


@pytest.fixture
def contacts(server, folder):
    server.call("POST", "/_emulator/reset")
    for file in folder.glob("out/*/*.json"):
        file.unlink()
    return Connector(server, "Contacts")


def files(connector):
    return sorted(Path(connector.shown["output_dir"]).iterdir())


def curl(url, *options):
    fixed = ["-q", "-sS", "--noproxy", "*", "-w", "\n%{http_code}", "-d", '{"id": 1}']
    command = [program("curl"), *fixed, "-H", "content-type: application/json", *options, url]
    return int(subprocess.check_output(command).splitlines()[-1])


@pytest.mark.parametrize(
    "way", [["-H", "x-cdata-authtoken: {}"], ["--user", "crm:{}"], ["--digest", "--user", "crm:{}"]]
)
def test_curl_gets_in_with_this_connectors_token_only(server, contacts, way):
    def status(url, token):
        return curl(url, *(word.format(token) for word in way))

    sales = f"{server.origin}/connector/Sales/Contacts/webhook.rsb"
    assert contacts.url == f"{server.origin}/connector/Contacts/webhook.rsb"
    assert [status(contacts.url, each) for each in ("other-token", server.key, "")] == [401] * 3
    assert status(contacts.url, TOKEN) == 200
    assert [file.read_bytes() for file in files(contacts)] == [b'{"id": 1}']
    assert (status(sales, TOKEN), status(sales, "other-token")) == (401, 200)
    assert len(Connector(server, "Contacts", "Sales").messages()) == 1


@pytest.mark.parametrize("scheme", ["--basic", "--digest"])
def test_a_password_goes_with_its_own_user(contacts, scheme):
    assert curl(contacts.url, scheme, "--user", f"zoë:{TOKEN}") == 401
    assert curl(f"{contacts.url}?a=b%20c,d", scheme, "--user", "zoë:sec:ond") == 200
    assert [message["user"] for message in contacts.messages()] == ["zoë"]


def test_a_digest_answer_works_once(contacts):
    auth = httpx.DigestAuth("crm", TOKEN)
    first, second = (contacts.post("{}", JSON, auth) for _ in range(2))
    assert (first.status_code, second.status_code, second.history) == (200, 200, [])

    repeated = contacts.post("{}", first.request.headers)
    assert repeated.status_code == 401
    assert "stale=true" in repeated.headers["www-authenticate"]
    assert len(files(contacts)) == 2


@pytest.mark.parametrize(
    "authorization",
    [b"Basic", b"Basic !!", b"Basic \xff", b"Digest", b"Digest a", b"Digest a=", b"Digest \xff=1"],
)
def test_malformed_credentials_get_a_challenge(contacts, authorization):
    response = contacts.post("{}", JSON | {"authorization": authorization})
    offered = [each.split()[0] for each in response.headers.get_list("www-authenticate")]
    assert (response.status_code, offered, files(contacts)) == (401, ["Digest", "Basic"], [])


def test_tokens_and_arcade_keys_are_apart(server, contacts):
    assert contacts.post("{}", JSON | {"authorization": f"Bearer {server.key}"}).status_code == 401
    as_key = {"authorization": f"Bearer {TOKEN}"}
    assert server.send("GET", f"{contacts.control}/messages", headers=as_key).status_code == 401


@pytest.mark.parametrize("name", ["Nobody", "contacts", "Sales/Orders", "Default/Contacts"])
def test_an_unknown_connector_is_a_404(server, name):
    assert server.http.post(f"/connector/{name}/webhook.rsb", headers=ALLOWED).status_code == 404


def test_only_the_endpoint_takes_any_host(server, contacts):
    host = {"host": "arc.example.test"}
    assert contacts.post("{}", ALLOWED | host).status_code == 200
    assert server.send("GET", contacts.control, headers=host).status_code == 403


@pytest.mark.parametrize(
    ("id", "content_type", "status"),
    [
        ("Contacts", "Application/JSON ; charset=UTF-8", 200),
        ("Contacts", "application/xml", 415),
        ("Contacts", "application/jsonl", 415),
        ("Contacts", None, 415),
        ("Orders", "application/XML;charset=utf-16", 200),
        ("Orders", "application/json", 415),
    ],
)
def test_the_content_type_must_agree_with_the_format(server, contacts, id, content_type, status):
    connector = Connector(server, id)
    given = {"content-type": content_type} if content_type else {}
    assert connector.post("", {"x-cdata-authtoken": TOKEN} | given).status_code == status
    assert len(connector.messages()) == (status == 200)


def test_each_request_is_one_file_with_its_exact_bytes(contacts):
    bodies = [b"", b"not json \xff\r\n", b'{"a":1}', b'{"a":1}']
    named = ALLOWED | {"content-disposition": 'attachment; filename="chosen.json"'}
    for body in bodies:
        assert contacts.post(body, named).status_code == 200
    assert [file.read_bytes() for file in files(contacts)] == bodies
    assert not any("chosen" in file.name for file in files(contacts))

    contacts.api.advance(0)
    assert [
        (each["file"], each["status"], each["received_at"]) for each in contacts.messages()
    ] == [(str(file), "succeeded", START) for file in files(contacts)]


def test_a_body_past_the_limit_leaves_nothing(contacts):
    limit = 8 * 1024 * 1024
    assert contacts.post(b" " * (limit + 1)).status_code == 413
    assert files(contacts) == []
    assert Path(contacts.send(b" " * limit)["file"]).stat().st_size == limit


def test_a_request_that_cannot_be_written_is_not_accepted(contacts):
    output = Path(contacts.shown["output_dir"])
    output.rmdir()
    output.write_text("in the way")
    refused = contacts.post("{}")
    output.unlink()
    assert (refused.status_code, contacts.messages()) == (507, [])
    assert contacts.send("{}")["status"] == "succeeded"


def test_connectors_are_listed_for_the_servers_own_world(server):
    listed = server.get("/_emulator/cdata/connectors")["items"]
    assert [(each["workspace"], each["id"]) for each in listed] == [
        ("Default", "Orders"),
        ("Sales", "Contacts"),
        ("Default", "Contacts"),
    ]
    with server.new_world() as other:
        assert other.get("/_emulator/cdata/connectors")["items"] == []
        assert other.send("GET", "/_emulator/cdata/connectors/Orders").status_code == 403


def test_put_is_taken_like_post(contacts):
    answer = contacts.api.http.put(contacts.url, content=b'{"id": 1}', headers=ALLOWED)
    assert answer.json() == {"message_id": contacts.messages()[0]["id"]}
    assert [file.read_bytes() for file in files(contacts)] == [b'{"id": 1}']


def test_each_user_has_a_limit_for_the_hour_and_one_for_requests_at_once(tmp_path):
    users = [
        {"name": "crm", "authtoken": TOKEN, "max_requests_per_hour": 2},
        {"name": "one", "authtoken": "one", "max_concurrent_requests": 1},
    ]
    with serve_connectors(tmp_path, entry("Limited", users=users)) as served:
        api, limited = served.api, Connector(served.api, "Limited")

        def answers(count, token=TOKEN):
            sent = [limited.post({}, JSON | {"x-cdata-authtoken": token}) for _ in range(count)]
            return [(each.status_code, each.headers.get("retry-after")) for each in sent]

        assert answers(1) == [(200, None)]
        api.advance(600)
        assert answers(2) == [(200, None), (429, "3000")]
        assert answers(3, "one") == [(200, None)] * 3
        api.advance(3000)
        assert answers(2) == [(200, None), (429, "600")]
        assert len(limited.messages()) == len(files(limited)) == 6
        api.call("POST", "/_emulator/reset")
        assert answers(2) == [(200, None)] * 2

        with socket.create_connection(("127.0.0.1", api.http.base_url.port)) as unfinished:
            unfinished.sendall(
                b"POST /connector/Limited/webhook.rsb HTTP/1.1\r\nHost: a\r\nContent-Length: 2\r\n"
                b"Content-Type: application/json\r\nx-cdata-authtoken: one\r\n\r\n{"
            )
            wait_until(lambda: answers(1, "one") == [(429, "1")])
        wait_until(lambda: answers(1, "one") == [(200, None)])


def test_refused_requests_are_listed_with_their_reasons(contacts):
    contacts.post("{}", headers={})
    contacts.post("{}", headers={"x-cdata-authtoken": TOKEN, "content-type": "text/plain"})
    contacts.send("{}")
    wrong_type, no_token = contacts.api.get(f"{contacts.control}/unaccepted")["items"]
    assert (wrong_type["status_code"], no_token["status_code"]) == (415, 401)
    assert "Content-Type" in wrong_type["reason"]


def test_a_connector_in_a_workspace_has_control_routes_of_its_own(server, contacts):
    sales = Connector(server, "Contacts", "Sales")
    assert sales.post({"id": 1}).status_code == 401
    accepted = sales.post({"id": 2}, JSON | {"x-cdata-authtoken": "other-token"})
    message = f"/messages/{sales.ended(accepted.json()['message_id'])['id']}"
    for method, route in [("GET", "/content"), ("POST", "/resend")]:
        answers = [
            server.send(method, each.control + message + route) for each in (sales, contacts)
        ]
        assert [each.status_code == 404 for each in answers] == [False, True]
    unaccepted = [server.get(f"{each.control}/unaccepted")["items"] for each in (sales, contacts)]
    assert list(map(len, unaccepted)) == [1, 0]
