"""`coherence`, and `welch` of complex signals and with a median, against SciPy."""

import json

import numpy as np
import pytest
import scipy.signal
from cli_support import noise, wav

SAMPLES = noise(9000, 3)
SAMPLES[:, 0] = np.round((SAMPLES[:, 0] + SAMPLES[:, 2]) * 16384) / 32768


@pytest.fixture(autouse=True)
def files(tmp_path):
    (tmp_path / "three.wav").write_bytes(wav(SAMPLES))
    (tmp_path / "two.wav").write_bytes(wav(SAMPLES[:, :2]))
    (tmp_path / "silent.wav").write_bytes(wav(SAMPLES * 0))


def test_coherence(succeed, tmp_path):
    hertz, expected = scipy.signal.coherence(SAMPLES[:, 2], SAMPLES[:, 0], 16000, ("tukey", 0.25))
    for kind in ("npy", "csv", "json", "svg"):
        succeed(f"coherence three.wav --pair 2,0 --window tukey,0.25 -o out.{kind}")
    table = np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1).T
    record = json.loads((tmp_path / "out.json").read_text())
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"), expected, rtol=1e-5)
    np.testing.assert_allclose(table, [hertz, expected], rtol=1e-5)
    np.testing.assert_allclose([record["frequencies"], record["coherence"]], table)
    assert (tmp_path / "out.svg").stat().st_size > 1000
    assert len(succeed("coherence two.wav").stdout.splitlines()) == 1 + 129


def test_coherence_of_silence_is_undefined(succeed, tmp_path):
    succeed("coherence silent.wav -o out.json")
    succeed("coherence silent.wav -o out.png")
    assert json.loads((tmp_path / "out.json").read_text())["coherence"] == [None] * 129


@pytest.mark.parametrize("average", ["mean", "median"])
@pytest.mark.parametrize("source", ["two.wav", "iq.npy --sr 16000"])
def test_iq_comes_by_rising_frequency(succeed, tmp_path, source, average):
    iq = SAMPLES[:, 0] + 1j * SAMPLES[:, 1]
    np.save(tmp_path / "iq.npy", iq)
    succeed(f"welch {source} --iq --average {average} -o out.csv")
    expected = scipy.signal.welch(iq, 16000, return_onesided=False, average=average)
    table = np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1).T
    np.testing.assert_allclose(table, np.fft.fftshift(expected, -1), rtol=1e-5)


def test_a_peak_below_the_carrier(succeed, tmp_path):
    np.save(tmp_path / "iq.npy", np.exp(-2j * np.pi * np.arange(4096) / 8).astype(np.complex64))
    assert succeed("welch iq.npy --sr 8000 --iq -k 1").stdout.splitlines()[1].split()[1] == "-1000"


def test_the_median_of_each_channel(succeed, tmp_path):
    succeed("welch three.wav --channel all --average median -o out.npy")
    expected = scipy.signal.welch(SAMPLES.T, 16000, average="median")[1]
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"), expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("coherence two.wav --pair 0,2", 1, "2 channels, but --pair is 0,2"),
        ("coherence two.wav --pair 1", 2, "such as 0,1"),
        ("coherence two.wav --nperseg 16384", 1, "9000 samples"),
        ("welch three.wav --iq", 1, "3 channels, but --iq needs two"),
        ("welch two.wav --iq --channel 0", 2, "--channel"),
    ],
)
def test_refusals_leave_no_file(hopsize, tmp_path, line, status, message):
    result = hopsize(*line.split(), "-o", "out.csv")
    assert result.returncode == status
    assert message in result.stderr
    assert not (tmp_path / "out.csv").exists()
