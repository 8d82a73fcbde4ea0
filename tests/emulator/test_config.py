import json
import re
import shutil

import pytest
from standardwebhooks import Webhook

from arcade_emulator.protocol.errors import StartError
from tests.contract.helpers import DAY, Hook, Slack, at, events, listed, refused
from tests.emulator.helpers import FIXTURES, in_process, write_config
from tests.support import SECRET
from tests.support.server import Api

TWO_PROJECTS = (FIXTURES / "config/two-projects.json").read_text(encoding="utf-8")
YAML = """\
projects:
  - api_key: "arc_local_eu"  # A comment
    schedules:
      - name: Clôture
        event_type: "books.closed"
        cron: "30 18 * * 1-5"
        payload:
          région: "Île-de-France"
          rate: 20.0
          draft: false
"""
COLLECTIONS = ("/webhooks", "/schedules", "/triggers", "/admin/user_connections")


@pytest.fixture
def example(tmp_path, receiver):
    """Copies an example, with its subscriptions pointed at the test's receiver."""

    def copy(name):
        shutil.copytree(FIXTURES / "mail", tmp_path / "mail")
        (tmp_path / "config").mkdir()
        text = (FIXTURES / "config" / name).read_text(encoding="utf-8")
        text = text.replace("http://127.0.0.1:8000", receiver.url.removesuffix("/events"))
        (tmp_path / "config" / name).write_text(text, encoding="utf-8")
        return tmp_path / "config" / name

    return copy


@pytest.fixture
def saved(tmp_path):
    def save(content, name="arcade.yaml"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


def complaint(path):
    with pytest.raises(StartError) as caught, in_process(config=path):
        pass
    return str(caught.value).removeprefix(str(path))


def payload_of(path):
    with in_process(config=path) as api:
        return re.search(r'"payload":(.*),"interval', api.send("GET", "/schedules").text)[1]


def test_the_minimal_example(example, receiver):
    with in_process(config=example("minimal.yaml")) as api:
        api.emit("order.paid")
        assert [each["next_fire_at"] for each in listed(api, "/schedules")] == [at(14 * 3600)]
    [request] = receiver.requests
    assert Webhook(SECRET).verify(request.body, request.headers)["type"] == "order.paid"


def test_the_example_with_two_projects():
    with (
        in_process(config=FIXTURES / "config/two-projects.json") as eu,
        Api(eu.origin, "arc_local_us", "org_shop", "proj_us") as us,
        Api(eu.origin, "arc_local_emulator") as default,
    ):
        us.advance(DAY)
        assert [event["timestamp"] for event in events(eu)] == ["2026-01-05T17:30:00Z"]
        assert [event["type"] for event in events(us)] == ["connected_account.created"]
        refused(us.send("GET", f"{eu.scope}/events"), 403)
        refused(default.send("GET", "/events"), 401)


def test_the_example_with_every_section(example, receiver):
    with in_process(config=example("everything.yaml")) as api:
        api.advance(3600)
        Slack(api, configure=False).post(Slack.message(), secret="local-slack-secret")
        api.advance(0)
    bodies = [Webhook(SECRET).verify(each.body, each.headers) for each in receiver.requests]
    telling = ("user_id", "subject", "title", "from", "team_id")
    assert [
        (body["timestamp"], body["type"], next(filter(None, map(body["data"].get, telling))))
        for body in bodies
    ] == [
        ("2026-01-05T12:00:00.001Z", "connected_account.expired", "bob@example.com"),
        (at(60), "gmail.message.received", "Invoice 6"),
        (
            "2026-01-05T12:01:00.001Z",
            "gmail.message.received",
            "Invoice 7 for the café is due on Friday",
        ),
        (at(300), "tracker.issue.opened", "Export drops the last row"),
        (at(1800), "connected_account.expired", "eve@example.com"),
        (at(3600), "heartbeat", "Zürich"),
        (at(3600), "slack.message.received", "T1"),
    ]


def test_a_reset_returns_to_the_file_with_the_same_ids_and_secrets(example, receiver):
    with in_process(config=example("everything.yaml")) as api:

        def state():
            paths = [f"/webhooks/{each['id']}/secret" for each in listed(api, "/webhooks")]
            secrets = [api.control("GET", path) for path in paths]
            return secrets, [listed(api, path) for path in COLLECTIONS]

        before = state()
        Hook(api, receiver.url)
        api.call("DELETE", f"/schedules/{listed(api, '/schedules')[0]['id']}")
        api.advance(DAY)
        api.call("POST", "/_emulator/reset")
        assert state() == before
        with api.new_world() as loaded, api.new_world(preload=False) as empty:
            assert [len(listed(loaded, path)) for path in COLLECTIONS] == [2, 2, 2, 5]
            assert [len(listed(empty, path)) for path in COLLECTIONS] == [0, 0, 0, 0]


def test_a_run_at_that_has_passed_breaks_no_reset(tmp_path):
    config = write_config(tmp_path, schedules=[{"name": "a", "event_type": "a", "run_at": at(5)}])
    with in_process(config=config) as api:
        api.call("POST", "/_emulator/reset", {"start_time": at(DAY)})
        assert listed(api, "/schedules") == []


def test_the_option_replaces_the_first_projects_key():
    with (
        in_process(config=FIXTURES / "config/two-projects.json", api_key="mine") as api,
        Api(api.origin, "arc_local_eu") as replaced,
    ):
        assert (api.key, len(listed(api, "/schedules"))) == ("mine", 1)
        refused(replaced.send("GET", "/_emulator/clock"), 401)


FORMS = {
    "plain": lambda text: text.encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "no-last-newline": lambda text: text.rstrip().encode(),
    "trailing-blanks": lambda text: text.replace("\n", "  \n").encode(),
}
TEXTS = {
    "plain.yaml": YAML,
    "single-quotes.yaml": YAML.replace('"', "'"),
    "no-quotes.yaml": YAML.replace('"', ""),
    "markers.yaml": f"---\n{YAML}...\n",
    "plain.json": TWO_PROJECTS,
    "tabs.json": json.dumps(json.loads(TWO_PROJECTS), indent="\t", separators=(",", ":\t")),
    "compact.json": json.dumps(json.loads(TWO_PROJECTS), separators=(",", ":")),
}


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("form", FORMS)
def test_a_file_reads_the_same_however_it_was_saved(saved, name, form):
    path = saved(FORMS[form](TEXTS[name]), name)
    assert payload_of(path) == '{"région":"Île-de-France","rate":20.0,"draft":false}'


def with_payload(text):
    schedule = f'{{"name": "a", "event_type": "a", "interval_seconds": 1, "payload": {text}}}'
    return f'{{"projects": [{{"schedules": [{schedule}]}}]}}'


def test_values_stay_as_they_were_typed(saved):
    typed = "{a: 2026-01-05, b: no, c: 1:30, d: 007, e: 1.10, f: '1', g: ~, 5: !!str 5}"
    assert payload_of(saved(with_payload(typed))) == (
        '{"a":"2026-01-05","b":"no","c":"1:30","d":"007","e":1.10,"f":"1","g":null,"5":"5"}'
    )


@pytest.mark.parametrize("escaped", [True, False])
def test_any_text_in_a_json_file_stays_that_text(saved, escaped):
    payload = {"k": "🎉 a/b \t \x7f \x85 \x96 \u2028 \ufffe # {{x}}", "<<": {"a": 1}}
    text = with_payload(json.dumps(payload, ensure_ascii=escaped))
    assert json.loads(payload_of(saved(text, "arcade.json"))) == payload


def test_anchors_and_merges_work(saved):
    typed = "{a: &base {x: 1, y: 2}, b: {<<: *base, y: 3}, c: &base 4, d: *base}"
    assert payload_of(saved(with_payload(typed))) == (
        '{"a":{"x":1,"y":2},"b":{"x":1,"y":3},"c":4,"d":4}'
    )


@pytest.mark.parametrize("text", ["", "# Nothing yet\n", "---\n", "projects:\n", "{}"])
def test_an_empty_file_is_the_default_project(saved, text):
    with in_process(config=saved(text)) as api:
        assert (api.key, events(api)) == ("arc_local_emulator", [])


def section(name, *lines):
    return f"projects:\n  - {name}:\n      - " + "\n        ".join(lines) + "\n"


HOOK = ("url: http://127.0.0.1/", "event_types: [a]")
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
MISTAKES = [
    ("projcts: []", 1, "did you mean `projects`"),
    ("- a list", 1, "object"),
    ("projects:\n\t- {}", 2, "use spaces"),
    ("projects:\n  - org_id: my org", 2, "letters, digits"),
    (section("providers", 'provider_id: "a\\tb"'), 3, "control character"),
    ("projects:\n  - org_id: a\n    org_id: b", 3, "twice"),
    ("projects:\n  - org_id: a\n  - org_id: b", 3, "`api_key` is missing"),
    ("projects:\n  - api_key: a\n  - api_key: b", 3, "listed twice"),
    ("projects:\n  - api_key: a\n  - org_id: b\n    api_key: a", 4, "another project"),
    ("projects:\n  - api_key: !ENV KEY", 2, "!ENV"),
    ("projects: []\n---\nprojects: []", 2, "document"),
    (section("webhooks", *HOOK, "secrt: x"), 5, "did you mean `secret`"),
    (section("webhooks", *HOOK, "secret: hush"), 5, "whsec_"),
    (section("webhooks", *HOOK, "enabled: maybe"), 5, "`enabled`"),
    (section("webhooks", HOOK[0]), 3, "event_types"),
    (section("schedules", "name: a", "event_type: a", "cron: 0 0 30 2 *"), 5, "`cron`"),
    (section("schedules", "name: a", "event_type: a", "cron: */5 * * * *"), 5, "quote"),
    (section("schedules", "name: a", "event_type: a", "run_at: 2020-01-01T00:00:00Z"), 5, "future"),
    (section("schedules", "name: a", "event_type: a", "run_at: 10000-01-01T00:00:00Z"), 5, "3339"),
    (section("connections", "user_id: a", "provider_id: gogle"), 4, "did you mean `google`"),
    (section("triggers", "type_slug: gmail.message.received", "user_id: a"), 4, "connections"),
    (section("trigger_types", "slug: a", "kind: poll", "provider_id: google"), 3, "interval"),
    (section("ingress", "signing_secret: hush", "provider_id: google"), 4, "slack and github"),
    (section("emails", "user_id: a", "eml: missing.eml"), 4, "missing.eml"),
    (section("providers", "provider_id: a", "status: off"), 4, "`status`"),
    (with_payload("{a: .nan}"), 1, "not a number"),
    (with_payload('{a: "\\ud800"}'), 1, "surrogate"),
    (with_payload("{a: " * 65 + "1" + "}" * 65), 1, "64 levels"),
    ("a: &a [*a]", 1, "64 levels"),
    ("\n\nname: café".encode("cp1252"), 3, "UTF-8"),
    ("\n\nname: \x07", 3, "character"),
    ("#" * (2**20 + 1), 1, "1 MiB"),
]


@pytest.mark.parametrize(("text", "line", "cause"), MISTAKES, ids=range(len(MISTAKES)))
def test_a_mistake_is_one_line_with_its_place_and_cause(saved, text, line, cause):
    message = complaint(saved(text))
    assert message.startswith(f":{line}: ") and cause in message
    assert "\n" not in message and "hush" not in message


def test_a_json_mistake_has_its_line_too(saved):
    text = TEXTS["tabs.json"].replace("timezone", "time_zone")
    assert complaint(saved(text, "a.json")).startswith(":12: unknown key `time_zone`")
    for malformed in ('{"a": [1\n2]}', '{"a": [1,\n// Two\n2]}'):
        assert complaint(saved(with_payload(malformed), "a.json")).startswith(":2: not valid JSON")
    assert complaint(saved("", "a.json")).startswith(":1: not valid JSON")
    assert "NaN" in complaint(saved(with_payload('{"a": NaN}'), "a.json"))


@pytest.mark.parametrize(
    ("text", "cause"), [(BOMB, "aliases"), ("[" * 50_000, "64 levels")], ids=["aliases", "depth"]
)
@pytest.mark.slow
def test_a_bomb_is_refused(saved, text, cause):
    assert cause in complaint(saved(text))


def test_a_file_that_cannot_be_read_is_named(tmp_path):
    assert complaint(tmp_path / "missing.yaml") == ": No such file or directory"
    assert complaint(tmp_path) == ": Is a directory"


@pytest.mark.parametrize("first_line", ["---", "projects:"])
def test_an_unknown_yaml_version_is_named_with_its_line(tmp_path, first_line):
    path = tmp_path / "arcade.yaml"
    path.write_text(f"{first_line}\n%YAML 1.3\n  - api_key: a\n")
    with pytest.raises(StartError, match=r"yaml:2: `%YAML` must name"), in_process(config=path):
        pass
