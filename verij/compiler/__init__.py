"""Typed trees to step programs, by partial evaluation."""
