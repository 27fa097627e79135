"""Benchmark sources, synthetic problems, scaling and splits."""
