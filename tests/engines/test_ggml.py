"""The examples for whisper.cpp and ggml, which scripts/build-ggml-examples.sh builds."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

import hopsize as hs

FOLDER = Path(os.environ.get("HOPSIZE_BUILD", "build"), "ggml")
SPEECH = Path(os.environ.get("HOPSIZE_SPEECH_DATA", "/usr/share/pocketsphinx/test/data/librivox"))


def transcribe(samples, rate, *flags):
    command = [FOLDER / "transcribe", FOLDER / "ggml-tiny.bin", str(rate), *flags]
    return subprocess.run(command, input=samples.tobytes(), capture_output=True, check=False)


@pytest.mark.parametrize(("clips", "rate"), [(1, 44100), (7, 16000)])
def test_whisper_cpp_gives_the_transcript_of_its_own_mel(clips, rate):
    """Seven clips are more than one window of 30 s."""
    paths = (sorted(SPEECH.glob("*.wav")) * 2)[:clips]
    speech = np.concatenate([hs.load(path, sr=16000)[0] for path in paths])
    own = transcribe(speech, 16000, "--own-mel").stdout.decode()
    assert "had then leisure to consider" in own
    ours = transcribe(hs.resample(speech, orig_sr=16000, target_sr=rate), rate).stdout.decode()
    assert ours == own


def test_no_samples_are_refused():
    done = transcribe(np.zeros(0, np.float32), 16000)
    assert done.returncode == 1
    assert b"at least 0.1 s" in done.stderr


def test_the_polar_inverse_in_a_graph_gives_the_signal_back():
    line = subprocess.check_output(FOLDER / "vocoder_head", text=True)
    (error,) = re.findall(r"^3 clips of 25600 samples; the error's RMS is (.*)$", line)
    # The sweeps' own RMS is 0.35.
    assert float(error) < 0.35e-6
