"""Reads the app's SQL store, for `--effects-sql` and `--state-sql`. Nothing here writes to it."""
