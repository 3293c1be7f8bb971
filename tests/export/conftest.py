import functools
import http.server
import multiprocessing
import shutil
import threading
from concurrent.futures import ProcessPoolExecutor

import pytest
from cli_support import CHECKOUT
from export_support import unavailable


@pytest.fixture(scope="session")
def host():
    """A process that has never loaded hopsize."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield pool


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A copy of the example page, and its address."""
    folder = tmp_path_factory.mktemp("site")
    ignore = shutil.ignore_patterns("kernels")
    shutil.copytree(CHECKOUT / "examples" / "web", folder, dirs_exist_ok=True, ignore=ignore)
    handler = functools.partial(QuietHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium")
    if program is None:
        unavailable("chromium", "it is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        only_this_machine = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(
            executable_path=program, args=["--enable-unsafe-webgpu", only_this_machine]
        )
