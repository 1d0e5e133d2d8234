"""Syntax trees to typed trees: names, types, overloads and conversions."""
