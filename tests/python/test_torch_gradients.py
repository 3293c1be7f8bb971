"""Every gradient of hopsize.torch, from faint to full scale and with silence, against float64."""

from functools import cache, partial

import librosa
import pytest
import torch
import torchaudio.transforms as theirs
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

import hopsize.torch as ours
from device_support import require

pytestmark = pytest.mark.filterwarnings("ignore:.*mel filter")

SAMPLES = 1200
LEVELS = st.floats(-6, 0).map(lambda exponent: 10**exponent)
# Where the silence lies, as shares of the clip.
SILENCES = st.sampled_from([(0, 0), (0, 0.5), (0.3, 0.8), (0.5, 1), (0, 1)])
CLIPS = st.tuples(LEVELS, SILENCES, st.integers(0, 999))


def clip(level, silence, seed):
    """With this axis, torchaudio's range of decibels too is each clip's own."""
    x = level * torch.randn(1, SAMPLES, generator=torch.Generator().manual_seed(seed))
    x[:, round(silence[0] * SAMPLES) : round(silence[1] * SAMPLES)] = 0
    return x


def transform(name, **options):
    module, reference = (getattr(library, name)(**options) for library in (ours, theirs))
    module.load_state_dict(reference.state_dict())
    return [lambda x, m=m: m.to(x.device, x.real.dtype)(x) for m in (module, reference)]


def function(name, **options):
    def call(library, x):
        window = torch.hamming_window(200).to(x.real)
        return getattr(library, name)(x.squeeze(1), 256, 50, 200, window, **options)

    return partial(call, ours), partial(call, torch)


def col2im():
    options, taps = {"stride": 3, "padding": 2}, torch.eye(12).double().reshape(12, 3, 4)
    return (
        lambda x: ours.col2im_1d(x.reshape(2, -1, 12), channels=3, **options),
        lambda x: torch.conv_transpose1d(
            x.reshape(2, -1, 12).mT.double(), taps.to(x.device), **options
        ).to(x.dtype),
    )


def loss(module, *arguments, **options):
    """The first clip is the input, and the second the target."""
    measure = module(*arguments, **options)
    floor, (convergence, logarithmic, linear) = measure.floor, measure.weights
    filters = [
        librosa.filters.mel(sr=16000, n_fft=n_fft, n_mels=n_mels, dtype=float)
        for n_fft, n_mels in zip(measure.n_ffts, measure.n_mels, strict=False)
    ]

    def term(x, index):
        n_fft = measure.n_ffts[index]
        window = torch.hann_window(n_fft, dtype=x.dtype)
        both = torch.stft(x.squeeze(1), n_fft, window=window, return_complex=True).abs()
        a, b = torch.tensor(filters[index]).to(x) @ both if filters else both
        return (
            convergence * (a - b).norm() / b.norm().clamp(floor)
            + logarithmic * (a.clamp(floor).log() - b.clamp(floor).log()).abs().mean()
            + linear * (a - b).abs().mean()
        )

    return lambda x: measure(*x), lambda x: (term(x, 0) + term(x, 1)) / 2


MELS = {"n_mels": 40}
CASES = {
    "complex": partial(transform, "Spectrogram", power=None, normalized=True, pad=7),
    "power": partial(transform, "Spectrogram", pad_mode="constant"),
    "magnitude": partial(transform, "Spectrogram", n_fft=255, power=1, center=False),
    "power 1.5": partial(transform, "Spectrogram", power=1.5, pad_mode="replicate"),
    "power 3": partial(transform, "Spectrogram", power=3, normalized="frame_length"),
    "mels": partial(transform, "MelSpectrogram"),
    "mel magnitudes": partial(transform, "MelSpectrogram", power=1, norm="slaney", **MELS),
    "mfcc": partial(transform, "MFCC"),
    "mfcc of magnitudes": partial(transform, "MFCC", melkwargs={"power": 1, **MELS}),
    "mfcc of logarithms": partial(transform, "MFCC", log_mels=True, norm=None),
    "inverse": partial(transform, "InverseSpectrogram", n_fft=256, normalized=True),
    "stft": partial(function, "stft", return_complex=True),
    "istft": partial(function, "istft", length=500),
    "col2im": col2im,
    "stft loss": partial(loss, ours.MultiResolutionSTFTLoss, (64, 256), linear=1),
    "mel loss": partial(
        loss, ours.MultiResolutionMelLoss, 16000, (64, 256), (5, 20), convergence=2
    ),
}


@cache
def functions(case):
    return CASES[case]()


def with_gradient(call, x):
    x = x.detach().requires_grad_()
    result = call(x)
    wide = torch.complex128 if result.is_complex() else torch.float64
    weights = torch.randn(result.shape, dtype=wide, generator=torch.Generator().manual_seed(1))
    (gradient,) = torch.autograd.grad(result, x, weights.to(result))
    return result.detach().cpu(), *gradient.cpu()


@pytest.fixture(scope="module", params=["cpu", "cuda"])
def where(request):
    return require(request.param)


@pytest.mark.parametrize("case", CASES)
@settings(max_examples=25)
@given(first=CLIPS, second=CLIPS)
@example(first=(2e-3, (0, 0), 0), second=(2e-3, (0.5, 1), 0))
@example(first=(1e-6, (0, 0.5), 0), second=(1, (0, 1), 0))
def test_a_gradient_is_torchs_at_any_level(where, case, first, second):
    x = torch.stack([clip(*first), clip(*second)])
    if case in ("inverse", "istft"):
        x = theirs.Spectrogram(256, power=None)(x)
    call, reference = functions(case)
    wide = x.to(torch.complex128 if x.is_complex() else torch.float64)
    exact, plain = with_gradient(reference, wide), with_gradient(reference, x)
    for actual, expected in zip(with_gradient(call, wide), exact, strict=True):
        assert (actual - expected).norm() <= 1e-9 * expected.norm()
    for actual, own, expected in zip(with_gradient(call, x.to(where)), plain, exact, strict=True):
        # A logarithm magnifies the rounding of the weakest mel.
        limit = max(
            (1e-4 if "mfcc" in case else 1e-5) * expected.norm(), 3 * (own - expected).norm()
        )
        assert (actual - expected).norm() <= limit


@st.composite
def framings(draw):
    n_fft = draw(st.integers(4, 130))
    win_length = draw(st.integers(3, n_fft))
    return {
        "n_fft": n_fft,
        "win_length": win_length,
        "hop_length": draw(st.integers(1, win_length)),
        "window_fn": torch.hamming_window,
        "center": draw(st.booleans()),
        "normalized": draw(st.sampled_from([False, "window", "frame_length"])),
        "pad": draw(st.sampled_from([0, 5])),
    }


def assert_same_gradients(where, call, reference, x):
    """In float64, which only the CPU has, or on a card in float32."""
    narrow = torch.complex64 if x.is_complex() else torch.float32
    x = x.to(narrow).to(x.dtype)
    given, limit = (x, 1e-9) if where == "cpu" else (x.to(where, narrow), 1e-4)
    pairs = zip(with_gradient(call, given), with_gradient(reference, x), strict=True)
    for actual, expected in pairs:
        assert actual.shape == expected.shape
        assert (actual - expected).norm() <= limit * expected.norm()


@settings(max_examples=60)
@given(
    framing=framings(),
    power=st.sampled_from([None, 1, 1.5, 2, 3]),
    pad_mode=st.sampled_from(["constant", "reflect", "replicate"]),
    extra=st.integers(0, 200),
    clips=st.tuples(CLIPS, CLIPS),
)
def test_an_analysis_of_any_framing(where, framing, power, pad_mode, extra, clips):
    least = framing["n_fft"] // 2 + 1 if framing["center"] else framing["n_fft"]
    # A strided view, which starts just before the middle, where a silence may start or end.
    x = torch.stack([clip(*each) for each in clips]).double()[..., 540::2][..., : least + extra]
    calls = transform("Spectrogram", power=power, pad_mode=pad_mode, **framing)
    assert_same_gradients(where, *calls, x)


@pytest.mark.filterwarnings("ignore:The length of signal is shorter")
@settings(max_examples=60)
@given(framing=framings(), frames=st.integers(12, 30), length=st.none() | st.integers(1, 400))
def test_an_inverse_of_any_framing(where, framing, frames, length):
    # torch refuses a sample that no window covers.
    assume(framing["center"] or framing["win_length"] == framing["n_fft"])
    assume(length is None or framing["win_length"] == framing["n_fft"])
    modules = [library.InverseSpectrogram(**framing) for library in (ours, theirs)]
    calls = [lambda x, m=m: m.to(x.device, x.real.dtype)(x, length) for m in modules]
    shape = 2, framing["n_fft"] // 2 + 1, frames
    x = torch.randn(shape, dtype=torch.complex128, generator=torch.Generator().manual_seed(2))
    assert_same_gradients(where, *calls, x)


@settings(max_examples=40)
@given(taps=st.integers(1, 6), stride=st.integers(1, 7), dilation=st.integers(1, 3), data=st.data())
def test_col2im_of_any_geometry(where, taps, stride, dilation, data):
    options = {
        "stride": stride,
        "dilation": dilation,
        "padding": data.draw(st.integers(0, 4)),
        "output_padding": data.draw(st.integers(0, max(stride, dilation) - 1)),
    }
    picks = torch.eye(2 * taps).double().reshape(-1, 2, taps)
    assert_same_gradients(
        where,
        partial(ours.col2im_1d, channels=2, **options),
        lambda x: torch.conv_transpose1d(x.mT, picks, **options),
        clip(1, (0, 0), 0).double()[0, : 40 * taps].reshape(2, 10, -1),
    )


@settings(max_examples=40)
@given(level=LEVELS, decades=st.floats(0, 8), top_db=st.sampled_from([None, 10.0, 80.0]))
def test_the_floor_and_the_range_of_decibels_in_a_fade(level, decades, top_db):
    module, reference = (library.MFCC(melkwargs=MELS).double() for library in (ours, theirs))
    module.load_state_dict(reference.state_dict())
    module.top_db = reference.amplitude_to_DB.top_db = top_db
    fade = clip(level, (0, 0), 0).double() * torch.logspace(0, -decades, SAMPLES)
    assert_same_gradients("cpu", module, reference, torch.stack([fade, fade.flip(-1) / 1000]))


@pytest.mark.parametrize("case", ["complex", "mels", "mfcc", "inverse", "col2im"])
def test_the_gradient_of_a_sum_which_has_no_strides(where, case):
    x = torch.stack([clip(1, (0, 0), seed) for seed in (0, 1)])
    x = theirs.Spectrogram(256, power=None)(x) if case == "inverse" else x
    result = functions(case)[0](x := x.to(where).requires_grad_())
    ones = result.new_ones(()).expand(result.shape)
    of_view, of_copy = (
        torch.autograd.grad(result, x, weights, retain_graph=True)[0]
        for weights in (ones, ones.contiguous())
    )
    assert (of_view - of_copy).norm() <= 1e-6 * of_copy.norm()


def test_a_batch_whose_spectra_are_recomputed_in_pieces(where):
    """Three clips have 74 MB of spectra."""
    x = torch.randn(3, 48_000, generator=torch.Generator().manual_seed(0)).to(where)
    module = ours.MelSpectrogram(n_fft=512, hop_length=4, n_mels=4).to(where)

    def gradient(clips):
        return torch.autograd.grad(module(clips.requires_grad_()).square().sum(), clips)[0]

    assert torch.equal(gradient(x.clone()), torch.stack([gradient(row.clone()) for row in x]))
