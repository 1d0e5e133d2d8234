"""Supervisors: computing and storing them."""
