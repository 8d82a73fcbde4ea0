"""A local server that behaves like Arcade's eventing API, under a clock that you control."""
