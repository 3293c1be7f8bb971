"""The inverse STFT against librosa and torch, and col2im against a transposed convolution."""

import librosa
import numpy as np
import pytest
import torch

import hopsize as hs
from accuracy import assert_accurate, assert_same, error, wide


def inconsistent_spectra(y, **options):
    """No signal has these, so the inverse cannot pass by undoing the forward transform alone."""
    spectra = librosa.stft(y, **options)
    return spectra * np.random.default_rng(0).uniform(0.5, 1, spectra.shape).astype(np.float32)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"n_fft": 20, "hop_length": 5},
        {"n_fft": 1103, "hop_length": 300},
        {"n_fft": 512, "win_length": 400, "hop_length": 160, "window": "hamming"},
        {"n_fft": 256, "window": "hamming", "center": False},
    ],
    ids=str,
)
def test_istft_against_librosa(device, recording, options):
    spectra = inconsistent_spectra(recording[..., :40_000], **options)
    expected = librosa.istft(wide(spectra), **options)
    assert_accurate(hs.istft(spectra, device=device, **options), expected)


@pytest.mark.parametrize("length", [1, 50_001, 113_600])
def test_istft_against_torch(device, speech, length):
    spectra = inconsistent_spectra(speech, n_fft=4096)
    window = torch.hann_window(4096, dtype=torch.float64)
    expected = torch.istft(torch.from_numpy(wide(spectra)), 4096, window=window, length=length)
    actual = hs.istft(spectra, length=length, device=device)
    whole = hs.istft(spectra, length=len(speech), device=device)
    assert_same(actual, whole[:length])
    if length > 1:
        assert_accurate(actual, expected.numpy())


@pytest.mark.parametrize("log_magnitude", [False, True])
@pytest.mark.parametrize(("n_fft", "hop"), [(1280, 320), (1024, 256)])
def test_istft_polar_with_same_padding(device, speech, n_fft, hop, log_magnitude):
    spectra = inconsistent_spectra(speech, n_fft=n_fft, hop_length=hop)
    magnitude, phase = abs(spectra), np.angle(spectra)
    given = np.log(magnitude + 1e-9) if log_magnitude else magnitude
    exact = (np.exp(wide(given)) if log_magnitude else wide(given)) * np.exp(1j * wide(phase))
    trim = (n_fft - hop) // 2
    expected = librosa.istft(exact, hop_length=hop, center=False)[trim:-trim]
    assert len(expected) == spectra.shape[1] * hop
    actual = hs.istft_polar(
        given, phase, log_magnitude=log_magnitude, padding="same", hop_length=hop, device=device
    )
    assert_accurate(actual, expected)


def test_istft_polar_reads_the_halves_of_a_vocoders_output(device, speech):
    spectra = hs.stft(speech, n_fft=20)
    head = np.concatenate([abs(spectra), np.angle(spectra)], dtype=np.float32).copy()
    restored = hs.istft_polar(head[:11], head[11:], length=len(speech), device=device)
    assert error(restored, wide(speech)) <= 1e-6


def convolution(kernel, channels, steps, stride, **options):
    """Columns in float32, and what torch makes of them in float64."""
    generator = torch.Generator().manual_seed(0)
    # Small integers: the matrix product is exact even in bfloat16.
    x = torch.randint(-7, 8, (2, 5, steps), generator=generator).double()
    weight = torch.randint(-7, 8, (5, channels, kernel), generator=generator).double()
    expected = torch.nn.functional.conv_transpose1d(x, weight, stride=stride, **options)
    return (x.mT @ weight.flatten(1)).float(), expected


@pytest.mark.parametrize(
    ("kernel", "channels", "steps", "stride", "options"),
    [
        (16, 32, 197, 8, {}),
        (4, 3, 7, 2, {}),
        (6, 4, 11, 3, {"padding": 1}),
        (2, 3, 9, 3, {}),
        (5, 4, 11, 2, {}),
        (4, 3, 1, 2, {}),
        (1, 5, 13, 3, {}),
        (8, 2, 3, 2, {"padding": 5}),
        (3, 2, 9, 4, {"padding": 1, "output_padding": 3, "dilation": 2}),
    ],
    ids=str,
)
def test_col2im(device, kernel, channels, steps, stride, options):
    columns, expected = convolution(kernel, channels, steps, stride, **options)
    actual = hs.col2im_1d(columns, stride=stride, channels=channels, device=device, **options)
    assert torch.equal(actual, expected.float())


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
def test_col2im_in_half_precision_with_uneven_padding(device, dtype):
    columns, expected = convolution(16, 4, 50, 2)
    actual = hs.col2im_1d(columns.to(dtype), stride=2, channels=4, padding=(3, 1), device=device)
    assert actual.dtype == dtype
    assert torch.equal(actual, expected[..., 3:-1].to(dtype))
