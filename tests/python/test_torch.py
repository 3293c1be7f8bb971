"""hopsize.torch against torch and torchaudio, on the CPU and on a card."""

import contextlib
import copy
import pickle
import subprocess
import sys
from functools import partial

import pytest
import torch
import torchaudio.functional
import torchaudio.transforms as theirs
from torch.fx.experimental.proxy_tensor import make_fx
from torch.jit._trace import trace

import hopsize.torch as ours
from bench.losses import reference_loss
from device_support import require

pytestmark = pytest.mark.filterwarnings("ignore:.*(mel filter|window was not provided)")

SMALL_MEL = {"n_fft": 32, "n_mels": 6}


@pytest.fixture(params=["cpu", "cuda"])
def where(request):
    return require(request.param)


@pytest.fixture
def clips(speech, where):
    # No mel of these lies within rounding of MFCC's 80 dB limit, where the gradient jumps.
    return torch.tensor(speech[8100:40_100]).reshape(2, 2, -1).to(where)


def noise(*shape, dtype=torch.float64):
    return torch.randn(shape, dtype=dtype, generator=torch.manual_seed(3)).requires_grad_()


def distance(actual, expected):
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    return ((actual - expected).norm() / expected.norm()).item()


def with_gradient(function, x):
    x = x.detach().requires_grad_()
    result = function(x)
    weights = noise(*result.shape, dtype=result.dtype).detach().to(x.device)
    return result.detach(), torch.autograd.grad(result, x, weights)[0]


def assert_like(function, reference, x, limit=1e-6):
    """Within `limit` of the reference in float64, or as near as it is itself in float32."""
    wide = x.to(torch.complex128 if x.is_complex() else torch.float64)
    actual, plain = with_gradient(function, x), with_gradient(reference, x)
    if isinstance(reference, torch.nn.Module):
        reference = copy.deepcopy(reference).double()
    exact = with_gradient(lambda y: reference(y).to(actual[0].dtype), wide)
    for result, own, expected in zip(actual, plain, exact, strict=True):
        expected = expected.to(own.dtype)
        assert distance(result, expected) <= max(limit, 3 * distance(own, expected))


TRANSFORMS = [
    ("Spectrogram", {}),
    ("Spectrogram", {"power": None, "normalized": True, "pad": 7, "pad_mode": "constant"}),
    ("Spectrogram", {"n_fft": 511, "win_length": 300, "power": 1, "center": False}),
    ("Spectrogram", {"power": 1.5, "normalized": "frame_length", "pad_mode": "replicate"}),
    ("MelSpectrogram", {}),
    ("MelSpectrogram", {"n_fft": 1024, "power": 1, "norm": "slaney", "mel_scale": "slaney"}),
    ("MFCC", {}),
    ("MFCC", {"log_mels": True, "norm": None, "melkwargs": {"n_mels": 64, "f_min": 50}}),
]


@pytest.mark.parametrize(("name", "options"), TRANSFORMS)
def test_transforms_and_their_gradients_are_torchaudios(clips, name, options):
    module, reference = (getattr(library, name)(**options) for library in (ours, theirs))
    for key, values in reference.state_dict().items():
        torch.testing.assert_close(module.state_dict()[key], values, rtol=0, atol=1e-4)
    module.load_state_dict(reference.state_dict())
    # With this axis, torchaudio's range of decibels too is each clip's own.
    clips = clips[:, :, None]
    assert_like(module.to(clips.device), reference.to(clips.device), clips, 2e-6)


@pytest.mark.parametrize("length", [None, 7777])
@pytest.mark.parametrize(
    "options", [{}, {"n_fft": 511, "win_length": 300, "normalized": True, "pad": 9}]
)
def test_the_inverse_transform_is_torchaudios(clips, options, length):
    spectra = theirs.Spectrogram(power=None, **options).to(clips.device)(clips)
    module, reference = (
        library.InverseSpectrogram(**options).to(clips.device) for library in (ours, theirs)
    )
    actual, expected = (
        with_gradient(partial(m, length=length), spectra) for m in (module, reference)
    )
    assert distance(actual[0], expected[0]) < 1e-6
    assert distance(actual[1], expected[1]) < 1e-6


@pytest.mark.parametrize("options", [{}, {"hop_length": 100, "normalized": True, "center": False}])
def test_stft_and_istft_are_torchs(clips, options):
    forward = {"n_fft": 256, "return_complex": True, **options}
    assert_like(partial(ours.stft, **forward), partial(torch.stft, **forward), clips[0])
    inverse = {"n_fft": 256, **options}
    spectra = torch.stft(clips[0], **forward)
    assert_like(partial(ours.istft, **inverse), partial(torch.istft, **inverse), spectra)


@pytest.mark.parametrize(
    "options", [(44100, 16000), (48000, 16000), (16000, 24000, "sinc_interp_kaiser", 16, 0.9, 8.0)]
)
def test_resampling_and_its_gradient_are_torchaudios(clips, options):
    module, reference = ours.Resample(*options), theirs.Resample(*options, dtype=torch.float64)
    module.load_state_dict(reference.state_dict())
    module.load_state_dict(theirs.Resample(*options).half().state_dict())
    expected = with_gradient(lambda x: reference.to(x.device)(x.double()).float(), clips)
    for actual, wanted in zip(with_gradient(module, clips), expected, strict=True):
        assert distance(actual, wanted) < 1e-6
    with pytest.raises(RuntimeError, match="kernel is not the filter"):
        module.load_state_dict(theirs.Resample(*options[:2], rolloff=0.8).state_dict())


def test_the_resampling_function_has_torchaudios_arguments(clips):
    arguments = 3, 2, 8, 0.9, "sinc_interp_kaiser", 7.5
    expected = torchaudio.functional.resample(clips.double(), *arguments).float()
    assert distance(ours.resample(clips, *arguments), expected) < 1e-6
    assert ours.resample(clips, 8000, 8000.0) is clips


@pytest.mark.parametrize("options", [{}, {"stype": "magnitude", "top_db": 30.0}])
def test_decibels_and_mels_of_spectra_are_torchaudios(clips, options):
    powers = theirs.Spectrogram().to(clips.device)(clips)
    module, reference = (m.MelScale(40).to(clips.device) for m in (ours, theirs))
    torch.testing.assert_close(module.fb, reference.fb, rtol=0, atol=1e-4)
    module.load_state_dict(reference.state_dict())
    assert_like(module, reference, powers)
    for x in (powers, powers.contiguous(), powers[0, 0]):
        assert_like(ours.AmplitudeToDB(**options), theirs.AmplitudeToDB(**options), x)


def test_col2im_is_a_transposed_convolution(where):
    options = {"stride": 3, "padding": 2, "output_padding": 1, "dilation": 2}
    taps = torch.eye(12).reshape(12, 3, 4).to(where)
    assert_like(
        partial(ours.col2im_1d, channels=3, **options),
        lambda x: torch.conv_transpose1d(x.mT.double(), taps.double(), **options).to(x.dtype),
        noise(2, 50, 12, dtype=torch.float32).to(where),
    )


@pytest.mark.parametrize(
    "loss",
    [
        ours.MultiResolutionSTFTLoss(),
        ours.MultiResolutionMelLoss(16000, (64, 512), (10, 80), convergence=2, linear=0.5),
    ],
    ids=["stft", "mel"],
)
def test_losses_are_their_formula(clips, loss):
    x, target = clips
    assert_like(
        partial(loss, target=target), lambda y: reference_loss(loss, y, target.to(y.dtype)), x, 1e-5
    )
    assert_like(partial(loss, x), lambda y: reference_loss(loss, x.to(y.dtype), y), target, 1e-5)
    value, gradient = with_gradient(partial(loss, target=x), x)
    assert value == 0
    assert not gradient.any()


def test_a_range_of_decibels_passes_its_gradient_to_the_maximum():
    x = noise(1, 200, dtype=torch.float32).detach() * torch.logspace(0, -6, 200)
    assert_like(*(m.MFCC(n_mfcc=4, melkwargs=SMALL_MEL) for m in (ours, theirs)), x, 1e-5)


def test_silence_has_a_finite_gradient(where):
    silence = torch.zeros(4000, device=where)
    for function in (
        ours.MelSpectrogram(power=1).to(where),
        ours.Spectrogram(power=0.3).to(where),
        ours.MFCC().to(where),
        partial(ours.MultiResolutionSTFTLoss(), target=silence),
    ):
        assert all(values.isfinite().all() for values in with_gradient(function, silence))


class Everything(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.mfcc = ours.MFCC(n_mfcc=13, melkwargs={"n_mels": 40})
        self.forth, self.back = ours.Spectrogram(power=None), ours.InverseSpectrogram()
        self.loss = ours.MultiResolutionMelLoss(16000, (256,), (40,))
        self.front_end, self.levels = ours.Features("nemo-80", 8000), ours.AmplitudeToDB(top_db=40)
        self.register_buffer("window", torch.hann_window(64))

    def forward(self, x):
        again = self.back(self.forth(x), x.shape[-1])
        again = ours.istft(ours.stft(again, 64, window=self.window), 64, window=self.window)
        columns = self.mfcc(ours.resample(x, 3, 2)).mT[..., :12]
        summed = ours.col2im_1d(columns, stride=2, channels=3, padding=1)
        mels = self.mfcc.MelSpectrogram(x)
        sound = ours.istft_polar(
            mels.sqrt(), mels.flip(-2).sqrt(), padding="same", n_fft=78, hop_length=20
        )
        parts = summed, self.levels(mels), sound.square(), self.front_end(x).sin()
        return self.loss(2 * again, x) + sum(part.mean() for part in parts)


def test_one_graph_of_any_length_under_torch_compile(clips):
    model = Everything().to(clips.device)
    # Inductor takes half a minute to build its own kernels for a CPU, and traces the same graph.
    backend = "inductor" if clips.is_cuda else "aot_eager"
    compiled = torch.compile(model, fullgraph=True, dynamic=True, backend=backend)
    for x in (clips, clips[..., :4000].clone()):
        for actual, expected in zip(
            with_gradient(compiled, x), with_gradient(model, x), strict=True
        ):
            assert distance(actual, expected) < 1e-5


def test_operators_agree_with_their_descriptions():
    x, window = noise(2, 300, dtype=torch.float32), torch.hann_window(64)
    operators = torch.ops.hopsize
    spectra = ours.stft(x.detach(), 64).requires_grad_()
    checks = ("test_schema", "test_faketensor", "test_autograd_registration")
    for operator, arguments in [
        (operators.analyze, (x, window, None, 64, 16, "reflect", "none", 1.0)),
        (
            operators.analyze_backward,
            (spectra.mT, x[:1].expand(2, -1), window, None, 64, 16, "reflect", "none", None),
        ),
        (operators.synthesize, (spectra.mT, 290, window, "", 64, 64, 16, "center", "window")),
        (
            operators.synthesize_polar,
            (
                *spectra.mT.abs().expand(2, -1, -1, -1),
                True,
                290,
                None,
                "hann",
                64,
                64,
                16,
                "same",
                "none",
            ),
        ),
        (operators.decibels, (x, 10.0, 1e-10, 1.0, 30.0)),
        (operators.features, (x, torch.tensor([300, 170]), None, None, "nemo-80", "", 8000)),
        (operators.resample, (x, 441, 160, "soxr_hq", 6, 0.99, 9.0)),
        (operators.col2im, (x, 3, 2, 1, 0, 1, 2)),
        (
            operators.spectral_loss,
            (x, -x.detach(), [1, 0], [1.0] * 3, 1e-4, [64], [16], [64], [], [], "", 0.0),
        ),
    ]:
        results = torch.library.opcheck(operator, arguments, test_utils=checks)
        assert set(results.values()) == {"SUCCESS"}


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
def test_autocast_leaves_the_work_in_float32(clips, dtype):
    module = ours.MFCC().to(clips.device)
    narrow = clips.to(dtype)
    expected = with_gradient(module, narrow.float())
    with torch.autocast(clips.device.type, dtype):
        result, gradient = with_gradient(module, narrow)
    assert torch.equal(result, expected[0])
    assert torch.equal(gradient, expected[1].to(dtype))


def test_a_cuda_graph_replays_forward_and_backward(cuda, speech):
    model = Everything().cuda()
    first, second = torch.tensor(speech[8000:40_000]).reshape(2, 2, -1).cuda()
    graphed = torch.cuda.make_graphed_callables(copy.deepcopy(model), (first.requires_grad_(),))
    for actual, expected in zip(
        with_gradient(graphed, second), with_gradient(model, second), strict=True
    ):
        assert torch.equal(actual, expected)


def test_modules_pickle_and_follow_their_buffers(speech):
    x, model = torch.tensor(speech[:8000]), Everything()
    assert torch.equal(pickle.loads(pickle.dumps(model))(x), model(x))
    before = model.forth(x)
    model.forth.window *= 2
    assert torch.equal(model.forth(x), 2 * before)


@pytest.mark.filterwarnings("ignore:.*(fork|worker processes)")
def test_a_data_loader_with_forked_workers(speech):
    clips = torch.tensor(speech[:96_000]).reshape(6, -1).repeat(1, 20)
    mels = ours.MelSpectrogram(n_mels=40)
    expected = mels(clips)
    loader = torch.utils.data.DataLoader(
        clips,
        batch_size=2,
        num_workers=2,
        multiprocessing_context="fork",
        collate_fn=lambda batch: mels(torch.stack(batch)),
        timeout=60,
    )
    assert torch.equal(torch.cat(list(loader)), expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: ours.Spectrogram(onesided=False), "onesided=False"),
        (lambda x: ours.Spectrogram(pad_mode="circular"), "pad_mode='circular'"),
        (lambda x: ours.Resample(44100, 5512.5), r"new_freq=5512\.5"),
        (lambda x: ours.Resample(2, 1, "linear"), "linear"),
        (lambda x: ours.MFCC(dct_type=3), "dct_type=3"),
        (lambda x: ours.stft(x, 1024), "at least 513 samples"),
        (lambda x: ours.stft(x, 16, window=torch.ones(8)), r"shape \(8,\)"),
        (lambda x: ours.MultiResolutionSTFTLoss(like="encodec"), "like='encodec'"),
        (lambda x: ours.features([x, x[None]], "vocos"), "clips of"),
        (lambda x: ours.features(x, "vocos", 101), "101"),
        (lambda x: ours.istft_polar(x.view(5, -1), x.view(-1, 5)), r"phase \(20, 5\)"),
        (lambda x: ours.stft(x, 16, window=torch.ones(16) * 1j), "real numbers"),
        (lambda x: ours.stft(x.repeat(4).view(-1, 2), 16, pad_mode="constant"), "transpose it"),
        (lambda x: ours.MelSpectrogram()(x.view(-1, 2)), "transpose"),
        (lambda x: ours.istft(x[None], 16), "complex"),
        (lambda x: ours.MultiResolutionSTFTLoss((16,))(x, x[1:]), r"target \(99,\)"),
        (lambda x: ours.MultiResolutionMelLoss(16000, (16,)), "n_mels="),
    ],
)
def test_refusals_name_the_value(call, message):
    with pytest.raises(ValueError, match=message):
        call(noise(100))


def test_a_windows_missing_gradient_is_an_error():
    with pytest.raises(RuntimeError, match="no gradient for a window"):
        ours.stft(noise(100), 16, window=noise(16)).abs().sum().backward()


def test_a_changed_filterbank_is_seen(clips):
    module = ours.MelSpectrogram().to(clips.device)
    filters, before = module.mel_scale.fb, module(clips)
    filters.mul_(2)
    assert torch.equal(module(clips), 2 * before)
    filters.data = 2 * filters
    assert torch.equal(module(clips), 4 * before)
    filters.data.mul_(2)
    assert torch.equal(module(clips), 8 * before)


def test_a_window_changed_under_inference_mode_is_seen(clips):
    with torch.inference_mode():
        window = torch.hann_window(64, device=clips.device)
        spectra = ours.stft(clips, 64, window=window)
        signal = ours.istft(spectra, 64, window=window)
        window *= 2
        assert torch.equal(ours.stft(clips, 64, window=window), 2 * spectra)
        assert torch.equal(ours.istft(spectra, 64, window=window), signal / 2)


STALE_GRAPH = """
import torch, hopsize.torch
module, x = hopsize.torch.Spectrogram().cuda(), torch.ones(1000).cuda()
module(x)
with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
    module(x)
for _ in range(2):
    graph.replay()
    torch.cuda.synchronize()
    print("replayed", flush=True)
    module.window *= 2
"""


def test_a_cuda_graph_refuses_a_window_changed_since_its_capture(cuda):
    # A failed assertion on the card ends its process's use of it.
    run = subprocess.run([sys.executable, "-c", STALE_GRAPH], capture_output=True, text=True)
    assert run.stdout.count("replayed") == 1
    assert "changed after graph capture" in run.stdout + run.stderr


@pytest.mark.parametrize("log_mels", [False, True])
def test_a_loaded_or_changed_dct_is_used(clips, log_mels):
    module, reference = (m.MFCC(log_mels=log_mels).to(clips.device) for m in (ours, theirs))
    reference.dct_mat *= torch.arange(40, device=clips.device)
    module.load_state_dict(reference.state_dict())
    assert_like(module, reference, clips[:, :, None], 2e-6)
    module.dct_mat = reference.dct_mat = reference.dct_mat[:, 1:13]
    assert_like(module, reference, clips[:, :, None], 2e-6)


@pytest.mark.parametrize("top_db", [None, 30.0])
def test_a_changed_range_of_decibels_is_used(clips, top_db):
    module, reference = (m.MFCC().to(clips.device) for m in (ours, theirs))
    module.load_state_dict(reference.state_dict())
    module.top_db = reference.amplitude_to_DB.top_db = top_db
    assert_like(module, reference, clips[:, :, None], 2e-6)


def changed(value):
    if isinstance(value, list):
        return [size * 2 for size in value[:-1]] or [8, 8, 8]
    if isinstance(value, (bool, str)) or value is None:
        return {"reflect": "constant", "ortho": None, None: 4000}.get(value, not value)
    return value // 2 + 3


@pytest.mark.parametrize(
    "make",
    [
        ours.Spectrogram,
        ours.InverseSpectrogram,
        ours.MelSpectrogram,
        ours.MFCC,
        ours.MultiResolutionSTFTLoss,
        partial(ours.MultiResolutionMelLoss, 16000, (64, 128), (5, 10)),
    ],
)
def test_no_attribute_is_changed_in_vain(make):
    x = noise(2, 4000, dtype=torch.float32).detach() * torch.logspace(0, -9, 4000)
    module = make()
    arguments = (x, x.flip(0)) if hasattr(module, "floor") else (x,)
    if make is ours.InverseSpectrogram:
        arguments = ours.Spectrogram(power=None)(x), 4000
    before = module(*arguments)
    # The inverse has no padding to choose, in torchaudio either.
    idle = {"training", "pad_mode"} if make is ours.InverseSpectrogram else {"training"}
    for name in sorted(vars(module).keys() - idle):
        if name.startswith("_"):
            continue
        other = copy.deepcopy(module)
        with contextlib.suppress(AttributeError, ValueError):
            setattr(other, name, changed(getattr(module, name)))
            assert not torch.equal(other(*arguments), before), name


def test_a_change_without_effect_names_what_to_change():
    with pytest.raises(AttributeError, match=r"hop_length=100.*spectrogram\.hop_length"):
        ours.MelSpectrogram().hop_length = 100
    with pytest.raises(AttributeError, match="change top_db"):
        ours.MFCC().amplitude_to_DB = theirs.AmplitudeToDB()


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64], ids=str)
def test_int16_is_pcm_on_either_side_of_a_loss(dtype):
    loss, x = ours.MultiResolutionSTFTLoss((64,), linear=1), noise(500, dtype=dtype)
    pcm = (x.detach().flip(0) * 3000).short()
    assert loss(x, pcm) == loss(x, pcm.to(dtype) / 32768)
    assert loss(pcm, x) == loss(pcm.to(dtype) / 32768, x)
    with pytest.raises(ValueError, match="int32"):
        loss(x, pcm.int())


@pytest.mark.filterwarnings("ignore:.*(trace|torch.jit)")
@pytest.mark.parametrize("tracer", ["jit", "real", "symbolic"])
def test_a_trace_computes_other_inputs(tracer):
    model = Everything()
    example, *others = (noise(2, size, dtype=torch.float32) for size in (1024, 1024, 1600))
    if tracer == "jit":
        traced = trace(model, example)
    else:
        traced = make_fx(model, tracing_mode=tracer, _allow_non_fake_inputs=True)(example)
    # A real trace fixes every size.
    for x in others[: 1 if tracer == "real" else 2]:
        actual, expected = (with_gradient(f, x.flip(-1) / 3) for f in (traced, model))
        torch.testing.assert_close(actual, expected)


def test_a_loss_traced_without_a_gradient_refuses_one():
    x = noise(100)
    traced = make_fx(ours.MultiResolutionSTFTLoss((16,)))(x.detach(), x.detach() / 2)
    with pytest.raises(RuntimeError, match="traced without a gradient"):
        traced(x, x.detach() / 3).backward()


def test_a_matrix_of_filters_that_is_too_large_is_refused_at_once():
    with pytest.raises(ValueError, match="n_mels=128 times the 131073 bins"):
        ours.MelSpectrogram(n_fft=2**18)
