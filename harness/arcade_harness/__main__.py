"""Where the command begins."""

import gc
import sys


def main() -> None:
    # Nothing that a server loads becomes garbage. It turns the collector on when it has loaded all.
    if sys.argv[1:2] in (["serve"], ["exec"]):
        gc.disable()
    from arcade_harness import cli

    cli.main(prog_name="arcade-emulator")


if __name__ == "__main__":
    main()
