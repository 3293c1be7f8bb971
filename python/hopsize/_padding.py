"""The pad modes that no plan has. A wrap needs the clip's other end, and so cannot be streamed."""

import numpy as np

from ._arrays import Array, Tensor
from ._checks import count, flag, unsupported
from ._clips import library_of
from ._options import Given

_OF_A_COPY = ("wrap", "linear_ramp")


def _wrapped(signal: Array, width: int) -> Tensor:
    turns, rest = divmod(width, signal.shape[-1])
    x = signal.native
    parts = [x[..., signal.shape[-1] - rest :], *[x] * (2 * turns + 1), x[..., :rest]]
    return library_of(signal.native).concatenate(parts, -1)


def _ramped(signal: Array, width: int) -> Tensor:
    def typed(values: Tensor) -> Tensor:
        return signal.from_numpy(np.array(values, signal.real_dtype))

    x = signal.native * typed([2**-15]) if signal.dtype == "int16" else signal.native
    rise = np.arange(width) / width
    parts = [x[..., :1] * typed(rise), x, x[..., -1:] * typed(rise[::-1])]
    return library_of(signal.native).concatenate(parts, -1)


def padded(signal: Array, given: Given) -> tuple[Array, Given]:
    """The signal and the arguments, as a plan takes them."""
    mode = given.get("pad_mode", "constant")
    if mode not in (*_OF_A_COPY, "empty", None) or "center" not in given:
        return signal, given
    is_used = flag("center", given["center"]) and signal.shape[-1] > 0
    if mode == "empty" or not is_used:
        return signal, {**given, "pad_mode": "constant"}
    if mode is None:
        return signal, given
    if given.get("preemphasis", 0) != 0:
        unsupported("preemphasis", given["preemphasis"], f"pad_mode={mode!r} would come before it")
    name = "n_fft" if "n_fft" in given else "frame_length"
    width = count(name, given[name], 2, 2**20) // 2
    longer = (_wrapped if mode == "wrap" else _ramped)(signal, width)
    return signal.sibling(longer), {**given, "pad_mode": "constant", "center": False}
