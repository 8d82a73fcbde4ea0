"""A trial is one disturbed delivery, followed until its effects are certain."""
