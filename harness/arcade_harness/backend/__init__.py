"""What lasts for a whole pytest process: a thread, an emulator, and the way to talk to it."""
