import pytest

from tests.support import NEXT_SECRET, SECRET
from tests.support.shop import Shop


def details(shop, **more):
    common = {"secret": SECRET, "next_secret": NEXT_SECRET, "effects_wait": 0.01}
    return common | {"effects": shop.count} | more


@pytest.mark.slow
def test_a_sound_receiver_comes_through(arcade):
    shop = Shop()
    result = arcade.chaos(shop, "order.paid", **details(shop, seed=1, runs=40))
    assert (result.outcome, result.notes) == ("passed", [])
    assert shop.count() > 40


@pytest.mark.parametrize(
    ("bug", "seed"), [("no_dedup", 1), ("no_dedup", 2), ("no_dedup", 3), ("duplicate_error", 1)]
)
def test_a_failure_shrinks_to_four_steps(arcade, tmp_path, bug, seed):
    shop = Shop(bug)
    with pytest.raises(AssertionError, match=f"seed {seed}"):
        arcade.chaos(shop, "order.paid", **details(shop, seed=seed, save_in=tmp_path))
    [saved] = tmp_path.iterdir()
    assert saved.read_text().count("\n  - ") <= 4


def test_a_seed_repeats_its_scenarios(arcade):
    def gaps_between_requests(seed):
        stamps = []
        receiver = lambda request: stamps.append(int(request.headers["webhook-timestamp"])) or 204  # noqa: E731
        arcade.chaos(receiver, "order.paid", seed=seed, runs=8)
        return [stamp - stamps[0] for stamp in stamps]

    assert gaps_between_requests(5) == gaps_between_requests(5) != gaps_between_requests(6)


@pytest.mark.asyncio
async def test_the_async_twin_finds_a_receiver_that_misses_a_rotation(arcade_async, tmp_path):
    shop = Shop("one_secret", "first_signature")

    async def receive(request):
        return shop(request)

    with pytest.raises(AssertionError, match="- rotate_secret"):
        await arcade_async.chaos(receive, "order.paid", **details(shop, seed=1, save_in=tmp_path))
