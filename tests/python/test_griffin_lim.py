"""Griffin-Lim against librosa and torchaudio."""

import jax
import librosa
import numpy as np
import pytest
import torch
import torchaudio

import hopsize as hs
import hopsize.torch
from accuracy import assert_same, error, wide
from device_support import require

SIZES = {"n_fft": 256, "hop_length": 64}


def magnitudes(y, **options):
    return hs.spectrogram(y, power=1, **SIZES | options)


@pytest.mark.parametrize(
    "options",
    [
        {"rng": 1},
        {"init": None, "momentum": 0, "pad_mode": "reflect", "length": 12_000, "n_iter": 3},
        {"rng": 2, "n_iter": 0, "center": False, "window": "hamming"},
    ],
)
def test_in_double_precision_it_is_librosas(recording, options):
    S = magnitudes(wide(recording[..., 9000:21_000]))
    assert error(hs.griffinlim(S, **options), librosa.griffinlim(S, **options)) < 1e-7


def test_in_single_precision_it_is_as_near_as_librosa(device, recording):
    """Each round magnifies the rounding of the last."""
    S, options = magnitudes(recording[..., 9000:21_000]), {"rng": 1, "n_iter": 4}
    exact = librosa.griffinlim(wide(S), **options)
    limit = max(1e-4, 3 * error(librosa.griffinlim(S, **options), exact))
    assert error(hs.griffinlim(S, device=device, **options), exact) < limit


def test_from_the_devices_noise_it_converges_as_librosa_does(device, speech):
    S = magnitudes(speech[4000:24_000].reshape(2, -1))
    first, second = (hs.griffinlim(S, device=device) for _ in range(2))
    assert error(first, second) > 0.5
    assert error(magnitudes(first), S) < 1.5 * error(magnitudes(librosa.griffinlim(S, rng=0)), S)


def test_silence_one_frame_and_no_clips(device):
    assert_same(
        hs.griffinlim(np.zeros((129, 9), np.float32), device=device), np.zeros(512, np.float32)
    )
    assert hs.griffinlim(np.ones((129, 1), np.float32), device=device).shape == (0,)
    assert hs.griffinlim(np.ones((0, 129, 9), np.float32), device=device).shape == (0, 512)


def test_a_batch_of_several_turns_gives_each_clip_its_own_bits(speech):
    S = magnitudes(np.stack([np.resize(speech[start:], 400_000) for start in (0, 9000, 20_000)]))
    batch = hs.griffinlim(S, n_iter=2, init=None)
    assert_same(batch[2], hs.griffinlim(S[2], n_iter=2, init=None))


def test_under_jit(speech):
    S = magnitudes(speech[9000:12_000])
    traced = jax.jit(lambda S: hs.griffinlim(S, n_iter=2, init=None))(S)
    assert error(traced, hs.griffinlim(S, n_iter=2, init=None)) < 1e-3
    with pytest.raises(NotImplementedError, match="Griffin-Lim"):
        jax.grad(lambda S: hs.griffinlim(S).sum())(S)


@pytest.mark.parametrize("where", ["cpu", "cuda"])
@pytest.mark.parametrize("has_gradient", [False, True])
def test_the_module_is_torchaudios(speech, where, has_gradient):
    y = torch.tensor(speech[9000:15_000], device=require(where)).reshape(2, -1)
    y = y.double() if where == "cpu" else y
    powers = torchaudio.transforms.Spectrogram().to(y)(y).requires_grad_(has_gradient)
    results = []
    for library in (hopsize.torch, torchaudio.transforms):
        torch.manual_seed(0)
        signal = library.GriffinLim(n_iter=3, length=3000).to(y)(powers)
        results.append(
            torch.autograd.grad(signal.square().sum(), powers)[0] if has_gradient else signal
        )
    ours, theirs = (each.cpu().numpy() for each in results)
    if has_gradient and where == "cuda":
        # A few bins near zero rule the norm: by it, torchaudio's float32 is up to 0.6 from float64.
        assert np.median(np.abs(ours / theirs - 1)) < 1e-3
    else:
        assert error(ours, theirs) < (1e-8 if where == "cpu" else 1e-2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"length": 5000}, "length=5000 gives 79 frames"),
        ({"momentum": -1}, "momentum=-1"),
        ({"n_iter": -1}, "n_iter=-1"),
        ({"init": "zeros"}, "init='zeros'"),
        ({"init": np.ones(7, np.float32)}, "start"),
    ],
)
def test_refusals_name_the_value(options, message):
    with pytest.raises(ValueError, match=message):
        hs.griffinlim(np.ones((129, 9), np.float32), **options)
