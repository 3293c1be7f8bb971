"""A plan stage by stage, for derivatives of any order and for `torch.func`.

Its linear stages stay hopsize's kernels, which are each other's derivatives. The few others are
written in torch's own operations.
"""

from dataclasses import replace
from functools import lru_cache
from itertools import groupby
from math import prod
from typing import Any

import torch
from torch import Tensor

from .._core import Operation
from .._tracing import is_recording, refuse_traced
from . import _kernels
from ._kernels import Call


class _Linear(torch.autograd.Function):
    """Runs `call`, or its adjoint if given a `clip_shape`. `plain` is `call` without offsets."""

    @staticmethod
    def forward(x: Tensor, call: Call, plain: Call, clip_shape: Any) -> Tensor:
        if is_recording(torch):
            refuse_traced(x, "the input of a second or forward-mode derivative")
        return _kernels.backward(plain, x, clip_shape) if clip_shape else _kernels.forward(call, x)

    @staticmethod
    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
        x, _, ctx.plain, ctx.clip_shape = inputs
        ctx.dtype = x.dtype
        ctx.reverse = None if ctx.clip_shape else tuple(x.shape[-ctx.plain.operation.input_axes :])

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        slope = _Linear.apply(gradient, ctx.plain, ctx.plain, ctx.reverse)
        return slope.to(ctx.dtype), None, None, None

    @staticmethod
    def jvp(ctx: Any, tangent: Tensor, *unused: Any) -> Tensor:
        return _Linear.apply(tangent, ctx.plain, ctx.plain, ctx.clip_shape)

    @staticmethod
    def vmap(info: Any, axes: Any, x: Tensor, call: Call, plain: Call, clip_shape: Any) -> Any:
        calls = (replace(each, lengths=[*each.lengths] * info.batch_size) for each in (call, plain))
        return _Linear.apply(x.movedim(axes[0], 0), *calls, clip_shape), 0


def _raised(base: Tensor, exponent: float) -> Tensor:
    """With a slope of zero at zero, as the kernels have."""
    if exponent == 1:
        return base
    # Below this, the second derivative of a root would overflow.
    is_zero = base < torch.finfo(base.dtype).tiny ** 0.5
    return base.masked_fill(is_zero, 1).pow(exponent).masked_fill(is_zero, 0)


def _squares(x: Tensor) -> Tensor:
    return x.real.square() + x.imag.square()


def _power(x: Tensor, is_filled: Tensor, exponent: float, epsilon: float, floor: float) -> Tensor:
    return _raised((_squares(x) + epsilon).clamp(floor), exponent / 2)


def _phasor(x: Tensor, is_filled: Tensor, floor: float) -> Tensor:
    size = _raised(_squares(x), 0.5)
    return torch.cat([size.log1p(), x.real / size.clamp(floor), x.imag / size.clamp(floor)], -1)


def _logarithm(
    x: Tensor, is_filled: Tensor, epsilon: float, floor: float, scale: float, offset: float
) -> Tensor:
    return (x.masked_fill(is_filled, 1) + epsilon).clamp(floor).log2() * scale + offset


def _clamp(x: Tensor, is_filled: Tensor, span: float, is_relative: bool) -> Tensor:
    if x.numel() == 0:
        return x
    largest = x.masked_fill(is_filled, torch.finfo(x.dtype).min).amax((-2, -1), keepdim=True)
    return torch.where(x < largest - span, largest - span, x)


def _standardize(
    x: Tensor, is_filled: Tensor, divides: bool, ddof: int, inside: float, outside: float
) -> Tensor:
    frames = (~is_filled).sum(-2, keepdim=True)
    # About the first frame, so that a constant row has no variance at all.
    x = (x - x[..., :1, :]).masked_fill(is_filled, 0)
    x = (x - x.sum(-2, keepdim=True) / frames.clamp(1)).masked_fill(is_filled, 0)
    if not divides:
        return x
    variance = x.square().sum(-2, keepdim=True) / (frames - ddof).clamp(1)
    return x / (_raised(variance + inside, 0.5) + outside)


_STAGES: dict[str, Any] = {
    "power": _power,
    "phasor": _phasor,
    "logarithm": _logarithm,
    "clamp": _clamp,
    "standardize": _standardize,
}


@lru_cache(maxsize=32)
def _steps(operation: Operation) -> list[tuple[Any, ...]]:
    """Each other stage as it is described; each run of linear ones, with and without offsets, and
    the plan up to its end."""
    steps: list[tuple[Any, ...]] = []
    end = 0
    for stage, run in groupby(operation.stages()):
        begin, end = end, end + len(list(run))
        parts = (begin, end, True), (begin, end, False), (0, end, True)
        steps.append(
            stage if stage[0] != "linear" else (*stage, *(operation.part(*p) for p in parts))
        )
    return steps


def by_stages(call: Call, x: Tensor) -> Tensor:
    """What `_kernels.forward` gives."""
    operation = call.operation
    if operation.stages() == [("linear",)]:
        return _Linear.apply(x, call, call, None)
    batch, items = x.shape[: -operation.input_axes], x.shape[-operation.input_axes]
    lengths = call.lengths or [items] * prod(batch)
    # Decibels start at single values.
    x = x if _steps(operation)[0][0] == "linear" else x.to(_kernels.real_dtype(x)).unsqueeze(-1)
    is_filled = torch.zeros((), dtype=torch.bool, device=x.device)
    own = call
    for name, *given in _steps(operation):
        if name != "linear":
            x = _STAGES[name](x, is_filled, *given)
            continue
        part, plain, so_far = given
        x = _Linear.apply(x, replace(own, operation=part), replace(own, operation=plain), None)
        x = x.mT if part.frames_last else x
        counts = [so_far.computed_results(length, call.pad_to) for length in lengths]
        ends = torch.tensor(counts, dtype=torch.int64, device=x.device).reshape(*batch, 1, 1)
        is_filled = torch.arange(x.shape[-2], device=x.device)[:, None] >= ends
        own = Call(part, counts if min(counts, default=0) < x.shape[-2] else ())
    x = x.masked_fill(is_filled, operation.fill)
    return x.squeeze(-1) if operation.result_axes == 1 else x.mT if operation.frames_last else x
