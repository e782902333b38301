"""One stream of bits, and the views of it that several tests share."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

WIDEST = 16


class Bits:
    def __init__(self, values: NDArray[np.uint8]) -> None:
        self.values = values
        """A 0 or a 1 in each element."""
        self.count = len(values)

    def blocks(self, size: int) -> NDArray[np.uint8]:
        """A row for each whole block."""
        return self.values[: self.count // size * size].reshape(-1, size)

    @cached_property
    def walk(self) -> NDArray[np.int32]:
        """The running sum, with a zero as -1."""
        return np.cumsum(2 * self.values.view(np.int8) - 1, dtype=np.int32)

    def windows(self, width: int) -> NDArray[np.uint16]:
        """For each position, the `width` bits that start there, wrapping round at the end."""
        return self._widest_windows >> np.uint16(WIDEST - width)

    @cached_property
    def _widest_windows(self) -> NDArray[np.uint16]:
        windows = np.resize(self.values, self.count + WIDEST - 1).astype(np.uint16)
        for width in (1, 2, 4, 8):
            windows = (windows[:-width] << np.uint16(width)) | windows[width:]
        return windows
