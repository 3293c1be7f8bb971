"""The spectral loss as one operator.

A loss is one number, so its gradient is computed along with it, a resolution at a time. Nothing
but that gradient then waits in memory for the backward pass.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import torch
from torch import Tensor

from . import _kernels
from ._analysis_ops import bind_options
from ._formulas import by_stages
from ._kernels import Call
from ._registry import gradients_by, is_transformed, register

_compiled: set[tuple[Any, ...]] = set()


def _distance(
    ours: Tensor, theirs: Tensor, weights: list[float], floor: float, wanted: list[int]
) -> tuple[Tensor, list[Tensor | None]]:
    """The weighted terms' sum, and its gradients by each of the two magnitudes."""
    convergence, logarithmic, linear = weights
    losses: list[Tensor] = []
    gradients: list[Tensor | None] = [None, None]

    def add(side: int, term: Tensor) -> None:
        earlier = gradients[side]
        gradients[side] = term if earlier is None else earlier.add_(term)

    sides = [(side, 1 - 2 * side) for side in (0, 1) if wanted[side]]
    count = ours.numel()
    if convergence or linear:
        gap = ours - theirs
    if convergence:
        size, scale = torch.linalg.vector_norm(gap), torch.linalg.vector_norm(theirs).clamp_(floor)
        losses.append(convergence * size / scale)
        slope = torch.where(size > 0, convergence / (size * scale), 0)
        for side, sign in sides:
            add(side, gap * (sign * slope))
        if wanted[1]:
            add(1, theirs * torch.where(scale > floor, -losses[0] / scale.square(), 0))
    if linear:
        losses.append(torch.linalg.vector_norm(gap, 1) * (linear / count))
        for side, sign in sides:
            add(side, gap.sign().mul_(sign * linear / count))
    if logarithmic:
        floored = ours.clamp_(floor), theirs.clamp_(floor)
        gap = torch.div(*floored).log_()
        losses.append(torch.linalg.vector_norm(gap, 1) * (logarithmic / count))
        gap.sign_()
        for side, sign in sides:
            # Below the floor a magnitude has no effect.
            divisor = torch.threshold_(floored[side], floor, torch.inf)
            zero = divisor.new_zeros(())
            add(side, torch.addcdiv(zero, gap, divisor, value=sign * logarithmic / count))
    return sum(losses[1:], losses[0]), gradients


def _add_resolution(
    signals: tuple[Tensor, Tensor],
    call: Call,
    weights: list[float],
    floor: float,
    wanted: list[int],
    sums: list[Tensor | None],
) -> Tensor:
    """Returns its loss, and adds its gradients by the signals to `sums`."""
    x, target = signals
    loss, gradients = _distance(
        _kernels.forward(call, x), _kernels.forward(call, target), weights, floor, wanted
    )
    for side, (gradient, earlier) in enumerate(zip(gradients, sums, strict=True)):
        if gradient is not None:
            own = _kernels.backward(call, gradient, (x.shape[-1],), signals[side])
            sums[side] = own if earlier is None else earlier.add_(own)
    return loss


def _resolutions(
    x: Tensor,
    n_ffts: list[int],
    hop_lengths: list[int],
    win_lengths: list[int],
    n_mels: list[int],
    mel_hertz: list[float],
    mel_kind: str,
    power_floor: float,
) -> list[Call]:
    """`mel_hertz` is the rate and the filters' range, and `mel_kind` their "scale,norm"."""
    if any(len(sizes) != len(n_ffts) for sizes in (hop_lengths, win_lengths, n_mels or n_ffts)):
        raise ValueError(
            f"hop_lengths={hop_lengths}, win_lengths={win_lengths} and any n_mels must have one "
            f"value for each of n_ffts={n_ffts}"
        )
    calls = []
    for index, n_fft in enumerate(n_ffts):
        options: dict[str, Any] = {
            "n_fft": n_fft,
            "hop_length": hop_lengths[index],
            "win_length": win_lengths[index],
            "pad_mode": "reflect",
            "spectrum": "power",
            "power": 1,
            "power_floor": power_floor,
        }
        if n_mels:
            options |= zip(("sr", "fmin", "fmax"), mel_hertz, strict=True)
            options |= zip(("mel_scale", "mel_norm"), mel_kind.split(","), strict=True)
            options["n_mels"] = n_mels[index]
        calls.append(bind_options(x, options))
    return calls


def _compile_together(calls: list[Call], x: Tensor, is_backward: bool) -> None:
    """Runs each on a little silence, since one after another would take most of a first step."""

    def rehearse(call: Call, is_backward: bool) -> None:
        operation = call.operation
        silence = x.new_zeros(2, 2 * operation.n_fft)
        if not is_backward:
            _kernels.forward(call, silence)
            return
        shape = 2, operation.results(silence.shape[-1]), operation.values
        _kernels.gradient_of(call, x.new_zeros(shape, dtype=torch.float32), silence)

    with ThreadPoolExecutor(2 * len(calls)) as pool:
        sides = [True, False] if is_backward else [False]
        for task in [pool.submit(rehearse, call, side) for side in sides for call in calls]:
            task.result()


def _compute(
    x: Tensor, target: Tensor, wanted: list[int], weights: list[float], floor: float, *sizes: Any
) -> tuple[Tensor, Tensor, Tensor]:
    calls = _resolutions(x, *sizes)
    if x.is_cuda and (key := (x.device, x.dtype, any(wanted), repr(sizes))) not in _compiled:
        _compile_together(calls, x, any(wanted))
        _compiled.add(key)
    shares = [weight / len(calls) for weight in weights]
    sums: list[Tensor | None] = [None, None]
    losses = [_add_resolution((x, target), call, shares, floor, wanted, sums) for call in calls]
    total = torch.stack(losses).sum()
    of_x, of_target = (total.new_empty(0) if side is None else side for side in sums)
    return total, of_x, of_target


def _formula(x: Tensor, target: Tensor, weights: list[float], floor: float, *sizes: Any) -> Tensor:
    convergence, logarithmic, linear = weights
    losses = []
    for call in _resolutions(x, *sizes):
        ours, theirs = by_stages(call, x), by_stages(call, target)
        size, scale = (torch.linalg.vector_norm(each) for each in (ours - theirs, theirs))
        gap = ours.clamp(floor).log() - theirs.clamp(floor).log()
        losses.append(
            convergence * size / scale.clamp(floor)
            + logarithmic * gap.abs().mean()
            + linear * (ours - theirs).abs().mean()
        )
    return torch.stack(losses).mean()


def _describe(x: Tensor, target: Tensor, wanted: list[int], *settings: Any) -> tuple[Tensor, ...]:
    shapes = (), *(x.shape if is_wanted else (0,) for is_wanted in wanted)
    return tuple(x.new_empty(shape, dtype=_kernels.real_dtype(x)) for shape in shapes)


def _save(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
    ctx.save_for_backward(*output[1:], *inputs[:2])
    ctx.settings = inputs[3:]
    ctx.mark_non_differentiable(*output[1:])
    ctx.set_materialize_grads(False)


def _backward(ctx: Any, gradient: Tensor | None, *unused: Any) -> tuple[Tensor | None, ...]:
    saved, others = ctx.saved_tensors, [None] * (len(ctx.needs_input_grad) - 2)
    if torch.is_grad_enabled() and gradient is not None:
        return *gradients_by(
            lambda *both: _formula(*both, *ctx.settings), saved[2:], gradient
        ), *others
    pairs = list(zip(saved[:2], ctx.needs_input_grad, strict=False))
    if any(needed and saved.numel() == 0 for saved, needed in pairs):
        raise RuntimeError("this loss was traced without a gradient: trace it with requires_grad")
    scaled = [
        saved * gradient if needed and gradient is not None else None for saved, needed in pairs
    ]
    return *scaled, *others


_spectral_loss = register(
    "spectral_loss(Tensor x, Tensor target, int[] wanted, float[] weights, float floor, "
    "int[] n_ffts, int[] hop_lengths, int[] win_lengths, int[] n_mels, float[] mel_hertz, "
    "str mel_kind, float power_floor) -> (Tensor, Tensor, Tensor)",
    _compute,
    _describe,
    _backward,
    _save,
)


def spectral_loss(x: Tensor, target: Tensor, wanted: list[int], *settings: Any) -> Tensor:
    if is_transformed():
        return _formula(x, target, *settings)
    return _spectral_loss(x, target, wanted, *settings)[0]
