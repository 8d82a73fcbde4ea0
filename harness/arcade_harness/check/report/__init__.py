"""Verdicts, and the words in which they are told."""
