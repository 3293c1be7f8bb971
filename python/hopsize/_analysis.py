"""From samples to frames, spectra and librosa's features."""

from collections.abc import Callable, Sequence
from typing import Any

from . import _from_spectra, _options
from ._arrays import Array, Tensor
from ._checks import flag
from ._frameworks import adopt
from ._options import Given
from ._padding import padded
from ._plans import Plan, Window, result_shape
from ._results import destination
from ._tracing import uncompiled
from ._transposed import refuse_transposed


def _signal(y: Tensor | None) -> Array:
    if y is None:
        raise ValueError("y must be given")
    signal = adopt(y, "y")
    signal.require_axes(1, "[..., samples]")
    return signal


def _has_two_sides(signal: Array, onesided: bool | None) -> bool:
    is_complex = signal.dtype.startswith("complex")
    if onesided is None:
        return is_complex
    if flag("onesided", onesided) and is_complex:
        raise ValueError(f"onesided=True needs a real signal, but y has dtype {signal.dtype}")
    return not onesided


def _run(y: Tensor | None, make_plan: Callable[[str, Given], Plan], given: Given) -> Tensor:
    """The result is [..., values, frames], however it lies in memory."""
    signal = _signal(y)
    if make_plan is _options.stft and _has_two_sides(signal, given["onesided"]):
        make_plan = _options.two_sided_stft
    samples, given = padded(signal, given)
    analysis = make_plan(signal.where(given["device"]), given)
    refuse_transposed(signal, analysis.n_fft)
    shape = signal.shape[:-1] + result_shape(analysis, analysis.results(samples.shape[-1]))
    default = signal.complex_dtype if analysis.is_complex else signal.real_dtype
    swap = None if analysis.frames_last else -2
    result, view = destination(signal, shape, 2, default, given["out"], given["dtype"], swap)
    signal.run(analysis, (samples.view(1),), (view,), given["threads"])
    return signal.export(result)


@uncompiled
def frame(
    x: Tensor,
    *,
    frame_length: int,
    hop_length: int,
    window: Window = "boxcar",
    center: bool = False,
    pad_mode: str = "constant",
    preemphasis: float = 0.0,
    dtype: Any = None,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """Windowed frames: from [..., samples] to [..., frame_length, frames].

    The defaults give the values of `librosa.util.frame`. With `window="hann", center=True` these
    are the frames that `stft` transforms. Each frame is contiguous in memory.
    """
    return _run(x, _options.frame, locals())


@uncompiled
def stft(
    y: Tensor,
    *,
    n_fft: int = 2048,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Window = "hann",
    center: bool = True,
    dtype: Any = None,
    pad_mode: str = "constant",
    onesided: bool | None = None,
    window_align: str = "center",
    preemphasis: float = 0.0,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The short-time Fourier transform, as `librosa.stft`.

    Parameters
    ----------
    y : [..., samples], real or complex
    n_fft
        From 2 to 2**20. Sizes made of 2, 3, 5 and 7 are the fastest.
    hop_length
        Default: win_length // 4.
    win_length
        Default: n_fft.
    window
        "povey" or what `scipy.signal.get_window` takes, such as ("tukey", 0.25), periodic unless
        the name ends in "_symmetric"; or win_length values; or a function of win_length.
    center
        Pads n_fft // 2 samples on each side, so that frame t is centred on t * hop_length.
    pad_mode
        "constant", "reflect", "edge", "symmetric", "wrap" or "linear_ramp", as in `numpy.pad`.
    onesided
        False, the default for a complex y, gives all n_fft bins, in `numpy.fft.fftfreq`'s order.
    window_align
        Where a window shorter than n_fft sits in its frame: "center" or "left".
    preemphasis
        Filters the clip first: y[n] - preemphasis * y[n - 1].

    Returns
    -------
    [..., n_fft // 2 + 1, frames], complex. Each frame is contiguous in memory.
    """
    return _run(y, _options.stft, locals())


@uncompiled
def spectrogram(
    y: Tensor,
    *,
    power: float = 2.0,
    n_fft: int = 2048,
    hop_length: int | None = None,
    win_length: int | None = None,
    window: Window = "hann",
    center: bool = True,
    dtype: Any = None,
    pad_mode: str = "constant",
    window_align: str = "center",
    preemphasis: float = 0.0,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """`abs(stft(y)) ** power` in one pass: from [..., samples] to [..., n_fft // 2 + 1, frames].

    The other arguments are those of `stft`. Each frame is contiguous in memory.
    """
    return _run(y, _options.spectrogram, locals())


@uncompiled
def melspectrogram(
    y: Tensor | None = None,
    *,
    sr: float = 22050,
    S: Tensor | None = None,
    n_fft: int = 2048,
    hop_length: int | None = 512,
    win_length: int | None = None,
    window: Window = "hann",
    center: bool = True,
    pad_mode: str = "constant",
    power: float = 2.0,
    n_mels: int = 128,
    fmin: float = 0.0,
    fmax: float | None = None,
    htk: bool = False,
    norm: str | float | None = "slaney",
    dtype: Any = None,
    window_align: str = "center",
    preemphasis: float = 0.0,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """As `librosa.feature.melspectrogram`: from [..., samples] to [..., n_mels, frames].

    The filters span `fmin` to `fmax` (default: sr / 2) on Slaney's scale, or on HTK's with `htk`.
    `norm` is "slaney" for filters of equal area, None for peaks of 1, or p > 0 for a p-norm of 1.
    `S`, [..., bins, frames], is a spectrogram to take in place of `y`, which is slower than the one
    pass from `y`. The other arguments are those of `spectrogram`.
    """
    if S is not None:
        return _from_spectra.melspectrogram(locals())
    return _run(y, _options.melspectrogram, locals())


@uncompiled
def mfcc(
    y: Tensor | None = None,
    *,
    sr: float = 22050,
    S: Tensor | None = None,
    n_mfcc: int = 20,
    dct_type: int = 2,
    norm: str | None = "ortho",
    lifter: float = 0,
    mel_norm: str | float | None = "slaney",
    ref: float = 1.0,
    top_db: float | None = 80.0,
    n_fft: int = 2048,
    hop_length: int | None = 512,
    win_length: int | None = None,
    window: Window = "hann",
    center: bool = True,
    pad_mode: str = "constant",
    power: float = 2.0,
    n_mels: int = 128,
    fmin: float = 0.0,
    fmax: float | None = None,
    htk: bool = False,
    dtype: Any = None,
    window_align: str = "center",
    preemphasis: float = 0.0,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """As `librosa.feature.mfcc`: from [..., samples] to [..., n_mfcc, frames].

    The DCT of `power_to_db(melspectrogram(y), ref=ref, top_db=top_db)`, where `top_db` works on
    each clip alone and None turns it off. `norm` is "ortho" or None. `S`, [..., mels, frames], is
    decibels to take in place of `y`. `dct_type` is from 1 to 4. A callable `ref` is not supported.
    The other arguments are those of `melspectrogram`.
    """
    if S is not None:
        return _from_spectra.mfcc(locals())
    return _run(y, _options.mfcc, locals())


@uncompiled
def bands(
    y: Tensor,
    *,
    sr: float = 22050,
    edges: Sequence[float] = (0, 200, 2000, 16000),
    measure: str = "dbfs",
    floor_db: float = -120.0,
    n_fft: int = 1024,
    hop_length: int | None = 512,
    win_length: int | None = None,
    window: Window = "hann",
    center: bool = True,
    dtype: Any = None,
    pad_mode: str = "constant",
    window_align: str = "center",
    preemphasis: float = 0.0,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The level of each frequency band: from [..., samples] to [..., len(edges) - 1, frames].

    Parameters
    ----------
    edges
        Band b holds the bins with edges[b] < f <= edges[b + 1], in hertz.
    measure
        "dbfs": a full-scale sine inside the band reads 0. "magnitude": S, the sum of the bins'
        magnitudes. "magnitude_db": 10 log10(S**2 / (n_fft * the band's bins)) + 20.
    floor_db
        The lowest level in decibels, which silence reads.

    The other arguments are those of `stft`.
    """
    return _run(y, _options.bands, locals())
