"""Descriptors, deltas, onset strength and PCEN against librosa."""

import jax
import librosa
import numpy as np
import pytest
import torch

import hopsize as hs
from accuracy import assert_same, error, wide

pytestmark = pytest.mark.filterwarnings("ignore:n_fft=.* is too large")

SPECTRAL = [
    f"spectral_{name}" for name in ("centroid", "bandwidth", "rolloff", "flatness", "contrast")
]
NAMES = ["rms", "zero_crossing_rate", *SPECTRAL]
SMALL = {"n_fft": 255, "win_length": 201, "hop_length": 77}


def assert_judged(name, actual, y, n_fft=2048, **options):
    """Within 1e-4 of librosa in float64."""
    options |= {"n_fft": n_fft} if name in SPECTRAL else {}
    key = "S" if options.pop("of_spectra", False) else "y"
    own, exact = (getattr(librosa.feature, name)(**{key: x}, **options) for x in (y, wide(y)))
    assert (actual.shape, actual.dtype) == (own.shape, own.dtype)
    if name == "spectral_rolloff":
        assert abs(actual - exact).max() <= 1.001 * 22050 / n_fft
    elif name == "spectral_contrast" and key == "y":
        # A valley can be as faint as rounding, so the limit is twice that of a plain float32 FFT.
        sizes = {size: options.get(size) for size in ("n_fft", "win_length")}
        window = torch.hann_window(sizes["win_length"] or n_fft)
        hop = options.get("hop_length", 512)
        S = torch.stft(
            torch.tensor(y),
            **sizes,
            hop_length=hop,
            window=window,
            pad_mode="constant",
            return_complex=True,
        )
        plain = librosa.feature.spectral_contrast(S=S.abs().numpy(), **options)
        assert error(actual, exact) <= max(1e-4, 2 * error(plain, exact))
        assert error(hs.feature.spectral_contrast(wide(y), **options), exact) < 1e-7
    else:
        assert error(actual, exact) <= 1e-4


def test_all_from_one_transform_with_librosas_defaults(device, recording):
    y = np.array(recording[..., :60_000])
    results = hs.descriptors(y, ["mfcc", *NAMES], device=device)
    assert list(results) == ["mfcc", *NAMES]
    for index in np.ndindex(y.shape[:-1]):
        for name, values in results.items():
            assert_judged(name, values[index], y[index])


@pytest.mark.parametrize("name", NAMES)
def test_each_alone_has_the_bits_that_it_has_among_all(speech, name):
    assert_same(getattr(hs.feature, name)(speech), hs.descriptors(speech, NAMES)[name])


OPTIONS = [
    ("rms", {"frame_length": 333, "hop_length": 500, "pad_mode": "reflect"}),
    ("zero_crossing_rate", {"frame_length": 100, "center": False, "threshold": 0.01}),
    ("spectral_bandwidth", {"p": 12, "norm": False, **SMALL}),
    ("spectral_bandwidth", {"p": 1, "freq": np.geomspace(20, 9000, 128, dtype="f4"), **SMALL}),
    ("spectral_rolloff", {"roll_percent": 0.1, "window": "hamming", **SMALL}),
    ("spectral_flatness", {"amin": 1e-3, "power": 1.5, **SMALL}),
    ("spectral_contrast", {"linear": True, "quantile": 0.4, "n_bands": 3, "fmin": 500, **SMALL}),
    ("spectral_contrast", {"top_db": None, **SMALL}),
]


@pytest.mark.parametrize(("name", "options"), OPTIONS)
def test_options(device, speech, name, options):
    # With this hiss, no valley of a single bin is rounding.
    y = speech[:20_000] + np.random.default_rng(0).normal(0, 3e-3, 20_000).astype(np.float32)
    actual = getattr(hs.feature, name)(y, device=device, **options)
    if options.get("p") == 12:
        # librosa overflows in float32.
        assert error(actual, librosa.feature.spectral_bandwidth(y=wide(y), **options)) < 1e-4
    else:
        assert_judged(name, actual, y, **options)


@pytest.mark.parametrize("name", ["rms", *SPECTRAL])
def test_from_magnitudes(device, speech, name):
    S = hs.spectrogram(speech[:20_000], n_fft=512, power=1)
    sizes = {"frame_length": 512} if name == "rms" else {}
    actual = getattr(hs.feature, name)(S=S, device=device, **sizes)
    assert_judged(name, actual, S, 512, of_spectra=True, **sizes)


@pytest.mark.parametrize(
    "y",
    [np.zeros(5000), np.full(5000, -0.25), np.sin(np.arange(300.0) ** 2)],
    ids=["silence", "constant", "one frame"],
)
def test_plain_signals_give_librosas_values(device, y):
    y = y if device == "cpu" else y.astype(np.float32)
    for name, actual in hs.descriptors(y, NAMES, device=device).items():
        assert np.isfinite(actual).all()
        # All of a constant's bins but two are rounding, in librosa too.
        frames = 2 if y[-1] == -0.25 and device != "cpu" and name in SPECTRAL else None
        expected = getattr(librosa.feature, name)(y=wide(y))
        if name != "spectral_contrast" or y[-1] != -0.25:
            limit = 11 if name == "spectral_rolloff" else 1e-3 * abs(expected).max() + 1e-9
            assert abs(actual - expected)[:, :frames].max() <= limit, name


@pytest.mark.parametrize(("name", "options"), [each for each in OPTIONS if "freq" not in each[1]])
def test_streams_and_batches_keep_the_bits(speech, name, options):
    clips = speech[:24_000].reshape(3, -1)
    whole = getattr(hs.feature, name)(clips, **options)
    assert_same(getattr(hs.feature, name)(clips[1], **options), whole[1])
    stream = hs.Stream(name, **options)
    parts = [stream.push(chunk) for chunk in np.split(clips, [1, 90, 3000, 3001], -1)]
    assert_same(np.concatenate([*parts, stream.finish()], -1), whole)


def test_a_gpu_streams_them_with_the_same_bits(device, speech):
    options = {"spectral_centroid": True, "rms": True, "zero_crossing_rate": True}
    preset = hs.Preset(
        "vocos",
        n_fft=64,
        win_length=64,
        hop_length=20,
        power=2,
        n_mels=None,
        log_base=None,
        **options,
    )
    stream = hs.Stream(preset, sr=16000, device=device)
    parts = [stream.push(chunk) for chunk in np.split(speech[:9000], [5, 4000])]
    whole = hs.features(speech[:9000], preset, sr=16000, device=device)
    assert_same(np.concatenate([*parts, stream.finish()], -1), whole)
    again = hs.features(
        hs.resample(speech[:9000], orig_sr=2, target_sr=3, device=device), preset, device=device
    )
    assert_same(again, whole)


def test_integers_lists_tensors_and_traces(speech):
    names = {
        "mfcc": {"n_mfcc": 5, "n_mels": 20},
        "spectral_contrast": {"n_bands": 2, "linear": True},
        "rms": {},
    }
    y = np.array(speech[:9000])
    expected = hs.descriptors(y, names)
    assert_same(
        expected["mfcc"], hs.mfcc(S=hs.power_to_db(hs.melspectrogram(y, n_mels=20)), n_mfcc=5)
    )
    traced = jax.jit(lambda y: hs.descriptors(y, names), backend="cpu")(y)
    for results in (
        traced,
        *(
            hs.descriptors(x, names)
            for x in (torch.tensor(y), y.tolist(), (y * 32768).astype(np.int16))
        ),
    ):
        assert all(error(results[name], expected[name]) < 1e-5 for name in names)
    out = np.empty((3, 18), np.float32)
    assert hs.feature.spectral_contrast(y, n_bands=2, out=out) is out
    assert_same(out, hs.feature.spectral_contrast(y, n_bands=2))


@pytest.fixture(scope="module")
def mels(speech):
    return hs.melspectrogram(speech[:60_000].reshape(2, -1), n_mels=20)


@pytest.mark.parametrize(
    "options",
    [{}, {"order": 2}, {"order": 3, "width": 5, "mode": "nearest"}, {"axis": 1, "width": 3}],
)
def test_delta(device, mels, options):
    levels = hs.power_to_db(mels)
    assert (
        error(
            hs.feature.delta(levels, device=device, **options),
            librosa.feature.delta(wide(levels), **options),
        )
        < 1e-5
    )


@pytest.mark.parametrize(
    "options", [{}, {"power": 0, "b": 0.5}, {"bias": 0, "gain": 0.5, "axis": -2}]
)
def test_pcen(device, mels, options):
    for S in (mels * 2**31, mels * 1e-9):
        assert error(hs.pcen(S, device=device, **options), librosa.pcen(wide(S), **options)) < 1e-5
    assert not hs.pcen(mels * 0, device=device, **options).any()


@pytest.mark.parametrize("options", [{}, {"lag": 2, "max_size": 4, "center": False, "n_mels": 30}])
def test_onset_strength(device, recording, options):
    y = np.array(recording.reshape(-1)[:60_000])
    actual = hs.onset.onset_strength(y=y, device=device, **options)
    assert error(actual, librosa.onset.onset_strength(y=wide(y), **options)) < 1e-4
    assert not hs.onset.onset_strength(y=y * 0, device=device, **options).any()
    assert hs.onset.onset_strength(y=y[:100], device=device, **options).tolist() == [0]


def test_rows_of_integers_and_tensors():
    ramp = np.arange(12) ** 2
    assert error(hs.feature.delta(ramp.tolist()), librosa.feature.delta(ramp.astype(float))) < 1e-12
    for function in (hs.feature.delta, hs.pcen, lambda S: hs.onset.onset_strength(S=S)):
        assert_same(function(torch.tensor(ramp)).numpy(), function(ramp))
        assert error(jax.jit(function)(ramp.astype(np.float32)), function(ramp)) < 1e-6


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda y: hs.feature.spectral_centroid(S=y.reshape(9, -1) - 2), "negative"),
        (lambda y: hs.feature.spectral_centroid(y, freq=[1, 2]), "2 values"),
        (lambda y: hs.feature.spectral_rolloff(y, roll_percent=1), "roll_percent=1"),
        (lambda y: hs.feature.spectral_contrast(y, sr=8000), "6400 to 12800 Hz"),
        (lambda y: hs.feature.spectral_bandwidth(y, centroid=y), "centroid"),
        (lambda y: hs.feature.rms(S=y.reshape(9, -1)), "frame_length=2048"),
        (lambda y: hs.descriptors(y, ["tempo"]), "tempo"),
        (lambda y: hs.descriptors(y, {"rms": {"p": 2}}), "p=2"),
        (lambda y: hs.Stream("spectral_contrast"), "top_db=80"),
        (lambda y: hs.feature.delta(y[:5]), "width=9"),
        (lambda y: hs.feature.delta(y, width=4), "width=4"),
        (lambda y: hs.pcen(y, b=2), "b=2"),
        (lambda y: hs.onset.onset_strength(y, aggregate=np.median), "aggregate"),
    ],
)
def test_refusals_name_the_value(call, message):
    with pytest.raises(ValueError, match=message):
        call(np.ones(900, np.float32))


@pytest.mark.parametrize("feature", [librosa.feature.mfcc, librosa.cqt])
def test_onset_strength_of_another_feature(speech, feature):
    y = wide(speech[:40_000])
    assert error(*(m.onset.onset_strength(y=y, feature=feature) for m in (hs, librosa))) < 1e-6


def test_they_take_the_options_of_the_other_functions(speech):
    y, framing = (
        wide(speech[:20_000]),
        {"pad_mode": "linear_ramp", "window": "nuttall", "n_fft": 1001},
    )
    own = {"mel_norm": 1, "dct_type": 3, "n_mels": 40}
    results = hs.descriptors(y, {"spectral_centroid": {}, "mfcc": own}, **framing)
    assert error(results["mfcc"], librosa.feature.mfcc(y=y, **framing, **own)) < 1e-6
    assert (
        error(results["spectral_centroid"], librosa.feature.spectral_centroid(y=y, **framing))
        < 1e-6
    )
    assert error(*(m.feature.chroma_stft(y=y, **framing) for m in (hs, librosa))) < 1e-4
    assert (
        error(*(m.filters.mel(sr=16000, n_fft=512, n_mels=9, norm=2) for m in (hs, librosa))) < 1e-6
    )
    assert hs.Stream("rms").push(y).dtype == hs.feature.rms(y).dtype


def test_cepstra_that_are_too_many_to_hold_have_the_same_bits(device, speech, monkeypatch):
    names = {"mfcc": {"n_mfcc": 13, "n_mels": 40}, "rms": {}}
    at_once = hs.descriptors(speech, names, device=device, **SMALL)
    monkeypatch.setattr(hs._descriptors, "_MOST_MEL_VALUES", 100)
    for name, values in hs.descriptors(speech, names, device=device, **SMALL).items():
        assert_same(values, at_once[name])
