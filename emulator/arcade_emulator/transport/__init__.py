"""Sends HTTP requests, for the engine and for the harness."""
