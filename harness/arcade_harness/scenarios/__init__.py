"""Scripted failure scenarios, and chaos, which writes its own."""
