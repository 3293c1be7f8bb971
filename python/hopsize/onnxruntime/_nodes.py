"""Nodes of the operators' domain."""

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from onnx import NodeProto

DOMAIN = "hopsize"
VERSION = 1


def attribute_of(options: Mapping[str, Any]) -> str:
    """Arrays become lists. Every double keeps its bits."""
    infinite = {name: "inf" for name, x in options.items() if isinstance(x, float) and x == np.inf}
    return json.dumps(
        {**options, **infinite}, default=lambda x: np.asarray(x).tolist(), allow_nan=False
    )


def make_node(
    op_type: str, inputs: Sequence[str], outputs: Sequence[str], name: str = "", **options: Any
) -> "NodeProto":
    """As `onnx.helper.make_node`. The model must import version `VERSION` of `DOMAIN`.

    The options are checked when a session is made.
    """
    from onnx import helper

    return helper.make_node(
        op_type, inputs, outputs, name, domain=DOMAIN, options=attribute_of(options)
    )
