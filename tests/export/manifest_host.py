"""Runs an export as an engine would: from docs/export.md and the folder, without hopsize."""

import functools
import importlib
import json
import operator
from pathlib import Path

import numpy as np


def divide(a, b):
    assert a >= 0, "hosts would round differently"
    return a // b


OPERATORS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": divide,
    "ceil_div": lambda a, b: divide(a + b - 1, b),
    "min": min,
    "max": max,
}
# Every buffer starts as NaNs and is followed by more, which no kernel may touch.
POISON = b"\xff"
GUARD = POISON * 256


class UnavailableError(Exception):
    """This machine has no such device."""


def evaluate(formula, sizes):
    if isinstance(formula, list):
        name, a, b = formula
        return OPERATORS[name](evaluate(a, sizes), evaluate(b, sizes))
    return sizes[formula] if isinstance(formula, str) else formula


def read_manifest(folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    takes_lengths = any(buffer["name"] == "lengths" for buffer in manifest["buffers"])
    assert (manifest["format"], manifest["version"]) == ("hopsize-export", 1 + takes_lengths)
    return manifest


def resolve_sizes(manifest, given):
    """A given size may also be "min" or "max"."""
    sizes = {}
    for size in manifest["sizes"]:
        name = size["name"]
        if "value" in size:
            sizes[name] = evaluate(size["value"], sizes)
            continue
        wanted = given.get(name, "default")
        sizes[name] = evaluate(size.get(wanted, wanted), sizes)
        assert evaluate(size["min"], sizes) <= sizes[name] <= evaluate(size["max"], sizes), name
    return sizes


def shape_of(buffer, sizes):
    return [evaluate(length, sizes) for length in buffer["shape"]]


@functools.cache
def open_device(language):
    api = {"glsl": "vulkan", "spirv": "vulkan"}.get(language, language)
    return importlib.import_module(f"{api}_device").Device()


@functools.cache
def load_kernel(folder, index):
    manifest = read_manifest(folder)
    step = manifest["steps"][index]
    return open_device(manifest["language"]).load(folder / step["file"], step, manifest)


def run(folder, given, inputs, max_groups):
    """From the inputs' bytes to the outputs', by name."""
    manifest = read_manifest(folder)
    device = open_device(manifest["language"])
    sizes = resolve_sizes(manifest, given)
    buffers = {}
    for buffer in manifest["buffers"]:
        size = evaluate(buffer["bytes"], sizes)
        table = (folder / buffer["file"]).read_bytes() if buffer["role"] == "table" else b""
        contents = inputs.get(buffer["name"], table)
        assert len(contents) <= size
        buffers[buffer["name"]] = device.upload(contents.ljust(size, POISON) + GUARD)

    for index, step in enumerate(manifest["steps"]):
        launch = load_kernel(folder, index)
        bindings = [buffers[binding["buffer"]] for binding in step["bindings"]]
        groups, at_once = evaluate(step["groups"], sizes), min(step["max_groups"], max_groups)
        for first in range(0, groups, at_once):
            known = sizes | {"first_group": first}
            parameters = np.int32([evaluate(p["value"], known) for p in step["parameters"]])
            launch(min(at_once, groups - first), bindings, parameters)

    results = {name: device.download(buffer) for name, buffer in buffers.items()}
    assert all(contents.endswith(GUARD) for contents in results.values())
    libraries = Path("/proc/self/maps").read_text()
    assert "libhopsize" not in libraries
    assert "hopsize/_core" not in libraries
    return {b["name"]: results[b["name"]] for b in manifest["buffers"] if b["role"] == "output"}
