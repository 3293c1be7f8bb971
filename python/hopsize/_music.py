"""The constant-Q transform, and pitch classes from either transform."""

import re
from collections.abc import Callable
from math import inf
from typing import Any

from . import _tuning
from ._analysis import _run, _signal
from ._arrays import Array, Tensor
from ._checks import count, flag, unsupported
from ._frameworks import adopt
from ._from_spectra import require_real, run_on_frames
from ._options import Given
from ._plans import Plan, Window, plan
from ._tracing import uncompiled

_NOTE = re.compile(r"([A-Ga-g])([#♯]*|[b♭]*)(-?\d)")


def _hertz(fmin: Any) -> Any:
    """A note's name is its frequency at A440."""
    if fmin is not None and not isinstance(fmin, str):
        return fmin
    if not (note := _NOTE.fullmatch("C1" if fmin is None else fmin)):
        raise ValueError(f"fmin={fmin!r} must be a number of hertz or a note such as 'C#2'")
    letter, accidentals, octave = note.groups()
    semitones = "C D EF G A B".index(letter.upper()) + 12 * int(octave)
    semitones += sum(1 if sign in "#♯" else -1 for sign in accidentals)
    return 440 * 2 ** ((semitones - 57) / 12)


def _known_tuning(given: Given) -> Any:
    if given["tuning"] is None:
        unsupported("tuning", None, "an estimate needs the whole clip, so pass a number")
    return given["tuning"]


def _classes(given: Given) -> dict[str, Any]:
    return {
        "spectrum": "power",
        "layout": "frames_last",
        "n_chroma": count("n_chroma", given["n_chroma"]),
        "chroma_norm": given["norm"],
    }


def _fourier_classes(given: Given) -> dict[str, Any]:
    weighting = {name: given[name] for name in ("sr", "ctroct", "octwidth", "base_c")}
    return _classes(given) | weighting | {"tuning": _known_tuning(given)}


def _constant_q_classes(given: Given) -> dict[str, Any]:
    per_octave = given["n_chroma"] if given["bins_per_octave"] is None else given["bins_per_octave"]
    return _classes(given) | {
        "bins_per_octave": count("bins_per_octave", per_octave),
        "cqt_fmin": _hertz(given["fmin"]),
        "chroma_threshold": given["threshold"],
        "chroma_window": given["window"],
    }


def _cqt_plan(device: str, given: Given) -> Plan:
    if given["n_bins"] is None:
        unsupported("n_bins", None, "give their number")
    if callable(given["window"]):
        unsupported("window", given["window"], "each bin has its own length, so give a name")
    own = "sr", "hop_length", "n_bins", "bins_per_octave", "filter_scale", "sparsity", "window"
    return plan(
        "analysis",
        device,
        cqt_fmin=_hertz(given["fmin"]),
        tuning=_known_tuning(given),
        filter_norm=given["norm"],
        cqt_scale=flag("scale", given["scale"]),
        **{name: given[name] for name in (*own, "pad_mode", "res_type")},
    )


def _chroma_stft_plan(device: str, given: Given) -> Plan:
    return plan("analysis", device, **_fourier_classes(given), **_tuning.framing(given))


def _chroma_cqt_plan(device: str, given: Given) -> Plan:
    if given["cqt_mode"] != "full":
        unsupported("cqt_mode", given["cqt_mode"], "the transform is the full one")
    options = _constant_q_classes(given)
    return plan(
        "analysis",
        device,
        sr=given["sr"],
        hop_length=given["hop_length"],
        n_bins=count("n_octaves", given["n_octaves"], 1, 32) * options["bins_per_octave"],
        tuning=_known_tuning(given),
        power=1.0,
        **options,
    )


def _from_signal(make_plan: Callable[[str, Given], Plan], given: Given, **tuning: Any) -> Tensor:
    if given["tuning"] is None:
        estimate = _tuning.estimate(_signal(given["y"]), 1, given, **tuning)
        given = {**given, "tuning": estimate}
    return _run(given["y"], make_plan, given)


def _from_bins(source: Array, given: Given, **options: Any) -> Tensor:
    folding = plan("chroma_of_bins", source.where(given["device"]), **options)
    return run_on_frames(folding, source, given)


@uncompiled
def cqt(
    y: Tensor,
    *,
    sr: float = 22050,
    hop_length: int = 512,
    fmin: float | str | None = None,
    n_bins: int = 84,
    bins_per_octave: int = 12,
    tuning: float | None = 0.0,
    filter_scale: float = 1,
    norm: float | None = 1,
    sparsity: float = 0.01,
    window: Window = "hann",
    scale: bool = True,
    pad_mode: str = "constant",
    res_type: str = "soxr_hq",
    dtype: Any = None,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """The constant-Q transform, as `librosa.cqt`: from [..., samples] to [..., n_bins, frames].

    Parameters
    ----------
    hop_length
        Each factor of two in it lets one more octave work at half the rate.
    fmin
        The lowest bin, in hertz or as a note. Default: "C1".
    tuning
        Moves all bins up by this share of one. None takes `estimate_tuning` of all clips together.
    filter_scale
        Multiplies each filter's length.
    norm
        The order of the norm that each filter has 1 in: positive, infinite or None.
    sparsity
        The share of each filter's spectrum that is left out.
    window
        A name, as in `stft`.
    scale
        Divides each bin by the root of its filter's length.

    The result is complex, and each frame is contiguous in memory.
    """
    return _from_signal(_cqt_plan, locals(), bins_per_octave=bins_per_octave)


@uncompiled
def chroma_stft(
    y: Tensor | None = None,
    *,
    sr: float = 22050,
    S: Tensor | None = None,
    norm: float | None = inf,
    n_fft: int = 2048,
    hop_length: int | None = 512,
    win_length: int | None = None,
    window: Window = "hann",
    center: bool = True,
    pad_mode: str = "constant",
    tuning: float | None = None,
    n_chroma: int = 12,
    ctroct: float = 5.0,
    octwidth: float | None = 2,
    base_c: bool = True,
    dtype: Any = None,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """As `librosa.feature.chroma_stft`: from [..., samples] to [..., n_chroma, frames].

    Parameters
    ----------
    S : [..., bins, frames]
        A power spectrogram to take in place of `y`.
    norm
        The order of the norm that each frame has 1 in: positive, infinite or None.
    tuning
        In classes above A440. None estimates one for all clips together, and waits for it.
    ctroct, octwidth
        The middle and the deviation of the bins' Gaussian weights, in octaves above 27.5 Hz.
    base_c
        False starts the classes at A.

    The other arguments are those of `stft`.
    """
    given = dict(locals())
    per_octave = count("n_chroma", n_chroma, 1, 1200)
    if S is None:
        if tuning is None:
            # librosa takes the bins of an odd size for those of the even one below it.
            rate = sr * count("n_fft", n_fft, 2) / (n_fft // 2 * 2)
            own = {**given, "sr": rate}
            given["tuning"] = _tuning.of_signal(own, power=2.0, bins_per_octave=per_octave)
        return _run(y, _chroma_stft_plan, given)
    source, size = _tuning.spectra(S, n_fft)
    require_real(source)
    if tuning is None:
        given["tuning"] = _tuning.estimate(
            source, 2, given, n_fft=size // 2 * 2, bins_per_octave=per_octave
        )
    return _from_bins(source, given, n_fft=size, **_fourier_classes(given))


@uncompiled
def chroma_cqt(
    y: Tensor | None = None,
    *,
    sr: float = 22050,
    C: Tensor | None = None,
    hop_length: int = 512,
    fmin: float | str | None = None,
    norm: float | None = inf,
    threshold: float | None = 0.0,
    tuning: float | None = None,
    n_chroma: int = 12,
    n_octaves: int = 7,
    window: Tensor | None = None,
    bins_per_octave: int | None = 36,
    cqt_mode: str = "full",
    dtype: Any = None,
    device: Any = None,
    threads: int | None = None,
    out: Tensor | None = None,
) -> Tensor:
    """As `librosa.feature.chroma_cqt`: from [..., samples] to [..., n_chroma, frames].

    Each class sums the magnitudes of its bins of `cqt`, which `window`, a vector, first smooths.
    Classes below `threshold` become zero. `C`, [..., bins, frames], is magnitudes to take in place
    of `y`. The other arguments are those of `cqt` and `chroma_stft`.
    """
    given = dict(locals())
    options = _constant_q_classes(given)
    if C is None:
        return _from_signal(_chroma_cqt_plan, given, bins_per_octave=options["bins_per_octave"])
    source = adopt(C, "C")
    require_real(source)
    return _from_bins(source, given, n_bins=source.shape[-2], **options)


STREAMABLE: dict[str, tuple[Callable[..., Tensor], Callable[[str, Given], Plan]]] = {
    "chroma_cqt": (chroma_cqt, _chroma_cqt_plan),
    "chroma_stft": (chroma_stft, _chroma_stft_plan),
    "cqt": (cqt, _cqt_plan),
}
