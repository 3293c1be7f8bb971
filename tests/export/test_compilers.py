"""The languages that a machine without a GPU can only compile or inspect."""

import re
import shutil
import subprocess

import pytest
from export_cases import CASES, cases_for
from export_support import export, unavailable
from manifest_host import read_manifest


def steps_of(arguments, language, folder):
    manifest = read_manifest(export(arguments, language, folder))
    return [(folder / step["file"], step, manifest) for step in manifest["steps"]]


@pytest.fixture(scope="module")
def nvrtc():
    try:
        from cuda.bindings import nvrtc

        nvrtc.nvrtcVersion()
    except (ImportError, RuntimeError) as error:
        unavailable("nvrtc", error)
    return nvrtc


def compile_cuda(nvrtc, path, manifest):
    """To PTX."""
    _, program = nvrtc.nvrtcCreateProgram(path.read_bytes(), path.name.encode(), 0, [], [])
    options = [o.encode() for o in ["-arch=compute_80", *manifest["compiler_options"]]]
    (status,) = nvrtc.nvrtcCompileProgram(program, len(options), options)
    log = bytearray(nvrtc.nvrtcGetProgramLogSize(program)[1])
    nvrtc.nvrtcGetProgramLog(program, log)
    assert (status, log.rstrip(b"\0").decode()) == (nvrtc.nvrtcResult.NVRTC_SUCCESS, "")
    ptx = bytearray(nvrtc.nvrtcGetPTXSize(program)[1])
    nvrtc.nvrtcGetPTX(program, ptx)
    return ptx.decode()


@pytest.mark.parametrize("name", cases_for("cuda"))
def test_nvrtc_compiles_cuda_without_a_warning(nvrtc, name, tmp_path):
    for path, step, manifest in steps_of(CASES[name].arguments, "cuda", tmp_path):
        ptx = compile_cuda(nvrtc, path, manifest)
        arguments = re.findall(rf"\.param \.u(\d+) [^,]*?{step['entry_point']}_param", ptx)
        assert arguments == ["64"] * len(step["bindings"]) + ["32"] * len(step["parameters"])


def test_cuda_asks_for_shared_memory_above_48_kib(tmp_path):
    ((path, step, _),) = steps_of("rfft --n 16384 --max-shared-bytes 99000", "cuda", tmp_path)
    assert 48 << 10 < step["dynamic_shared_bytes"] <= 99000
    assert "extern __shared__" in path.read_text()


def test_a_limit_between_whole_vectors_gives_the_kernel_of_the_one_below(tmp_path):
    bands = "bands --sr 44100 --n-fft 5625 --hop-length 4000 --max-shared-bytes"
    texts = [
        [path.read_text() for path, _, _ in steps_of(f"{bands} {limit}", "opencl", tmp_path)]
        for limit in (22992, 23000)
    ]
    assert texts[0] == texts[1]


@pytest.mark.parametrize("name", CASES)
def test_spirv_is_valid(name, tmp_path):
    if not shutil.which("spirv-val"):
        unavailable("vulkan", "spirv-val is not installed")
    for path, _, _ in steps_of(CASES[name].arguments, "spirv", tmp_path):
        subprocess.run(["spirv-val", "--target-env", "vulkan1.1", path], check=True)


@pytest.mark.parametrize("name", CASES)
def test_metal_declares_what_the_manifest_says(name, tmp_path):
    """Only the text is checked: no Metal compiler runs here."""
    for path, step, _ in steps_of(CASES[name].arguments, "metal", tmp_path):
        source = path.read_text()
        (signature,) = re.findall(rf"^kernel void {step['entry_point']}\((.*)\)$", source, re.M)
        buffers = re.findall(r"([a-z ]+) \w+& \w+ \[\[buffer\((\d+)\)\]\]", signature)
        spaces = {int(index): space.replace("volatile", "").strip() for space, index in buffers}
        wanted = ["const device" if b["access"] == "read" else "device" for b in step["bindings"]]
        assert spaces == dict(enumerate([*wanted, "constant"]))
        (fields,) = re.findall(r"struct Parameters\n{(.*?)}", source, re.DOTALL)
        names = [field.lstrip("_") for field in re.findall(r"int (\w+);", fields)]
        assert names == [parameter["name"] for parameter in step["parameters"]]
        assert "optnone" not in source
        assert "not tested with Apple's compiler" in source
