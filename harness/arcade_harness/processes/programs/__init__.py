"""The commands that we start: their processes, their output, and how they are ended."""
