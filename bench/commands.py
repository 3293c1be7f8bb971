"""The command line on a five-minute WAV, as a whole process, beside other programs."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from . import audio
from .back_ends import program
from .rig import Rig

_LIBROSA = """
import librosa, numpy
y, sr = librosa.load("in.wav", sr=16000)
mels = librosa.feature.melspectrogram(y=y, sr=sr, n_fft=400, hop_length=160, pad_mode="reflect")
numpy.save("theirs.npy", (librosa.power_to_db(mels[:, :-1]) + 40) / 40)
"""

# Each picture is about 1600 by 600: the other two count without their margins. FFmpeg takes minutes
# unless its height is a power of two.
_JOBS = {
    "picture": {
        "hopsize": "spectrogram in.wav --width 1600 --height 600 -o ours.png",
        "sox": "in.wav -n remix - spectrogram -x 1456 -y 513 -o sox.png",
        "ffmpeg": "-v error -y -i in.wav -lavfi showspectrumpic=s=1316x512 ffmpeg.png",
    },
    "features": {
        "hopsize": "features in.wav --preset whisper-128 -o ours.npy",
        "librosa": "script.py",
    },
}


def commands(rig: Rig) -> dict[str, Any]:
    if rig.settings.backend != "cpu":
        return {}
    import soundfile

    programs = {"hopsize": str(program()), "librosa": sys.executable}
    record: dict[str, dict[str, float]] = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        stereo = audio.clips(rig.settings.audio, 56).reshape(2, -1)[:, : 300 * 44100]
        soundfile.write(folder / "in.wav", stereo.T, 44100, "PCM_16")
        (folder / "script.py").write_text(_LIBROSA)
        for job, lines in _JOBS.items():
            run = partial(subprocess.run, cwd=folder, check=True, stdin=subprocess.DEVNULL)
            times = record[job] = {
                tool: rig.time(partial(run, [programs.get(tool, tool), *line.split()]), share=8)
                for tool, line in lines.items()
            }
            listed = (
                f"{tool} {s * 1e3:.0f} ms ({s / times['hopsize']:.1f}x)"
                for tool, s in times.items()
            )
            print(f"{job} of a five-minute stereo WAV at 44.1 kHz: {', '.join(listed)}")
        ours, theirs = (np.load(folder / f"{whose}.npy") for whose in ("ours", "theirs"))
        np.testing.assert_allclose(ours, theirs, atol=2e-2)
    return record
