"""Keeps torch's tracers and transforms out of the plain functions.

Plans read and write memory by address, which torch does not see. A trace would hold the result's
allocation and nothing else.
"""

import sys
from collections.abc import Callable
from functools import wraps
from typing import Any, NoReturn, ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def uncompiled(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """`torch.compiler.disable` without importing torch: a call runs as it is, between graphs."""

    def call(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Result:
        compiler = sys.modules.get("torch._dynamo")
        if compiler is None or not sys.modules["torch"].compiler.is_dynamo_compiling():
            return function(*arguments, **keywords)
        compiler.graph_break(msg="only the operators of hopsize.torch can be part of a graph")
        result: _Result = compiler.disable(function)(*arguments, **keywords)
        return result

    # torch limits the compilations of each code object.
    call.__code__ = call.__code__.replace(co_name=function.__name__)
    return wraps(function)(call)


def refuse_traced(value: Any, name: str) -> NoReturn:
    raise ValueError(
        f"{name} is a {type(value).__name__} that is being traced or transformed, or that has no "
        "memory of its own, but this function works on memory that torch does not watch: use the "
        "operators of hopsize.torch, or call it outside the traced code"
    )


def is_recording(torch: Any) -> bool:
    """Whether torch.jit.trace, make_fx or an exporter is at work, or new tensors would be fake."""
    state = torch._C
    if state._is_tracing():
        return True
    # The usual call ends here.
    if not (state._len_torch_dispatch_stack() or state._len_torch_function_stack()):
        return False
    modes = state._TorchDispatchModeKey
    return bool(
        state._get_dispatch_mode(modes.PROXY)
        or state._get_dispatch_mode(modes.FAKE)
        or state._dispatch_tls_is_dispatch_key_included(state.DispatchKey.PreDispatch)
    )
