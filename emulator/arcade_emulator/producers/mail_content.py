"""What a mail says, read from a request's fields or from an .eml file."""

import codecs
import re
from email import message_from_bytes, policy
from email.message import MIMEPart
from email.parser import HeaderParser

import webencodings
from msgspec import Struct

from arcade_emulator.producers.mail_headers import shown_addresses, shown_text
from arcade_emulator.protocol.errors import BadInput
from arcade_emulator.protocol.mail import MAX_HEADER, Mail

_MESSAGE_ID = re.compile(r"<[^<>\s]+>")
_BLANK_LINE = re.compile(rb"\r?\n\r?\n")


class MailContent(Struct, omit_defaults=True):
    """Its fields are part of the `--db` format."""

    sender: str
    to: list[str]
    subject: str
    body: str
    cc: list[str] = []
    reply_to: list[str] = []
    html_body: str = ""
    header_message_id: str = ""
    references: list[str] = []
    bcc: list[str] = []
    """Only the sender's own copy has it."""


def read_fields(mail: Mail, owner: str) -> MailContent:
    """Bcc is not kept, since a mail arrives without it."""
    return MailContent(
        sender=_sender(mail.sender, has_no_address="<>" in mail.sender),
        to=[owner] if mail.to is None else shown_addresses("to", mail.to),
        cc=shown_addresses("cc", mail.cc),
        subject=shown_text(mail.subject),
        body=mail.body,
    )


def read_eml(file: bytes) -> MailContent:
    # This is imported late, so that the server starts sooner.
    from arcade_emulator.producers.mail_html import VisibleText

    file = file.removeprefix(codecs.BOM_UTF8).lstrip()
    head = _BLANK_LINE.split(file, maxsplit=1)[0].decode(errors="replace")
    headers = HeaderParser(policy=policy.compat32).parsestr(head)
    if not headers.get("from", "").strip():
        raise BadInput("This is not an .eml file: it has no `From` header")

    def addresses(name: str) -> list[str]:
        return shown_addresses(name, list(filter(_has_address, headers.get_all(name, []))))

    def message_ids(name: str) -> list[str]:
        return _MESSAGE_ID.findall(headers.get(name, "")[:MAX_HEADER])

    try:
        message = message_from_bytes(file, policy=policy.default)
        plain, html = (_text_of(message.get_body((kind,))) for kind in ("plain", "html"))
        body = plain or VisibleText(html).text()
    except Exception:
        # The standard parsers raise assorted errors on a structure that makes no sense.
        raise BadInput("The MIME parts of this .eml file cannot be read") from None
    return MailContent(
        sender=_sender(headers["from"], has_no_address=not _has_address(headers["from"])),
        to=addresses("to"),
        cc=addresses("cc"),
        reply_to=addresses("reply-to"),
        subject=shown_text(headers.get("subject", "")),
        body=body,
        html_body=html,
        header_message_id="".join(message_ids("message-id")[:1]),
        references=list(dict.fromkeys(message_ids("references") + message_ids("in-reply-to"))),
    )


def _has_address(header: str) -> bool:
    return "@" in header and not header.rstrip().endswith("<>")


def _sender(header: str, has_no_address: bool) -> str:
    """A bounce comes from nobody, as in `MAILER DAEMON <>`, so that nothing answers it."""
    if has_no_address:
        return shown_text(header)
    senders = shown_addresses("from", header)
    if not senders:
        raise BadInput("`from` holds no address")
    return senders[0]


def _text_of(part: MIMEPart | None) -> str:
    if part is None:
        return ""
    content = part.get_payload(decode=True)
    assert isinstance(content, bytes)
    encoding = webencodings.lookup(part.get_content_charset("utf-8")) or webencodings.UTF8
    return re.sub(r"\r\n?", "\n", webencodings.decode(content, encoding)[0])
