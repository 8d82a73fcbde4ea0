"""The environment variables that a started program gets."""
