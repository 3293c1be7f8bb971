import numpy as np
from manifest_host import UnavailableError

try:
    import cupy

    cupy.cuda.Device().synchronize()
except (ImportError, RuntimeError) as error:
    raise UnavailableError(f"running CUDA needs CuPy and a card: {error}") from None


class Device:
    def upload(self, contents):
        return cupy.asarray(np.frombuffer(contents, np.uint8))

    def download(self, buffer):
        return buffer.get().tobytes()

    def load(self, path, step, manifest):
        options = tuple(manifest["compiler_options"])
        kernel = cupy.RawKernel(path.read_text(), step["entry_point"], options)
        shared = step["dynamic_shared_bytes"]
        if shared:
            kernel.max_dynamic_shared_size_bytes = shared

        def launch(groups, buffers, parameters):
            kernel((groups,), (step["threads"],), (*buffers, *parameters), shared_mem=shared)

        return launch
