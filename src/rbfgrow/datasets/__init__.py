"""Benchmarks and synthetic problems, with scaling and seeded draws."""
