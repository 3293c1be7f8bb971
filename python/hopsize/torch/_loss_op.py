"""The spectral loss as one operator.

A loss is one number, so its gradient is computed along with it, a resolution at a time. Nothing
but that gradient then waits in memory for the backward pass.
"""

from typing import Any

import torch
from torch import Tensor

from . import _kernels
from ._registry import define_with_context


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
    options: dict[str, Any],
    weights: list[float],
    floor: float,
    wanted: list[int],
    sums: list[Tensor | None],
) -> Tensor:
    """Returns its loss, and adds its gradients by the signals to `sums`."""
    x, target = signals
    loss, gradients = _distance(
        _kernels.analyze(x, options), _kernels.analyze(target, options), weights, floor, wanted
    )
    for side, (gradient, earlier) in enumerate(zip(gradients, sums, strict=True)):
        if gradient is not None:
            own = _kernels.analysis_gradient(signals[side], gradient, options)
            sums[side] = own if earlier is None else earlier.add_(own)
    return loss


def _compute(
    x: Tensor,
    target: Tensor,
    wanted: list[int],
    n_ffts: list[int],
    hop_lengths: list[int],
    win_lengths: list[int],
    n_mels: list[int],
    mel_hertz: list[float],
    mel_kind: str,
    weights: list[float],
    floor: float,
) -> tuple[Tensor, Tensor, Tensor]:
    """`mel_hertz` is the rate and the filters' range, and `mel_kind` their "scale,norm"."""
    if any(len(sizes) != len(n_ffts) for sizes in (hop_lengths, win_lengths, n_mels or n_ffts)):
        raise ValueError(
            f"hop_lengths={hop_lengths}, win_lengths={win_lengths} and any n_mels must have one "
            f"value for each of n_ffts={n_ffts}"
        )
    shares = [weight / len(n_ffts) for weight in weights]
    losses = []
    sums: list[Tensor | None] = [None, None]
    for index, n_fft in enumerate(n_ffts):
        options: dict[str, Any] = {
            "n_fft": n_fft,
            "hop_length": hop_lengths[index],
            "win_length": win_lengths[index],
            "pad_mode": "reflect",
            "spectrum": "power",
            "power": 1,
        }
        if n_mels:
            options |= zip(("sr", "fmin", "fmax"), mel_hertz, strict=True)
            options |= zip(("mel_scale", "mel_norm"), mel_kind.split(","), strict=True)
            options["n_mels"] = n_mels[index]
        losses.append(_add_resolution((x, target), options, shares, floor, wanted, sums))
    total = torch.stack(losses).sum()
    of_x, of_target = (total.new_empty(0) if side is None else side for side in sums)
    return total, of_x, of_target


def _describe(x: Tensor, target: Tensor, wanted: list[int], *settings: Any) -> tuple[Tensor, ...]:
    shapes = (), *(x.shape if is_wanted else (0,) for is_wanted in wanted)
    return tuple(x.new_empty(shape, dtype=_kernels.real_dtype(x)) for shape in shapes)


def _save(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
    ctx.save_for_backward(*output[1:])
    ctx.mark_non_differentiable(*output[1:])
    ctx.set_materialize_grads(False)


def _backward(ctx: Any, gradient: Tensor | None, *unused: Any) -> tuple[Tensor | None, ...]:
    if torch.is_grad_enabled():
        raise RuntimeError("hopsize has no second derivatives")
    pairs = list(zip(ctx.saved_tensors, ctx.needs_input_grad, strict=False))
    if any(needed and saved.numel() == 0 for saved, needed in pairs):
        raise RuntimeError("this loss was traced without a gradient: trace it with requires_grad")
    scaled = [
        saved * gradient if needed and gradient is not None else None for saved, needed in pairs
    ]
    return *scaled, *[None] * (len(ctx.needs_input_grad) - 2)


spectral_loss = define_with_context(
    "spectral_loss(Tensor x, Tensor target, int[] wanted, int[] n_ffts, int[] hop_lengths, "
    "int[] win_lengths, int[] n_mels, float[] mel_hertz, str mel_kind, float[] weights, "
    "float floor) -> (Tensor, Tensor, Tensor)",
    _compute,
    _describe,
    _save,
    _backward,
)
