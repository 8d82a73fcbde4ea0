"""Events sent in over HTTP at concurrency 16, until the receiver has them all."""

import asyncio
import re
import sys
from contextlib import ExitStack, contextmanager
from functools import partial

import aiohttp
import httpx

from arcade_emulator.defaults import DEFAULT_API_KEY
from benchmarks.rig import (
    HERE,
    PAYLOAD,
    Row,
    bare_server,
    emulator,
    in_parallel,
    medians,
    running,
    timed,
)
from tests.support.server import Api

WIDTH = 16
PEERS = HERE.parent / "build/peers"


def _post(url, **options):
    return httpx.post(url, trust_env=False, timeout=60, **options).raise_for_status()


def _emit(api):
    request = {
        "url": f"{api.origin}{api.control_scope}/events",
        "json": {"type": "tick", "data": PAYLOAD},
        "headers": {"Authorization": f"Bearer {api.key}"},
    }
    return lambda number: request


@contextmanager
def _ours(url):
    with emulator() as (_, api):
        api.subscribe(url, "tick")
        yield _emit(api)


@contextmanager
def _forwarder(url):
    with (
        running(sys.executable, HERE / "forwarder.py", "{port}", url) as server,
        Api(server.origin, DEFAULT_API_KEY) as api,
    ):
        yield _emit(api)


@contextmanager
def _emulate(url):
    with running("node", "emulate.js", "{port}", cwd=PEERS) as server:
        owner = {"Authorization": "Bearer token0"}
        _post(f"{server.origin}/user/repos", json={"name": "app"}, headers=owner)
        hooks = f"{server.origin}/repos/admin/app/hooks"
        config = {"url": url, "content_type": "json", "secret": "secret"}
        hook = _post(hooks, json={"config": config, "events": ["push"]}, headers=owner).json()
        yield lambda number: {
            "url": f"{hooks}/{hook['id']}/pings",
            "headers": {"Authorization": f"Bearer token{number % 10}"},
        }


@contextmanager
def _wiremock(url):
    [jar] = PEERS.glob("node_modules/wiremock/build/*.jar")
    options = ["--bind-address", "127.0.0.1", "--port", "{port}", "--no-request-journal"]
    with running("java", "-jar", jar, *options, "--disable-request-logging", cwd=PEERS) as server:
        webhook = {"method": "POST", "url": url, "body": "{{originalRequest.body}}"}
        stub = {
            "request": {"method": "POST", "url": "/emit"},
            "response": {"status": 202},
            "serveEventListeners": [{"name": "webhook", "parameters": webhook}],
        }
        _post(f"{server.origin}/__admin/mappings", json=stub)
        yield lambda number: {"url": f"{server.origin}/emit", "json": PAYLOAD}


@contextmanager
def _moto(url):
    with running(PEERS / "moto/bin/moto_server", "-H", "127.0.0.1", "-p", "{port}") as server:
        scope = "Credential=none/20260105/us-east-1/sns/aws4_request"
        headers = {"Authorization": f"AWS4-HMAC-SHA256 {scope}, SignedHeaders=host, Signature=0"}
        made = _post(server.origin, data={"Action": "CreateTopic", "Name": "t"}, headers=headers)
        topic = {"TopicArn": re.search("<TopicArn>(.*?)<", made.text)[1]}
        subscription = {"Action": "Subscribe", "Protocol": "http", "Endpoint": url}
        _post(server.origin, data=topic | subscription, headers=headers)
        message = topic | {"Action": "Publish", "Message": str(PAYLOAD)}
        yield lambda number: {"url": server.origin, "data": message, "headers": headers}


def _rate(receiver, request_for, count):
    async def send_all():
        async with aiohttp.ClientSession() as session:

            async def send(number):
                async with session.post(**request_for(number)) as response:
                    response.raise_for_status()
                    await response.read()

            await in_parallel(count, WIDTH, send)

    wanted = receiver.count() + count
    return count / timed(lambda: (asyncio.run(send_all()), receiver.count(at_least=wanted)))


def _warm_rates(count, *starters):
    with bare_server() as receiver, ExitStack() as stack:
        url = f"{receiver.origin}/events"
        rounds = [
            partial(_rate, receiver, stack.enter_context(start(url)), count) for start in starters
        ]
        # Two rounds are thrown away, for the sake of the JIT compilers.
        medians(2, *rounds)
        return medians(5, *rounds)


def intake():
    ours, floor = _warm_rates(4000, _ours, _forwarder)
    work, beside = "Events in and delivered, 16 at a time", f"bare forwarder: {floor:,.0f}/s"
    yield Row(work, f"{ours:,.0f}/s", beside, ours / floor, "≥ 0.8", 1.25 * ours >= floor)


def intake_of_peers():
    ours, emulate = _warm_rates(4000, _ours, _emulate)
    peers = {
        "emulate 0.12.2": emulate,
        "WireMock 3.13.2": _warm_rates(4000, _wiremock)[0],
        "moto 5.2.7, SNS": _warm_rates(400, _moto)[0],
    }
    for name, rate in peers.items():
        beside = f"{name}: {rate:,.0f}/s"
        yield Row("The same", f"{ours:,.0f}/s", beside, ours / rate, "≥ 2", ours >= 2 * rate)
