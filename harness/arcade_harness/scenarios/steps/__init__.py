"""Every step, by its key in a scenario file. Each has the name of the fixture's method."""

from arcade_harness.scenarios.context import ScenarioStep
from arcade_harness.scenarios.steps import deliveries, expect, faults, processes, producers, tools

STEPS: dict[str, type[ScenarioStep]] = {
    "subscribe": deliveries.Subscribe,
    "project": deliveries.Project,
    "emit": deliveries.Emit,
    "advance": deliveries.Advance,
    "drain": deliveries.Drain,
    "retry": deliveries.Retry,
    "send_again": deliveries.SendAgain,
    "recover": deliveries.Recover,
    "replay": deliveries.Replay,
    "rotate_secret": deliveries.RotateSecret,
    "enable": deliveries.Enable,
    "disable": deliveries.Disable,
    "delete": deliveries.Delete,
    "clear_faults": deliveries.ClearFaults,
    "crash": processes.Crash,
    "cut": processes.Cut,
    "stall": processes.Stall,
    "answer": processes.Answer,
    "restart": processes.Restart,
    **faults.STEPS,
    **producers.STEPS,
    "tool": tools.DeclareTool,
    "expect": expect.Expect,
    "check": expect.Check,
}
