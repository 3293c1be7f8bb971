"""The conversions and the mel matrix against librosa's."""

import librosa
import numpy as np
import pytest
import torch

import hopsize as hs
from accuracy import assert_same


def assert_close(actual, expected, limit=1e-12):
    np.testing.assert_allclose(actual, expected, rtol=limit, strict=True)


@pytest.mark.parametrize(
    "options", [{}, {"n_mels": 20, "fmin": 90, "fmax": 5000, "htk": True, "norm": None}]
)
def test_mel_filters(options):
    weights = hs.filters.mel(sr=22050, n_fft=1024, **options)
    expected = librosa.filters.mel(sr=22050, n_fft=1024, **options)
    np.testing.assert_allclose(weights, expected, rtol=1e-6, atol=1e-12, strict=True)
    assert weights.flags.writeable


@pytest.mark.parametrize("name", ["db_to_power", "db_to_amplitude"])
def test_from_decibels(name):
    ours, theirs = getattr(hs, name), getattr(librosa, name)
    levels = np.array([-np.inf, -80, 0, 3.5], np.float32)
    assert_close(ours(levels, ref=3), theirs(levels, ref=3), 1e-5)
    assert_close(ours([-20, 6]), theirs(np.array([-20, 6])))
    assert ours(-20) == pytest.approx(theirs(-20))
    assert_close(ours(torch.from_numpy(levels)).numpy(), ours(levels), 1e-5)


def test_frequencies():
    assert_close(hs.fft_frequencies(), librosa.fft_frequencies())
    assert_close(hs.fft_frequencies(sr=360, n_fft=7), librosa.fft_frequencies(sr=360, n_fft=7))
    for options in ({}, {"n_mels": 9, "fmin": 1200, "fmax": 4000}, {"fmin": 20, "htk": True}):
        assert_close(hs.mel_frequencies(**options), librosa.mel_frequencies(**options))


@pytest.mark.parametrize("options", [{}, {"sr": 16000, "hop_length": 160, "n_fft": 401}])
def test_frames_and_times(options):
    for frames in (7, [0, 1, 2.3], np.arange(-2, 4).reshape(2, 3)):
        assert_same(hs.frames_to_time(frames, **options), librosa.frames_to_time(frames, **options))
    for times in (1.5, [0, 0.01, 100], np.linspace(-1, 9, 50)):
        assert_same(hs.time_to_frames(times, **options), librosa.time_to_frames(times, **options))


def test_short_integers_do_not_wrap():
    assert hs.frames_to_time(np.int16(1000), sr=512) == 1000
    assert hs.time_to_frames(np.int16(1000), sr=512) == 1000


def test_refusals():
    with pytest.raises(ValueError, match="sr=0 must be a positive number"):
        hs.frames_to_time(1, sr=0)
    with pytest.raises(ValueError, match="times holds a NaN"):
        hs.time_to_frames([np.nan])
    with pytest.raises(ValueError, match="fmin='C1'"):
        hs.mel_frequencies(fmin="C1")
