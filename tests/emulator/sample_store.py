"""Makes a store that holds every kind of record.

Each `format-N.db` was made by this and is never made again: every release must open it as it is.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

from arcade_emulator.cdata.messages import Message
from arcade_emulator.protocol import wire
from tests.contract.helpers import (
    GMAIL,
    HOUR,
    Hook,
    Slack,
    at,
    authorize,
    connect,
    execute,
    expire,
    listed,
    other_project,
    send_mail,
    trigger,
)
from tests.emulator.helpers import in_process, write_config
from tests.support import SECRET

FORMAT_1 = Path(__file__).with_name("format-1.db")
AGE = 30 * HOUR
CONFIG = {"schedules": [{"name": "Hourly", "event_type": "tick", "interval_seconds": HOUR}]}


def make(db):
    """Call it with the sender replaced."""
    with in_process(db=db, config=write_config(db.parent, **CONFIG)) as api:
        hook = Hook(api, "http://hook.invalid/events")
        hook.fault("fail", times=8)
        api.emit("order.paid", {"name": "Zoë", "total": 1.0})
        mailbox = connect(api)
        trigger(api, mailbox)
        send_mail(api, mailbox, subject="Polled")
        api.advance(AGE - 1)
        [hourly] = listed(api, "/schedules")
        api.control("POST", f"/schedules/{hourly['id']}/faults", {"kind": "late", "seconds": 30})
        api.advance(1)

        api.emit("order.paid")
        hook.fault("fail", times=2)
        api.emit("order.paid")
        api.control("PUT", f"{hook.path}/secret", {"secret": SECRET})
        hook.rotate()
        types = ["order.paid", "tick", GMAIL, "connected_account.expired"]
        hook.change(event_types=types, enabled=False)
        send_mail(api, mailbox, subject="Not polled yet")
        expire(api, mailbox, after=600)
        authorize(api, ["email"])
        slack = Slack(api)
        slack.post(slack.message())
        declared = {"slug": "issue.opened", "kind": "webhook", "provider_id": "github"}
        api.control("POST", "/trigger_types", declared)
        mount = {"origin": "https://shop.invalid", "to": "http://app.invalid"}
        api.call("POST", "/_emulator/mounts", mount)
        alarm = {"at": at(1000 * HOUR), "url": "http://127.0.0.1:9/alarm"}
        api.call("POST", "/_emulator/clock/alarms", alarm)
        api.control("PUT", "/tools/Slack.SendMessage", {"result": 1})
        execute(api, "Slack.SendMessage")
        other_project(api).http.close()
    # Left by a connector that the config file no longer has.
    message = Message(id="message", project="", connector="a", user="a", received_at=0, file="a")
    with closing(sqlite3.connect(db)) as store, store:
        row = (message.id, message.kind, wire.encode(message))
        store.execute("INSERT INTO records VALUES (?, ?, ?)", row)
