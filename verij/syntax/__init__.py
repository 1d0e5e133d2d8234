"""Java text to syntax trees."""
