"""How JAX's versions describe an array on a card, without a card."""

from types import SimpleNamespace as Fields

import numpy as np
import pytest

from hopsize._jax_cuda import JaxCudaArray

ORDER = Fields(major_to_minor=(2, 0, 1))
VERSIONS = {
    "0.4.32 to 0.6.1": {"layout": Fields(device_local_layout=ORDER)},
    "0.6.2": {"format": Fields(device_local_layout=ORDER)},
    "from 0.7": {"format": Fields(layout=ORDER)},
}


@pytest.mark.parametrize("version", VERSIONS)
def test_strides_follow_the_layout(version):
    array = Fields(
        dtype=np.dtype("float32"),
        shape=(2, 3, 5),
        block_until_ready=lambda: array,
        unsafe_buffer_pointer=lambda: 4096,
        __dlpack_device__=lambda: (2, 0),
        **VERSIONS[version],
    )
    assert JaxCudaArray(array, "y").strides == (3, 1, 6)
