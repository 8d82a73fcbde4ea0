"""Time inside the test."""
