"""Plans, trials, cubes and statistics."""
