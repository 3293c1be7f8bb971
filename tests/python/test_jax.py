"""jit, vmap and grad, on the CPU and on a card."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import torch
from jax.test_util import check_grads

import hopsize as hs
import hopsize.torch
from accuracy import assert_same, error
from device_support import require
from operations import OPERATIONS, prepared

pytestmark = pytest.mark.filterwarnings("ignore:.*mel filter")


@pytest.fixture(params=["cpu", "cuda"])
def where(request):
    with jax.default_device(jax.devices(require(request.param))[0]):
        yield request.param


@pytest.mark.parametrize("name", OPERATIONS)
def test_jit_and_vmap_give_the_plain_calls_bits(speech, where, name):
    call, x = prepared(name, speech)
    expected = np.asarray(call(jnp.asarray(x)))
    assert_same(expected, call(x, device=where))
    assert_same(np.asarray(jax.jit(call)(x)), expected)
    mapped = jax.jit(jax.vmap(call, 1, 0))(jnp.stack([x[::-1], x], 1))
    assert mapped.device == jax.devices(where)[0]
    assert_same(np.asarray(mapped[1]), expected)


def test_a_program_holds_a_custom_call_and_no_callback(where):
    text = jax.jit(lambda y: hs.features(y, "whisper-80")).lower(jnp.ones(999)).as_text()
    assert "custom_call @hopsize" in text
    assert "callback" not in text


SMALL = {"n_fft": 16, "hop_length": 5}
FUNCTIONS = {
    "stft": lambda y: hs.stft(y, **SMALL),
    "rfft": hs.rfft,
    "irfft": lambda y: hs.irfft(y[0] + 1j * y[1]),
    "istft": lambda y: hs.istft((y[0] + 1j * y[1]).reshape(5, -1), length=30),
    "polar": lambda y: hs.istft_polar(*y.reshape(2, 5, -1), log_magnitude=True, padding="same"),
    "resample": lambda y: hs.resample(y, orig_sr=3, target_sr=2),
    "col2im": lambda y: hs.col2im_1d(y.reshape(-1, 6), stride=2, channels=2),
    "decibels": lambda y: hs.power_to_db(y**2 + 0.01, ref=np.max, top_db=15),
    "mfcc": lambda y: hs.feature.mfcc(y=y, n_mels=4, n_mfcc=3, **SMALL),
    "mels of spectra": lambda y: hs.feature.melspectrogram(S=y.reshape(2, 5, -1) ** 2, n_mels=2),
    "ragged": lambda y: hs.features(y, "nemo-80", [60, 33], n_mels=3, win_length=12, **SMALL)[0],
}


@pytest.mark.parametrize("function", FUNCTIONS.values(), ids=FUNCTIONS)
def test_gradients_against_differences(function):
    with jax.enable_x64(True), jax.default_device(jax.devices("cpu")[0]):
        y = jnp.asarray(np.random.default_rng(0).normal(size=(2, 60)))
        slope = jax.grad(lambda y: (abs(function(y)) ** 2).sum())(y)
        assert slope.any()
        # Features are float32 unless asked, which differences cannot resolve.
        step, limit = (1e-6, 1e-6) if function(y).real.dtype == "float64" else (1e-3, 1e-2)
        check_grads(function, (y,), 1, ["rev"], atol=limit, rtol=limit, eps=step)


def test_traced_lengths_with_gradients_are_torchs(speech, where):
    clips, lengths = np.array(speech[8000:32_000]).reshape(2, -1), np.array([12_000, 7001])

    def loss(y, lengths):
        features, counts = hs.features(y, "whisper-80", lengths, 32_000, sr=8000)
        return jnp.square(features).sum(), counts

    slope, counts = jax.jit(jax.grad(loss, has_aux=True))(clips, lengths)
    x = torch.tensor(clips, requires_grad=True, device=where)
    features, expected = hopsize.torch.features(x, "whisper-80", lengths, 32_000, sr=8000)
    features.square().sum().backward()
    assert counts.tolist() == expected.tolist() == [150, 87]
    assert error(slope, x.grad.cpu().numpy()) < 1e-6
    each, counts = jax.vmap(jax.grad(loss, has_aux=True))(clips, lengths)
    assert_same(np.asarray(each), np.asarray(slope))


def test_an_exported_program_runs_again(speech, where):
    call = jax.jit(lambda y: hs.features(y, "kaldi-fbank", mean=np.arange(80)))
    unchecked = [jax.export.DisabledSafetyCheck.custom_call("hopsize_1")]
    program = jax.export.export(call, platforms=[where], disabled_checks=unchecked)(speech)
    assert_same(np.asarray(program.call(speech)), np.asarray(call(speech)))


def test_refusals_come_while_tracing(where):
    y = jnp.ones((2, 999))
    for call, message in [
        (lambda y: hs.stft(y, n_fft=0), "n_fft=0"),
        (lambda y: hs.features(y, "vocos", [5, 1000]), "1000"),
        (hs.Stream("kaldi-fbank").push, "outside jax.jit"),
    ]:
        with pytest.raises(ValueError, match=message):
            jax.jit(call)(y)
    with pytest.raises(NotImplementedError, match="Welch"):
        jax.grad(lambda y: hs.welch(y)[1].sum())(y)


def test_a_traced_length_past_the_clip_is_an_error(where):
    call = jax.jit(lambda y, lengths: hs.features(y, "vocos", lengths)[0])
    with pytest.raises((jax.errors.JaxRuntimeError, ValueError), match="1000"):
        call(jnp.ones((2, 999)), jnp.array([5, 1000])).block_until_ready()


def test_lists_of_clips_and_counts_of_a_fixed_result(speech, where):
    a, b = jnp.asarray(speech[:4000]), jnp.asarray(speech[:2000])
    assert jax.jit(lambda clips: hs.features(clips, "vocos"))([a, a]).shape == (2, 100, 16)
    traced = jax.jit(lambda y, lengths: hs.features(y, "ast", lengths)[1])
    assert traced(jnp.stack([a, a]), jnp.array([4000, 2000])).tolist() == [23, 11]
    assert hs.features([a, b], "ast")[1].tolist() == [23, 11]
