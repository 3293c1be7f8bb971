"""The time of one 10 ms push of kaldi-fbank, beside kaldi-native-fbank's."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

import hopsize as hs

from . import audio
from .libraries import Tensor
from .rig import Rig

_CHUNK = 160


def _kaldi_native() -> Callable[[Tensor], Any]:
    import kaldi_native_fbank as knf

    options = knf.FbankOptions()
    options.frame_opts.dither = 0
    options.mel_opts.num_bins = 80
    fbank = knf.OnlineFbank(options)

    def push(chunk: list[float]) -> Any:
        first = fbank.num_frames_ready
        fbank.accept_waveform(16000, chunk)
        return [fbank.get_frame(t) for t in range(first, fbank.num_frames_ready)]

    return push


def push_times(rig: Rig) -> dict[str, Any]:
    if rig.settings.backend != "cpu":
        return {}
    chunks = audio.clips(rig.settings.audio, 1).reshape(-1, _CHUNK)
    # Each gets its samples in the form that it takes fastest.
    pushers: dict[str, tuple[Callable[[Any], Any], list[Any]]] = {
        "hopsize": (hs.Stream("kaldi-fbank").push, list(chunks)),
        "kaldi-native": (_kaldi_native(), (chunks * 32768).tolist()),
    }
    times: dict[str, list[float]] = {name: [] for name in pushers}
    frames: dict[str, list[Any]] = {name: [] for name in pushers}
    for index in range(len(chunks)):
        for name, (push, pieces) in pushers.items():
            start = time.perf_counter()
            result = push(pieces[index])
            times[name].append(time.perf_counter() - start)
            frames[name].extend(np.array(result))
    np.testing.assert_allclose(*frames.values(), atol=1e-2)  # type: ignore[call-overload]
    record = {}
    for name, seconds in times.items():
        median, slow = np.percentile(seconds, [50, 99])
        print(
            f"10 ms push, {name}: median {median * 1e6:.1f} us, 99th percentile {slow * 1e6:.1f} us"
        )
        record[name] = {"median_seconds": median, "p99_seconds": slow}
    return record
