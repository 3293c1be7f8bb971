"""The example page, and every kernel family in its runner, in headless Chromium."""

import base64
import io
import os
import re
from pathlib import Path

import numpy as np
import pytest
import soundfile
from cli_support import CHECKOUT
from export_cases import CASES, cases_for
from export_checks import check_case
from export_support import export, run_export

import hopsize as hs
from accuracy import assert_as_accurate

SPEECH = Path(os.environ.get("HOPSIZE_SPEECH_DATA", "/usr/share/pocketsphinx/test/data/librivox"))
RUN = """async ([folder, sizes, inputs]) => {
  const { loadExport } = await import("./export-runner.js");
  window.device ??= await (await navigator.gpu.requestAdapter()).requestDevice();
  const run = (window[folder] ??= await loadExport(window.device, folder)).run;
  const convert = (all, one) =>
    Object.fromEntries(Object.entries(all).map(([name, value]) => [name, one(value)]));
  const outputs = await run(sizes, convert(inputs, (text) => Uint8Array.fromBase64(text)));
  return convert(outputs, ({ bytes }) => new Uint8Array(bytes).toBase64());
}"""


@pytest.fixture(scope="module")
def page(browser, site):
    """With the kernels that the page's own instructions make."""
    folder, address = site
    source = (folder / "index.html").read_text()
    (arguments,) = re.findall(r"hopsize export (.*) -o examples/web/kernels", source)
    run_export(arguments, folder / "kernels", check=True)
    page = browser.new_page(viewport={"width": 1200, "height": 720})
    page.set_default_timeout(120_000)
    page.goto(address)
    return page


def choose(page, name, content):
    page.set_input_files("#file", {"name": name, "mimeType": "audio/wav", "buffer": content})
    page.wait_for_selector("body:not([data-state=working], [data-state=waiting])")
    return page.get_attribute("body", "data-state"), page.inner_text("#status")


def wav(samples):
    content = io.BytesIO()
    soundfile.write(content, samples, 22050, "FLOAT", format="WAV")
    return content.getvalue()


def test_the_page_draws_the_cpus_numbers(page):
    path = SPEECH / "sense_and_sensibility_01_austen_64kb-0870.wav"
    if not path.exists():
        pytest.skip(f"no recording at {path}")
    # Stored at the page's rate, so that no resampler comes between the two results.
    speech = soundfile.read(path, dtype="float32")[0]
    state, status = choose(page, "<b>speech.wav", wav(np.stack([speech, 0 * speech], 1)))
    assert state == "done", status
    assert page.inner_text("#name") == "<b>speech.wav"

    def expected(y):
        return hs.power_to_db(hs.melspectrogram(y=y / 2, n_fft=1024, hop_length=256))

    shape, values = page.evaluate("[spectrogram.shape, [...spectrogram.values]]")
    actual = np.float32(values).reshape(shape)
    assert_as_accurate(actual, expected(speech), expected(speech.astype(np.float64)))
    page.screenshot(path=Path(os.environ.get("HOPSIZE_BUILD", CHECKOUT / "build")) / "web.png")


def test_a_tone_is_drawn_at_its_frequency(page):
    """In the second half of the time, as a bright line where its mel filter lies."""
    tone = np.sin(2 * np.pi * 4000 * np.arange(22050) / 22050) * np.repeat([0, 1], 11025)
    assert choose(page, "tone.wav", wav(tone))[0] == "done"
    width, pixels = page.evaluate("""() => {
      const canvas = document.querySelector("#picture");
      const image = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return [canvas.width, [...image.data]];
    }""")
    brightness = np.reshape(pixels, (-1, width, 4))[..., :3].sum(2)
    row = brightness[:, width * 3 // 4].argmax()
    assert np.ptp(brightness[:, : width // 3]) == 0
    picture = page.locator("#picture").bounding_box()
    label = page.locator("#frequencies >> text='4 kHz'").bounding_box()
    row_height = picture["height"] / len(brightness)
    drawn = picture["y"] + (row + 0.5) * row_height
    assert abs(label["y"] + label["height"] / 2 - drawn) <= row_height


def test_the_page_explains_a_file_that_is_no_audio(page):
    state, status = choose(page, "notes.txt", b"not audio")
    assert state == "failed"
    assert "notes.txt" in status
    assert "decode" in status


def test_the_page_explains_missing_kernels(browser, site):
    page = browser.new_page()
    page.route("**/kernels/*", lambda route: route.fulfill(status=404))
    page.goto(site[1])
    page.wait_for_selector("body[data-state=failed]")
    assert "hopsize export mel" in page.inner_text("body")


@pytest.mark.parametrize("name", cases_for("wgsl"))
def test_wgsl_matches_the_cpu_in_chromium(page, site, name):
    folder = export(CASES[name].arguments, "wgsl", site[0] / f"case-{name}")

    def run(given, inputs):
        texts = {key: base64.b64encode(value).decode() for key, value in inputs.items()}
        outputs = page.evaluate(RUN, [folder.name, given, texts])
        return {key: base64.b64decode(text) for key, text in outputs.items()}

    check_case(CASES[name], folder, run)
