import codecs
from pathlib import Path

import pytest

from tests.emulator.cdata.arc import CONTACTS, Connector, entry, rows, serve_connectors, sql

ODD_KEYS = {
    "first name": 1,
    "2fa": 2,
    "": 3,
    "a:b": 4,
    "prénom": 5,
    "_x0020_": 6,
    "🎉": 7,
    "_x_": 8,
}
ODD_NAMES = ["first_x0020_name", "_x0032_fa", "_x_", "a_x003A_b", "prénom", "_x005F_x0020_"]
ODD_NAMES += ["_x0001F389_", "_x005F_x_"]
NESTED_COLUMNS = {"id": ".", "parent": "../id", "shop": "/Items/shop"}
COMPUTED = {"id": "count(n)", "sum": "sum(n)", "any": "boolean(n)", "ratio": "n[1] div n[2]"}


@pytest.fixture(scope="module")
def server(folder):
    sample = {"a": [1, {"b": None}], "c": [[True], []], "none": [], "d e": "é"}
    with serve_connectors(
        folder,
        entry("json", CONTACTS, table="t", sample_request=sample),
        entry("xml", CONTACTS, table="t", format="xml"),
        entry("list", CONTACTS | {"rows": "/Items/Item"}, table="t"),
        entry("odd", {"columns": {f"c{i}": n for i, n in enumerate(ODD_NAMES)}}, key=["c0"]),
        entry("pairs", {"rows": "*", "columns": {"id": "name()", "value": "."}}),
        entry("nested", {"rows": "order/line", "columns": NESTED_COLUMNS}),
        entry("computed", {"columns": COMPUTED}),
    ) as served:
        yield served.api


@pytest.fixture
def through(server, folder):
    """Sends a body, and returns the rows that it made."""
    sql(f"sqlite:///{folder}/crm.db", "DROP TABLE IF EXISTS t")

    def send(id, body, table="t"):
        message = Connector(server, id).send(body)
        assert (message["status"], message["error"]) == ("succeeded", None)
        return rows(folder, table)

    return send


def contact(email, prolog=""):
    return f"{prolog}<Items><data><id>1</id><email>{email}</email></data></Items>"


def test_the_sample_request_shows_the_xml_that_a_map_sees(server):
    assert server.get("/_emulator/cdata/connectors/json/sample")["xml"].splitlines() == [
        '<Items xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">',
        "  <a>1</a>",
        "  <a>",
        '    <b xsi:nil="true"/>',
        "  </a>",
        "  <c>",
        "    <c>true</c>",
        "  </c>",
        "  <c/>",
        "  <d_x0020_e>é</d_x0020_e>",
        "</Items>",
    ]
    assert server.send("GET", "/_emulator/cdata/connectors/xml/sample").status_code == 404


def test_keys_that_are_not_xml_names_can_be_mapped(through):
    assert through("odd", ODD_KEYS, "odd") == [tuple("12345678")]


def test_a_key_used_as_a_value_is_as_it_was_sent(through):
    pairs = {"first name": "a", "🎉": "b", "_x0020_": "c", "_x0020 ": "d", " x0020_": "e"}
    assert dict(through("pairs", pairs, "pairs")) == pairs


def test_a_row_may_take_values_from_above_it(through):
    body = {"shop": "s", "order": [{"id": 1, "line": ["a", "b"]}, {"id": 2, "line": ["c"]}]}
    assert through("nested", body, "nested") == [("a", "1", "s"), ("b", "1", "s"), ("c", "2", "s")]


def test_a_number_stored_in_an_untyped_sqlite_column_is_the_same_key(through, folder):
    sql(f"sqlite:///{folder}/crm.db", "CREATE TABLE t AS SELECT 1 AS id, 'old' AS email")
    assert through("json", {"data": {"id": 1, "email": "new"}}) == [(1, "new")]


def test_numbers_keep_their_spelling(through):
    numbers = ["1.0", "0.10", "1E400", "-0", "9" * 5000]
    body = ",".join(f'{{"id": {index}, "email": {each}}}' for index, each in enumerate(numbers))
    assert [email for _, email in through("list", f"[{body}]")] == numbers


def test_xpath_may_compute_a_value(server, through):
    assert through("computed", {"n": [1, 4]}, "computed") == [("2", "5", "true", "0.25")]
    assert "does not give a number" in Connector(server, "computed").send({"n": 1})["error"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_as_people_save_it(through, encoding):
    body = '{"data":\r\n{"id": 1, "email": "Zoë"}}\r\n'.encode(encoding)
    assert through("json", body) == [("1", "Zoë")]


@pytest.mark.parametrize(
    ("mark", "encoding", "declared"),
    [
        (codecs.BOM_UTF16_LE, "utf-16-le", "UTF-16"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "UTF-16"),
        (codecs.BOM_UTF16_LE, "utf-16-le", None),
        (b"", "utf-16-le", "UTF-16"),
        (codecs.BOM_UTF8, "utf-8", None),
        (b"", "latin-1", "ISO-8859-1"),
    ],
)
def test_xml_in_other_encodings(through, mark, encoding, declared):
    prolog = f'<?xml version="1.0" encoding="{declared}"?>\r\n' if declared else ""
    assert through("xml", mark + contact("Zoë", prolog).encode(encoding)) == [("1", "Zoë")]


def test_xml_text_is_whole_around_comments_and_its_own_entities(through):
    body = contact("a<!-- -->&b;<?c?><![CDATA[<d>]]>_x0041_", '<!DOCTYPE Items [<!ENTITY b "B">]>')
    assert through("xml", body) == [("1", "aB<d>_x0041_")]


@pytest.mark.parametrize(
    "doctype",
    [
        '[<!ENTITY e SYSTEM "{folder}/private.txt">]',
        '[<!ENTITY % outside SYSTEM "{folder}/private.dtd"> %outside;]',
        'SYSTEM "{folder}/private.dtd"',
    ],
)
def test_external_entities_are_never_read(server, folder, doctype):
    (folder / "private.txt").write_text("confidential")
    (folder / "private.dtd").write_text('<!ENTITY e "confidential">')
    prolog = f"<!DOCTYPE Items {doctype.format(folder=folder.as_uri())}>"
    message = Connector(server, "xml").send(contact("&e;", prolog))
    assert message["status"] == "failed"
    assert "confidential" not in message["error"]


NESTED = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))


@pytest.mark.parametrize(
    "body",
    [
        contact("&e9;", f'<!DOCTYPE Items [<!ENTITY e0 "ha">{NESTED}]>'),
        contact("&e;" * 10_000, f'<!DOCTYPE Items [<!ENTITY e "{"a" * 50_000}">]>'),
    ],
    ids=["nested", "wide"],
)
def test_an_entity_bomb_is_refused(server, body):
    message = Connector(server, "xml").send(body)
    assert message["status"] == "failed"
    assert "entity" in message["error"]


@pytest.mark.parametrize(
    ("id", "body", "cause"),
    [
        ("json", b'{"data": ', "The JSON cannot be read: Expecting value: line 1 column 10"),
        ("json", b'{"data": "\xff"}', "The JSON cannot be read: 'utf-8' codec"),
        ("json", b'{"data": {"id": NaN}}', "NaN is not a JSON number"),
        ("json", b"[" * 300 + b"]" * 300, "nested more than 256 levels"),
        ("json", b"[" * 100_000, "nested more than 256 levels"),
        ("json", b'{"data": {"id": 1, "email": [1, 2]}}', "Row 1, column `email`: `email` finds 2"),
        ("json", b'{"data": {"id": 1, "email": {"a": 1}}}', "with others inside it"),
        ("xml", b"<Items>", "The XML cannot be read"),
    ],
    ids=range(8),
)
def test_a_message_that_cannot_be_mapped_keeps_its_file_and_its_error(server, id, body, cause):
    message = Connector(server, id).send(body)
    assert message["status"] == "failed"
    assert cause in message["error"]
    assert Path(message["file"]).read_bytes() == body


@pytest.mark.parametrize("body", ["", "\r\n", "{}", '{"data": []}', '{"dta": {"id": 1}}'])
def test_a_message_with_no_rows_is_not_called_a_success(server, body):
    message = Connector(server, "json").send(body)
    assert (message["status"], message["rows"], message["error"]) == ("skipped", 0, None)
