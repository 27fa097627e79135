"""The figures, one module a problem, and the plots that they share."""
