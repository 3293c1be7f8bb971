import itertools
import json
import math
import re
import resource

import pytest
from cli_support import CHECKOUT
from export_cases import CASES
from export_support import export, run_export
from manifest_host import evaluate, read_manifest, resolve_sizes, shape_of

SMALL = "mel --n-fft 64 --n-mels 4 --language wgsl"


def contents(folder):
    return {
        str(path.relative_to(folder)): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }


def assert_refused(arguments, folder, status, words, **options):
    before = contents(folder.parent)
    result = run_export(arguments, folder, **options)
    assert result.returncode == status
    assert words in result.stderr
    assert contents(folder.parent) == before


def assert_fits_32_bits(manifest, sizes):
    for buffer in manifest["buffers"]:
        words = evaluate(buffer["bytes"], sizes) // 4
        assert 0 < words < 2**31
        assert "shape" not in buffer or 0 < math.prod(shape_of(buffer, sizes)) < 2**30
    for step in manifest["steps"]:
        groups = evaluate(step["groups"], sizes)
        assert 0 < groups < 2**31
        for parameter in step["parameters"]:
            assert 0 <= evaluate(parameter["value"], sizes | {"first_group": groups}) < 2**31


@pytest.mark.parametrize("name", CASES)
def test_indices_fit_32_bits_at_the_limits(name, tmp_path):
    manifest = read_manifest(export(CASES[name].arguments, "opencl", tmp_path))
    for clips, others in itertools.product(["min", "max"], repeat=2):
        given = {size["name"]: others for size in manifest["sizes"]} | {"clips": clips}
        assert_fits_32_bits(manifest, resolve_sizes(manifest, given))


def test_the_folder_holds_what_the_manifest_lists_and_no_path_or_time(tmp_path):
    first, second = (export("mfcc", "glsl", tmp_path / name) for name in ("a", "b c's é"))
    manifest = read_manifest(first)
    listed = {entry.get("file") for entry in manifest["steps"] + manifest["buffers"]} - {None}
    assert set(contents(first)) == listed | {"manifest.json", manifest["license_file"]}
    assert contents(first) == contents(second)


@pytest.mark.parametrize("language", ["cuda", "opencl", "glsl", "wgsl", "metal"])
def test_the_licence_goes_with_each_kernel(language, tmp_path):
    manifest = read_manifest(export("decibels", language, tmp_path))
    terms = (CHECKOUT / "LICENSE").read_text()
    assert (tmp_path / manifest["license_file"]).read_text() == terms
    for step in manifest["steps"]:
        notice, identifier = (tmp_path / step["file"]).read_text().splitlines()[:2]
        assert notice == f"// {terms.splitlines()[2]}"
        assert identifier == "// SPDX-License-Identifier: MIT"


STAGES = {
    "whisper": ["window", "real DFT", "power", "filterbank", "logarithm", "maximum"],
    "stack": ["trend", "Pre-emphasis", "mean", "deviation", "Stacking"],
    "steps": ["Dither", "Deltas"],
    "fixed": ["fixed mean"],
    "resample": ["DFT", "Resampling", "Inverse"],
    "resampled": ["Resampling"],
    "mfcc": ["logarithm", "maximum", "DCT"],
    "bands": ["filterbank"],
    "polar": ["phase", "Inverse", "Overlap-add"],
    "peaks": ["sum", "power", "mean", "peak"],
    "decibels": ["magnitude", "logarithm", "maximum"],
}


@pytest.mark.parametrize("name", CASES)
def test_each_stage_has_a_comment(name, tmp_path):
    steps = read_manifest(export(CASES[name].arguments, "opencl", tmp_path))["steps"]
    comments = [re.findall(r"^ +// (.*)", (tmp_path / s["file"]).read_text(), re.M) for s in steps]
    assert all(comments)
    in_order = ".*".join(STAGES.get(name, []))
    assert re.search(in_order, " ".join(itertools.chain(*comments)))


def test_an_export_without_a_licence_file_is_replaced_unless_one_was_added(tmp_path):
    folder = tmp_path / "out"
    manifest = read_manifest(export("decibels", "glsl", folder))
    del manifest["license_file"]
    (folder / "manifest.json").write_text(json.dumps(manifest))
    assert_refused(SMALL, folder, 1, '"LICENSE", which is no part of an export')
    (folder / "LICENSE").unlink()
    run_export(SMALL, folder, check=True)


def test_the_manifest_describes_the_arrays(tmp_path):
    manifest = read_manifest(export("features --preset whisper-128 --name asr", "cuda", tmp_path))
    arrays = {b["name"]: (b["axes"], b["shape"]) for b in manifest["buffers"] if "shape" in b}
    assert arrays == {
        "signal": (["clips", "samples"], ["clips", "samples"]),
        "out": (["clips", "mels", "frames"], ["clips", 128, "frames"]),
    }
    assert all(step["entry_point"].startswith("hopsize_asr_") for step in manifest["steps"])
    properties = manifest["properties"]
    assert (properties["sr"], properties["n_fft"], properties["hop_length"]) == (16000, 400, 160)
    assert len(properties["filter_frequencies"]) == 128


@pytest.mark.parametrize(
    "arguments",
    ["features --preset whisper-80 --input-sr 48000", "resample --orig-sr 48000 --target-sr 16000"],
)
def test_kernels_that_resample_state_both_rates(tmp_path, arguments):
    export(arguments, "cuda", tmp_path)
    properties = read_manifest(tmp_path)["properties"]
    assert (properties["input_sr"], properties["sr"]) == (48000, 16000)


def test_16_bit_stores_name_their_vulkan_feature(tmp_path):
    for option, features in [("input", []), ("output", ["storageBuffer16BitAccess"])]:
        export(f"spectrogram --n-fft 8 --{option}-type bfloat16", "glsl", tmp_path)
        assert read_manifest(tmp_path)["device_features"] == features


def test_empty_filters_give_a_warning_and_no_frequency(tmp_path):
    result = run_export("mel --n-fft 400 --sr 16000 --htk --language glsl", tmp_path)
    assert "warning" in result.stderr
    assert None in read_manifest(tmp_path)["properties"]["filter_frequencies"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("mel", "--language"),
        ("mel --language hlsl", "must be one of: cuda, opencl"),
        ("mel --language glsl --n-fft 1", "n_fft=1"),
        ("mel --language glsl --name a*/b", "--name"),
        ("mel --language glsl --top-db 3", "needs --db"),
        ("mel --language glsl --max-shared-bytes 100", "16384"),
        ("mel --language wgsl --output-type float16", "only float32"),
        ("features --language glsl --preset whisper-80 --pad-to 10", "pad_to=10"),
        ("istft --language glsl --n-fft 16 --hop-length 17", "hop_length=17"),
        ("resample --language glsl --orig-sr 96001 --target-sr 48000 --lengths", "96001 to 48000"),
        ("rfft --language glsl --n 2000000", "n=2000000"),
        ("welch --language glsl --interpolate", "peaks"),
        ("welch --language glsl -k 2 --mode bins --interpolate", "maxima"),
        ("welch --language glsl --spectra split --input-type int16", "int16"),
        ("col2im --language glsl --kernel-size 2 --stride 1 --channels 0", "channels=0"),
        (
            "col2im --language glsl --kernel-size 65536 --stride 1 --channels 99999",
            "channels=99999",
        ),
        ("decibels --language glsl --amin 0", "amin=0"),
        ("decibels --language glsl --input-type int16", "must be one of"),
    ],
)
def test_bad_options_leave_an_earlier_export_alone(arguments, words, tmp_path):
    run_export(SMALL, tmp_path / "out", check=True)
    assert_refused(arguments, tmp_path / "out", 2, words)


def test_an_earlier_export_is_replaced_whole_even_through_a_link(tmp_path):
    export("mfcc", "opencl", tmp_path / "real")
    (tmp_path / "link").symlink_to("real")
    run_export(SMALL, f"{tmp_path}/link/", check=True)
    run_export(SMALL, f"{tmp_path}/fresh/", check=True)
    assert (tmp_path / "link").is_symlink()
    assert contents(tmp_path / "real") == contents(tmp_path / "fresh")
    assert len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize("was_export", [True, False])
@pytest.mark.parametrize("name", ["notes.txt", "manifest.json"])
def test_a_folder_with_other_files_is_refused(was_export, name, tmp_path):
    folder = tmp_path / "out"
    folder.mkdir()
    if was_export:
        run_export(SMALL, folder, check=True)
    (folder / name).write_text('{"name": "mine"}')
    assert_refused(SMALL, folder, 1, "no part of an export")


def test_other_places_are_refused(tmp_path):
    (tmp_path / "file").write_text("mine")
    assert_refused(SMALL, tmp_path / "file", 1, "not a folder")
    assert_refused(SMALL, tmp_path / "missing" / "out", 1, "does not exist")
    (tmp_path / "here").mkdir()
    assert_refused(SMALL, tmp_path / "here", 1, "current folder", cwd=tmp_path / "here")


def test_a_failed_write_keeps_the_earlier_export(tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))

    run_export(SMALL, tmp_path / "out", check=True)
    assert_refused("mel --language glsl", tmp_path / "out", 1, "too large", preexec_fn=limit_files)
