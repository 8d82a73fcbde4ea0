"""What runs under the client: the server's thread, one test's session, and frozen time."""
