"""Gmail's tools, and what the mailbox keeps of a mail."""

import base64
from email.message import EmailMessage

import pytest

from tests.contract.helpers import (
    DAY,
    GMAIL,
    GMAIL_SCOPE,
    SEND_SCOPE,
    USER,
    connect,
    events,
    execute,
    refused,
    send_mail,
    trigger,
)


@pytest.fixture
def connection(api):
    return connect(api, scopes=[GMAIL_SCOPE, SEND_SCOPE])


def value(api, tool, **arguments):
    return execute(api, f"Gmail.{tool}", **arguments)["output"]["value"]


def error_kind(api, tool, **arguments):
    return execute(api, f"Gmail.{tool}", **arguments)["output"]["error"]["kind"]


def read(api, message_id):
    return value(api, "GetEmail", email_id=message_id)


def subjects(answer):
    return [each["subject"] for each in answer["emails"]]


def receive(api, connection, eml):
    """The mail that an .eml file becomes."""
    path = f"{api.control_scope}/connections/{connection}/gmail/eml"
    return read(api, api.call("POST", path, content=eml)["id"])


def test_a_mail_is_read_by_the_id_in_its_event(api, connection):
    """gmail.tools, gmail.outputs"""
    trigger(api, connection)
    fields = {"from": "Ann <ann@x.com>", "cc": ["bob@x.com"], "subject": "Hi", "body": "A\n\nB"}
    send_mail(api, connection, **fields)
    api.advance(60)
    message_id = events(api, type=GMAIL)[0]["data"]["message_id"]
    api.advance(200 * DAY)
    assert read(api, message_id) == {
        "id": message_id,
        "thread_id": message_id,
        "label_ids": ["INBOX", "UNREAD"],
        "snippet": "A B",
        "to": USER,
        "cc": "bob@x.com",
        "bcc": "",
        "from_": "Ann <ann@x.com>",
        "reply_to": "",
        "subject": "Hi",
        "date": "Mon, 05 Jan 2026 12:00:00 +0000",
        "body": "A\n\nB",
        "html_body": "",
        "header_message_id": f"<{message_id}@mail.invalid>",
        "references": "",
    }


def test_each_tool_needs_its_scopes(api):
    """gmail.tools"""
    connect(api, user_id="reader", scopes=[GMAIL_SCOPE])
    connect(api, user_id="sender", scopes=[SEND_SCOPE])

    def allowed(user):
        tools = ("GetEmail", "ListEmails", "SendEmail", "ReplyToEmail")
        bodies = {tool: {"tool_name": f"Gmail.{tool}", "user_id": user} for tool in tools}
        return [t for t in tools if api.send("POST", "/tools/execute", bodies[t]).is_success]

    assert (allowed("reader"), allowed("sender")) == (["GetEmail", "ListEmails"], ["SendEmail"])


def test_the_list_is_newest_first_and_has_only_the_users_own_mail(api, connection):
    """gmail.outputs"""
    others = send_mail(api, connect(api, user_id="bob"))
    for number in range(3):
        send_mail(api, connection, subject=str(number))
    assert subjects(value(api, "ListEmails")) == list("210")
    assert error_kind(api, "GetEmail", email_id=others) == "UPSTREAM_RUNTIME_NOT_FOUND"


def test_the_list_has_bodies_only_when_it_is_asked_for_them(api, connection):
    """gmail.list, gmail.list-detail"""
    fields = {"from": "Ann <Ann@x.com>", "cc": "bob@x.com", "body": "Where is it?"}
    whole = read(api, send_mail(api, connection, **fields))
    whole["email_addresses"] = ["ann@x.com", "bob@x.com", USER]
    assert value(api, "ListEmails", include_body=True)["emails"] == [whole]
    del whole["body"], whole["html_body"]
    assert value(api, "ListEmails")["emails"] == [whole]


def test_the_list_is_paged_and_clamped(api, connection):
    """gmail.list, gmail.list-detail"""
    for number in range(102):
        send_mail(api, connection, subject=str(number))
    usual, most = value(api, "ListEmails"), value(api, "ListEmails", n_emails=101)
    assert (len(usual["emails"]), "limit_clamped_to_max" in usual) == (25, False)
    assert (len(most["emails"]), most["limit_clamped_to_max"]) == (100, True)
    send_mail(api, connection, subject="Arrives between two pages")
    rest = value(api, "ListEmails", n_emails=2, page_token=most["pagination"]["next_page_token"])
    assert (subjects(rest), rest["pagination"]) == (["1", "0"], {"next_page_token": None})
    for blank in ("", " "):
        assert error_kind(api, "ListEmails", page_token=blank) == "TOOL_RUNTIME_BAD_INPUT_VALUE"
    assert error_kind(api, "ListEmails", page_token="2") == "UPSTREAM_RUNTIME_BAD_REQUEST"


def test_the_list_leaves_out_no_reply_senders_unless_told(api, connection):
    """gmail.list, gmail.list-detail"""
    automated = ["noreply@x.com", "Shop <No-Reply@x.com>", "orders.do_not_reply+7@x.com"]
    people = ["bruno.reply@x.com", "No Reply <ann@x.com>"]
    for sender in [*people, *automated]:
        send_mail(api, connection, subject=sender, **{"from": sender})
    assert subjects(value(api, "ListEmails", n_emails=2)) == people[::-1]
    assert len(value(api, "ListEmails", exclude_automated=False)["emails"]) == 5


def test_bad_input_is_the_tools_own_error_and_sends_nothing(api, connection):
    """gmail.outputs"""
    mail = {"subject": "Hi", "body": "Hello"}
    assert error_kind(api, "SendEmail", **mail, to="a@x.com") == "TOOL_RUNTIME_BAD_INPUT_VALUE"
    for recipient in ("ann", ""):
        kind = error_kind(api, "SendEmail", **mail, recipient=recipient)
        assert kind == "UPSTREAM_RUNTIME_BAD_REQUEST"
    assert value(api, "ListEmails")["emails"] == []


@pytest.mark.parametrize(
    ("whom", "to", "cc"),
    [(None, "help@x.com", ""), ("every_recipient", "help@x.com, bob@x.com", "cy@x.com")],
)
def test_a_reply_joins_the_thread(api, connection, whom, to, cc):
    """gmail.send"""
    eml = (
        f"From: ann@x.com\nReply-To: help@x.com\nTo: Me <{USER.upper()}>, bob@x.com\n"
        "Cc: cy@x.com\nSubject: Order 7\nMessage-ID: <1@x.com>\n\nWhere is it?"
    )
    mail = receive(api, connection, eml)
    sent = value(
        api, "ReplyToEmail", body="Soon", reply_to_message_id=mail["id"], reply_to_whom=whom
    )
    assert (sent["thread_id"], sent["label_ids"]) == (mail["thread_id"], ["SENT"])
    reply = read(api, sent["id"])
    assert (reply["from_"], reply["to"], reply["cc"]) == (USER, to, cc)
    assert (reply["subject"], reply["references"]) == ("Re: Order 7", "<1@x.com>")
    thanks = f"From: ann@x.com\nIn-Reply-To: {reply['header_message_id']}\n\nThanks"
    assert receive(api, connection, thanks)["thread_id"] == mail["thread_id"]


def test_a_reply_takes_cc_and_bcc_without_the_user_or_those_in_to(api, connection):
    """gmail.reply-copies"""
    connect(api, user_id="di@x.com")
    sent = value(
        api,
        "ReplyToEmail",
        body="Soon",
        reply_to_message_id=send_mail(api, connection, cc="bob@x.com", **{"from": "ann@x.com"}),
        reply_to_whom="every_recipient",
        cc=["Ann <ANN@x.com>", USER, "Bob <bob@x.com>", "cy@x.com"],
        bcc=[USER, "di@x.com"],
    )
    reply = read(api, sent["id"])
    assert [reply[name] for name in ("to", "cc", "bcc", "label_ids")] == [
        "ann@x.com",
        "bob@x.com, cy@x.com",
        "di@x.com",
        ["SENT"],
    ]
    body = {"tool_name": "Gmail.ListEmails", "user_id": "di@x.com"}
    [got] = api.call("POST", "/tools/execute", body)["output"]["value"]["emails"]
    assert (got["snippet"], got["bcc"]) == ("Soon", "")


def test_sent_mail_reaches_the_users_who_are_connected_here(api, connection):
    """gmail.send"""
    trigger(api, connection)
    connect(api, user_id="bob@x.com")
    value(api, "SendEmail", subject="Out", body="", recipient="ann@x.com", bcc=["Bob@x.com"])
    value(api, "SendEmail", subject="To myself", body="", recipient=USER)
    api.advance(60)
    assert [each["data"]["subject"] for each in events(api, type=GMAIL)] == ["To myself"]
    body = {"tool_name": "Gmail.ListEmails", "user_id": "bob@x.com"}
    [got] = api.call("POST", "/tools/execute", body)["output"]["value"]["emails"]
    assert (got["subject"], got["to"]) == ("Out", "ann@x.com")


def test_an_eml_is_threaded_by_its_references_in_any_order(api, connection):
    """gmail.threads"""
    heads = [
        "Message-ID: <3@x>\nReferences: <1@x>\n <2@x>",
        "Message-ID: <1@x>",
        "Message-ID: <4@x>\nReferences: <2@x>",
        "Message-ID: <5@x>\nReferences: <9@x>",
    ]
    mails = [receive(api, connection, f"From: a@x.com\n{head}\n\n") for head in heads]
    assert [each["thread_id"] for each in mails] == [mails[0]["id"]] * 3 + [mails[3]["id"]]


def test_an_emls_body_is_found_among_its_parts(api, connection):
    """gmail.threads"""
    message = EmailMessage()
    message["From"] = "a@x.com"
    message.set_content("Grüße\n", charset="latin-1", cte="quoted-printable")
    message.add_alternative("<p>Grüße</p>\n", subtype="html", cte="base64")
    message.add_attachment("Not the body", filename="note.txt")
    mail = receive(api, connection, message.as_bytes().replace(b"\n", b"\r\n"))
    assert (mail["body"], mail["html_body"]) == ("Grüße\n", "<p>Grüße</p>\n")
    html = "<style>p{}</style><p>Tom &amp; <b>Zoë</b></p><p>Bye</p>"
    mail = receive(api, connection, f"From: a@x.com\nContent-Type: text/html\n\n{html}")
    assert (mail["body"], mail["html_body"]) == ("Tom & Zoë Bye", html)


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("windows-874", "cp874", "ใบแจ้งหนี้"),
        ("GB2312", "gbk", "朱镕基的發票"),
        ("ks_c_5601-1987", "cp949", "똠방각하"),
        ("iso-8859-1", "cp1252", "5 € – paid"),
    ],
)
def test_a_charsets_label_means_what_mail_programs_mean_by_it(api, connection, label, codec, text):
    """gmail.addresses"""
    word = f"=?{label}?B?{base64.b64encode(text.encode(codec)).decode()}?="
    head = f"From: {word} <a@x.com>\nSubject: {word}\nContent-Type: text/plain; charset={label}\n\n"
    mail = receive(api, connection, head.encode() + text.encode(codec))
    assert (mail["subject"], mail["body"], mail["from_"]) == (text, text, f"{text} <a@x.com>")


@pytest.mark.parametrize(
    "sender", ["MAILER DAEMON <>", "<>", "MAILER-DAEMON (Mail System)", '"ann@x.com" <>']
)
def test_a_bounce_arrives_and_cannot_be_answered(api, connection, sender):
    """gmail.bounce"""
    trigger(api, connection)
    trigger(api, connection, **{"from": "ann@x.com"})
    mail = receive(api, connection, f"From: {sender}\nSubject: Undelivered\n\n")
    api.advance(60)
    assert [each["data"]["from"] for each in events(api, type=GMAIL)] == [sender]
    kind = error_kind(api, "ReplyToEmail", body="", reply_to_message_id=mail["id"])
    assert kind == "UPSTREAM_RUNTIME_BAD_REQUEST"


def test_a_sender_given_as_a_field_is_an_address_or_nobody(api, connection):
    """gmail.bounce"""
    assert read(api, send_mail(api, connection, **{"from": "Daemon <>"}))["from_"] == "Daemon <>"
    path = f"{api.control_scope}/connections/{connection}/gmail/messages"
    refused(api.send("POST", path, {"from": "ann"}), 400, "whole address")


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("a@x.com b@x.com", "a@x.com, b@x.com"),
        ("a@x.com\nb@x.com\tc@x.com; d@x.com", "a@x.com, b@x.com, c@x.com, d@x.com"),
        ("Ann <a@x.com> Bob Roe <b@x.com>", "Ann <a@x.com>, Bob Roe <b@x.com>"),
        ("<a@x.com><b@x.com>", "a@x.com, b@x.com"),
        ("a@x.com (Ann) b@x.com", "a@x.com, b@x.com"),
        ('"z@x.com; Ann" <a@x.com> "b b"@x.com', '"z@x.com; Ann" <a@x.com>, "b b"@x.com'),
        ("a@x.com <a@x.com>", "a@x.com"),
        ("Team: a@x.com b@x.com; c@x.com; d@x.com", "a@x.com, b@x.com, c@x.com, d@x.com"),
    ],
)
def test_no_address_is_lost_however_they_are_separated(api, connection, typed, kept):
    """gmail.addresses"""
    assert read(api, send_mail(api, connection, to=typed))["to"] == kept
