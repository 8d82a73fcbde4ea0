"""The tools that a handler can call: stubs, and Gmail's on the emulated mailbox."""
