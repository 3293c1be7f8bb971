"""The example page in headless Chromium, from the site that `make site` builds."""

import io
import os
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import soundfile
from browser_support import chromium, served
from cli_support import CHECKOUT

import hopsize as hs
from accuracy import assert_as_accurate, wide

BUILD = Path(os.environ.get("HOPSIZE_BUILD", CHECKOUT / "build"))
SPEECH = Path(os.environ.get("HOPSIZE_SPEECH_DATA", "/usr/share/pocketsphinx/test/data/librivox"))
RATE = 48000


def tone(hertz, seconds=1):
    return np.sin(2 * np.pi * hertz * np.arange(seconds * RATE) / RATE) / 2


def wav(samples, subtype="FLOAT"):
    content = io.BytesIO()
    soundfile.write(content, samples, RATE, subtype, format="WAV")
    return content.getvalue()


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    heard = tmp_path_factory.mktemp("microphone") / "tone.wav"
    heard.write_bytes(wav(tone(4000), "PCM_16"))
    flags = "ui-for-media-stream", "device-for-media-stream"
    with chromium(
        *(f"--use-fake-{flag}" for flag in flags), f"--use-file-for-fake-audio-capture={heard}"
    ) as browser:
        yield browser


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(viewport={"width": 1280, "height": 860}), []
    page.set_default_timeout(30_000)
    page.on("pageerror", errors.append)
    with served(BUILD / "web") as address:
        page.goto(address)
        yield page
    page.close()
    assert not errors


def outcome(page):
    page.wait_for_selector("body:not([data-state=working], [data-state=waiting])")
    return page.get_attribute("body", "data-state"), page.inner_text("#status")


def drop(page, name, content):
    files = page.evaluate_handle(
        """([name, hex]) => {
          const files = new DataTransfer();
          files.items.add(new File([Uint8Array.fromHex(hex)], name));
          return files;
        }""",
        [name, content.hex()],
    )
    page.dispatch_event("main", "drop", {"dataTransfer": files})
    return outcome(page)


def pixels(page, name):
    width, values = page.evaluate(
        """(canvas) => {
          const image = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
          return [canvas.width, new Uint8Array(image.data.buffer).toHex()];
        }""",
        page.query_selector(f"#{name}"),
    )
    return np.frombuffer(bytes.fromhex(values), np.uint8).reshape(-1, width, 4)[..., :3].astype(int)


def assert_line_at(page, name, label):
    """Over the last quarter of the time, the brightest row is level with this label."""
    brightness = pixels(page, name).sum(2)
    column = brightness[:, brightness.shape[1] * 3 // 4 :].sum(1)
    row = np.flatnonzero(column == column.max()).mean()
    picture = page.locator(f"#{name}").bounding_box()
    tick = page.locator(f"#{name}-axis >> text='{label}'").bounding_box()
    row_height = picture["height"] / len(brightness)
    offset = tick["y"] + tick["height"] / 2 - picture["y"] - (row + 0.5) * row_height
    # A row may be thinner than a pixel, to which the layout rounds.
    assert abs(offset) <= max(row_height, 1)


def times(page):
    page.evaluate("new Promise(requestAnimationFrame)")
    labels = page.locator("#times span").all_inner_texts()
    return labels[0], labels[-1]


@pytest.mark.parametrize("engine", ["webAssembly", "webGpu"])
def test_each_engine_gives_the_librarys_numbers(page, engine):
    y = hs.load(min(SPEECH.glob("*.wav")), sr=RATE, offset=0.3, duration=0.5)[0]
    y += np.random.default_rng(0).normal(0, 1e-3, len(y))
    results = page.evaluate(
        """async ([name, y]) => {
          const engine = await (await import("./engines.js"))[name]();
          const run = async (analysis) => [...(await engine(analysis, Float32Array.from(y)))];
          return [await run("bands"), await run("spectrogram"), await run("mel")];
        }""",
        [engine, y.tolist()],
    )
    mel = {"sr": RATE, "n_fft": 1200, "hop_length": 480, "n_mels": 80, "fmax": 8000}
    decibels = partial(hs.power_to_db, top_db=None)
    functions = [
        lambda y: hs.bands(y, sr=RATE, hop_length=240, center=False),
        lambda y: decibels(hs.spectrogram(y, n_fft=1440, hop_length=240, center=False)),
        lambda y: decibels(hs.melspectrogram(y, center=False, **mel)),
    ]
    for actual, function in zip(results, functions, strict=True):
        assert_as_accurate(np.float32(actual), function(y).T.ravel(), function(wide(y)).T.ravel())


def test_a_tone_is_drawn_at_its_time_and_frequency_by_both_engines(page):
    """After 11 s, so that it lies in the second call's frames."""
    signal = np.concatenate([np.zeros(11 * RATE), tone(4000, 6)])
    content = wav(np.stack([signal, 0 * signal], 1), "PCM_16")
    page.set_input_files("#file", {"name": "<b>a.wav", "mimeType": "audio/wav", "buffer": content})
    for engine in ("WebAssembly", "WebGPU"):
        page.click(f"label:has-text('{engine}')")
        state, status = outcome(page)
        assert (state, status.split()[0]) == ("done", engine)
        assert page.inner_text("#name") == "<b>a.wav"
        for name in ("spectrogram", "mel"):
            assert_line_at(page, name, "4 kHz")
        for name in ("bands", "spectrogram", "mel"):
            picture = pixels(page, name)
            onset = (picture != picture[0, 0]).any((0, 2)).argmax()
            assert abs(onset - picture.shape[1] * 11 / 17) <= 3
        bands = pixels(page, "bands")
        assert bands[len(bands) // 4, -50].tolist() == [0xF4, 0xF1, 0xFF]
        assert page.locator("#bands-axis span").all_inner_texts()[-1] == "0.25"


def test_zooming_moving_and_playing(page):
    assert drop(page, "tone.wav", wav(tone(500, 8)))[0] == "done"
    assert times(page) == ("0:00", "0:08")
    page.click("#zoom-in")
    assert times(page) == ("0:02.0", "0:06.0")
    box = page.locator("#stage").bounding_box()
    page.mouse.move(box["x"] + box["width"] - 5, box["y"] + 50)
    page.mouse.down()
    page.mouse.move(box["x"] + 5, box["y"] + 50)
    page.mouse.up()
    assert (times(page), page.inner_text("#play")) == (("0:04.0", "0:08.0"), "Play")
    page.mouse.wheel(0, 3000)
    page.wait_for_selector("#times >> text='0:00'")

    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + 50)
    page.wait_for_function("/^0:0(4.[3-9]|[567])/.test(clock.textContent)")
    page.click("#play")
    assert page.inner_text("#play") == "Play"
    page.mouse.click(box["x"] + box["width"] - 30, box["y"] + 50)
    page.wait_for_selector("#clock >> text='0:00.0 / 0:08.0'")
    assert page.inner_text("#play") == "Play"


def test_the_microphone_is_drawn_live_and_kept(page):
    page.click("#microphone")
    page.wait_for_function("/ 0:0[2-9]/.test(clock.textContent)")
    assert np.ptp(pixels(page, "mel")[:, :200].sum(2)) > 500
    page.click("#microphone")
    assert outcome(page)[0] == "done"
    assert_line_at(page, "spectrogram", "4 kHz")


def test_silence_is_dark_and_a_bad_file_leaves_it_there(page):
    assert drop(page, "silence.wav", wav(np.zeros(100)))[0] == "done"
    assert pixels(page, "spectrogram").max() == 20
    refusal = "notes.txt: this browser cannot decode it as audio"
    assert drop(page, "notes.txt", b"not audio") == ("failed", refusal)
    assert page.inner_text("#name") == "silence.wav"


def test_without_webgpu_the_page_says_so_and_can_switch_back(page):
    page.evaluate("delete Navigator.prototype.gpu")
    drop(page, "tone.wav", wav(tone(500)))
    page.click("label:has-text('WebGPU')")
    state, status = outcome(page)
    assert state == "failed"
    assert "no WebGPU" in status
    page.click("label:has-text('WebAssembly')")
    assert outcome(page)[0] == "done"


def test_the_page_explains_missing_engines(page):
    page.route("**/js/*", lambda route: route.fulfill(status=404))
    page.reload()
    assert "make web" in page.inner_text("#setup:visible")


def test_the_package_runs_in_a_worker_without_isolation(page):
    assert page.evaluate("""() => new Promise((resolve, reject) => {
      const code = `import init from "${location.origin}/js/hopsize.js";
        const hs = await init();
        const { shape } = hs.features(new Int16Array(48000), "whisper-80", { sr: 48000 });
        postMessage([crossOriginIsolated, shape]);`;
      const address = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
      const worker = new Worker(address, { type: "module" });
      Object.assign(worker, { onmessage: ({ data }) => resolve(data), onerror: reject });
    })""") == [False, [80, 100]]
