"""The interface that tests use. It is written once, as coroutines; `blocking` wraps it."""
