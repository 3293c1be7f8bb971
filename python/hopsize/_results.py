"""Where a result goes: a fresh array, or the caller's `out`."""

from typing import Any

from ._arrays import ITEM_SIZES, Array, Shape, Tensor, View, batched
from ._checks import dtype_name
from ._frameworks import adopt


def requested_dtype(dtype: Any) -> str:
    name = dtype_name(dtype)
    if name not in ITEM_SIZES:
        raise ValueError(f"dtype={name!r} must be one of: {', '.join(ITEM_SIZES)}")
    return name


def fresh(like: Array, shape: Shape, axes: int, dtype: str) -> tuple[Tensor, View]:
    """A dense array, and its view as [batch, the last `axes` axes]."""
    result, address = like.allocate(shape, dtype)
    flat = shape if len(shape) <= axes + 1 else batched(shape, axes)
    return result, (address, dtype, flat, None, like.device != "cpu", result)


def checked_out(out: Tensor, like: Array, shape: Shape, dtype: Any = None) -> Array:
    target = adopt(out, "out")
    target.require_beside(like)
    target.require_writable()
    if target.native is not out:
        raise ValueError(f"out must be a plain, aligned array, not this {type(out).__name__}")
    if target.shape != shape:
        raise ValueError(f"out has shape {target.shape}, but the result has shape {shape}")
    if dtype is not None and requested_dtype(dtype) != target.dtype:
        raise ValueError(f"out has dtype {target.dtype}, but dtype={requested_dtype(dtype)!r}")
    target.mark_written()
    return target


def writable_view(target: Array, axes: int) -> View:
    view = target.view(axes)
    if view[0] != target.address and 0 not in target.shape:
        raise ValueError(
            f"out has strides {target.strides}, but its batch axes must merge into one, "
            "as a C-ordered array's do"
        )
    return view


def destination(
    like: Array,
    shape: Shape,
    axes: int,
    default_dtype: str,
    out: Tensor | None,
    dtype: Any = None,
    swap: int | None = None,
) -> tuple[Tensor, View]:
    """The array to return, and the view to fill, which has `shape`.

    With `swap`, the caller sees that axis exchanged with the last one.
    """
    if out is None:
        name = default_dtype if dtype is None else requested_dtype(dtype)
        if name in ("float64", "complex128") and like.real_dtype != "float64":
            raise ValueError(f"dtype={name!r} needs float64 input, but {like.name} is {like.dtype}")
        if swap == -2 and axes == 2 and not like.has_views:
            *batch, rows, columns = shape
            result, address = like.allocate((*batch, columns, rows), name)
            strides = rows * columns, 1, rows
            return result, (address, name, batched(shape, 2), strides, True, result)
        result, view = fresh(like, shape, axes, name)
        return result if swap is None else result.swapaxes(swap, -1), view
    if swap is None:
        return out, writable_view(checked_out(out, like, shape, dtype), axes)
    seen = list(shape)
    seen[swap], seen[-1] = seen[-1], seen[swap]
    return out, writable_view(checked_out(out, like, tuple(seen), dtype).swapped(swap, -1), axes)
