"""torch.onnx.export gives our operators, for any batch size and length."""

import re
from pathlib import Path

import numpy as np
import pytest
import torch

import hopsize.torch as ht
from accuracy import assert_same, error
from onnx_support import model_of, session


class Model(torch.nn.Module):
    def __init__(self, function, **parts):
        super().__init__()
        self.function = function
        self.parts = torch.nn.ModuleDict(parts)

    def forward(self, y, lengths=None):
        return self.function(y, *([] if lengths is None else [lengths]), **self.parts)


def compare(model, speech, with_lengths=False):
    """Gives the operators' names, and pairs of ONNX Runtime's result and torch's."""

    def inputs(clips, samples):
        y = torch.tensor(speech[5000 : 5000 + clips * samples]).reshape(clips, samples)
        lengths = torch.linspace(samples, samples // 3, clips).int()
        return (y, lengths) if with_lengths else (y,)

    free = torch.export.Dim.DYNAMIC
    shapes = [{0: free, 1: free}, {0: free}][: 1 + with_lengths]
    program = torch.onnx.export(model.eval(), inputs(2, 6000), dynamic_shapes=shapes, verbose=False)
    proto = program.model_proto
    runtime, pairs = session(proto), []
    for given in (inputs(1, 9001), inputs(5, 4000)):
        feed = {each.name: x.numpy() for each, x in zip(runtime.get_inputs(), given, strict=True)}
        pairs += zip(runtime.run(None, feed), (x.numpy() for x in model(*given)), strict=True)
    return {node.op_type for node in proto.graph.node if node.domain == "hopsize"}, pairs


def test_presets_with_lengths(speech):
    def forward(y, lengths, nemo, whisper, kaldi):
        return *nemo(y, lengths), *whisper(y, lengths), kaldi(y)

    model = Model(
        forward,
        nemo=ht.Features("nemo-80", sr=22050),
        whisper=ht.Features("whisper-80", pad_to=8000, window=("kaiser", 7.0)),
        kaldi=ht.Features("kaldi-fbank", dither=1.0, window=np.hamming(400), stack=2),
    )
    operators, pairs = compare(model, speech, with_lengths=True)
    assert operators == {"Features", "FrameCounts"}
    for actual, expected in pairs:
        assert_same(actual, expected)


def test_torchaudios_transforms_and_the_inverses(speech):
    def forward(y, resample, mel, decibels, mfcc, spectra, inverse):
        z, window = spectra(y), torch.hann_window(256)
        magnitude = ht.stft(y, 256, window=window, center=False, return_complex=False)[..., 0]
        return (
            decibels(mel(resample(y))),
            mfcc(y),
            inverse(z, y.shape[-1]),
            ht.istft(z, 128, 32, window=spectra.window, normalized=True),
            ht.istft_polar(magnitude, magnitude * 3, log_magnitude=True, padding="same"),
            ht.col2im_1d(magnitude.mT, stride=20, channels=3, padding=2),
        )

    model = Model(
        forward,
        resample=ht.Resample(22050, 16000),
        mel=ht.MelSpectrogram(n_mels=20),
        decibels=ht.AmplitudeToDB(top_db=60),
        mfcc=ht.MFCC(n_mfcc=13, melkwargs={"n_mels": 20}),
        spectra=ht.Spectrogram(128, hop_length=32, power=None, normalized=True),
        inverse=ht.InverseSpectrogram(128, hop_length=32, normalized=True),
    )
    operators, pairs = compare(model, speech)
    assert operators == {"Features", "Resample", "Decibels", "ISTFT", "ISTFTPolar", "Col2Im"}
    for actual, expected in pairs:
        assert error(actual, expected) < 1e-6


def test_a_dither_in_training_is_refused():
    with pytest.raises(Exception, match="call eval"):
        torch.onnx.export(
            ht.Features("kaldi-fbank", dither=1.0), (torch.zeros(900),), verbose=False
        )


def test_the_manuals_lines_run(tmp_path, monkeypatch):
    # This skips the test if the library is absent.
    session(model_of([], {"y": np.float32(0)}, ["y"]))
    monkeypatch.chdir(tmp_path)
    manual = (Path(__file__).parents[2] / "docs" / "onnxruntime.md").read_text()
    names = {}
    exec("".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)), names)
    assert names["mels"].shape == (5, 80, 200)
