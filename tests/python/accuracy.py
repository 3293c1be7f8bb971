"""The accuracy rules."""

import numpy as np


def wide(x):
    return x.astype(np.promote_types(x.dtype, np.float64))


def error(actual, expected):
    """Relative, in the L2 norm."""
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert actual.shape == expected.shape
    return np.linalg.norm(wide(actual) - expected) / np.linalg.norm(expected)


def assert_accurate(actual, expected, limit=1e-6):
    """A float32 result against one in float64."""
    assert expected.dtype in (np.float64, np.complex128)
    assert actual.dtype == (np.complex64 if np.iscomplexobj(expected) else np.float32)
    assert error(actual, expected) <= limit, f"{error(actual, expected):.2e} > {limit:.2e}"


def assert_as_accurate(actual, own_float32, expected):
    """Logarithms magnify the error of weak bins, so the limit is twice that of plain float32."""
    assert_accurate(actual, expected, 2 * error(own_float32, expected))


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)
