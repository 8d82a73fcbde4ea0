"""Programs that the harness starts."""
