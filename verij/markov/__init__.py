"""Probabilities and expected rewards, on either engine."""
