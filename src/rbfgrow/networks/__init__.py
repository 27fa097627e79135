"""Fitted models as plain arrays: evaluate and differentiate."""
