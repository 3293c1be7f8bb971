"""transformers' feature extractors on hopsize's kernels.

`fuse` changes an extractor or a processor. Each extractor's class can also be imported from here,
under its own name.
"""

import copy
import inspect
import sys
from collections.abc import Callable
from functools import cache, partial, wraps
from types import FunctionType, SimpleNamespace
from typing import Any, NamedTuple, TypeVar

import numpy as np
import transformers

from . import _extractor_batches as batches
from ._config_files import PROCESSORS_PARTS, Config, family_of
from ._extractor_padding import pad
from ._extractors import FAMILIES, require_known
from ._features import features
from ._host_values import is_a, numpy_of
from ._plans import Table, open_device, table
from ._preset import Preset, preset_plan

__all__ = ["fuse"]

_Target = TypeVar("_Target")

_DEVICE = "_hopsize_device"
"""The attribute that holds `fuse`'s device."""
_STAYS = "_hopsize_stays"
"""Set on a copy, for one call whose features are to stay on the card."""

# The extractor itself extends, cuts and pads its clips, and its file may say anything about that.
_OWN_PADDING = {"padding_value": 0, "padding_side": "right"}
_UNEXTENDED = {"pad_end": 0, "min_length": 0, "length_multiple": 1}

_BLOCK = 16384

_last_filters: list[Table] = []


def _table_of(filters: Any) -> Table:
    """Comparing takes a tenth of the time that finding a plan by a new table does."""
    values = numpy_of(filters, "mel_filters")
    for known in _last_filters:
        if np.array_equal(np.frombuffer(known.data).reshape(known.shape), values):
            return known
    _last_filters[:] = [made := table("mel_filters", values, 2), *_last_filters[:3]]
    return made


def _seed_for(extractor: Any) -> int:
    """From the generator that transformers' own dither draws on."""
    if "torch" not in sys.modules or family_of(extractor).startswith("Gemma"):
        return int(np.random.randint(2**31))
    return int(sys.modules["torch"].randint(2**31, (), device="cpu"))


def _without_end_zeros(row: Any) -> int:
    """Or a little more. Frames of padding need no transform, and can be most of a batch."""
    end = len(row)
    while end > 0 and not row[(start := max(end - _BLOCK, 0)) : end].view(np.uint32).max():
        end = start
    return end


def _compute(
    extractor: Any,
    clips: Any,
    device: Any = "cpu",
    settings: dict[str, Any] | None = None,
    **changes: Any,
) -> Any:
    """The extractor's preset, as its attributes are now, with `settings` in place of some."""
    config = Config(vars(extractor) | _OWN_PADDING | (settings or {}))
    front_end = FAMILIES[family_of(extractor)](config)
    options = front_end.options | _UNEXTENDED | changes
    if "filters" in options:
        options["filters"] = _table_of(options["filters"])
    seed = _seed_for(extractor) if options.get("dither") else 0
    if device is None or str(device) == "cpu":
        device = getattr(extractor, _DEVICE, "cpu")
    if is_a(clips, "torch", "Tensor"):
        clips, device = clips.detach().float(), clips.device if clips.is_cuda else device
    else:
        clips = np.asarray(clips, np.float32)
    preset = Preset(front_end.preset, **options)
    # This axis says that short clips are no [samples, channels].
    rows = clips[..., None, :]
    is_plain = not options.get("dither") and _UNEXTENDED.items() <= options.items()
    if (
        is_plain
        and clips.ndim == 2
        and str(getattr(clips, "device", "cpu")) == str(device) == "cpu"
    ):
        lengths = [[_without_end_zeros(row)] for row in np.asarray(clips)]
        return features(rows, preset, lengths, clips.shape[-1])[0][:, 0]
    return features(rows, preset, device=device, seed=seed)[..., 0, :, :]


def _on_card(clips: Any, device: Any) -> Any:
    import torch

    return torch.as_tensor(clips).to(device) if str(device).startswith("cuda") else clips


# Each of these takes the place of a method, and leaves out what the rest of the class then does.


def _to_host(self: Any, waveform: Any, device: Any = "cpu", **changes: Any) -> Any:
    stays = getattr(self, _STAYS, None)
    return _compute(self, _on_card(waveform, stays) if stays else waveform, device, **changes)


def _to_device(self: Any, waveform: Any, device: Any = "cpu", **changes: Any) -> Any:
    return _compute(self, _on_card(waveform, device), device, **changes)


def _of_clip(self: Any, waveform: Any, **changes: Any) -> Any:
    return _compute(self, waveform, **changes)


def _nemo(self: Any, waveform: Any, device: Any = "cpu", center: bool = True) -> Any:
    plain = {"standardize": False, "preemphasis": 0, "dither": 0, "last_frame": "keep"}
    return _to_device(self, waveform, device, padding="center" if center else "none", **plain)


def _voxtral(self: Any, waveform: Any, device: Any = "cpu", center: bool = True) -> Any:
    mels = _to_host(self, waveform, device, padding="center" if center else "none")
    # This maximum is of the whole batch.
    return mels.clamp_(mels.max() - 2) if self.global_log_mel_max is None else mels


def _phi4(self: Any, waveform: Any, lengths: Any, device: Any = "cpu") -> Any:
    mels = _to_device(self, waveform, device)
    for clip, length in zip(mels, lengths.tolist(), strict=True):
        if length != lengths.max():
            own = (length - self.win_length) // self.hop_length + 1
            clip[max(own, 0) : max(length // self.hop_length - 1, 0)] = 0
    return mels


def _granite5(self: Any, audio: Any, device: Any = "cpu") -> Any:
    finish = FAMILIES[family_of(self)](Config(vars(self))).finish
    assert finish is not None
    return finish(
        lambda clips, pad_to=None, **changes: _to_device(
            self, clips, device, min_length=pad_to or 0, **changes
        ),
        lambda clips: clips,
        audio,
    )


def _gemma(self: Any, waveform: Any, mask: Any, is_causal: bool) -> tuple[Any, Any]:
    mels = _compute(self, waveform).squeeze(0) if waveform.ndim > 1 else _compute(self, waveform)
    # The sample that decides whether a frame counts: its last, or else its first.
    first = self.frame_length - self.frame_length // 2 if is_causal else 0
    return mels, mask[first :: self.hop_length][: len(mels)].astype(bool)


def _ast(self: Any, waveform: Any, max_length: int) -> Any:
    return _compute(self, waveform, settings={"do_normalize": False, "max_length": max_length})


def _clap(self: Any, waveform: Any, mel_filters: Any) -> Any:
    return _compute(self, waveform, settings={"truncation": "fusion", "mel_filters": mel_filters})


def _univnet(self: Any, waveform: Any) -> Any:
    settings = {"do_normalize": False, "center": False}
    if not self.center:
        return _compute(self, waveform, settings=settings)
    reflected = np.pad(waveform, (self.n_fft - self.hop_length) // 2, "reflect")
    return _compute(self, reflected, settings=settings, padding="center")


def _seamless(self: Any, waveform: Any) -> Any:
    clip = waveform[0] if waveform.ndim == 2 else waveform
    return _compute(self, clip, standardize=False, stack=None)


def _with_kaldi(call: Callable[..., Any], self: Any, *arguments: Any, **keywords: Any) -> Any:
    """For a call that has no method for the features: it finds these in torchaudio's place."""

    def fbank(waveform: Any, **unused: Any) -> Any:
        plain = {"standardize": False, "stack": None, "pad_left": 0, "pad_right": 0}
        return _compute(self, waveform[0], settings={"hop_length": 320}, input_scale=1, **plain)

    own = inspect.unwrap(call)
    kaldi = SimpleNamespace(compliance=SimpleNamespace(kaldi=SimpleNamespace(fbank=fbank)))
    names = own.__globals__ | {"torchaudio": kaldi}
    twin = FunctionType(own.__code__, names, own.__name__, own.__defaults__, own.__closure__)
    self = copy.copy(self)
    self.acoustic_encoder_padder = SimpleNamespace(pad=partial(pad, self.acoustic_encoder_padder))
    return twin(self, *arguments, **keywords)


def _at_once(batch: batches.Batch, self: Any, clips: list[Any], keywords: dict[str, Any]) -> Any:
    import torch

    device = getattr(self, _STAYS, keywords.get("device", "cpu"))
    rows = [_on_card(torch.as_tensor(clip).detach(), device) for clip in clips]
    preset = Preset.from_config(self)
    where = None if rows[0].is_cuda else getattr(self, _DEVICE, "cpu")
    values, counts = features(rows, preset, return_counts=True, device=where)
    frames = values.shape[-1 if preset_plan(preset, "cpu", {}).frames_last else -2]
    mask = torch.arange(frames, device=values.device) < counts[:, None]
    made = batch.result(self, clips, values, mask)
    return transformers.BatchFeature(made, keywords.get("return_tensors"))


class _Changes(NamedTuple):
    methods: dict[str, Callable[..., Any]]
    follows_device: bool = False
    """Whether a call's `device` can be a card, where the features then stay."""
    may_stay: bool = False
    """Whether the class can go on with features on a card, where it expects them on the host."""
    around: Callable[..., Any] | None = None
    at_once: batches.Batch | None = None


_BATCH = "_torch_extract_fbank_features"
_CLIP = "_extract_fbank_features"
_NUMPY = "_np_extract_fbank_features"
_WHISPER = _Changes({_BATCH: _to_host, _NUMPY: _to_host}, may_stay=True)
_ON_DEVICE = _Changes({_BATCH: _to_device}, follows_device=True)
_NEMO = _Changes({_BATCH: _nemo}, may_stay=True, at_once=batches.NEMO)
_CODEC = _Changes({}, around=_with_kaldi, at_once=batches.CODEC)
_UNPADDED = {"pad_left": 0, "pad_right": 0}

_CHANGES = {
    "ASTFeatureExtractor": _Changes({_CLIP: _ast}),
    "ClapFeatureExtractor": _Changes({_NUMPY: _clap}),
    "ClvpFeatureExtractor": _Changes({_NUMPY: _of_clip}),
    "CohereAsrFeatureExtractor": _Changes({_BATCH: _nemo}),
    "Dots3NoteFeatureExtractor": _Changes({_BATCH: partial(_to_host, **_UNPADDED)}),
    "FunAsrNanoFeatureExtractor": _Changes(
        {_CLIP: partial(_of_clip, settings={"num_frames_lfr": 1, "stride_lfr": 1})}
    ),
    "Gemma3nAudioFeatureExtractor": _Changes(
        {"_extract_spectrogram": partial(_gemma, is_causal=False)}
    ),
    "Gemma4AudioFeatureExtractor": _Changes(
        {"_extract_spectrogram": partial(_gemma, is_causal=True)}
    ),
    "GraniteSpeech5FeatureExtractor": _Changes({"_extract_features": _granite5}, True),
    "GraniteSpeechFeatureExtractor": _Changes({"_extract_mel_spectrograms": _to_device}, True),
    "InklingFeatureExtractor": _Changes(
        {_BATCH: lambda self, *given: _to_device(self, *given, length_multiple=self.hop_length)},
        True,
    ),
    "LasrFeatureExtractor": _ON_DEVICE,
    "LiquidCodecFeatureExtractor": _Changes(
        {_BATCH: partial(_to_device, **_UNPADDED)}, True, at_once=batches.LIQUID
    ),
    "MossTranscribeDiarizeFeatureExtractor": _WHISPER,
    "NemotronAsrStreamingFeatureExtractor": _NEMO,
    "NeuCodecFeatureExtractor": _CODEC,
    "ParakeetFeatureExtractor": _NEMO,
    "Phi4MultimodalFeatureExtractor": _Changes({_BATCH: _phi4}, True),
    "Qwen3ASRFeatureExtractor": _Changes({_BATCH: _to_host}),
    "SeamlessM4TFeatureExtractor": _Changes({_CLIP: _seamless}),
    "Speech2TextFeatureExtractor": _Changes(
        {_CLIP: partial(_of_clip, settings={"do_ceptral_normalize": False})}
    ),
    "SpeechT5FeatureExtractor": _Changes({"_extract_mel_features": _of_clip}),
    "UnivNetFeatureExtractor": _Changes({"mel_spectrogram": _univnet}),
    "VoxtralRealtimeFeatureExtractor": _Changes({_BATCH: _voxtral}, may_stay=True),
    "WhisperFeatureExtractor": _WHISPER,
    "Xcodec2FeatureExtractor": _CODEC,
}


def _method(function: Callable[..., Any]) -> Callable[..., Any]:
    """A partial is not bound as a method is."""
    return lambda self, *arguments, **keywords: function(self, *arguments, **keywords)


def _call_of(original: Any, changes: _Changes) -> Callable[..., Any]:
    own = partial(changes.around, original.__call__) if changes.around else original.__call__
    signature = inspect.signature(original.__call__)

    def call(self: Any, *arguments: Any, **keywords: Any) -> Any:
        batch = changes.at_once
        if (
            batch
            and batch.suits(self)
            and (clips := batches.usual_clips(self, arguments, keywords))
        ):
            return _at_once(batch, self, clips, keywords)
        return own(self, *arguments, **keywords)

    @wraps(original.__call__)
    def fused(self: Any, *arguments: Any, **keywords: Any) -> Any:
        card = getattr(self, _DEVICE, "cpu")
        if not card.startswith("cuda"):
            return call(self, *arguments, **keywords)
        given = signature.bind(self, *arguments, **keywords).arguments
        tensors = signature.parameters.get("return_tensors")
        if tensors is not None and given.get("return_tensors", tensors.default) != "pt":
            return call(self, *arguments, **keywords)
        if changes.follows_device and "device" not in given:
            keywords["device"] = card
        elif changes.may_stay:
            setattr(self := copy.copy(self), _STAYS, card)
        return call(self, *arguments, **keywords).to(card)

    return fused


@cache
def _fused_class(name: str) -> Any:
    """It has the original's name, which is what saved files hold."""
    original, changes = getattr(transformers, name), _CHANGES[name]
    for method in changes.methods:
        if not hasattr(original, method):
            raise RuntimeError(f"{name} of transformers {transformers.__version__} has no {method}")

    def to_dict(self: Any) -> Any:
        return {key: value for key, value in original.to_dict(self).items() if key != _DEVICE}

    members = {method: _method(function) for method, function in changes.methods.items()}
    members |= {"__call__": _call_of(original, changes), "to_dict": to_dict}
    if getattr(original, "pad", None) is transformers.SequenceFeatureExtractor.pad:
        members["pad"] = pad
    return type(name, (original,), members | {"__module__": __name__, "__doc__": original.__doc__})


def __getattr__(name: str) -> Any:
    if name not in _CHANGES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _fused_class(name)


def fuse(extractor: _Target, device: Any = None) -> _Target:
    """Makes a feature extractor, or a processor's, compute its spectra by hopsize, and returns it.

    Its calls, results and saved files stay as they are. `device` is one of `hopsize.devices()`.
    With a CUDA card, results that are torch tensors are on that card.
    """
    parts = (getattr(extractor, name, None) for name in PROCESSORS_PARTS)
    target = next((part for part in parts if part is not None), extractor)
    name = type(target).__name__
    require_known(name)
    fused = _fused_class(name)
    if type(target) not in (fused, fused.__base__):
        raise ValueError(f"this {name} is of {type(target).__module__}, not transformers' own")
    if device is not None:
        open_device(str(device))
    target.__class__ = fused
    vars(target).pop(_DEVICE, None)
    if device is not None:
        setattr(target, _DEVICE, str(device))
    return extractor
