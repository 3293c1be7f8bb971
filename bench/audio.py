"""Clips of real audio."""

import os
import wave
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

CLIP_SAMPLES = 480_000

_SPEECH = "/usr/share/pocketsphinx/test/data/librivox"


def _speech() -> list[NDArray[np.float32]]:
    folder = Path(os.environ.get("HOPSIZE_SPEECH_DATA", _SPEECH))
    recordings = []
    for path in sorted(folder.glob("*.wav")):
        with wave.open(str(path)) as file:
            samples = np.frombuffer(file.readframes(file.getnframes()), "<i2")
        recordings.append(samples.astype(np.float32) / np.float32(32768))
    if not recordings:
        raise FileNotFoundError(
            f"no WAV files in {folder}: install pocketsphinx-testdata, or pass --audio"
        )
    return recordings


def _decode(path: Path) -> NDArray[np.float32]:
    import soundfile

    samples: NDArray[np.float32] = soundfile.read(path, dtype="float32", always_2d=True)[0]
    return samples.mean(axis=1)


def clips(paths: list[Path], count: int) -> NDArray[np.float32]:
    """[count, CLIP_SAMPLES]: the recordings, tiled at varied offsets and gains."""
    recording = np.concatenate([_decode(path) for path in paths] or _speech())
    loop = np.resize(recording, len(recording) + CLIP_SAMPLES)
    random = np.random.default_rng(0)
    result = np.empty((count, CLIP_SAMPLES), np.float32)
    for clip in result:
        offset = random.integers(len(recording))
        gain = np.float32(random.uniform(0.25, 1))
        np.multiply(loop[offset : offset + CLIP_SAMPLES], gain, out=clip)
    return result
