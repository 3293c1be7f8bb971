"""python interrupt.py COMMAND...: Ctrl-C leaves the old output, and no temporary file."""

import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ENDLESS_WAV = (
    b"RIFF\xff\xff\xff\xffWAVEfmt \x10\0\0\0\1\0\1\0\x80>\0\0\0}\0\0\2\0\x10\0data\xff\xff\xff\xff"
)


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "out.wav").write_text("old")
        # A script in the background ignores the signal, and so would its children.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        command = [*sys.argv[1:], "resample", "-", "--sr", "8000", "-o", "out.wav"]
        with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, bufsize=0) as process:
            process.stdin.write(ENDLESS_WAV + bytes(8 << 20))
            deadline = time.monotonic() + 60
            while not list(folder.glob("*.tmp")):
                assert time.monotonic() < deadline
                time.sleep(0.05)
            process.send_signal(signal.SIGINT)
            assert process.wait(60) != 0
        assert [(file.name, file.read_text()) for file in folder.iterdir()] == [("out.wav", "old")]
    print("Ctrl-C cleans up.")


if __name__ == "__main__":
    main()
