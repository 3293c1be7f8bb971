"""From the arguments of each analysis, by name, to its plan."""

import math
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from ._checks import count, flag, unsupported
from ._core import Analysis
from ._plans import plan, table, window_key

Given: TypeAlias = Mapping[str, Any]

_MFCC_AMIN = 1e-10


def _framing(given: Given) -> dict[str, Any]:
    n_fft, win_length = given["n_fft"], given["win_length"]
    return {
        "n_fft": n_fft,
        "hop_length": given["hop_length"],
        "win_length": win_length,
        "window": window_key(given["window"], n_fft if win_length is None else win_length),
        "padding": "center" if flag("center", given["center"]) else "none",
        "pad_mode": given["pad_mode"],
        "window_align": given["window_align"],
        "preemphasis": given["preemphasis"],
    }


def _mel(given: Given, norm: str | None) -> dict[str, Any]:
    return _framing(given) | {
        "sr": given["sr"],
        "spectrum": "power",
        "power": given["power"],
        "n_mels": count("n_mels", given["n_mels"]),
        "fmin": given["fmin"],
        "fmax": given["fmax"],
        "mel_scale": "htk" if flag("htk", given["htk"]) else "slaney",
        "mel_norm": norm,
        "layout": "frames_last",
    }


def cepstrum(given: Given, bands: int) -> dict[str, Any]:
    if given["dct_type"] != 2:
        unsupported("dct_type", given["dct_type"], "the transform is the DCT-II")
    if given["norm"] not in ("ortho", "backward", None):
        unsupported("norm", given["norm"], "use 'ortho' or None")
    return {
        # librosa gives as many as there are.
        "n_mfcc": min(count("n_mfcc", given["n_mfcc"]), bands),
        "orthonormal": given["norm"] == "ortho",
        "lifter": given["lifter"],
    }


def frame(device: str, given: Given) -> Analysis:
    size = count("frame_length", given["frame_length"])
    shape = {"n_fft": size, "win_length": None, "window_align": "center"}
    return plan(Analysis.of_options, device, spectrum="none", **_framing({**given, **shape}))


def stft(device: str, given: Given) -> Analysis:
    return plan(Analysis.of_options, device, **_framing(given))


def spectrogram(device: str, given: Given) -> Analysis:
    framing = _framing(given)
    return plan(Analysis.of_options, device, spectrum="power", power=given["power"], **framing)


def melspectrogram(device: str, given: Given) -> Analysis:
    return plan(Analysis.of_options, device, **_mel(given, given["norm"]))


def mfcc(device: str, given: Given) -> Analysis:
    ref = given["ref"]
    if not isinstance(ref, (int, float, np.integer, np.floating)) or not math.isfinite(ref):
        unsupported("ref", ref, "use a finite number")
    return plan(
        Analysis.of_options,
        device,
        **_mel(given, given["mel_norm"]),
        log_base="ten",
        log_multiplier=10.0,
        log_floor=_MFCC_AMIN,
        log_top=given["top_db"],
        log_shift=-10 * math.log10(max(abs(float(ref)), _MFCC_AMIN)),
        **cepstrum(given, count("n_mels", given["n_mels"], 1)),
    )


def bands(device: str, given: Given) -> Analysis:
    return plan(
        Analysis.of_bands,
        device,
        sr=given["sr"],
        edges=table("edges", given["edges"], 1),
        measure=given["measure"],
        floor_db=given["floor_db"],
        **_framing(given),
    )
