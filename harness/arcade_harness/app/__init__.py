"""A target's app while it is being tested: its commands, and its databases."""
