"""What `torch.onnx.export` makes of each operator: a node of `hopsize.onnxruntime`'s library."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.utils._python_dispatch import _disable_current_modes

from .._plans import Table
from ..onnxruntime._nodes import DOMAIN, VERSION, attribute_of
from ._analysis_ops import analyze, decibels, log_mels
from ._features import plan_of
from ._registry import Operator
from ._resample import _operator as resample
from ._synthesis_ops import col2im, synthesize

Node = Callable[..., Tensor]
"""From an ONNX operator's name, its inputs and its options to its result."""


def _node(like: Tensor, op_type: str, *inputs: Tensor | None, **options: Any) -> Tensor:
    """ONNX has complex numbers as pairs, and the operators take no 16-bit floats."""
    if like.is_complex():
        return torch.view_as_complex(_node(torch.view_as_real(like), op_type, *inputs, **options))
    narrow = torch.float16, torch.bfloat16
    given = [x.float() if x is not None and x.dtype in narrow else x for x in inputs]
    while given[-1] is None:
        given.pop()
    return torch.onnx.ops.symbolic(
        f"{DOMAIN}::{op_type}",
        given,
        {"options": attribute_of(options)},
        dtype=torch.float32 if like.dtype in narrow else like.dtype,
        shape=like.shape,
        version=VERSION,
    ).to(like.dtype)


def _translates(name: str) -> Callable[[Node], Node]:
    """The exporter applies torch's table of decompositions to what it has no translation of."""
    operator = getattr(torch.ops.hopsize, name).default
    describe = torch._library.simple_registry.singleton.find(operator.name()).fake_impl.kernel

    def register(translate: Node) -> Node:
        # With this entry, every other tracer keeps the operator whole.
        torch._decomp.meta_table[operator] = describe
        torch._decomp.decomposition_table[operator] = lambda *given: translate(
            partial(_node, describe(*given)), *given
        )
        return translate

    return register


def _options(operator: Operator, *settings: Any, width: int = 1) -> dict[str, Any]:
    """Of the plan that it would run, but for the tables, whose values a trace does not have."""
    with _disable_current_modes():
        ones = [torch.ones(*map(int, x.shape)) if isinstance(x, Tensor) else x for x in settings]
        plan: Any = operator.bind(torch.ones(1, width), *ones).operation
    return {name: value for name, value in plan.keywords(lambda _: ...).items() if value is not ...}


def _scaled(window: Tensor, n_fft: int, normalized: str) -> Tensor:
    wide = window.double()
    if normalized == "window":
        return wide / (wide * wide).sum().sqrt()
    return wide if normalized == "none" else wide / wide.new_full((), math.sqrt(n_fft))


def _preset_options(pad_to: int | None, *preset: Any) -> dict[str, Any]:
    if isinstance(pad_to, torch.SymInt):
        raise ValueError("pad_to must be a constant in an ONNX graph")
    plan = plan_of("cpu", *preset)
    # With n_fft, an `sr` is the model's own.
    return plan.keywords(Table.tolist) | {
        "preset": preset[0],
        "n_fft": plan.n_fft,
        "pad_to": pad_to,
    }


@_translates("features")
def _features(node: Node, x: Tensor, lengths: Any, seed: Any, *preset: Any) -> Tensor:
    if seed is not None:
        raise ValueError("an ONNX graph draws no seed for its dither: call eval(), or give `seed`")
    return node(
        "Features", x, None if lengths is None else lengths.long(), **_preset_options(*preset)
    )


@_translates("frame_counts")
def _frame_counts(node: Node, lengths: Tensor, *preset: Any) -> Tensor:
    return node("FrameCounts", lengths.long(), **_preset_options(*preset))


def _analysis(operator: Operator, node: Node, x: Tensor, *settings: Any) -> Tensor:
    window, filters, n_fft, _, _, normalized, power = settings[-7:]
    tables = _scaled(window, n_fft, normalized), None if filters is None else filters.T.double()
    return node("Features", x, None, *tables, **_options(operator, *settings[:-2], "none", power))


_translates("analyze")(partial(_analysis, analyze))
_translates("log_mels")(partial(_analysis, log_mels))


@_translates("decibels")
def _decibels(node: Node, x: Tensor, *settings: Any) -> Tensor:
    return node("Decibels", x, **_options(decibels, *settings))


@_translates("product")
def _product(node: Node, left: Tensor, right: Tensor) -> Tensor:
    return left @ right


@_translates("resample")
def _resample(node: Node, x: Tensor, *settings: Any) -> Tensor:
    return node("Resample", x, **_options(resample, *settings))


def _inverse(node: Node, length: int, *settings: Any) -> Tensor:
    """`node` has its spectra already."""
    window, _, n_fft, *_, normalized = settings
    return node(
        torch.full((1,), length, dtype=torch.int64),
        None if window is None else _scaled(window, n_fft, normalized),
        **_options(synthesize, None, *settings[:-1], "none"),
    )


@_translates("synthesize")
def _synthesize(node: Node, spectra: Tensor, *settings: Any) -> Tensor:
    return _inverse(partial(node, "ISTFT", torch.view_as_real(spectra)), *settings)


@_translates("synthesize_polar")
def _polar(node: Node, magnitude: Tensor, phase: Tensor, is_log: bool, *settings: Any) -> Tensor:
    return _inverse(partial(node, "ISTFTPolar", magnitude, phase, log_magnitude=is_log), *settings)


@_translates("col2im")
def _col2im(node: Node, columns: Tensor, *layer: int) -> Tensor:
    options = _options(col2im, *layer, width=int(columns.shape[-1]))
    del options["channels"]
    return node("Col2Im", columns, **options)
