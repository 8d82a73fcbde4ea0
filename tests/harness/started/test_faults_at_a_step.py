"""A test or a scenario breaks an app at one step of a delivery."""

import psycopg
import pytest
import redis.asyncio

from arcade_harness import ArcadeError
from tests.harness.started.shops import PYTHON
from tests.support import SECRET

pytestmark = pytest.mark.slow


@pytest.fixture
def started(arcade, shop_on):
    """Starts a design of the Node shop as a test would, and returns the shop and its hook."""

    def start(design, stores="postgresql", worker=False):
        shop = shop_on(stores)
        for command in shop.services:
            arcade.start(command, throwaway=shop.throwaway)
        arcade.start(f"until psql {shop.urls['DATABASE_URL']} -c ''; do :; done")
        shop.create_tables()
        details = {"env": shop.env, "cwd": shop.apps}
        arcade.start(f"exec node shop.js {design}", url=shop.url, **details)
        if worker:
            arcade.start(f"exec node shop.js {design} worker", **details)
        return shop, arcade.subscribe(shop.url, ["order.paid"], secret=SECRET)

    return start


def faults(hook):
    return [(each.fault, each.status_code) for each in hook.deliveries()[-1].attempts]


@pytest.mark.parametrize(("design", "paid"), [("claim_then_work", 0), ("one_transaction", 1)])
def test_a_crash_between_two_statements(arcade, started, design, paid):
    shop, hook = started(design)
    hook.crash(after="insert into inbox")
    arcade.emit("order.paid")
    arcade.drain()
    assert (faults(hook), shop.count()) == ([("crash", None), (None, 204)], paid)


def test_a_crash_just_after_the_answer(arcade, started):
    shop, hook = started("one_transaction")
    hook.crash(after="the answer")
    arcade.emit("order.paid")
    arcade.emit("order.paid")
    assert ([each.status for each in hook.deliveries()], shop.count()) == (["succeeded"] * 2, 2)
    assert hook.deliveries()[0].attempts[0].fault == "crash"


def test_they_keep_their_places_among_other_faults(arcade, started):
    shop, hook = started("four_steps")
    hook.fail()
    hook.cut(before="COMMIT")
    hook.refuse()
    hook.cut(after="INSERT INTO", nth=3)
    hook.cut(after="COMMIT")
    arcade.emit("order.paid")
    arcade.drain()
    assert faults(hook) == [
        *[("fail", 503), ("cut", 500), ("refuse", None), ("cut", 500), ("cut", 500)],
        (None, 204),
    ]
    # The last cut lost only the reply, so the retry found its id.
    assert shop.count() == 1
    assert [step.split()[:4] for step in hook.steps()] == [
        ["DATABASE_URL", "INSERT", "INTO", "inbox"],
        ["DATABASE_URL", "COMMIT"],
    ]


def test_a_workers_steps_are_listed_without_its_polls_and_can_be_broken(arcade, started):
    shop, hook = started("outbox", worker=True)
    arcade.emit("order.paid")
    assert [" ".join(step.split()[1:4]) for step in hook.steps()] == [
        *["INSERT INTO inbox", "INSERT INTO payments", "UPDATE inbox SET", "COMMIT"]
    ]
    hook.crash(before="UPDATE inbox")
    arcade.emit("order.paid")
    arcade.advance(60)
    assert (faults(hook), shop.count()) == ([("crash", 204)], 2)


@pytest.mark.parametrize(
    ("design", "seconds", "statuses", "paid"),
    [
        ("short_lease", 22, [None, 204], 2),
        ("short_lease", 5, [204], 1),
        # The retry waits for the lock of the held transaction.
        ("one_transaction", 22, [None, 204], 1),
        ("one_transaction", 60, [None, None, 204], 1),
    ],
)
def test_a_stall_lasts_while_the_retry_comes(arcade, started, design, seconds, statuses, paid):
    shop, hook = started(design, "postgresql redis")
    hook.stall(at="INSERT INTO inbox" if design == "short_lease" else "COMMIT", seconds=seconds)
    arcade.emit("order.paid")
    arcade.drain()
    attempts = hook.assert_delivered().attempts
    assert ([each.status_code for each in attempts], shop.count()) == (statuses, paid)
    if statuses[1:]:
        assert (attempts[1].attempted_at - attempts[0].attempted_at).total_seconds() == 20


def test_each_subscription_has_the_steps_of_its_own_last_attempt(arcade, started):
    _, hook = started("claim_then_work")
    other = arcade.subscribe(None, ["order.sent"])
    arcade.emit("order.paid")
    arcade.emit("order.sent")
    assert (len(hook.steps()), other.steps()) == (2, [])


def test_a_fault_that_never_springs_fails_with_the_steps_that_came(arcade, started):
    _, hook = started("claim_then_work")
    hook.crash(after="INSERT INTO inbox", nth=2)
    with pytest.raises(
        AssertionError, match=r"(?s)nth=2\) never sprang.*has removed it.*2 .*INTO payments"
    ):
        arcade.emit("order.paid")
    assert "The steps of the last attempt:\n  1  DATABASE_URL  INSERT" in arcade.timeline()


def test_a_fault_that_gets_no_attempt_fails_the_test(pytester, shop_on):
    pytester.makepyfile(
        """
        def test_forgets_to_emit(arcade):
            arcade.relay("redis://127.0.0.1:1")
            arcade.subscribe(None, ["order.paid"]).cut(before="SET")

        def test_clears_it(arcade):
            arcade.relay("redis://127.0.0.1:1")
            hook = arcade.subscribe(None, ["order.paid"])
            hook.cut(before="SET")
            hook.clear_faults()
        """
    )
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["*The cut before `SET` never sprang: no attempt came"])


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda hook: hook.cut(), "Give one of"),
        (lambda hook: hook.cut(before="a", after="b"), "Give one of"),
        (lambda hook: hook.cut(before=" "), "a part of a step's text"),
        (lambda hook: hook.cut(before="a", nth=0), "1 or more"),
        (lambda hook: hook.stall(at="a", seconds=1), "arcade.relay"),
        (lambda hook: hook.crash(after="a"), "started here"),
    ],
)
def test_bad_input(arcade, call, error):
    with pytest.raises(ArcadeError, match=error):
        call(arcade.subscribe(None, ["order.paid"]))


def test_a_plain_function_inside_the_test_is_cut_and_stalled(arcade, users_postgresql):
    url = arcade.relay(users_postgresql.urls["DATABASE_URL"])

    def receiver(request):
        with psycopg.connect(url) as db:
            db.execute("INSERT INTO payments VALUES (%s)", [request.headers["webhook-id"]])
        return 204

    hook = arcade.subscribe(receiver, ["order.paid"], raise_errors=False)
    hook.cut(after="COMMIT")
    hook.stall(at="payments", seconds=22)
    arcade.emit("order.paid")
    arcade.drain()
    assert faults(hook) == [("cut", 500), ("stall", None), (None, 204)]
    assert users_postgresql.count() == 3
    hook.stall(at="payments")
    with pytest.raises(AssertionError, match="would block the test's own thread"):
        arcade.emit("order.paid")


def test_the_retry_overtakes_a_stalled_async_app_inside_the_test(arcade, users_redis):
    url, done = arcade.relay(users_redis.redis_url), []

    async def receiver(request):
        began = arcade.now
        async with redis.asyncio.from_url(url) as db:
            await db.incr("paid")
        done.append(began)
        return 204

    hook = arcade.subscribe(receiver, ["order.paid"])
    hook.stall(at="INCR", seconds=22)
    arcade.emit("order.paid")
    arcade.drain()
    assert (done[0] - done[1]).total_seconds() == 20


@pytest.fixture
def play(arcade, shop_on, tmp_path, tmp_path_factory):
    def play(*steps, **variables):
        shop, file = shop_on(**variables), tmp_path / "test.arcade.yaml"
        file.write_text("\n  - ".join(["webhooks: {app: }\nsteps:", *steps]))
        target = shop.target(
            f"exec {PYTHON} {shop.apps}/orders_shop.py claims_apart",
            effects=None,
            effects_sql="SELECT * FROM paid",
            state_sql="SELECT count(*) FROM inbox",
            effects_wait=0.3,
            cwd=tmp_path_factory.mktemp("app"),
        )
        arcade.run(file, target)

    return play


def test_a_scenario_names_a_transaction_of_sqlite_by_its_table(play):
    steps = ["crash: {after: inbox}", "emit", "drain"]
    play(*steps, "expect: {succeeded: 1, attempts: 2, effects: 0, state: 1}")
    play(*steps, "expect: {succeeded: 1, attempts: 2, effects: 1}", MENDED=1)
    play("emit", "cut: {before: paid}", "emit", "drain", "expect: {attempts: 3, effects: 1}")


@pytest.mark.parametrize(
    ("step", "error"),
    [
        ("crash: {before: paid}", "first deliver an event"),
        ("cut: {after: paid}", "SQLite has no reply"),
        ("crash: {after: orders}", "had no such step"),
        ("crash: {after: aid}", "had no such step"),
        ("stall: {at: orders.db, seconds: 1h}", "A stall has not ended"),
        ("expect: {state: 5}", "state: expected 5, got 0"),
    ],
)
def test_a_scenario_that_shows_nothing_fails(play, step, error):
    with pytest.raises(AssertionError, match=error):
        play(step, "emit", "expect: {attempts: 1}")
