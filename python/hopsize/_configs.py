"""Hugging Face feature extractors as presets. The defaults are those of transformers' classes."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from ._checks import count, unsupported

_Fields: TypeAlias = tuple[str, dict[str, Any]]


def _require(config: Mapping[str, Any], name: str, default: Any, wanted: Any, reason: str) -> None:
    if config.get(name, default) != wanted:
        unsupported(name, config.get(name, default), f"{reason}; it must be {wanted!r}")


def _sizes(config: Mapping[str, Any], n_mels: int, sr: int, hop_length: int) -> dict[str, Any]:
    return {
        "n_mels": config.get("feature_size", n_mels),
        "sr": config.get("sampling_rate", sr),
        "hop_length": config.get("hop_length", hop_length),
    }


def _whisper(config: Mapping[str, Any]) -> _Fields:
    _require(config, "padding_value", 0, 0, "clips are extended with zeros")
    fields = _sizes(config, 80, 16000, 160)
    seconds = count("chunk_length", config.get("chunk_length", 30))
    return "whisper-80", fields | {
        "n_fft": config.get("n_fft", 400),
        "fmax": 8000,
        "pad_to": seconds * count("sampling_rate", fields["sr"]),
    }


def _parakeet(config: Mapping[str, Any]) -> _Fields:
    return "nemo-80", _sizes(config, 80, 16000, 160) | {
        "n_fft": config.get("n_fft", 512),
        "win_length": config.get("win_length", 400),
        "preemphasis": config.get("preemphasis", 0.97) or 0,
    }


def _kaldi(config: Mapping[str, Any], n_mels: int) -> dict[str, Any]:
    """Frames of 25 ms, every 10 ms."""
    sr = count("sampling_rate", config.get("sampling_rate", 16000), 100)
    win_length = sr * 25 // 1000
    return {
        "sr": sr,
        "n_mels": config.get("num_mel_bins", n_mels),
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
    frames = config.get("max_length", 1024)
    return "ast", _kaldi(config, 128) | {
        "fixed_frames": frames,
        "log_shift": -mean,
        "log_divisor": 2 * std,
    }


def _clap(config: Mapping[str, Any]) -> _Fields:
    _require(config, "truncation", "fusion", "rand_trunc", "fused crops are not computed")
    return "clap", _sizes(config, 64, 48000, 480) | {
        "n_fft": config.get("fft_window_size", 1024),
        "fmin": config.get("frequency_min", 0),
        "fmax": config.get("frequency_max", 14000),
    }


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
    return _FAMILIES[family](config)
