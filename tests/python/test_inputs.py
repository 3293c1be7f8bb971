"""An argument means what its caller means by it, as it is now, or is refused."""

import pickle
import tracemalloc
from collections import deque
from functools import partial

import jax
import librosa
import numpy as np
import pytest
import scipy.fft
import scipy.signal
import torch

import hopsize as hs
from accuracy import assert_same, error
from operations import OPERATIONS, prepared

INTEGERS = ["bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]
PCM = np.random.default_rng(0).integers(-20_000, 20_000, (2, 600), np.int16)
Y = PCM / np.float32(32768)

stft = partial(hs.stft, n_fft=64)


def psd(welch):
    return lambda x, **options: welch(x, **options)[1]


AT_FACE_VALUE = {
    "welch": (psd(hs.welch), psd(scipy.signal.welch)),
    "rfft": (hs.rfft, scipy.fft.rfft),
    "irfft": (hs.irfft, scipy.fft.irfft),
    "power_to_db": (hs.power_to_db, librosa.power_to_db),
    # librosa squares integers in their own type, which overflows.
    "amplitude_to_db": (hs.amplitude_to_db, lambda x: librosa.amplitude_to_db(x.astype(float))),
}


@pytest.mark.parametrize("name", AT_FACE_VALUE)
def test_integers_are_taken_at_face_value(name):
    ours, theirs = AT_FACE_VALUE[name]
    for dtype in INTEGERS:
        x = PCM > 0 if dtype == "bool" else PCM.astype(dtype)
        expected = theirs(x)
        for given in (x, x.astype(x.dtype.newbyteorder()), list(x), torch.from_numpy(x)):
            actual = np.asarray(ours(given))
            assert actual.dtype == expected.dtype, dtype
            assert error(actual, expected) < (1e-6 if actual.dtype == np.float32 else 1e-13), dtype
    assert error(ours(PCM.tolist()), theirs(PCM.astype(int))) < 1e-13
    assert error(ours(jax.device_put(PCM, jax.devices("cpu")[0])), theirs(PCM)) < 1e-6


@pytest.mark.parametrize("name", AT_FACE_VALUE)
def test_integers_run_on_every_device(device, name):
    ours, theirs = AT_FACE_VALUE[name]
    for x in (PCM, PCM.astype(np.int32)):
        assert error(ours(x, device=device), theirs(x)) < 1e-6


def test_peaks_and_split_spectra_of_integers():
    assert_same(hs.welch_peaks(PCM, k=2), hs.welch_peaks(PCM.astype(np.float32), k=2))
    parts = PCM.reshape(2, 5, -1)
    expected = hs.welch(tuple(parts.astype(np.float32)), spectra="split")[1]
    assert_same(hs.welch(tuple(parts), spectra="split")[1], expected)


def test_irfft_of_real_values():
    assert_same(hs.irfft(Y), hs.irfft(Y.astype(np.complex64)))


@pytest.mark.parametrize(
    "clips",
    [
        list(PCM),
        tuple(PCM),
        [list(clip) for clip in PCM],
        list(torch.from_numpy(PCM)),
        list(Y),
        [PCM[0], Y[1]],
        deque([torch.from_numpy(Y[0]), PCM[1]]),
    ],
    ids=["list", "tuple", "scalars", "tensors", "float32", "mixed", "mixed deque"],
)
def test_a_list_of_clips_is_their_stack(clips):
    assert_same(stft(clips), stft(PCM))
    assert_same(stft([clips, clips]), stft(np.stack([PCM, PCM])))


def test_python_numbers_are_float64_at_face_value():
    assert_same(stft(PCM.tolist()), stft(PCM.astype(float)))
    assert_same(stft([PCM[0], Y[1].tolist()]), stft(Y.astype(float)))
    assert_same(stft([*PCM[0], 0, 0]), stft(np.pad(Y[0], (0, 2)).astype(float)))


def test_a_list_is_refused_where_its_items_are():
    with pytest.raises(ValueError, match=r"y\[1\] has dtype int32"):
        stft([Y[0], PCM[1].astype(np.int32)])
    with pytest.raises(ValueError, match=r"y\[1\] has shape \(599,\).*pad"):
        stft([Y[0], Y[1, 1:]])
    with pytest.raises(ValueError, match=r"y\[0\] requires grad"):
        stft([torch.ones(99, requires_grad=True)])


@pytest.mark.parametrize("holder", [torch.tensor, np.array])
def test_an_option_changed_in_place(holder):
    fs, beta, hop = holder(100.0), holder(8.0), holder(32)
    for _ in range(2):
        assert_same(hs.welch(Y, fs)[1], hs.welch(Y, float(fs))[1])
        assert_same(stft(Y, hop_length=hop), stft(Y, hop_length=int(hop)))
        for window in (beta, ("kaiser", beta)):
            assert_same(stft(Y, window=window), stft(Y, window=float(beta)))
        fs /= 2
        beta /= 2
        hop //= 2


def test_a_window_and_filters_changed_where_torch_keeps_no_record():
    with torch.inference_mode():
        window = torch.ones(400, dtype=torch.bfloat16)
    filters = torch.nn.Parameter(torch.ones(3, 201))
    options = {"window": window, "filters": filters, "log_base": None}
    first = hs.features(Y, "whisper-80", **options)
    with torch.inference_mode():
        window *= 2
    filters.data *= 2
    assert_same(hs.features(Y, "whisper-80", **options), 8 * first)


@pytest.mark.parametrize("holder", [torch.tensor, np.array])
def test_a_preset_keeps_the_values_that_it_was_given(holder):
    arrays = {"window": np.hanning(400), "filters": np.ones((3, 201)), "preemphasis": 0.5}
    expected = hs.features(Y, "whisper-80", **arrays)
    given = {name: holder(values) for name, values in arrays.items()}
    preset = hs.Preset("whisper-80", **given)
    for values in given.values():
        values /= 2
    for same in (preset, pickle.loads(pickle.dumps(preset))):
        assert_same(hs.features(Y, same), expected)
    assert len(repr(preset)) < 20_000


@pytest.mark.parametrize("name", OPERATIONS)
def test_torch_notices_that_out_was_written(speech, name):
    call, x = prepared(name, speech)
    out = call(torch.from_numpy(x))
    loss = abs(torch.ones((), requires_grad=True) * out).sum()
    call(torch.from_numpy(2 * x), out=out)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with torch.inference_mode():
        out = torch.zeros_like(out)
        assert call(torch.from_numpy(x), out=out) is out


@pytest.mark.parametrize("use", [partial(hs.features, Y), partial(hs.Stream, normalize=False)])
def test_another_rate_with_frame_sizes_is_ambiguous(use):
    with pytest.raises(ValueError, match=r"sr=8000 with n_fft.*16000 Hz.*Preset\("):
        use("whisper-80", sr=8000, n_fft=200, hop_length=80)
    with pytest.raises(ValueError, match=r"sr=16000 with hop_length.*8000 Hz"):
        use(hs.Preset("whisper-80", sr=8000), sr=16000, hop_length=80)


def test_a_presets_own_rate_is_accepted():
    assert_same(hs.features(Y, "whisper-80", sr=16000.0), hs.features(Y, "whisper-80"))
    narrow = hs.Preset("whisper-80", sr=8000)
    assert narrow.sr == 8000
    assert_same(hs.features(Y, narrow, sr=8000), hs.features(Y, narrow))
    halved = hs.resample(Y, orig_sr=16000, target_sr=8000)
    assert_same(hs.features(Y, narrow, sr=16000), hs.features(halved, narrow))


@pytest.mark.parametrize(
    "name", [name for name, operation in OPERATIONS.items() if operation.prepare is np.copy]
)
@pytest.mark.parametrize("shape", [(176_000, 2), (176_000, 1), (3, 8000, 2)])
def test_samples_by_channels_is_refused(name, shape):
    for x in (np.zeros(shape, np.float32), torch.zeros(shape, dtype=torch.int16)):
        with pytest.raises(ValueError, match=r"\[samples, channels\].*transpose"):
            OPERATIONS[name].call(x)


def test_surround_sound_by_channels_is_refused_before_it_is_padded():
    with pytest.raises(ValueError, match="transpose"):
        hs.features(np.zeros((176_000, 6)), "whisper-80", pad_to=480_000)


def test_honest_batches_of_short_rows():
    x = np.random.default_rng(0).normal(size=(5000, 2))
    assert error(hs.rfft(x), scipy.fft.rfft(x)) < 1e-13
    assert error(hs.rfft(x, 16), scipy.fft.rfft(x, 16)) < 1e-13
    assert error(hs.rfft(x, 512, axis=0), scipy.fft.rfft(x, 512, axis=0)) < 1e-13
    assert hs.rfft(np.ones((1000, 3)), 512).shape == (1000, 257)
    assert error(hs.welch(x, axis=0)[1], scipy.signal.welch(x, axis=0)[1]) < 1e-13
    assert hs.welch(x, nperseg=2)[1].shape == (5000, 2)
    assert_same(hs.frame(x, frame_length=2, hop_length=1), x[..., None])
    assert stft(x[:20]).shape == (20, 33, 1)
    assert stft(x[..., None, :]).shape == (5000, 1, 33, 1)
    assert not hs.features(x, "whisper-80", [2] * 5000)[1].any()


HUGE = np.broadcast_to(np.float32(1), 30_000_000)


@pytest.mark.parametrize(
    "call",
    [
        partial(hs.stft, Y, window=HUGE),
        partial(hs.stft, Y, window=lambda length: HUGE),
        partial(hs.welch, Y, window=torch.ones(1).expand(HUGE.size)),
        partial(hs.bands, Y, edges=range(HUGE.size)),
        partial(hs.features, Y, "clap", filters=HUGE.reshape(3000, -1)),
        partial(hs.Preset, "clap", filters=[[1.0] * 10_000] * 3000),
    ],
)
def test_a_huge_table_is_refused_before_it_is_copied(call):
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="has 30000000 values"):
            call()
        assert tracemalloc.get_traced_memory()[1] < 1 << 20
    finally:
        tracemalloc.stop()
