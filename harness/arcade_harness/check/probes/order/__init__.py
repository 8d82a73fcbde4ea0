"""The parts of the probe `late_event`, which plays an account's events out of order."""
