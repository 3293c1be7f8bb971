"""Registers operators as torch.ops.hopsize.NAME."""

from collections.abc import Callable
from typing import Any, NoReturn

import torch
from torch.autograd import forward_ad

_library = torch.library.Library("hopsize", "DEF")


def _save(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
    ctx.save_for_backward(*(x if isinstance(x, torch.Tensor) else None for x in inputs))
    ctx.others = [None if isinstance(x, torch.Tensor) else x for x in inputs]


def _refuse(gradient: Any, *inputs: Any) -> NoReturn:
    raise RuntimeError("hopsize has no second derivatives")


def define(
    schema: str,
    compute: Callable[..., Any],
    describe: Callable[..., Any],
    differentiate: Callable[..., Any] = _refuse,
) -> Any:
    """`describe` gives empty results for tracing. `differentiate` takes the result's gradient and
    the inputs, and gives the first input's gradient; the others have none."""

    def backward(ctx: Any, gradient: Any) -> tuple[Any, ...]:
        if differentiate is not _refuse and any(ctx.needs_input_grad[1:]):
            raise RuntimeError("hopsize has no gradient for a window or a filterbank: detach it")
        saved = zip(ctx.saved_tensors, ctx.others, strict=True)
        inputs = [other if tensor is None else tensor for tensor, other in saved]
        return differentiate(gradient, *inputs), *[None] * (len(inputs) - 1)

    return define_with_context(schema, compute, describe, _save, backward)


def define_with_context(
    schema: str,
    compute: Callable[..., Any],
    describe: Callable[..., Any],
    save: Callable[..., None],
    backward: Callable[..., Any],
) -> Any:
    def run(*inputs: Any) -> Any:
        # torch would take a missing rule for a derivative of zero.
        if forward_ad._current_level >= 0:
            raise RuntimeError("hopsize has no forward-mode derivatives: use backward")
        return compute(*inputs)

    # torch.library.custom_op would add checks that take longer than a short clip does.
    name = _library.define(schema, tags=(torch.Tag.pt2_compliant_tag,))
    _library.impl(name, run, "CompositeExplicitAutograd")
    torch.library.register_fake(f"hopsize::{name}", describe, lib=_library)
    torch.library.register_autograd(f"hopsize::{name}", backward, setup_context=save, lib=_library)
    return getattr(torch.ops.hopsize, name).default
