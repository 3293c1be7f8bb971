"""An extractor's usual call as one ragged batch, where its own steps outlast the transform."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ._extractor_padding import pad


class Batch(NamedTuple):
    result: Callable[[Any, list[Any], Any, Any], dict[str, Any]]
    """Of the extractor, its clips, their features and the mask."""
    suits: Callable[[Any], bool]
    """Whether this extractor's batch has each clip as it is alone."""


_FREE = {"raw_speech", "audio", "return_tensors", "return_attention_mask", "device"}
# transformers fails, or gives NaN, for a clip of a frame or two.
_SHORTEST = 2000


def usual_clips(extractor: Any, arguments: Any, keywords: dict[str, Any]) -> list[Any] | None:
    """If they are float32 arrays, to be padded to the longest, and nothing else is asked."""
    usual = {"padding": (True, "longest"), "sampling_rate": (extractor.sampling_rate,)}
    given = [*arguments, keywords.get("raw_speech", keywords.get("audio"))][0]
    clips: list[Any] = list(given) if isinstance(given, (list, tuple)) else [given]
    kinds = {(np.ndim(clip) if hasattr(clip, "dtype") else 0) for clip in clips}
    is_usual = (
        not arguments[1:]
        and "sampling_rate" in keywords
        and all(keywords[name] in usual.get(name, ()) for name in keywords.keys() - _FREE)
        and extractor.padding_side == "right"
        and kinds == {1}
        and all(str(clip.dtype).endswith("float32") and len(clip) > _SHORTEST for clip in clips)
    )
    return clips if is_usual else None


def _of_nemo(extractor: Any, clips: list[Any], mels: Any, mask: Any) -> dict[str, Any]:
    return {"input_features": mels, "attention_mask": mask}


def _of_liquid(extractor: Any, clips: list[Any], phasors: Any, mask: Any) -> dict[str, Any]:
    if extractor.padding_value:
        phasors.masked_fill_(~mask[:, None], extractor.padding_value)
    return {"input_features": phasors, "input_features_mask": mask.long()}


def _of_codec(extractor: Any, clips: list[Any], stacks: Any, mask: Any) -> dict[str, Any]:
    import torch

    longer = [torch.nn.functional.pad(torch.as_tensor(clip), (0, 1)) for clip in clips]
    padder, multiple = extractor.acoustic_encoder_padder, extractor.hop_length
    audio = pad(padder, {"audio": longer}, True, None, False, multiple, True)
    stacks[~mask] = extractor.padding_value
    return {
        "input_values": audio["audio"][:, None],
        "padding_mask": audio["attention_mask"],
        "input_features": stacks.cpu(),
        "input_features_mask": mask.int().cpu(),
    }


NEMO = Batch(_of_nemo, lambda extractor: extractor.padding_value == 0)
LIQUID = Batch(_of_liquid, lambda extractor: extractor.win_length == extractor.n_fft)
CODEC = Batch(
    _of_codec,
    lambda own: (
        (own.hop_length, own.frame_length, own.frame_shift, own.stride) == (320, 400, 160, 2)
    ),
)
