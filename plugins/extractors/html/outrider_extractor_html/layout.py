"""The page's boxes as arrays, so that anything known about blocks can be summed over them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .blocks import Block, Box

Array = NDArray[Any]
LEVELS = 5


class Layout:
    """A group is a box together with the wrappers that hold exactly the same blocks."""

    def __init__(self, blocks: Sequence[Block], boxes: Sequence[Box]) -> None:
        self.size = len(blocks)
        self.box = np.array([block.box for block in blocks])
        self.start = np.array([box.start for box in boxes])
        self.end = np.array([box.end for box in boxes])
        self.parent = np.array([box.parent for box in boxes])
        self._jumps = [self.parent]
        """Each box's parent, its second ancestor, its fourth, and so on."""
        while (further := self._jumps[-1][self._jumps[-1]]).any():
            self._jumps.append(further)
        groups, kinds = [0], [0]
        known: dict[tuple[int, str, str], int] = {}
        for index, box in enumerate(boxes[1:], 1):
            outer = boxes[box.parent]
            same = outer.start == box.start and outer.end == box.end
            groups.append(groups[box.parent] if same else index)
            key = (kinds[box.parent], box.tag, box.names.partition(" ")[0].rstrip("0123456789"))
            kinds.append(known.setdefault(key, len(known) + 1))
        self.group = np.array(groups)
        self.kind = np.array(kinds)
        """Boxes that are reached by the same tags and classes, such as a list's cards, share one."""
        self.above = self.group[self.parent[self.group]]
        own = self.group[self.box]
        self.levels = [np.where(self.end[own] - self.start[own] > 1, own, self.above[own])]
        """For each block, the smallest group with other blocks in it, the next larger, and so on."""
        for _ in range(LEVELS - 1):
            self.levels.append(self.above[self.levels[-1]])
        is_heading = np.array([block.kind == "heading" for block in blocks])
        self.section = np.cumsum(is_heading)
        self.heading = np.maximum.accumulate(np.where(is_heading, np.arange(self.size), 0))

    def in_boxes(self, values: Array) -> Array:
        """Sum values of blocks (in the first axis) over each box."""
        running = _running(values)
        summed: Array = running.take(self.end, axis=0) - running.take(self.start, axis=0)
        return summed

    def nearby(self, values: Array, *windows: tuple[int, int]) -> Array:
        """For each window, sum values over the blocks from so many to so many places away."""
        places = np.add(windows, (0, 1))[:, :, None] + np.arange(self.size)
        edges = _running(values).take(places, axis=0, mode="clip")
        summed: Array = edges[:, 1] - edges[:, 0]
        return summed

    def down_paths(self, values: Array, combine: np.ufunc) -> Array:
        """Combine values of boxes along each path from the root, whose value must be neutral."""
        for reach in self._jumps:
            values = combine(values, values.take(reach, axis=0))
        return values

    def shared_with(self, block: int) -> Array:
        """Return, for each block, the smallest box that holds both it and `block`."""
        holds = (self.start <= block) & (block < self.end)
        shared: Array = self.down_paths(np.where(holds, np.arange(len(holds)), 0), np.maximum)[
            self.box
        ]
        return shared


def _running(values: Array) -> Array:
    running = np.zeros((len(values) + 1, *values.shape[1:]))
    values.cumsum(axis=0, out=running[1:])
    return running


def by_key(keys: Array, values: Array) -> Array:
    """Sum values over the items that share a key, and give each item its sum."""
    return np.bincount(keys, values)[keys]
