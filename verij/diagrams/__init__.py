"""Decision diagrams. Only this package touches CUDD."""
