"""First and second derivatives against differences, and torch.func against autograd."""

from functools import partial

import pytest
import torch
import torchaudio.transforms as theirs
from torch.autograd import gradcheck, gradgradcheck

import hopsize as hs
import hopsize.torch as ours
from device_support import require

pytestmark = pytest.mark.filterwarnings("ignore:.*(mel filter|window was not provided)")

SMALL_MEL = {"n_fft": 32, "n_mels": 6}
SMALL = {"n_fft": 16, "win_length": 12, "hop_length": 5, "n_mels": 3}


def noise(*shape, dtype=torch.float64):
    return torch.randn(shape, dtype=dtype, generator=torch.manual_seed(3))


def front_end(name, lengths=None, pad_to=None, sr=None, **changes):
    preset = hs.Preset(name, **SMALL | changes)

    def call(x):
        result = ours.features(x, preset, lengths, pad_to, sr=sr)
        return result if lengths is None else result[0]

    return call


def polar(x, **options):
    return ours.istft_polar(*x.reshape(2, 5, -1), hop_length=2, **options)


def inverse(x, length=None, **options):
    module = ours.InverseSpectrogram(window_fn=torch.hamming_window, **options).double()
    return module(torch.complex(*x[:, :45].reshape(2, 9, 5)), length)


FUNCTIONS = {
    "power": ours.Spectrogram(16),
    "complex": ours.Spectrogram(15, power=None, pad_mode="replicate"),
    "magnitude": ours.Spectrogram(16, 6, 9, power=1, center=False),
    "power 0.7": ours.Spectrogram(17, power=0.7, pad_mode="constant", normalized=True),
    "mels": ours.MelSpectrogram(**SMALL_MEL),
    "mfcc": ours.MFCC(n_mfcc=4, melkwargs=SMALL_MEL).double(),
    "mfcc of logarithms": ours.MFCC(n_mfcc=4, log_mels=True, melkwargs=SMALL_MEL),
    "stft": partial(ours.stft, n_fft=16, return_complex=False),
    "stft with gaps": partial(ours.stft, n_fft=8, hop_length=11),
    "short filter": ours.Resample(7, 5),
    "long filter": ours.Resample(7, 2, "soxr_hq"),
    "col2im": lambda x: ours.col2im_1d(x.reshape(-1, 6), stride=2, channels=2, padding=(1, 0)),
    "decibels": lambda x: ours.AmplitudeToDB(top_db=20.0)(x.square() + 0.001),
    "mel scale": lambda x: ours.MelScale(2, n_stft=6)(x.reshape(2, 6, -1)),
    "polar": polar,
    "vocos": partial(polar, log_magnitude=True, padding="same"),
    "inverse": partial(inverse, n_fft=16),
    "inverse, cut": partial(inverse, length=20, n_fft=17, win_length=12, center=False),
    "inverse, extended": partial(inverse, length=60, n_fft=16),
    "stft loss": lambda x: ours.MultiResolutionSTFTLoss((16, 32), linear=1)(*x),
    "mel loss": lambda x: ours.MultiResolutionMelLoss(16000, (32,), (5,), like="auraloss")(*x),
    "whisper": front_end("whisper-80", [60, 31], 70, log_top=1),
    "nemo": front_end("nemo-80", [47, 60], sr=24000),
    "lfm2": front_end("lfm2-audio", [47, 60]),
    "kaldi": front_end("kaldi-mfcc", n_mfcc=2, deltas=2, dither=900, seed=1),
    "ast": front_end("ast", [60, 30], fixed_frames=7),
    "stacks": front_end("sensevoice", [33, 60], mean=[1, 2, 3], scale=[3, 2, 1]),
    "deltas": front_end("nemo-80", [60, 41], deltas=1),
    "mean": front_end("campplus", [60, 0], padding="left"),
    "phasors": front_end("vocos", n_mels=None, log_base=None, spectrum="phasor", power_floor=1e-10),
}


@pytest.fixture(params=FUNCTIONS.values(), ids=FUNCTIONS)
def function(request):
    return request.param


def test_gradcheck(function):
    x = noise(2, 60).requires_grad_()
    assert gradcheck(function, x)
    assert gradcheck(function, x, check_forward_ad=True, fast_mode=True)


def test_gradgradcheck(function):
    assert gradgradcheck(function, noise(2, 60).requires_grad_(), fast_mode=True)


def test_torch_func_gives_autograds_numbers(function):
    def loss(x):
        return function(x).abs().square().sum()

    batch = noise(3, 2, 60)
    rows = [x.clone().requires_grad_() for x in batch]
    slopes = torch.stack([torch.autograd.grad(loss(x), x)[0] for x in rows])
    torch.testing.assert_close(torch.vmap(function)(batch), torch.stack(list(map(function, batch))))
    torch.testing.assert_close(torch.vmap(torch.func.grad(loss))(batch), slopes)
    along = torch.func.jvp(loss, (batch[0],), (batch[1],))[1]
    torch.testing.assert_close(along, (slopes[0] * batch[1]).sum())


def test_a_hessian_is_torchaudios():
    modules = [library.MelSpectrogram(**SMALL_MEL).double() for library in (ours, theirs)]
    modules[0].load_state_dict(modules[1].state_dict())
    hessians = (torch.func.hessian(lambda x, m=m: m(x).log().sum())(noise(40)) for m in modules)
    torch.testing.assert_close(*hessians)


@pytest.mark.parametrize("where", ["cpu", "cuda"])
def test_a_gradient_penalty_is_torchaudios(speech, where):
    x = torch.tensor(speech[8000:16_000], device=require(where), requires_grad=True)
    slopes = []
    for library in (ours, theirs):
        weights = torch.linspace(1, 2, 40, device=where, requires_grad=True)
        mels = library.MelSpectrogram(n_mels=40, power=1).to(where)(x)
        (slope,) = torch.autograd.grad((weights @ mels).tanh().sum(), x, create_graph=True)
        slopes.append(torch.autograd.grad(slope.square().sum(), (x, weights)))
    for actual, expected in zip(*slopes, strict=True):
        assert (actual - expected).norm() < 1e-3 * expected.norm()


@pytest.mark.parametrize("function", [ours.Features("vocos"), ours.Spectrogram(power=1)])
def test_a_gradient_penalty_of_a_sound_that_dies_away_is_finite(function):
    x = (noise(2, 4000).float() * torch.exp(-torch.arange(4000) / 80) / 10).requires_grad_()
    (slope,) = torch.autograd.grad(function(x).sum(), x, create_graph=True)
    assert torch.autograd.grad(slope.square().sum(), x)[0].isfinite().all()
