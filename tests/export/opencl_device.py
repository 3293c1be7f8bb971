import numpy as np
import pyopencl as cl
from manifest_host import UnavailableError


class Device:
    def __init__(self):
        try:
            self.context = cl.create_some_context(interactive=False)
        except cl.Error as error:
            raise UnavailableError(str(error)) from None
        self.queue = cl.CommandQueue(self.context)

    def upload(self, contents):
        return cl.Buffer(self.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=contents)

    def download(self, buffer):
        contents = bytearray(buffer.size)
        cl.enqueue_copy(self.queue, contents, buffer)
        return bytes(contents)

    def load(self, path, step, manifest):
        program = cl.Program(self.context, path.read_text()).build(manifest["compiler_options"])
        kernel = cl.Kernel(program, step["entry_point"])

        def launch(groups, buffers, parameters):
            bindings = [part for buffer in buffers for part in (buffer, np.uint64(0))]
            threads = step["threads"]
            kernel(self.queue, [groups * threads], [threads], *bindings, *parameters)

        return launch
