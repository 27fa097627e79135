"""Optimisers that know no network."""
