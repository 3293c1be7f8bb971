import os
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import HealthCheck, settings

from device_support import listed, require

BACKENDS = ["cpu", "cuda", "opencl", "vulkan", "webgpu"]
SPEECH = Path(os.environ.get("HOPSIZE_SPEECH_DATA", "/usr/share/pocketsphinx/test/data/librivox"))
DATA = Path(os.environ.get("HOPSIZE_TEST_DATA", Path(__file__).parents[3] / "shared" / "data"))

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", params=listed("HOPSIZE_TEST_DEVICES") or BACKENDS)
def device(request):
    return require(request.param)


@pytest.fixture(scope="session")
def swept_device(device):
    """For cases that each need kernels of their own, which a software GPU is slow to compile."""
    if device not in ("cpu", "cuda") and os.environ.get("HOPSIZE_TEST_THOROUGH", "0") in ("", "0"):
        pytest.skip("HOPSIZE_TEST_THOROUGH runs this on every device")
    return device


@pytest.fixture(scope="session")
def cuda():
    if "cuda" not in (listed("HOPSIZE_TEST_DEVICES") or BACKENDS):
        pytest.skip("HOPSIZE_TEST_DEVICES leaves out cuda")
    return require("cuda")


def read(path):
    """[channels, samples] or [samples], read-only since every test shares it."""
    if not path.exists():
        pytest.skip(f"no recording at {path}")
    samples = np.ascontiguousarray(soundfile.read(path, dtype="float32")[0].T)
    samples.flags.writeable = False
    return samples


@pytest.fixture(scope="session")
def speech():
    """7.1 s at 16 kHz."""
    return read(SPEECH / "sense_and_sensibility_01_austen_64kb-0870.wav")


@pytest.fixture(scope="session")
def music():
    """Stereo at 44.1 kHz."""
    return read(DATA / "recordings" / "trumpet.ogg")[:, :100_000]


@pytest.fixture(scope="session")
def ecg():
    """Millivolts at 360 Hz."""
    return read(DATA / "recordings" / "ecg-mitbih-208.wav") * np.float32(32768 / 200)


@pytest.fixture(scope="session")
def jfk():
    return read(DATA / "recordings" / "jfk.wav")


@pytest.fixture(params=["speech", "music", "ecg"])
def recording(request):
    return request.getfixturevalue(request.param)
