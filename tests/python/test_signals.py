"""Cross-spectra, complex signals, medians and the analytic signal, against SciPy."""

import librosa
import numpy as np
import pytest
import scipy.signal as scipy
from scipy.fft import rfft

import hopsize as hs
from accuracy import assert_accurate, assert_as_accurate, assert_same, error, wide


def pair_of(recording):
    """A channel, and its echo under another part of the recording."""
    x = np.atleast_2d(recording)[0, :20_000]
    return x, np.roll(x, 3) + x[::-1] / 2


def noise(*shape, iq=False):
    real, imaginary = np.random.default_rng(shape).standard_normal((2, *shape), np.float32)
    return real + 1j * imaginary if iq else real


def assert_agrees(name, *signals, device="cpu", **options):
    hertz, values = getattr(hs, name)(*signals, device=device, **options)
    expected_hertz, expected = getattr(scipy, name)(*map(wide, signals), **options)
    np.testing.assert_allclose(hertz, expected_hertz, rtol=1e-14, strict=True)
    assert_accurate(values, expected)


def plain_coherence(x, y):
    """In float32 throughout. SciPy's own widens the segments."""
    segments = np.lib.stride_tricks.sliding_window_view([x, y], 256, -1)[:, ::128]
    window = scipy.get_window("hann", 256).astype(np.float32)
    first, second = rfft((segments - segments.mean(-1, keepdims=True)) * window)
    powers = (abs(first) ** 2).mean(0) * (abs(second) ** 2).mean(0)
    return abs((first.conj() * second).mean(0)) ** 2 / powers


def test_scipys_defaults(device, recording):
    x, y = pair_of(recording)
    iq = x + 1j * y
    assert_agrees("csd", x, y, device=device)
    assert_agrees("welch", iq, device=device)
    assert_agrees("welch", x, average="median", device=device)
    assert_agrees("periodogram", x[-1000:], device=device)
    assert_accurate(hs.hilbert(x[-1000:], device=device), scipy.hilbert(wide(x[-1000:])))
    # A ratio gives faint bins the weight of loud ones, as a logarithm does.
    expected = scipy.coherence(wide(x), wide(y))[1]
    assert_as_accurate(hs.coherence(x, y, device=device)[1], plain_coherence(x, y), expected)
    assert error(hs.coherence(wide(x), wide(y))[1], expected) < 1e-10


def test_coherence_of_signals_without_faint_bins(device):
    x, y = noise(2, 9000)
    assert_agrees("coherence", x, x + y, device=device)


@pytest.mark.parametrize("iq", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {"nperseg": 63, "noverlap": 0, "return_onesided": False},
        {"nperseg": 100, "nfft": 131, "detrend": "linear", "scaling": "spectrum", "fs": 360},
        {"nperseg": 1024, "window": ("tukey", 0.25), "detrend": False},
        {"nperseg": 4096, "average": "median"},
        {"nperseg": 30, "noverlap": 10, "average": "median", "return_onesided": False},
    ],
    ids=str,
)
def test_options(iq, options):
    x, y = noise(2, 3, 20_011, iq=iq)
    assert_agrees("welch", x, **options)
    assert_agrees("csd", x, x + y, **options)
    doubles = wide(x), wide(x + y)
    assert error(hs.csd(*doubles, **options)[1], scipy.csd(*doubles, **options)[1]) < 1e-13


def test_complex_pairs_and_their_median(swept_device):
    x, y = noise(2, 2, 1500, iq=True)
    assert_agrees("csd", x, x + y, nperseg=30, device=swept_device)
    assert_agrees("csd", x, x + y, nperseg=30, average="median", device=swept_device)


def test_the_largest_size():
    x = noise(2**20 + 2**19, iq=True)
    assert_agrees("welch", x, nperseg=2**20)
    assert_accurate(hs.hilbert(x.real[: 2**20]), scipy.hilbert(wide(x.real[: 2**20])))


def test_a_faint_image_beside_a_loud_tone(device):
    phase = 2j * np.pi * 40 / 256 * np.arange(4096)
    x = (np.exp(phase) + 1e-4 * np.exp(-phase)).astype(np.complex64)
    psd = hs.welch(x, device=device)[1]
    assert psd[-40] / psd[40] == pytest.approx(1e-8, rel=5e-3)


@pytest.mark.parametrize(("channels", "iq"), [(1, False), (2, False), (6, False), (3, True)])
def test_every_pair_of_channels(swept_device, channels, iq):
    x = noise(2, channels, 3000, iq=iq)
    x += x[:, :1]
    hertz, matrix = hs.csd_matrix(x, 100, nperseg=32, device=swept_device)
    expected = scipy.csd(wide(x)[:, :, None], wide(x)[:, None], 100, nperseg=32)
    np.testing.assert_allclose(hertz, expected[0])
    assert_accurate(matrix, expected[1])
    assert_same(matrix, matrix.swapaxes(1, 2).conj())


def test_pairs_as_scipy_takes_them():
    x, y = noise(3, 1, 900), noise(2, 900)
    assert_agrees("csd", x, y)
    assert_agrees("csd", y[0, :700], y[1])
    assert_agrees("csd", y[0] + 1j * y[1], y[1])
    assert_agrees("coherence", y.T, x[:2, 0].T, axis=0)
    assert_agrees("csd", (y[0] * 999).astype(np.int16), y[1])
    assert_same(hs.csd(y, y)[1], hs.welch(y)[1])
    lists = (y * 99).astype(int).tolist()
    assert error(hs.coherence(*lists)[1], scipy.coherence(*np.array(lists))[1]) < 1e-13
    with pytest.warns(UserWarning, match="100 is used"):
        assert hs.csd(*y[:, :100])[1].shape == (51,)


@pytest.mark.parametrize(
    "options",
    [{"nfft": 64}, {"nfft": 301}, {"window": "hann", "return_onesided": False}, {"axis": 0}],
    ids=str,
)
def test_periodogram(options):
    assert_agrees("periodogram", noise(5, 200), **options)
    assert_agrees("periodogram", noise(5, 200, iq=True), **options)


@pytest.mark.parametrize("options", [{"N": 2}, {"N": 97}, {"N": 4096}, {"axis": 0}], ids=str)
def test_hilbert(options):
    x = noise(21, 300)
    assert_accurate(hs.hilbert(x, **options), scipy.hilbert(wide(x), **options))
    integers = (x * 999).astype(np.int16)
    assert error(hs.hilbert(integers, **options), scipy.hilbert(wide(integers), **options)) < 1e-13


@pytest.mark.filterwarnings("ignore:invalid value")
def test_silence_a_constant_and_one_segment(device):
    x = noise(256)
    for flat in (np.zeros(1000, np.float32), np.full(1000, 0.25, np.float32)):
        assert not hs.csd(flat, x, device=device)[1].any()
        assert not hs.welch(flat * (1 + 1j), device=device)[1].any()
        assert not hs.welch(flat, average="median", device=device)[1].any()
        assert np.isnan(scipy.coherence(flat, x)[1]).all()
        assert np.isnan(hs.coherence(flat, x, device=device)[1]).all()
        np.testing.assert_allclose(hs.hilbert(flat, device=device), flat, atol=1e-6)
    assert_agrees("coherence", x, x[::-1], device=device)
    assert_agrees("welch", x, average="median", device=device)


@pytest.mark.parametrize("gain", [1e-12, 1e12])
def test_coherence_of_quiet_and_loud_signals(device, gain):
    x, y = noise(2, 3000) * np.float32(gain)
    assert_agrees("coherence", x, x + y, device=device)


def test_a_nan_spoils_its_own_clips_median(device):
    x = noise(2, 3000)
    x[0, 500] = np.nan
    psd = hs.welch(x, average="median", device=device)[1]
    assert np.isnan(psd).mean(-1).tolist() == [1, 0]


def assert_two_sided_stft(y, device, **options):
    def whole(part):
        half = librosa.stft(wide(part), **options)
        mirrored = half[..., (options["n_fft"] - 1) // 2 : 0 : -1, :].conj()
        return np.concatenate([half, mirrored], -2)

    assert_accurate(
        hs.stft(y, onesided=False, device=device, **options), whole(y.real) + 1j * whole(y.imag)
    )


def test_two_sided_stft(device):
    assert_two_sided_stft(noise(2, 3000, iq=True), device, n_fft=64, pad_mode="reflect")
    assert_two_sided_stft(noise(2, 3000), device, n_fft=45, center=False)


@pytest.mark.parametrize("n_fft", [2048, 1009, 16384])
def test_two_sided_stft_of_long_frames(n_fft):
    y = noise(2, 40_000, iq=True)
    assert_two_sided_stft(y, "cpu", n_fft=n_fft)
    assert_two_sided_stft(y.real, "cpu", n_fft=n_fft)
    assert_same(hs.stft(y, n_fft=n_fft), hs.stft(y, n_fft=n_fft, onesided=False))


def test_peaks_of_a_complex_signal(swept_device):
    time = np.arange(4000) / 1024
    x = 2 * np.exp(-2j * np.pi * 100 * time) + np.exp(2j * np.pi * 300 * time)
    hertz, powers = hs.welch_peaks(
        x.astype("F"), k=2, fs=1024, scaling="spectrum", device=swept_device
    )
    np.testing.assert_allclose([hertz, powers], [[-100, 300], [4, 1]], rtol=1e-5)


@pytest.mark.parametrize("name", ["welch", "csd", "coherence", "csd_matrix"])
def test_a_stream_has_the_bits_of_one_call(swept_device, name):
    x = noise(2, 3 if name == "csd_matrix" else 2, 30_000, iq=name == "welch")
    stream = (
        hs.WelchStream(device=swept_device)
        if name == "welch"
        else hs.CrossStream(name, device=swept_device)
    )
    pushed = 0
    for size in (300, 0, 17_001, 12_699):
        stream.push(x[..., pushed : pushed + size])
        pushed += size
        so_far = x[..., :pushed]
        signals = so_far.swapaxes(0, 1) if name in ("csd", "coherence") else [so_far]
        expected = getattr(hs, name)(*signals, device=swept_device)
        for actual, wanted in zip(stream.psd(), expected, strict=True):
            assert_same(actual, wanted)


def test_one_long_clip_has_the_same_bits_on_any_threads():
    x, y = noise(2, 400_000)
    for average in ("mean", "median"):
        alone, shared = (hs.csd(x, y, average=average, threads=each)[1] for each in (1, 3))
        assert_same(alone, shared)


X = np.ones((2, 3000), np.float32)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hs.csd(X, np.ones((3, 3000))), r"\(2, 3000\).*\(3, 3000\).*broadcast"),
        (lambda: hs.csd(X, X + 1, average="mode"), "average.*mode"),
        (lambda: hs.coherence(X[0, :0], X[1, :0]), "0 samples.*nperseg"),
        (lambda: hs.csd_matrix(X[0]), "channels, samples"),
        (lambda: hs.csd_matrix(X[:0]), "channels=0"),
        (lambda: hs.csd_matrix(np.ones((99, 9)), nperseg=9, nfft=2**20), "channels=99 squared"),
        (lambda: hs.periodogram(np.ones(2**20 + 1)), r"len\(x\)=1048577"),
        (lambda: hs.hilbert(X + 1j), "complex64.*real"),
        (lambda: hs.hilbert(X, N=0), "N=0"),
        (lambda: hs.stft(X + 1j, onesided=True), "onesided=True"),
        (lambda: hs.Stream(hs.stft, onesided=False), "onesided=False"),
        (lambda: hs.CrossStream(hs.welch), "operation="),
        (lambda: hs.CrossStream(hs.csd).push(np.ones((3, 9))), r"\[..., 2, samples\]"),
        (lambda: hs.CrossStream(hs.csd).psd(), "0 samples"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_coherence_of_unequal_lengths_takes_each_power_over_its_own():
    x, hiss = np.random.default_rng(0).normal(size=(2, 6000))
    y = (x + hiss / 10)[:1000]
    for pair in ((x, y), (y + 1j, x)):
        assert (
            error(hs.coherence(*pair)[1], scipy.coherence(*(z + 0 * pair[0][0] for z in pair))[1])
            < 1e-12
        )
