"""Running a model one execution at a time, and the traces that record it."""
