"""Hugging Face feature extractors as presets. The defaults are those of transformers' classes."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from ._checks import count, unsupported
from ._core import Analysis
from ._plans import plan

_Fields: TypeAlias = tuple[str, dict[str, Any]]


def _require(config: Mapping[str, Any], name: str, default: Any, wanted: Any, reason: str) -> None:
    if config.get(name, default) != wanted:
        unsupported(name, config.get(name, default), f"{reason}; it must be {wanted!r}")


def _whole(value: Any) -> Any:
    """JSON has one kind of number, so 30.0 is 30."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _size(config: Mapping[str, Any], name: str, default: int, minimum: int = 1) -> int:
    return count(name, config.get(name, default), minimum)


def _mels(sr: int, n_fft: int, **bank: Any) -> dict[str, Any]:
    """transformers spreads the bins evenly up to sr // 2, which is untrue if a size is odd."""
    if sr % 2 or n_fft % 2:
        even = {"sr": sr // 2 * 2, "n_fft": n_fft // 2 * 2}
        matrix = plan(Analysis.of_options, "cpu", spectrum="power", **even, **bank).filter_matrix()
        bank = {"filters": np.frombuffer(matrix).reshape(bank["n_mels"], -1)}
    return {"sr": sr, "n_fft": n_fft} | bank


def _whisper(config: Mapping[str, Any]) -> _Fields:
    _require(config, "padding_value", 0, 0, "clips are extended with zeros")
    _require(config, "padding_side", "right", "right", "clips are extended at their end")
    sr, seconds = _size(config, "sampling_rate", 16000), config.get("chunk_length", 30)
    if not isinstance(seconds, (int, float)):
        raise ValueError(f"chunk_length={seconds!r} must be a number")
    n_mels = _size(config, "feature_size", 80)
    return "whisper-80", _mels(sr, _size(config, "n_fft", 400), n_mels=n_mels, fmax=8000) | {
        "hop_length": _size(config, "hop_length", 160),
        "pad_to": count("chunk_length * sampling_rate", _whole(round(seconds * sr, 6))),
    }


def _parakeet(config: Mapping[str, Any]) -> _Fields:
    sr, n_mels = _size(config, "sampling_rate", 16000), _size(config, "feature_size", 80)
    return "nemo-80", _mels(sr, _size(config, "n_fft", 512), n_mels=n_mels, fmax=sr / 2) | {
        "hop_length": _size(config, "hop_length", 160),
        "win_length": _size(config, "win_length", 400),
        "preemphasis": config.get("preemphasis", 0.97) or 0,
    }


def _kaldi(config: Mapping[str, Any], n_mels: int) -> dict[str, Any]:
    """Frames of 25 ms, every 10 ms."""
    sr = _size(config, "sampling_rate", 16000, 100)
    win_length = sr * 25 // 1000
    return {
        "sr": sr,
        "n_mels": _size(config, "num_mel_bins", n_mels),
        "n_fft": 1 << (win_length - 1).bit_length(),
        "win_length": win_length,
        "hop_length": sr // 100,
    }


def _speech_to_text(config: Mapping[str, Any]) -> _Fields:
    fields = _kaldi(config, 80)
    if config.get("do_ceptral_normalize", True):
        for name in ("normalize_means", "normalize_vars"):
            _require(config, name, True, True, "mean and variance are normalised together")
        fields |= {"standardize": True, "ddof": 0, "deviation_epsilon": 1e-30}
    return "kaldi-fbank", fields


def _ast(config: Mapping[str, Any]) -> _Fields:
    mean, std = 0, 0.5
    if config.get("do_normalize", True):
        mean, std = config.get("mean", -4.2677393), config.get("std", 4.5689974)
    if not all(isinstance(value, (int, float)) for value in (mean, std)):
        raise ValueError(f"mean={mean!r} and std={std!r} must be numbers")
    frames = _size(config, "max_length", 1024)
    return "ast", _kaldi(config, 128) | {
        "fixed_frames": frames,
        "log_shift": -mean,
        "log_divisor": 2 * std,
    }


def _clap(config: Mapping[str, Any]) -> _Fields:
    _require(config, "truncation", "fusion", "rand_trunc", "fused crops are not computed")
    mels = _mels(
        _size(config, "sampling_rate", 48000),
        _size(config, "fft_window_size", 1024),
        n_mels=_size(config, "feature_size", 64),
        fmin=config.get("frequency_min", 0),
        fmax=config.get("frequency_max", 14000),
    )
    return "clap", mels | {"hop_length": _size(config, "hop_length", 480)}


_FAMILIES: dict[str, Callable[[Mapping[str, Any]], _Fields]] = {
    "ASTFeatureExtractor": _ast,
    "ClapFeatureExtractor": _clap,
    "ParakeetFeatureExtractor": _parakeet,
    "Speech2TextFeatureExtractor": _speech_to_text,
    "WhisperFeatureExtractor": _whisper,
}


def preset_of_config(config: Any) -> _Fields:
    if not isinstance(config, Mapping):
        raise ValueError(f"a configuration must be a JSON object, not a {type(config).__name__}")
    # A processor's configuration holds that of its extractor.
    if isinstance(config.get("feature_extractor"), Mapping):
        config = config["feature_extractor"]
    family = config.get("feature_extractor_type")
    if not isinstance(family, str) or family not in _FAMILIES:
        unsupported("feature_extractor_type", family, f"the known ones are {', '.join(_FAMILIES)}")
    _require(config, "dither", 0, 0, "no noise is added")
    return _FAMILIES[family]({name: _whole(value) for name, value in config.items()})
