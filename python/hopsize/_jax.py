"""JAX's traced arrays, and those on a card. An operation on them is a custom call of XLA's, which
`xla.cpp` runs on XLA's own stream."""

from __future__ import annotations

import copy
import hashlib
from collections.abc import Callable, Sequence
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from . import _core
from ._arrays import (
    ITEM_SIZES,
    Array,
    Retype,
    Shape,
    Tensor,
    View,
    batched,
    dense_strides,
    refuse_dtype,
    require_lengths,
)
from ._counting import results_of
from ._frameworks import NumpyArray
from ._plans import Plan, Table, scratch_words

# The number is the version of the attributes, which a serialized program keeps.
_TARGET = "hopsize_1"
jax.ffi.register_ffi_target(_TARGET, _core.xla_handler(False), platform="cpu")
jax.ffi.register_ffi_target(_TARGET, _core.xla_handler(True), platform="CUDA")

# Their plans are not all that they compute. Any other plan refuses by itself.
_WITHOUT_GRADIENT = dict.fromkeys(
    ("welch", "peaks", "estimate", "estimate_peaks"), "Welch's estimate"
) | {
    "two_sided": "a two-sided stft",
    "hilbert": "hilbert",
    "griffinlim": "Griffin-Lim",
}


def is_traced(native: Any) -> bool:
    return isinstance(native, jax.core.Tracer)


def is_on_host(native: Tensor) -> bool:
    return not is_traced(native) and [each.platform for each in native.devices()] == ["cpu"]


class _Buffer(NamedTuple):
    """A dense array, and the view that an operation takes of it."""

    shape: Shape
    dtype: str
    clips: int
    clip_shape: Shape
    is_swapped: bool

    @classmethod
    def of(cls, view: View, axes: int) -> _Buffer:
        _, dtype, shape, strides, _, owner = view
        is_swapped = axes == 2 and strides is not None and strides[-1] != 1
        return cls(owner.shape, dtype, prod(shape[:-axes]), shape[-axes:], is_swapped)

    def layout(self) -> tuple[int, ...]:
        rows, columns = (-1, *self.clip_shape)[-2:]
        return len(self.shape), self.clips, rows, columns, self.is_swapped

    def empty_view(self) -> View:
        return 0, self.dtype, (0, *self.clip_shape), None, False, None


def _attribute(value: Any) -> Any:
    if isinstance(value, Table):
        return np.frombuffer(value.data)
    if isinstance(value, (int, float)):
        return np.float64(value) if isinstance(value, float) else np.int64(value)
    return "none" if value is None else value


def _custom_call(
    plan: Plan, inputs: Sequence[_Buffer], results: Sequence[_Buffer], how: dict[str, Any]
) -> Callable[..., Any]:
    options = plan.keywords(lambda table: table)
    digest = hashlib.sha256(repr((plan.kind, _exactly(options))).encode()).hexdigest()
    attributes = {name: _attribute(value) for name, value in how.items() if value is not None} | {
        "kind": plan.kind,
        "digest": digest,
        "layouts": np.array([each.layout() for each in (*inputs, *results)], np.float64).ravel(),
    }
    for name, value in options.items():
        attributes[f"option_{name}"] = _attribute(value)
        if isinstance(value, Table) and len(value.shape) == 2:
            attributes[f"columns_{name}"] = np.int64(value.shape[1])
    shapes = [jax.ShapeDtypeStruct(each.shape, jnp.dtype(each.dtype)) for each in results]
    call = jax.ffi.ffi_call(_TARGET, shapes, vmap_method="broadcast_all")
    return lambda *arrays: call(*arrays, **attributes)


def _exactly(options: dict[str, Any]) -> dict[str, Any]:
    return {
        name: tuple(each) if isinstance(each, Table) else each for name, each in options.items()
    }


def _decibels(x: Tensor, options: Any) -> Tensor:
    """Up to a constant."""
    x = jnp.abs(x) if options.get("absolute") or jnp.iscomplexobj(x) else x
    levels = options.get("multiplier", 10) * jnp.log10(jnp.maximum(x, options["amin"]))
    largest = levels.max(-1, keepdims=True)
    if options["top_db"] is not None:
        levels = jnp.maximum(levels, largest - options["top_db"])
    return levels - largest if options["ref"] is None else levels


def _gradients(
    plan: Plan,
    inputs: Sequence[_Buffer],
    result: _Buffer,
    how: dict[str, Any],
    arrays: Sequence[Tensor],
    gradient: Tensor,
) -> tuple[Tensor | None, ...]:
    source, x = inputs[0], arrays[0]
    real = "float64" if source.dtype in ("float64", "complex128") else "float32"
    complex_ = "complex128" if real == "float64" else "complex64"
    if plan.kind in _WITHOUT_GRADIENT:
        raise NotImplementedError(f"hopsize has no gradient for {_WITHOUT_GRADIENT[plan.kind]}")
    if plan.kind == "decibels":
        rows = source.clips, *source.clip_shape
        wide = complex_ if jnp.iscomplexobj(x) else real
        pull = jax.vjp(lambda x: _decibels(x.reshape(rows).astype(wide), plan.options), x)[1]
        pulled: tuple[Tensor] = pull(gradient.reshape(rows))
        return pulled
    given = result._replace(dtype=complex_ if plan.is_complex else real)
    wanted = source._replace(dtype=complex_ if plan.takes_complex else real)
    is_ragged = how["lengths"] is not None
    items = 1 if plan.kind == "irfft" else source.clip_shape[0]
    words = scratch_words(plan, source.clips, items, is_ragged, how["pad_to"])
    scratch = _Buffer((words,), real, 1, (words,), False)
    call = _custom_call(plan, (source, given), (wanted, scratch), how | {"backward": 1})
    # JAX's cotangents are the conjugates of the usual gradients.
    slope = call(x, gradient.astype(given.dtype).conj(), *arrays[len(inputs) :])[0].conj()
    if len(inputs) == 1:
        return slope.astype(x.dtype), *[None] * (len(arrays) - 1)

    def spectra(magnitude: Tensor, phase: Tensor) -> Tensor:
        radius = jnp.exp(magnitude.astype(real)) if plan.kind == "log_polar" else magnitude
        return radius * jnp.exp(1j * phase.astype(real))

    both: tuple[Tensor, Tensor] = jax.vjp(spectra, *arrays)[1](slope)
    return both


@lru_cache(maxsize=128)
def _function(
    plan: Plan, inputs: tuple[_Buffer, ...], results: tuple[_Buffer, ...], **how: Any
) -> Callable[..., Any]:
    # With no clips, the plan checks all else, so that a refusal comes now and is a ValueError.
    views = ([each.empty_view() for each in side] for side in (inputs, results))
    plan.run(next(views), next(views), (), how["pad_to"], how["seed"], (1, 0))
    if isinstance(how["lengths"], tuple):
        how["lengths"] = np.array(how["lengths"], np.float64)
    call = _custom_call(plan, inputs, results, how)
    function = jax.custom_vjp(call)
    function.defvjp(
        lambda *arrays: (call(*arrays), arrays),
        lambda arrays, slopes: _gradients(plan, inputs, results[0], how, arrays, slopes[0]),
    )
    compiled: Callable[..., Any] = jax.jit(function)
    return compiled


class _Pending:
    """A result, until its operation has been called."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.array: Tensor = None
        self.swap: tuple[int, int] | None = None

    def swapaxes(self, first: int, second: int) -> _Pending:
        self.swap = first, second
        return self


class _Copied(NumpyArray):
    """An array on a card, by way of the host."""

    __slots__ = ("card",)

    def __init__(self, native: Tensor, name: str) -> None:
        self.card = native.device
        super().__init__(np.asarray(native), name)

    def where(self, device: Any) -> str:
        return f"cuda:{self.card.local_hardware_id}" if device is None else str(device)

    def export(self, result: Tensor) -> Tensor:
        return jax.device_put(result, self.card)


class JaxArray(Array):
    """JAX has no strided views, so they are only described: `native` keeps its shape."""

    __slots__ = ("wanted",)
    framework = "JAX"
    has_views = False

    def __init__(self, native: Tensor, name: str, retype: Retype | None = None) -> None:
        self.dtype = native.dtype.name
        has_doubles = jax.config.jax_enable_x64 and jax.default_backend() == "cpu"
        if retype and (wanted := retype(self.dtype, has_doubles)) != self.dtype:
            native, self.dtype = native.astype(wanted), wanted
        if self.dtype not in ITEM_SIZES:
            raise refuse_dtype(name, native.dtype)
        self.native = native
        self.name = name
        self.address = 0
        self.shape = native.shape
        self.strides = dense_strides(self.shape)
        self.device = "XLA's device"
        self.wanted = "any"

    def _seen_as(self, shape: Shape, strides: Shape) -> Array:
        twin = copy.copy(self)
        twin.shape, twin.strides = shape, strides
        return twin

    def swapped(self, first: int = -1, second: int = -2) -> Array:
        if (first, second) != (-1, -2):
            return super().swapped(first, second)
        *batch, rows, columns = self.shape
        return self._seen_as((*batch, columns, rows), (*self.strides[:-2], *self.strides[:-3:-1]))

    def reshaped(self, shape: Shape) -> Array:
        return self._seen_as(shape, dense_strides(shape))

    def view(self, axes: int) -> View:
        return 0, self.dtype, batched(self.shape, axes), self.strides, True, self.native

    def allocate(self, shape: Shape, dtype: str) -> tuple[Tensor, int]:
        return _Pending(shape), 0

    def resized(self, size: int) -> Array:
        padding = [(0, 0)] * (len(self.shape) - 1) + [(0, size - self.shape[-1])]
        return self.sibling(jnp.pad(self.native, padding))

    def from_numpy(self, values: Any) -> Tensor:
        if is_traced(self.native) or len(self.native.devices()) > 1:
            return jnp.asarray(values)
        return jax.device_put(values, self.native.device)

    def where(self, device: Any) -> str:
        """Plans made here only describe. XLA's handler makes its own, where the arrays then are."""
        self.wanted = "any" if device is None else str(device)
        return "cpu"

    def lengths(self, lengths: Any) -> Any:
        if is_traced(lengths):
            require_lengths(lengths, self.shape[:-1])
            return lengths
        sizes = super().lengths(lengths)
        if not all(0 <= size <= self.shape[-1] for size in sizes):
            raise ValueError(f"lengths={sizes} must be from 0 to the {self.shape[-1]} samples")
        return sizes

    def own_results(self, plan: Plan, lengths: Any, pad_to: int | None = None) -> Tensor:
        if not is_traced(lengths):
            return super().own_results(plan, lengths, pad_to)
        counts = results_of(plan, lengths.astype(int), pad_to, jnp.maximum, jnp.minimum)
        return jnp.where(lengths > 0, counts, plan.own_results(0, pad_to))

    def run(
        self,
        plan: Plan,
        inputs: Sequence[View],
        results: Sequence[View],
        threads: int | None,
        lengths: Any = (),
        pad_to: int | None = None,
        seed: int | None = None,
    ) -> None:
        arrays = [view[-1] for view in inputs]
        if is_traced(lengths):
            arrays.append(lengths.astype(jnp.int32))
        function = _function(
            plan,
            tuple(_Buffer.of(view, len(view[2]) - 1) for view in inputs),
            tuple(_Buffer.of(view, plan.result_axes) for view in results),
            device=self.wanted,
            threads=self.how(threads)[0],
            lengths="operand" if is_traced(lengths) else tuple(lengths) or None,
            pad_to=pad_to,
            seed=seed,
        )
        for view, array in zip(results, function(*arrays), strict=True):
            view[-1].array = array

    def export(self, result: Tensor) -> Tensor:
        if not isinstance(result, _Pending):
            return result
        return result.array if result.swap is None else result.array.swapaxes(*result.swap)

    def addressable(self) -> Array:
        if is_traced(self.native):
            raise ValueError(
                f"{self.name} is being traced by JAX, but a stream keeps its state outside JAX: "
                "call it outside jax.jit, jax.vmap and jax.grad"
            )
        return _Copied(self.native, self.name)

    def require_writable(self) -> None:
        raise ValueError(f"{self.name} must be an array of NumPy, torch or CuPy")
