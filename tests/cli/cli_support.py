"""The programs under test, and audio files to give them."""

import os
import shutil
import struct
import subprocess
from pathlib import Path

import numpy as np
import pytest

CHECKOUT = Path(__file__).resolve().parents[2]


def program(name):
    path = Path(os.environ.get("HOPSIZE_BUILD", CHECKOUT / "build")).resolve() / "bin" / name
    if not path.exists() and "HOPSIZE_BUILD" not in os.environ:
        pytest.skip(f"{path} is not built")
    return path


def noise(frames, channels=1):
    """16-bit values, which every sample format but the 8-bit one holds exactly."""
    return np.random.default_rng(frames).integers(-20000, 20000, (frames, channels)) / 32768


def tone(hertz, rate, frames):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(frames) / rate)[:, None]


def sweep(rate, frames):
    """Unlike a tone, it matches itself at one time only."""
    time = np.arange(frames)[:, None] / rate
    return 0.4 * np.sin(2 * np.pi * (200 + 150 * time) * time)


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


def chunk(name, body, size=None):
    header = name + struct.pack("<I", len(body) if size is None else size)
    return header + body + b"\0" * (len(body) % 2)


def sample_bytes(samples, kind, width):
    if kind == "float":
        return samples.astype(f"<f{width}").tobytes()
    values = np.round(samples * 2.0 ** (8 * width - 1)).astype("<i8") + (128 if width == 1 else 0)
    return values.reshape(-1, 1).view(np.uint8)[:, :width].tobytes()


def wav(samples, rate=16000, *, kind="int", width=2, **form):
    """`form` may give bits, valid_bits (extensible), format_tail, before, after and data_size."""
    channels = samples.shape[1]
    tag = 3 if kind == "float" else 1
    tail = form.get("format_tail", b"")
    if "valid_bits" in form:
        guid = struct.pack("<I", tag) + bytes.fromhex("00001000800000aa00389b71")
        tag, tail = 0xFFFE, struct.pack("<HHI", 22, form["valid_bits"], 0) + guid
    block = channels * width
    bits = form.get("bits", 8 * width)
    chunks = [
        form.get("before", b""),
        chunk(
            b"fmt ", struct.pack("<HHIIHH", tag, channels, rate, rate * block, block, bits) + tail
        ),
        chunk(b"data", sample_bytes(samples, kind, width), form.get("data_size")),
        form.get("after", b""),
    ]
    return chunk(b"RIFF", b"WAVE" + b"".join(chunks), form.get("data_size"))


def ffmpeg(*arguments, content=b""):
    if not shutil.which("ffmpeg"):
        pytest.skip("the ffmpeg program is not installed")
    command = ["ffmpeg", "-v", "error", *arguments]
    return subprocess.run(command, input=content, stdout=subprocess.PIPE, check=True).stdout


def encode(target, samples, rate, options=""):
    """Writes `samples` in the format that the name's extension gives."""
    ffmpeg("-i", "-", *options.split(), target, content=wav(samples, rate))
    return target
