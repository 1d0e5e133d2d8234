"""A model checker and controller synthesiser for models written in Java."""

__version__ = "0.1.0"
