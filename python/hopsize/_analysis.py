"""From samples to frames, spectra and features."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._arrays import Array, Tensor
from ._checks import count, flag, unsupported
from ._core import Analysis
from ._frameworks import adopt
from ._plans import Window, plan, table, window_key
from ._results import destination

_MFCC_AMIN = 1e-10


def _signal(y: Tensor) -> Array:
    signal = adopt(y, "y")
    signal.require_axes(1, "[..., samples]")
    return signal


def _framing(
    n_fft: int,
    hop_length: int | None,
    win_length: int | None,
    window: Window,
    center: bool,
    pad_mode: str,
    window_align: str,
    preemphasis: float,
) -> dict[str, Any]:
    return {
        "n_fft": n_fft,
        "hop_length": hop_length,
        "win_length": win_length,
        "window": window_key(window, n_fft if win_length is None else win_length),
        "padding": "center" if flag("center", center) else "none",
        "pad_mode": pad_mode,
        "window_align": window_align,
        "preemphasis": preemphasis,
    }


def _mel(
    sr: float, n_mels: int, fmin: float, fmax: float | None, htk: bool, norm: str | None
) -> dict[str, Any]:
    return {
        "sr": sr,
        "spectrum": "power",
        "n_mels": count("n_mels", n_mels),
        "fmin": fmin,
        "fmax": fmax,
        "mel_scale": "htk" if flag("htk", htk) else "slaney",
        "mel_norm": norm,
        "layout": "frames_last",
    }


def _mel_signal(y: Tensor | None, S: Tensor | None) -> Array:
    if S is not None:
        raise ValueError("S is not supported: pass the samples as y, which is also faster")
    if y is None:
        raise ValueError("y must be given")
    return _signal(y)


def _run(
    analysis: Analysis,
    signal: Array,
    dtype: Any,
    threads: int | None,
    out: Tensor | None,
    transposed: bool = False,
) -> Tensor:
    shape = signal.shape[:-1] + analysis.clip_shape(signal.shape[-1])
    default = signal.complex_dtype if analysis.is_complex else signal.real_dtype
    result, view = destination(signal, shape, 2, default, out, dtype, -2 if transposed else None)
    analysis.run(signal.view(1), view, (), None, signal.how(threads))
    return signal.export(result)


def _clip_lengths(lengths: Any, signal: Array) -> list[int]:
    values = np.asarray(lengths.tolist() if hasattr(lengths, "tolist") else lengths)
    if values.shape != signal.shape[:-1] or (values.size and values.dtype.kind != "i"):
        raise ValueError(
            f"lengths has shape {values.shape} and dtype {values.dtype}, but must be integers "
            f"of shape {signal.shape[:-1]}, one for each clip"
        )
    flat: list[int] = values.ravel().tolist()
    return flat


def features(
    y: Tensor,
    preset: str,
    lengths: Tensor | Sequence[int] | None = None,
    pad_to: int | None = None,
    *,
    dtype: Any = None,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
    **overrides: Any,
) -> Tensor:
    """A model's input features, in that model's layout.

    Parameters
    ----------
    y : [..., samples]
        Audio in [-1, 1], or int16, at the preset's sample rate.
    preset
        One of `presets()`.
    lengths : [...]
        Each clip's own sample count. Frames past a clip's end are zero.
    pad_to
        Extends each clip with zeros, or cuts it, to this many samples. Whisper wants 480000.
    dtype
        float32 by default; float16 or bfloat16 halves the result.
    **overrides
        Any field of the preset, such as `n_mels=64` or `standardize=False`. An unknown name
        raises an error that lists them all.

    Returns
    -------
    [..., mels, frames] or [..., frames, mels]; with `lengths`, that and the frame counts, [...].
    """
    signal = _signal(y)
    if not isinstance(preset, str):
        raise ValueError(f"preset={preset!r} must be one of the names in presets()")
    if "window" in overrides:
        overrides["window"] = window_key(overrides["window"], overrides.get("win_length"))
    if "filters" in overrides:
        overrides["filters"] = table("filters", overrides["filters"], 2)
    analysis = plan(Analysis.of_preset, signal.where(device), preset, **overrides)

    if pad_to is not None:
        pad_to = count("pad_to", pad_to)
    sizes = () if lengths is None else _clip_lengths(lengths, signal)
    batch = signal.shape[:-1]
    shape = batch + analysis.clip_shape(signal.shape[-1] if pad_to is None else pad_to)
    default = signal.complex_dtype if analysis.is_complex else "float32"
    result, view = destination(signal, shape, 2, default, out, dtype)
    analysis.run(signal.view(1), view, sizes, pad_to, signal.how(threads))
    if lengths is None:
        return signal.export(result)
    counts = [analysis.frames(size if pad_to is None else pad_to) for size in sizes]
    return signal.export(result), signal.export(signal.from_counts(counts).reshape(batch))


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
    signal = _signal(x)
    size = count("frame_length", frame_length)
    framing = _framing(size, hop_length, None, window, center, pad_mode, "center", preemphasis)
    analysis = plan(Analysis.of_options, signal.where(device), spectrum="none", **framing)
    return _run(analysis, signal, dtype, threads, out, transposed=True)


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
    window_align: str = "center",
    preemphasis: float = 0.0,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The short-time Fourier transform, as `librosa.stft`.

    Parameters
    ----------
    y : [..., samples]
    n_fft
        From 2 to 65536. Sizes made of 2, 3, 5 and 7 are the fastest.
    hop_length
        Default: win_length // 4.
    win_length
        Default: n_fft.
    window
        "hann", "hamming", "blackman", "boxcar", "povey" or ("kaiser", beta), periodic unless the
        name ends in "_symmetric"; or win_length values; or a function of win_length.
    center
        Pads n_fft // 2 samples on each side, so that frame t is centred on t * hop_length.
    pad_mode
        "constant", "reflect", "edge" or "symmetric", as in `numpy.pad`.
    window_align
        Where a window shorter than n_fft sits in its frame: "center" or "left".
    preemphasis
        Filters the clip first: y[n] - preemphasis * y[n - 1].

    Returns
    -------
    [..., n_fft // 2 + 1, frames], complex. Each frame is contiguous in memory.
    """
    signal = _signal(y)
    framing = _framing(
        n_fft, hop_length, win_length, window, center, pad_mode, window_align, preemphasis
    )
    analysis = plan(Analysis.of_options, signal.where(device), **framing)
    return _run(analysis, signal, dtype, threads, out, transposed=True)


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
    signal = _signal(y)
    framing = _framing(
        n_fft, hop_length, win_length, window, center, pad_mode, window_align, preemphasis
    )
    where = signal.where(device)
    analysis = plan(Analysis.of_options, where, spectrum="power", power=power, **framing)
    return _run(analysis, signal, dtype, threads, out, transposed=True)


def melspectrogram(
    y: Tensor | None = None,
    *,
    sr: float = 22050,
    S: None = None,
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
    norm: str | None = "slaney",
    dtype: Any = None,
    window_align: str = "center",
    preemphasis: float = 0.0,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """As `librosa.feature.melspectrogram`: from [..., samples] to [..., n_mels, frames].

    The filters span `fmin` to `fmax` (default: sr / 2) on Slaney's scale, or on HTK's with `htk`.
    `norm` is "slaney" for filters of equal area, or None for peaks of 1. `S` is not supported.
    The other arguments are those of `spectrogram`.
    """
    signal = _mel_signal(y, S)
    framing = _framing(
        n_fft, hop_length, win_length, window, center, pad_mode, window_align, preemphasis
    )
    mel = _mel(sr, n_mels, fmin, fmax, htk, norm)
    analysis = plan(Analysis.of_options, signal.where(device), power=power, **framing, **mel)
    return _run(analysis, signal, dtype, threads, out)


def mfcc(
    y: Tensor | None = None,
    *,
    sr: float = 22050,
    S: None = None,
    n_mfcc: int = 20,
    dct_type: int = 2,
    norm: str | None = "ortho",
    lifter: float = 0,
    mel_norm: str | None = "slaney",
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

    The DCT-II of `power_to_db(melspectrogram(y), ref=ref, top_db=top_db)`, where `top_db` works on
    each clip alone and None turns it off. `norm` is "ortho" or None. `S`, other DCT types and a
    callable `ref` are not supported. The other arguments are those of `melspectrogram`.
    """
    signal = _mel_signal(y, S)
    if dct_type != 2:
        unsupported("dct_type", dct_type, "the transform is the DCT-II")
    if norm not in ("ortho", "backward", None):
        unsupported("norm", norm, "use 'ortho' or None")
    if not isinstance(ref, (int, float, np.integer, np.floating)) or not math.isfinite(ref):
        unsupported("ref", ref, "use a finite number")
    analysis = plan(
        Analysis.of_options,
        signal.where(device),
        **_framing(
            n_fft, hop_length, win_length, window, center, pad_mode, window_align, preemphasis
        ),
        **_mel(sr, n_mels, fmin, fmax, htk, mel_norm),
        power=power,
        log_base="ten",
        log_multiplier=10.0,
        log_floor=_MFCC_AMIN,
        log_top=top_db,
        log_shift=-10 * math.log10(max(abs(ref), _MFCC_AMIN)),
        n_mfcc=count("n_mfcc", n_mfcc),
        orthonormal=norm == "ortho",
        lifter=lifter,
    )
    return _run(analysis, signal, dtype, threads, out)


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
    signal = _signal(y)
    analysis = plan(
        Analysis.of_bands,
        signal.where(device),
        sr=sr,
        edges=table("edges", edges, 1),
        measure=measure,
        floor_db=floor_db,
        **_framing(
            n_fft, hop_length, win_length, window, center, pad_mode, window_align, preemphasis
        ),
    )
    return _run(analysis, signal, dtype, threads, out)
