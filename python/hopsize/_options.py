"""From the arguments of each analysis, by name, to its plan."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, TypeAlias

from ._checks import count, flag, unsupported
from ._plans import Plan, plan

Given: TypeAlias = Mapping[str, Any]

# Any other argument is a keyword of the plan, under its own name.
_OF_THE_CALL = ("x", "y", "S", "dtype", "device", "threads", "out", "onesided")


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
    norm = keywords.setdefault("mel_norm", keywords.pop("norm"))
    if isinstance(norm, Real):
        keywords |= {"mel_norm": None, "mel_norm_order": float(norm)}
    return keywords


def _dct(given: Given) -> dict[str, Any]:
    if given["norm"] not in ("ortho", "backward", None):
        unsupported("norm", given["norm"], "use 'ortho' or None")
    terms = {"dct_type": count("dct_type", given["dct_type"], 1, 4), "lifter": given["lifter"]}
    return terms | {"orthonormal": given["norm"] == "ortho"}


def cepstrum(given: Given, bands: int) -> dict[str, Any]:
    """The DCT alone, of decibels that the caller has."""
    return _dct(given) | {"n_mfcc": min(count("n_mfcc", given["n_mfcc"]), bands)}


def frame(device: str, given: Given) -> Plan:
    keywords = _keywords(given)
    n_fft = count("frame_length", keywords.pop("frame_length"))
    return plan("analysis", device, spectrum="none", n_fft=n_fft, **keywords)


def stft(device: str, given: Given) -> Plan:
    if given.get("onesided") not in (None, True):
        unsupported("onesided", given["onesided"], "a stream gives one side")
    return plan("analysis", device, **_keywords(given))


def two_sided_stft(device: str, given: Given) -> Plan:
    return plan("two_sided", device, **_keywords(given))


def spectrogram(device: str, given: Given) -> Plan:
    return plan("analysis", device, spectrum="power", **_keywords(given))


def melspectrogram(device: str, given: Given) -> Plan:
    return plan("analysis", device, spectrum="power", layout="frames_last", **_mel(given))


def mfcc(device: str, given: Given) -> Plan:
    return plan("mfcc", device, **_mel(given) | _dct(given))


def bands(device: str, given: Given) -> Plan:
    return plan("bands", device, **_keywords(given))
