"""Each probe asks one question of a receiver, and ends with a verdict."""
