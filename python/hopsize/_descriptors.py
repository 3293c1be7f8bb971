"""librosa's descriptors of each frame, alone or from one transform."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from math import prod
from typing import Any

from . import _analysis, _options
from ._arrays import Tensor
from ._checks import count, flag, unsupported
from ._decibels import power_to_db
from ._frameworks import adopt
from ._from_spectra import run_on_frames, spectrogram_of, transform_size
from ._options import Given
from ._plans import Plan, Window, plan
from ._results import checked_out
from ._tracing import uncompiled

# In the order of a plan's rows: each one's arguments, and the plan's keywords for them.
_KEYWORDS: dict[str, dict[str, str]] = {
    "rms": {},
    "zero_crossing_rate": {"threshold": "crossing_threshold"},
    "spectral_centroid": {},
    "spectral_bandwidth": {"p": "bandwidth_power", "norm": "bandwidth_norm"},
    "spectral_rolloff": {"roll_percent": "roll_percent"},
    "spectral_flatness": {"amin": "flatness_floor", "power": "flatness_power"},
    "spectral_contrast": {
        "fmin": "contrast_fmin",
        "n_bands": "contrast_bands",
        "quantile": "contrast_quantile",
    },
}
_MOST_MEL_VALUES = 2**24
_FRAMING = "sr", "n_fft", "hop_length", "win_length", "window", "pad_mode"
_OF_CEPSTRA = "n_mfcc", "dct_type", "norm", "lifter"
_OF_MELS = "n_mels", "fmin", "fmax", "htk", "mel_norm"


def _has_range(given: Given) -> bool:
    """Whether a contrast's peaks and valleys each keep a range below their largest."""
    return given.get("top_db") is not None and not flag("linear", given["linear"])


def _own_keywords(name: str, given: Given) -> dict[str, Any]:
    if given.get("centroid") is not None:
        unsupported("centroid", "an array", "the bandwidth is about each frame's own centroid")
    keywords = {keyword: given[argument] for argument, keyword in _KEYWORDS[name].items()}
    if name == "spectral_contrast":
        scale = "linear" if given["linear"] else "db"
        keywords["contrast_scale"] = "parts" if _has_range(given) else scale
    return keywords | {name: True}


def _shared_keywords(given: Given) -> dict[str, Any]:
    keywords = {name: given[name] for name in _FRAMING if name in given}
    if "frame_length" in given:
        keywords["n_fft"] = count("frame_length", given["frame_length"], 2)
    if given.get("freq") is not None:
        keywords["frequencies"] = given["freq"]
    padding = "center" if flag("center", given["center"]) else "none"
    return keywords | {"padding": padding, "spectrum": "power", "layout": "frames_last"}


def _plan(name: str, device: str, given: Given) -> Plan:
    return plan("analysis", device, **_shared_keywords(given), **_own_keywords(name, given))


def _of_magnitudes(name: str, given: Given) -> Tensor:
    source = spectrogram_of(given)
    keywords = _shared_keywords(given) | _own_keywords(name, given) | {"win_length": None}
    size: Any = keywords["n_fft"]
    keywords["n_fft"] = transform_size(source, size)
    if name == "rms" and keywords["n_fft"] != size:
        raise ValueError(
            f"S has shape {source.shape}, but frame_length={size} needs {size // 2 + 1} bins"
        )
    if name != "rms" and source.has_views and (source.native < 0).any():
        raise ValueError("S has negative values, but must hold magnitudes, and not decibels")
    keywords["window"] = "hann"
    where = source.where(given["device"])
    return run_on_frames(plan("descriptors_of_bins", where, **keywords), source, given)


def _contrast(parts: Tensor, given: Given) -> Tensor:
    how = {name: given[name] for name in ("ref", "top_db", "device", "threads")}
    bands = parts.shape[-2] // 2
    return power_to_db(parts[..., :bands, :], **how) - power_to_db(parts[..., bands:, :], **how)


def _describe(name: str, given: Given) -> Tensor:
    if name == "spectral_contrast" and _has_range(given) and "parts" not in given:
        if given["dtype"] is not None:
            unsupported(
                "dtype", given["dtype"], "with top_db, the result has the input's precision"
            )
        parts = _describe(name, {**given, "out": None, "parts": True})
        if given["out"] is None:
            return _contrast(parts, given)
        result = adopt(_contrast(parts, given), "the result")
        checked_out(given["out"], result, result.shape).native[...] = result.native
        return given["out"]
    # librosa's rms alone prefers the samples.
    if given.get("S") is None or (name == "rms" and given["y"] is not None):
        return _analysis._run(given["y"], partial(_plan, name), given)
    return _of_magnitudes(name, given)


@uncompiled
def spectral_centroid(
    y: Tensor | None = None,
    *,
    S: Tensor | None = None,
    sr: float = 22050,
    n_fft: int = 2048,
    hop_length: int = 512,
    win_length: int | None = None,
    window: Window = "hann",
    center: bool = True,
    pad_mode: str = "constant",
    freq: Tensor | None = None,
    dtype: Any = None,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """Each frame's mean frequency, weighted by its magnitudes, as [..., 1, frames].

    `S` is magnitudes, [..., bins, frames], in place of `y`, and `freq` has their frequencies.
    """
    return _describe("spectral_centroid", locals())


@uncompiled
def spectral_bandwidth(
    y: Tensor | None = None,
    *,
    S: Tensor | None = None,
    sr: float = 22050,
    n_fft: int = 2048,
    hop_length: int = 512,
    win_length: int | None = None,
    window: Window = "hann",
    center: bool = True,
    pad_mode: str = "constant",
    freq: Tensor | None = None,
    centroid: None = None,
    norm: bool = True,
    p: float = 2,
    dtype: Any = None,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The deviation of order `p` about the centroid, in hertz, as [..., 1, frames]."""
    return _describe("spectral_bandwidth", locals())


@uncompiled
def spectral_rolloff(
    y: Tensor | None = None,
    *,
    S: Tensor | None = None,
    sr: float = 22050,
    n_fft: int = 2048,
    hop_length: int = 512,
    win_length: int | None = None,
    window: Window = "hann",
    center: bool = True,
    pad_mode: str = "constant",
    freq: Tensor | None = None,
    roll_percent: float = 0.85,
    dtype: Any = None,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The frequency up to which `roll_percent` of the magnitudes lie, as [..., 1, frames]."""
    return _describe("spectral_rolloff", locals())


@uncompiled
def spectral_flatness(
    y: Tensor | None = None,
    *,
    S: Tensor | None = None,
    n_fft: int = 2048,
    hop_length: int = 512,
    win_length: int | None = None,
    window: Window = "hann",
    center: bool = True,
    pad_mode: str = "constant",
    amin: float = 1e-10,
    power: float = 2.0,
    dtype: Any = None,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The geometric over the arithmetic mean of max(S ** power, amin), as [..., 1, frames]."""
    return _describe("spectral_flatness", locals())


@uncompiled
def spectral_contrast(
    y: Tensor | None = None,
    *,
    S: Tensor | None = None,
    sr: float = 22050,
    n_fft: int = 2048,
    hop_length: int = 512,
    win_length: int | None = None,
    window: Window = "hann",
    center: bool = True,
    pad_mode: str = "constant",
    freq: Tensor | None = None,
    fmin: float = 200.0,
    n_bands: int = 6,
    quantile: float = 0.02,
    ref: Any = 1.0,
    top_db: float | None = 80.0,
    linear: bool = False,
    dtype: Any = None,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """Each octave's loudest bins against its faintest, as [..., n_bands + 1, frames]."""
    return _describe("spectral_contrast", locals())


@uncompiled
def rms(
    y: Tensor | None = None,
    *,
    S: Tensor | None = None,
    frame_length: int = 2048,
    hop_length: int = 512,
    center: bool = True,
    pad_mode: str = "constant",
    dtype: Any = "float32",
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """Each frame's root mean square, from samples or from magnitudes, as [..., 1, frames]."""
    return _describe("rms", locals())


@uncompiled
def zero_crossing_rate(
    y: Tensor,
    *,
    frame_length: int = 2048,
    hop_length: int = 512,
    center: bool = True,
    threshold: float = 1e-10,
    dtype: Any = None,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The share of a frame's samples that change sign, as [..., 1, frames]."""
    return _describe("zero_crossing_rate", locals())


def _streamed_plan(name: str, device: str, given: Given) -> Plan:
    if name == "spectral_contrast" and _has_range(given):
        unsupported("top_db", given["top_db"], "it needs the whole clip, so pass None")
    return _plan(name, device, given)


STREAMABLE: dict[str, tuple[Callable[..., Any], Callable[[str, Given], Plan]]] = {
    name: (globals()[name], partial(_streamed_plan, name)) for name in _KEYWORDS
}


@cache
def _defaults(function: Callable[..., Any]) -> dict[str, Any]:
    return {name: each.default for name, each in inspect.signature(function).parameters.items()}


def _arguments(name: str, own: Mapping[str, Any], shared: Given) -> Given:
    known: tuple[str, ...]
    if name == "mfcc":
        function, known = _analysis.mfcc, (*_OF_CEPSTRA, *_OF_MELS, "ref", "top_db")
    elif name in _KEYWORDS:
        more = ("ref", "top_db", "linear") if name == "spectral_contrast" else ()
        function, known = STREAMABLE[name][0], (*_KEYWORDS[name], *more)
    else:
        unsupported("names", name, f"use some of {', '.join(_KEYWORDS)} and mfcc")
    for argument in own.keys() - known:
        unsupported(argument, own[argument], f"{name} here takes {', '.join(known) or 'nothing'}")
    return {**_defaults(function), **own, **shared}


def _mel_values(y: Tensor, n_mels: int, hop_length: int) -> int:
    samples = prod(getattr(y, "shape", ()))
    return samples // count("hop_length", hop_length, 1) * count("n_mels", n_mels)


@uncompiled
def descriptors(
    y: Tensor,
    names: Iterable[str] | Mapping[str, Mapping[str, Any]],
    *,
    sr: float = 22050,
    n_fft: int = 2048,
    hop_length: int = 512,
    win_length: int | None = None,
    window: Window = "hann",
    center: bool = True,
    pad_mode: str = "constant",
    device: Any = None,
    threads: int | None = None,
) -> dict[str, Tensor]:
    """Several of `hopsize.feature`'s results by name, from one transform of each frame.

    Parameters
    ----------
    names
        Some of the five `spectral_` descriptors, "rms", "zero_crossing_rate" and "mfcc". A mapping
        gives each its own arguments, such as {"mfcc": {"n_mfcc": 13}, "rms": {}}.
    win_length
        "rms" and "zero_crossing_rate" are of the samples under the window.
    """
    shared = {**locals(), "dtype": None, "out": None}
    how = {"device": device, "threads": threads}
    listed = [names] if isinstance(names, str) else list(names)
    given = {
        name: _arguments(name, names[name] if isinstance(names, Mapping) else {}, how)
        for name in listed
    }
    if not given:
        return {}
    keywords: dict[str, Any] = {}
    for name in given.keys() - {"mfcc"}:
        keywords |= _own_keywords(name, given[name])
    cepstra = given.get("mfcc")
    if cepstra and _mel_values(y, cepstra["n_mels"], hop_length) > _MOST_MEL_VALUES:
        # A second transform, in place of memory that grows with the input.
        framing: dict[str, Any] = {name: shared[name] for name in (*_FRAMING, "center")} | how
        own = {name: cepstra[name] for name in (*_OF_CEPSTRA, *_OF_MELS, "ref", "top_db")}
        others = {name: names[name] if isinstance(names, Mapping) else {} for name in given}
        del others["mfcc"]
        apart = descriptors(y, others, **framing) | {"mfcc": _analysis.mfcc(y, **framing, **own)}
        return {name: apart[name] for name in given}
    if cepstra:
        mels = {name: cepstra[name] for name in _OF_MELS}
        keywords |= _options._mel(mels | {"center": center, "norm": None})
    if pad_mode in ("wrap", "linear_ramp") and "zero_crossing_rate" in given:
        unsupported("pad_mode", pad_mode, "zero_crossing_rate repeats a clip's ends")
    rows = _analysis._run(
        y, lambda where, own: plan("analysis", where, **keywords | _shared_keywords(own)), shared
    )
    if cepstra:
        # A copy, so that the results do not keep the mels in memory.
        rows, powers = rows[..., : -cepstra["n_mels"], :] * 1, rows[..., -cepstra["n_mels"] :, :]
    results = {}
    for name in filter(given.__contains__, _KEYWORDS):
        has_parts = name == "spectral_contrast" and _has_range(given[name])
        size = (given[name].get("n_bands", 0) + 1) * (2 if has_parts else 1)
        part, rows = rows[..., :size, :], rows[..., size:, :]
        results[name] = _contrast(part, given[name]) if has_parts else part
    if cepstra:
        levels = power_to_db(powers, ref=cepstra["ref"], top_db=cepstra["top_db"], **how)
        terms = {name: cepstra[name] for name in _OF_CEPSTRA}
        results["mfcc"] = _analysis.mfcc(S=levels, **terms, **how)
    return {name: results[name] for name in given}
