"""Welch's method against SciPy."""

import numpy as np
import pytest
import scipy.signal

import hopsize as hs
from accuracy import assert_accurate, wide


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"fs": 360, "nperseg": 1000, "noverlap": 100, "detrend": "linear", "scaling": "spectrum"},
        {"window": "hamming", "nperseg": 200, "nfft": 315, "detrend": False},
        {"window": np.bartlett(128)},
    ],
    ids=range(4),
)
def test_psd(device, recording, options):
    expected_frequencies, expected = scipy.signal.welch(wide(recording), **options)
    frequencies, psd = hs.welch(recording, device=device, **options)
    np.testing.assert_allclose(frequencies, expected_frequencies, rtol=1e-15, strict=True)
    assert_accurate(psd, expected)


@pytest.mark.parametrize("axis", [0, 1, -1])
def test_positional_arguments_and_axis_are_scipys(speech, axis):
    x = speech[:96_000].reshape(40, 48, 50)
    arguments = (100.0, "hann", 32, 8, 64, "constant", True, "density", axis, "mean")
    assert_accurate(hs.welch(x, *arguments)[1], scipy.signal.welch(wide(x), *arguments)[1])


def test_a_short_signal_shortens_the_segment_as_in_scipy(speech):
    x = speech[20_000:20_100]
    with pytest.warns(UserWarning, match="nperseg=256"):
        psd = hs.welch(x)[1]
    assert_accurate(psd, scipy.signal.welch(wide(x), nperseg=100)[1])


@pytest.mark.parametrize("form", ["interleaved", "block", "pair"])
def test_psd_from_spectra(device, speech, form):
    x = speech[:100_000].reshape(2, -1)
    Z = hs.stft(x, n_fft=512, hop_length=256, center=False)
    spectra, given = {
        "interleaved": ("interleaved", Z),
        "block": ("split", np.concatenate([Z.real, Z.imag], axis=-2)),
        "pair": ("split", (Z.real, Z.imag.copy())),
    }[form]
    expected = scipy.signal.welch(wide(x), 16000, nperseg=512, detrend=False)[1]
    assert_accurate(hs.welch(given, 16000, spectra=spectra, device=device)[1], expected)


def test_raw_scaling(device, speech):
    Z = hs.stft(wide(speech), n_fft=256, hop_length=128, center=False)
    expected = np.mean(abs(Z) ** 2, axis=-1) * np.r_[1, [2] * 127, 1]
    assert_accurate(hs.welch(speech, detrend=False, scaling="raw", device=device)[1], expected)


@pytest.mark.parametrize("mode", ["maxima", "bins"])
def test_peaks_of_the_ecg(device, ecg, mode):
    hertz, psd = scipy.signal.welch(wide(ecg), 360, nperseg=1024)
    candidates = scipy.signal.find_peaks(psd)[0] if mode == "maxima" else np.arange(len(psd))
    largest = candidates[np.argsort(-psd[candidates])[:5]]
    frequencies, powers = hs.welch_peaks(ecg, k=5, mode=mode, fs=360, nperseg=1024, device=device)
    assert_accurate(frequencies, hertz[largest])
    assert_accurate(powers, psd[largest])


def test_interpolation_finds_a_tone_between_bins(device):
    tone = np.sin(2 * np.pi * 1010 / 8000 * np.arange(8000)).astype(np.float32)
    options = {"k": 200, "fs": 8000, "scaling": "spectrum", "device": device}
    frequencies, powers = hs.welch_peaks(tone, interpolate=True, **options)
    # Bins are 31.25 Hz apart; on a Hann window the parabola is off by at most 0.016 bins.
    assert frequencies[0] == pytest.approx(1010, abs=0.016 * 31.25)
    assert powers[0] == pytest.approx(0.5, rel=0.04)
    assert np.isnan(frequencies[-1])
    assert powers[-1] == 0


def test_peaks_from_spectra(device, speech):
    Z = hs.stft(speech, n_fft=256, hop_length=128, center=False)
    expected = hs.welch_peaks(wide(speech), k=3, detrend=False)
    actual = hs.welch_peaks(Z, k=3, spectra="interleaved", device=device)
    assert_accurate(np.array(actual), np.array(expected))


def test_sizes_may_be_floats_as_in_scipy(speech):
    options = {"nperseg": 4 * 100.0, "noverlap": 401 * 0.75, "nfft": 512.0, "detrend": "l"}
    x = speech.astype(np.float64)
    expected = scipy.signal.welch(x, **options)[1]
    np.testing.assert_allclose(hs.welch(x, **options)[1], expected, rtol=1e-9)
