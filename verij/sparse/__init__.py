"""Numerical methods on sparse matrices, each with bounds on its error."""
