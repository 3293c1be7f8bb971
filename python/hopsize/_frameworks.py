"""What differs between NumPy, torch, CuPy, JAX and other DLPack arrays.

A framework is only ever looked up in sys.modules: whoever has its arrays has imported it.
"""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Callable
from functools import cache, lru_cache
from math import prod
from typing import Any, NoReturn

import numpy as np

from . import _core, _host_memory
from ._arrays import ITEM_SIZES, Array, Retype, Shape, Tensor, dense_strides, refuse_dtype
from ._host_values import is_a, numpy_of, refuse_capture
from ._tracing import is_recording, refuse_traced

_DLPACK_HOST = 1
_JAX_KINDS = ("jax", "Array"), ("jax.core", "Tracer")
_COMPLEX = ("complex64", "complex128")

# dtype.name takes microseconds.
_numpy_name = lru_cache(maxsize=64)(lambda dtype: str(dtype.name))
_cuda_name = cache("cuda:{}".format)


@cache
def _numpy_dtype(name: str) -> Any:
    try:
        return np.dtype(name)
    except TypeError:
        raise ValueError(f"dtype={name!r} needs a torch tensor, or `import ml_dtypes`") from None


class NumpyArray(Array):
    __slots__ = ()
    framework = "NumPy"

    def __init__(self, native: Tensor, name: str, retype: Retype | None = None) -> None:
        self.dtype = _numpy_name(native.dtype)
        if retype and (wanted := retype(self.dtype, True)) != self.dtype:
            native, self.dtype = native.astype(wanted), wanted
        if self.dtype not in ITEM_SIZES:
            raise refuse_dtype(name, native.dtype)
        place = _core.locate(native) if native.dtype.isnative else None
        if place is None:
            native = np.array(native, dtype=self.dtype, order="C")
            place = _core.address_of(native), dense_strides(native.shape)
        self.native = native
        self.name = name
        self.address, self.strides = place
        self.shape = native.shape
        self.device = "cpu"

    def allocate(self, shape: Shape, dtype: str) -> tuple[Tensor, int]:
        return _host_memory.empty(shape, _numpy_dtype(dtype), prod(shape) * ITEM_SIZES[dtype])

    def from_numpy(self, values: Any) -> Tensor:
        return values

    def sibling(self, native: Tensor) -> Array:
        return NumpyArray(native, self.name)

    def require_writable(self) -> None:
        if not self.native.flags.writeable:
            raise ValueError(f"{self.name} is read-only")


class SequenceArray(NumpyArray):
    """Lists, numbers and whatever else NumPy converts. Results are NumPy's."""

    __slots__ = ()

    def __init__(self, native: Any, name: str, retype: Retype | None = None) -> None:
        if isinstance(native, (list, tuple, deque)):
            native = _stacked(native, name, retype)
        elif isinstance(native, int):
            native = float(native)
        # A memory map stays itself, so that it can be `out`.
        values = native if isinstance(native, np.memmap) else np.asarray(native)
        super().__init__(values, name, retype)


def _stacked(items: Any, name: str, retype: Retype | None) -> Any:
    """One NumPy array, in which each item means what it would mean alone."""
    kinds = set(map(type, items))
    if kinds <= {bool, int, float, complex}:
        return np.array(items, np.complex128 if complex in kinds else np.float64)
    if len(kinds) == 1 and issubclass(kinds.pop(), np.generic):
        return np.array(items)
    parts = [adopt(item, f"{name}[{index}]", retype) for index, item in enumerate(items)]
    for part in parts:
        if part.device != "cpu":
            raise ValueError(f"{part.name} is on {part.device}: stack the items into one array")
        if part.shape != parts[0].shape:
            raise ValueError(
                f"{part.name} has shape {part.shape}, but {name}[0] has shape {parts[0].shape}: "
                "pad the items to one shape"
            )
    values = [numpy_of(part.native, part.name) for part in parts]
    if any(part.dtype != "int16" for part in parts):
        values = [each / np.float32(32768) if each.dtype == np.int16 else each for each in values]
    return np.stack(values)


class DlpackArray(NumpyArray):
    """A host array of JAX or another array-API library, seen through NumPy."""

    __slots__ = ("namespace",)

    def __init__(self, native: Tensor, name: str, retype: Retype | None = None) -> None:
        self.namespace = native.__array_namespace__()
        super().__init__(np.from_dlpack(native), name, retype)

    def export(self, result: Tensor) -> Tensor:
        return self.namespace.from_dlpack(result)

    def require_writable(self) -> None:
        raise ValueError(f"{self.name} must be an array of NumPy, torch or CuPy")


@cache
def _torch_dtypes() -> dict[Any, Any]:
    """From name to dtype, and back."""
    dtypes = {name: getattr(sys.modules["torch"], name) for name in ITEM_SIZES}
    return dtypes | {dtype: name for name, dtype in dtypes.items()}


class TorchArray(Array):
    __slots__ = ("index",)
    framework = "torch"

    def __init__(self, native: Tensor, name: str) -> None:
        if native.requires_grad and sys.modules["torch"].is_grad_enabled():
            raise ValueError(
                f"{name} requires grad, but this function has no gradient: use hopsize.torch, "
                f"pass {name}.detach(), or call under torch.no_grad()"
            )
        try:
            self.dtype = _torch_dtypes()[native.dtype]
        except KeyError:
            raise refuse_dtype(name, native.dtype) from None
        # torch negates and conjugates lazily, leaving the memory as it was.
        if native.is_neg() or (self.dtype in _COMPLEX and native.is_conj()):
            native = native.resolve_neg().resolve_conj()
        if native.is_cuda:
            self.index = native.get_device()
            self.device = _cuda_name(self.index)
        elif native.is_cpu:
            self.index = -1
            self.device = "cpu"
        else:
            raise ValueError(f"{name} is on {native.device}, but must be on the CPU or on CUDA")
        try:
            self.address = native.data_ptr()
        except RuntimeError:
            self.address = 0
        # As under torch.func.
        if not self.address and native.numel():
            refuse_traced(native, name)
        self.native = native
        self.name = name
        self.shape = tuple(native.shape)
        self.strides = native.stride()

    def allocate(self, shape: Shape, dtype: str) -> tuple[Tensor, int]:
        # torch takes a microsecond longer to parse a size that is not named.
        result = self.native.new_empty(size=shape, dtype=_torch_dtypes()[dtype])
        address = result.data_ptr()
        if self.index < 0:
            _core.advise_huge_pages(address, result.nbytes)
        return result, address

    def from_numpy(self, values: Any) -> Tensor:
        refuse_capture(self.native, "frame counts are copied to the card")
        return sys.modules["torch"].from_numpy(values).to(self.native.device, non_blocking=True)

    def ramp(self, size: int, step: float) -> Tensor:
        torch = sys.modules["torch"]
        return torch.arange(size, dtype=torch.float64, device=self.native.device) * step

    def stream(self) -> int:
        if self.index < 0:
            return 0
        # What Triton and torch.compile call; torch.cuda.current_stream takes microseconds.
        stream: int = sys.modules["torch"]._C._cuda_getCurrentRawStream(self.index)
        return stream

    def mark_written(self) -> None:
        sys.modules["torch"].autograd.graph.increment_version(self.native)


def _adopt_torch(native: Tensor, name: str, retype: Retype | None) -> Array:
    torch = sys.modules["torch"]
    if is_recording(torch):
        refuse_traced(native, name)
    forward = torch.autograd.forward_ad
    if forward._current_level >= 0 and forward.unpack_dual(native).tangent is not None:
        raise ValueError(f"{name} has a tangent, but hopsize has no forward-mode derivatives")
    if retype:
        dtype = str(native.dtype).removeprefix("torch.")
        if (wanted := retype(dtype, native.is_cpu)) != dtype:
            native = native.to(_torch_dtypes()[wanted])
    return TorchArray(native, name)


class CupyArray(Array):
    __slots__ = ()
    framework = "CuPy"

    def __init__(self, native: Tensor, name: str, retype: Retype | None = None) -> None:
        self.dtype = _numpy_name(native.dtype)
        if retype and (wanted := retype(self.dtype, False)) != self.dtype:
            with native.device:
                native, self.dtype = native.astype(wanted), wanted
        if self.dtype not in ITEM_SIZES:
            raise refuse_dtype(name, native.dtype)
        size = native.itemsize
        self.native = native
        self.name = name
        self.address = native.data.ptr
        self.shape = native.shape
        self.strides = tuple([stride // size for stride in native.strides])
        self.device = f"cuda:{native.device.id}"

    def allocate(self, shape: Shape, dtype: str) -> tuple[Tensor, int]:
        with self.native.device:
            result = sys.modules["cupy"].empty(shape, _numpy_dtype(dtype))
        return result, result.data.ptr

    def from_numpy(self, values: Any) -> Tensor:
        with self.native.device:
            return sys.modules["cupy"].asarray(values)

    def ramp(self, size: int, step: float) -> Tensor:
        with self.native.device:
            return sys.modules["cupy"].arange(size, dtype=np.float64) * step

    def stream(self) -> int:
        stream: int = sys.modules["cupy"].cuda.get_current_stream(self.native.device.id).ptr
        return stream


def _adopt_dlpack(native: Tensor, name: str, retype: Retype | None) -> Array:
    kind, index = native.__dlpack_device__()
    if kind == _DLPACK_HOST:
        return DlpackArray(native, name, retype)
    raise ValueError(
        f"{name} is a {type(native).__name__} on DLPack's device {int(kind)}:{index}, which is not "
        "supported: pass it through torch.from_dlpack or cupy.from_dlpack, or move it to the host"
    )


def _refuse_torch_stand_in(native: Tensor, name: str, retype: Retype | None) -> NoReturn:
    refuse_traced(native, name)


def _adopt_jax(native: Tensor, name: str, retype: Retype | None) -> Array:
    from ._jax import JaxArray, is_on_host

    return (
        DlpackArray(native, name, retype) if is_on_host(native) else JaxArray(native, name, retype)
    )


@lru_cache(maxsize=64)
def _adapter(kind: Any) -> Callable[[Tensor, str, Retype | None], Array]:
    if kind is np.ndarray:
        return NumpyArray
    tensor: Any = getattr(sys.modules.get("torch"), "Tensor", ())
    if issubclass(kind, tensor):
        # Fake, functional and distributed tensors: their values are not in their memory.
        stands_in = kind.__torch_dispatch__ is not tensor.__torch_dispatch__
        return _refuse_torch_stand_in if stands_in else _adopt_torch
    if issubclass(kind, getattr(sys.modules.get("torch.fx"), "Proxy", ())):
        return _refuse_torch_stand_in
    if any(issubclass(kind, getattr(sys.modules.get(home), own, ())) for home, own in _JAX_KINDS):
        return _adopt_jax
    if issubclass(kind, getattr(sys.modules.get("cupy"), "ndarray", ())):
        return CupyArray
    speaks_dlpack = hasattr(kind, "__dlpack__") and hasattr(kind, "__array_namespace__")
    return _adopt_dlpack if speaks_dlpack and not issubclass(kind, np.ndarray) else SequenceArray


def adopt(value: Tensor, name: str, retype: Retype | None = None) -> Array:
    """Describes an argument, without copying it unless `retype` changes its dtype."""
    kind: type = type(value)
    return _adapter(kind)(value, name, retype)


def adopt_beside(value: Tensor, name: str, other: Tensor, retype: Retype | None = None) -> Array:
    """For one of two arguments. If JAX traces the other, this one is part of its program too."""
    if not is_a(other, "jax.core", "Tracer"):
        return adopt(value, name, retype)
    from ._jax import JaxArray

    return JaxArray(sys.modules["jax"].numpy.asarray(value), name, retype)
