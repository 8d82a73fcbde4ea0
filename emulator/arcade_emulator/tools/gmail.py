"""Gmail's tools, on the emulated mailbox."""

import re
from collections.abc import Callable
from email.utils import format_datetime
from itertools import dropwhile, islice
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from arcade_emulator.core.world import World
from arcade_emulator.producers.gmail import Mailbox, StoredMail
from arcade_emulator.producers.mail_content import MailContent
from arcade_emulator.producers.mail_headers import mailboxes, shown_addresses
from arcade_emulator.protocol.errors import BadInput, NotFound
from arcade_emulator.protocol.times import to_datetime
from arcade_emulator.protocol.tool_definitions import Behavior, Classification, Metadata
from arcade_emulator.protocol.tools import JsonValue, StubAnswer, ToolError, ToolRequest, tool_key

_READ = "https://www.googleapis.com/auth/gmail.readonly"
_SEND = "https://www.googleapis.com/auth/gmail.send"
_SNIPPET_LENGTH = 200
_MOST_LISTED = 100
_NO_REPLY = re.compile(r"(?<![a-z])(no|do[-_.]?not)[-_.]?reply[^\s@<>]{0,64}@", re.IGNORECASE)


# Arcade's tools have more options than these, so an unknown one is passed over.
class GetEmail(Struct):
    email_id: str


class ListEmails(Struct):
    n_emails: Annotated[int, Meta(ge=1, le=2**31)] = 25
    include_body: bool = False
    exclude_automated: bool = True
    page_token: str | UnsetType = UNSET


class SendEmail(Struct):
    subject: str
    body: str
    recipient: str
    cc: list[str] = []
    bcc: list[str] = []


class ReplyToEmail(Struct):
    body: str
    reply_to_message_id: str
    reply_to_whom: Literal["every_recipient", "only_the_sender"] = "only_the_sender"
    cc: list[str] = []
    bcc: list[str] = []


class GmailTool(NamedTuple):
    input: type[Struct]
    description: str
    scopes: list[str]
    run: Callable[[Mailbox, Any], dict[str, Any]]

    @property
    def name(self) -> str:
        return f"Gmail.{self.input.__name__}"

    @property
    def metadata(self) -> Metadata:
        reads = _SEND not in self.scopes
        behavior = Behavior(
            ["read" if reads else "create"],
            read_only=reads,
            destructive=False,
            idempotent=reads,
            open_world=True,
        )
        return Metadata(behavior, Classification(["email"]))

    def call(self, world: World, project: str, request: ToolRequest) -> StubAnswer:
        assert request.user_id
        given = {name: value for name, value in request.input.items() if value is not None}
        try:
            arguments = msgspec.convert(given, self.input, strict=False)
            value = self.run(Mailbox(world, project, request.user_id), arguments)
        except msgspec.ValidationError as error:
            return StubAnswer(error=ToolError("TOOL_RUNTIME_BAD_INPUT_VALUE", str(error)))
        except NotFound as error:
            return StubAnswer(error=ToolError("UPSTREAM_RUNTIME_NOT_FOUND", str(error)))
        except BadInput as error:
            return StubAnswer(error=ToolError("UPSTREAM_RUNTIME_BAD_REQUEST", str(error)))
        return StubAnswer(JsonValue.parse(value))


def _get_email(mailbox: Mailbox, arguments: GetEmail) -> dict[str, Any]:
    return _shown(mailbox.get(arguments.email_id))


def _list_emails(mailbox: Mailbox, arguments: ListEmails) -> dict[str, Any]:
    mails = mailbox.newest()
    if arguments.page_token is not UNSET:
        if not arguments.page_token.strip():
            raise msgspec.ValidationError("`page_token` is blank; leave it out for the first page")
        # A token is the id of its page's first mail, so mail that arrives later shifts no page.
        first = mailbox.find(arguments.page_token)
        if first is None:
            raise BadInput("`page_token` is not one that an earlier answer gave")
        mails = dropwhile(lambda mail: mail is not first, mails)
    if arguments.exclude_automated:
        mails = (mail for mail in mails if not _NO_REPLY.search(mail.content.sender))
    listed = islice(mails, min(arguments.n_emails, _MOST_LISTED))
    rows = [_shown_as_row(mail, arguments.include_body) for mail in listed]
    following = next(mails, None)
    answer: dict[str, Any] = {
        "emails": rows,
        "pagination": {"next_page_token": following and following.id},
    }
    if arguments.n_emails > _MOST_LISTED:
        answer["limit_clamped_to_max"] = True
    return answer


def _send_email(mailbox: Mailbox, arguments: SendEmail) -> dict[str, Any]:
    content = MailContent(
        sender=mailbox.owner,
        to=shown_addresses("recipient", arguments.recipient),
        cc=shown_addresses("cc", arguments.cc),
        bcc=shown_addresses("bcc", arguments.bcc),
        subject=arguments.subject,
        body=arguments.body,
    )
    return _shown_as_sent(mailbox.send(content))


def _reply_to_email(mailbox: Mailbox, arguments: ReplyToEmail) -> dict[str, Any]:
    answered = mailbox.get(arguments.reply_to_message_id)
    original = answered.content
    is_a_reply = original.subject.lower().startswith("re:")
    reply = MailContent(
        sender=mailbox.owner,
        to=original.reply_to or [original.sender],
        subject=original.subject if is_a_reply else f"Re: {original.subject}",
        body=arguments.body,
        references=[*original.references, original.header_message_id],
    )
    cc = shown_addresses("cc", arguments.cc)
    if arguments.reply_to_whom == "every_recipient":
        reply.to = [*reply.to, *_not_among(original.to, mailbox.owner, *reply.to)]
        cc = [*original.cc, *cc]
    reply.cc = _not_among(cc, mailbox.owner, *reply.to)
    reply.bcc = _not_among(shown_addresses("bcc", arguments.bcc), mailbox.owner)
    return _shown_as_sent(mailbox.send(reply, answered.thread_id))


def _not_among(addresses: list[str], *others: str) -> list[str]:
    """Each address once, unless it is one of the others."""
    seen, kept = mailboxes(*others), []
    for address in addresses:
        if new := mailboxes(address) - seen:
            seen |= new
            kept.append(address)
    return kept


def _shown(mail: StoredMail) -> dict[str, Any]:
    content = mail.content
    return {
        "id": mail.id,
        "thread_id": mail.thread_id,
        "label_ids": mail.label_ids,
        "snippet": " ".join(content.body.split(maxsplit=_SNIPPET_LENGTH))[:_SNIPPET_LENGTH],
        "to": ", ".join(content.to),
        "cc": ", ".join(content.cc),
        "bcc": ", ".join(content.bcc),
        "from_": content.sender,
        "reply_to": ", ".join(content.reply_to),
        "subject": content.subject,
        "date": format_datetime(to_datetime(mail.received_at)),
        "body": content.body,
        "html_body": content.html_body,
        "header_message_id": content.header_message_id,
        "references": " ".join(content.references),
    }


def _shown_as_row(mail: StoredMail, include_body: bool) -> dict[str, Any]:
    content, row = mail.content, _shown(mail)
    if not include_body:
        del row["body"], row["html_body"]
    named = mailboxes(content.sender, *content.to, *content.cc, *content.bcc, *content.reply_to)
    return row | {"email_addresses": sorted(named)}


def _shown_as_sent(mail: StoredMail) -> dict[str, Any]:
    return {
        "id": mail.id,
        "thread_id": mail.thread_id,
        "label_ids": mail.label_ids,
        "url": f"https://mail.google.com/mail/u/0/#sent/{mail.id}",
    }


GMAIL_TOOLS = {
    tool_key(tool.name): tool
    for tool in (
        GmailTool(GetEmail, "Reads one mail of the user's mailbox.", [_READ], _get_email),
        GmailTool(ListEmails, "Reads the user's newest mails.", [_READ], _list_emails),
        GmailTool(SendEmail, "Sends a mail as the user.", [_SEND], _send_email),
        GmailTool(ReplyToEmail, "Replies to a mail as the user.", [_SEND, _READ], _reply_to_email),
    )
}
