"""Which calls of tools count as writes."""

import pytest

from arcade_harness import ArcadeError
from tests.harness.started.shops import detail, outcomes

PROBE = "store_failure_at_each_step"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "read_only", "outcome"),
    [
        ("Github.ListOrgRepositories", None, "failed"),
        ("Crm.GetOrCreateLead", None, "warning"),
        ("Telegram.GetMessages", False, "warning"),
        ("Web.Scrape", True, "failed"),
    ],
)
def test_only_a_tool_that_writes_excuses_a_second_effect(arcade, shop_on, name, read_only, outcome):
    arcade.tool(name, result={}, read_only=read_only)
    target = shop_on("redis", TOOL=name).python("pays_then_calls", effects_wait=0.5)
    report = arcade.check(target, only=PROBE)
    assert outcomes(report)[PROBE] == outcome, str(report)
    assert f"tool call {name}" in detail(report, PROBE)


def test_a_built_in_tool_keeps_its_metadata(arcade):
    with pytest.raises(ArcadeError, match="its own provider, scopes and metadata"):
        arcade.tool("Gmail.SendEmail", read_only=True)
