"""APScheduler's jobs on the virtual clock. This loads when a scheduler is attached."""
