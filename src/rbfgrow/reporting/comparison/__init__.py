"""Exhibits that set methods against each other: the frontier study, and a user's own."""
