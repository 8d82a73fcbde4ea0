"""The emulated mailbox."""

from email import policy
from email.parser import HeaderParser

from arcade_emulator.core.world import World
from arcade_emulator.producers import triggers
from arcade_emulator.producers.accounts import Connection
from arcade_emulator.producers.mail_headers import parse_addresses, parse_header, shown_address
from arcade_emulator.protocol.errors import BadInput
from arcade_emulator.protocol.mail import Mail
from arcade_emulator.protocol.times import format_time
from arcade_emulator.protocol.triggers import GMAIL
from arcade_emulator.protocol.wire import Payload


def read_eml(content: bytes) -> Mail:
    text = content.decode("utf-8-sig", errors="replace").lstrip()
    message = HeaderParser(policy=policy.compat32).parsestr(text)
    if "from" not in message:
        raise BadInput("This is not an .eml file: it has no `From` header")
    return Mail(
        sender=message["from"],
        to=[header for header in message.get_all("to", []) if "@" in header],
        cc=[header for header in message.get_all("cc", []) if "@" in header],
        subject=message.get("subject", ""),
    )


def receive_mail(world: World, connection: Connection, mail: Mail) -> str:
    """Returns the message's id. Filters never read the body or Bcc, so those are not kept."""
    if connection.provider_id != "google":
        raise BadInput(f"Only a google connection has a mailbox; this is {connection.provider_id}")
    senders = parse_addresses("from", mail.sender)
    if not senders:
        raise BadInput("`from` holds no address")
    message_id = world.new_id("")[-16:]
    to = (
        [connection.user_id]
        if mail.to is None
        else map(shown_address, parse_addresses("to", mail.to))
    )
    message = Payload.parse(
        {
            "message_id": message_id,
            "thread_id": mail.thread_id or message_id,
            "subject": str(parse_header("subject", mail.subject)).strip(),
            "from": shown_address(senders[0]),
            "to": list(to),
            "cc": [shown_address(each) for each in parse_addresses("cc", mail.cc)],
            "received_at": format_time(world.clock.now()),
        }
    )
    watching = world.records.all(triggers.Trigger, connection.project, connection.id)
    for trigger in list(watching.values()):
        if trigger.type_slug == GMAIL:
            triggers.leave_for_poll(world, trigger, message)
    return message_id
