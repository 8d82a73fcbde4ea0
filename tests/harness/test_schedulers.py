"""`attach`: an APScheduler's jobs on the virtual clock."""

import asyncio
import threading
import time
from contextlib import asynccontextmanager
from datetime import datetime, timedelta, timezone

import freezegun
import pytest
from apscheduler.events import EVENT_JOB_ERROR, EVENT_JOB_EXECUTED
from apscheduler.jobstores.sqlalchemy import SQLAlchemyJobStore
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.schedulers.background import BackgroundScheduler
from fastapi import FastAPI
from standardwebhooks import Webhook

from arcade_harness import ArcadeError, emulate
from tests.support import SECRET, START
from tests.support.server import Api

HOUR = 3600


@pytest.fixture
def scheduler():
    scheduler = BackgroundScheduler(timezone="UTC")
    scheduler.start()
    yield scheduler
    if scheduler.running:
        scheduler.shutdown()


def recorder():
    """A list, and a job that adds to it the seconds since now."""
    runs, start = [], time.time()
    return runs, lambda: runs.append(time.time() - start)


def plans(scheduler):
    return [(job.id, job.next_run_time, job.args) for job in scheduler.get_jobs()]


@pytest.mark.parametrize("elsewhere", [False, True], ids=["own server", "running server"])
def test_an_hourly_job_runs_28_times_in_28_hours(scheduler, shared_server, elsewhere):
    with emulate(server=shared_server.api.origin if elsewhere else None) as arcade:
        runs, job = recorder()
        scheduler.add_job(job, "interval", hours=1)
        arcade.attach(scheduler)
        arcade.attach(scheduler)
        arcade.advance("28h")
    assert runs == [hour * HOUR for hour in range(1, 29)]


@pytest.mark.parametrize("start", [None, "2001-01-01T00:30:00Z", "2101-01-01T00:30:00Z"])
@pytest.mark.parametrize("started_early", [True, False])
def test_jobs_from_before_the_test_run_wherever_it_starts(start, started_early):
    runs = {"interval": [], "cron": [], "paused": []}
    scheduler = BackgroundScheduler(timezone="UTC")

    def note(name):
        runs[name].append(datetime.now(timezone.utc))

    scheduler.add_job(note, "interval", ["interval"], hours=1)
    scheduler.add_job(note, "cron", ["cron"], hour=3, minute=0, second=7)
    scheduler.add_job(note, "interval", ["paused"], hours=1, next_run_time=None)
    if started_early:
        scheduler.start()
    with emulate(start_time=start) as arcade:
        began = arcade.now
        arcade.attach(scheduler)
        if not started_early:
            scheduler.start()
        arcade.advance(48 * HOUR - 0.5)
        scheduler.shutdown()
    assert runs["interval"] == [began + timedelta(hours=hour) for hour in range(1, 48)]
    assert [f"{moment:%X}" for moment in runs["cron"]] == ["03:00:07"] * 2
    assert runs["paused"] == []


@pytest.mark.arcade(start_time=START)
def test_a_start_date_of_its_own_is_kept(arcade, scheduler):
    runs, job = recorder()
    scheduler.add_job(job, "interval", hours=1, start_date="2026-01-06T12:00:00Z")
    arcade.attach(scheduler)
    arcade.advance("25h")
    assert runs == [24 * HOUR, 25 * HOUR]


@pytest.mark.arcade(start_time="2026-03-27T12:00:00Z")
def test_cron_keeps_local_time_as_the_clocks_go_forward(arcade, scheduler):
    runs = []
    arcade.attach(scheduler)
    scheduler.add_job(lambda: runs.append(arcade.now.hour), "cron", hour=9, timezone="Europe/Paris")
    arcade.advance("2d")
    assert runs == [8, 7]


def test_jobs_run_in_order_with_the_attempts_of_a_drain(arcade, scheduler):
    log, start = [], time.time()

    def note(what):
        log.append((time.time() - start, what, threading.current_thread()))
        return 204 if len(log) > 4 else 503

    arcade.attach(scheduler)
    for seconds in (4.25, 5, 306):
        scheduler.add_job(note, "date", ["job"], run_date=arcade.now + timedelta(seconds=seconds))
    arcade.subscribe(lambda request: note("attempt"), ["a"])
    arcade.emit("a")
    arcade.drain()
    order = [(0, "attempt"), (4.25, "job"), (5, "attempt"), (5, "job"), (305, "attempt")]
    assert log == [(*entry, threading.current_thread()) for entry in order]


def test_a_job_that_a_receiver_adds_has_run_when_emit_returns(arcade, scheduler):
    runs, job = recorder()
    arcade.attach(scheduler)
    arcade.subscribe(lambda request: scheduler.add_job(job) and 204, ["a"])
    arcade.emit("a")
    assert runs == [0]


def test_its_own_thread_runs_nothing(arcade, scheduler):
    runs, job = recorder()
    arcade.attach(scheduler)
    scheduler.add_job(job)
    # This is what its thread calls whenever it wakes.
    assert scheduler._process_jobs() is None
    assert len(scheduler.get_jobs()) == 1
    arcade.advance(0)
    assert runs == [0]


def test_pausing_rescheduling_and_removing_take_effect(arcade, scheduler):
    runs, job = recorder()
    arcade.attach(scheduler)
    added = scheduler.add_job(job, "interval", seconds=100)
    arcade.advance(100)
    added.reschedule("interval", seconds=10)
    arcade.advance(20)
    scheduler.pause()
    arcade.advance(25)
    scheduler.resume()
    arcade.advance(5)
    added.remove()
    arcade.advance(1000)
    assert runs == [100, 110, 120, 150]


@pytest.mark.parametrize("raise_errors", [True, False])
def test_a_jobs_exception_is_raised_and_its_listeners_hear_of_it(arcade, scheduler, raise_errors):
    heard, answers = [], [None]
    scheduler.add_listener(
        lambda event: heard.append(event.code), EVENT_JOB_ERROR | EVENT_JOB_EXECUTED
    )
    scheduler.add_job(lambda: answers.pop(), "interval", hours=1)
    arcade.attach(scheduler, raise_errors=raise_errors)
    if raise_errors:
        with pytest.raises(IndexError, match="pop from empty list"):
            arcade.advance("3h")
    else:
        arcade.advance("3h")
    assert heard == [EVENT_JOB_EXECUTED, EVENT_JOB_ERROR, EVENT_JOB_ERROR]


def test_a_failure_in_a_job_ends_the_call_whatever_raise_errors_says(arcade, scheduler):
    scheduler.add_job(pytest.fail, "interval", ["no"], hours=1)
    arcade.attach(scheduler, raise_errors=False)
    with pytest.raises(pytest.fail.Exception):
        arcade.advance("3h")


def test_a_job_may_emit_and_may_not_advance(arcade, scheduler):
    def job():
        arcade.emit("a")
        with pytest.raises(RuntimeError, match="call it from the test"):
            arcade.advance(1)
        with Api(arcade.origin, arcade.api_key) as api:
            assert api.send("POST", "/_emulator/clock/advance", {"seconds": 1}).status_code == 409

    hook, start = arcade.subscribe(None, ["a"]), arcade.now
    scheduler.add_job(job, "interval", hours=1)
    arcade.attach(scheduler)
    arcade.advance("90m")
    assert hook.assert_delivered().created_at == start + timedelta(hours=1)


def job_in_a_store(name):
    pass


@pytest.mark.parametrize("stored", [False, True], ids=["in memory", "in a database"])
def test_the_scheduler_is_as_before_when_the_test_ends(scheduler, tmp_path, stored):
    store = "default"
    if stored:
        store = "sql"
        scheduler.add_jobstore(SQLAlchemyJobStore(f"sqlite:///{tmp_path}/jobs.db"), store)
    tomorrow = datetime.now(timezone.utc) + timedelta(days=1)
    scheduler.add_job(job_in_a_store, "interval", ["a"], id="a", jobstore=store, hours=5)
    scheduler.add_job(job_in_a_store, "date", ["b"], id="b", jobstore=store, run_date=tomorrow)
    before, attributes = plans(scheduler), set(vars(scheduler))
    with emulate() as arcade:
        arcade.attach(scheduler)
        scheduler.modify_job("a", args=["changed"])
        scheduler.add_job(job_in_a_store, "interval", ["c"], id="c", jobstore=store, hours=7)
        arcade.advance("2d")
        assert {job.id for job in scheduler.get_jobs()} == {"a", "c"}
        scheduler.pause()
    assert (plans(scheduler), set(vars(scheduler))) == (before, attributes)
    ran = threading.Event()
    scheduler.add_job(ran.set, "interval", seconds=0.01, misfire_grace_time=None)
    assert ran.wait(60)


@pytest.mark.parametrize("shuts_down", [True, False])
def test_an_app_may_start_its_asyncio_scheduler_in_each_test(shuts_down):
    scheduler, log = AsyncIOScheduler(timezone="UTC"), []

    @scheduler.scheduled_job("interval", hours=1)
    async def sweep():
        await asyncio.sleep(0)
        log.append((time.time(), asyncio.get_running_loop() is scheduler._eventloop))

    @asynccontextmanager
    async def lifespan(app):
        scheduler.start()
        yield
        if shuts_down:
            scheduler.shutdown()

    app = FastAPI(lifespan=lifespan)
    for year in (2001, 2101):
        with emulate(start_time=f"{year}-01-01T00:00:00Z") as arcade:
            start = time.time()
            arcade.attach(scheduler)
            arcade.subscribe(app, ["a"])
            arcade.advance("2h")
        assert log == [(start + HOUR, True), (start + 2 * HOUR, True)]
        log.clear()


def test_an_app_that_never_stops_its_background_scheduler_leaves_no_thread():
    scheduler, runs = BackgroundScheduler(timezone="UTC"), []
    scheduler.add_job(lambda: runs.append(time.time()), "interval", hours=1)

    @asynccontextmanager
    async def lifespan(app):
        scheduler.start()
        yield

    for _ in range(2):
        with emulate(start_time="1970-01-01T00:00:00Z") as arcade:
            arcade.attach(scheduler)
            arcade.subscribe(FastAPI(lifespan=lifespan), ["a"])
            thread = scheduler._thread
            arcade.advance("1h")
        assert not thread.is_alive()
    assert runs == [HOUR, HOUR]


def test_jobs_run_under_the_users_own_freeze_and_resume_on_the_virtual_clock(scheduler):
    runs = []
    job = scheduler.add_job(lambda: runs.append(time.time()), "interval", hours=1)
    with freezegun.freeze_time("1970-01-01"), emulate() as arcade:
        arcade.attach(scheduler)
        job.pause()
        arcade.advance("90m")
        job.resume()
        arcade.advance("90m")
    assert runs == [2 * HOUR, 3 * HOUR]


@pytest.mark.asyncio
async def test_async_and_plain_jobs_take_turns_on_the_tests_loop(arcade_async):
    scheduler, log = AsyncIOScheduler(timezone="UTC"), []

    async def first():
        await asyncio.sleep(0.01)
        log.append(asyncio.get_running_loop())

    async def last():
        raise KeyError("order_id")

    for name, job in enumerate([first, lambda: log.append(asyncio._get_running_loop()), last]):
        scheduler.add_job(job, "interval", id=str(name), hours=1)
    scheduler.start()
    await arcade_async.attach(scheduler)
    with pytest.raises(KeyError, match="order_id"):
        await arcade_async.advance("2h")
    assert log == [asyncio.get_running_loop(), None] * 2
    scheduler.shutdown()


def test_a_scenario_runs_the_jobs(arcade, scheduler, tmp_path):
    runs, job = recorder()
    scheduler.add_job(job, "interval", hours=1)
    arcade.attach(scheduler)
    file = tmp_path / "wait.arcade.yaml"
    file.write_text(
        "webhooks: {w: {event_types: [a]}}\nsteps: [advance: 2h, emit: a, expect: {succeeded: 1}]"
    )
    arcade.run(file, lambda request: 204, secret=SECRET)
    assert runs == [HOUR, 2 * HOUR]


def test_what_cannot_work_is_refused(scheduler):
    with emulate(freeze_time=False) as arcade, pytest.raises(ArcadeError, match="freeze_time"):
        arcade.attach(scheduler)
    with emulate() as arcade:
        with pytest.raises(ValueError, match="APScheduler 3"):
            arcade.attach(object())
        arcade.attach(BackgroundScheduler(timezone="UTC"))
        for move in (lambda: arcade.advance(1), arcade.drain):
            with pytest.raises(ArcadeError, match="has not been started"):
                move()


def test_an_advance_with_too_many_runs_is_refused_before_it_begins(arcade, scheduler):
    runs, job = recorder()
    arcade.attach(scheduler)
    scheduler.add_job(job, "interval", id="poll", seconds=1)
    with pytest.raises(ValueError, match=r"1,000,000 times.*pause_job\('poll'\)"):
        arcade.advance("89d")
    scheduler.pause_job("poll")
    arcade.advance("89d")
    assert runs == []


@pytest.mark.slow
def test_a_job_that_keeps_adding_itself_is_an_error_and_no_hang(arcade, scheduler):
    def again():
        scheduler.add_job(again)

    arcade.attach(scheduler)
    again()
    with pytest.raises(ArcadeError, match="never gets past this instant"):
        arcade.advance(1)


@pytest.mark.parametrize(("kept_days", "outcome"), [(1, "failed"), (91, "passed")])
def test_the_check_sees_what_a_clean_up_forgets(arcade, scheduler, kept_days, outcome):
    inbox, effects = {}, []

    def receive(request):
        Webhook(SECRET).verify(request.body, request.headers)
        if request.headers["webhook-id"] not in inbox:
            inbox[request.headers["webhook-id"]] = time.time()
            effects.append(request.body)
        return 204

    def clean_up():
        for id, seen_at in list(inbox.items()):
            if time.time() - seen_at > kept_days * 24 * HOUR:
                del inbox[id]

    scheduler.add_job(clean_up, "interval", hours=13)
    arcade.attach(scheduler)
    report = arcade.check(
        receive, "a", secret=SECRET, effects=lambda: len(effects), only=["remembers_ids"]
    )
    assert {probe.name: probe.outcome for probe in report.probes}["remembers_ids"] == outcome
