"""CompactRBF: the smallest accurate network for a raw table. docs/compact.md explains it."""
