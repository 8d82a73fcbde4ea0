from arcade_harness.cli import main

main(prog_name="arcade-emulator")
