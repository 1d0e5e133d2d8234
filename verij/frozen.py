"""The decorator for tree nodes."""

from dataclasses import dataclass
from typing import dataclass_transform


@dataclass_transform(frozen_default=True, eq_default=False)
def frozen[T](cls: type[T]) -> type[T]:
    """A dataclass compared by identity. mypy enforces immutability: doing so at run time triples start-up cost."""
    cls.__doc__ = cls.__doc__ or cls.__name__  # or dataclass() spends time deriving one
    return dataclass(eq=False, repr=False)(cls)
