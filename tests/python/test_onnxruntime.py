"""The operators give the library's own bits inside ONNX Runtime."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from onnx import helper

import hopsize as hs
from accuracy import assert_same
from hopsize.onnxruntime import DOMAIN, make_node
from onnx_support import model_of, pairs, run, session


@pytest.fixture
def clips(speech):
    return np.stack([speech[5000:21000], speech[30000:46000] * 1e-4, 0 * speech[:16000]])


@pytest.mark.parametrize("preset", hs.presets())
def test_every_preset_from_another_rate(clips, preset):
    actual = run("Features", clips, preset=preset, input_sr=11025)
    assert_same(actual, hs.features(clips, preset, sr=11025))


def test_keywords_keep_their_precision(clips):
    random = np.random.default_rng(0)
    options = {
        "preemphasis": 0.1 + 0.2,
        "window": random.random(400),
        "filters": random.random((7, 201)),
        "log_top": None,
        "pad_to": 20000,
    }
    actual = run("Features", clips.astype(np.float64), preset="whisper-80", **options)
    expected = hs.features(clips.astype(np.float64), "whisper-80", dtype="float64", **options)
    assert_same(actual, expected)


@pytest.mark.parametrize("shape", [(3000,), (2, 3, 700), (0, 700), (2, 0)])
def test_pcm_of_any_shape(shape):
    y = np.random.default_rng(0).integers(-3000, 3000, shape, np.int16)
    assert_same(run("Features", y, preset="kaldi-fbank"), hs.features(y, "kaldi-fbank"))
    rates = {"orig_sr": 48000, "target_sr": 16000}
    assert_same(run("Resample", y, **rates), hs.resample(y, **rates))


def test_each_clip_has_its_own_length(clips):
    lengths = np.int64([16000, 7001, 0])
    for options in ({"preset": "nemo-80"}, {"preset": "whisper-80", "pad_to": 8000}):
        features, frames = hs.features(clips, lengths=lengths, **options)
        assert_same(run("Features", clips, lengths, **options), features)
        assert_same(run("FrameCounts", lengths, **options), frames)
    rates = {"orig_sr": 16000, "target_sr": 22050}
    expected = hs.resample(clips, lengths=lengths, **rates)[0]
    assert_same(run("Resample", clips, lengths, **rates), expected)


def test_tables_that_are_inputs_are_read_in_each_run(clips):
    random = np.random.default_rng(0)
    feed = {"y": clips, "window": random.random(400), "filters": random.random((7, 201))}
    node = make_node("Features", ["y", "", "window", "filters"], ["out"], preset="whisper-80")
    shared = session(model_of([node], feed, ["out"]))
    for name in ("y", "window", "filters"):
        feed[name].flat[5] += 1
        assert_same(shared.run(None, feed)[0], hs.features(preset="whisper-80", **feed))
        for _ in range(2):
            with pytest.raises(Exception, match="399"):
                shared.run(None, feed | {"window": np.ones(399)})


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_the_stft_and_its_inverses(clips, dtype):
    y, sizes = clips.astype(dtype), {"n_fft": 400, "hop_length": 100}
    z = hs.stft(y, **sizes)
    assert_same(run("STFT", y, **sizes), pairs(z.mT))
    assert_same(run("STFT", y[..., None], **sizes), pairs(z.mT))
    assert_same(run("Features", y[0], layout="frames_last", **sizes), pairs(z[0]))

    assert_same(run("ISTFT", pairs(z.mT), **sizes), hs.istft(z, **sizes))
    actual = run("ISTFT", pairs(z), np.int64(9000), layout="frames_last", **sizes)
    assert_same(actual, hs.istft(z, length=9000, **sizes))

    polar = np.log(abs(z) + 1e-9), np.angle(z)
    options = sizes | {"log_magnitude": True, "padding": "same"}
    expected = hs.istft_polar(*polar, **options)
    assert_same(run("ISTFTPolar", *polar, layout="frames_last", **options), expected)
    assert_same(run("ISTFTPolar", *(part.mT for part in polar), **options), expected)


def test_col2im(clips):
    columns = clips.reshape(3, 500, 32)
    actual = run("Col2Im", columns, kernel_size=8, stride=4, padding_left=2, padding_right=1)
    assert_same(actual, hs.col2im_1d(columns, stride=4, channels=4, padding=(2, 1)))


def test_chroma_with_an_infinite_order(clips):
    options = {"spectrum": "power", "n_chroma": 12, "chroma_norm": np.inf, "layout": "frames_last"}
    assert_same(run("Features", clips, **options), hs.feature.chroma_stft(y=clips, tuning=0))


def test_decibels(clips):
    expected = hs.power_to_db(clips**2, ref=np.max, top_db=40, axes=-1)
    assert_same(run("Decibels", clips**2, ref=None, top_db=40), expected)


def test_one_session_serves_any_size_on_its_threads_and_its_callers(speech):
    node = make_node("Features", ["y"], ["mels"], preset="whisper-80")
    shared = session(model_of([node], {"y": speech[None]}, ["mels"]), threads=3)
    inputs = [np.resize(speech, shape) for shape in [(1, 900), (5, 200_000), (2, 300_001)] * 3]
    with ThreadPoolExecutor(3) as pool:
        results = pool.map(lambda y: shared.run(None, {"y": y})[0], inputs)
    for y, mels in zip(inputs, results, strict=True):
        assert_same(mels, hs.features(y, "whisper-80"))


Y, Z = np.zeros((2, 800), np.float32), np.zeros((2, 5, 9, 2), np.float32)


@pytest.mark.parametrize(
    ("operator", "inputs", "options", "message"),
    [
        ("Features", [Y], {"n_mel": 80}, "n_mel is not an option"),
        ("Features", [Y], {"preset": "whisper"}, "whisper-80"),
        ("Features", [Y], {"preset": "whisper-80", "sr": 44100}, "set input_sr"),
        ("Features", [Y], {"window": []}, "window must be a number"),
        ("Features", [Y], {"n_fft": 2**63}, "32-bit integer"),
        ("Features", [Y], {"pad_to": -1}, "pad_to=-1"),
        ("Features", [Y[0, 0]], {}, r"the shape \[\] must be \[..., samples\]"),
        ("Features", [Y, np.int64([5])], {}, "lengths has 1 values, but must have 2"),
        ("Resample", [Y, np.int64([5, 801])], {"orig_sr": 2, "target_sr": 1}, "801"),
        ("FrameCounts", [np.int64([-1])], {}, "length=-1"),
        ("ISTFT", [Z, None, np.float64(1)], {}, "window must be a vector"),
        ("STFT", [Z[0]], {}, "must be real"),
        ("STFT", [Y], {"spectrum": "power"}, "must be complex"),
        ("ISTFT", [Z], {"n_fft": 32}, "9 bins; n_fft=32 needs 17"),
        ("ISTFT", [Y], {}, "frames, bins, 2"),
        ("ISTFT", [Z, np.int64(-1)], {"n_fft": 16}, "length=-1"),
        ("ISTFTPolar", [Z[..., 0], Z[0, ..., 0]], {"n_fft": 16}, "shape of magnitude"),
        ("Col2Im", [Y], {"kernel_size": 7}, "kernel_size"),
    ],
)
def test_refusals(operator, inputs, options, message):
    with pytest.raises(Exception, match=message):
        run(operator, *inputs, **options)


@pytest.mark.parametrize(
    ("attributes", "message"),
    [({"n_fft": 400}, 'needs the attribute "options"'), ({"options": "n_fft=4"}, "a JSON object")],
)
def test_options_of_another_form_are_refused(attributes, message):
    node = helper.make_node("STFT", ["y"], ["z"], domain=DOMAIN, **attributes)
    with pytest.raises(Exception, match=message):
        session(model_of([node], {"y": Y}, ["z"]))
