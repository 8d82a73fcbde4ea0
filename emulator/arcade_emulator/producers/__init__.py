"""The sources of events. Each keeps its own state and only publishes."""
