"""hopsize's operators for ONNX Runtime.

    options = onnxruntime.SessionOptions()
    options.register_custom_ops_library(hopsize.onnxruntime.library_path())

`python -m hopsize.onnxruntime` puts them in place of a model's standard STFT nodes. Only what
builds or changes a model needs the `onnx` package.
"""

from pathlib import Path

from ._nodes import DOMAIN, VERSION, make_node
from ._replace import replace_stft

__all__ = ["DOMAIN", "VERSION", "library_path", "make_node", "replace_stft"]


def library_path() -> str:
    """The operator library, for `SessionOptions.register_custom_ops_library`."""
    for path in Path(__file__).parent.glob("*hopsize_onnxruntime.*"):
        return str(path)
    raise RuntimeError(
        "this hopsize was built without its ONNX Runtime operators: install a wheel, or build "
        "with ONNX Runtime's headers and HOPSIZE_ONNXRUNTIME=ON"
    )
