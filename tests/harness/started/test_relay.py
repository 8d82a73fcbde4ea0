"""What a relay passes, what it shows, and what it finds in an app inside the test."""

import hashlib
import subprocess

import httpx
import psycopg
import pytest
import redis

from arcade_harness import ArcadeError
from arcade_harness.relay.protocols.redis import Redis
from arcade_harness.relay.reader import Reader
from tests.harness.started.shops import detail, outcomes
from tests.support import SECRET
from tests.support.programs import program
from tests.support.receiver import receiving
from tests.support.stores import free_port, redis_command

PROBES = ["store_failure_at_each_step", "race_at_each_step"]


def check(arcade, receiver, effects, only=PROBES):
    return arcade.check(
        receiver, "order.paid", secret=SECRET, effects=effects, only=only, effects_wait=0.2
    )


@pytest.mark.parametrize(("autocommit", "expected"), [(True, "failed"), (False, "passed")])
@pytest.mark.slow
def test_an_app_inside_the_test_on_postgresql(arcade, shop_on, autocommit, expected):
    shop = shop_on("postgresql")
    arcade.start(shop.services[0], url=shop.urls["DATABASE_URL"], throwaway=shop.throwaway)
    shop.create_tables()
    url = arcade.relay(shop.urls["DATABASE_URL"])

    def receive(request):
        with psycopg.connect(url, autocommit=autocommit) as db:
            claim = "INSERT INTO inbox (id) VALUES (%s) ON CONFLICT DO NOTHING"
            if db.execute(claim, [request.headers["webhook-id"]]).rowcount:
                db.execute("UPDATE paid SET total = total + 1")
        return 204

    # A plain function takes one request at a time, so nothing can overtake.
    report = check(arcade, receive, shop.count)
    assert [outcomes(report)[probe] for probe in PROBES] == [expected, "not_checked"], str(report)


@pytest.mark.slow
def test_tls_passes_and_its_steps_can_still_be_broken(arcade, tmp_path):
    subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    make = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "key", "-out", "cert"]
    subprocess.run(
        [program("openssl"), *make, *subject], cwd=tmp_path, check=True, capture_output=True
    )
    port = free_port()
    tls = f"--tls-port {port} --tls-cert-file cert --tls-key-file key --tls-auth-clients no"
    url = f"rediss://:hunter2@localhost:{port}?ssl_ca_certs={tmp_path / 'cert'}"
    arcade.start(f"{redis_command(0)} {tls} --requirepass hunter2", url=url, cwd=tmp_path)
    with redis.from_url(url) as direct, redis.from_url(arcade.relay(url)) as db:

        def receive(request):
            if db.set(request.headers["webhook-id"], 1, nx=True):
                db.incr("paid")
            return 204

        report = check(arcade, receive, lambda: int(direct.get("paid") or 0), PROBES[0])
    assert outcomes(report)[PROBES[0]] == "failed"
    assert "encrypted bytes" in detail(report, PROBES[0])


def test_large_bodies_pass_whole_in_both_directions(arcade):
    body = bytes(range(256)) * 20_000
    with receiving(lambda request: (200, request.body[::-1], {})) as server:
        answer = httpx.post(arcade.relay(server.url), content=body, trust_env=False)
    assert answer.content == body[::-1]


def resp(*words):
    return b"*%d\r\n" % len(words) + b"".join(b"$%d\r\n%b\r\n" % (len(w), w) for w in words)


def postgresql_message(kind, content):
    return kind + (len(content) + 4).to_bytes(4, "big") + content


@pytest.mark.parametrize(
    ("protocol", "sent", "shown"),
    [
        ("redis", resp(b"AUTH", b"hunter2") + resp(b"HELLO", b"3", b"AUTH", b"a", b"hunter2"), []),
        ("redis", resp(b"set", b"token:hunter2", b"hunter2", b"nx"), ["SET token:* NX"]),
        ("redis", resp(b"GET", b"a\x1b[Jb"), [r"GET a\x1b[Jb"]),
        (
            "postgresql",
            postgresql_message(b"", b"\0\3\0\0user\0ann\0\0")
            + postgresql_message(b"p", b"hunter2\0")
            + postgresql_message(b"Q", b"SELECT login('hun''ter2', $x$hunter2$x$) /* hunter2 */\0"),
            ["SELECT login(?, ?)"],
        ),
        (
            "postgresql",
            postgresql_message(b"Q", b"SELECT copy('C:\\', 'hunter2')\0"),
            ["SELECT copy(?"],
        ),
        ("mysql", b'\x1b\0\0\0\x03SELECT f("a\\"b hunter2", 1)', ["SELECT f(?"]),
        (
            "mysql",
            b"\x07\0\0\1hunter2" + b'\x19\0\0\0\x03SELECT login("hunter2");',
            ["SELECT login(?);"],
        ),
        (
            "http",
            b"POST /v1/bot12:hunter2/send?key=hunter2 HTTP/1.1\r\nAuthorization: hunter2\r\n\r\n",
            ["POST /v1/*:*/send"],
        ),
    ],
)
@pytest.mark.parametrize("chunk_size", [1, 1000])
def test_a_label_holds_no_credential_however_the_bytes_come(protocol, sent, shown, chunk_size):
    reader = Reader(protocol)
    chunks = (sent[start : start + chunk_size] for start in range(0, len(sent), chunk_size))
    assert [each.text for chunk in chunks for each in reader.feed(chunk)] == shown


def mysql_packet(content, number=0):
    return len(content).to_bytes(3, "little") + bytes([number]) + content


def query(sql):
    [statement] = Reader("postgresql").feed(postgresql_message(b"Q", sql.encode() + b"\0"))
    return statement


@pytest.mark.parametrize(
    ("sql", "access"),
    [
        ("SELECT count(*) FROM flags WHERE name IN ('for', 'into')", "read"),
        ("ROLLBACK", "read"),
        ("SELECT id FROM inbox FOR UPDATE", "unknown"),
        ("SELECT pay(7)", "unknown"),
        ("SELECT set_config('role', 'shop', true), pay(7)", "unknown"),
        ("SELECT set_config('paid', pay(7), true)", "unknown"),
        ("SELECT 1 INTO copy FROM inbox", "unknown"),
        ("COMMIT", "unknown"),
        ("INSERT IGNORE INTO inbox VALUES (1)", "write"),
        ("WITH done AS (DELETE FROM jobs RETURNING 1) SELECT * FROM done", "write"),
        ("SELECT id FROM inbox; UPDATE paid SET total = 1", "write"),
    ],
)
def test_a_statement_reads_or_writes_only_by_a_list(sql, access):
    assert query(sql).access == access


@pytest.mark.parametrize(
    "sql", [b"SET TIME ZONE 'UTC'", b"SELECT set_config('TimeZone', 'UTC', false)"]
)
def test_a_setting_of_the_connection_is_no_step(sql):
    assert list(Reader("postgresql").feed(postgresql_message(b"Q", sql + b"\0"))) == []


@pytest.mark.parametrize(
    ("sql", "ends"),
    [
        ("ROLLBACK", True),
        ("UPDATE paid SET total = 1; COMMIT", True),
        ("ROLLBACK TO SAVEPOINT s1", False),
        ("ROLLBACK WORK TO s1", False),
        ("SELECT CASE WHEN done THEN 1 END FROM inbox", False),
    ],
)
def test_what_ends_a_transaction(sql, ends):
    assert query(sql).ends_transaction == ends


@pytest.mark.parametrize(("command", "access"), [(b"EVAL", "write"), (b"EVAL_RO", "read")])
def test_a_script_may_write_unless_redis_forbids_that(command, access):
    [statement] = Reader().feed(resp(command, b"return redis.call(ARGV[1], KEYS[1])", b"0"))
    assert statement.access == access


@pytest.mark.parametrize(
    ("command", "access"), [(b"HGET", "read"), (b"SISMEMBER", "read"), (b"HDEL", "write")]
)
def test_a_command_of_redis_reads_or_writes(command, access):
    [statement] = Reader().feed(resp(command, b"flags", b"paused"))
    assert statement.access == access


def test_a_value_in_redis_is_no_flag():
    commands = resp(b"SET", b"mode", b"block") + resp(b"LPUSH", b"jobs", b"nx")
    commands += resp(b"XREADGROUP", b"GROUP", b"block", b"me", b"STREAMS", b"jobs", b">")
    commands += resp(b"XREAD", b"BLOCK", b"0", b"STREAMS", b"jobs", b"$")
    assert [(each.text, each.only_waits) for each in Reader().feed(commands)] == [
        ("SET mode", False),
        ("LPUSH jobs", False),
        ("XREADGROUP", False),
        ("XREAD BLOCK", True),
    ]


def test_mariadbs_bulk_execute_is_a_step():
    prepare = mysql_packet(b"\x16INSERT INTO paid VALUES (?)")
    [statement] = Reader("mysql").feed(prepare + mysql_packet(b"\xfa\xff\xff\xff\xff\x80\0"))
    assert (statement.text, statement.access) == ("INSERT INTO paid VALUES (?)", "write")


@pytest.mark.slow
def test_compressed_mysql_is_read(arcade, shop_on):
    shop = shop_on("mariadb")
    shop.env["MYSQL_URL"] += "?compress=true"
    report = arcade.check(shop.node("mysql_claim_then_work", effects_wait=0.5), only=PROBES[0])
    assert "MYSQL_URL  INSERT INTO payments" in detail(report, PROBES[0])


@pytest.mark.slow
def test_a_copy_and_a_savepoint_are_steps_of_their_transaction(arcade, shop_on):
    shop = shop_on("postgresql")
    arcade.start(shop.services[0], url=shop.urls["DATABASE_URL"], throwaway=shop.throwaway)
    shop.create_tables()
    url = arcade.relay(shop.urls["DATABASE_URL"], name="db")

    def receive(request):
        with psycopg.connect(url, autocommit=True) as db:
            webhook_id = request.headers["webhook-id"]
            with db.transaction():
                with db.transaction():
                    raise psycopg.Rollback
                if db.execute("SELECT id FROM inbox WHERE id = %s", [webhook_id]).rowcount:
                    return 204
                db.execute("UPDATE paid SET total = total + 1")
            with db.cursor().copy("COPY inbox (id) FROM STDIN") as copy:
                copy.write_row([webhook_id])
        return 204

    finding = detail(check(arcade, receive, shop.count, PROBES[0]), PROBES[0])
    assert (
        "db  COMMIT\n     the connection was cut here\n  7  db  COPY inbox (id) FROM STDIN"
        in finding
    )


def test_an_app_inside_the_test_that_goes_past_its_relay_does_not_pass(arcade):
    url = f"redis://127.0.0.1:{(port := free_port())}"
    arcade.start(redis_command(port), url=url)
    with redis.from_url(arcade.relay(url)) as relayed:

        def receive(request):
            relayed.incr("requests")
            with redis.from_url(url) as direct:
                if direct.set(request.headers["webhook-id"], 1, nx=True):
                    direct.incr("paid")
            return 204

        with redis.from_url(url) as counting:
            report = check(arcade, receive, lambda: int(counting.get("paid") or 0), PROBES[0])
    assert (outcomes(report)[PROBES[0]], "also talks to" in detail(report, PROBES[0])) == (
        "not_checked",
        True,
    )


def test_two_scripts_on_one_key_are_two_steps_and_one_script_is_one():
    digest = hashlib.sha1(b"return 1").hexdigest().encode()
    calls = [(b"EVAL", b"return 1"), (b"EVALSHA", digest), (b"EVAL", b"return 2")]
    whole, by_hash, other = Reader("redis").feed(
        b"".join(resp(*call, b"1", b"q") for call in calls)
    )
    assert whole.shape == by_hash.shape != other.shape


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("postgres://ann:hunter2@db.example/shop", "db.example, which is not loopback"),
        ("postgres://ann:hunter2@localhost/shop?host=db.example", "no other in its query"),
        ("postgres://ann:hunter2@localhost,db.example/shop", "one host and port"),
        ("sqlite:///hunter2.db", "needs no mention"),
        ("kafka://ann:hunter2@localhost", "needs a port"),
    ],
)
def test_a_url_that_may_lead_beyond_loopback_is_refused(arcade, url, cause):
    with pytest.raises(ArcadeError, match=cause) as refusal:
        arcade.relay(url)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    "framed",
    [b"Content-Length: 19\r\n\r\n%b", b"Transfer-Encoding: chunked\r\n\r\n13\r\n%b\r\n0\r\n\r\n"],
)
@pytest.mark.parametrize("chunk_size", [1, 1000])
def test_a_call_that_offers_an_upgrade_is_still_read(framed, chunk_size):
    head = b"POST /v1/tools/execute HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: h2c\r\n"
    sent, reader = (head + framed % b'{"tool_name":"A.B"}') * 2, Reader("arcade")
    chunks = (sent[start : start + chunk_size] for start in range(0, len(sent), chunk_size))
    assert [each.text for chunk in chunks for each in reader.feed(chunk)] == ["tool call A.B"] * 2


def test_what_follows_an_upgrade_that_was_accepted_is_opaque():
    reader = Reader("http")
    chunks = [b"GET /feed HTTP/1.1\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n", b"\x81\0"]
    assert [each.text for chunk in chunks for each in reader.feed(chunk)] == [
        "GET /feed",
        "(2 bytes)",
    ]


@pytest.mark.slow
@pytest.mark.parametrize("method", ["read", "hear"])
def test_a_bug_in_a_parser_cuts_nothing_and_is_no_finding(arcade, monkeypatch, method):
    url = f"redis://127.0.0.1:{(port := free_port())}"
    arcade.start(redis_command(port), url=url)
    monkeypatch.setattr(Redis, method, lambda *arguments: {}["hunter2"])
    with redis.from_url(arcade.relay(url)) as db, redis.from_url(url) as counting:

        def receive(request):
            if db.set(request.headers["webhook-id"], 1, nx=True):
                db.incr("paid")
            return 204

        report = check(arcade, receive, lambda: int(counting.get("paid") or 0), PROBES[0])
    assert (outcomes(report)["duplicate_effect"], outcomes(report)[PROBES[0]]) == (
        "passed",
        "not_checked",
    )
    assert "a bug in arcade-emulator (KeyError)" in detail(report, PROBES[0])
    assert "hunter2" not in str(report)
