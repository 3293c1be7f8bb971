"""The tool that replaces standard STFT nodes."""

import subprocess
import sys

import numpy as np
import onnx
import pytest
from onnx import helper

from accuracy import assert_accurate, error, wide
from hopsize.onnxruntime import replace_stft
from onnx_support import graph_of, model_of, pairs, session

WINDOW = np.hamming(400).astype(np.float32)
CONSTANTS = {"step": np.int64(160), "window": WINDOW, "size": np.int64(400)}


def stft(*inputs, **attributes):
    return helper.make_node("STFT", ["y", *inputs], ["z"], "front", **attributes)


def standard(y, *nodes, **inputs):
    nodes = nodes or [stft("step", "window")]
    return model_of(nodes, {"y": y, **inputs}, ["z"], CONSTANTS, version=0)


def in_a_branch():
    inner = helper.make_node("STFT", ["y", "step", "window"], ["inner"], "front")
    empty = helper.make_node("Constant", [], ["other"], value_floats=[0.0])
    return [
        helper.make_node("Cast", ["step"], ["yes"], to=onnx.TensorProto.BOOL),
        helper.make_node(
            "If",
            ["yes"],
            ["z"],
            then_branch=graph_of([inner], {}, ["inner"]),
            else_branch=graph_of([empty], {}, ["other"]),
        ),
    ]


@pytest.mark.parametrize("last_axis", [(), (1,)])
@pytest.mark.parametrize(
    ("nodes", "window"),
    [
        ([stft("step", "window")], WINDOW),
        ([stft("step", "window", "size", onesided=1)], WINDOW),
        ([stft("step", "", "size")], 1),
        ([helper.make_node("Sqrt", ["window"], ["root"]), stft("step", "root")], np.sqrt(WINDOW)),
        (in_a_branch(), WINDOW),
    ],
)
def test_the_numbers_stay_the_same(speech, nodes, window, last_axis):
    clips = speech[8000:12000].reshape(2, -1)
    feed = {"y": clips.reshape(*clips.shape, *last_axis)}
    model = standard(feed["y"], *nodes)
    (before,) = session(model).run(None, feed)
    assert replace_stft(model) == [("front", None)]
    assert replace_stft(model) == []
    (after,) = session(model).run(None, feed)
    frames = np.lib.stride_tricks.sliding_window_view(wide(clips), 400, -1)[:, ::160]
    assert_accurate(after, pairs(np.fft.rfft(frames * window)))
    # ONNX Runtime's own transform is the less accurate one.
    assert error(before, wide(after)) < 1e-4


def test_only_the_constants_that_nothing_reads_any_more_go():
    nodes = helper.make_node("Sqrt", ["window"], ["root"]), stft("step", "root", "size")
    model = standard(Y, *nodes, helper.make_node("Neg", ["step"], ["back"]))
    replace_stft(model)
    assert [node.op_type for node in model.graph.node] == ["STFT", "Neg"]
    assert [tensor.name for tensor in model.graph.initializer] == ["step"]


Y = np.zeros((1, 800, 1), np.float32)


def complex_signal():
    model = standard(Y)
    model.graph.input[0].type.tensor_type.shape.dim[2].dim_value = 2
    return model


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (standard(Y, stft("step", "window", onesided=0)), "two-sided"),
        (standard(Y, window=WINDOW), "window is not constant"),
        (standard(Y, stft("hop", "window"), hop=np.int64(1)), "frame step is not constant"),
        (
            standard(Y, helper.make_node("RandomUniform", [], ["w"], shape=[8]), stft("step", "w")),
            "window is not constant",
        ),
        (standard(Y, stft("step", "window", "step")), "400"),
        (standard(Y.astype(np.float16)), "float32 or float64"),
        (complex_signal(), "complex"),
    ],
)
def test_other_nodes_are_kept_with_a_reason(model, reason):
    before = model.SerializeToString()
    (outcome,) = replace_stft(model)
    assert reason in outcome.reason_to_keep
    assert model.SerializeToString() == before


def test_the_command_writes_only_a_new_file(tmp_path):
    def convert(source, target):
        command = [sys.executable, "-m", "hopsize.onnxruntime", source, "-o", target]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        assert "Traceback" not in done.stderr
        return done.returncode, done.stdout + done.stderr

    source, target, notes = (tmp_path / name for name in ("a.onnx", "b.onnx", "notes.txt"))
    onnx.save(standard(Y), source, save_as_external_data=True, location="weights")
    notes.write_text("no model")
    assert convert(source, target) == (0, "'front': replaced\n")
    assert session(onnx.load(target)).run(None, {"y": Y})[0].shape == (1, 3, 201, 2)

    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for arguments, message in (
        ((source, target), "exists already"),
        ((target, tmp_path / "c.onnx"), "no STFT node"),
        ((notes, tmp_path / "c.onnx"), "no ONNX model"),
    ):
        status, output = convert(*arguments)
        assert status == 1
        assert message in output
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
