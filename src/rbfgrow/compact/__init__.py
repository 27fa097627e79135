"""CompactRBF and its classifier. Start at pipeline.py; docs/compact.md explains the method.

A link of a unit is a coordinate that it depends on. The link of a loss is its link function.
"""
