"""Registers operators as torch.ops.hopsize.NAME, and picks the way to run each call.

A call is an operator only where torch must see it, since the dispatcher takes longer than a short
batch does. Under `torch.func`, and for a second derivative, it runs stage by stage.
"""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import torch
from torch import Tensor
from torch._C import _functorch
from torch.autograd import forward_ad

from .._tracing import is_recording
from . import _kernels
from ._formulas import by_stages
from ._kernels import Call

_library = torch.library.Library("hopsize", "DEF")
_NO_GRADIENT = "hopsize has no gradient for a window or a filterbank: detach it"


def is_transformed() -> bool:
    """Whether `torch.func` or forward-mode autograd is at work, outside the compiler."""
    if torch.compiler.is_compiling():
        return False
    level = _functorch.peek_interpreter_stack()
    if level is None:
        return bool(forward_ad._current_level >= 0)
    return bool(level.key() != _functorch.TransformType.Functionalize)


def is_plain(*values: Any) -> bool:
    """Whether nothing watches the dispatcher, and these are tensors with memory, or no tensors."""
    if torch.compiler.is_compiling() or torch._C._len_torch_dispatch_stack() or is_recording(torch):
        return False
    for value in values:
        if isinstance(value, Tensor) and not (
            type(value) is Tensor
            and (value.is_cuda or value.is_cpu)
            and torch._C._has_storage(value)
            and not value._is_zerotensor()
        ):
            return False
    return _functorch.peek_interpreter_stack() is None


def _unwrapped(value: Any) -> Any:
    """A table or the lengths, whose values a plan must have."""
    while isinstance(value, Tensor):
        if value.requires_grad or forward_ad.unpack_dual(value).tangent is not None:
            raise RuntimeError(_NO_GRADIENT)
        if _functorch.is_batchedtensor(value):
            raise RuntimeError("hopsize cannot map over lengths, seeds, windows or filterbanks")
        if not _functorch.is_functorch_wrapped_tensor(value):
            break
        value = _functorch.get_unwrapped(value)
    return value


def gradients_by(
    formula: Callable[..., Tensor], inputs: Sequence[Tensor], gradient: Tensor
) -> list[Tensor | None]:
    """With a graph of their own."""
    # One input may depend on another, and that is not this operator's slope.
    aliases = [x.view_as(x) for x in inputs]
    wanted = [x for x in aliases if x.requires_grad]
    slopes = iter(torch.autograd.grad(formula(*aliases), wanted, gradient, create_graph=True))
    return [next(slopes) if x.requires_grad else None for x in aliases]


def _save(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
    ctx.save_for_backward(*(x if isinstance(x, Tensor) else None for x in inputs))
    ctx.others = [None if isinstance(x, Tensor) else x for x in inputs]


def _refuse(ctx: Any, gradient: Any) -> NoReturn:
    raise RuntimeError("hopsize has no second derivatives inside a compiled or traced graph")


def register(
    schema: str,
    compute: Callable[..., Any],
    describe: Callable[..., Any],
    backward: Callable[..., Any] = _refuse,
    save: Callable[..., None] = _save,
) -> Any:
    """`describe` gives empty results for tracing."""

    def run(*inputs: Any) -> Any:
        # torch would take a missing rule for a derivative of zero.
        if (
            forward_ad._current_level >= 0
            and inputs[0].dtype.is_floating_point | inputs[0].dtype.is_complex
        ):
            raise RuntimeError("hopsize has no forward-mode derivatives inside a traced graph")
        return compute(*inputs)

    # torch.library.custom_op would add checks that take longer than a short clip does.
    name = _library.define(schema, tags=(torch.Tag.pt2_compliant_tag,))
    _library.impl(name, run, "CompositeExplicitAutograd")
    torch.library.register_fake(f"hopsize::{name}", describe, lib=_library)
    torch.library.register_autograd(f"hopsize::{name}", backward, setup_context=save, lib=_library)
    return getattr(torch.ops.hopsize, name).default


def define_with(
    schema: str,
    inputs: int,
    compute: Callable[..., Tensor],
    describe: Callable[..., Tensor],
    differentiate: Callable[..., Sequence[Tensor]],
    formula: Callable[..., Tensor],
) -> Any:
    """The first `inputs` arguments have gradients, which `differentiate` gives from the result's
    and all arguments. `formula` is `compute` in differentiable steps."""

    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        if any(ctx.needs_input_grad[inputs:]):
            raise RuntimeError(_NO_GRADIENT)
        saved = zip(ctx.saved_tensors, ctx.others, strict=True)
        given = [other if tensor is None else tensor for tensor, other in saved]
        settings = given[inputs:]
        slopes = (
            gradients_by(lambda *each: formula(*each, *settings), given[:inputs], gradient)
            if torch.is_grad_enabled()
            else differentiate(gradient, *given)
        )
        return *slopes, *[None] * len(settings)

    return register(schema, compute, describe, backward)


class _Eager(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, bound: tuple[Call, Any, tuple[Any, ...]]) -> Tensor:
        ctx.save_for_backward(x)
        ctx.bound = bound
        return _kernels.forward(bound[0], x)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, None]:
        (x,), (call, operator, settings) = ctx.saved_tensors, ctx.bound
        if torch.is_grad_enabled():
            return gradients_by(lambda x: by_stages(call, x), [x], gradient)[0], None
        if is_plain(gradient):
            return _kernels.gradient_of(call, gradient, x), None
        return operator.gradient(gradient, x, *settings), None


class Operator:
    """An operation on one tensor. `bind` makes a `Call` of that tensor and the settings."""

    def __init__(
        self, name: str, settings: str, bind: Callable[..., Call], describe: Callable[..., Tensor]
    ) -> None:
        self.bind = bind
        self.gradient = register(
            f"{name}_backward(Tensor gradient, Tensor x, {settings}) -> Tensor",
            lambda gradient, x, *given: _kernels.gradient_of(bind(x, *given), gradient, x),
            lambda gradient, x, *given: x.new_empty(
                x.shape, dtype=gradient.dtype.to_complex() if name == "synthesize" else x.dtype
            ),
        )
        self.registered = define_with(
            f"{name}(Tensor x, {settings}) -> Tensor",
            1,
            lambda x, *given: _kernels.forward(bind(x, *given), x),
            describe,
            lambda *given: [self.gradient(*given)],
            self.formula,
        )

    def formula(self, x: Tensor, *settings: Any) -> Tensor:
        given = [_unwrapped(each) for each in settings]
        with torch._C._DisableFuncTorch():
            call = self.bind(x, *given)
        return by_stages(call, x)

    def __call__(self, x: Tensor, *settings: Any) -> Tensor:
        if is_transformed():
            return self.formula(x, *settings)
        if not is_plain(x, *settings) or any(getattr(s, "requires_grad", False) for s in settings):
            return self.registered(x, *settings)
        call = self.bind(x, *settings)
        if x.requires_grad and torch.is_grad_enabled():
            return _Eager.apply(x, (call, self, settings))
        return _kernels.forward(call, x)
