"""Every kernel family in the example page's runner, in headless Chromium."""

import base64
import shutil

import pytest
from browser_support import chromium, served
from cli_support import CHECKOUT
from export_cases import CASES, cases_for
from export_checks import check_case
from export_support import export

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
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    shutil.copy(CHECKOUT / "examples" / "web" / "export-runner.js", folder)
    return folder


@pytest.fixture(scope="module")
def page(site):
    with served(site) as address, chromium() as browser:
        page = browser.new_page()
        page.goto(address)
        yield page


@pytest.mark.parametrize("name", cases_for("wgsl"))
def test_wgsl_matches_the_cpu_in_chromium(page, site, name):
    folder = export(CASES[name].arguments, "wgsl", site / f"case-{name}")

    def run(given, inputs):
        texts = {key: base64.b64encode(value).decode() for key, value in inputs.items()}
        outputs = page.evaluate(RUN, [folder.name, given, texts])
        return {key: base64.b64decode(text) for key, text in outputs.items()}

    check_case(CASES[name], folder, run)
