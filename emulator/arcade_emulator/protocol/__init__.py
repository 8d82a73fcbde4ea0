"""What the server and the harness agree on. It knows nothing of the engine."""
