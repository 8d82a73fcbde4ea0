"""What a test is handed: the client with the check and scenarios added, async and blocking."""
