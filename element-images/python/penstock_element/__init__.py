"""Write a Penstock element as a decorated function or class. Its description comes from the type hints."""

from ._declarations import Field, Group, Input, Late, Output, Parameter, Refused, Secret, State, copied
from ._definition import element
from ._hints import DescriptionError

__all__ = [
    "DescriptionError",
    "Field",
    "Group",
    "Input",
    "Late",
    "Output",
    "Parameter",
    "Refused",
    "Secret",
    "State",
    "copied",
    "element",
]
