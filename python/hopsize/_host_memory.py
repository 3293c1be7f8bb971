"""Memory for NumPy results."""

from typing import Any

import numpy as np

from . import _core

_ALIGNMENT = 64
_HUGE_PAGE = 2 << 20
_BYTE = np.dtype(np.uint8)

# From here on malloc maps new pages each time, and the system's clearing of them takes half as
# long as an STFT does. So the last such result's memory serves the next one of about its size.
_LEAST_RECYCLED = 32 << 20
_MOST_RECYCLED = 512 << 20


def empty(shape: tuple[int, ...], dtype: Any, size: int) -> tuple[Any, int]:
    """An aligned array of `size` bytes, and its address."""
    is_recycled = _LEAST_RECYCLED <= size <= _MOST_RECYCLED
    memory = _core.recycled_bytes(size) if is_recycled else np.empty(size + _ALIGNMENT, _BYTE)
    start = _core.address_of(memory)
    offset = -start % _ALIGNMENT
    if size >= _HUGE_PAGE:
        _core.advise_huge_pages(start, size)
    return np.ndarray(shape, dtype, memory, offset), start + offset
