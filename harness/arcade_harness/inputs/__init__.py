"""What the user gives us: a target, its options, settings and sample data."""
