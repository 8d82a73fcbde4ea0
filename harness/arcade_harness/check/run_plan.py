"""Which probes a check runs, for which event types, and in what order."""

from itertools import groupby
from typing import NamedTuple

from arcade_emulator.protocol.errors import suggest
from arcade_harness.check.probes.all_probes import ALWAYS_NEEDED, PROBES
from arcade_harness.check.probes.definition import ProbeDefinition
from arcade_harness.errors import InvalidInput
from arcade_harness.inputs.target import Names, Target, as_list


class Planned(NamedTuple):
    probe: ProbeDefinition
    labels: list[str]
    """Those of the event types that it is run with. A target with one type has one empty label."""

    @property
    def name(self) -> str:
        is_whole = self.probe.has_one_line or not self.labels[0]
        return self.probe.name if is_whole else f"{self.probe.name}:{self.labels[0]}"


def is_among(name: str, names: Names) -> bool:
    """A name with no event type, on either side, stands for every type."""
    probe, _, label = name.partition(":")
    return any(
        each == probe and (other == label or not (other and label))
        for each, _, other in (given.partition(":") for given in as_list(names))
    )


def plan_of_run(target: Target) -> list[Planned]:
    """One type has all its probes before the next, so that few of their events overlap."""
    labels = [each.label for each in target.checked_events] or [""]
    _require_known_names(target, labels)
    wanted = {label: _wanted(target, label) for label in labels}
    probes = sorted(PROBES, key=lambda probe: 2 if probe.may_disturb else probe.moves_clock)
    plan = []
    for is_for_all, neighbours in groupby(probes, lambda probe: probe.is_for_all_types):
        group = list(neighbours)
        for turn in [labels] if is_for_all else [[label] for label in labels]:
            for probe in group:
                if chosen := [label for label in turn if probe.name in wanted[label]]:
                    plan.append(Planned(probe, chosen))
    return plan


def _wanted(target: Target, label: str) -> set[str]:
    if not as_list(target.only):
        return {probe.name for probe in PROBES}
    asked = [probe for probe in PROBES if is_among(f"{probe.name}:{label}", target.only)]
    names = {name for probe in asked for name in (probe.name, *probe.rests_on)}
    return names | {probe.name for probe in ALWAYS_NEEDED if names}


def _require_known_names(target: Target, labels: list[str]) -> None:
    names = [probe.name for probe in PROBES]
    waived = as_list(target.skip) + as_list(target.waive)
    strict = [each for each in as_list(target.fail_on_warning) if each != "all"]
    for given in as_list(target.only) + waived + strict:
        name, _, label = given.partition(":")
        if name not in names:
            raise InvalidInput(f"There is no probe `{name}`{suggest(name, names)}")
        # One that is waived may be of an event that this run has left out.
        if label and label not in labels and given not in waived:
            raise InvalidInput(f"`events` has no `{label}`{suggest(label, labels)}")
    for probe in PROBES:
        if probe.has_one_line and any(each.startswith(f"{probe.name}:") for each in waived):
            raise InvalidInput(
                f"`{probe.name}` has one verdict for all types, so it is waived whole"
            )
    for probe in ALWAYS_NEEDED:
        if is_among(probe.name, waived):
            raise InvalidInput(f"Other probes rest on `{probe.name}`, so it cannot be waived")
