"""A tracer never records a plain function as a constant, or as an empty allocation."""

import pytest
import torch
from torch._subclasses import FakeTensorMode
from torch.autograd import forward_ad
from torch.fx.experimental.proxy_tensor import make_fx
from torch.jit._trace import _get_trace_graph
from torch.utils.flop_counter import FlopCounterMode

import hopsize as hs
from operations import OPERATIONS, prepared

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")


class Model(torch.nn.Module):
    def __init__(self, call):
        super().__init__()
        self.call = call

    def forward(self, x):
        return self.call(x)


def with_fake_results(call, x):
    with FakeTensorMode(allow_non_fake_inputs=True):
        call(x)


TRACERS = {
    # The tracer behind torch.jit.trace and the old ONNX exporter.
    "jit": lambda call, x: _get_trace_graph(call, (x,)),
    "make_fx": lambda call, x: make_fx(call)(x),
    "pre_dispatch": lambda call, x: make_fx(call, pre_dispatch=True)(x),
    "symbolic_trace": lambda call, x: torch.fx.symbolic_trace(call),
    "export": lambda call, x: torch.export.export(call, (x,), strict=False),
    "vmap": lambda call, x: torch.vmap(call)(x),
    "functionalize": lambda call, x: torch.func.functionalize(call)(x),
    "fake": with_fake_results,
}


@pytest.mark.parametrize("tracer", TRACERS)
def test_torchs_tracers_are_refused(speech, tracer):
    for name in OPERATIONS:
        call, x = prepared(name, speech)
        with pytest.raises(ValueError, match=r"hopsize\.torch"):
            TRACERS[tracer](Model(call), torch.from_numpy(x))


@pytest.mark.parametrize("tracer", ["jit", "make_fx"])
def test_lists_and_streams_are_refused_too(tracer):
    stream = hs.Stream("kaldi-fbank")
    for call in (lambda x: torch.as_tensor(hs.stft([x[0], x[1]])), lambda x: stream.push(x)):
        with pytest.raises(ValueError, match=r"hopsize\.torch"):
            TRACERS[tracer](call, torch.ones(2, 500))


def test_a_tangent_is_not_dropped():
    with forward_ad.dual_level(), pytest.raises(ValueError, match="forward-mode"):
        hs.stft(forward_ad.make_dual(torch.ones(99), torch.ones(99)))


def test_modes_that_record_nothing_are_accepted():
    y = torch.arange(99.0)
    with torch.device("cpu"), FlopCounterMode(display=False):
        inside = hs.stft(y)
    assert torch.equal(inside, hs.stft(y))


def test_torch_compile_runs_a_call_between_its_graphs():
    window = torch.hann_window(64)

    def model(x):
        return hs.power_to_db(hs.spectrogram(2 * x, n_fft=64, window=window)) + 1

    compiled = torch.compile(model, backend="aot_eager")
    for seed in range(2):
        window *= 2
        x = torch.randn(500, generator=torch.Generator().manual_seed(seed))
        assert torch.equal(compiled(x), model(x))
    torch.compiler.reset()
    with pytest.raises(RuntimeError, match=r"hopsize\.torch"):
        torch.compile(model, backend="aot_eager", fullgraph=True)(x)
