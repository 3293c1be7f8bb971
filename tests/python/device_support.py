"""Which devices the tests run on."""

import os

import pytest

import hopsize as hs


def listed(variable):
    names = [name for name in os.environ.get(variable, "").split(",") if name]
    return [name.strip() for name in names]


def require(device):
    """Skips for an absent device, or fails if HOPSIZE_REQUIRE names it."""
    backend = device.partition(":")[0]
    if not any(name.startswith(device) for name in hs.devices()):
        if backend in listed("HOPSIZE_REQUIRE"):
            pytest.fail(f"HOPSIZE_REQUIRE names {backend}, but the devices are {hs.devices()}")
        pytest.skip(f"no {device} device")
    return device
