"""How far music lies from A440."""

from math import isnan
from typing import Any

import numpy as np

from . import _core, _options
from ._analysis import _signal
from ._arrays import Array, Tensor
from ._checks import unsupported, warn
from ._frameworks import adopt
from ._from_spectra import transform_size
from ._host_values import refuse_capture
from ._padding import padded
from ._plans import Window, plan
from ._tracing import uncompiled
from ._transposed import refuse_transposed


def spectra(S: Tensor, n_fft: int | None) -> tuple[Array, int]:
    """With the size of its transform, which is `n_fft` only if that fits its bins."""
    source = adopt(S, "S")
    source.require_axes(2, "[..., bins, frames]")
    if source.shape[-2] < 2:
        raise ValueError(f"S has shape {source.shape}, but must have at least 2 bins")
    return source, transform_size(source, n_fft)


def framing(given: _options.Given) -> dict[str, Any]:
    names = "n_fft", "hop_length", "win_length", "window", "center", "pad_mode"
    return _options._keywords({name: given[name] for name in names})


def estimate(source: Array, axes: int, given: _options.Given, **options: Any) -> float:
    """From samples, with one axis to a clip, or from spectra, with two."""
    refuse_capture(source.native, "the tuning is estimated: pass a number as tuning")
    try:
        source = source.addressable()
    except ValueError:
        raise ValueError(
            f"{source.name} is being traced, but an estimate of its tuning needs its values: "
            "pass a number as tuning"
        ) from None
    kind = "tuning" if axes == 1 else "tuning_of_spectra"
    estimator = plan(kind, source.where(given["device"]), sr=given["sr"], **options)
    if axes == 1:
        refuse_transposed(source, 2 * estimator.values)
    result = np.empty(1)
    place = _core.address_of(result), "float64", (1,), None, False, result
    view = source.view(1) if axes == 1 else source.swapped().view(2)
    source.run(estimator, (view,), (place,), given["threads"])
    if isnan(tuning := result.item()):
        warn(f"{source.name} has no spectral peak to estimate a tuning from, so that is 0")
        return 0.0
    return float(tuning)


def of_signal(given: _options.Given, **options: Any) -> float:
    samples, given = padded(_signal(given["y"]), given)
    return estimate(samples, 1, given, **options, **framing(given))


@uncompiled
def estimate_tuning(
    y: Tensor | None = None,
    *,
    sr: float = 22050,
    S: Tensor | None = None,
    n_fft: int | None = 2048,
    resolution: float = 0.01,
    bins_per_octave: int = 12,
    hop_length: int | None = None,
    fmin: float = 150.0,
    fmax: float = 4000.0,
    threshold: float = 0.1,
    win_length: int | None = None,
    window: Window = "hann",
    center: bool = True,
    pad_mode: str = "constant",
    ref: Any = None,
    device: Any = None,
    threads: int | None = None,
) -> float:
    """As `librosa.estimate_tuning`: how far the notes lie above A440's, in bins, in [-0.5, 0.5).

    It is the most common deviation, to `resolution`, of the stronger half of the spectral peaks
    from `fmin` to `fmax`. A peak exceeds `threshold` times its frame's maximum, or else the number
    `ref`. All clips give one number together, for which the call waits. `S`, [..., bins, frames],
    is spectra to take in place of `y`. The other arguments are those of `stft`.
    """
    given = locals()
    if getattr(ref, "__name__", None) in ("max", "amax"):
        ref = None
    elif callable(ref):
        unsupported("ref", ref, "use a number, or None for each frame's maximum")
    names = "resolution", "bins_per_octave", "fmin", "fmax", "threshold"
    options = {name: given[name] for name in names} | {"ref": ref}
    if S is None:
        return of_signal(given, **options)
    source, size = spectra(S, n_fft)
    return estimate(source, 2, given, n_fft=size, **options)
