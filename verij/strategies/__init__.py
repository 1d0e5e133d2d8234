"""Supervisors and schedulers as they are stored: over field paths, apart from any compilation."""
