"""Grades a receiver by sending it what Arcade would, and what a forger might."""
