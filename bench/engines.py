"""Times hopsize inside other engines, on 30 s of speech and one thread."""

import argparse
import ctypes
import os
import subprocess
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import hopsize as hs
from hopsize.onnxruntime import library_path, replace_stft

from . import audio
from .libraries import Tensor

_BUILD = Path(os.environ.get("HOPSIZE_BUILD", "build"))
_TURNS = 5
Timer = Callable[[], float]


def _timer(call: Callable[[], Any], repeats: int = 20) -> Timer:
    return lambda: min(timeit.repeat(call, number=1, repeat=repeats))


def _report(title: str, timers: dict[str, Timer]) -> None:
    """The least times, taken in turns, and each as a multiple of the first."""
    turns = [[timer() for timer in timers.values()] for _ in range(_TURNS)]
    least = np.min(turns, axis=0)
    print(f"\n{title}")
    for name, seconds in zip(timers, least, strict=True):
        print(f"  {name:32}{seconds * 1e3:9.3f} ms{seconds / least[0]:8.2f}x")


def _session_call(model: Any, y: Tensor) -> Callable[[], Any]:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.register_custom_ops_library(library_path())
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return lambda: session.run(None, {"y": y})[0]


def onnx_runtime(y: Tensor) -> None:
    from onnx import numpy_helper, parser

    for n_fft, hop in ((400, 160), (512, 160), (1024, 256)):
        model = parser.parse_model(f"""
            <ir_version: 9, opset_import: ["" : 17]>
            front (float[1, samples] y) => (float[1, frames, bins, 2] z) <int64 hop = {{{hop}}}> {{
                z = STFT(y, hop, window)
            }}""")
        window = np.hanning(n_fft + 1)[:-1].astype(np.float32)
        model.graph.initializer.append(numpy_helper.from_array(window, "window"))
        theirs = _session_call(model, y[None])
        replace_stft(model)
        ours = _session_call(model, y[None])
        np.testing.assert_allclose(ours(), theirs(), atol=1e-3 * ours().max())
        library = partial(hs.stft, y, n_fft=n_fft, hop_length=hop, center=False, threads=1)
        timers = {
            "hopsize.stft": _timer(library),
            "our operator": _timer(ours),
            "ONNX Runtime's STFT": _timer(theirs, 1),
        }
        _report(f"STFT of {n_fft} points (target: our operator within 1.2x)", timers)


def wasm(y: Tensor) -> None:
    def timer(*command: str | Path) -> Timer:
        return lambda: float(subprocess.check_output([*command, "100"], input=y.tobytes()))

    timers = {
        "native, 128 bits": timer(_BUILD / "bin" / "time_128_bits"),
        "WebAssembly, in node": timer(
            _BUILD / "tools/js/bin/node", Path(__file__).with_name("time_wasm.mjs")
        ),
    }
    _report("Whisper's features (target: WebAssembly within 3x)", timers)


def whisper_cpp(y: Tensor) -> None:
    whisper = ctypes.CDLL(str(_BUILD / "tools/whisper/lib/libwhisper.so"))
    whisper.whisper_init_from_file.restype = ctypes.c_void_p
    model = ctypes.c_void_p(whisper.whisper_init_from_file(bytes(_BUILD / "ggml/ggml-tiny.bin")))
    if not model:
        raise RuntimeError("whisper.cpp cannot load the model")

    def ours() -> None:
        # With the 30 s of silence that whisper.cpp adds.
        mels = hs.features(y, "whisper-80", pad_to=len(y) + audio.CLIP_SAMPLES, threads=1)
        whisper.whisper_set_mel(model, mels.ctypes, mels.shape[1], len(mels))

    timers = {
        "hopsize, and whisper_set_mel": _timer(ours),
        "whisper_pcm_to_mel": _timer(
            lambda: whisper.whisper_pcm_to_mel(model, y.ctypes, len(y), 1), 3
        ),
    }
    _report("whisper.cpp's input (target: its own mel takes at least 10x)", timers)


def main() -> None:
    engines = {"onnxruntime": onnx_runtime, "wasm": wasm, "whisper.cpp": whisper_cpp}
    parser = argparse.ArgumentParser(prog="python -m bench.engines", description=__doc__)
    parser.add_argument("--only", choices=engines)
    only = parser.parse_args().only
    for name, engine in engines.items():
        if only in (None, name):
            engine(audio.clips([], 1)[0])


if __name__ == "__main__":
    main()
