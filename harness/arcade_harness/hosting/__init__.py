"""Receivers inside the test: their addresses, their start-up, and the thread that runs them."""
