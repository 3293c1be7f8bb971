"""Refuses torch's tracers and transforms.

Plans read and write memory by address, which torch does not see. A trace would hold the result's
allocation and nothing else.
"""

from typing import Any, NoReturn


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
