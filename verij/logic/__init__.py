"""Formulas, and checking them on either engine."""
