"""Each of transformers' extractors beside itself after `fuse`, on a ragged batch."""

import statistics
import warnings
from functools import partial
from typing import Any

import numpy as np

from . import audio
from .rig import Rig

_SECONDS = 3.1, 14.2, 7.7, 9.5, 5.3, 11.8, 6.4, 8.9

# These pad nothing unless asked.
_PADDING = "Speech2TextFeatureExtractor", "SpeechT5FeatureExtractor"


def call(extractor: Any, clips: Any, **options: Any) -> Any:
    """What a processor asks of the extractor."""
    name = type(extractor).__name__
    # CLAP picks a clip at random.
    np.random.seed(0)
    if name == "GraniteSpeechFeatureExtractor":
        return extractor(clips, **options)
    options = {"sampling_rate": extractor.sampling_rate, "return_tensors": "pt"} | options
    if name in _PADDING:
        options.setdefault("padding", True)
    if name == "SpeechT5FeatureExtractor":
        return extractor(audio_target=clips, **options)
    return extractor(clips, **options)


def features_in(result: Any) -> Any:
    names = "input_features", "audio_input_features", "input_values"
    return np.asarray(result[next(name for name in names if name in result)])


def speed_ups(rig: Rig) -> dict[str, Any]:
    if rig.settings.backend != "cpu":
        return {}
    import transformers

    from hopsize._extractors import FAMILIES
    from hopsize.transformers import fuse

    record: dict[str, Any] = {}
    warnings.filterwarnings("ignore", ".*mel filter")
    recordings = audio.clips(rig.settings.audio, len(_SECONDS))
    for name in FAMILIES:
        theirs, ours = getattr(transformers, name)(), fuse(getattr(transformers, name)())
        sizes = (round(seconds * theirs.sampling_rate) for seconds in _SECONDS)
        clips = [np.resize(row, size) for row, size in zip(recordings, sizes, strict=True)]
        seconds = [rig.time(partial(call, each, clips)) for each in (ours, theirs)]
        actual, expected = (features_in(call(each, clips)) for each in (ours, theirs))
        ratio, error = seconds[1] / seconds[0], float(abs(actual - expected).max())
        record[name] = {"seconds": seconds, "ratio": ratio, "largest_error": error}
        print(f"{name:<40} {seconds[0] * 1e3:6.1f} ms {ratio:5.1f}x (target 3), within {error:.0e}")
    median = statistics.median(row["ratio"] for row in record.values())
    print(f"The median extractor is {median:.1f}x as fast (target 8)")
    return record
