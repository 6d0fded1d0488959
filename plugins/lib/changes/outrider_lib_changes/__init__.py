"""The differences between two texts: as a patch, as hunks, and counted."""

from .edits import Edit, edits_between
from .snapshots import comparable
from .texts import Comparison, first_hunks

__all__ = ["Comparison", "Edit", "comparable", "edits_between", "first_hunks"]
