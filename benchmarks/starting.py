"""What it costs to start: the server, a test, and a check."""

from benchmarks.rig import Row, at_most, bare_server, emulator, medians, timed
from tests.support import SECRET
from tests.support.receiver import receiving
from tests.support.server import run_command
from tests.support.shop import Shop


def start_up():
    memory = []

    def ours():
        with emulator() as (server, _):
            memory.append(server.mebibytes())
            return server.seconds_to_answer

    def floor():
        with bare_server() as server:
            return server.seconds_to_answer

    yield at_most(
        1.35, "`serve` to its first answer", *medians(15, ours, floor), "bare aiohttp", "ms"
    )
    yield Row("Memory when idle", f"{max(memory):.0f} MiB", target="< 50", met=max(memory) < 50)


def one_check():
    with receiving(Shop().over_http) as receiver:
        effects = receiver.url.replace("/events", "/effects")
        options = ["--secret", SECRET, "--event-type", "order.paid", "--effects-url", effects]
        [seconds] = medians(
            5, lambda: timed(lambda: run_command("check", receiver.url, *options, check=True))
        )
    yield Row("`check` with effects, start-up included", f"{seconds:.2f} s")
