"""The names of the emulator's own headers."""

NOW_HEADER = "x-emulator-now"
"""The virtual time in microseconds, on control answers and on requests to a mounted receiver."""
REFUSED_HEADER = "x-emulator-refused-hosts"
"""On control answers: the hosts that got no request because they are not allowed."""
STAYS_OPEN_HEADER = "x-emulator-stays-open"
"""With this, a receiver promises not to close the connection."""
