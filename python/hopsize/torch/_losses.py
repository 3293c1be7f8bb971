"""Multi-resolution spectral losses."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from .._checks import count, unsupported
from ._functions import require_a_frame
from ._kernels import real_dtype
from ._loss_op import spectral_loss


def _sizes(name: str, values: Sequence[int], resolutions: int) -> list[int]:
    if len(values) != resolutions or resolutions == 0:
        raise ValueError(f"{name}={values!r} must have one value for each of n_ffts, and some")
    return [count(name, value, 1) for value in values]


def _widened(signal: Tensor) -> Tensor:
    """As the kernels read it. A type that they refuse stays as it is."""
    if signal.dtype == torch.int16:
        return signal.double() / 32768
    return signal.double() if signal.is_floating_point() else signal


def _may_need_gradient(signal: Tensor) -> int:
    """torch.jit.trace records no list of bools, and its graph runs with or without gradients."""
    return int(torch.jit.is_tracing() or (torch.is_grad_enabled() and signal.requires_grad))


class _Recipe(NamedTuple):
    """The defaults of a loss."""

    n_ffts: Sequence[int]
    hop_lengths: Sequence[int] | None
    win_lengths: Sequence[int] | None
    weights: tuple[float, float, float]
    floor: float
    n_mels: Sequence[int] = ()
    power_floor: float = 0
    sums: bool = False
    """Whether resolutions are added up, and not averaged."""


_WAVEGAN = _Recipe((1024, 2048, 512), (120, 240, 50), (600, 1200, 240), (1, 1, 0), 1e-4)
_SEVEN_SIZES = _Recipe(
    (32, 64, 128, 256, 512, 1024, 2048), None, None, (0, 1, 0), 1e-5, (5, 10, 20, 40, 80, 160, 320)
)
_STFT_RECIPES = {
    None: _WAVEGAN,
    "auraloss": _WAVEGAN._replace(floor=1e-20, power_floor=1e-8),
    "descript": _Recipe((2048, 512), None, None, (0, 2 / math.log(10), 1), 1e-5, sums=True),
}
_MEL_RECIPES = {
    None: _SEVEN_SIZES,
    "auraloss": _Recipe((1024,), None, None, (1, 1, 0), 1e-20, (128,), power_floor=1e-8),
    "descript": _SEVEN_SIZES._replace(weights=(0, 1 / math.log(10), 0), sums=True),
}


def _recipe(known: dict[str | None, _Recipe], like: str | None) -> _Recipe:
    if like not in known:
        unsupported("like", like, f"use one of {', '.join(map(repr, known))}")
    return known[like]


class _SpectralLoss(torch.nn.Module):
    def __init__(
        self,
        recipe: _Recipe,
        n_ffts: Sequence[int] | None,
        hop_lengths: Sequence[int] | None,
        win_lengths: Sequence[int] | None,
        given: tuple[float | None, ...],
        floor: float | None,
    ) -> None:
        super().__init__()
        if n_ffts is None:
            n_ffts = recipe.n_ffts
            hop_lengths = hop_lengths or recipe.hop_lengths
            win_lengths = win_lengths or recipe.win_lengths
        pairs = zip(given, recipe.weights, strict=True)
        times = len(n_ffts) if recipe.sums else 1
        weights = [times * (default if weight is None else weight) for weight, default in pairs]
        floor = recipe.floor if floor is None else floor
        self._power_floor = float(recipe.power_floor)
        self.n_ffts = _sizes("n_ffts", n_ffts, len(n_ffts))
        self.win_lengths = _sizes("win_lengths", win_lengths or n_ffts, len(n_ffts))
        quarters = [max(length // 4, 1) for length in self.win_lengths]
        self.hop_lengths = _sizes("hop_lengths", hop_lengths or quarters, len(n_ffts))
        if not any(weights):
            raise ValueError("the weights convergence, log and linear must not all be 0")
        if not floor > 0:
            raise ValueError(f"floor={floor!r} must be positive")
        self.weights = [float(weight) for weight in weights]
        self.floor = float(floor)
        self.n_mels: list[int] = []
        self._mel_hertz: list[float] = []
        self._mel_kind = ""

    def forward(self, input: Tensor, target: Tensor) -> Tensor:
        """From two signals of one shape, [..., samples], to one number."""
        if input.shape != target.shape or input.numel() == 0 or input.device != target.device:
            raise ValueError(
                f"input has shape {tuple(input.shape)} on {input.device} and target "
                f"{tuple(target.shape)} on {target.device}, but they must be alike and not empty"
            )
        require_a_frame(input, max(self.n_ffts), "reflect")
        if real_dtype(input) != real_dtype(target):
            input, target = _widened(input), _widened(target)
        return spectral_loss(
            input,
            target,
            [_may_need_gradient(input), _may_need_gradient(target)],
            self.weights,
            self.floor,
            self.n_ffts,
            self.hop_lengths,
            self.win_lengths,
            self.n_mels,
            self._mel_hertz,
            self._mel_kind,
            self._power_floor,
        )


class MultiResolutionSTFTLoss(_SpectralLoss):
    """A distance between two signals' magnitudes A and B, averaged over several STFTs:

        convergence * norm(A - B) / max(norm(B), floor)
        + log * mean(abs(ln(max(A, floor)) - ln(max(B, floor))))
        + linear * mean(abs(A - B))

    B is the target's. Norms and means run over the whole batch. Frames are centred and reflected,
    with a Hann window. The default sizes are Parallel WaveGAN's.

    Parameters
    ----------
    n_ffts, hop_lengths, win_lengths
        One value for each resolution. With None, windows fill their frames and hop by a quarter.
    like
        "auraloss" or "descript": the defaults, and so the number, of that package's loss.
    """

    def __init__(
        self,
        n_ffts: Sequence[int] | None = None,
        hop_lengths: Sequence[int] | None = None,
        win_lengths: Sequence[int] | None = None,
        *,
        like: str | None = None,
        convergence: float | None = None,
        log: float | None = None,
        linear: float | None = None,
        floor: float | None = None,
    ) -> None:
        sizes = n_ffts, hop_lengths, win_lengths
        super().__init__(_recipe(_STFT_RECIPES, like), *sizes, (convergence, log, linear), floor)


class MultiResolutionMelLoss(_SpectralLoss):
    """`MultiResolutionSTFTLoss` of mel magnitudes. The default sizes are the Descript codec's.

    Parameters
    ----------
    n_mels
        One value for each of `n_ffts`.
    f_min, f_max, mel_scale, norm
        As in `MelSpectrogram`, but with librosa's defaults.
    """

    def __init__(
        self,
        sample_rate: float,
        n_ffts: Sequence[int] | None = None,
        n_mels: Sequence[int] | None = None,
        hop_lengths: Sequence[int] | None = None,
        win_lengths: Sequence[int] | None = None,
        *,
        f_min: float = 0.0,
        f_max: float | None = None,
        mel_scale: str = "slaney",
        norm: str | None = "slaney",
        like: str | None = None,
        convergence: float | None = None,
        log: float | None = None,
        linear: float | None = None,
        floor: float | None = None,
    ) -> None:
        recipe, sizes = _recipe(_MEL_RECIPES, like), (n_ffts, hop_lengths, win_lengths)
        super().__init__(recipe, *sizes, (convergence, log, linear), floor)
        self.n_mels = _sizes(
            "n_mels", recipe.n_mels if n_mels is None else n_mels, len(self.n_ffts)
        )
        highest = sample_rate / 2 if f_max is None else f_max
        self._mel_hertz = [float(sample_rate), float(f_min), float(highest)]
        self._mel_kind = f"{mel_scale},{norm or 'none'}"
