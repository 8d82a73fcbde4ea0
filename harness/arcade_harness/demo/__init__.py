"""The demo: a sound receiver, and a bad few days for it."""
