"""The guard for code inside the test, which reads the test's frozen time and has no library."""
