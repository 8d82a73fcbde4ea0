"""The files under fixtures/cdata, through the harness."""

import shutil
from pathlib import Path

import httpx
import pytest

from arcade_harness import emulate
from arcade_harness.errors import ArcadeError, InvalidInput
from tests.emulator.cdata.arc import rows

EXAMPLES = Path(__file__).parents[3] / "fixtures" / "cdata"


@pytest.fixture
def examples(tmp_path):
    return shutil.copytree(EXAMPLES, tmp_path / "my examples")


def post(connector, file, token):
    headers = {"content-type": f"application/{file.suffix[1:]}", "x-cdata-authtoken": token}
    httpx.post(
        connector.url, content=file.read_bytes(), headers=headers, trust_env=False
    ).raise_for_status()


def test_contacts(examples):
    with emulate(config=examples / "contacts.yaml") as arcade:
        contacts = arcade.connector("Contacts")
        post(contacts, examples / "contacts.json", "local-token")
        [message] = contacts.messages()
        assert (message.status, message.rows, message.received_at) == ("succeeded", 2, arcade.now)
        assert message.file.parent == examples / "out" / "contacts"
        assert rows(examples, "contacts") == [("1", "zoë@example.com"), ("2", None)]
        assert "<email>zoë@example.com</email>" in contacts.sample_xml()
        assert contacts.warnings == []


@pytest.mark.asyncio
async def test_orders(examples):
    async with emulate(config=examples / "orders.yaml") as arcade:
        orders = await arcade.connector("Orders", "Shop")
        post(orders, examples / "order.xml", "shop-token")
        assert [message.status for message in await orders.messages()] == ["succeeded"]
        assert orders.warnings == []
    assert rows(examples, "order_lines", "cdata.db") == [
        ("7", "tea", "2", "Renée Example"),
        ("7", "cup", "1", "Renée Example"),
    ]


@pytest.mark.slow
def test_the_pytest_fixture_gives_each_test_its_own_messages(examples, pytester):
    config = examples / "contacts.yaml"
    pytester.makeini(f"[pytest]\narcade_config = {config}\nfilterwarnings = error")
    pytester.makepyfile(
        """
        import pytest

        @pytest.mark.parametrize("id", [1, 2])
        def test_sync(arcade, id):
            contacts = arcade.connector("Contacts")
            arcade.subscribe(contacts.url.replace("//", "//crm:local-token@"), ["contact.changed"])
            arcade.emit("contact.changed", {"email": "a"})
            [message] = contacts.messages()
            assert message.error == "Row 1 has no value for its key `id`"

            message.file.write_text('{"data": {"id": %d, "email": "a"}}' % id)
            assert contacts.resend(message).status == "succeeded"
        """
    )
    only_ours = ("--disable-plugin-autoload", "-p", "arcade_harness.plugin")
    pytester.runpytest_subprocess(*only_ours).assert_outcomes(passed=2)
    assert rows(examples, "contacts") == [("1", "a"), ("2", "a")]


def test_asking_for_a_connector_that_is_not_there_names_the_fix(examples):
    with emulate() as arcade, pytest.raises(InvalidInput, match="arcade_config"):
        arcade.connector("Contacts")
    with (
        emulate(config=examples / "contacts.yaml") as arcade,
        pytest.raises(ArcadeError, match="did you mean `Contacts`"),
    ):
        arcade.connector("contacts")
