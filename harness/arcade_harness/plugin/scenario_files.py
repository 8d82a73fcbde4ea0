"""Makes a pytest test of each `*.arcade.yaml` file."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from arcade_harness.errors import InvalidInput
from arcade_harness.interface.blocking import Arcade
from arcade_harness.scenarios.file import load
from arcade_harness.scenarios.play import Skipped


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            scenario = load(self.path)
        except InvalidInput as error:
            raise self.CollectError(str(error)) from None

        def test(arcade: Arcade, arcade_receiver: Any) -> None:
            try:
                arcade.run(self.path, arcade_receiver)
            except Skipped as reason:
                pytest.skip(str(reason))
            except (AssertionError, InvalidInput) as error:
                raise pytest.fail.Exception(str(error), pytrace=False) from None

        item = ScenarioTest.from_parent(self, name=scenario.name, callobj=test)
        if scenario.start_time:
            item.add_marker(pytest.mark.arcade(start_time=scenario.start_time.dump()))
        yield item


class ScenarioTest(pytest.Function):
    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
