"""Writes a copy of an ONNX model in which hopsize's STFT stands for the standard one."""

import argparse
import sys
import tempfile
from pathlib import Path

import onnx
from google.protobuf.message import Error as ProtobufError

from ._replace import replace_stft


def _convert(source: Path, target: Path) -> None:
    if target.exists():
        raise ValueError(f"{target} exists already: name a new file")
    model = onnx.load(source, format="protobuf")
    outcomes = replace_stft(model)
    for node, reason in outcomes:
        print(f"{node!r}: {'replaced' if reason is None else f'kept, since {reason}'}")
    if all(reason for _, reason in outcomes):
        raise ValueError(f"{source} has no STFT node that can be replaced; nothing was written")
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        onnx.save(model, Path(folder, "model"), format="protobuf")
        Path(folder, "model").rename(target)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m hopsize.onnxruntime", description=__doc__)
    parser.add_argument("model", type=Path, help="of at most 2 GiB, with its weights")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a new file")
    arguments = parser.parse_args()
    try:
        _convert(arguments.model, arguments.output)
    except ProtobufError as reason:
        sys.exit(f"hopsize: {arguments.model} is no ONNX model of at most 2 GiB: {reason}")
    except (OSError, ValueError, onnx.checker.ValidationError) as reason:
        sys.exit(f"hopsize: {reason}")


if __name__ == "__main__":
    main()
