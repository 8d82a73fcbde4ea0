"""The emulator's API as objects. It is written once, as coroutines."""
