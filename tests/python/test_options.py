"""Windows, norms, pad modes and DCTs beyond the defaults, against SciPy and librosa."""

import librosa
import numpy as np
import pytest
import scipy.fft
import scipy.signal
import torch

import hopsize as hs
from accuracy import assert_accurate, assert_same, error, wide

PLAIN = """barthann bartlett blackman blackmanharris bohman boxcar cosine exponential flattop
hamming hann lanczos nuttall parzen taylor triang tukey bth bart blk bkh bmn box halfcosine poisson
flt ham han sinc nut par taylorwin triangle tuk"""
WINDOWS = [
    *((name,) for name in PLAIN.split()),
    ("chebwin", 80),
    ("dpss", 1.25),
    ("exponential", None, 30),
    ("gaussian", 7.5),
    ("general_cosine", [1, 1.942604, 1.340318, 0.440811, 0.043097]),
    ("general gaussian", 1.5, 20),
    ("general_hamming", 0.7),
    ("ksr", 8),
    ("taylor", 6, 60, False),
    ("tukey", 0),
    ("tukey", 0.25),
    ("tukey", 2),
]


def values_of(window, length):
    return hs.frame(np.ones(length), frame_length=length, hop_length=1, window=window)[:, 0]


@pytest.mark.parametrize(("name", "parameters"), [(each[0], each[1:]) for each in WINDOWS], ids=str)
def test_every_window_of_scipy(name, parameters):
    for length in (3, 4, 62, 101, 1024):
        for ending, is_periodic in (("", True), ("_symmetric", False)):
            expected = scipy.signal.get_window((name, *parameters), length, is_periodic)
            assert error(values_of((name + ending, *parameters), length), expected) < 1e-10


def test_windows_of_one_symmetry():
    derived = scipy.signal.get_window(("kbd", 12), 64, False)
    assert error(values_of(("kbd_symmetric", 12), 64), derived) < 1e-14
    decay = scipy.signal.get_window(("exponential", 0, 9), 64)
    assert error(values_of(("exponential", 0, 9), 64), decay) < 1e-14


@pytest.mark.parametrize(
    ("window", "message"),
    [
        ("gaussian", "0 parameters.*standard deviation"),
        (("hann", 3), "1 parameters; it takes none"),
        (("tukey", "wide"), "numbers"),
        (("tukey", None), "finite"),
        (("dpss", 32), "NW=32"),
        (("taylor", 2.5), "nbar=2.5"),
        (("kbd", 4), "symmetric"),
        (("exponential_symmetric", 3, 1), "center=3"),
    ],
    ids=str,
)
def test_bad_windows(window, message):
    with pytest.raises(ValueError, match=message):
        values_of(window, 64)


@pytest.mark.parametrize("norm", ["ortho", "forward"])
def test_norms_of_the_transform(swept_device, speech, norm):
    x = speech[20_000:20_120].reshape(4, 30)
    spectra = hs.rfft(x, norm=norm, device=swept_device)
    assert_accurate(spectra, scipy.fft.rfft(wide(x), norm=norm))
    expected = scipy.fft.irfft(wide(spectra), norm=norm)
    assert_accurate(hs.irfft(spectra, norm=norm, device=swept_device), expected)


@pytest.mark.parametrize("mode", ["wrap", "linear_ramp"])
@pytest.mark.parametrize("samples", [20, 3000])
def test_pad_modes(speech, mode, samples):
    y = speech[20_000 : 20_000 + 2 * samples].reshape(2, -1)
    expected = librosa.stft(np.pad(wide(y), [(0, 0), (64, 64)], mode), n_fft=128, center=False)
    actual = hs.stft(y, n_fft=128, pad_mode=mode)
    assert_accurate(actual, expected)
    assert_same(hs.stft((y * 32768).astype(np.int16), n_fft=128, pad_mode=mode), actual)
    assert_same(hs.stft(torch.tensor(y), n_fft=128, pad_mode=mode).numpy(), actual)


def test_a_pad_mode_that_is_not_used(speech):
    assert_same(hs.stft(speech, center=False, pad_mode=None), hs.stft(speech, center=False))
    assert_same(hs.stft(speech, pad_mode="empty"), hs.stft(speech))


@pytest.mark.parametrize("norm", [1, 2, 0.5, np.inf])
def test_numeric_norms_of_mel_filters(speech, norm):
    options = {"sr": 16000, "n_fft": 512, "n_mels": 40, "norm": norm}
    expected = librosa.feature.melspectrogram(y=wide(speech), dtype=np.float64, **options)
    assert_accurate(hs.melspectrogram(speech, **options), expected)


@pytest.mark.parametrize("dct_type", [1, 2, 3, 4])
@pytest.mark.parametrize("norm", ["ortho", None])
def test_types_of_dct(speech, dct_type, norm):
    options = {"dct_type": dct_type, "norm": norm, "lifter": 22}
    decibels = hs.power_to_db(hs.melspectrogram(wide(speech)))
    expected = librosa.feature.mfcc(S=decibels, **options)
    assert error(hs.mfcc(S=decibels, **options), expected) < 1e-13
    assert error(hs.mfcc(wide(speech), **options), expected) < 1e-13
