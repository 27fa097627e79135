"""What is particular to the papers in data/printed, and cannot be said there as data."""
