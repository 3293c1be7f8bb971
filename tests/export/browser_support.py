import functools
import http.server
import shutil
import threading
from contextlib import contextmanager

from export_support import unavailable


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def served(folder):
    """Gives the address."""
    handler = functools.partial(QuietHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@contextmanager
def chromium(*flags):
    program = shutil.which("chromium")
    if program is None:
        unavailable("chromium", "it is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        only_this_machine = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(
            executable_path=program, args=["--enable-unsafe-webgpu", only_this_machine, *flags]
        )
