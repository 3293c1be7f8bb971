"""From the arguments of each analysis, by name, to its plan."""

from collections.abc import Mapping
from typing import Any, TypeAlias

from ._checks import count, flag, unsupported
from ._plans import Plan, plan

Given: TypeAlias = Mapping[str, Any]

# Any other argument is a keyword of the plan, under its own name.
_OF_THE_CALL = ("x", "y", "S", "dtype", "device", "threads", "out")


def _keywords(given: Given) -> dict[str, Any]:
    keywords = dict(given)
    for name in _OF_THE_CALL:
        keywords.pop(name, None)
    keywords["padding"] = "center" if flag("center", keywords.pop("center")) else "none"
    return keywords


def _mel(given: Given) -> dict[str, Any]:
    keywords = _keywords(given)
    keywords["n_mels"] = count("n_mels", given["n_mels"])
    keywords["mel_scale"] = "htk" if flag("htk", keywords.pop("htk")) else "slaney"
    keywords.setdefault("mel_norm", keywords.pop("norm"))
    return keywords


def _dct(given: Given) -> dict[str, Any]:
    if given["dct_type"] != 2:
        unsupported("dct_type", given["dct_type"], "the transform is the DCT-II")
    if given["norm"] not in ("ortho", "backward", None):
        unsupported("norm", given["norm"], "use 'ortho' or None")
    return {"orthonormal": given["norm"] == "ortho", "lifter": given["lifter"]}


def cepstrum(given: Given, bands: int) -> dict[str, Any]:
    """The DCT alone, of decibels that the caller has."""
    return _dct(given) | {"n_mfcc": min(count("n_mfcc", given["n_mfcc"]), bands)}


def frame(device: str, given: Given) -> Plan:
    keywords = _keywords(given)
    n_fft = count("frame_length", keywords.pop("frame_length"))
    return plan("analysis", device, spectrum="none", n_fft=n_fft, **keywords)


def stft(device: str, given: Given) -> Plan:
    return plan("analysis", device, **_keywords(given))


def spectrogram(device: str, given: Given) -> Plan:
    return plan("analysis", device, spectrum="power", **_keywords(given))


def melspectrogram(device: str, given: Given) -> Plan:
    return plan("analysis", device, spectrum="power", layout="frames_last", **_mel(given))


def mfcc(device: str, given: Given) -> Plan:
    keywords = _mel(given) | _dct(given)
    del keywords["dct_type"]
    return plan("mfcc", device, **keywords)


def bands(device: str, given: Given) -> Plan:
    return plan("bands", device, **_keywords(given))
