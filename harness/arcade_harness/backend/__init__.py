"""A thread, an emulator and the way to talk to it, and one test's session with them."""
