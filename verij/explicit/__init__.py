"""The engine that lists states, in numpy batches or one at a time."""
