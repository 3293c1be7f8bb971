"""The installed package's operator library gives the package's own bits."""

import numpy as np
import onnxruntime
from onnx import TensorProto, helper

import hopsize as hs
from hopsize.onnxruntime import DOMAIN, VERSION, library_path, make_node

y, mels = (helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in ("y", "mels"))
node = make_node("Features", ["y"], ["mels"], preset="whisper-80", input_sr=44100)
model = helper.make_model(
    helper.make_graph([node], "front end", [y], [mels]),
    opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(DOMAIN, VERSION)],
    ir_version=9,
)
options = onnxruntime.SessionOptions()
options.register_custom_ops_library(library_path())
session = onnxruntime.InferenceSession(model.SerializeToString(), options)
samples = np.random.default_rng(0).standard_normal((3, 400_000), np.float32)
(actual,) = session.run(None, {"y": samples})
np.testing.assert_array_equal(actual, hs.features(samples, "whisper-80", sr=44100), strict=True)
print(f"ONNX Runtime {onnxruntime.__version__} runs the operators.")
