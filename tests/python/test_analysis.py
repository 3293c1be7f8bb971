"""Frames, spectra, mels and decibels against librosa and SciPy, which run in float64."""

import librosa
import numpy as np
import pytest
import scipy.fft
import scipy.signal
import torch

import hopsize as hs
from accuracy import assert_accurate, assert_as_accurate, assert_same, error, wide


def magnitudes(y, n_fft):
    """At hop 512, in the precision of y; librosa's transform is always in float64."""
    y = torch.tensor(y)
    window = torch.hann_window(n_fft, dtype=y.dtype)
    spectra = torch.stft(y, n_fft, 512, window=window, pad_mode="constant", return_complex=True)
    return spectra.abs().numpy()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"n_fft": 400, "hop_length": 160, "pad_mode": "reflect"},
        {"n_fft": 512, "win_length": 401, "window": "hamming", "pad_mode": "edge"},
        {"n_fft": 1103, "center": False, "window": "blackman"},
        {"n_fft": 64, "hop_length": 100, "window": ("kaiser", 8.0), "pad_mode": "symmetric"},
    ],
    ids=str,
)
def test_stft(device, recording, options):
    expected = librosa.stft(wide(recording), **options)
    assert_accurate(hs.stft(recording, device=device, **options), expected)


@pytest.mark.parametrize(
    ("window", "values"),
    [
        ("ones", np.ones(64)),
        ("hann_periodic", scipy.signal.windows.hann(64, sym=False)),
        ("hamming_symmetric", np.hamming(64)),
        ("povey_symmetric", np.hanning(64) ** 0.85),
        (("kaiser_symmetric", 5), np.kaiser(64, 5)),
        (4.0, scipy.signal.get_window(4.0, 64)),
        (np.bartlett, np.bartlett(64)),
        (list(range(64)), np.arange(64.0)),
        (np.bartlett(128)[::2].astype(np.float32), np.bartlett(128)[::2]),
    ],
    ids=range(9),
)
def test_every_way_to_give_a_window(window, values):
    frames = hs.frame(np.ones(64, np.float32), frame_length=64, hop_length=1, window=window)
    assert_accurate(frames[:, 0], values)


def test_left_aligned_window_and_preemphasis(device, speech):
    emphasised = scipy.signal.lfilter([1, -0.97], 1, wide(speech))
    window = np.pad(scipy.signal.get_window("hann", 400), (0, 112))
    expected = librosa.stft(emphasised, n_fft=512, hop_length=100, window=window)
    actual = hs.stft(
        speech, n_fft=512, win_length=400, window_align="left", preemphasis=0.97, device=device
    )
    assert_accurate(actual, expected)


def test_frame(device, speech):
    expected = librosa.util.frame(speech, frame_length=400, hop_length=160)
    assert_same(hs.frame(speech, frame_length=400, hop_length=160, device=device), expected)


def test_frames_are_what_stft_transforms(device, speech):
    frames = hs.frame(
        speech, frame_length=256, hop_length=64, window="hann", center=True, device=device
    )
    assert error(np.fft.rfft(wide(frames), axis=0), librosa.stft(wide(speech), n_fft=256)) <= 1e-6


@pytest.mark.parametrize("power", [1.0, 2.0, 1.5])
def test_spectrogram(device, recording, power):
    expected = abs(librosa.stft(wide(recording), n_fft=1024)) ** power
    assert_accurate(hs.spectrogram(recording, n_fft=1024, power=power, device=device), expected)


@pytest.mark.parametrize(
    "options",
    [{}, {"sr": 16000, "n_fft": 512, "n_mels": 40, "fmin": 50, "fmax": 7000, "htk": True}],
    ids=str,
)
@pytest.mark.parametrize("step", [{}, {"norm": None, "power": 1.0}], ids=str)
def test_melspectrogram(device, recording, options, step):
    expected = librosa.feature.melspectrogram(y=wide(recording), dtype=float, **options, **step)
    assert_accurate(hs.melspectrogram(y=recording, device=device, **options, **step), expected)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"n_fft": 400, "n_mels": 40, "n_mfcc": 13, "lifter": 22, "norm": None, "top_db": 40},
        {"n_fft": 512, "n_mels": 40, "ref": 0.01, "top_db": None, "mel_norm": None},
    ],
    ids=str,
)
def test_mfcc_of_a_loud_and_a_quiet_clip(device, speech, options):
    clips = np.stack([speech, speech / 100])
    actual = hs.mfcc(y=clips, sr=16000, device=device, **options)
    n_fft = options.get("n_fft", 2048)
    mel = {"n_mels": options.get("n_mels", 128), "norm": options.get("mel_norm", "slaney")}
    decibels = {name: options[name] for name in options.keys() & {"ref", "top_db"}}
    for clip, result in zip(clips, actual, strict=True):
        exact = librosa.feature.mfcc(y=wide(clip), sr=16000, dtype=float, **options)
        mels = librosa.feature.melspectrogram(S=magnitudes(clip, n_fft) ** 2, sr=16000, **mel)
        plain = librosa.feature.mfcc(S=librosa.power_to_db(mels, **decibels), **options)
        assert_as_accurate(result, plain, exact)


def test_float64_is_computed_in_float64(speech):
    y = wide(speech)
    assert error(hs.stft(y), librosa.stft(y)) < 1e-14
    assert error(hs.mfcc(y), librosa.feature.mfcc(y=y, dtype=float)) < 1e-12
    assert error(hs.istft(hs.stft(y), length=len(y)), y) < 1e-14
    assert error(hs.welch(y)[1], scipy.signal.welch(y)[1]) < 1e-13


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"ref": np.max},
        {"ref": -0.5, "amin": 1e-3, "top_db": None},
        {"top_db": 30, "axes": None},
        {"top_db": 30, "axes": -1},
    ],
    ids=range(5),
)
@pytest.mark.parametrize("name", ["power_to_db", "amplitude_to_db"])
def test_decibels(device, speech, name, options):
    S = hs.spectrogram(np.stack([speech, speech / 100]), n_fft=256, power=1.0)
    expected = getattr(librosa, name)(wide(S), **options)
    assert_accurate(getattr(hs, name)(S, device=device, **options), expected)


def test_decibels_of_complex_spectra_warn(device, speech):
    Z = hs.stft(speech, n_fft=256)
    with pytest.warns(UserWarning, match="phase"):
        actual = hs.amplitude_to_db(Z, device=device)
    assert_accurate(actual, librosa.amplitude_to_db(abs(wide(Z))))


def test_decibels_of_numbers_and_lists():
    assert hs.power_to_db(100) == pytest.approx(20)
    assert isinstance(hs.power_to_db(100.0), np.float64)
    np.testing.assert_allclose(hs.amplitude_to_db([1, -10, 100]), [0, 20, 40], atol=1e-12)


@pytest.mark.parametrize("size", [400, 1103])
def test_rfft_and_irfft(device, speech, size):
    rows = speech[: 60 * size].reshape(3, 20, size)
    spectra = hs.rfft(rows, device=device)
    assert_accurate(spectra, scipy.fft.rfft(wide(rows)))
    assert_accurate(hs.irfft(spectra, size, device=device), scipy.fft.irfft(wide(spectra), size))


@pytest.mark.parametrize(
    "options", [{"n": 32}, {"n": 77}, {"axis": 0}, {"n": 9, "axis": 1}], ids=str
)
def test_rfft_and_irfft_cut_pad_and_take_any_axis(speech, options):
    rows = speech[20_000:29_000].reshape(10, 18, 50)
    spectra = scipy.fft.rfft(rows)
    assert_accurate(hs.rfft(rows, **options), scipy.fft.rfft(wide(rows), **options))
    assert_accurate(hs.irfft(spectra, **options), scipy.fft.irfft(wide(spectra), **options))


def band_levels(y, measure):
    S = magnitudes(y, 1024)
    hertz = np.fft.rfftfreq(1024, 1 / 44100)
    bands = [(a < hertz) & (hertz <= b) for a, b in [(0, 200), (200, 2000), (2000, 16000)]]
    inside = np.array(bands, y.dtype)
    # No band holds DC or Nyquist, so every bin is doubled; a Hann window's squares sum to 3N/8.
    levels = {
        "dbfs": 10 * np.log10(2 * (2 * inside @ S**2) / (1024 * 384)),
        "magnitude": inside @ S,
        "magnitude_db": 10 * np.log10((inside @ S) ** 2 / (1024 * inside.sum(1)[:, None])) + 20,
    }
    return np.maximum(levels[measure], -120)


@pytest.mark.parametrize("measure", ["dbfs", "magnitude", "magnitude_db"])
def test_bands(device, music, measure):
    actual = hs.bands(music, sr=44100, measure=measure, device=device)
    exact = band_levels(wide(music), measure)
    if measure == "magnitude":
        assert_accurate(actual, exact)
    else:
        assert_as_accurate(actual, band_levels(music, measure), exact)


def test_a_full_scale_sine_reads_zero_and_silence_the_floor(device):
    sine = np.sin(2 * np.pi * 1000 / 44100 * np.arange(20_000)).astype(np.float32)
    levels = hs.bands(np.stack([sine, 0 * sine]), sr=44100, device=device)
    np.testing.assert_allclose(levels[0, 1, 2:-2], 0, atol=1e-3)
    np.testing.assert_allclose(levels[1], -120, rtol=1e-6)


def test_librosas_recipes_from_a_spectrogram(speech):
    y = wide(speech)
    S = abs(librosa.stft(y, n_fft=1024)) ** 2
    mels = librosa.feature.melspectrogram(S=S, sr=16000, n_mels=40, fmax=6000, dtype=float)
    assert error(hs.feature.melspectrogram(S=S, sr=16000, n_mels=40, fmax=6000), mels) < 1e-12
    decibels = librosa.power_to_db(mels, ref=np.median)
    assert error(hs.power_to_db(mels, ref=np.median), decibels) < 1e-12
    cepstra = librosa.feature.mfcc(S=decibels, n_mfcc=13, lifter=22)
    assert error(hs.feature.mfcc(S=decibels, n_mfcc=13, lifter=22), cepstra) < 1e-12


def test_arguments_that_the_originals_allow(speech):
    assert hs.mfcc(y=speech, n_mfcc=40, n_mels=26).shape[0] == 26
    power = hs.spectrogram(speech)
    unlimited = hs.power_to_db(power, top_db=None)
    np.testing.assert_array_equal(hs.power_to_db(power, top_db=np.inf), unlimited)
    spectrum = hs.rfft(speech, 512, -1, None, True, -1)
    np.testing.assert_allclose(hs.irfft(spectrum, workers=2), speech[:512], atol=1e-7)
