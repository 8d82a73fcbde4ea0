"""Gmail's tools, on the emulated mailbox."""

from collections.abc import Callable
from email.utils import format_datetime
from itertools import islice
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from msgspec import Meta, Struct

from arcade_emulator.core.world import World
from arcade_emulator.producers.gmail import Mailbox, StoredMail
from arcade_emulator.producers.mail_content import MailContent
from arcade_emulator.producers.mail_headers import mailboxes, shown_addresses
from arcade_emulator.protocol.errors import BadInput, NotFound
from arcade_emulator.protocol.times import to_datetime
from arcade_emulator.protocol.tools import JsonValue, StubAnswer, ToolError, ToolRequest, tool_key

_READ = "https://www.googleapis.com/auth/gmail.readonly"
_SEND = "https://www.googleapis.com/auth/gmail.send"
_SNIPPET_LENGTH = 200


# Arcade's tools have more options than these, so an unknown one is passed over.
class GetEmail(Struct):
    email_id: str


class ListEmails(Struct):
    n_emails: Annotated[int, Meta(ge=1, le=2**31)] = 5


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


class GmailTool(NamedTuple):
    input: type[Struct]
    description: str
    scopes: list[str]
    run: Callable[[Mailbox, Any], dict[str, Any]]

    @property
    def name(self) -> str:
        return f"Gmail.{self.input.__name__}"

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
    return {"emails": [_shown(mail) for mail in islice(mailbox.newest(), arguments.n_emails)]}


def _send_email(mailbox: Mailbox, arguments: SendEmail) -> dict[str, Any]:
    content = MailContent(
        sender=mailbox.owner,
        to=shown_addresses("recipient", arguments.recipient),
        cc=shown_addresses("cc", arguments.cc),
        subject=arguments.subject,
        body=arguments.body,
    )
    return _shown_as_sent(mailbox.send(content, shown_addresses("bcc", arguments.bcc)))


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
    if arguments.reply_to_whom == "every_recipient":
        left_out = mailboxes(mailbox.owner, *reply.to)
        reply.to = [*reply.to, *(each for each in original.to if mailboxes(each) - left_out)]
        reply.cc = [each for each in original.cc if mailboxes(each) - left_out]
    return _shown_as_sent(mailbox.send(reply, [], answered.thread_id))


def _shown(mail: StoredMail) -> dict[str, Any]:
    content = mail.content
    return {
        "id": mail.id,
        "thread_id": mail.thread_id,
        "label_ids": mail.label_ids,
        "snippet": " ".join(content.body.split(maxsplit=_SNIPPET_LENGTH))[:_SNIPPET_LENGTH],
        "to": ", ".join(content.to),
        "cc": ", ".join(content.cc),
        "from_": content.sender,
        "reply_to": ", ".join(content.reply_to),
        "subject": content.subject,
        "date": format_datetime(to_datetime(mail.received_at)),
        "body": content.body,
        "html_body": content.html_body,
        "header_message_id": content.header_message_id,
        "references": " ".join(content.references),
    }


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
