"""Makes the data of one new event, and all that it refers to."""

import inspect
from typing import Any, NamedTuple

from arcade_emulator.protocol.errors import suggest
from arcade_emulator.protocol.event_types import BUILT_IN_TYPES
from arcade_emulator.protocol.triggers import GMAIL
from arcade_emulator.protocol.wire import Payload
from arcade_harness.client.built_in_events import data_or_sample
from arcade_harness.client.project import ProjectApi
from arcade_harness.client.sample_accounts import SAMPLE_MAIL, SAMPLE_MAIL_ID, new_mail
from arcade_harness.errors import InvalidInput
from arcade_harness.inputs import arguments
from arcade_harness.inputs.arguments import Json, option
from arcade_harness.inputs.samples import fill_unique, marks_in, new_values, values_by_name
from arcade_harness.inputs.target import Jobs, Target, functions_in

_ONLY_IN_A_MAIL = ("body", "bcc")
_IN_A_MAIL = ("subject", "from", "to", "cc", "thread_id", *_ONLY_IN_A_MAIL)


async def data_of(project: ProjectApi, target: Target) -> Payload:
    """That of the target's events, with its marks still in it."""
    data = await data_or_sample(project, target.event_type, target.data)
    return with_sample_changed(data, target)


def with_sample_changed(data: Payload, target: Target) -> Payload:
    if not target.sample:
        return data
    if target.data is not None or target.event_type not in BUILT_IN_TYPES:
        raise InvalidInput(
            f"{option('sample')} changes the data of one of Arcade's own types, and cannot stand "
            f"beside {option('data')}"
        )
    changes = _sample_of(target)
    for name in _ONLY_IN_A_MAIL if target.event_type == GMAIL else ():
        changes.pop(name, None)
    return Payload.parse(_merged(data.load(), changes))


def _sample_of(target: Target) -> Json:
    return arguments.payload(target.sample, "sample").load()


def _merged(sample: Json, changes: Json) -> Json:
    merged = dict(sample)
    for name, value in changes.items():
        if name not in sample:
            raise InvalidInput(f"The sample has no field `{name}`{suggest(name, sample)}")
        are_objects = isinstance(value, dict) and isinstance(sample[name], dict)
        merged[name] = _merged(sample[name], value) if are_objects else value
    return merged


class NewData(NamedTuple):
    data: Payload
    marks: tuple[str, ...]
    mail: str | None
    """The path of the mail that was made for it."""


def data_of_new_event(
    project: ProjectApi, data: Payload, target: Target, int64: int | None = None
) -> NewData:
    """Fills in the marks. This may call the emulator, so keep it off the harness's thread."""
    processes, values, mail = project.session.started_processes, new_values(int64), None
    has_app = processes and any(each.role == "app" for each in processes.host.programs)
    if has_app and (quoted := f'"{SAMPLE_MAIL_ID}"') in data.text:
        changes: dict[str, Any] = {
            name: value for name, value in _sample_of(target).items() if name in _IN_A_MAIL
        }
        if mail := new_mail(project, fill_unique(Payload.parse(SAMPLE_MAIL | changes), values)):
            values["mail"] = mail.rpartition("/")[2]
            data = Payload(data.text.replace(quoted, f'"{values["mail"]}"'))
    prepare(target.prepare, values)
    data = fill_unique(data, values)
    marks = marks_in(data, values)
    if processes:
        processes.host.traffic.marks.extend(map(str.encode, marks))
    return NewData(data, marks, mail)


def prepare(jobs: Jobs, values: dict[str, str]) -> None:
    for function in functions_in(jobs):
        if inspect.iscoroutinefunction(function):
            raise InvalidInput("`prepare` must be a plain function, and not an async one")
        function(values_by_name(values))
