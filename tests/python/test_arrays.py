"""Arrays of every kind go in and come back, on the host."""

import subprocess
import sys
import tracemalloc

import jax
import numpy as np
import pytest
import torch

import hopsize as hs
from accuracy import assert_same
from operations import OPERATIONS, prepared

every_operation = pytest.mark.parametrize("name", OPERATIONS)


def test_every_operation_is_listed():
    functions = [name for name in hs.__all__ if name.islower()]
    others = {"devices", "estimate_tuning", "feature", "filters", "info", "load", "presets"}
    # These are tested in their own files: a dict, a search for phases, and no `out`.
    others |= {"descriptors", "griffinlim", "onset", "pcen"}
    conversions = {name for name in functions if getattr(hs._units, name, None)}
    assert {*OPERATIONS} - {*hs.feature.__all__} == (
        {*functions} - {*hs.feature.__all__} - others - conversions
    )


@every_operation
def test_leading_axes_are_batch_axes(device, speech, name):
    call, x = prepared(name, speech)
    batch = call(x, device=device)
    assert_same(call(x[1, 2], device=device), batch[1, 2])
    assert_same(call(x.swapaxes(0, 1), device=device), batch.swapaxes(0, 1))
    assert_same(call(x[:0], device=device), batch[:0])


@every_operation
def test_out_is_filled_and_returned(device, speech, name):
    call, x = prepared(name, speech)
    expected = call(x, device=device)
    for out in (np.full_like(expected, np.nan), np.full(expected.shape, np.nan, expected.dtype)):
        assert call(x, device=device, out=out) is out
        assert_same(out, expected)


@every_operation
def test_threads_do_not_change_the_bits(speech, name):
    # A thread is woken only for 2**17 values or more, and rfft reads just 400 of each row.
    call, prepare = OPERATIONS[name]
    x = prepare(np.resize(speech, (2, 3, 80_000)))
    if name in ("rfft", "irfft"):
        x = np.resize(x, (1200, 400))
    assert_same(call(x, threads=1), call(x, threads=3))


@every_operation
def test_torch_tensors(speech, name):
    call, x = prepared(name, speech)
    result = call(torch.from_numpy(x))
    assert type(result) is torch.Tensor
    assert_same(result.numpy(), call(x))
    out = torch.zeros_like(result)
    assert call(torch.from_numpy(x), out=out) is out
    assert torch.equal(out, result)


@every_operation
def test_jax_arrays_on_the_host(speech, name):
    call, x = prepared(name, speech)
    result = call(jax.device_put(x, jax.devices("cpu")[0]))
    assert isinstance(result, jax.Array)
    assert_same(np.asarray(result), call(x))


def test_counts_and_frequencies_are_of_the_inputs_kind(speech):
    clips = torch.tensor(speech[:8000]).reshape(2, -1)
    counts = hs.features(clips, "whisper-80", torch.tensor([4000, 1600]))[1]
    assert torch.equal(counts, torch.tensor([25, 10]))
    assert torch.equal(hs.welch(clips, 256)[0], torch.arange(129, dtype=torch.float64))


@pytest.mark.parametrize("dtype", [torch.int16, torch.float16, torch.bfloat16], ids=str)
def test_16_bit_input_is_computed_in_float32(device, speech, dtype):
    scale = 32768 if dtype == torch.int16 else 1
    narrow = torch.tensor(speech * scale).to(dtype)
    expected = hs.stft(narrow.float() / scale, n_fft=64, device=device)
    assert torch.equal(hs.stft(narrow, n_fft=64, device=device), expected)


def test_lazy_conjugates_and_negations_are_honoured(speech):
    Z = hs.stft(torch.tensor(speech), n_fft=64)
    assert torch.equal(hs.istft(Z.conj()), hs.istft(Z.conj().resolve_conj()))
    assert torch.equal(hs.rfft(Z.conj().imag), hs.rfft(-Z.imag))


def test_a_window_can_be_a_tensor(speech):
    window = torch.hamming_window(64)
    assert_same(
        hs.stft(speech, n_fft=64, window=window), hs.stft(speech, n_fft=64, window=window.numpy())
    )


def test_a_changed_window_array_is_not_taken_from_the_cache(speech):
    window = np.ones(64)
    first = hs.stft(speech, n_fft=64, window=window)
    window *= 2
    assert_same(hs.stft(speech, n_fft=64, window=window), 2 * first)


def test_tensors_that_require_grad_are_refused_unless_grad_is_off():
    y = torch.ones(1000, requires_grad=True)
    with pytest.raises(ValueError, match=r"requires grad.*detach"):
        hs.stft(y)
    with torch.no_grad():
        assert torch.equal(hs.stft(y), hs.stft(y.detach()))


def test_unusual_numpy_arrays(speech, tmp_path):
    y = speech[:4000]
    expected = hs.stft(y, n_fft=64)
    packed = np.zeros(4000, [("flag", "u1"), ("sample", "f4")])
    packed["sample"] = y
    np.save(tmp_path / "y.npy", y)
    for same in (y.astype(">f4"), packed["sample"], np.load(tmp_path / "y.npy", mmap_mode="r")):
        assert_same(hs.stft(same, n_fft=64), expected)
    assert_same(hs.stft(np.broadcast_to(y, (3, 4000)), n_fft=64)[2], expected)
    assert_same(hs.stft(y.tolist(), n_fft=64), hs.stft(y.astype(float), n_fft=64))


def test_out_can_be_a_memory_map(speech, tmp_path):
    expected = hs.features(speech, "whisper-80")
    out = np.lib.format.open_memmap(tmp_path / "out.npy", "w+", np.float32, expected.shape)
    assert hs.features(speech, "whisper-80", out=out) is out
    assert_same(np.load(tmp_path / "out.npy"), expected)


def test_decibels_in_place(device, speech):
    S = hs.spectrogram(speech, n_fft=64)
    expected = hs.power_to_db(S, device=device)
    assert_same(hs.power_to_db(S, out=S, device=device), expected)


def test_strided_input_is_not_copied():
    channels = np.zeros((2, 3, 500_000, 2), np.float32)[..., 0]
    tracemalloc.start()
    hs.welch(channels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < channels.nbytes / 100


@pytest.mark.parametrize("convert", [np.array, torch.tensor])
@pytest.mark.parametrize("samples", [1000, 1001, 1_000_000])
def test_results_are_aligned_and_lie_frame_by_frame(convert, samples):
    Z = np.asarray(hs.stft(convert(np.zeros(samples, np.float32))))
    assert Z.ctypes.data % 64 == 0
    assert Z.T.flags.c_contiguous
    assert Z.flags.writeable


def test_no_framework_is_imported():
    script = (
        "import sys, numpy, hopsize\n"
        "hopsize.features(numpy.zeros(1000, 'f4'), 'whisper-80')\n"
        "hopsize.stft([0.0] * 100)\n"
        "print(sorted({'torch', 'cupy', 'jax', 'scipy', 'librosa'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_a_large_result_is_reused_only_when_its_last_view_has_gone(speech):
    clips = np.tile(speech, (12, 1))
    first = hs.stft(clips, hop_length=256)
    assert first.nbytes > 32 << 20
    address, view, expected = first.ctypes.data, first[3, 5:], first[3, 5:].copy()
    del first
    silence = hs.stft(0 * clips, hop_length=256)
    assert not silence.any()
    assert_same(view, expected)
    del view
    again = hs.stft(clips, hop_length=256)
    assert again.ctypes.data == address
    assert_same(again[3, 5:], expected)


def test_a_large_result_outlives_calls_at_exit():
    script = (
        "import atexit, numpy as np, hopsize as hs\n"
        "frame = lambda value: hs.frame(np.full(10**7, value, 'f4'), frame_length=1000, "
        "hop_length=1000)\n"
        "atexit.register(lambda: print(frame(2).min(), kept.max()))\n"
        "kept = frame(1)"
    )
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert (ran.stdout, ran.stderr) == ("2.0 1.0\n", "")
