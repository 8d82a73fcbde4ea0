"""What happened, as frozen entries, and the pure functions that judge it."""
