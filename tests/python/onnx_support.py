"""Small ONNX models, and sessions that have our operators."""

import os

import numpy as np
import onnxruntime
import pytest
from onnx import helper, numpy_helper

from hopsize.onnxruntime import DOMAIN, VERSION, library_path, make_node


def session(model, threads=1):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 4
    try:
        options.register_custom_ops_library(library_path())
    except RuntimeError as reason:
        if "onnxruntime" in os.environ.get("HOPSIZE_REQUIRE", "").split(","):
            raise
        pytest.skip(str(reason))
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def declared(name, example):
    """Of the example's type and rank, and of any size."""
    example = np.asarray(example)
    element = helper.np_dtype_to_tensor_dtype(example.dtype)
    return helper.make_tensor_value_info(name, element, [None] * example.ndim)


def graph_of(nodes, inputs, outputs, constants=None):
    return helper.make_graph(
        nodes,
        "test",
        [declared(name, value) for name, value in inputs.items()],
        [helper.make_empty_tensor_value_info(name) for name in outputs],
        [numpy_helper.from_array(np.asarray(x), name) for name, x in (constants or {}).items()],
    )


def model_of(*graph, version=VERSION):
    opsets = [helper.make_opsetid("", 17)] + [helper.make_opsetid(DOMAIN, version)] * bool(version)
    return helper.make_model(graph_of(*graph), opset_imports=opsets, ir_version=9)


def run(operator, *inputs, **options):
    """An input of None is left out."""
    names = ["" if value is None else f"in{index}" for index, value in enumerate(inputs)]
    feed = {name: np.asarray(value) for name, value in zip(names, inputs, strict=True) if name}
    model = model_of([make_node(operator, names, ["out"], **options)], feed, ["out"])
    return session(model).run(None, feed)[0]


def pairs(z):
    """Complex numbers as ONNX has them."""
    return np.stack([z.real, z.imag], -1)
