"""One command at many values of parameters."""
