"""Compares what a host makes of an export with the CPU's results."""

import numpy as np
from manifest_host import read_manifest, resolve_sizes, shape_of

from accuracy import error, wide

CLIPS = 3


def random_input(buffer, sizes, random):
    """Clips of different levels, so that none can take another's statistics."""
    shape = shape_of(buffer, sizes)
    if buffer["name"] == "lengths":
        samples = sizes["samples"]
        return np.resize(np.int32([samples + 7, samples * 3 // 5, 0, 1, -3, samples // 3]), shape)
    values = random.uniform(-1, 1, shape)
    if buffer["type"] == "complex64":
        values = values + 1j * random.uniform(-1, 1, shape)
    values = (values.T * np.linspace(1, 0.1, shape[0])).T * (
        32767 if buffer["type"] == "int16" else 1
    )
    return np.ascontiguousarray(values, buffer["type"])


def compute(case, inputs, given):
    results = case.reference(*inputs, **({"length": given["length"]} if "length" in given else {}))
    return results if isinstance(results, tuple) else (results,)


def assert_close(actual, single, double):
    """To 1e-6 of float64, or where a logarithm makes that impossible, twice the CPU's error."""
    assert actual.shape == double.shape
    is_number = ~np.isnan(double)
    np.testing.assert_array_equal(~np.isnan(actual), is_number)
    if not double[is_number].any():
        assert not actual[is_number].any()
        return
    actual, single, double = actual[is_number], single[is_number], double[is_number]
    assert error(actual, double) <= max(1e-6, 2 * error(single.astype(actual.dtype), double))


def check_run(case, folder, given, run):
    manifest = read_manifest(folder)
    sizes = resolve_sizes(manifest, given)
    given = {name: sizes[name] for name in given if name in sizes}
    random = np.random.default_rng(0)
    inputs = {
        b["name"]: random_input(b, sizes, random)
        for b in manifest["buffers"]
        if b["role"] == "input"
    }
    results = run(given, {name: array.tobytes() for name, array in inputs.items()})

    exact = [
        x if name == "lengths" else wide(x) / (32768 if x.dtype == np.int16 else 1)
        for name, x in inputs.items()
    ]
    outputs = [b for b in manifest["buffers"] if b["role"] == "output"]
    expected = compute(case, inputs.values(), given), compute(case, exact, given)
    for buffer, single, double in zip(outputs, *expected, strict=True):
        shape = shape_of(buffer, sizes)
        actual = np.frombuffer(results[buffer["name"]], buffer["type"], np.prod(shape))
        assert_close(actual.reshape(shape), single, double)


def check_case(case, folder, run):
    """`run` takes the caller's sizes and the inputs' bytes, and returns the outputs'."""
    for given in (case.sizes, *case.more_sizes):
        check_run(case, folder, {"clips": CLIPS} | given, run)
    least = {size["name"]: "min" for size in read_manifest(folder)["sizes"] if "min" in size}
    check_run(case, folder, least, run)
