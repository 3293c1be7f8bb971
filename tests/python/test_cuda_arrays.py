"""torch tensors and CuPy arrays that stay on the card."""

import numpy as np
import pytest
import torch

import hopsize as hs
from accuracy import assert_same
from operations import OPERATIONS, prepared

pytestmark = pytest.mark.usefixtures("cuda")

# A fifth of a second: a call that ran on another stream would read its input too early.
DELAY_CYCLES = 400_000_000


@pytest.fixture
def cupy():
    return pytest.importorskip("cupy")


@pytest.mark.parametrize("name", OPERATIONS)
def test_torch_on_a_side_stream(speech, name):
    call, x = prepared(name, speech)
    expected = call(x, device="cuda")
    ready = torch.from_numpy(x).cuda()
    late = torch.zeros_like(ready)
    side = torch.cuda.Stream()
    torch.cuda.synchronize()
    with torch.cuda.stream(side):
        # Compiling and first allocations may wait for the card; later calls must not.
        call(late)
        torch.cuda._sleep(DELAY_CYCLES)
        late.copy_(ready)
        result = call(late)
        assert not side.query(), "the call waited for the stream"
        assert result.device == ready.device
        assert_same(result.cpu().numpy(), expected)
        out = torch.zeros_like(result)
        assert call(late, out=out, device="cuda") is out
        assert torch.equal(out, result)


@pytest.mark.parametrize("name", OPERATIONS)
def test_cupy_on_a_side_stream(speech, cupy, name):
    call, x = prepared(name, speech)
    expected = call(x, device="cuda")
    ready = cupy.asarray(x)
    late = cupy.zeros_like(ready)
    torch.cuda.synchronize()
    with cupy.cuda.Stream(non_blocking=True) as side:
        call(late)
        with torch.cuda.stream(torch.cuda.ExternalStream(side.ptr)):
            torch.cuda._sleep(DELAY_CYCLES // 4)
        late[...] = ready
        result = call(late)
        assert type(result) is cupy.ndarray
        assert_same(result.get(), expected)


def test_a_strided_tensor_is_not_copied(speech):
    left = torch.tensor(speech[:96_000]).cuda().reshape(2, 3, -1, 2)[..., 1:, 0]
    expected = hs.features(left.contiguous(), "whisper-80")
    out = torch.zeros_like(expected)
    allocations = torch.cuda.memory_stats()["allocation.all.allocated"]
    hs.features(left, "whisper-80", out=out)
    assert torch.cuda.memory_stats()["allocation.all.allocated"] == allocations
    assert torch.equal(out, expected)


def test_a_strided_cupy_array_is_not_copied(speech, cupy):
    backwards = cupy.asarray(speech[:96_000]).reshape(2, 3, -1)[..., ::-2]
    expected = hs.features(backwards.copy(), "whisper-80")
    out = cupy.zeros_like(expected)
    pool = cupy.cuda.MemoryPool()
    with cupy.cuda.using_allocator(pool.malloc):
        hs.features(backwards, "whisper-80", out=out)
    assert pool.total_bytes() == 0
    assert_same(out.get(), expected.get())


def test_ragged_bfloat16_batch(speech):
    clips, lengths = torch.tensor(speech[:32_000]).bfloat16().reshape(2, -1), [16_000, 5_000]
    expected = hs.features(clips, "nemo-80", lengths, dtype=torch.bfloat16, device="cuda")
    actual = hs.features(clips.cuda(), "nemo-80", torch.tensor(lengths).cuda(), dtype="bfloat16")
    for ours, theirs in zip(actual, expected, strict=True):
        assert ours.is_cuda
        assert torch.equal(ours.cpu(), theirs)


def test_counts_and_frequencies_are_on_the_card(speech, cupy):
    y = cupy.asarray(speech[:8000]).reshape(2, -1)
    assert_same(hs.features(y, "whisper-80", [4000, 1600])[1].get(), np.array([25, 10]))
    assert_same(hs.welch(y, 256)[0].get(), np.arange(129.0))
    assert hs.welch(torch.tensor(speech).cuda())[0].is_cuda


def test_a_cuda_tensor_is_never_moved_silently():
    y = torch.zeros(4000, device="cuda")
    with pytest.raises(ValueError, match=r"device='cpu'.*cuda:0"):
        hs.stft(y, device="cpu")
    with pytest.raises(ValueError, match=r"out \(torch on cpu\)"):
        hs.features(y, "whisper-80", out=torch.zeros(80, 25))
    with pytest.raises((ValueError, RuntimeError), match="float64"):
        hs.stft(y.double())


@pytest.mark.parametrize("name", OPERATIONS)
def test_jax_on_the_card(speech, name):
    jax = pytest.importorskip("jax")
    cards = [device for device in jax.devices() if device.platform == "gpu"]
    if not cards:
        pytest.skip("this JAX has no CUDA")
    call, x = prepared(name, speech)
    result = call(jax.device_put(x, cards[0]))
    assert result.devices() == {cards[0]}
    assert_same(np.asarray(result), call(x, device="cuda"))


@pytest.mark.parametrize("name", ["welch", "rfft", "irfft", "power_to_db"])
@pytest.mark.parametrize("framework", ["torch", "cupy", "jax"])
def test_integers_at_face_value_on_the_card(speech, framework, name):
    library = pytest.importorskip(framework)
    if framework == "jax" and library.default_backend() != "gpu":
        pytest.skip("this JAX has no CUDA")
    to_card, to_host = {
        "torch": (lambda x: torch.from_numpy(x).cuda(), lambda x: x.cpu().numpy()),
        "cupy": (lambda x: library.asarray(x), lambda x: x.get()),
        "jax": (lambda x: library.device_put(x), np.asarray),
    }[framework]
    call, pcm = OPERATIONS[name].call, (speech[:4000] * 32768).astype(np.int16)
    expected = call(pcm.astype(np.float32), device="cuda")
    for x in (pcm, pcm.astype(np.int32)):
        assert_same(to_host(call(to_card(x))), expected)


def test_tables_on_the_card_are_read_at_every_call(speech):
    y = torch.tensor(speech).cuda()
    with torch.inference_mode():
        window = torch.ones(400, device="cuda")
    filters, gain = torch.ones(3, 201, device="cuda"), torch.ones((), device="cuda")
    options = {"window": window, "filters": filters, "input_scale": gain, "log_base": None}
    first = hs.features(y, "whisper-80", **options)
    with torch.inference_mode():
        window *= 2
    filters.data *= 2
    gain *= 2
    torch.testing.assert_close(hs.features(y, "whisper-80", **options), 32 * first)


def test_a_cupy_window_is_read_at_every_call(speech, cupy):
    y, window = cupy.asarray(speech), cupy.ones(64)
    first = hs.stft(y, n_fft=64, window=window)
    window *= 2
    assert_same(hs.stft(y, n_fft=64, window=window).get(), 2 * first.get())


def test_a_cuda_graph_takes_tables_from_the_host_only(speech):
    y, window = torch.zeros(2, 4000, device="cuda"), torch.hann_window(400)
    on_card = window.cuda()
    preset = hs.Preset("whisper-80", window=on_card)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        with pytest.raises(ValueError, match=r"CUDA graph.*window"):
            hs.features(y, "whisper-80", window=on_card)
        with pytest.raises(ValueError, match=r"CUDA graph.*lengths"):
            hs.features(y, "whisper-80", [4000, 1000])
        results = hs.features(y, "whisper-80", window=window), hs.features(y, preset)
    y.copy_(torch.tensor(speech[:8000]).reshape(2, -1))
    graph.replay()
    for result in results:
        assert torch.equal(result, hs.features(y, preset))
