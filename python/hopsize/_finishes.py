"""The steps of some extractors that depend on a clip's length, as `Finish` describes them."""

from collections.abc import Callable
from typing import TypeAlias

from ._arrays import Tensor
from ._clips import filled, library_of

Compute: TypeAlias = Callable[..., Tensor]
Fit: TypeAlias = Callable[[Tensor], Tensor]


def _rounded_up(size: int, multiple: int) -> int:
    return (size + multiple - 1) // multiple * multiple


def clap(samples: int, padding: str, copies: int, compute: Compute, fit: Fit, y: Tensor) -> Tensor:
    """Repeats a short clip, and adds the axis of the crops."""
    library, length = library_of(y), y.shape[-1]
    if 0 < length < samples and padding in ("repeat", "repeatpad"):
        times = samples // length + (padding == "repeat")
        y = library.tile(y, (1,) * (y.ndim - 1) + (times,))[..., :samples]
    return library.stack([compute(fit(y))] * copies, -3)


def frames_to_multiple(multiple: int, compute: Compute, fit: Fit, y: Tensor) -> Tensor:
    mels = compute(fit(y))
    return filled(mels, -1, _rounded_up(mels.shape[-1], multiple))


def gemma4(hop: int, bias: int, compute: Compute, fit: Fit, y: Tensor) -> Tensor:
    """Leaves room for the frames of a clip that was extended to a multiple of 128."""
    y = fit(y)
    return filled(compute(y), -2, max((_rounded_up(y.shape[-1], 128) + bias) // hop, 0))


def seamless(stride: int, value: float, compute: Compute, fit: Fit, y: Tensor) -> Tensor:
    """Fills the frames up to an even number before it stacks them."""
    frames = compute(fit(y), stack=None)
    *batch, length, values = frames.shape
    stacks = _rounded_up(length, 2) // stride
    frames = filled(frames, -2, _rounded_up(length, 2), value)[..., : stacks * stride, :]
    return frames.reshape(*batch, stacks, stride * values)


def granite5(hop: int, compute: Compute, fit: Fit, y: Tensor) -> Tensor:
    """Keeps the last frame only if that makes their number even, and extends the clip to it."""
    y = fit(y)
    hops = y.shape[-1] // hop
    if hops % 2 == 0:
        return compute(y, last_frame="drop")
    return compute(y, max(y.shape[-1], hops * hop + 1))
