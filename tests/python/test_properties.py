"""Seeded properties over random options, lengths and array layouts."""

import librosa
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hopsize as hs
from accuracy import assert_accurate, assert_same, error, wide


@st.composite
def invertible_framings(draw):
    n_fft = draw(st.integers(8, 700))
    win_length = draw(st.integers(8, n_fft))
    return {
        "n_fft": n_fft,
        "win_length": win_length,
        "hop_length": draw(st.integers(max(1, win_length // 16), win_length // 3)),
        "window": draw(st.sampled_from(["hann", "hamming", "blackman", "boxcar", ("kaiser", 6)])),
    }


def examples(device):
    """Each new configuration costs a GPU a compilation."""
    return settings(max_examples=60 if device == "cpu" else 4)


def noise(length, seed=0):
    return np.random.default_rng(seed).standard_normal(length, np.float32)


@pytest.mark.filterwarnings("ignore:n_fft=")
def test_stft_is_librosas_and_inverts(device):
    @examples(device)
    @given(invertible_framings(), st.integers(50, 3000), st.sampled_from(["constant", "edge"]))
    def check(framing, length, pad_mode):
        y = noise(length)
        spectra = hs.stft(y, pad_mode=pad_mode, device=device, **framing)
        assert_accurate(spectra, librosa.stft(wide(y), pad_mode=pad_mode, **framing))
        assert_accurate(hs.istft(spectra, length=length, device=device, **framing), wide(y))

    check()


def test_rfft_is_linear_and_keeps_energy(device):
    @examples(device)
    @given(st.integers(2, 5000), st.floats(-4, 4, width=32))
    def check(size, gain):
        a, b = noise((8, size), 1), noise((8, size), 2)
        A, B, mixed = wide(hs.rfft(np.stack([a, b, a + gain * b]), device=device))
        assert error(mixed, A + gain * B) <= 1e-6
        doubled = np.where(2 * np.arange(size // 2 + 1) % size == 0, 1, 2)
        assert np.sum(doubled * abs(A) ** 2) / size == pytest.approx(np.sum(wide(a) ** 2), 2e-6)

    check()


def test_any_view_gives_the_bits_of_its_copy(device):
    block = noise((4, 3, 2, 600))

    @settings(max_examples=60 if device == "cpu" else 12)
    @given(st.slices(4), st.slices(3), st.permutations(range(3)), st.sampled_from([1, 2, -1, -3]))
    def check(first, second, order, step):
        view = block[first, second, :, ::step].transpose(*order, 3)
        expected = hs.spectrogram(view.copy(), n_fft=64, device=device)
        assert expected.shape[:-2] == view.shape[:-1]
        assert_same(hs.spectrogram(view, n_fft=64, device=device), expected)

    check()
