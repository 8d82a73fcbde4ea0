"""The emulated mailbox."""

from collections.abc import Iterable, Iterator
from typing import ClassVar

from msgspec.structs import replace

from arcade_emulator.core.records import Record
from arcade_emulator.core.world import World
from arcade_emulator.producers import triggers
from arcade_emulator.producers.accounts import Connection, find_connection
from arcade_emulator.producers.mail_content import MailContent, read_fields
from arcade_emulator.producers.mail_headers import folded, mailboxes
from arcade_emulator.protocol.errors import BadInput, NotFound
from arcade_emulator.protocol.mail import Mail
from arcade_emulator.protocol.times import format_time
from arcade_emulator.protocol.triggers import GMAIL
from arcade_emulator.protocol.wire import Payload

_ARRIVED = ["INBOX", "UNREAD"]


class StoredMail(Record):
    """It never expires, since an event that names it may be replayed at any time."""

    kind: ClassVar[str] = "mail"
    owner: str
    thread_id: str
    label_ids: list[str]
    received_at: int
    content: MailContent

    def labels(self) -> Iterable[str]:
        return [self.owner, *_thread_labels(self.owner, self.content)]


def _thread_labels(owner: str, content: MailContent) -> list[str]:
    """Mails that share one of these are in one thread. No user's id has a line break."""
    return [f"{owner}\n{each}" for each in (*content.references, content.header_message_id)]


class Mailbox:
    """It is the user's, and so outlasts a connection."""

    def __init__(self, world: World, project: str, owner: str) -> None:
        self._world = world
        self._project = project
        self.owner = owner

    def newest(self) -> Iterator[StoredMail]:
        return reversed(self._world.records.all(StoredMail, self._project, self.owner).values())

    def find(self, message_id: str) -> StoredMail | None:
        return self._world.records.all(StoredMail, self._project, self.owner).get(message_id)

    def get(self, message_id: str) -> StoredMail:
        mail = self.find(message_id)
        if mail is None:
            raise NotFound(f"The mailbox of {self.owner} has no mail `{message_id:.80}`")
        return mail

    def receive(self, content: MailContent, thread_id: str | None = None) -> StoredMail:
        return self._leave_for_triggers(self._store(content, _ARRIVED, thread_id))

    def send(self, content: MailContent, thread_id: str | None = None) -> StoredMail:
        """Nothing leaves the emulator, but a recipient who is connected here gets the mail."""
        recipients = mailboxes(*content.to, *content.cc, *content.bcc)
        if not mailboxes(*content.to):
            raise BadInput(f"The mail has no address to go to: `{', '.join(content.to):.80}`")
        to_self = folded(self.owner) in recipients
        sent = self._store(content, ["SENT", *_ARRIVED] if to_self else ["SENT"], thread_id)
        if to_self:
            self._leave_for_triggers(sent)
        arriving = replace(sent.content, bcc=[])
        for each in self._world.records.all(Connection, self._project).values():
            is_other = each.provider_id == "google" and each.user_id != self.owner
            if is_other and folded(each.user_id) in recipients:
                Mailbox(self._world, self._project, each.user_id).receive(arriving)
        return sent

    def _store(
        self, content: MailContent, label_ids: list[str], thread_id: str | None
    ) -> StoredMail:
        world, message_id = self._world, self._world.new_id("")[-16:]
        if not content.header_message_id:
            content = replace(content, header_message_id=f"<{message_id}@mail.invalid>")
        related = (
            mail.thread_id
            for label in _thread_labels(self.owner, content)
            if (mail := world.records.first(StoredMail, self._project, label))
        )
        return world.records.save(
            StoredMail(
                id=message_id,
                project=self._project,
                owner=self.owner,
                thread_id=thread_id or next(related, message_id),
                label_ids=label_ids,
                received_at=world.clock.now(),
                content=content,
            )
        )

    def _leave_for_triggers(self, mail: StoredMail) -> StoredMail:
        world, content = self._world, mail.content
        connection = find_connection(world, self._project, self.owner, "google")
        assert connection
        data = {
            "message_id": mail.id,
            "thread_id": mail.thread_id,
            "subject": content.subject,
            "from": content.sender,
            "to": content.to,
            "cc": content.cc,
            "received_at": format_time(mail.received_at),
        }
        watching = world.records.all(triggers.Trigger, self._project, connection.id)
        for trigger in list(watching.values()):
            if trigger.type_slug == GMAIL:
                triggers.leave_for_poll(world, trigger, Payload.parse(data))
        return mail


def receive_mail(world: World, connection: Connection, mail: Mail | MailContent) -> str:
    """Returns the message's id."""
    if connection.provider_id != "google":
        raise BadInput(f"Only a google connection has a mailbox; this is {connection.provider_id}")
    mailbox = Mailbox(world, connection.project, connection.user_id)
    if isinstance(mail, MailContent):
        return mailbox.receive(mail).id
    return mailbox.receive(read_fields(mail, mailbox.owner), mail.thread_id).id
