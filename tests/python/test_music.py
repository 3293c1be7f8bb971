"""The constant-Q transform, chroma and the tuning against librosa."""

import os
import warnings

import librosa
import numpy as np
import pytest

import hopsize as hs
from accuracy import assert_accurate, assert_same, error, wide

pytestmark = pytest.mark.filterwarnings("ignore:n_fft=.* is too large", "ignore:Trying to estimate")

CQT_LIMIT, CHROMA_LIMIT = 3e-3, 1e-4
# Two rates, whose kernels a GPU compiles quickly.
FEW = {"fmin": "C7", "n_bins": 14}
ONE_OCTAVE = {"fmin": "A6", "n_octaves": 1, "norm": 2, "threshold": None, "tuning": 0.1}


def is_wide(device):
    return device == "cpu" or os.environ.get("HOPSIZE_TEST_THOROUGH", "0") != "0"


@pytest.fixture
def wide_device(device):
    """For sweeps, in which a GPU compiles kernels for each case."""
    if not is_wide(device):
        pytest.skip("HOPSIZE_TEST_THOROUGH is not set")
    return device


def chord(tuning=0.0, samples=30_000, sr=22050):
    """A major, in equal temperament, with a little noise."""
    notes = 440 * 2 ** ((np.array([0, 4, 7, 12])[:, None] + tuning) / 12)
    tones = np.sin(2 * np.pi * notes * np.arange(samples) / sr).mean(0)
    return (tones + 1e-3 * np.random.default_rng(1).standard_normal(samples)).astype(np.float32)


def assert_near(actual, expected, limit):
    assert actual.dtype == expected.dtype
    assert error(actual, expected) <= limit


def assert_chroma(actual, expected):
    assert actual.dtype == expected.dtype
    assert actual.shape == expected.shape
    assert np.abs(actual - expected).max() <= CHROMA_LIMIT * np.abs(expected).max()


def test_cqt_with_librosas_defaults(device, recording):
    options = {} if is_wide(device) else FEW
    result = hs.cqt(recording, device=device, **options)
    assert_near(result, librosa.cqt(recording, **options), CQT_LIMIT)
    if is_wide(device):
        assert_accurate(result, hs.cqt(wide(recording)))


def test_chroma_stft_with_librosas_defaults(device, recording):
    expected = librosa.feature.chroma_stft(y=recording)
    assert_chroma(hs.feature.chroma_stft(y=recording, device=device), expected)


def test_chroma_cqt_with_librosas_defaults(wide_device, recording):
    expected = librosa.feature.chroma_cqt(y=recording)
    assert_near(hs.feature.chroma_cqt(y=recording, device=wide_device), expected, CQT_LIMIT)


def test_tuning_with_librosas_defaults(device, recording):
    expected = librosa.estimate_tuning(y=recording)
    assert hs.estimate_tuning(y=recording, device=device) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    "options",
    [
        {"sr": 44100},
        {"sr": 48000, "hop_length": 1024, "n_bins": 50, "scale": False},
        {"hop_length": 441, "fmin": "C5", "n_bins": 30},
        {"hop_length": 100, "fmin": 110.0, "n_bins": 72, "pad_mode": "reflect"},
        {"bins_per_octave": 24, "n_bins": 60, "tuning": 0.3, "fmin": "Bb2", "norm": 2},
        {"filter_scale": 0.5, "norm": np.inf, "window": "hamming", **FEW},
        {"sparsity": 0, "norm": None, "tuning": None, **FEW},
        {"n_bins": 1, "fmin": 440},
    ],
    ids=str,
)
def test_cqt_options(wide_device, speech, options):
    y = speech[:50_001]
    assert_near(hs.cqt(y, device=wide_device, **options), librosa.cqt(y, **options), CQT_LIMIT)


@pytest.mark.parametrize(
    "options",
    [
        {"norm": 1, "n_chroma": 24, "n_fft": 1024, "sr": 16000},
        {"norm": 2.5, "tuning": -0.2, "base_c": False, "n_fft": 511, "hop_length": 100},
        {"norm": None, "octwidth": None, "center": False, "win_length": 1500},
        {"n_chroma": 5, "ctroct": 3.0, "octwidth": 1, "window": "hamming", "pad_mode": "reflect"},
    ],
    ids=str,
)
def test_chroma_stft_options(wide_device, speech, options):
    expected = librosa.feature.chroma_stft(y=speech, **options)
    assert_chroma(hs.feature.chroma_stft(speech, device=wide_device, **options), expected)


def test_chroma_cqt_options(device, speech):
    expected = librosa.feature.chroma_cqt(y=speech, **ONE_OCTAVE)
    assert_near(hs.feature.chroma_cqt(speech, device=device, **ONE_OCTAVE), expected, CQT_LIMIT)


def test_from_spectra(wide_device, speech):
    Z = librosa.stft(speech.reshape(2, -1), n_fft=512)
    S = np.abs(Z) ** 2
    expected = librosa.feature.chroma_stft(S=S, sr=16000)
    assert_chroma(hs.feature.chroma_stft(S=S, sr=16000, device=wide_device), expected)
    expected = librosa.estimate_tuning(S=Z)
    assert hs.estimate_tuning(S=Z, device=wide_device) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"bins_per_octave": 24, "fmin": "F#2", "threshold": 2.0, "norm": 1},
        {"bins_per_octave": None, "n_chroma": 24, "window": np.array([0.2, 1, 0.5, 0.1])},
    ],
    ids=str,
)
def test_chroma_from_constant_q_magnitudes(wide_device, options):
    C = np.random.default_rng(2).random((2, 80, 21), np.float32)
    expected = librosa.feature.chroma_cqt(C=C, **options)
    assert_chroma(hs.feature.chroma_cqt(C=C, device=wide_device, **options), expected)


@pytest.mark.parametrize(
    "options",
    [
        {"resolution": 0.003, "bins_per_octave": 36},
        {"resolution": 0.3, "fmin": 0, "fmax": 1e5, "n_fft": 512, "hop_length": 77},
        {"ref": 0.5, "sr": 16000},
        {"threshold": 0.6, "ref": np.max, "center": False},
    ],
    ids="-".join,
)
def test_tuning_options(wide_device, speech, options):
    expected = librosa.estimate_tuning(y=speech, **options)
    result = hs.estimate_tuning(speech, device=wide_device, **options)
    assert result == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("tuning", [-0.37, 0.0, 0.25])
def test_a_detuned_chord_is_recognized(device, tuning):
    y = chord(tuning)
    assert hs.estimate_tuning(y, device=device) == pytest.approx(tuning, abs=0.03)
    strongest = np.argsort(hs.feature.chroma_stft(y, tuning=tuning).mean(-1))[-3:]
    assert sorted(strongest) == [1, 4, 9]


def test_a_tuning_of_more_peaks_than_are_kept(device):
    """The louder half decides, and it comes last."""
    if device not in ("cpu", "cuda"):
        pytest.skip("an emulated GPU takes minutes")
    y = np.concatenate([0.1 * chord(-0.2, 100_000), chord(0.3, 110_000)])
    options = {"n_fft": 1024, "hop_length": 4, "fmin": 0, "fmax": 11025, "resolution": 0.25}
    assert hs.estimate_tuning(y, device=device, **options) == 0.25


@pytest.mark.parametrize("name", ["silence", "constant", "one frame", "quiet"])
def test_odd_signals_give_librosas_values(device, name):
    y = {
        "silence": np.zeros(6000, np.float32),
        "constant": np.full(6000, 0.25, np.float32),
        "one frame": chord(samples=300),
        "quiet": chord() * np.float32(1e-12),
    }[name]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "y has no spectral peak")
        tuning = hs.estimate_tuning(y, device=device)
        chroma = hs.feature.chroma_stft(y, device=device)
        folded = hs.feature.chroma_cqt(y)
    assert tuning == pytest.approx(librosa.estimate_tuning(y=y), abs=1e-9)
    assert_chroma(chroma, librosa.feature.chroma_stft(y=y))
    options = {} if is_wide(device) else FEW
    bins, expected = hs.cqt(y, device=device, **options), librosa.cqt(y, **options)
    assert bins.shape == expected.shape
    assert np.abs(bins - expected).max() <= CQT_LIMIT * np.abs(expected).max()
    if name == "constant":
        # Away from its ends a constant has only rounding errors, which the norm scales up to 1.
        assert np.isfinite(folded).all()
    else:
        np.testing.assert_allclose(folded, librosa.feature.chroma_cqt(y=y), atol=CQT_LIMIT)


def test_no_peak_is_a_warning():
    for y in (np.zeros(5000), np.zeros(0), np.zeros((0, 5000))):
        with pytest.warns(UserWarning, match="no spectral peak"):
            assert hs.estimate_tuning(y) == 0


def test_integers_and_lists():
    pcm = (chord(0.2, 9000) * 20000).astype(np.int16)
    for function in (hs.estimate_tuning, hs.feature.chroma_stft, hs.feature.chroma_cqt, hs.cqt):
        expected = function(pcm / np.float32(32768))
        assert error(function(pcm), expected) < 1e-5
        assert error(function((pcm / 32768).tolist()), expected) < 1e-5


@pytest.mark.parametrize(
    ("function", "options"),
    [
        (hs.feature.chroma_stft, {"tuning": 0.1}),
        (hs.feature.chroma_cqt, ONE_OCTAVE),
        (hs.cqt, FEW),
    ],
    ids=["chroma_stft", "chroma_cqt", "cqt"],
)
def test_streams_and_batches_keep_the_bits(device, speech, function, options):
    y = speech[:90_000].reshape(2, -1)
    whole = function(y, device=device, **options)
    assert_same(function(y[1], device=device, **options), whole[1])
    stream = hs.Stream(function, device=device, **options)
    parts = [stream.push(chunk) for chunk in np.split(y, [1, 7000, 20_011, 33_333], -1)]
    assert sum(part.shape[-1] for part in parts) > 40
    assert_same(np.concatenate([*parts, stream.finish()], -1), whole)


def test_a_long_cqt_has_no_seams(speech):
    y = np.resize(speech, 2_300_000)
    whole = hs.cqt(y, threads=1)
    assert_same(hs.cqt(y, threads=3), whole)
    assert error(whole[:, 4000:4200], hs.cqt(y[3800 * 512 : 4400 * 512])[:, 200:400]) < 1e-5


@pytest.mark.parametrize(
    ("function", "options", "words"),
    [
        (hs.cqt, {"n_bins": 120}, "n_bins=120 .* half of sr=22050"),
        (hs.cqt, {"n_bins": None}, "n_bins=None"),
        (hs.cqt, {"fmin": "H2"}, "fmin='H2'"),
        (hs.cqt, {"fmin": 1e-3}, "at most"),
        (hs.cqt, {"hop_length": 0}, "hop_length=0"),
        (hs.cqt, {"sparsity": 1}, "sparsity=1"),
        (hs.cqt, {"window": np.ones(9)}, "window"),
        (hs.cqt, {"window": np.hanning}, "window"),
        (hs.cqt, {"res_type": "kaiser_fast"}, "kaiser_fast"),
        (hs.feature.chroma_stft, {"norm": -np.inf}, "norm=-inf"),
        (hs.feature.chroma_stft, {"n_chroma": 0}, "n_chroma=0"),
        (hs.feature.chroma_stft, {"tuning": np.nan}, "tuning=nan"),
        (hs.feature.chroma_cqt, {"bins_per_octave": 30}, "multiple of n_chroma=12"),
        (hs.feature.chroma_cqt, {"cqt_mode": "hybrid"}, "cqt_mode='hybrid'"),
        (hs.estimate_tuning, {"resolution": 0}, "resolution=0"),
        (hs.estimate_tuning, {"ref": np.median}, "ref="),
        (lambda y: hs.Stream("chroma_stft"), {}, "tuning=None"),
    ],
)
def test_refusals(function, options, words):
    with pytest.raises(ValueError, match=words):
        function(chord(samples=5000), **options)
