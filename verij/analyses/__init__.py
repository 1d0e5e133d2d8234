"""What the commands compute. Each returns data and prints nothing."""
