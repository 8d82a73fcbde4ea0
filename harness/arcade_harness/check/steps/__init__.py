"""Crashes, fails and races the receiver at each step that it takes."""
