"""The stores of a started app: their URLs, those that a run starts, and SQLite."""
