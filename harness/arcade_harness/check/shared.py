"""What the event types of one check have in common, and whose turn it is."""

from collections import defaultdict
from typing import TYPE_CHECKING, Literal

from arcade_harness.check.history.entries import History
from arcade_harness.check.receivers.base import Receiver
from arcade_harness.check.report.progress import Progress
from arcade_harness.check.report.tool_calls import id_of_last_call
from arcade_harness.check.report.verdicts import Verdict
from arcade_harness.client.project import ProjectApi

if TYPE_CHECKING:
    from arcade_harness.check.context import ProbeContext

Callee = Literal["tool", "service"]


class Shared:
    def __init__(self, project: ProjectApi, receiver: Receiver, history: History) -> None:
        self._project, self.receiver, self.history = project, receiver, history
        self.progress = Progress()
        self.types: list[ProbeContext] = []
        self.in_turn: ProbeContext | None = None
        self.stopped = ""
        self.warning: Verdict | None = None
        """The running probe ends with it, if it would otherwise pass."""
        self.lags: list[float] = []
        self.accepted_ids: set[str] = set()
        self.mails: dict[str, str] = {}
        """For each event that has a mail: its path."""
        self.last_call_before = id_of_last_call(project)
        """The id of the last tool call that was made before the check."""
        self._callees: defaultdict[ProbeContext | None, set[Callee]] = defaultdict(set)
        self._latest_calls = self._look_at_calls()

    def give_turn(self, context: "ProbeContext") -> None:
        self.callees_of(context)
        self.in_turn = context

    def callees_of(self, context: "ProbeContext") -> set[Callee]:
        """What the app has called in one type's turns."""
        earlier, self._latest_calls = self._latest_calls, self._look_at_calls()
        self._callees[self.in_turn] |= {
            callee for callee, latest in self._latest_calls.items() if latest != earlier[callee]
        }
        return self._callees[context]

    def remove_unused_mail(self) -> None:
        """An app that lists the mailbox would find the mail of a forgery, and act on it."""
        for id in self.mails.keys() - self.accepted_ids:
            self._project.call("DELETE", self.mails[id])
        self.mails.clear()

    def _look_at_calls(self) -> dict[Callee, object]:
        service_calls = self.receiver.app.host.traffic.service_calls
        return {"tool": id_of_last_call(self._project), "service": service_calls}
