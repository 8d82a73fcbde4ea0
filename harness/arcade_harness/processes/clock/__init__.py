"""The clock that started programs share, and what its jumps reach."""
