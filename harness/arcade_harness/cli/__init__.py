"""The `arcade-emulator` command. Each subcommand imports what it needs when it runs."""

from importlib import import_module

import click

_MODULES = {
    "serve": "serving",
    "exec": "serving",
    "run": "grading",
    "check": "grading",
    "schema": "grading",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted([*self.commands, *_MODULES])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return self.commands.get(cmd_name)
        members = vars(import_module(f"{__name__}.{_MODULES[cmd_name]}")).values()
        return next(
            each for each in members if isinstance(each, click.Command) and each.name == cmd_name
        )


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="arcade-emulator")
def main() -> None:
    """Test webhook receivers against a local Arcade, under a clock that you control."""


@main.command()
def demo() -> None:
    """Watch a bundled receiver live through an outage, recovery and replay."""
    from arcade_harness.demo.story import tell

    tell()
