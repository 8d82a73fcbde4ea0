"""The database step. Every test runs on SQLite and on a real MariaDB."""

import json

import pytest

from tests.emulator.cdata.arc import CONTACTS, Connector, entry, serve_connectors, sql


class Database:
    def __init__(self, api, url):
        self.api, self.url = api, url

    def __call__(self, statement):
        return sql(self.url, statement)

    def send(self, *data, to="contacts"):
        return Connector(self.api, to).send({"data": data})

    def contacts(self):
        return dict(self("SELECT id, email FROM contacts"))


@pytest.fixture(scope="module", params=["sqlite", "mariadb"])
def served_database(request, folder):
    is_sqlite = request.param == "sqlite"
    url = f"sqlite:///{folder}/crm.db" if is_sqlite else request.getfixturevalue("mariadb")
    given = url.replace("mysql+pymysql", "mariadb")
    odd = {"order": "id", "a b": "a", "a_b": "b", "100% :c?": "c"}
    with serve_connectors(
        folder,
        entry("contacts", CONTACTS, url=given),
        entry("twin", CONTACTS, url=given, table="contacts"),
        entry("odd", CONTACTS | {"columns": odd}, url=given, key=["order", "a b"], table="my t"),
    ) as served:
        yield Database(served.api, url)


@pytest.fixture
def db(served_database):
    served_database("DROP TABLE IF EXISTS contacts")
    return served_database


def test_a_missing_table_is_created_and_rows_are_upserted_by_key(db):
    first = db.send({"id": 1, "email": "a"}, {"id": 2, "email": "b"})
    assert (first["status"], first["rows"], first["error"]) == ("succeeded", 2, None)
    again = db.send({"id": 1, "email": "a"}, {"id": 2, "email": "c"}, {"id": 2, "email": "d"})
    assert (again["status"], db.contacts()) == ("succeeded", {"1": "a", "2": "d"})


def test_null_clears_a_value_and_an_absent_field_leaves_it(db):
    db.send(*({"id": id, "email": "old"} for id in "abc"))
    db.send({"id": "a", "email": None}, {"id": "b"}, {"id": "c", "email": ""}, {"id": "d"})
    assert db.contacts() == {"a": None, "b": "old", "c": "", "d": None}


def test_values_arrive_as_data(db):
    texts = ["'); DROP TABLE contacts; --", "Zoë 東京 🎉", "<a>&amp;]]>", "%s :id ? \\", " a\r\n\t"]
    texts += ["nul\x00 escape\x1b \uffff", "_x0041_", "_x0041\x00", "null", "007"]
    db.send(*({"id": text, "email": text} for text in texts), {"id": "long", "email": "é" * 70_000})
    assert db.contacts() == {text: text for text in texts} | {"long": "é" * 70_000}


def test_keys_that_differ_slightly_are_different_rows(db):
    keys = ["e", "E", "é", "e ", "🎉", "🎈", 2**63, 2**63 + 1]
    db.send(*({"id": key, "email": json.dumps(key)} for key in keys))
    assert db.contacts() == {str(key): json.dumps(key) for key in keys}


@pytest.mark.parametrize("keyless", [{"email": "x"}, {"id": None}, {"id": ""}, {"id": " "}])
def test_a_row_with_no_key_fails_its_whole_message(db, keyless):
    db.send({"id": 1, "email": "old"})
    message = db.send({"id": 1, "email": "new"}, keyless)
    assert (message["status"], message["error"]) == (
        "failed",
        "Row 2 has no value for its key `id`",
    )
    assert db.contacts() == {"1": "old"}


def test_a_message_is_one_transaction(db):
    db.send({"id": 1, "email": "old"})
    message = db.send({"id": 1, "email": "new"}, {"id": 2}, {"id": 3, "email": "\ud800"})
    assert message["error"] == "Row 3 has text that the database cannot store"
    assert db.contacts() == {"1": "old"}


def test_a_failed_message_can_be_sent_again_once_the_table_is_mended(db):
    db("CREATE TABLE contacts (id INTEGER PRIMARY KEY)")
    message = db.send({"id": 1, "email": "a"})
    assert message["error"] == "The table `contacts` has no column `email`"
    db("ALTER TABLE contacts ADD COLUMN email TEXT")
    again = Connector(db.api, "contacts").resend(message)
    assert (again["status"], again["error"], again["runs"]) == ("succeeded", None, 2)
    assert db.contacts() == {1: "a"}


def test_an_existing_table_needs_no_index_and_keeps_its_other_columns(db):
    db("CREATE TABLE contacts (ID BIGINT, Email TEXT, note TEXT)")
    db(f"INSERT INTO contacts VALUES ({2**53}, 'a', 'kept'), ({2**53 + 1}, 'b', 'kept')")
    db.send({"id": 2**53 + 1, "email": "c"})
    assert db("SELECT * FROM contacts ORDER BY id") == [
        (2**53, "a", "kept"),
        (2**53 + 1, "c", "kept"),
    ]


def test_another_unique_column_does_not_redirect_the_upsert(db):
    db("CREATE TABLE contacts (id INTEGER PRIMARY KEY, email VARCHAR(50) UNIQUE)")
    db.send({"id": 1, "email": "a"})
    assert db.send({"id": 2, "email": "a"})["error"].startswith("Row 1 was not written")
    assert db.contacts() == {1: "a"}


def test_text_is_not_taken_for_the_key_zero(db):
    db("CREATE TABLE contacts (id INTEGER PRIMARY KEY, email TEXT)")
    db.send({"id": 0, "email": "zero"})
    assert db.send({"id": "abc", "email": "other"})["status"] == "failed"
    assert db.contacts() == {0: "zero"}


def test_booleans_fit_a_boolean_column(db):
    db("CREATE TABLE contacts (id INTEGER PRIMARY KEY, email BOOLEAN)")
    db.send({"id": 1, "email": True}, {"id": 2, "email": False})
    assert db.contacts() == {1: 1, 2: 0}


@pytest.mark.parametrize("kind", ["DATETIME", "TIMESTAMP NULL"])
def test_a_time_keeps_its_instant(db, kind):
    db(f"CREATE TABLE contacts (id INTEGER PRIMARY KEY, email {kind})")
    db.send({"id": 1, "email": "1970-01-02T02:00:00+02:00"})
    if db.url.startswith("sqlite"):
        assert db("SELECT strftime('%s', email) FROM contacts") == [("86400",)]
    elif kind == "DATETIME":
        assert str(db.contacts()[1]) == "1970-01-02 00:00:00"
    else:
        assert db("SELECT UNIX_TIMESTAMP(email) FROM contacts") == [(86400,)]


def test_a_value_is_never_cut_to_fit(db):
    db("CREATE TABLE contacts (id INTEGER PRIMARY KEY, email VARCHAR(3))")
    status = db.send({"id": 1, "email": "too long"})["status"]
    expected = ("succeeded", {1: "too long"}) if db.url.startswith("sqlite") else ("failed", {})
    assert (status, db.contacts()) == expected


def test_names_need_not_be_sql_identifiers_and_a_key_may_have_many_columns(db):
    data = [{"id": 1, "a": a, "b": "b", "c": c} for a, c in ["x1", "y2", "x3"]]
    assert db.send(*data, to="odd")["error"] is None
    assert db("SELECT * FROM `my t` ORDER BY 2") == [("1", "x", "b", "3"), ("1", "y", "b", "2")]


def test_the_last_message_wins_across_connectors(db):
    connectors = [Connector(db.api, "contacts"), Connector(db.api, "twin")]
    for number in range(10):
        # Each is quicker to map than the one before it.
        padding = [0] * 500 * (10 - number)
        connectors[number % 2].post({"data": {"id": 1, "email": number}, "padding": padding})
    db.api.advance(0)
    assert db.contacts() == {"1": "9"}


@pytest.mark.parametrize(
    ("kind", "exact", "inexact"),
    [
        ("FLOAT", ["0.5", "3"], ["0.1", "16777217", "0.10000000000000000001"]),
        ("DOUBLE", ["0.1", "9007199254740992"], ["9007199254740993"]),
        ("DECIMAL(10, 2)", ["1.01", "7", "2.500", "1e2"], ["1.005", "1.014"]),
        ("DECIMAL(30)", ["7"], ["12345678901234567890123", "12345678901234567890124"]),
        ("BIGINT", ["9007199254740992", "9007199254740993"], ["1.5", "2"]),
        ("DATETIME", ["2026-01-05T12:00:00Z"], ["2026-01-05T12:00:01.25Z"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_key_that_its_column_converts_gives_one_row_or_a_refusal(db, kind, exact, inexact):
    # A number is refused before it is written, so MariaDB's MyISAM table needs no rollback.
    engine = "ENGINE=InnoDB" if kind == "DATETIME" and "mysql" in db.url else ""
    db(f"CREATE TABLE contacts (id {kind}, email TEXT) {engine}")
    written = set()
    for key in (exact + inexact) * 2:
        message = db.send({"id": key, "email": key})
        if message["status"] == "succeeded":
            written.add(key)
        else:
            assert key not in exact and "`id` cannot hold its key exactly" in message["error"]
    assert sorted(email for [email] in db("SELECT email FROM contacts")) == sorted(written)
