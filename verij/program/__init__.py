"""The step program: all that the engines know of a model."""
