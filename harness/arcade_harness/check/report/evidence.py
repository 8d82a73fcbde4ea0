"""What lets a reader follow a finding and repeat it."""

import json
from dataclasses import dataclass
from string import Template

from arcade_emulator.protocol.times import SECOND, format_time
from arcade_harness.output.text import passage, shortened
from arcade_harness.processes.trace import Moment, output_in
from arcade_harness.relay.steps import StepName

_LINES_AT_EACH_END = 3
_LONGEST_LINE = 160


@dataclass(frozen=True)
class Evidence:
    webhook_id: str
    time: int
    moments: tuple[Moment, ...]
    at: str = ""
    """Text that names the step which was broken, if one was."""
    scenario: str = ""

    @property
    def when(self) -> str:
        return format_time(self.time // SECOND * SECOND)

    @property
    def output(self) -> str:
        """All that the app wrote meanwhile."""
        return passage(output_in(self.moments))

    def output_lines(self) -> list[str]:
        """A few of them. What an app writes in the days after its last answer is left out."""
        answers = [
            number
            for number, each in enumerate(self.moments)
            if each.kind == "answer" and self.webhook_id in each.text
        ]
        after = range(answers[-1] if answers else 0, len(self.moments))
        jumps = [number for number in after if self.moments[number].kind == "jump"]
        text = output_in(self.moments[: jumps[0] if jumps else None]) or output_in(self.moments)
        lines = [
            shortened(each, _LONGEST_LINE) for each in passage(text).split("\n") if each.strip()
        ]
        if len(lines) > 2 * _LINES_AT_EACH_END + 1:
            lines[_LINES_AT_EACH_END:-_LINES_AT_EACH_END] = ["..."]
        return ["Its output:", *(f"    {each}" for each in lines)] if lines else []


def scenario_for(
    fault: str, name: StepName, needs_earlier_event: bool, later_events: int = 0
) -> str:
    """`fault` is a scenario's step, with `$step` in place of the name. Two days hold all of
    Arcade's retries, and give a sweep its time."""
    step = json.dumps(name.text, ensure_ascii=False) + f", nth: {name.nth}" * (name.nth > 1)
    count = 1 + needs_earlier_event + later_events
    steps = [
        *(["emit", "expect: {effects: 1}"] if needs_earlier_event else []),
        Template(fault).substitute(step=step),
        *["emit"] * (1 + later_events),
        "advance: 2d",
        f"expect: {{succeeded: {count}, effects: {count}}}",
    ]
    return "\n".join(["webhooks:", "  app:", "steps:", *(f"  - {each}" for each in steps)])
