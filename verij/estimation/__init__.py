"""Statistical model checking: many random runs at once, a row of numpy columns each."""
