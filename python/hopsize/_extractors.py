"""Each of transformers' spectral feature extractors as a preset and changes to it."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _finishes
from ._checks import count, unsupported
from ._clips import Finish
from ._config_files import Config
from ._host_values import numpy_of
from ._plans import plan

_Options: TypeAlias = dict[str, Any]


class FrontEnd(NamedTuple):
    preset: str
    options: _Options
    finish: Finish | None = None
    masks_last_frame: bool = False


_SLANEY = {"mel_scale": "slaney", "mel_norm": "slaney"}
_HTK = {"mel_scale": "htk", "mel_norm": None}
_KALDI = {"mel_scale": "kaldi", "mel_norm": None}
_WINDOWS = {
    "hann_window": "hann",
    "hanning": "hann",
    "hamming_window": "hamming",
    "rectangular": "boxcar",
}


def _mels(sr: int, n_fft: int, own: Any, n_mels: int, /, **bank: Any) -> _Options:
    """`own` is an extractor's filters, [bins, mels], or None."""
    bank |= {"n_mels": n_mels, "allow_empty": True}
    if own is not None:
        bank = {"filters": own.T}
    elif sr % 2 or n_fft % 2:
        # transformers spreads the bins evenly up to sr // 2.
        even = {"sr": sr // 2 * 2, "n_fft": n_fft // 2 * 2}
        matrix = plan("analysis", "cpu", spectrum="power", **even, **bank).filter_matrix()
        bank = {"filters": np.frombuffer(matrix).reshape(n_mels, -1)}
    return {"sr": sr, "n_fft": n_fft} | bank


def _true_mels(sr: int, n_fft: int, own: Any, n_mels: int, /, **bank: Any) -> _Options:
    """For filters that put each bin at its true frequency."""
    bank = bank | {"n_mels": n_mels, "allow_empty": True} if own is None else {"filters": own.T}
    return {"sr": sr, "n_fft": n_fft} | bank


def _transposed(c: Config) -> Any:
    own = c.array("mel_filters")
    return None if own is None else own.T


def _rate(c: Config, default: int = 16000) -> int:
    return c.size("sampling_rate", default, 100)


def _sizes(c: Config) -> _Options:
    return {"hop_length": c.size("hop_length", 160), "win_length": c.size("win_length", 400)}


def _extended(c: Config, **extension: int) -> _Options:
    c.require("padding_value", 0, "clips are extended with zeros")
    c.require("padding_side", "right", "clips are extended at their end")
    return extension


def _window(c: Config, name: str, default: str, suffix: str = "") -> str:
    return f"{_WINDOWS.get(str(c.get(name, default)), c.get(name, default))}{suffix}"


def _own_window(c: Config) -> _Options:
    return {} if (own := c.array("window")) is None else {"window": own}


def _whisper_frames(c: Config, n_mels: int) -> _Options:
    sizes = _rate(c), c.size("n_fft", 400), c.array("mel_filters"), c.size("feature_size", n_mels)
    return _mels(*sizes, fmax=8000, **_SLANEY) | {
        "hop_length": c.size("hop_length", 160),
        "dither": c.number("dither", 0),
    }


def _whisper(c: Config, n_mels: int = 80) -> FrontEnd:
    least = max(c.samples("chunk_length", 30, _rate(c)), c.size("min_length", 0, 0))
    return FrontEnd("whisper-80", _whisper_frames(c, n_mels) | _extended(c, min_length=least))


def _qwen3(c: Config) -> FrontEnd:
    multiple = max(2 * c.size("n_window", 50, 0), 1)
    return _whisper(c, 128)._replace(finish=partial(_finishes.frames_to_multiple, multiple))


def _dots3(c: Config) -> FrontEnd:
    """Whole tokens of 8 frames, with zeros after them."""
    token = 8 * c.size("hop_length", 160)
    ends = _extended(c, pad_end=token, length_multiple=token, pad_right=-token)
    return FrontEnd("whisper-80", _whisper_frames(c, 128) | ends)


def _voxtral(c: Config) -> FrontEnd:
    if c.get("global_log_mel_max", 1.5) is None:
        return FrontEnd("whisper-80", _whisper_frames(c, 128))
    floor = max(10 ** (c.number("global_log_mel_max", 1.5) - 8), 1e-10)
    return FrontEnd("voxtral-realtime", _whisper_frames(c, 128) | {"log_floor": floor})


def _parakeet(c: Config, n_mels: int = 80, dither: float = 0) -> FrontEnd:
    sizes = _rate(c), c.size("n_fft", 512), _transposed(c), c.size("feature_size", n_mels)
    options = _mels(*sizes, fmax=_rate(c) / 2, **_SLANEY) | _sizes(c)
    options |= {
        "preemphasis": c.get("preemphasis", 0.97) or 0,
        "dither": c.number("dither", dither),
    }
    return FrontEnd("lfm2-audio", options, masks_last_frame=True)


def _as_stored(values: Any, dtype: str) -> Any:
    """Rounded to the nearest of torch's type, or the even one of two."""
    single = np.asarray(values, np.float32)
    if dtype != "bfloat16":
        return single.astype(dtype)
    bits = single.view(np.uint32)
    return ((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000).astype(np.uint32).view(np.float32)


def _nemotron(c: Config) -> FrontEnd:
    nemo = _parakeet(c)
    options = nemo.options | {"standardize": False}
    if (dtype := c.get("mel_filters_dtype", "float32")) in ("bfloat16", "float16"):
        if "filters" not in options:
            matrix = plan("preset:" + nemo.preset, "cpu", **options).filter_matrix()
            options["filters"] = np.frombuffer(matrix).reshape(options["n_mels"], -1)
        for name in ("n_mels", "fmax", "allow_empty", *_SLANEY):
            options.pop(name, None)
        options["filters"] = _as_stored(numpy_of(options["filters"], "mel_filters"), dtype)
        options["window"] = _as_stored(np.hanning(options["win_length"]), dtype)
    return nemo._replace(options=options)


def _kaldi_frames(sr: int, n_mels: int, win_length: int = 400, hop: int = 160) -> _Options:
    n_fft = 1 << (count("a frame's samples", win_length, 2) - 1).bit_length()
    mels = _true_mels(sr, n_fft, None, n_mels, fmin=20, **_KALDI)
    return mels | {"win_length": win_length, "hop_length": hop}


def _kaldi(c: Config, n_mels: int, frame_ms: float = 25, hop_ms: float = 10) -> _Options:
    sr = _rate(c)
    return _kaldi_frames(sr, n_mels, int(sr * frame_ms * 0.001), int(sr * hop_ms * 0.001))


def _speech_to_text(c: Config) -> FrontEnd:
    options = _kaldi(c, c.size("num_mel_bins", 80)) | {"dither": c.number("dither", 0)}
    if c.get("do_ceptral_normalize", True) and c.get("normalize_vars", True):
        c.require("normalize_means", True, "the variance is only normalized with the mean")
        options |= {"standardize": True, "ddof": 0, "deviation_epsilon": 1e-30}
    elif c.get("do_ceptral_normalize", True) and c.get("normalize_means", True):
        options["standardize"] = "mean"
    return FrontEnd("kaldi-fbank", options)


def _ast(c: Config) -> FrontEnd:
    mean, std = 0.0, 0.5
    if c.get("do_normalize", True):
        mean, std = c.number("mean", -4.2677393), c.number("std", 4.5689974)
    ends = {"fixed_frames": c.size("max_length", 1024), "log_shift": -mean, "log_divisor": 2 * std}
    return FrontEnd("ast", _kaldi(c, c.size("num_mel_bins", 128)) | ends)


def _fun_asr(c: Config) -> FrontEnd:
    stack, stride = c.size("num_frames_lfr", 7), c.size("stride_lfr", 6)
    if stack <= stride and stride > 1:
        unsupported("num_frames_lfr", stack, f"it must be more than stride_lfr={stride}")
    times = c.number("frame_length", 25), c.number("frame_shift", 10)
    options = _kaldi(c, c.size("feature_size", 80), *times) | {"input_scale": 1}
    options["window"] = _window(c, "window", "hamming", "_symmetric")
    return FrontEnd("sensevoice", options | {"stack": stack, "stack_stride": stride})


def _seamless(c: Config) -> FrontEnd:
    n_mels, stride = c.size("num_mel_bins", 80), c.size("stride", 2)
    mels = _true_mels(_rate(c), 512, c.array("mel_filters"), n_mels, fmax=_rate(c) // 2)
    finish = partial(_finishes.seamless, stride, c.number("padding_value", 0))
    return FrontEnd("seamless-m4t", mels | {"stack": stride}, finish)


def _codec(c: Config, pads: bool) -> FrontEnd:
    c.require("hop_length", 320, "a token is two frames")
    padding = {"pad_left": 160, "pad_right": 160} if pads else {}
    own = c.derived()
    ends = {
        "pad_end": 1,
        "length_multiple": 320,
        "fmax": _rate(c) // 2,
        "stack": own.size("stride", 2),
    }
    sizes = (
        own.size("num_mel_bins", 80),
        own.size("frame_length", 400),
        own.size("frame_shift", 160),
    )
    return FrontEnd("seamless-m4t", _kaldi_frames(_rate(c), *sizes) | ends | padding)


def _phi4(c: Config) -> FrontEnd:
    span = {"fmin": c.number("mel_min_frequency", 0), "fmax": c.number("mel_max_frequency", 7690)}
    sizes = _rate(c), c.size("n_fft", 512), c.array("mel_filters"), c.size("feature_size", 80)
    options = _true_mels(*sizes, **span) | _sizes(c)
    return FrontEnd(
        "phi4-multimodal", options | {"frame_preemphasis": c.number("preemphasis", 0.97)}
    )


def _lasr(c: Config) -> FrontEnd:
    sizes = _rate(c), c.size("n_fft", 512), c.array("mel_filters"), c.size("feature_size", 128)
    plain = {
        "window": "hann_symmetric",
        "input_scale": 1,
        "frame_preemphasis": 0,
        "log_floor": 1e-5,
    }
    return FrontEnd("phi4-multimodal", _true_mels(*sizes, fmin=125, fmax=7500) | _sizes(c) | plain)


def _granite_frames(c: Config, sizes: Config, n_mels: str) -> _Options:
    bank = _rate(c), sizes.size("n_fft", 512), c.array("mel_filters"), sizes.size(n_mels, 80)
    return _mels(*bank, **_HTK) | _sizes(sizes)


def _granite(c: Config) -> FrontEnd:
    saved = c.derived().get("melspec_kwargs")
    return FrontEnd("granite-speech", _granite_frames(c, Config(saved) if saved else c, "n_mels"))


def _granite5(c: Config) -> FrontEnd:
    options = _granite_frames(c, c, "num_mel_bins") | {"log_top": c.number("logmel_floor_db", 8)}
    options |= {"deltas": 1, "delta_window": (c.size("delta_win_length", 3, 3) - 1) // 2}
    return FrontEnd(
        "granite-speech", options, partial(_finishes.granite5, int(options["hop_length"]))
    )


def _gemma(c: Config, is_causal: bool) -> FrontEnd:
    """Gemma 4 is the causal one, and Gemma 3n the other."""
    frame_ms, fmin, fmax, emphasis, floor = (
        (20, 0, 8000, 0, 1e-3) if is_causal else (32, 125, 7600, 0.97, 1e-5)
    )
    sr = _rate(c)
    length = c.derived().size(
        "frame_length", round(sr * c.number("frame_length_ms", frame_ms) / 1000)
    )
    hop = c.derived().size("hop_length", round(sr * c.number("hop_length_ms", 10) / 1000))
    n_fft = (2 if c.get("fft_overdrive", not is_causal) else 1) << (length - 1).bit_length()
    span = {"fmin": c.number("min_frequency", fmin), "fmax": c.number("max_frequency", fmax)}
    mels = _mels if is_causal else _true_mels
    options = mels(sr, n_fft, c.array("mel_filters"), c.size("feature_size", 128), **span, **_HTK)
    gain, emphasis = c.number("input_scale_factor", 1), max(c.number("preemphasis", emphasis), 0)
    # Emphasis that is not HTK's drops each frame's first sample in place of its last.
    skipped = int(emphasis > 0 and not c.get("preemphasis_htk_flavor", True))
    lead = length // 2 if is_causal else 0
    options |= {
        "win_length": length,
        "hop_length": hop,
        "input_scale": gain,
        "dither": c.number("dither", 0) * abs(gain),
        "preemphasis": emphasis * skipped,
        "frame_preemphasis": emphasis * (1 - skipped),
        "pad_left": lead - skipped,
        "pad_right": skipped - 1,
        "log_epsilon" if is_causal else "log_floor": float(c.get("mel_floor", floor)),
    }
    options |= _own_window(c)
    if (mean := c.get("per_bin_mean")) is not None:
        options["mean"] = np.ravel(mean)
    if (deviation := c.get("per_bin_stddev")) is not None:
        options["scale"] = 1 / np.ravel(deviation)
    if is_causal:
        return FrontEnd("gemma4", options, partial(_finishes.gemma4, hop, lead + hop - length - 1))
    return FrontEnd("gemma3n", options | _extended(c, length_multiple=128))


def _inkling(c: Config) -> FrontEnd:
    sr = _rate(c)
    hop = c.samples("audio_token_duration_s", 0.05, sr)
    length = c.derived().size("window_size", c.samples("window_size_multiplier", 2, hop))
    hop = c.derived().size("hop_length", hop)
    n_fft = count("n_fft", c.get("n_fft") or length)
    options = _mels(sr, n_fft, _transposed(c), c.size("feature_size", 80), fmin=0, fmax=sr / 2)
    options |= {"hop_length": hop, "win_length": length, "length_multiple": hop}
    causal = {"padding": "left", "pad_mode": "constant", "power_floor": 1e-10}
    return FrontEnd("speecht5", options | causal | _own_window(c))


def _liquid(c: Config) -> FrontEnd:
    hop, length = c.size("hop_length", 320), c.size("win_length", 1280)
    options = {"sr": _rate(c, 24000), "n_fft": c.size("n_fft", 1280), "padding": "none"}
    options |= {"hop_length": hop, "win_length": length, "n_mels": None, "log_base": None}
    options |= {"pad_left": (length - hop) // 2, "pad_right": (length - hop + 1) // 2}
    options["length_multiple"] = hop * c.size("subsampling_factor", 6)
    return FrontEnd("vocos", options | {"spectrum": "phasor", "power_floor": 1e-10})


def _clap(c: Config) -> FrontEnd:
    sr, is_fused = _rate(c, 48000), c.get("truncation", "fusion") == "fusion"
    own = c.array("mel_filters" if is_fused else "mel_filters_slaney")
    span = {"fmin": c.number("frequency_min", 0), "fmax": c.number("frequency_max", 14000)}
    sizes = sr, c.size("fft_window_size", 1024), own, c.size("feature_size", 64)
    samples = c.samples("max_length_s", 10, sr)
    options = _mels(*sizes, **span, **_HTK if is_fused else _SLANEY)
    options |= {"hop_length": c.size("hop_length", 480), "min_length": samples}
    finish = partial(_finishes.clap, samples, c.get("padding", "repeatpad"), 4 if is_fused else 1)
    return FrontEnd("clap", options, finish)


def _clvp(c: Config) -> FrontEnd:
    sr = _rate(c, 22050)
    sizes = sr, c.size("n_fft", 1024), c.array("mel_filters"), c.size("feature_size", 80)
    options = _mels(*sizes, fmax=8000, mel_scale="htk", mel_norm="slaney")
    options |= {"hop_length": c.size("hop_length", 256), "power": 2, "log_floor": 1e-5}
    if (norms := c.get("mel_norms")) is not None:
        options["scale"] = 1 / np.ravel(norms)
    least = c.samples("default_audio_length", 6, sr)
    return FrontEnd("vocos", options | _extended(c, min_length=least))


def _speecht5(c: Config) -> FrontEnd:
    sr = _rate(c)
    length, hop = (c.size(*each) * sr // 1000 for each in (("win_length", 64), ("hop_length", 16)))
    sizes = sr, 1 << (length - 1).bit_length(), c.array("mel_filters"), c.size("num_mel_bins", 80)
    options = _mels(*sizes, fmin=c.number("fmin", 80), fmax=c.number("fmax", 7600))
    options |= {
        "win_length": length,
        "hop_length": hop,
        "window": _window(c, "win_function", "hann"),
    }
    options |= {"padding": "kaldi_snip", "pad_left": length // 2, "pad_right": length // 2}
    return FrontEnd("speecht5", options | {"log_floor": c.number("mel_floor", 1e-10)})


def _univnet(c: Config) -> FrontEnd:
    c.require("center", False, "the clip is reflected once")
    sr = _rate(c, 24000)
    n_fft = c.get("filter_length", 1024) or 1 << (c.size("win_length", 1024) - 1).bit_length()
    sizes = sr, count("filter_length", n_fft), c.array("mel_filters"), c.size("num_mel_bins", 100)
    options = _mels(*sizes, fmin=c.number("fmin", 0), fmax=c.get("fmax") or sr / 2)
    lowest, highest = -1.0, 1.0
    if c.get("do_normalize", False):
        lowest = c.number("normalize_min", -11.512925148010254)
        highest = c.number("normalize_max", 2.3143386840820312)
    options |= {
        "hop_length": c.size("hop_length", 256),
        "window": _window(c, "win_function", "hann"),
        "power_epsilon": c.number("mel_floor", 1e-9),
        "log_floor": c.number("compression_clip_val", 1e-5),
        "log_shift": math.log(c.number("compression_factor", 1)) - (lowest + highest) / 2,
        "log_divisor": (highest - lowest) / 2,
        "layout": "frames_first",
    }
    return FrontEnd("bigvgan-24k", options)


FAMILIES: dict[str, Callable[[Config], FrontEnd]] = {
    "ASTFeatureExtractor": _ast,
    "ClapFeatureExtractor": _clap,
    "ClvpFeatureExtractor": _clvp,
    "CohereAsrFeatureExtractor": partial(_parakeet, n_mels=128, dither=1e-5),
    "Dots3NoteFeatureExtractor": _dots3,
    "FunAsrNanoFeatureExtractor": _fun_asr,
    "Gemma3nAudioFeatureExtractor": partial(_gemma, is_causal=False),
    "Gemma4AudioFeatureExtractor": partial(_gemma, is_causal=True),
    "GraniteSpeech5FeatureExtractor": _granite5,
    "GraniteSpeechFeatureExtractor": _granite,
    "InklingFeatureExtractor": _inkling,
    "LasrFeatureExtractor": _lasr,
    "LiquidCodecFeatureExtractor": _liquid,
    "MossTranscribeDiarizeFeatureExtractor": _whisper,
    "NemotronAsrStreamingFeatureExtractor": _nemotron,
    "NeuCodecFeatureExtractor": partial(_codec, pads=False),
    "ParakeetFeatureExtractor": _parakeet,
    "Phi4MultimodalFeatureExtractor": _phi4,
    "Qwen3ASRFeatureExtractor": _qwen3,
    "SeamlessM4TFeatureExtractor": _seamless,
    "Speech2TextFeatureExtractor": _speech_to_text,
    "SpeechT5FeatureExtractor": _speecht5,
    "UnivNetFeatureExtractor": _univnet,
    "VoxtralRealtimeFeatureExtractor": _voxtral,
    "WhisperFeatureExtractor": _whisper,
    "Xcodec2FeatureExtractor": partial(_codec, pads=True),
}

LEFT_OUT = {
    "MusicgenMelodyFeatureExtractor": "it is built on chroma",
    "Pop2PianoFeatureExtractor": "it is built on beat tracking",
}


def require_known(family: Any) -> None:
    if not isinstance(family, str) or family not in FAMILIES:
        known = f"the known ones, which compute a spectrum, are {', '.join(FAMILIES)}"
        unsupported("feature_extractor_type", family, LEFT_OUT.get(str(family), known))


def front_end_of(config: Config) -> FrontEnd:
    require_known(family := config.get("feature_extractor_type"))
    return FAMILIES[family](config)
