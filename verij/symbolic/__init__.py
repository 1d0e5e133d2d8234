"""The engine that holds sets of states as binary decision diagrams."""
