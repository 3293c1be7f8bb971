"""Each JavaScript function against the Python function of its name, in float64."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

import hopsize as hs
from accuracy import assert_accurate, assert_as_accurate, error, wide

Y = np.random.default_rng(0).uniform(-1, 1, (2, 6000)).astype(np.float32)
Z = hs.stft(Y, n_fft=64)


def tensor(x):
    x = np.stack([x.real, x.imag], -1) if np.iscomplexobj(x) else x
    return {"type": f"{x.dtype.name.title()}Array", "data": x.ravel().tolist(), "shape": x.shape}


def call(*words):
    text = json.dumps([words], default=tensor)
    command = ["node", Path(__file__).with_name("call.mjs")]
    return json.loads(subprocess.check_output(command, input=text.encode()))[0]


def values(result, is_complex=False, dtype=np.float32):
    x = np.array(result["data"], dtype).reshape(result["shape"])
    return x.view(np.result_type(dtype, 1j))[..., 0] if is_complex else x


def test_the_presets_are_the_same():
    assert call("presets") == hs.presets()


@pytest.mark.parametrize("preset", hs.presets())
def test_features(preset):
    actual = values(call("features", wide(Y), preset, {"sr": 22050}), dtype=np.float64)
    assert error(actual, hs.features(wide(Y), preset, sr=22050, dtype="float64")) < 1e-10


def test_a_model_at_another_rate():
    model = {"sr": 8000, "n_fft": 256, "win_length": 200, "hop_length": 80, "n_mels": 23}
    actual = values(call("features", Y, {"name": "kaldi-fbank", **model}, {"sr": 48000}))
    preset = hs.Preset("kaldi-fbank", **model)
    expected = (hs.features(y, preset, sr=48000, dtype=y.dtype) for y in (Y, wide(Y)))
    assert_as_accurate(actual, *expected)


@pytest.mark.parametrize(
    ("name", "given", "options", "function"),
    [
        ("stft", Y, {"n_fft": 400}, lambda y: hs.stft(y, n_fft=400).mT),
        ("spectrogram", Y, {}, lambda y: hs.spectrogram(y).mT),
        (
            "frame",
            Y,
            {"n_fft": 9, "hop_length": 50},
            lambda y: hs.frame(y, frame_length=9, hop_length=50).mT,
        ),
        ("melspectrogram", Y, {"sr": 44100}, None),
        ("mfcc", Y, {"n_mfcc": 13, "top_db": 5}, None),
        ("cqt", Y, {"n_bins": 24}, lambda y: hs.cqt(y, n_bins=24).mT),
        ("chroma_stft", Y, {}, lambda y: hs.feature.chroma_stft(y=y, tuning=0)),
        ("bands", Y, {"edges": [0, 500, 3000]}, None),
        ("resample", Y, {"orig_sr": 44100, "target_sr": 16000}, None),
        ("istft", Z.mT, {"length": 5000}, lambda z: hs.istft(z.mT, length=5000)),
        ("istft", Z, {"layout": "frames_last"}, hs.istft),
        ("power_to_db", abs(Z), {"ref": None}, lambda x: hs.power_to_db(x, ref=np.max)),
        ("amplitude_to_db", Z.real, {"top_db": 20}, None),
        ("rfft", Y, {}, None),
        ("irfft", Z.mT, 65, lambda z: hs.irfft(z, 65)),
        ("welch", Y, {"fs": 360}, lambda y: hs.welch(y, 360)[1]),
        (
            "welch",
            Z.mT,
            {"nperseg": 64, "spectra": "interleaved"},
            lambda z: hs.welch(z.mT, nperseg=64, spectra="interleaved")[1],
        ),
        (
            "col2im_1d",
            Y.reshape(2, -1, 12),
            {"kernel_size": 4, "stride": 2},
            lambda x: hs.col2im_1d(x, stride=2, channels=3),
        ),
    ],
)
def test_functions(name, given, options, function):
    expected = function(wide(given)) if function else getattr(hs, name)(wide(given), **options)
    assert_accurate(values(call(name, given, options), np.iscomplexobj(expected)), expected)


def test_the_polar_inverse():
    parts, options = (np.log(abs(Z)), np.angle(Z)), {"log_magnitude": True, "padding": "same"}
    actual = values(call("istft_polar", *(part.mT for part in parts), options))
    assert_accurate(actual, hs.istft_polar(*map(wide, parts), **options))


def test_peaks_and_frequencies():
    peaks = call("welch_peaks", Y, {"fs": 360, "k": 3, "mode": "bins"})
    frequencies, powers = hs.welch_peaks(wide(Y), k=3, mode="bins", fs=360)
    assert_accurate(values(peaks["frequencies"]), frequencies)
    assert_accurate(values(peaks["powers"]), powers)
    assert call("welch", Y, {"fs": 360})["frequencies"] == hs.welch(Y, 360)[0].tolist()


def test_descriptors_and_the_analytic_signal():
    rows = values(call("descriptors", Y, {"spectral_centroid": True, "rms": True}))
    expected = hs.descriptors(wide(Y), ["rms", "spectral_centroid"])
    for row, exact in enumerate(expected.values()):
        assert_accurate(rows[:, row], exact[:, 0])
    assert_accurate(values(call("hilbert", Y), True), hs.hilbert(wide(Y)))


@pytest.mark.parametrize("name", ["csd", "coherence"])
def test_two_signals(name):
    other = Y + Y[::-1]
    result = call(name, Y, other, {"fs": 8, "nperseg": 100})
    assert_accurate(
        values(result, name == "csd"), getattr(hs, name)(wide(Y), wide(other), 8, nperseg=100)[1]
    )


def test_griffin_lim():
    y = values(call("griffinlim", abs(Z).mT.copy(), {"n_iter": 60, "seed": 3}))
    assert error(abs(hs.stft(y, n_fft=64)), abs(Z)) < 0.15
