"""A story is a few events about one thing. However they arrive, the state must end the same."""
