"""Small arrays that the host must read, such as windows and lengths."""

import sys
from typing import Any

import numpy as np


def is_a(value: Any, module: str, kind: str) -> bool:
    """`isinstance` that imports nothing."""
    return isinstance(value, getattr(sys.modules.get(module), kind, ()))


def refuse_capture(tensor: Any, what: str) -> None:
    """A graph would replay a copy to or from host memory that is long gone."""
    on_card = is_a(tensor, "torch", "Tensor") and tensor.is_cuda
    if on_card and sys.modules["torch"].cuda.is_current_stream_capturing():
        raise ValueError(f"a CUDA graph cannot be captured while {what}")


def numpy_of(values: Any, name: str) -> Any:
    """The values as they are now, from any framework and device. Reading a card waits for it."""
    if is_a(values, "torch", "Tensor"):
        refuse_capture(values, f"{name} is read from the card: pass it on the host")
        if values.dtype == sys.modules["torch"].bfloat16:
            values = values.float()
        return values.numpy(force=True)
    if is_a(values, "cupy", "ndarray"):
        return values.get()
    return np.asarray(values)
