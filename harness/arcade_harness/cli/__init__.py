"""The `arcade-emulator` command. Each subcommand imports what it needs when it runs."""

import click

from arcade_harness.cli import grading, serving


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="arcade-emulator")
def main() -> None:
    """Test webhook receivers against a local Arcade, under a clock that you control."""


@main.command()
def demo() -> None:
    """Watch a bundled receiver live through an outage, recovery and replay."""
    from arcade_harness.demo.story import tell

    tell()


for _command in (serving.serve, serving.exec_command, grading.run, grading.check, grading.schema):
    main.add_command(_command)
