"""Our STFT in place of ONNX's own."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .._analysis import stft
from ._nodes import DOMAIN, VERSION, make_node

if TYPE_CHECKING:
    from onnx import GraphProto, ModelProto, NodeProto

_RANDOM = "Random", "Bernoulli", "Multinomial", "Dropout"


class Outcome(NamedTuple):
    """What became of one STFT node."""

    node: str
    reason_to_keep: str | None
    """None if it was replaced."""


class _KeptError(Exception):
    """Why a node's numbers might not stay the same."""


def _is_stft(node: "NodeProto") -> bool:
    return bool(node.op_type == "STFT" and node.domain in ("", "ai.onnx"))


def _subgraphs(node: "NodeProto") -> list["GraphProto"]:
    return [attribute.g for attribute in node.attribute if attribute.HasField("g")]


class _Scope:
    """What is known of a graph's values, and of those of the graphs around it."""

    def __init__(self, model: "ModelProto", graph: "GraphProto", outer: "_Scope | None") -> None:
        self.model = model
        self.sources: dict[str, Any] = {
            **(outer.sources if outer else {}),
            **{tensor.name: tensor for tensor in graph.initializer},
            # A caller may override an initializer that is an input too.
            **{value.name: None for value in graph.input},
            **{name: node for node in graph.node for name in node.output},
        }
        self.types: dict[str, Any] = dict(outer.types if outer else {})
        self.folded: set[str] = outer.folded if outer else set()

    def constant(self, name: str, role: str) -> Any:
        from onnx import TensorProto, helper, numpy_helper, reference

        self.folded.add(name)
        source = self.sources.get(name)
        if isinstance(source, TensorProto):
            return numpy_helper.to_array(source)
        if not source or source.domain or _subgraphs(source) or source.op_type.startswith(_RANDOM):
            raise _KeptError(f"its {role} is not constant")
        inputs = {given: self.constant(given, role) for given in source.input if given}
        values = [helper.make_empty_tensor_value_info(given) for given in (*inputs, name)]
        graph = helper.make_graph([source], role, values[:-1], values[-1:])
        opsets = {opset.domain: opset.version for opset in self.model.opset_import}
        return reference.ReferenceEvaluator(graph, opsets).run(None, inputs)[0]

    def options(self, node: "NodeProto") -> dict[str, Any]:
        from onnx import TensorProto

        signal, step, window, length = [*node.input, "", ""][:4]
        if any(each.name == "onesided" and not each.i for each in node.attribute):
            raise _KeptError("it is two-sided")
        known = self.types.get(signal)
        if known is None or known.elem_type not in (TensorProto.FLOAT, TensorProto.DOUBLE):
            raise _KeptError("its signal is not known to be float32 or float64")
        if len(known.shape.dim) == 3 and known.shape.dim[2].dim_value == 2:
            raise _KeptError("its signal is complex")
        if not window and not length:
            raise _KeptError("it has neither a window nor a frame length")
        values = self.constant(window, "window") if window else "boxcar"
        options = {
            "n_fft": self.constant(length, "frame length").item() if length else len(values),
            "hop_length": self.constant(step, "frame step").item(),
            "window": values,
        }
        try:
            stft(np.zeros(0, np.float32), center=False, **options)
        except ValueError as refusal:
            raise _KeptError(str(refusal)) from None
        return options | {"padding": "none"}


def _used_in(graph: "GraphProto") -> Iterator[str]:
    yield from (value.name for value in (*graph.input, *graph.output))
    for node in graph.node:
        yield from node.input
        for inner in _subgraphs(node):
            yield from _used_in(inner)


def _drop_unused(graph: "GraphProto", folded: set[str]) -> None:
    """ONNX Runtime would warn of the constants that only the replaced nodes read."""
    for node in reversed(list(graph.node)):
        outputs = set(node.output)
        if outputs and outputs <= folded and outputs.isdisjoint(_used_in(graph)):
            graph.node.remove(node)
    unused = folded.difference(_used_in(graph))
    for tensor in [tensor for tensor in graph.initializer if tensor.name in unused]:
        graph.initializer.remove(tensor)


def _replace_in(
    model: "ModelProto", graph: "GraphProto", typed: "GraphProto", outer: _Scope | None = None
) -> Iterator[Outcome]:
    """`typed` is the same graph after shape inference."""
    scope = _Scope(model, graph, outer)
    for value in (*typed.input, *typed.value_info, *typed.output):
        scope.types[value.name] = value.type.tensor_type
    for node, twin in zip(graph.node, typed.node, strict=True):
        for inner, inner_twin in zip(_subgraphs(node), _subgraphs(twin), strict=True):
            yield from _replace_in(model, inner, inner_twin, scope)
        if not _is_stft(node):
            continue
        try:
            options = scope.options(node)
        except _KeptError as reason:
            yield Outcome(node.name or node.output[0], str(reason))
        else:
            node.CopyFrom(make_node("STFT", node.input[:1], node.output, node.name, **options))
            yield Outcome(node.name or node.output[0], None)
    _drop_unused(graph, scope.folded)


def replace_stft(model: "ModelProto") -> list[Outcome]:
    """Replaces, in place, each standard STFT node whose numbers would stay the same.

    Those are the one-sided transforms of a real signal, with a constant window and step. It returns
    what became of each node, and why one was kept.
    """
    from onnx import helper, shape_inference

    if any(opset.domain == DOMAIN and opset.version != VERSION for opset in model.opset_import):
        raise ValueError(f"the model imports another version of {DOMAIN!r} than {VERSION}")
    outcomes = list(_replace_in(model, model.graph, shape_inference.infer_shapes(model).graph))
    outcomes += [
        Outcome(node.name or node.output[0], f"it is in the function {function.name}: inline that")
        for function in model.functions
        for node in function.node
        if _is_stft(node)
    ]
    is_imported = any(opset.domain == DOMAIN for opset in model.opset_import)
    if not is_imported and any(outcome.reason_to_keep is None for outcome in outcomes):
        model.opset_import.append(helper.make_opsetid(DOMAIN, VERSION))
    return outcomes
